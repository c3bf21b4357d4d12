from gestured.commands import _options as options


def command(
    files: options.Files,
    model: options.ModelFile = None,
    json: options.Json = False,
    sensitivity: options.Sensitivity = None,
    people: options.People = None,
) -> None:
    """Print the gestures in recordings."""
    from dataclasses import asdict
    from functools import partial

    from gestured_drivers.files.corpus import find_recordings

    paths = [entry.path for entry in find_recordings(files, people)]
    recognizer = options.recognizer_for(model, sensitivity)
    from gestured.commands._formatting import gesture_line
    from gestured.evaluation.offline import detect, in_parallel

    for path, detections in zip(paths, in_parallel(partial(detect, recognizer), paths), strict=True):
        if not json:
            print(f"{path}:" if detections else f"{path}: no gestures")
        for found in detections:
            options.print_json({"file": str(path), "type": "gesture", **asdict(found)}) if json else print(
                gesture_line(found)
            )
