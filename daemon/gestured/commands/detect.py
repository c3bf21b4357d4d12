from gestured.commands import _options as options


def command(
    files: options.Files,
    model: options.ModelFile = None,
    json: options.Json = False,
    topic: options.Topics = None,
    sensitivity: options.Sensitivity = None,
    config: options.NamedConfig = None,
    people: options.People = None,
) -> None:
    """Print the gestures, or other events, in recordings and videos."""
    from gestured_drivers.files import read_parts
    from gestured_drivers.files.corpus import find_recordings

    entries, settings = find_recordings(files, people), options.named_config(config, model, sensitivity)
    from gestured.commands._formatting import event_line
    from gestured.commands._library import bring_up_to_date
    from gestured.evaluation.offline import events_in, for_each_file, topics_in
    from gestured.service.loading import load

    bring_up_to_date(settings.model)
    topics, loaded = topics_in(topic or "gesture"), load(settings)
    every = for_each_file(
        lambda each: events_in(lambda: read_parts(each.path), loaded, settings.players, topics), entries
    )
    for entry, events in zip(entries, every, strict=True):
        count = 0
        for count, event in enumerate(events, 1):
            if json:
                options.print_json(
                    {"file": str(entry.path), "type": event.type, **event.own_fields, "time": event.time}
                )
            else:
                print(f"{entry.path}:\n" * (count == 1) + event_line(event))
        if not (count or json):
            print(f"{entry.path}: no {'gestures' if topics == {'gesture'} else 'events'}")
