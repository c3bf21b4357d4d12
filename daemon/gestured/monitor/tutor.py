"""Teaching from the page: one lesson or correction at a time, in a thread, with a state for the page to show."""

import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import msgspec

from gestured.client import Source
from gestured.events import SkeletonEvent
from gestured.service.skeletons import frame_of
from gestured.teaching.draft import checked_name
from gestured.teaching.library import Library
from gestured.teaching.prompt import Prompt
from gestured_drivers.errors import InputError
from gestured_drivers.files.labels import BACKGROUND
from gestured_drivers.recording import Label, Recording
from gestured_models.errors import ModelError

MEMORY = 120  # seconds for which an event can still be corrected
_BEFORE, _AFTER = 1.5, 1.0  # seconds kept around it
_TAKES = 3


@dataclass(frozen=True)
class State:
    busy: bool = False
    prompt: Prompt | None = None
    trained: float | None = None  # 0..1, while the model is made
    result: str = ""
    failed: bool = False
    warnings: list[str] = field(default_factory=list)


class Tutor:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._recent: deque[tuple[float, bytes]] = deque(maxlen=30 * MEMORY)  # encoded, they take a tenth of the room
        self._stop = threading.Event()
        self.state = State()

    async def remember(self) -> None:
        with self._source.subscribe("skeleton", on_notice=lambda _: None) as subscription:
            run = ""
            async for event in subscription:
                if event.run != run:
                    run = event.run
                    self._recent.clear()
                self._recent.append((event.time, msgspec.msgpack.encode(event)))

    def teach(self, name: str, either_side: bool) -> None:
        checked_name(Library().contents(), name)

        def show(prompt: Prompt) -> None:
            self.state = replace(self.state, prompt=prompt)

        def lesson() -> list[str] | None:
            from gestured.teaching.session import Syllabus, teach

            return list(teach(Syllabus(name, _TAKES, either_side), self._source, Library(self._on_progress), show)[1])

        self._start(lesson, f"Learnt {name}. Try it!")

    def correct(self, body: int, start: float, time: float, name: str) -> None:
        """What `body` did from `start` to `time` was really `name`, which may be BACKGROUND."""
        if name != BACKGROUND:
            checked_name(Library().contents(), name)
        events = [
            msgspec.msgpack.decode(data, type=SkeletonEvent)
            for at, data in self._recent
            if start - _BEFORE <= at <= time + _AFTER
        ]
        frames = [frame for event in events if (frame := frame_of(event, event.time - events[0].time))]
        recording = (
            Recording.of_frames(frames[0].layout, [each for each in frames if each.layout is frames[0].layout])
            if frames
            else None
        )
        tracks = tuple(track for track in recording.tracks if track.body == body) if recording else ()
        if not (recording and tracks and events[0].time <= start + 0.2):
            raise InputError(f"those frames are gone: the monitor keeps the last {MEMORY} seconds since it started")
        label = Label(name, max(start - events[0].time, 0), recording.seconds)
        take = replace(recording, tracks=tracks, labels=() if name == BACKGROUND else (label,))

        def correction() -> list[str]:
            Library(self._on_progress).change("a correction", lambda draft: draft.add_examples(name, [take]))
            return []

        self._start(
            correction, "That will be ignored from now on." if name == BACKGROUND else f"Saved as an example of {name}."
        )

    def cancel(self) -> None:
        self._stop.set()

    def _on_progress(self, stage: str, done: int, total: int) -> None:
        self.state = replace(self.state, trained=done / max(total, 1))

    def _start(self, job: Callable[[], list[str] | None], success: str) -> None:
        if self.state.busy:
            raise InputError("a lesson is under way: wait for it, or cancel it")

        def run() -> None:
            ended = State(result="It failed: the monitor's log says why", failed=True)
            try:
                warnings = job()
                ended = State() if warnings is None else State(result=success, warnings=warnings)
            except (InputError, ModelError, OSError) as error:
                ended = State(result=str(error), failed=True)
            finally:
                self.state = ended

        self._stop, self.state = threading.Event(), State(busy=True)
        threading.Thread(target=run, daemon=True).start()
