"""The real movement that goes into pretraining: CMU, UI-PRMD, KARD and PRECOG, cut into clips with cues."""

import re
from functools import cache
from random import Random
from typing import NamedTuple

import numpy as np

from benchmarks.protocols import cmu, data, trials
from gestured_drivers.motion.actor import FPS, Cue, Doubt
from gestured_drivers.skeleton import NITE
from gestured_models.body.bones import bones_of, facing_the_sensor, poses_of, turned
from gestured_models.body.channels import FOOT, HAND, HIP, NECK, SHOULDER, TORSO
from gestured_models.body.resampling import segments
from gestured_models.body.segmentation import active_steps, descriptor
from scripts.pretraining import cmu_cues

SWIPES, KICKS, WAVES = ("swipe_left", "swipe_right"), ("kick", "side_kick"), ("wave", "wave_both")
STRIKES = ("punch", "push", "throw", *SWIPES)
# The sets' own labels, as starter gestures.
NAMES = {
    "high_arm_wave": "wave",
    "two_hand_wave": "wave_both",
    "horizontal_arm_wave": "swipe_right",
    "inward_arm_wave": "swipe_left",  # the same, played backwards
    "hand_clap": "clap",
    "high_throw": "throw",
    **dict.fromkeys(("right_punch", "left_punch"), "punch"),
    **dict.fromkeys(("forward_kick", "front_right_kick", "front_left_kick"), "kick"),
    **dict.fromkeys(("side_kick", "side_right_kick", "side_left_kick"), "side_kick"),
    **{name: name for name in ("draw_x", "draw_tick", "bend")},
}
# Where a label or a description holds one of these words, those gestures may be there, and are not taught as absent.
_MAY_HOLD = {
    "catch|toss|back_fist|elbow_strike|throw|pitch|box|punch|strike|push|sword|attack|swat": STRIKES,
    "basketball|football|frisbee|bowl|golf|swing|tennis|point|shake|high.five": STRIKES,
    "grab|reach|umbrella|scaption": STRIKES,
    "jump|\\bhop|leap|jacks|flip|jete|skip|cartwheel": KICKS,
    "basketball|danc|playground|dive|acrobat": KICKS,
    "kick|soccer|arabesque|attack|leg raise": KICKS,
    "wave|signal|traffic|window|jacks|paint|chalkboard": (*WAVES, *STRIKES, "circle", "draw_tick"),
    "clap|jacks": ("clap",),
}
_ORDINARY = re.compile("walk|run|jog|sit|stand|step|drink|eat|phone|conversation|wait|carry|stair|sweep|wander|veer")
_LIVELY = "climb|happy|roadrunner"  # trials that may leave the floor without saying so
_UNSURE = 0.25  # the weight of other CMU trials, in which an actor may do anything
_SIDEWAYS = 0.7, 1.05  # radians from straight ahead below which a kick is no side kick, and above which it is one
_BOWED = 0.8  # the cosine of a trunk's pitch from which it may be a bend
# Where the limb is furthest at the peak of a quick gesture: its root and end, and a direction for the right side.
_PEAKS = {
    "punch": (SHOULDER, HAND, (0, 0.3, -1)),
    "swipe_right": (SHOULDER, HAND, (1, 0.3, 0)),
    "swipe_left": (SHOULDER, HAND, (-1, 0.6, 0)),
    "kick": (HIP, FOOT, (0, 1, -1)),
    "side_kick": (HIP, FOOT, (1, 1, 0)),
}


class Clip(NamedTuple):
    bones: np.ndarray  # (frames, 15, 3)
    action: str  # clips of one action count as the same movement; empty where only the clip itself does
    span: tuple[float, float]  # seconds
    cues: list[Cue]
    doubts: list[Doubt]
    weight: float = 1.0  # how sure it is that no other gesture is in it
    severity: float = 0.35  # of the sensor faults to add


def _doubts(words, bones):
    doubts = [Doubt(names, 0, len(bones) / FPS) for pattern, names in _MAY_HOLD.items() if re.search(pattern, words)]
    bowed = np.flatnonzero(bones[:, NECK, 1] < _BOWED * np.linalg.norm(bones[:, NECK], axis=1)) / FPS
    if len(bowed) and not re.search("sit|stand_up|squat|lunge", words):
        doubts.append(Doubt(("bend",), bowed[0] - 0.5, bowed[-1] + 1))
    return doubts


def _labelled(bones, action, first, last):
    start, end, gesture, side = first / FPS, last / FPS, NAMES.get(action), "left" if "left" in action else "right"
    if not gesture:
        return Clip(bones, action, (start, end), [], _doubts(action, bones))
    earliest, peak, latest = start + 0.4 * (end - start), end - 0.2 * (end - start), end
    if gesture in _PEAKS:
        root, tip, direction = _PEAKS[gesture]
        poses, right = poses_of(bones[first : last + 1]), int(side == "right")
        extent = (poses[:, tip + right] - poses[:, root + right]) @ (np.array(direction) * (2 * right - 1, 1, 1))
        peak = start + np.argmax(extent > extent.max() - 0.05 * np.ptp(extent)) / FPS
        earliest, latest = peak - {"swipe_right": 0.2, "swipe_left": 0.2, "punch": 0.1}.get(gesture, 0), peak + 0.3
        x, _, z = poses[round((peak - start) * FPS), tip + right] - poses[round((peak - start) * FPS), root + right]
        if gesture == "side_kick" and (aside := np.arctan2(abs(x), -z)) < _SIDEWAYS[1]:
            if aside > _SIDEWAYS[0]:
                return Clip(bones, action, (start, end), [], [Doubt(KICKS, start, end + 0.3)])
            gesture = "kick"
    doubts = [Doubt((gesture,), start, end + 0.3)]
    return Clip(bones, action, (start, end), [Cue(gesture, side, start, earliest, peak, latest)], doubts)


