"""From an actor's state to the joints of a body."""

from dataclasses import dataclass

import numpy as np

from gestured_drivers.motion.actor import Numbers
from gestured_drivers.skeleton import KINECT2, NITE

_SIDES = np.array([[1.0, 1, 1], [-1, 1, 1]])  # right, then left
_RIGHT_THEN_LEFT = {
    part: [NITE.side(part, "Right"), NITE.side(part, "Left")]
    for part in ("Shoulder", "Elbow", "Hand", "Hip", "Knee", "Foot")
}
_DISTANCE, _SENSOR_HEIGHT = 2.5, 0.95  # metres
_PALM = 0.07  # metres from the wrist to the middle of the hand


@dataclass(frozen=True)
class Build:
    """Lengths in metres, of an adult by default."""

    upper_arm: float = 0.28
    forearm: float = 0.28  # to between the wrist and the palm
    thigh: float = 0.43
    shin: float = 0.41
    trunk: float = 0.48
    head: float = 0.24
    shoulder: float = 0.18  # from the middle
    hip: float = 0.09
    roundness: float = 0.6  # 0: hands travel in straight lines; 1: on arcs about the shoulder

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Build":
        """From a child of five to a tall adult."""
        lengths = np.array(list(vars(cls()).values())[:-1])
        lengths *= rng.uniform(0.6, 1.12) * np.exp(rng.normal(0, 0.06, len(lengths)))
        return cls(*lengths.tolist(), rng.random())  # type: ignore[call-arg]


def _length(vectors: Numbers) -> Numbers:
    return np.asarray(np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None] + 1e-9)


def rotated(vectors: Numbers, angles: Numbers | float, source: int, towards: int) -> Numbers:
    """(frames, n, 3) turned from one axis towards another, by radians for each frame."""
    cos, sin = np.reshape(np.cos(angles), (-1, 1)), np.reshape(np.sin(angles), (-1, 1))
    turned = vectors.copy()
    turned[..., source] = vectors[..., source] * cos - vectors[..., towards] * sin
    turned[..., towards] = vectors[..., source] * sin + vectors[..., towards] * cos
    return turned


def _arms(state: Numbers, build: Build) -> tuple[Numbers, Numbers]:
    """(frames, 2, 3) each elbow and each hand from its shoulder, by two-bone inverse kinematics."""
    hands, arm = state[:, :2, :3].copy(), build.upper_arm + build.forearm
    hands[..., 2] += state[:, 6, 2:3] * (1, -1) * hands[..., 1].clip(-1, 0) ** 4  # only a hanging arm swings
    hands[..., 2] += (
        (0.22 - hands[..., 2]).clip(0)
        * (-5 * hands[..., 0] - 0.3).clip(0, 1)
        * (abs(hands[..., 1] + 0.15) < 0.7)
        * (hands[..., 2] > -0.1)
    )
    straight = _length(hands)
    along = hands / straight
    reach = arm * (straight + build.roundness * (state[:, :2, 3:] - straight).clip(0)).clip(0.27, 0.995)
    raised, out = along[..., 1].clip(0), state[:, 6, :2]
    pole = np.stack([0.3 + 1.6 * out + 0.3 * raised, 0.7 * out.clip(0, 1) - 1, 0.8 * raised - 0.35], axis=-1)
    pole -= along * np.einsum("...i,...i", pole, along)[..., None]
    run = (build.upper_arm**2 - build.forearm**2 + reach**2) / (2 * reach)
    elbows = along * run + pole / _length(pole) * np.sqrt((build.upper_arm**2 - run**2).clip(0))
    return elbows * _SIDES, (along * reach + arm * state[:, 2:4, :3]) * _SIDES


def _legs(state: Numbers, build: Build) -> tuple[Numbers, Numbers]:
    """(frames, 2, 3) each knee and each foot from its hip."""
    flexion, abduction, knee = np.moveaxis(state[:, 4:6, :3], 2, 0)
    thighs, shins = (
        np.stack([np.sin(out), -np.cos(out) * np.cos(pitch), np.cos(out) * np.sin(pitch)], axis=-1) * _SIDES
        for pitch, out in ((flexion, abduction), (flexion - knee.clip(0), abduction * np.cos(knee / 2)))
    )
    return build.thigh * thighs, build.thigh * thighs + build.shin * shins


