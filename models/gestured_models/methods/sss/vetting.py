"""Decides whether an event that a decoder proposes is published."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured_drivers.skeleton import Floats
from gestured_models.kernels.compilation import inner_kernel
from gestured_models.methods.sss.exemplars import Exemplars, similarity
from gestured_models.stream import StepOutput

_SAME = 0.9  # the similarity from which two performances are taken for the same movement
_VERY_SAME = 0.95  # the same, where no example shields a gesture from a counter-example
_SECOND_EVENT = 0.97  # to an example, for a movement that has already had a starter gesture's event
_TIE = 0.01  # by which a counter-example has to be nearer than an example, since a gesture drifts as it is repeated
_AKIN = 0.8  # to a counter-example, where a taught gesture has fired for the movement already
_NEVER = -1e9


class Vetting(NamedTuple):
    """One body's state."""

    exemplars: Exemplars
    history: Floats  # the encoder's recent embeddings
    triggered: NDArray[np.float64]  # (gestures,) the age at which each last fired by its trigger
    decoded: NDArray[np.float64]  # and by its chains


@inner_kernel
def _compare(state: Vetting, gesture: int, age: int, duration: float, claimed: bool) -> tuple[float, bool]:
    """The similarity to the gesture's nearest example, and whether a counter-example rules the event out."""
    like = similarity(state.exemplars, gesture, 0, state.history, age, duration)
    unlike = similarity(state.exemplars, gesture, 1, state.history, age, duration)
    return like, unlike > max(like + _TIE, _AKIN if claimed else _SAME if like > -1 else _VERY_SAME)


@inner_kernel
def vet(state: Vetting, taught: int, age: int, output: StepOutput) -> bool:
    """Takes back the triggers' events that fail, and fires the gesture `taught`, if there is one and it passes.

    Returns whether that performance is settled. One that is too unlike the examples may yet come to resemble them.
    """
    settled = False
    for gesture in range(len(output.fired)):
        if age == 0:
            state.triggered[gesture] = state.decoded[gesture] = _NEVER
        if output.fired[gesture]:
            claimed = False
            for other in range(len(output.fired) if age else 0):
                claimed |= state.decoded[other] > age - output.duration[gesture]
            ruled_out = _compare(state, gesture, age, output.duration[gesture], claimed)[1]
            output.fired[gesture] = state.decoded[gesture] <= age - output.duration[gesture] and not ruled_out
            if output.fired[gesture]:
                state.triggered[gesture] = age
    if taught >= 0:
        like, ruled_out = _compare(state, taught, age, output.duration[taught], False)
        settled = ruled_out or like >= state.exemplars.bounds[taught]
        for other in range(len(output.fired)):  # a movement that has had its event gets no second one without cause
            if state.triggered[other] > age - output.duration[taught]:
                ruled_out |= other == taught or like < _SECOND_EVENT
        if settled and not ruled_out:
            output.fired[taught], output.progress[taught], state.decoded[taught] = True, 0, age
    return settled
