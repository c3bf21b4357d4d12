from gestured.commands import _options as options


def command(
    clips: options.Files, model: options.ModelFile = None, json: options.Json = False, people: options.People = None
) -> None:
    """Give each pre-cut clip or video one label."""
    from gestured.commands._library import bring_up_to_date
    from gestured.paths import model_in_use
    from gestured_drivers.files import read_recording
    from gestured_drivers.files.corpus import find_recordings
    from gestured_models.model_file import load_model
    from gestured_models.training import classifier

    entries = find_recordings(clips, people)
    bring_up_to_date(model)
    classify = classifier(load_model(model_in_use(model)))
    for entry in entries:
        gesture, confidence = classify(read_recording(entry.path))
        if json:
            options.print_json({"file": str(entry.path), "gesture": gesture, "confidence": confidence})
        else:
            print(f"{entry.path}  {gesture}  confidence {confidence:.2f}")
