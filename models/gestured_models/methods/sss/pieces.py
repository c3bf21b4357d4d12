"""Cuts takes into pieces of one performance or of background, with the class of each tick.

Class 0 is background, and each chain has one class for each of its phases after that.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.skeleton import Floats
from gestured_models.methods.sss.chains import AS_BACKGROUND, UNKNOWN, Chain
from gestured_models.methods.sss.recipe import Recipe
from gestured_models.methods.sss.takes import Performance, Take

Classes = NDArray[np.int64]

BACKGROUND, UNTAUGHT = 0, -1
_LONGEST_LEAD = 75  # ticks before the point that are cut into phases; what comes earlier is left untaught
_PHASED = 0.87  # the share of that which is; a performance's very beginning looks like anything
_WIDEST, _EARLY = 12, 4  # ticks of the phase that holds the point, and by which it begins before the point
_CONTEXT = 40  # ticks before a piece, for the templates to match into
_MARGIN = 20  # ticks around a performance that go with it
_LONGEST = 300  # ticks of a piece of background


@dataclass(frozen=True, eq=False)
class Piece:
    bones: Floats  # (ticks, 15, 3)
    classes: Classes  # (ticks, 2) as it is, and in a mirror
    performance: Performance | None  # in ticks of the piece
    take: int = 0
    first: int = 0  # the tick of its take at which its own part begins
    fold: int = 0


def classes_of(take: Take, chains: Sequence[Chain], recipe: Recipe) -> Classes:
    """(ticks, 2)."""
    classes = np.full((len(take.bones), 2), BACKGROUND)
    phases = recipe.before + recipe.after

    def mark(mirror: int, start: float, stop: float, value: int) -> None:
        classes[max(0, round(start)) : max(0, round(stop)), mirror] = value

    known = [each for each in take.performances if each.chain != UNKNOWN]
    for mirror in (0, 1):
        for performance in take.performances:
            no_gesture = mirror and performance.chain != UNKNOWN and chains[performance.chain].mirror == AS_BACKGROUND
            mark(mirror, performance.start, performance.end + 1, BACKGROUND if no_gesture else UNTAUGHT)
        # Where performances overlap, the phases that lead up to a point win over those after another.
        for wanted in (range(recipe.before, phases), range(recipe.before)):
            for performance in known:
                chain = chains[performance.chain].mirror if mirror else performance.chain
                edges = _edges(performance, chains[performance.chain], recipe)
                for phase in wanted if chain >= 0 else ():
                    mark(mirror, edges[phase], edges[phase + 1], 1 + chain * phases + phase)
    return classes


def _edges(performance: Performance, chain: Chain, recipe: Recipe) -> NDArray[np.float64]:
    lead = performance.point - performance.start
    if performance.pointed:  # people who mark points are less careful about starts
        lead = math.sqrt(lead * chain.lead)
    lead = min(lead, _LONGEST_LEAD)
    width = min(lead / recipe.before, _WIDEST)
    due = performance.point - min(width / 2, _EARLY)  # so that the decoder has seen enough by the point
    first = performance.point - lead * _PHASED
    end = max(performance.end + 1, due + 2 * width)
    return np.append(np.linspace(first, due, recipe.before), np.linspace(due + width, end, recipe.after + 1))


def pieces_of(takes: Sequence[Take], chains: Sequence[Chain], recipe: Recipe) -> list[Piece]:
    """Their own parts cover each take exactly once."""
    pieces = []
    for index, take in enumerate(takes):
        classes = classes_of(take, chains, recipe)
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
            pieces.append(Piece(take.bones[begin:stop], own, performance if whole else None, index, first))
    return pieces


def _cuts(take: Take) -> Iterator[tuple[int, int, Performance | None]]:
    done, ticks = 0, len(take.bones)
    for performance, following in zip(take.performances, (*take.performances[1:], None), strict=False):
        first = int(max(done, performance.start - _MARGIN))
        stop = int(
            min(ticks, performance.end + _MARGIN, max(performance.point + 4, following.start) if following else ticks)
        )
        yield from ((each, min(first, each + _LONGEST), None) for each in range(done, first, _LONGEST))
        if stop > first:
            yield first, stop, performance
        done = max(first, stop)
    yield from ((each, min(ticks, each + _LONGEST), None) for each in range(done, ticks, _LONGEST))


def in_folds_of_performances(pieces: Sequence[Piece], count: int) -> list[Piece]:
    """For when each gesture has only one recording: its performances are held out in turn."""
    seen: Counter[str] = Counter()
    folded = []
    for piece in pieces:
        kind = piece.performance.gesture if piece.performance else ""
        folded.append(replace(piece, fold=seen[kind] % count))
        seen[kind] += 1
    return folded
