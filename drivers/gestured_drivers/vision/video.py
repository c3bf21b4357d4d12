"""Video files as recordings."""

import logging
import os
import re
import struct
import sys
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO

from gestured_drivers.driver import DriverSettings
from gestured_drivers.errors import InputError
from gestured_drivers.recording import Recording
from gestured_drivers.sensors.floor_alignment import FloorAlignment
from gestured_drivers.skeleton import KINECT1, Frame
from gestured_drivers.vision.shots import Lens, Shot
from gestured_drivers.vision.weights import check_packages

log = logging.getLogger(__name__)

SUFFIXES = (".mp4", ".m4v", ".mov", ".3gp", ".avi", ".mkv", ".webm", ".wmv", ".mpg", ".mpeg", ".ogv")
MAX_PIXELS = 8192 * 4320  # in an image: 8K
# Only these reach FFmpeg, which would also follow a playlist to other files and hosts.
_BOXES = (b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip")  # MP4 and QuickTime, after a length
_SIGNATURES = (b"\x1a\x45\xdf\xa3", b"\x30\x26\xb2\x75", b"\0\0\x01\xba", b"OggS")  # Matroska, ASF, MPEG, Ogg
# The header of an MP4's track, in either of its lengths, with a matrix that negates x alone or y alone.
_FLIPPED = re.compile(rb"tkhd(?:.{40}|.{52})(?:\xff\xff\0{14}\0\x01|\0\x01\0{14}\xff\xff)\0\0", re.DOTALL)
_LONGEST_INDEX = 1 << 24  # bytes of an MP4's index in which that is sought
_MOST_DAMAGED = 100  # images in a row that are passed over; OpenCV answers the same to one of those as to the end
_LEAST_INTERVAL = 0.028  # seconds; the recogniser has no use for more than 30 frames a second
_WHOLE = 0.9  # of the length that a file states, which some formats only estimate
_LOG_EVERY = 10.0  # seconds
_REMEMBERED = 8  # videos; a replay that loops, and the editor, read the same one again and again
_tracked: dict[tuple[Path, int, int], Recording] = {}


def is_video(opening: bytes) -> bool:
    """By a file's first 12 bytes or more."""
    boxed = opening.startswith(b"\0") and opening[4:8] in _BOXES
    return boxed or opening.startswith(_SIGNATURES) or (opening[:4], opening[8:12]) == (b"RIFF", b"AVI ")


def video_shots(
    path: Path,
    field_of_view: float,
    wants: Callable[[float], bool] = lambda _: True,
    on_progress: Callable[[float], None] = lambda _: None,
) -> Generator[Shot, None, None]:
    """Upright, at their own times from 0. `on_progress` gets the share that has been read."""
    import cv2

    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # both would print pages about a damaged file
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    with path.open("rb", buffering=0) as file:
        if not is_video(file.read(12)):
            raise InputError("this is no video of a known kind: convert it to MP4")
        upside_down = _is_flipped(file)
        file.seek(0)
        # OpenCV crashes on a name that is not UTF-8, and on a Python file in which a damaged video seeks too far.
        name = path.absolute() if sys.platform == "win32" else f"/dev/fd/{file.fileno()}"
        capture = cv2.VideoCapture(f"file:{name}", cv2.CAP_FFMPEG)
        try:
            capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)  # a phone stores its images lying down, with a note
            columns, rows = capture.get(cv2.CAP_PROP_FRAME_WIDTH), capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
            if columns * rows > MAX_PIXELS:
                raise InputError(f"its images have {columns:.0f} × {rows:.0f} pixels: scale it down to 8K or less")
            if not capture.grab():
                raise InputError("this video is cut short, or its codec is unknown: save it again as MP4 with H.264")
            width = _pixel_width(capture)
            size = max(round(columns * min(width, 1)), 1), max(round(rows / max(width, 1)), 1)
            lens, total = Lens.of(*size, field_of_view), max(capture.get(cv2.CAP_PROP_FRAME_COUNT), 1)
            first, latest, more = capture.get(cv2.CAP_PROP_POS_MSEC), -1.0, True
            while more:
                if (now := (capture.get(cv2.CAP_PROP_POS_MSEC) - first) / 1000) >= latest + _LEAST_INTERVAL:
                    latest = now
                    on_progress(min(capture.get(cv2.CAP_PROP_POS_FRAMES) / total, 1))
                    if not wants(now):
                        yield Shot(now, lens, None)
                    elif (image := capture.retrieve()[1]) is not None:
                        image = image if width == 1 else cv2.resize(image, size)
                        yield Shot(now, lens, cv2.rotate(image, cv2.ROTATE_180) if upside_down else image)
                more = any(capture.grab() for _ in range(_MOST_DAMAGED))
            if latest < _WHOLE * (stated := total / max(capture.get(cv2.CAP_PROP_FPS), 1)) - 1:
                log.warning("%s: its images end after %.1f of %.1f seconds; is it cut short?", path, latest, stated)
        finally:
            capture.release()