def _whole(bones, action):
    bones = facing_the_sensor(bones)
    return _labelled(bones, action, *(active_steps(descriptor(bones)) or (0, len(bones) - 1)))


@cache
def _kard():
    found = ((segments(each, NITE), each.labels[0].gesture) for each in data("kard"))
    found = [(bones_of(parts[0].poses), action) for parts, action in found if len(parts) == 1]
    found += [(bones[::-1], "inward_arm_wave") for bones, action in found if action == "horizontal_arm_wave"]
    return [_whole(*each) for each in found]


@cache
def _ui_prmd():
    """Two subjects use the other arm, so an action is one subject's."""
    found = ((bones_of(poses), f"{row['description']} {row['subject']}") for row, poses in trials("ui_prmd"))
    return [_whole(bones, action) for bones, action in found if len(bones) > FPS]


@cache
def _precog():
    clips = []
    for recording in data("precog"):
        for times, poses in segments(recording, NITE):
            for label in recording.labels:
                first, last = np.searchsorted(times, (label.start, label.end))
                if 12 <= first < last - 8 < len(times) - 16:
                    clips.append(
                        _labelled(bones_of(poses[first - 12 : last + 8]), label.gesture, 12, 12 + last - first)
                    )
    return clips


@cache
def _cmu():
    found = [(row["description"].lower(), bones_of(poses)) for row, poses in cmu(held_out=False) if len(poses) > FPS]
    return found, np.cumsum([len(bones) ** 0.8 for _, bones in found]).tolist()


def _cmu_clip(rng, ordinary):
    found, weights = _cmu()
    ((words, bones),) = rng.choices(found, cum_weights=weights)
    if ordinary and not _is_ordinary(words):
        return _cmu_clip(rng, ordinary)
    first = rng.randrange(max(len(bones) - 5 * FPS, 1))
    bones = facing_the_sensor(bones[first : first + rng.randrange(4 * FPS, 11 * FPS)])
    bones[:, TORSO] += (0, 0, 2.5) - bones[0, TORSO]
    poses, doubts = poses_of(bones), _doubts(words, bones)
    if not _is_ordinary(words):
        doubts += [Doubt(("jump",), start - 0.3, end + 0.5) for start, end in cmu_cues.flights(poses)]
    cues = list(cmu_cues.jumps(poses)) if re.search(r"jump(?!ing jack)|\bhop", words) else []
    return Clip(bones, "", (1.0, len(bones) / FPS), cues, doubts, 1.0 if _ORDINARY.search(words) else _UNSURE, 1.0)


def _is_ordinary(words):
    return _ORDINARY.search(words) and not any(re.search(pattern, words) for pattern in (*_MAY_HOLD, _LIVELY))


def _around(bones, words, found, cue, direction):
    """A few seconds of a trial, turned so that the cue's strike goes towards the sensor."""
    first, last = max(round((cue.start - 1) * FPS), 0), round((cue.latest + 0.8) * FPS)
    bones = turned(bones[first:last], -np.pi / 2 - np.arctan2(direction[2], direction[0]))
    bones[:, TORSO] += (0, 0, 2.5) - bones[0, TORSO]
    cues = [
        Cue(each.gesture, each.side, *(np.array(each[2:]) - first / FPS))
        for each, own in found
        if first < each.earliest * FPS < each.latest * FPS < last and own[::2] @ direction[::2] > 0
    ]
    doubts = [doubt._replace(gestures=tuple({*doubt.gestures} - {"push"})) for doubt in _doubts(words, bones)]
    return Clip(bones, "", (1.0, len(bones) / FPS), cues, doubts, severity=1.0)


@cache
def _cmu_strikes():
    """The clips of each of three gestures."""
    return [
        [
            _around(bones, words, found, *each)
            for words, bones in _cmu()[0]
            if re.search(pattern, words) and not re.search("wash windows, paint|handstand|spin", words)
            for found in [list(rule(poses_of(bones)))]
            for each in found
        ]
        for rule, pattern in ((cmu_cues.punches, "boxing|punch"), (cmu_cues.throws, "throw"), (cmu_cues.kicks, "kick"))
    ]


@cache
def _at_ease():
    """A Kinect's view of people who stand and move only their arms."""
    return [clip for clip in _kard() if re.search("wave|draw|clap|phone|drink|cap", clip.action)]


@cache
def _everyday():
    return [clip for clip in _kard() + _ui_prmd() if re.search("walk|phone|drink|sit|stand_up", clip.action)]


@cache
def _kicks():
    return [clip for clip in _kard() + _precog() if "kick" in clip.action]


def random_at_ease(rng: Random) -> Clip:
    return rng.choice(_at_ease())


def random_pair(rng: Random, kind: str) -> tuple[Clip, Clip]:
    """Two clips of the same movement. Its `kind` is `any`, `everyday`, or `legs`: a kick, or something everyday."""
    (source,) = rng.choices(list(_SHARES[kind]), list(_SHARES[kind].values()))
    if source is _cmu:
        return (clip := _cmu_clip(rng, kind != "any")), clip
    if source is _cmu_strikes:
        return (clip := rng.choice(rng.choices(source(), (0.6, 0.25, 0.15))[0])), clip
    one = rng.choice(source())
    return one, rng.choice([each for each in source() if each.action == one.action])


_SHARES = {
    "any": {_cmu: 0.3, _cmu_strikes: 0.14, _kard: 0.32, _precog: 0.14, _ui_prmd: 0.1},
    "everyday": {_cmu: 0.85, _everyday: 0.15},
    "legs": {_cmu: 0.5, _kicks: 0.5},
}
