"""Situations that users report, built from real clips: python -m benchmarks.situations [odd]

The clips are MSR-Action3D's and MSRC-12's, by even-numbered subjects unless `odd` is given, and Kinder-Gator's. A clip
is used if the starter model gets it right as it is, so the figures show what the situation costs. A case is right if
it gives exactly the events that it should.
"""

import re
import sys
from functools import cache
from itertools import cycle, islice

import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks.protocols import clips_of, cmu, data, folder, heading, show
from benchmarks.strangers import ACTION3D, MSRC12, held, kinder_gator, of_poses, renamed
from gestured import Recognizer, load_model, read_recording
from gestured_drivers.skeleton import NITE
from gestured_models.body.bones import (
    ARMS,
    LEGS,
    at_steps,
    bones_of,
    facing_the_sensor,
    mirrored,
    poses_of,
    smoothed,
    turned,
)
from gestured_models.body.channels import FOOT, HAND, HIP, KNEE, NECK, SHOULDER, TORSO
from gestured_models.body.resampling import segments
from gestured_models.body.vertical import upright

CASES = 100  # of each kind, or fewer where the clips run out
_BOTH_ARMS, _BOTH_LEGS = [*ARMS[0], *ARMS[1]], [*LEGS[0], *LEGS[1]]
_BY_THE_BODY = ("kick", "side_kick", "jump", "bend")
_QUICK = ("punch", "kick", "side_kick", "jump", "swipe_left", "swipe_right")


def bones_in(recording):
    return facing_the_sensor(bones_of(upright(max((each.poses for each in segments(recording, NITE)), key=len))))


def with_rest(bones, steps=20):
    return bones[np.arange(-steps, len(bones) + steps).clip(0, len(bones) - 1)]


def peak_of(gesture, bones):
    """The step at which the limb has all but reached its furthest, or the body its highest."""
    poses = smoothed(poses_of(bones), 3)
    hands, feet = (poses[:, tip : tip + 2] - poses[:, root : root + 2] for tip, root in ((HAND, SHOULDER), (FOOT, HIP)))
    if "swipe" in gesture:  # the end of the longest stroke that way by a raised hand
        across = np.where(hands[..., 1] > -0.35, hands[..., 0] * (1 if gesture == "swipe_right" else -1), np.nan)
        extent = np.nan_to_num(across - np.fmin.accumulate(across)).max(axis=1)
    elif gesture == "punch":
        extent = (0.3 * hands[..., 1] - hands[..., 2]).max(axis=1)
    elif gesture == "kick":
        extent = (feet[..., 1] - feet[..., 2]).max(axis=1)
    else:
        extent = {"side_kick": abs(feet[..., 0]).max(axis=1), "jump": poses[:, TORSO, 1], "bend": -poses[:, NECK, 1]}[
            gesture
        ]
    return int(np.argmax(extent >= extent.max() - 0.02 * np.ptp(extent)))


