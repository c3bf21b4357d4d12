from pathlib import Path
from typing import Annotated

from typer import Argument

from gestured.commands import _options as options


def command(
    file: Annotated[
        Path | None,
        Argument(help="A model, starter, a recording or a folder. Default: the model that run would use."),
    ] = None,
    json: options.Json = False,
) -> None:
    """Describe a model, a recording, or a folder of recordings."""
    from gestured.paths import model_in_use
    from gestured_models.model_file import is_model

    path = model_in_use(file)
    if path.is_dir():
        facts, more = _of_folder(path)
    else:
        facts, more = _of_model(path) if path.suffix == ".model" or is_model(path) else _of_recording(path)
    if json:
        options.print_json(facts)
        return
    for name, value in facts.items():
        if isinstance(value, dict):
            value = ", ".join(f"{key} {each}" for key, each in value.items())
        if value not in ("", (), None) and name != "quality":
            print(f"{name.replace('_', ' ')}: {', '.join(map(str, value)) if isinstance(value, tuple) else value}")
    print(more, end="")


def _of_model(path: Path) -> tuple[dict[str, object], str]:
    from gestured.commands._formatting import quality_table
    from gestured_models.model_file import load_model

    model = load_model(path)
    about = model.description
    facts = {
        "file": str(path),
        "kind": "model",
        "method": about.method,
        "gestures": model.gestures,
        "poses": tuple(about.poses),
        "joints": about.joints,
    }
    more = {"frame_rate": about.frame_rate, "training": about.training, "quality": about.gestures}
    return {**facts, **more}, f"\n{quality_table(about.gestures)}\n"


def _of_folder(path: Path) -> tuple[dict[str, object], str]:
    """As `train` and `evaluate` would read it."""
    from collections import Counter

    from gestured_drivers.files.corpus import find_recordings, require_clear_folders

    entries, seconds, unlabelled, counts = find_recordings([path]), 0.0, 0, Counter[str]()
    require_clear_folders(entries)
    for recording in (entry.read() for entry in entries):
        seconds, unlabelled = seconds + recording.seconds, unlabelled + (recording.labels is None)
        counts.update(label.gesture for label in recording.labels or ())
    facts = {"file": str(path), "kind": "folder", "recordings": len(entries), "unlabelled": unlabelled}
    people = tuple(sorted({entry.person for entry in entries if entry.person is not None}))
    return {**facts, "seconds": round(seconds, 1), "people": people, "labels": dict(counts)}, ""


def _of_recording(path: Path) -> tuple[dict[str, object], str]:
    from collections import Counter

    from gestured_drivers.files import labels, read_parts
    from gestured_drivers.sensors.numbering import MAX_BODY_ID

    frames, seconds, bodies = 0, 0.0, set()
    for part in read_parts(path):
        frames, seconds = frames + len(part), float(part.times.max(initial=seconds))
        bodies |= {track.body for track in part.tracks}
    beside = labels.labels_path(path)
    found = labels.read_labels(beside, seconds) if beside.exists() else part.labels
    counts = None if found is None else dict(Counter(label.gesture for label in found))
    facts = {
        "file": str(path),
        "kind": "recording",
        "frames": frames,
        "seconds": round(seconds, 6),
        "layout": part.layout.name,
    }
    return {**facts, "bodies": len(bodies), "body_ids": tuple(sorted(bodies)[:MAX_BODY_ID]), "labels": counts}, ""
