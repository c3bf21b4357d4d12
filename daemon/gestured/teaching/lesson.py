"""Leads someone through a few performances and some ordinary movement. It goes by the frames' clock alone."""

import math
from dataclasses import replace

from gestured.config import PlayersConfig
from gestured.service.players import Players
from gestured.teaching.prompt import Prompt, Stage
from gestured_drivers.recording import Label, Recording
from gestured_drivers.skeleton import Frame
from gestured_models.body.segmentation import Found, are_alike, most_alike, performances_in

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


class Lesson:
    """Feed it frames until the prompt's stage is `done` or `failed`. It follows the nearest person."""

    def __init__(self, name: str, takes: int = TAKES) -> None:
        self._name, self._wanted = name, takes
        self._players = Players(PlayersConfig(lock="nearest"))
        self._frames: list[Frame] = []  # since the person was last lost
        self._tried: list[tuple[Found, Recording]] = []
        self._taken = self._tried[:]  # those that are like one another
        self._rejected = 0
        self._note = ""
        self._go = self._since = 0.0  # when the next take is due, and from when one counts
        self._looked = -math.inf
        self.ordinary: Recording | None = None
        self.prompt = Prompt("waiting", "…", "Stand about two metres from the sensor, facing it")

    @property
    def takes(self) -> list[Recording]:
        return [take for _, take in self._taken]

    def step(self, frame: Frame) -> Prompt:
        frame = self._players.admitted(frame)
        if self.prompt.stage in ("done", "failed"):
            return self.prompt
        last = self._frames[-1] if self._frames else None
        someone_else = last and frame.bodies and (frame.bodies[0].id, frame.layout) != (last.bodies[0].id, last.layout)
        if last and (frame.time - last.time > _TRACKING_GAP or someone_else):
            self._lose_track()
        elif frame.bodies:
            if last is None:
                self._count_down(frame.time, _FIRST_COUNTDOWN)
            self._frames.append(frame)
            if frame.time - self._looked >= _LOOK_EVERY:
                self._looked = frame.time
                self._look(frame.time)
        return self.prompt

    def _count_down(self, now: float, seconds: float) -> None:
        self._go = now + seconds
        self._since = self._since if self._frames else now  # someone who starts early has still performed

    def _lose_track(self) -> None:
        self._frames = []
        if self.prompt.stage == "perform":
            self._reject("The sensor lost you, so that take does not count.")
        if self.prompt.stage != "failed":
            self._show("waiting", "…", "Step back into view")

    def _reject(self, why: str) -> None:
        self._note, self._rejected = why + " ", self._rejected + 1
        if self._rejected >= _MOST_REJECTED:
            self._show(
                "failed",
                "✗",
                f"{_MOST_REJECTED} takes failed. Start and end each with your arms down, and make it larger",
            )

    def _show(self, stage: Stage, big: str, text: str) -> None:
        self.prompt = Prompt(stage, big, self._note + text, len(self._taken))

    def _look(self, now: float) -> None:
        recording = Recording.of_frames(self._frames[0].layout, self._frames)
        fresh = [
            found
            for found in performances_in(recording)
            if found.end > self._since + _LOOK_EVERY * 2 and found.start > self._since - 0.5
        ]
        if len(self._taken) == self._wanted:
            self._watch_ordinary(recording, fresh, now)
            return
        under_way = bool(fresh) and now - fresh[0].start <= _LONGEST
        if fresh and fresh[0].complete and fresh[0].end - fresh[0].start <= _LONGEST:
            self._accept(recording, fresh[0], fresh[1].start if len(fresh) > 1 else now)
            self._count_down(now, _LATER_COUNTDOWN)
        elif not under_way and now > self._go + _PATIENCE:
            self._reject("That was too long." if fresh else "Nothing moved.")
            self._since = now
            self._count_down(now, _LATER_COUNTDOWN)
        if self.prompt.stage == "failed" or len(self._taken) == self._wanted:
            return
        which = f"{self._name}, {len(self._taken) + 1} of {self._wanted}"
        if now < self._go and not (under_way and not fresh[0].complete):
            self._show("countdown", str(math.ceil(self._go - now)), f"Arms down, and get ready\n{which}")
        else:
            self._show("perform", "GO", f"Do it once, then lower your arms\n{which}")

    def _accept(self, recording: Recording, found: Found, until: float) -> None:
        take = recording.between(
            max(found.start - _MARGIN, min(self._since, found.start)), min(found.end + _MARGIN, until)
        )
        self._tried.append((found, _labelled(take, self._name, [found])))
        self._since, self._note = found.end, "Good. "
        before, self._taken = (
            len(self._taken),
            [self._tried[index] for index in most_alike([each for each, _ in self._tried])][-self._wanted :],
        )
        if len(self._taken) == before:
            self._reject("That take was unlike the others.")

    def _watch_ordinary(self, recording: Recording, fresh: list[Found], now: float) -> None:
        left = self._go - _LATER_COUNTDOWN + _ORDINARY - now
        if left > 0:
            self._show("ordinary", str(math.ceil(left)), f"Now move about as you normally would, without {self._name}")
            return
        # Habit makes people do it once more. That is another example, and must not be learnt as background.
        end = fresh[-1].start if fresh and not fresh[-1].complete else now
        again = [
            found for found in fresh if found.complete and any(are_alike(found, taken) for taken, _ in self._taken)
        ]
        self.ordinary, self._note = _labelled(recording.between(self._since, end), self._name, again), ""
        self._show("done", "✓", f"Learning {self._name}")


def _labelled(recording: Recording, name: str, performances: list[Found]) -> Recording:
    first = float(recording.times[0]) if len(recording) else 0.0
    labels = tuple(
        Label(name, max(float(found.start) - first, 0.0), float(found.end) - first) for found in performances
    )
    return replace(recording, times=recording.times - first, labels=labels)