class Situations:
    def __init__(self, model, people="even"):
        self.recognizer, self.people, self.rng = Recognizer(model), people, np.random.default_rng(0)
        labelled = (
            renamed(data("msr_action3d", people), ACTION3D) + clips_of(renamed(data("msrc12", people), MSRC12))[::6]
        )
        found = [(each.labels[0].gesture, each) for each in labelled if each.tracks]
        found += [each for group in ("Adults", "Children") for each in kinder_gator(group) if each[0]]
        clips = [(gesture, with_rest(bones_in(each))) for gesture, each in found]
        self.clips = [(gesture, bones) for gesture, bones in clips if self.fired(bones) == [gesture]]

    def events(self, bones):
        return self.recognizer.fresh().run(of_poses(poses_of(bones.astype(np.float32))))

    def fired(self, bones):
        return sorted(event.gesture for event in self.events(bones))

    def of(self, *gestures):
        """Clips of these gestures in a random order, and then their mirror images."""
        own = [self.clips[index] for index in self.rng.permutation(len(self.clips)) if self.clips[index][0] in gestures]
        other = {"swipe_left": "swipe_right", "swipe_right": "swipe_left"}
        return (own + [(other.get(gesture, gesture), mirrored(bones)) for gesture, bones in own])[:CASES]

    def any(self):
        return self.of(*self.recognizer.gestures)

    def arms(self):
        return self.of(*(name for name in self.recognizer.gestures if name not in _BY_THE_BODY))

    def held_at_the_peak(self):
        for gesture, bones in self.of("punch", "kick", "side_kick", "bend", "swipe_left", "swipe_right"):
            peak, steps = peak_of(gesture, bones), self.rng.integers(30, 150)
            hold = bones[peak] + self.rng.normal(0, 0.003, (steps, *bones.shape[1:]))
            yield np.concatenate([bones[:peak], hold, bones[peak:]]), [gesture]

    def raised_hand(self):
        for path in sorted(folder("kinder_gator").glob("*/*Raise-your-*hand*.csv")):
            bones = bones_in(held(read_recording(path)))
            for tempo in (0.7, 1, 1.4):
                yield at_steps(bones, np.arange(0, len(bones), tempo)), []

    def _repeated(self, gesture, bones, stroke, slower):
        """The `stroke` steps before the peak three times, with the way back played backwards and more slowly."""
        peak = peak_of(gesture, bones)
        again = np.append(np.arange(peak, peak - stroke, -1 / slower), np.arange(peak - stroke, peak))
        return at_steps(bones, np.concatenate([np.arange(peak), again, again, np.arange(peak, len(bones))])), [
            gesture
        ] * 3

    def three_swipes(self):
        for gesture, bones in self.of("swipe_left", "swipe_right"):
            hands = smoothed(poses_of(bones), 3)[: peak_of(gesture, bones) + 1, HAND : HAND + 2]
            hand = hands[:, np.ptp(hands[..., 0], axis=0).argmax()]
            across = np.where(
                hand[:, 1] > hand[-1, 1] - 0.2, hand[:, 0] * (1 if gesture == "swipe_right" else -1), np.inf
            )
            if (stroke := np.argmax(across[::-1] < across.min() + 0.01)) > 3 and across[-1] - across.min() > 0.2:
                yield self._repeated(gesture, bones, stroke, 2)

    def three_quick_punches(self):
        for gesture, bones in self.of("punch"):
            for stroke in (8, 9, 10):
                yield self._repeated(gesture, bones, stroke, 1.2)

    def _on(self, bodies):
        for (gesture, bones), body in zip(self.arms(), cycle(bodies), strict=False):
            both = body[np.arange(len(bones)).clip(0, len(body) - 1)]
            across = smoothed(both[:, SHOULDER + 1] - both[:, SHOULDER], 45)
            both[:, _BOTH_ARMS] = turned(bones[:, _BOTH_ARMS], np.arctan2(across[:, 2], across[:, 0]))
            yield both, [gesture]

    def walking(self):
        return self._on(_walks())

    def seated(self):
        return self._on(_seated(self.people))

    def in_a_moving_wheelchair(self):
        for bones, gestures in self.seated():
            angle, speed = self.rng.uniform(0, 2 * np.pi), self.rng.uniform(0.3, 0.8) / 30
            bones[:, TORSO] += np.arange(len(bones))[:, None] * speed * np.array([np.cos(angle), 0, np.sin(angle)])
            yield bones, gestures

    def seated_with_guessed_legs(self):
        for body in islice(cycle(_seated(self.people)), CASES):
            bones = body.copy()
            for first in self.rng.integers(len(bones), size=3):
                jump = self.rng.normal(size=(2, 3))
                side = self.rng.integers(2)
                snapped = bones[first : first + self.rng.integers(1, 25)]
                snapped[:, [KNEE + side, FOOT + side]] += 0.5 * jump / np.linalg.norm(jump.sum(axis=0)).clip(1)
            yield bones, []

    def sensor_tilted_by_45_degrees(self):
        for (gesture, bones), degrees in zip(self.any(), cycle((45, -45)), strict=False):
            yield bones @ Rotation.from_euler("x", degrees, degrees=True).as_matrix(), [gesture]

    def half_tempo(self):
        return ((at_steps(bones, np.arange(0, len(bones), 0.5)), [gesture]) for gesture, bones in self.any())

    def double_tempo(self):
        return ((with_rest(bones[::2], 10), [gesture]) for gesture, bones in self.any())

    def a_punch_during_a_kick(self):
        for (_, punch), (_, kick) in zip(cycle(self.of("punch")), self.of("kick"), strict=False):
            steps = np.arange(len(kick)) + peak_of("punch", punch) - peak_of("kick", kick) + self.rng.integers(-4, 5)
            both = kick.copy()
            both[:, _BOTH_ARMS] = at_steps(punch, steps)[:, _BOTH_ARMS]
            yield both, ["kick", "punch"]

    KINDS = (
        *(held_at_the_peak, raised_hand, three_swipes, three_quick_punches, walking, seated, in_a_moving_wheelchair),
        *(seated_with_guessed_legs, sensor_tilted_by_45_degrees, half_tempo, double_tempo, a_punch_during_a_kick),
    )

    def right(self, kind):
        return [self.fired(bones) == wanted for bones, wanted in kind(self)]

    def delays(self):
        """Milliseconds from the peak of each quick gesture to its event."""
        found = {name: [] for name in _QUICK}
        for gesture, bones in self.clips:
            if gesture in found:
                found[gesture].append(1000 * (self.events(bones)[0].time - peak_of(gesture, bones) / 30))
        return found


@cache
def _walks():
    """CMU's, by subjects who were kept out of pretraining."""
    found = (
        poses for row, poses in cmu(held_out=True) if re.fullmatch("(slow |normal )?walk", row["description"].lower())
    )
    return [facing_the_sensor(bones_of(poses)) for poses in found if len(poses) > 100]


@cache
def _seated(people):
    """The calmer half of MSR DailyActivity3D's recordings of someone on the sofa."""
    found = [
        bones_in(each) for each in data("msr_daily_activity3d", people) if re.search("a(0[1-7]|11)_.*e01", each.name)
    ]
    found = [bones for bones in found if len(bones) > 90 and np.median(bones[:, KNEE : KNEE + 2, 1]) > -0.25]
    return sorted(found, key=lambda bones: np.ptp(bones[:, NECK], axis=0).sum())[: len(found) // 2 + 1]


def main(model, people):
    situations = Situations(model, people)
    heading("Situation", "Cases", "Right, %")
    for kind in Situations.KINDS:
        right = situations.right(kind)
        show(kind.__name__.replace("_", " ").capitalize(), len(right), 100 * np.mean(right))
    heading("Gesture", "Clips", "Median delay after its peak, ms")
    for name, delays in situations.delays().items():
        show(name, len(delays), round(np.median(delays)))


if __name__ == "__main__":
    main(load_model(), sys.argv[1] if sys.argv[1:] else "even")
