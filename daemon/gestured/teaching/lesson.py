"""Leads someone through a few performances and some ordinary movement. It goes by the frames' clock alone."""

import math
from collections import deque
from dataclasses import replace
from typing import NamedTuple

from gestured.teaching.prompt import Prompt, Stage
from gestured.teaching.watching import Watcher, describe
from gestured_drivers.recording import Label, Recording
from gestured_drivers.skeleton import Frame
from gestured_models.body.segmentation import Performance, are_alike, most_alike, performances_in

TAKES = 3
# All in seconds.
_FIRST_COUNTDOWN, _LATER_COUNTDOWN = 3, 2
_PATIENCE = 6  # after "Go", for something to move
_LONGEST = 10  # of one performance
_ORDINARY = 6  # of ordinary movement
_TRACKING_GAP = 0.3  # unseen for longer, and a take is spoilt
_LOOK_EVERY = 0.2
_MARGIN = 1.0  # kept around each performance
_MOST_REJECTED = 8  # takes
_SCENE = 300  # frames of all the players that are kept, to see who moved if the watched one did not


class Attempt(NamedTuple):
    performance: Performance
    take: Recording


class Lesson:
    """Feed it frames of the players until the prompt's stage is `done` or `failed`."""

    _INSTRUCTION = "Do it once, then lower your arms"

    def __init__(self, name: str, takes: int = TAKES) -> None:
        self._name, self._wanted = name, takes
        self._watcher, self._watching = Watcher(), ""
        self._scene: deque[Frame] = deque(maxlen=_SCENE)
        self._frames: list[Frame] = []  # of the watched person, since they were last lost
        self._tried: list[Attempt] = []
        self._taken: list[Attempt] = []  # those that are like one another
        self._rejected = 0
        self._note = ""
        self._go = self._since = 0.0  # when the next take is due, and from when one counts
        self._looked = -math.inf
        self.ordinary: Recording | None = None
        self.prompt = Prompt("waiting", "…", "Stand about two metres from the sensor, facing it")

    @property
    def takes(self) -> list[Recording]:
        return [attempt.take for attempt in self._taken]

    def step(self, frame: Frame) -> Prompt:
        if self.prompt.stage in ("done", "failed"):
            return self.prompt
        self._scene.append(frame)
        body, last = self._watcher.choose(frame), self._frames[-1] if self._frames else None
        if last and frame.time - last.time > _TRACKING_GAP:
            self._lose_track()
        elif body:
            if not last or (body.id, frame.layout) != (last.bodies[0].id, last.layout):
                self._frames, self._watching = [], describe(body)
                self._since, self._go = frame.time, frame.time + _FIRST_COUNTDOWN
            self._frames.append(replace(frame, bodies=(body,)))
            if frame.time - self._looked >= _LOOK_EVERY:
                self._looked = frame.time
                self._look(frame.time)
        return self.prompt

    def _lose_track(self) -> None:
        self._frames = []
        if self.prompt.stage == "perform":
            self._reject("The sensor lost you, so that take does not count.")
        if self.prompt.stage != "failed":
            self._show("waiting", "…", "Step back into view")

    def _reject(self, why: str) -> None:
        self._note, self._rejected = why + " ", self._rejected + 1
        if self._rejected >= _MOST_REJECTED:
            advice = "Do the same large movement each time, and start and end it with your arms down"
            self._show("failed", "✗", f"{_MOST_REJECTED} takes failed. {advice}")

    def _show(self, stage: Stage, big: str, text: str) -> None:
        watched = (self._frames[-1].bodies[0].id, self._watching) if self._frames else (None, "")
        self.prompt = Prompt(stage, big, self._note + text, len(self._taken), *watched)

    def _look(self, now: float) -> None:
        recording = Recording.of_frames(self._frames[0].layout, self._frames)
        fresh = [  # someone who starts during the countdown has still performed
            found
            for found in performances_in(recording)
            if found.end > self._since + _LOOK_EVERY * 2 and found.start > self._since - 0.5
        ]
        if len(self._taken) == self._wanted:
            self._conclude(recording, fresh, now)
            return
        under_way = bool(fresh) and now - fresh[0].start <= _LONGEST
        if fresh and fresh[0].complete and fresh[0].end - fresh[0].start <= _LONGEST:
            self._accept(recording, fresh[0], fresh[1].start if len(fresh) > 1 else now)
            self._go = now + _LATER_COUNTDOWN
        elif not under_way and now > self._go + _PATIENCE:
            self._reject("That was too long." if fresh else "Nothing moved.")
            self._since, self._go = now, now + _LATER_COUNTDOWN
            if not self._tried:
                self._turn_to_whoever_moved()
        if self.prompt.stage == "failed" or len(self._taken) == self._wanted:
            return
        which = f"{self._name}, {len(self._taken) + 1} of {self._wanted}"
        if now < self._go and not (under_way and not fresh[0].complete):
            self._show("countdown", str(math.ceil(self._go - now)), f"Arms down, and get ready\n{which}")
        else:
            self._show("perform", "GO", f"{self._INSTRUCTION}\n{which}")

    def _turn_to_whoever_moved(self) -> None:
        """The nearest player may be an onlooker, with the one who teaches further back."""
        layout = self._scene[-1].layout
        scene = Recording.of_frames(layout, (frame for frame in self._scene if frame.layout is layout))
        for track in (track for track in scene.tracks if track.body != self._watcher.watched):
            if any(found.complete for found in performances_in(replace(scene, tracks=(track,)))):
                self._watcher.turn_to(track.body)
                self._note = "Someone else moved, so the lesson starts again with them. "
                return

    def _accept(self, recording: Recording, found: Performance, until: float) -> None:
        take = recording.between(
            max(found.start - _MARGIN, min(self._since, found.start)), min(found.end + _MARGIN, until)
        )
        attempt = Attempt(found, _labelled(take, self._name, [found]))
        self._since, self._note, self._watcher.settled = found.end, "Good. ", True
        if fault := self._fault(attempt):
            self._reject(fault)
            return
        self._tried.append(attempt)
        agreeing = [self._tried[index] for index in most_alike(self._tried, self._agree)]
        if len(agreeing) <= len(self._taken):
            self._reject("That take was unlike the others.")
        self._taken = agreeing[-self._wanted :]

    def _fault(self, attempt: Attempt) -> str | None:
        return None

    def _agree(self, one: Attempt, other: Attempt) -> bool:
        return are_alike(one.performance, other.performance)

    def _conclude(self, recording: Recording, fresh: list[Performance], now: float) -> None:
        """After the last take comes ordinary movement, at which the model learns to stay quiet."""
        left = self._go - _LATER_COUNTDOWN + _ORDINARY - now
        if left > 0:
            self._show("ordinary", str(math.ceil(left)), "Now move about as you normally would, without any gesture")
            return
        # Habit makes people do it once more. That is another example, and must not be learnt as background.
        end = fresh[-1].start if fresh and not fresh[-1].complete else now
        again = [
            found
            for found in fresh
            if found.complete and any(are_alike(found, taken.performance) for taken in self._taken)
        ]
        self.ordinary = _labelled(recording.between(self._since, end), self._name, again)
        self._finish()

    def _finish(self) -> None:
        self._note = ""
        self._show("done", "✓", f"Learning {self._name}")


def _labelled(recording: Recording, name: str, performances: list[Performance]) -> Recording:
    first = float(recording.times[0]) if len(recording) else 0.0
    labels = tuple(
        Label(name, max(float(found.start) - first, 0.0), float(found.end) - first) for found in performances
    )
    return replace(recording, times=recording.times - first, labels=labels)
