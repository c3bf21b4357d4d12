"""The pose model's two networks. One finds people in an image; the other finds 33 landmarks in one person's crop."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from gestured_drivers.skeleton import Floats
from gestured_drivers.vision.network import Network, without_output
from gestured_drivers.vision.shots import Image
from gestured_drivers.vision.weights import DETECTOR, LANDMARKS, load_weights

# Landmarks. From the ears on they come in pairs, and the person's right one follows the left.
NOSE, EAR, SHOULDER, ELBOW, WRIST, PINKY, INDEX, HIP, KNEE, ANKLE, TOE = 0, 7, 11, 13, 15, 17, 19, 23, 25, 27, 31
COUNT = 33  # two more follow, which give the next crop

_DETECTOR_SIZE, _CROP_SIZE = 224, 256  # pixels
_CROP_MARGIN = 2.5  # a crop's side, in distances from the hips to the point above the head
_SILHOUETTE = 2  # the output that marks a person's pixels. It is not needed, and takes 40% of the network's time.
_HEAD, _GREY = 0.22, (128, 128, 128)  # the radius of a head, in crop radii; and the colour that hides it
_LEAST_DETECTION = _LEAST_PEAK = 0.5
# The network's own score for a person is near 1 on furniture too. The heatmaps of these landmarks are not fooled.
_BUST = [EAR, EAR + 1, SHOULDER, SHOULDER + 1]
_CELL, _REACH = 4, 3  # a heatmap's cell in pixels; the cells to each side of a landmark in which its peak is sought
_WINDOW = np.indices((2 * _REACH + 1,) * 2).reshape(2, -1).T - _REACH
_STRIDES = np.array([39, 39 * 64])  # of x and y in the heatmaps, which are (64, 64, 39)
_IN_HEATMAPS = np.arange(COUNT + 2)[:, None] + _WINDOW @ _STRIDES  # each landmark's window about the first cell
_SHIFTS = _WINDOW.astype(float)
_DENSE = 3  # a sampling step, in pixels, up to which most of the image's memory under a square is read
_ANCHORS = np.concatenate(
    [
        np.repeat((np.indices((cells, cells))[::-1].reshape(2, -1).T + 0.5) * _DETECTOR_SIZE / cells, each, axis=0)
        for cells, each in ((28, 2), (14, 2), (7, 6))
    ]
)


class Crop(NamedTuple):
    """A square around one person, turned so that they are upright in it. Points are x + iy, in pixels."""

    hips: complex
    top: complex  # above the head, on a circle about the hips that holds the whole body

    @property
    def radius(self) -> float:
        return abs(self.top - self.hips)


class Detection(NamedTuple):
    score: float  # from 0 to 1
    crop: Crop
    face: complex


class Landmarks(NamedTuple):
    clarity: float  # from 0 to 1: how plainly the crop shows a head and shoulders
    pixels: Floats  # (COUNT, 2) in the image
    metres: Floats  # (COUNT, 3) from the hips: x to the image's right, y down, z away along the line of sight
    visibility: Floats  # (COUNT,) from 0 to 1
    crop: Crop  # for the next image


def _sigmoid(logits: Floats) -> Floats:
    return np.asarray((1 + np.tanh(logits / 2)) / 2)


class BlazePose:
    def __init__(self) -> None:
        cv2.setNumThreads(1)  # the images are small, and a pool of threads would spin between them
        weights = load_weights()
        self.detector = Network(weights[DETECTOR])
        self.landmarker = Network(without_output(weights[LANDMARKS], _SILHOUETTE))

    def detect(self, image: Image, known: Iterable[Landmarks] = ()) -> list[Detection]:
        """The surest first. The network looks for one person and ignores the rest, so the `known` are painted over."""
        rows, columns = image.shape[:2]
        scale = max(rows, columns) / _DETECTOR_SIZE
        corner = complex(columns, rows) / 2 - complex(1, 1) * max(rows, columns) / 2
        square = _sampled(image, scale, corner, _DETECTOR_SIZE, cv2.BORDER_CONSTANT)
        for person in known:
            at = ((person.pixels - (corner.real, corner.imag)) / scale).astype(np.int32)
            cv2.circle(square, at[NOSE].tolist(), round(_HEAD * person.crop.radius / scale), _GREY, cv2.FILLED)
            cv2.fillConvexPoly(square, at[[SHOULDER, SHOULDER + 1, HIP + 1, HIP]], _GREY)
        self.detector.feed(square, -1)
        self.detector.run()
        scores = _sigmoid(self.detector.outputs[1]()[0, :, 0])
        likely = np.flatnonzero(scores > _LEAST_DETECTION)
        scores, boxes = scores[likely], self.detector.outputs[0]()[0, likely].reshape(-1, 6, 2)
        sizes = scale * boxes[:, 1].mean(axis=1)
        points = corner + scale * (boxes[:, [0, 2, 3]] + _ANCHORS[likely, None]) @ np.array([1, 1j])  # face, hips, top
        found = []
        while scores.any():  # several anchors answer to each face, and their mean is better than any one
            best = scores.argmax()
            same = abs(points[:, 0] - points[best, 0]) <= abs(sizes[best]) / 2
            face, hips, top = np.average(points, axis=0, weights=scores * same).tolist()
            found.append(Detection(float(scores[best]), Crop(hips, top), face))
            scores[same] = 0
        return found

    def landmarks(self, image: Image, crop: Crop) -> Landmarks:
        step = 1j * (crop.top - crop.hips) * _CROP_MARGIN / _CROP_SIZE  # in the image, for a pixel along the crop's x
        corner = crop.hips - step * complex(1, 1) * _CROP_SIZE / 2
        self.landmarker.feed(_sampled(image, step, corner, _CROP_SIZE, cv2.BORDER_REPLICATE), 0)
        self.landmarker.run()
        in_crop, score, heatmaps, world = (output() for output in self.landmarker.outputs)
        found = in_crop.reshape(-1, 5)[: COUNT + 2]  # x, y, depth, visibility, presence
        points, peaks = _refined(found[:, :2], heatmaps[0])
        turn = np.array([[step.real, step.imag], [-step.imag, step.real]], np.float32)
        pixels = points @ turn + np.array([corner.real, corner.imag], np.float32)
        metres = world.reshape(-1, 3)[:COUNT].copy()
        metres[:, :2] = metres[:, :2] @ turn / abs(step)
        hips, top = pixels[COUNT:].tolist()
        following = Crop(complex(*hips), complex(*top))
        clarity = score.item() * sum(map(peaks.item, _BUST)) / len(_BUST)
        return Landmarks(clarity, pixels[:COUNT], metres, _sigmoid(found[:COUNT, 3]), following)


def _refined(points: Floats, heatmaps: Floats) -> tuple[Floats, Floats]:
    """Each point at the centre of its heatmap's peak, where it trembles a quarter less; and that peak's height."""
    cells = (points / _CELL).astype(np.intp)
    inside = np.minimum(np.maximum(cells, _REACH), len(heatmaps) - 1 - _REACH)
    heat = _sigmoid(heatmaps.take((inside @ _STRIDES)[:, None] + _IN_HEATMAPS))
    peaks = heat.max(axis=1)
    centres = _CELL * (inside + heat @ _SHIFTS / (heat.sum(axis=1, keepdims=True) + 1e-9))
    return np.where((peaks[:, None] > _LEAST_PEAK) & (cells == inside), centres, points).astype(np.float32), peaks


def _sampled(image: Image, step: complex, corner: complex, size: int, border: int) -> Image:
    """A square whose point p is the image's `corner + step * p`."""
    if abs(step) < _DENSE:
        # Reading the rows in order brings them into the cache. The warp cuts across them, and would wait for each.
        centre, reach = corner + step * complex(size, size) / 2, abs(step) * size / 2
        left, top, right, bottom = (
            max(int(at + side), 0) for side in (-reach, reach) for at in (centre.real, centre.imag)
        )
        cv2.sumElems(image[top:bottom, left:right])
    first = corner + (step - 1) * complex(0.5, 0.5)  # OpenCV counts from the middle of a pixel
    matrix = np.array([[step.real, -step.imag, first.real], [step.imag, step.real, first.imag]])
    return cv2.warpAffine(image, matrix, (size, size), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderMode=border)
