"""Cuts takes into windows of one performance or of background, with the class of each step.

Class 0 is background, and each chain has one class for each of its phases after that.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.skeleton import Floats
from gestured_models.methods.sss.decoder import BEFORE, PHASES
from gestured_models.methods.sss.training.chains import AS_BACKGROUND, UNKNOWN, Chain
from gestured_models.methods.sss.training.takes import Performance, Take

Classes = NDArray[np.int64]

BACKGROUND, UNTAUGHT = 0, -1
_LONGEST_LEAD = 75  # steps before the point that are cut into phases; what comes earlier is left untaught
_SHORTEST_LEAD = 22  # a shorter performance takes in what led up to it, or its phases would be too brief to tell
_PHASED = 0.87  # the share of that which is; a performance's very beginning looks like anything
_WIDEST, _EARLY = 12, 4  # steps of the phase that holds the point, and by which it begins before the point
_CONTEXT = 40  # steps before a window, for the templates to match into
_MARGIN = 20  # steps around a performance that go with it
_LONGEST = 300  # steps of a window of background


@dataclass(frozen=True, eq=False)
class Window:
    bones: Floats  # (steps, 15, 3)
    classes: Classes  # (steps, 2) as it is, and in a mirror
    performance: Performance | None  # in steps of the window
    take: int = 0
    first: int = 0  # the step of its take at which its own part begins
    fold: int = 0


def classes_of(take: Take, chains: Sequence[Chain]) -> Classes:
    """(steps, 2)."""
    classes = np.full((len(take.bones), 2), BACKGROUND)

    def mark(mirror: int, start: float, stop: float, value: int) -> None:
        classes[max(0, round(start)) : max(0, round(stop)), mirror] = value

    known = [each for each in take.performances if each.chain != UNKNOWN]
    for mirror in (0, 1):
        for performance in take.performances:
            no_gesture = mirror and performance.chain != UNKNOWN and chains[performance.chain].mirror == AS_BACKGROUND
            mark(mirror, performance.start, performance.end + 1, BACKGROUND if no_gesture else UNTAUGHT)
        # Where performances overlap, the phases that lead up to a point win over those after another.
        for wanted in (range(BEFORE, PHASES), range(BEFORE)):
            for performance in known:
                chain = chains[performance.chain].mirror if mirror else performance.chain
                edges = _edges(performance, chains[performance.chain])
                for phase in wanted if chain >= 0 else ():
                    mark(mirror, edges[phase], edges[phase + 1], 1 + chain * PHASES + phase)
    return classes


def _edges(performance: Performance, chain: Chain) -> NDArray[np.float64]:
    lead = performance.point - performance.start
    if performance.pointed:  # people who mark points are less careful about starts
        lead = math.sqrt(lead * chain.lead)
    lead = min(max(lead, _SHORTEST_LEAD), _LONGEST_LEAD)
    width = min(lead / BEFORE, _WIDEST)
    due = performance.point - min(width / 2, _EARLY)  # so that the decoder has seen enough by the point
    first = performance.point - lead * _PHASED
    end = max(performance.end + 1, due + 2 * width)
    return np.append(np.linspace(first, due, BEFORE), np.linspace(due + width, end, PHASES - BEFORE + 1))


def windows_of(takes: Sequence[Take], chains: Sequence[Chain]) -> list[Window]:
    """Their own parts cover each take exactly once."""
    windows = []
    for index, take in enumerate(takes):
        classes = classes_of(take, chains)
        for first, stop, performance in _cuts(take):
            begin = max(0, first - _CONTEXT)
            own = classes[begin:stop].copy()
            own[: first - begin] = UNTAUGHT
            if performance:
                end = min(performance.end, stop - 1)
                performance = replace(
                    performance,
                    start=max(performance.start - begin, 0),
                    point=performance.point - begin,
                    end=end - begin,
                )
            whole = performance and performance.chain >= 0 and performance.start < performance.point <= performance.end
            windows.append(Window(take.bones[begin:stop], own, performance if whole else None, index, first))
    return windows


def _cuts(take: Take) -> Iterator[tuple[int, int, Performance | None]]:
    done, steps = 0, len(take.bones)
    for performance, following in zip(take.performances, (*take.performances[1:], None), strict=False):
        first = int(max(done, performance.start - _MARGIN))
        stop = int(
            min(steps, performance.end + _MARGIN, max(performance.point + 4, following.start) if following else steps)
        )
        yield from ((each, min(first, each + _LONGEST), None) for each in range(done, first, _LONGEST))
        if stop > first:
            yield first, stop, performance
        done = max(first, stop)
    yield from ((each, min(steps, each + _LONGEST), None) for each in range(done, steps, _LONGEST))


def durations_of(windows: Sequence[Window], chains: int) -> Floats:
    """(chains, phases) the mean steps of each."""
    classes = np.concatenate([window.classes[:, mirror] for mirror in (0, 1) for window in windows])
    steps, visits = (
        np.bincount(each[each >= 0], minlength=1 + chains * PHASES)[1:]
        for each in (classes, classes[np.diff(classes, prepend=0) != 0])
    )
    return (steps / np.maximum(visits, 1)).clip(2).astype(np.float32).reshape(chains, PHASES)


def in_folds_of_performances(windows: Sequence[Window], count: int) -> list[Window]:
    """For when each gesture has only one recording: its performances are held out in turn."""
    seen: Counter[str] = Counter()
    folded = []
    for window in windows:
        kind = window.performance.gesture if window.performance else ""
        folded.append(replace(window, fold=seen[kind] % count))
        seen[kind] += 1
    return folded
