"""The ingredients of training. Users get the defaults, and the ablation takes each out in turn."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Hyperparameters:
    templates: int = 6  # of each length for each channel
    state_weight: float = 2.0  # of the encoder's state against the SSS costs, once both are standardised
    negatives: float = 0.5  # the share of samples that are synthetic negatives
    style: float = 1.0  # how much limbs are turned and scaled, and how much the sensor errs
    restage: float = 0.3  # the share of copies that are moved into another stance
    rejection: bool = True  # an event has to resemble an example
