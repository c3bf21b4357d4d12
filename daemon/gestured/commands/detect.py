from gestured.commands import _options as options


def command(
    files: options.Files,
    model: options.ModelFile = None,
    json: options.Json = False,
    topic: options.OfflineTopics = None,
    sensitivity: options.Sensitivity = None,
    people: options.People = None,
) -> None:
    """Print the gestures, or the poses, in recordings and videos."""
    from dataclasses import asdict

    from gestured_drivers.files import read_parts
    from gestured_drivers.files.corpus import find_recordings

    entries = find_recordings(files, people)
    recognizer = options.recognizer_for(model, sensitivity)
    from gestured.commands._formatting import gesture_line, pose_line
    from gestured.evaluation.offline import events_in, for_each_file, topics_in
    from gestured_models.detection import Detection
    from gestured_models.poses.definitions import poses_of

    topics = topics_in(topic or "gesture")
    gestures, poses = (
        recognizer if "gesture" in topics else None,
        poses_of(recognizer.model) if "pose" in topics else None,
    )
    every = for_each_file(lambda entry: events_in(read_parts(entry.path), gestures, poses), entries)
    for entry, events in zip(entries, every, strict=True):
        if not json:
            print(f"{entry.path}:" if events else f"{entry.path}: no {'s or '.join(sorted(topics))}s")
        for event in events:
            if json:
                kind = "gesture" if isinstance(event, Detection) else "pose"
                options.print_json({"file": str(entry.path), "type": kind, **asdict(event)})
            else:
                print(gesture_line(event) if isinstance(event, Detection) else pose_line(event))