def joints_of(state: Numbers, build: Build) -> Numbers:
    """(frames, 15, 3) metres in the `nite` layout and the sensor's axes, from `Actor.rendered`."""
    (pitch, roll, twist), (turn, nod, _) = state[:, 7, :3].T, state[:, 9, :3].T
    upper = np.zeros((len(state), 5, 3))  # the neck, head, torso and shoulders, from the pelvis
    upper[..., 1] = build.trunk * np.array([1, 1, 0.5, 1, 1])
    nod = nod + 0.2 * pitch
    upper[:, 1, 1] += build.head * np.cos(nod)
    upper[:, 1, 2] = build.head * np.sin(nod)
    upper[:, 3:, 0] = build.shoulder, -build.shoulder
    upper[:, 3:, 1:] += 0.2 * build.shoulder * state[:, :2, 1:3].clip(0)  # a shoulder follows its hand
    upper[:, 0] = upper[:, 3:].mean(axis=1)
    upper = rotated(rotated(rotated(upper, twist, 0, 2), roll, 1, 0), pitch, 1, 2)
    hips = rotated(np.broadcast_to(build.hip * _SIDES * (1, 0, 0), (len(state), 2, 3)), 0.4 * twist, 0, 2)
    elbows, hands = (upper[:, 3:] + rotated(each, roll, 1, 0) for each in _arms(state, build))
    knees, feet = (hips + each for each in _legs(state, build))

    joints = np.empty((len(state), len(NITE.joints), 3))
    joints[:, [NITE.joints.index(name) for name in ("Neck", "Head", "Torso")]] = upper[:, :3]
    for indices, pair in zip(_RIGHT_THEN_LEFT.values(), (upper[:, 3:], elbows, hands, hips, knees, feet), strict=True):
        joints[:, indices] = pair
    # The body stands on its lower foot, which stays where it is.
    load = np.exp((feet[..., 1].min(axis=1, keepdims=True) - feet[..., 1]) / 0.04)
    joints -= np.einsum("fs,fsi->fi", load / load.sum(axis=1, keepdims=True), feet - 0.7 * hips)[:, None]
    joints = rotated(joints, turn, 0, 2) + state[:, 8, None, :3]
    return np.asarray(joints * (1, 1, -1) + (0, -_SENSOR_HEIGHT + 0.07, _DISTANCE))


def as_kinect2(joints: Numbers) -> Numbers:
    """(frames, 25, 3) from (frames, 15, 3)."""
    nite = dict(zip(NITE.joints, np.moveaxis(joints, 1, 0), strict=True))
    own = {"SpineBase": (nite["LeftHip"] + nite["RightHip"]) / 2, "SpineMid": nite["Torso"], "Head": nite["Head"]}
    own |= {"SpineShoulder": 0.88 * nite["Neck"] + 0.12 * nite["Head"], "Neck": 0.6 * nite["Neck"] + 0.4 * nite["Head"]}
    for side in ("Left", "Right"):
        own |= {part + side: nite[side + part] for part in ("Shoulder", "Elbow", "Hip", "Knee")}
        hand, forearm = nite[side + "Hand"], nite[side + "Hand"] - nite[side + "Elbow"]
        for part, share in (("Wrist", -0.5), ("Hand", 0.5), ("HandTip", 1.5), ("Thumb", 0.6)):
            own[part + side] = hand + share * _PALM * forearm / _length(forearm)
        own["Thumb" + side] = own["Thumb" + side] + (0, 0, -0.03)
        own["Ankle" + side], own["Foot" + side] = nite[side + "Foot"], nite[side + "Foot"] + np.array([0, -0.05, -0.12])
    return np.stack([own[name] for name in KINECT2.joints], axis=1)
