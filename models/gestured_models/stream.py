"""The compiled loop that follows one body. A method supplies its state, and what happens at each step."""

import logging
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.skeleton import Floats, Layout, Seconds
from gestured_models.body.resampling import FRAME_RATE, LONG_GAP, new_resampler, receive, step
from gestured_models.errors import ModelError
from gestured_models.kernels.compilation import Box, inner_kernel, is_cached, kernel_for
from gestured_models.method import Firing, Side, Stream

log = logging.getLogger(__name__)

SIDES: tuple[Side | None, ...] = (None, "left", "right", "both")
NO_GESTURE = -1
_MOST_STEPS = int(LONG_GAP * FRAME_RATE) + 2  # that one frame makes


class StepOutput(NamedTuple):
    """What a method writes at each step. Each field is (gestures,), so several gestures can fire at once."""

    scores: Floats  # the confidence so far
    progress: Floats
    fired: NDArray[np.bool_]  # the fields below count only where this is set
    confidence: NDArray[np.float64]
    side: NDArray[np.int64]  # an index into SIDES
    duration: NDArray[np.float64]  # steps since the gesture began


def new_step_output(gestures: int) -> StepOutput:
    scores, progress = np.zeros((2, gestures), np.float32)
    confidence, duration = np.zeros((2, gestures))
    return StepOutput(
        scores, progress, np.zeros(gestures, np.bool_), confidence, np.zeros(gestures, np.int64), duration
    )


@inner_kernel
def fire(output: StepOutput, gesture: int, confidence: float, side: int, duration: float) -> None:
    output.fired[gesture], output.progress[gesture] = True, 0
    output.confidence[gesture], output.side[gesture], output.duration[gesture] = confidence, side, duration


def _on_step(state: Any, pose: Floats, age: int, output: StepOutput) -> None:
    """Each method replaces this. It takes a (joints, 3) pose and the body's age in steps, and may call `fire`."""
    raise NotImplementedError


def _follow(contents: Any, times: Seconds, positions: Floats, confidence: Floats, first: int) -> tuple[int, int]:
    resampler, state, output, events, joints = contents
    if positions.shape != (len(times), joints, 3) or confidence.shape != (len(times), joints):
        return first, -1
    count = 0
    for row in range(first, len(times)):
        steps = receive(resampler, times[row], positions[row], confidence[row])
        for index in range(steps):
            age = step(resampler, index, steps)
            _on_step(state, resampler.pose, age, output)
            for gesture in range(len(output.fired)):
                if output.fired[gesture]:
                    output.fired[gesture] = False
                    events[count, 0], events[count, 1] = gesture, output.confidence[gesture]
                    events[count, 2] = output.side[gesture]
                    events[count, 3] = times[row] - min(output.duration[gesture], age) / FRAME_RATE
                    count += 1
        if count:
            return row + 1, count
    return len(times), 0


def _boxed(contents: tuple[Any, ...]) -> Box:
    return Box(contents)


def _advance(boxed: Box, times: Seconds, positions: Floats, confidence: Floats, first: int) -> tuple[int, int]:
    """Goes on from row `first` until one fires. Returns the next row, and how many gestures fired."""
    return _follow(boxed.contents, times, positions, confidence, first)


class _Stream:
    def __init__(
        self, advance: Callable[..., tuple[int, int]], boxed: Box, output: StepOutput, fired: NDArray[np.float64]
    ) -> None:
        self._advance, self._box, self._fired = advance, boxed, fired
        self.scores, self.progress = output.scores, output.progress

    def advance(self, times: Seconds, positions: Floats, confidence: Floats) -> list[Firing]:
        firings = []
        row, count = self._advance(self._box, times, positions, confidence, 0)
        while count:
            if count < 0:
                raise ModelError(
                    f"a body has joints of shape {positions.shape[1:]}, which do not fit its frame's layout"
                )
            for gesture, certainty, side, start in self._fired[:count].tolist():
                firings.append(Firing(row - 1, int(gesture), certainty, SIDES[int(side)], max(start, 0.0)))
            row, count = self._advance(self._box, times, positions, confidence, row)
        return firings


class StreamLoop:
    """The stream loop, compiled around one method's `_on_step`."""

    def __init__(self, method: str, on_step: Callable[[Any, Floats, int, StepOutput], None]) -> None:
        self._boxed = kernel_for(method, _boxed)
        self._advance = kernel_for(method, _advance, _follow=kernel_for(method, _follow, inner=True, _on_step=on_step))

    def maker(self, wanted: Layout, gestures: int, new_state: Callable[[], Any]) -> Callable[[Layout], Stream]:
        """Of streams that read the joints of `wanted`."""

        if not is_cached(self._advance):
            log.info("Compiling the recogniser for this machine. That takes some seconds, and happens only once.")

        def new_stream(sensor: Layout) -> Stream:
            output, fired = new_step_output(gestures), np.zeros((_MOST_STEPS * gestures, 4))
            contents = new_resampler(wanted, sensor), new_state(), output, fired, len(sensor.joints)
            return _Stream(self._advance, self._boxed(contents), output, fired)

        return new_stream
