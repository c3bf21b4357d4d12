"""The ingredients of training. Users get the defaults; the accuracy benchmark takes each out in turn."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    before: int = 3  # phases up to the action point; the last of them holds it
    after: int = 3  # phases after it
    templates: tuple[tuple[int, int], ...] = ((6, 16), (18, 60))  # rows, and the ticks of movement that they span
    clusters: int = 6  # templates of each length for each channel
    without: tuple[int, ...] = ()  # vectors of `channels` that get no templates
    samples: int = 150_000  # drawn from a thousand performances; a single one gives a fifth as many
    everyday: float = 0.25  # the share of samples that is made-up everyday movement
    mirror: bool = True
    tempo: float = 0.27  # the standard deviation of its log
    style: float = 1.0  # how much limbs are turned and scaled, and the sensor tilted
    glitches: float = 0.012  # a tick, in which a limb jumps away for a moment
    restage: float = 0.3  # the share of performances that is moved into another stance
    splice: float = 0.2  # the share that is made to follow another at once
    noise: float = 0.4  # added to the whitened features
    tie: float = 1.0  # how strongly the phases of one gesture share their weights
    styles: float = 0.8  # the unlikeness from which two ways of doing a gesture get a chain each
    waiting: bool = True  # a gesture that begins like another may fire a phase later
