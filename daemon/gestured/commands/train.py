import re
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
    add_to: Annotated[
        Path | None, Option(help="A model, or starter, whose gestures are kept beside the new ones.")
    ] = None,
    classifier: Annotated[
        Literal["hinge-l2", "squared-l2", "squared-l21"] | None, Option(help="sss-paper only. Default: squared-l21.")
    ] = None,
    folds: Annotated[
        str | None,
        Option(metavar="N|people", help="Cross-validate by training anew for each fold. people: leave one person out."),
    ] = None,
    seed: Annotated[int, Option(min=0)] = 0,
) -> None:
    """Make a model from labelled recordings, and report how good to expect it to be."""
    from gestured.commands._formatting import quality_table
    from gestured.commands._progress import progress_bar
    from gestured.model_files import load_model, require_own_name, save_model
    from gestured_drivers.errors import InputError
    from gestured_drivers.files.corpus import read_recordings
    from gestured_models.model_file import is_model

    require_own_name(out)
    out.absolute().parent.stat()
    if out.exists() and (out.is_dir() or (out.stat().st_size and not is_model(out))):
        raise InputError(f"{out} exists and is not a model: give another --out")
    if folds not in (None, "people") and not re.fullmatch("[0-9]{1,6}", str(folds)):
        raise InputError(f"--folds takes a number or the word people, not {folds!r}")
    base = load_model(add_to) if add_to else None
    with progress_bar(after=2) as show:
        recordings = read_recordings(paths, people, labelled=True, on_progress=show)
    from gestured.training import train

    with progress_bar() as show:
        model = train(
            recordings,
            method,
            either_side=[name.strip() for names in either_side or () for name in names.split(",")],
            joints=joints,
            add_to=base,
            classifier=classifier,
            folds=None if folds is None else "people" if folds == "people" else int(folds),
            seed=seed,
            on_progress=show,
        )
    save_model(model, out)
    print(quality_table(model.description.gestures))
    print(f"\nWrote {out}. Cross-validation: {model.description.training.get('validation', 'none')}.")