def _is_flipped(file: BinaryIO) -> bool:
    """Whether an MP4 asks to be mirrored with no quarter turn, as a selfie may. OpenCV then shows it upside down."""
    at, end = 0, file.seek(0, os.SEEK_END)
    while at + 16 <= end:
        file.seek(at)
        length, kind, long_length = struct.unpack(">I4sQ", file.read(16))
        if kind == b"moov":
            return bool(_FLIPPED.search(file.read(min(length, _LONGEST_INDEX))))
        at += (long_length if length == 1 else length) or end
    return False


def _pixel_width(capture: Any) -> float:
    """In heights, once the image is upright. A camcorder's or a DVD's pixels are not square."""
    import cv2

    across, down = capture.get(cv2.CAP_PROP_SAR_NUM), capture.get(cv2.CAP_PROP_SAR_DEN)
    if min(across, down) <= 0:
        return 1.0
    return float(down / across if capture.get(cv2.CAP_PROP_ORIENTATION_META) % 180 else across / down)


def read_video(path: Path, on_progress: Callable[[float], None] | None = None) -> Recording:
    """The skeletons of the people in a video. The share that is read goes to `on_progress`, or to standard error."""
    check_packages()
    status = path.stat()
    version = path.absolute(), status.st_mtime_ns, status.st_size
    if (recording := _tracked.get(version)) is None:
        with nullcontext(on_progress) if on_progress else _progress(f"Finding people in {path.name}") as show:
            recording = _tracked[version] = Recording.of_frames(KINECT1, _frames(path, show))
        for stale in list(_tracked)[:-_REMEMBERED]:
            _tracked.pop(stale, None)
    return recording


def _frames(path: Path, on_progress: Callable[[float], None]) -> Iterator[Frame]:
    from gestured_drivers.vision.tracker import PoseTracker

    tracker, align = PoseTracker(), FloorAlignment()
    for reading in tracker(video_shots(path, DriverSettings.field_of_view, tracker.wants, on_progress)):
        yield Frame(reading.frame.time, KINECT1, tuple(body.unpacked(body.key) for body in align(reading)))


@contextmanager
def _progress(title: str) -> Iterator[Callable[[float], None]]:
    """A bar in a terminal, and otherwise a line in the log now and then."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    console, logged = Console(stderr=True), time.monotonic()
    with Progress(console=console, transient=True, disable=not console.is_terminal, redirect_stdout=False) as bar:
        task = bar.add_task(escape(title), total=1)

        def show(share: float) -> None:
            nonlocal logged
            bar.update(task, completed=share)
            if bar.disable and time.monotonic() - logged > _LOG_EVERY:
                logged = time.monotonic()
                log.info("%s: %.0f%%", title, 100 * share)

        yield show
