"""The language of motion programs: an actor, whose body parts are sent to targets by overlapping moves.

A program is written for the right side, and the actor mirrors it. The parts and their three numbers are:

| Part | Numbers |
|---|---|
| `hand`, `other` | outwards, up and forwards from the shoulder, in arm lengths |
| `wrist`, `other_wrist` | the same, as a movement of the hand that leaves the elbow where it is |
| `elbows` | how far the leading and the other elbow are held out, from 0 to 1; and how far the arms swing in a walk |
| `leg`, `support` | the thigh's flexion and abduction, and the knee's flexion, in radians |
| `trunk` | pitch forwards, roll to the right, and twist that brings the right shoulder forwards, in radians |
| `place` | metres to the right, off the floor, and forwards |
| `heading` | the whole body's turn and the head's nod in radians, and nothing |
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from random import Random
from typing import Literal, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Numbers: TypeAlias = NDArray[np.float64]
Vector: TypeAlias = tuple[float, float, float]
Side: TypeAlias = Literal["left", "right"]
Option = TypeVar("Option")

FPS = 30
PARTS = ("hand", "other", "wrist", "other_wrist", "leg", "support", "elbows", "trunk", "place", "heading")
ARMS, LOWER_BODY = {"hand", "other", "wrist", "other_wrist", "elbows"}, {"leg", "support", "place"}
HANGING: Vector = (0.13, -0.96, 0.1)
ZERO: Vector = (0.0, 0.0, 0.0)
PATIENCE = 0.15  # seconds after its peak by which a quick gesture has to be recognised
_FLUENT_BLEND, _SHORT_PAUSE = 0.35, 0.45  # the share of a move; seconds
_PAIRED = 6  # the first parts come as right, then left
_MIRROR = {"trunk": (1, -1, -1), "place": (-1, 1, 1), "heading": (-1, 1, 1)}
# The error of a part's aim, for each unit of looseness.
_AIM = {"hand": 0.45, "other": 0.45, "leg": 0.25, "support": 0.25, "trunk": 0.2, "elbows": 0.8}


class Cue(NamedTuple):
    """When a gesture should be recognised, in seconds."""

    gesture: str
    side: Side
    start: float
    earliest: float
    peak: float
    latest: float


class Doubt(NamedTuple):
    """A span in which a movement could fairly be taken for these gestures, or not."""

    gestures: tuple[str, ...]
    start: float
    end: float


class Actor:
    """A program's choices come from its plan. Two performances of one plan differ as much as `looseness` says.

    At a `fluency` of 1, each move runs into the next, and short pauses are left out.
    """

    def __init__(self, rng: Random, *, tempo: float = 1.0, looseness: float = 0.1, fluency: float = 0.0) -> None:
        self.rng, self.tempo, self.looseness, self.fluency = rng, tempo, looseness, fluency
        self.side: Side = "right"
        self.now = self.began = 0.0  # seconds: the cursor, and where it was when the program began
        self.cues: list[Cue] = []
        self.doubts: list[Doubt] = []
        self.beats: list[float] = []  # the cursor after each instruction, which aligns two performances of a plan
        self.stance: dict[str, Vector] = {**dict.fromkeys(PARTS, ZERO), "hand": HANGING, "other": HANGING}
        self.still: set[str] = set()  # parts that ignore their instructions
        self._plan: Random | None = None
        self._targets = [[0.0] * 4 for _ in PARTS]  # a fourth number is the length, so that a hand can move on an arc
        self._moves: list[tuple[float, float, int, list[float]]] = []
        self._traces: list[tuple[float, float, int, Numbers]] = []

    def perform(self, program: "Program", plan: int | None, side: Side = "right") -> None:
        """Without a plan, the performance is a typical one: the middle of each range, and each first option."""
        self._plan, self.side = None if plan is None else Random(plan), side
        self.began, self.beats = self.now, [self.now]
        program(self)
        self.side = "right"

    def vary(self, low: float, high: float) -> float:
        share = (self._plan.random() if self._plan else 0.5) + self.rng.gauss(0, self.looseness)
        return low + (high - low) * min(max(share, 0), 1)

    def vary_ratio(self, low: float, high: float) -> float:
        """Evenly on a log scale."""
        return math.exp(self.vary(math.log(low), math.log(high)))

    def within(self, *ranges: tuple[float, float]) -> Vector:
        x, y, z = (self.vary(*each) for each in ranges)
        return x, y, z

    def pick(self, *options: Option) -> Option:
        return self._plan.choice(options) if self._plan else options[0]

    def chance(self, probability: float) -> bool:
        return (self._plan.random() if self._plan else 0.5) < probability

    def move(self, seconds: float, blend: float = 0.0, /, **targets: Vector) -> float:
        """Minimum-jerk moves. The next instruction overlaps the last `blend` of them. Returns the time of their end."""
        seconds *= math.exp(self.rng.gauss(0, self.looseness)) / self.tempo
        for part, target in targets.items():
            error = self.looseness * _AIM.get(part, 0) * min(math.dist(target, self.at(part)), 1)
            self._send(part, [value + self.rng.gauss(0, error) for value in target], seconds)
        end = self.now + seconds
        self._advance(seconds * (1 - max(blend, _FLUENT_BLEND * self.fluency)))
        return end

    def wait(self, seconds: float) -> None:
        self._advance(seconds * (1 - self.fluency * (seconds < _SHORT_PAUSE)) / self.tempo)

    def trace(self, seconds: float, **offsets: Numbers) -> None:
        """Moves parts along (points, 3) offsets from where they are, with equal time between the points."""
        for part, path in offsets.items():
            if part not in self.still:
                index, points = self._index(part), path * self._signs(part)
                points = points - points[0] + self._targets[index][:3]
                points = np.column_stack([points, np.linalg.norm(points, axis=1)])
                self._traces.append((self.now, seconds / self.tempo, index, points - points[0]))
                self._targets[index] = points[-1].tolist()
        self._advance(seconds / self.tempo)

    def oscillate(self, hertz: float, cycles: float, **swings: Vector | tuple[Vector, Vector]) -> None:
        """A swing is an amplitude, or the amplitudes of a sine and a cosine. Its size and pace drift a little."""
        phase = np.linspace(0, cycles, 4 + int(12 * cycles))
        drift = np.sin(phase * self.rng.uniform(0.7, 2.5) + self.rng.uniform(0, 7)) * self.looseness
        size = np.minimum(1, 4 * np.minimum(phase, cycles - phase)) * (1 + 1.5 * drift)
        angle = 2 * np.pi * (phase + 0.5 * (drift - drift[0]))
        waves = np.column_stack([np.sin(angle), np.cos(angle)]) * size[:, None]
        paths = {part: waves[:, : len(axes)] @ axes for part, each in swings.items() for axes in [np.atleast_2d(each)]}
        self.trace(cycles / hertz, **paths)

    def relax(self, seconds: float, *parts: str) -> None:
        """Back to the stance, though not to where it stood."""
        for part in parts or set(PARTS) - {"place"}:
            index = PARTS.index(part)
            if part not in self.still:
                self._schedule(index, self.stance[part], seconds / self.tempo)
        self._advance(seconds / self.tempo)

    def at(self, part: str) -> Vector:
        """Where the part was last sent."""
        x, y, z = (
            value * sign for value, sign in zip(self._targets[self._index(part)], self._signs(part), strict=False)
        )
        return x, y, z

    def cue(self, gesture: str, earliest: float, peak: float, latest: float, start: float | None = None) -> None:
        self.cues.append(Cue(gesture, self.side, self.began if start is None else start, earliest, peak, latest))

    def doubt(self, *gestures: str) -> None:
        """For all of the program so far, and a moment more."""
        self.doubts.append(Doubt(gestures, self.began, self.now + 0.8))

    @contextmanager
    def holding_still(self, parts: set[str]) -> Iterator[None]:
        before, self.still = self.still, self.still | parts
        yield
        self.still = before

    def rendered(self, frames: int) -> Numbers:
        """(frames, parts, 4) the state, with the right side's parts under the leading names."""
        starts, lengths, indices, changes = (np.array(column) for column in zip(*self._moves, strict=True))
        during = np.ceil(starts * FPS).clip(0).astype(np.int64)[:, None] + np.arange(int(lengths.max() * FPS) + 2)
        share = ((during / FPS - starts[:, None]) / lengths[:, None]).clip(0, 1)
        gains = np.diff(share * share * share * (10 + share * (6 * share - 15)), prepend=0)
        cells = (during * len(PARTS) + indices[:, None])[..., None] * 4 + np.arange(4)
        size = frames * len(PARTS) * 4
        velocity = np.bincount(cells.ravel(), (gains[..., None] * changes[:, None]).ravel(), size)[:size]
        velocity = velocity.reshape(frames, len(PARTS), 4)
        for start, seconds, index, path in self._traces:
            during = np.arange(max(int(start * FPS), 0), min(int((start + seconds) * FPS) + 2, frames))
            offsets = interpolated(path, (during / FPS - start) / seconds * (len(path) - 1))
            velocity[during, index] += np.diff(offsets, axis=0, prepend=0)
        return np.cumsum(velocity, axis=0, dtype=np.float64)

    def _index(self, part: str) -> int:
        index = PARTS.index(part)
        return index ^ 1 if self.side == "left" and index < _PAIRED else index

    def _signs(self, part: str) -> Sequence[int]:
        return _MIRROR.get(part, (1, 1, 1)) if self.side == "left" else (1, 1, 1)

    def _send(self, part: str, target: list[float], seconds: float) -> None:
        if part == "elbows" and self.side == "left":
            target[:2] = target[1::-1]
        if part not in self.still:
            self._schedule(self._index(part), [a * b for a, b in zip(target, self._signs(part), strict=True)], seconds)

    def _schedule(self, index: int, target: Sequence[float], seconds: float) -> None:
        goal = [*target, math.hypot(*target)]
        if goal != self._targets[index]:
            change = [new - old for new, old in zip(goal, self._targets[index], strict=True)]
            self._moves.append((self.now, max(seconds, 1e-3), index, change))
            self._targets[index] = goal

    def _advance(self, seconds: float) -> None:
        self.now += seconds
        self.beats.append(self.now)


Program: TypeAlias = Callable[[Actor], None]


def interpolated(values: Numbers, positions: Numbers) -> Numbers:
    """Linear along the first axis, and constant beyond its ends."""
    positions = positions.clip(0, len(values) - 1)
    before = np.minimum(positions.astype(np.int64), max(len(values) - 2, 0))
    share = (positions - before).reshape(-1, *[1] * (values.ndim - 1))
    return np.asarray(values[before] * (1 - share) + values[np.minimum(before + 1, len(values) - 1)] * share)


def wander(rng: np.random.Generator, frames: int, period: float, *shape: int) -> Numbers:
    """(frames, *shape) smooth noise of about unit size, which changes over `period` frames."""
    position = np.arange(frames) / period + rng.random()
    keys = rng.standard_normal((int(position[-1]) + 2, *shape))
    return interpolated(keys, position - np.sin(2 * np.pi * position) / (2 * np.pi))


def in_front(out: float, up: float, reach: float) -> Vector:
    """A hand's target on an imaginary screen, which curves towards the body at its edges as the arm runs out."""
    return out, up, math.sqrt(max(reach**2 - out**2 - up**2, 0.03))
