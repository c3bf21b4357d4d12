"""The `synthetic` driver: procedural performers, for ever. Each source is one person's moves, such as `wave,clap`."""

from collections.abc import Generator, Iterator
from dataclasses import replace
from itertools import count, cycle

from gestured_drivers.driver import Driver, DriverSettings
from gestured_drivers.motion.actor import FPS
from gestured_drivers.motion.performer import STARTER_MOVES, check_moves, perform
from gestured_drivers.skeleton import KINECT2, Body, Frame
from gestured_drivers.sources.pacing import Paced

_SPACING = 1.1  # metres between people


def open_driver(settings: DriverSettings) -> Driver:
    return Paced("synthetic", _frames(settings.sources or ("all",)), settings.speed)


def _frames(routines: tuple[str, ...]) -> Generator[Frame, None, None]:
    people = [_person(routine, place, len(routines)) for place, routine in enumerate(routines)]
    for index in count():
        yield Frame(index / FPS, KINECT2, tuple(next(person) for person in people))


def _person(routine: str, place: int, crowd: int) -> Iterator[Body]:
    turn = 3 * place % len(STARTER_MOVES)
    moves = [*STARTER_MOVES[turn:], *STARTER_MOVES[:turn]] if routine == "all" else routine.replace(",", " ").split()
    moves = [] if routine == "none" else moves
    check_moves(moves)  # now, not when its turn comes
    for seed, move in enumerate(cycle([[move] for move in moves] or [[]])):
        for frame in perform(move, seed=seed * crowd + place, x=(place - (crowd - 1) / 2) * _SPACING):
            yield replace(frame.bodies[0], id=place + 1)
