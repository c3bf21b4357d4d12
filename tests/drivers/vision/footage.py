"""Real images for the tests and benchmarks of the pose tracker. OpenCV is imported late, so that tests can skip."""

import os
import struct
from functools import cache
from itertools import islice

import numpy as np

from gestured_drivers.recording import Recording
from gestured_drivers.skeleton import KINECT1
from gestured_drivers.vision import weights
from gestured_drivers.vision.shots import Lens, Shot
from gestured_drivers.vision.video import video_shots
from tests.support import require

WEBCAM = Lens.of(640, 480, 65)
REALSENSE = Lens(617.3, (317.4, 246.0))  # of rgbd_two_people
_QUARTER_TURNS = {0: (1, 0, 0, 1), 90: (0, 1, -1, 0), 180: (-1, 0, 0, -1), 270: (0, -1, 1, 0)}


def require_pose_model():
    """The tests fetch nothing by themselves."""
    require(weights.has_packages(), "the extra [camera]")
    stored = weights.weights_in(weights.weights_folder())
    require(len(stored) == len(weights.SHA256), "the pose model: gestured doctor --driver camera fetches it")


@cache
def images_of(video, count=None):
    return [shot.image for shot in islice(video_shots(video, 65), count)]


@cache
def two_people(videos):
    """Colour and depth of someone on a sofa, and someone who stands to the right of it in the image."""
    import cv2

    return [
        [cv2.imread(str(file), cv2.IMREAD_UNCHANGED) for file in sorted((videos / "rgbd_two_people" / kind).iterdir())]
        for kind in ("color", "depth")
    ]


def moved(image, right=0, up=0, scale=1, turn=0):
    """By pixels; and scaled, or turned anticlockwise by degrees, about the centre."""
    import cv2

    matrix = cv2.getRotationMatrix2D((320, 240), turn, scale) + np.array([[0, 0, right], [0, 0, -up]])
    return cv2.warpAffine(image, matrix, (640, 480), borderMode=cv2.BORDER_REPLICATE)


def tracked(images, fps=15, lens=WEBCAM, depths=None):
    from gestured_drivers.vision.tracker import PoseTracker

    shots = (Shot(at / fps, lens, image, depths and depths[at]) for at, image in enumerate(images))
    return Recording.of_frames(KINECT1, (reading.frame for reading in PoseTracker()(shots)))


def write_video(path, images, fps=15, turn=0, mirror=False, width=1):
    """With `turn`, as a phone saves an MP4: its images lie down, and a note says how far to turn them clockwise.

    The note can also ask a player to `mirror` them, and give the `width` of a stored pixel, in heights.
    """
    import cv2

    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # as the reader does; only FFmpeg's first use heeds it
    stored = [np.ascontiguousarray(np.rot90(image, turn // 90)) for image in images]
    codec = cv2.VideoWriter.fourcc(*("MJPG" if path.suffix == ".avi" else "mp4v"))
    writer = cv2.VideoWriter(str(path), cv2.CAP_FFMPEG, codec, fps, stored[0].shape[1::-1])
    for image in stored:
        writer.write(image)
    writer.release()
    if turn or mirror or width != 1:
        content, (a, b, c, d) = bytearray(path.read_bytes()), (each << 16 for each in _QUARTER_TURNS[turn])
        header, side, (rows, columns, _) = content.rindex(b"tkhd"), -1 if mirror else 1, stored[0].shape
        struct.pack_into(">5i", content, header + 44, side * a, b, 0, side * c, d)
        struct.pack_into(">2i", content, header + 80, round(columns * width) << 16, rows << 16)
        path.write_bytes(content)
    return path


def joint(body, name):
    """Of a body, or in each frame of a track."""
    return body.positions[..., KINECT1.joints.index(name), :]
