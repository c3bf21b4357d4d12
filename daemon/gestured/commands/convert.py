from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from gestured.commands import _options as options


def command(
    source: Annotated[Path, Argument(help="Any recording that gestured opens.", show_default=False)],
    out: Annotated[Path, Argument(help="OUT.csv or OUT.skel. Its labels are written beside it.", show_default=False)],
    layout: Annotated[
        Literal["kinect1", "kinect2", "nite", "azure"] | None, Option(help="Of a table with no header.")
    ] = None,
    first_column: Annotated[
        int | None, Option(min=1, help="With no header: the first joint's x, counted from 1.")
    ] = None,
    joint_columns: Annotated[int | None, Option(min=3, help="With no header: how many columns each joint has.")] = None,
    unit: Annotated[Literal["m", "cm", "mm"] | None, Option(help="Of the coordinates.")] = None,
    time_unit: Annotated[Literal["s", "ms", "us", "ticks", "ns"] | None, Option(help="A tick is 100 ns.")] = None,
    fps: Annotated[
        float | None, Option(min=1, max=1000, help="Give the frames this rate. Labels move with them.")
    ] = None,
    force: options.Force = False,
) -> None:
    """Write a recording as a skeleton table or a .skel file."""
    from gestured.commands._overwriting import require_own_labels, require_room
    from gestured_drivers.files import read_recording, require_writable_name, write_recording
    from gestured_drivers.files.labels import carry_labels, labels_path, read_labels

    require_writable_name(out)
    shared = (out.parent.resolve(), out.stem) == (source.parent.resolve(), source.stem)  # one labels file
    require_room(out, force, keeps_labels=shared)
    recording = read_recording(
        source,
        layout=layout,
        unit=unit,
        time_unit=time_unit,
        fps=fps,
        first_column=first_column,
        joint_columns=joint_columns,
    )
    unchanged = shared and labels_path(out).exists() and read_labels(labels_path(out)) == recording.labels
    if recording.labels is not None and not unchanged and (labels_path(out).exists() or not shared):
        require_own_labels(out)
    write_recording(out, recording, with_labels=not labels_path(source).exists())
    if labels_path(source).exists() and not unchanged:
        carry_labels(labels_path(source), labels_path(out), recording.labels or ())
    print(f"Wrote {out}: {len(recording)} frames, {recording.seconds:.1f} s, {recording.layout.name}")
