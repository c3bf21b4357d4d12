from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from gestured.commands import _options as options


def command(
    source: Annotated[Path, Argument(help="Any recording that gestured opens.", show_default=False)],
    out: Annotated[Path, Argument(help="OUT.csv or OUT.skel. Its labels are written beside it.", show_default=False)],
    layout: Annotated[Literal["kinect1", "kinect2", "nite"] | None, Option(help="Of a table with no header.")] = None,
    first_column: Annotated[
        int | None, Option(min=1, help="With no header: the first joint's x, counted from 1.")
    ] = None,
    joint_columns: Annotated[int | None, Option(min=3, help="With no header: how many columns each joint has.")] = None,
    unit: Annotated[Literal["m", "cm", "mm"] | None, Option(help="Of the coordinates.")] = None,
    time_unit: Annotated[Literal["s", "ms", "us", "ticks", "ns"] | None, Option(help="A tick is 100 ns.")] = None,
    fps: Annotated[float | None, Option(min=1, max=1000, help="Ignore the file's times, and use this rate.")] = None,
    force: options.Force = False,
) -> None:
    """Write a recording as a skeleton table or a .skel file."""
    from gestured_drivers.errors import InputError
    from gestured_drivers.files import Hints, read_recording, write_recording
    from gestured_drivers.files.labels import labels_path

    recording = read_recording(source, Hints(layout, unit, time_unit, fps, first_column, joint_columns))
    shared = labels_path(out).exists() and labels_path(out).absolute() == labels_path(source).absolute()
    for taken in (out, *[labels_path(out)] * (not shared)):
        if taken.exists() and not force:
            raise InputError(f"{taken} exists: choose another name, or add --force")
    write_recording(out, recording, with_labels=not shared)
    print(f"Wrote {out}: {len(recording)} frames, {recording.seconds:.1f} s, {recording.layout.name}")
