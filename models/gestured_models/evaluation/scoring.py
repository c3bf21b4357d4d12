"""Scores events against labels. Each label takes at most one event; every other event is false."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean, median
from typing import Protocol

import numpy as np

from gestured_drivers.recording import Label

TOLERANCE = 0.333  # seconds around an action point


class Timed(Protocol):
    """An event. If it has a `body`, it matches no label that names another."""

    @property
    def gesture(self) -> str: ...

    @property
    def time(self) -> float: ...


def span_window(label: Label) -> tuple[float, float]:
    if label.point is None:
        return label.start, label.end + TOLERANCE
    return min(label.start, label.point - TOLERANCE), max(label.end, label.point + TOLERANCE)


def match(labels: Sequence[Label], events: Sequence[Timed], *, at_point: bool = False) -> dict[int, int]:
    """The index of its label for each event that has one.

    If all labels name a body, or none does, no other pairing matches more.
    """
    windows: dict[str, list[tuple[float, float, int]]] = {}
    for index, label in enumerate(labels):
        if not at_point:
            windows.setdefault(label.gesture, []).append((*span_window(label), index))
        elif label.point is not None:
            windows.setdefault(label.gesture, []).append((label.point - TOLERANCE, label.point + TOLERANCE, index))
    for waiting in windows.values():
        waiting.sort(reverse=True)
    opened: dict[str, list[tuple[float, int]]] = {}
    pairs = {}
    for index, event in sorted(enumerate(events), key=lambda item: item[1].time):
        waiting, candidates = windows.get(event.gesture, []), opened.get(event.gesture, [])
        while waiting and waiting[-1][0] <= event.time:
            candidates.append(waiting.pop()[1:])
        opened[event.gesture] = candidates = [window for window in candidates if window[0] >= event.time]
        if own := [window for window in candidates if _same_body(labels[window[1]], event)]:
            candidates.remove(closes_first := min(own))
            pairs[index] = closes_first[1]
    return pairs


def _same_body(label: Label, event: Timed) -> bool:
    return label.body is None or label.body == getattr(event, "body", label.body)


@dataclass
class Counts:
    labels: int = 0
    events: int = 0
    hits: int = 0

    @property
    def precision(self) -> float:
        return self.hits / self.events if self.events else 0.0

    @property
    def recall(self) -> float:
        return self.hits / self.labels if self.labels else 0.0

    @property
    def f(self) -> float:
        return 2 * self.hits / (self.labels + self.events) if self.hits else 0.0


@dataclass(frozen=True)
class GestureScores:
    """`events`, and so precision and F, are of labelled recordings; `false` includes background recordings."""

    labels: int
    events: int
    hits: int
    missed: int
    false: int
    background_events: int
    precision: float
    recall: float
    span_f: float | None  # None without labels
    point_f: float | None  # None without action points


@dataclass
class Scores:
    """Totals over recordings. Only gestures that are labelled somewhere enter the mean F."""

    span: dict[str, Counts] = field(default_factory=dict)
    point: dict[str, Counts] = field(default_factory=dict)
    delays: list[float] = field(default_factory=list, repr=False)  # seconds after the action point
    confusions: Counter[tuple[str, str]] = field(default_factory=Counter)  # (labelled, detected)
    background_seconds: float = 0.0
    background: Counter[str] = field(default_factory=Counter)  # each gesture's events in background recordings

    def add(self, labels: Sequence[Label], events: Sequence[Timed], seconds: float) -> None:
        """One recording. With no labels it is background, and counts towards false events alone."""
        if not labels:
            self.background_seconds += seconds
            self.background.update(event.gesture for event in events)
            return
        pairs = match(labels, events)
        _count(self.span, labels, events, pairs)
        if pointed := [label for label in labels if label.point is not None]:
            # An event for a label without a point is neither early nor late.
            timed = [each for at, each in enumerate(events) if at not in pairs or labels[pairs[at]].point is not None]
            _count(self.point, pointed, timed, match(pointed, timed, at_point=True))
        opens, closes = np.array(list(map(span_window, labels))).T
        for index, event in enumerate(events):
            if index not in pairs:
                during = (labels[int(at)] for at in np.flatnonzero((opens <= event.time) & (event.time <= closes)))
                others = [each.gesture for each in during if each.gesture != event.gesture and _same_body(each, event)]
                self.confusions.update((other, event.gesture) for other in others[:1])
            elif (point := labels[pairs[index]].point) is not None:
                self.delays.append(event.time - point)

    @property
    def gestures(self) -> dict[str, GestureScores]:
        """Each that has a label or an event, in the order of their names."""
        found = {}
        for name in sorted(self.span.keys() | self.background.keys()):
            span, point = self.span.get(name, Counts()), self.point.get(name, Counts())
            found[name] = GestureScores(
                labels=span.labels,
                events=span.events,
                hits=span.hits,
                missed=span.labels - span.hits,
                false=span.events - span.hits + self.background[name],
                background_events=self.background[name],
                precision=span.precision,
                recall=span.recall,
                span_f=span.f if span.labels else None,
                point_f=point.f if point.labels else None,
            )
        return found

    @property
    def span_f(self) -> float | None:
        return _mean_f(self.span.values())

    @property
    def point_f(self) -> float | None:
        return _mean_f(self.point.values())

    @property
    def delay(self) -> float | None:
        return median(self.delays) if self.delays else None

    @property
    def misses(self) -> int:
        return sum(counts.labels - counts.hits for counts in self.span.values())

    @property
    def false_events(self) -> int:
        """In labelled and background recordings together."""
        return sum(counts.events - counts.hits for counts in self.span.values()) + self.background_events

    @property
    def background_events(self) -> int:
        return self.background.total()

    @property
    def false_events_per_hour(self) -> float | None:
        return self.background_events * 3600 / self.background_seconds if self.background_seconds else None


def _count(table: dict[str, Counts], labels: Sequence[Label], events: Sequence[Timed], hits: Iterable[int]) -> None:
    for label in labels:
        table.setdefault(label.gesture, Counts()).labels += 1
    for event in events:
        table.setdefault(event.gesture, Counts()).events += 1
    for index in hits:
        table[events[index].gesture].hits += 1


def _mean_f(table: Iterable[Counts]) -> float | None:
    scores = [counts.f for counts in table if counts.labels]
    return fmean(scores) if scores else None
