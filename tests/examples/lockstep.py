"""Runs a pygame script with one frame of a replay for each of its own frames: python lockstep.py SCRIPT ENDPOINT

The game then plays out in the same way however slow the machine is. It is asked to quit when the replay ends.
"""

import runpy
import sys
from itertools import takewhile
from types import SimpleNamespace

import pygame

import gestured
from gestured.client import Subscription


class InStep(Subscription):
    def poll(self):
        frame = list(takewhile(lambda event: event.type != "measures", self))  # a frame's measures come last
        if self.finished:
            pygame.event.post(pygame.event.Event(pygame.QUIT))
        return [event for event in frame if event.type == "gesture"]


if __name__ == "__main__":
    script, endpoint = sys.argv[1:]
    topics = "gesture", "pose", "measures"
    gestured.subscribe = lambda *_, **names: InStep(endpoint, topics=topics, until_stopped=True, **names)
    pygame.time.Clock = lambda: SimpleNamespace(tick=lambda _: 1000 / 30)
    runpy.run_path(script, run_name="__main__")
