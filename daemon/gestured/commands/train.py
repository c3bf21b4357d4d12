from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from gestured.commands import _options as options


def command(
    paths: options.LabelledPaths,
    out: Annotated[Path, Option(help="The model file to write.", show_default=False)],
    method: Literal["sss", "sss-paper", "action-graphs"] = "sss",
    people: options.People = None,
    either_side: Annotated[
        list[str] | None, Option(metavar="GESTURE", help="Accept its mirror image too. Repeatable.")
    ] = None,
    joints: Annotated[Literal["all", "upper"], Option(help="upper: for people who sit.")] = "all",
    add_to: Annotated[Path | None, Option(help="A model whose gestures are kept beside the new ones.")] = None,
    classifier: Annotated[
        Literal["hinge-l2", "squared-l2", "squared-l21"] | None, Option(help="sss-paper only. Default: squared-l21.")
    ] = None,
    seed: Annotated[int, Option(min=0)] = 0,
) -> None:
    """Make a model from labelled recordings, and report how good to expect it to be."""
    from gestured.commands._formatting import quality_table
    from gestured.commands._progress import progress_bar
    from gestured_drivers.errors import InputError
    from gestured_drivers.files.corpus import find_recordings
    from gestured_models.method import TrainOptions
    from gestured_models.model_file import is_model, load_model, save_model
    from gestured_models.training import train

    out.absolute().parent.stat()
    if out.exists() and (out.is_dir() or (out.stat().st_size and not is_model(out))):
        raise InputError(f"{out} exists and is not a model: give another --out")
    entries = find_recordings(paths, people, labelled=True)
    either = frozenset(name for names in either_side or () for name in names.split(","))
    chosen = TrainOptions(method, joints, either, classifier, load_model(add_to) if add_to else None, seed)
    with progress_bar() as show:
        recordings = []
        for index, entry in enumerate(entries):
            show("Reading recordings", index, len(entries))
            recordings.append(entry.read())
        model = train(recordings, chosen, show)
    save_model(model, out)
    print(quality_table(model.description.gestures))
    print(f"\nWrote {out}. Found and right are from cross-validation: {model.description.training['validation']}.")
