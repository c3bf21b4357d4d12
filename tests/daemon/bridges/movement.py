"""Recordings of someone who points at a screen."""

from unittest.mock import patch

from gestured_drivers.motion.performer import MOVES, perform


def choose(out):
    """A move that points `out` arm lengths to the right of the shoulder, waits, and pushes."""

    def program(actor):
        actor.move(0.8, hand=(out, 0, 0.45))
        actor.wait(0.8)
        actor.move(0.5, hand=(out, -0.05, (0.9 - out**2) ** 0.5))
        actor.wait(0.3)

    return program


def visit(*moves):
    """Of the performer's own moves, and `choose_middle` and `choose_right`."""
    with patch.dict(MOVES, choose_middle=choose(0.15), choose_right=choose(0.5)):
        return perform(moves)
