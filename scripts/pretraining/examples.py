"""Training examples, in pairs that show the same movements done by different people before different sensors."""

import zlib
from functools import partial
from random import Random
from typing import NamedTuple

import numpy as np

from gestured_drivers.motion.actor import FPS, Cue, Doubt
from gestured_drivers.motion.arm_gestures import ARM_GESTURES
from gestured_drivers.motion.body_gestures import BODY_GESTURES
from gestured_drivers.motion.daily_life import handling
from gestured_drivers.motion.scenes import GESTURES, OF_THE_LEGS, Act, everyday_acts, random_acts, scene_of
from gestured_drivers.motion.sensor_faults import confused, observed
from gestured_models.body.bones import AT_REST, at_steps, bones_of, mirrored, poses_of, smoothed, turned, wander
from gestured_models.body.channels import ELBOW, HAND, LOWER_BODY, SHOULDER, TORSO, channels_of
from gestured_models.body.vertical import upright
from gestured_models.methods.sss.encoder import STRIDE
from gestured_models.methods.sss.training.augmentation import restyled
from scripts.pretraining import real_clips

NAMES = tuple(sorted(GESTURES))
STEPS, RATE = 150, FPS / STRIDE  # of the encoder, in one example and in a second
_FRAMES = STEPS * STRIDE
_REAL, _EVERYDAY, _GRAFTED, _UPPER_BODY_ONLY = 0.28, 0.12, 0.28, 0.03  # shares of pairs
_HURRIED = 0.35  # the share of real clips that lose the rest at their ends, so that one runs into the next
_EMBODIED = 0.5  # the share of generated scenes that get a real person's posture and tracking noise
_EVERYDAY_WEIGHT = 4.0  # people spend most of their time not gesturing, so a false event there costs more
_GESTURES = 0.5  # the share of generated acts
_LAG = 0.02  # seconds by which a sensor's smoothing delays a peak, on average
_MOMENTS = 3  # of a movement, at which the two embeddings should agree
MIRRORED = {"left": "right", "right": "left", "swipe_left": "swipe_right", "swipe_right": "swipe_left"}
_NAME_OF = {program: name for name, program in GESTURES.items()}


class Example(NamedTuple):
    channels: np.ndarray  # (STEPS, 96)
    absent: np.ndarray  # (STEPS, gestures) how sure it is that each should not fire
    cues: np.ndarray  # (cues, 6) the gesture, whether on the right, and the steps of start, earliest, peak and latest


class Pair(NamedTuple):
    examples: tuple[Example, Example]
    moments: np.ndarray  # (moments, 3) a step of each, and a number that is equal for movements that may look alike


class _Staged(NamedTuple):
    """An example before a sensor has seen it."""

    joints: np.ndarray  # (frames, 15, 3)
    cues: list[Cue]
    doubts: list[Doubt]
    weights: np.ndarray  # (STEPS,) how sure it is that no other gesture is there
    stance: str = "standing"
    severity: float = 1.0


def _example(staged, noise, upper_only):
    joints = observed(staged.joints, noise, stance=staged.stance, severity=staged.severity)
    channels, cues, doubts = channels_of(upright(joints))[::STRIDE], staged.cues, staged.doubts
    absent, rows = staged.weights[:, None].repeat(len(NAMES), axis=1), []
    if upper_only:
        channels.reshape(STEPS, -1, 3)[:, list(LOWER_BODY)] = 0
        cues, doubts = _only(ARM_GESTURES, staged)
        doubts.append(Doubt(tuple(BODY_GESTURES), 0, STEPS))
    for names, start, end in doubts:
        absent[max(int(start * RATE), 0) : max(int(end * RATE) + 1, 0), [NAMES.index(name) for name in names]] = 0
    for cue in cues:
        gesture, steps = NAMES.index(cue.gesture), (np.array(cue[2:]) + _LAG) * RATE
        start, earliest, peak, latest = steps.round().astype(int).tolist()
        margin = 1 + (latest - earliest) // 6
        absent[max(earliest - margin, 0) : max(latest + margin + 1, 0), gesture] = 0
        if peak > RATE / 2 and (latest < STEPS or peak + RATE < STEPS):
            rows.append([gesture, cue.side == "right", start, earliest, peak, latest])
    for row in rows:  # a quick repeat needs a dip before it
        before = [other for other in rows if other[0] == row[0] and other[4] < row[3] < other[5] + 6]
        for other in before:
            other[5] = min(other[5], (other[4] + row[3]) // 2)
            absent[(other[5] + row[3] + 1) // 2, row[0]] = other[5] + 1 < row[3]
    return Example(channels.astype(np.float16), absent.astype(np.float16), np.array(rows, np.int64).reshape(-1, 6))


def _only(gestures, staged):
    doubts = [doubt._replace(gestures=tuple({*doubt.gestures} & {*gestures})) for doubt in staged.doubts]
    return [cue for cue in staged.cues if cue.gesture in gestures], doubts


def _delayed(staged, seconds):
    frames = np.arange(_FRAMES) - seconds * FPS
    return staged._replace(
        joints=at_steps(staged.joints, frames),
        cues=[Cue(*cue[:2], *(time + seconds for time in cue[2:])) for cue in staged.cues],
        doubts=[Doubt(names, start + seconds, end + seconds) for names, start, end in staged.doubts],
        weights=at_steps(staged.weights, frames[::STRIDE] / STRIDE),
    )


def _grafted(rng, arms, body):
    """One's arms on the other's body, as in waving while walking or punching while kicking."""
    strikes = [cue.peak for cue in arms.cues if cue.gesture in real_clips.STRIKES]
    gaps = [cue.peak - strike for cue in _only(BODY_GESTURES, body)[0] for strike in strikes]
    if gaps and abs(gap := min(gaps, key=abs)) < 3:
        arms = _delayed(arms, gap + rng.gauss(0, 0.12))
    bones, others = bones_of(body.joints), bones_of(arms.joints)
    lines = (smoothed(each[:, SHOULDER + 1] - each[:, SHOULDER], 45) for each in (bones, others))
    own, theirs = (np.arctan2(line[:, 2], line[:, 0]) for line in lines)
    bones[:, ELBOW : HAND + 2] = turned(others[:, ELBOW : HAND + 2], own - theirs)
    (cues, doubts), (more_cues, more_doubts) = _only(ARM_GESTURES, arms), _only(BODY_GESTURES, body)
    weights = np.minimum(arms.weights, body.weights)
    return body._replace(joints=poses_of(bones), cues=cues + more_cues, doubts=doubts + more_doubts, weights=weights)


def _moments(rng, one, other, family):
    """From two lists of times that correspond."""
    one, other = (
        np.maximum.accumulate([*each, max(each) + 0.4]) + 1e-4 * np.arange(len(each) + 1) for each in (one, other)
    )
    times = [rng.uniform(min(one[0] + 0.6, one[-1]), one[-1]) for _ in range(_MOMENTS)]
    return [(time * RATE, np.interp(time, one, other) * RATE, family) for time in times]


def _family(*words):
    return zlib.crc32(repr(words).encode())


def _embodied(rng, joints):
    """With a real person's posture and sway, and a real tracker's noise, or those would give real clips away."""
    own, real = bones_of(joints), real_clips.random_at_ease(rng).bones
    there_and_back = abs((np.arange(_FRAMES) + rng.randrange(999)) % (2 * len(real) - 2) - (len(real) - 1))
    real = (mirrored(real) if rng.random() < 0.5 else real)[there_and_back]
    change, arms = real - AT_REST, slice(ELBOW, HAND + 2)
    change[:, TORSO] = real[:, TORSO] - real[0, TORSO]
    change[:, arms] = 0.7 * (real[:, arms] - smoothed(real[:, arms], 3))
    return poses_of(own + change * np.linalg.norm(own[0, HAND]) / np.linalg.norm(AT_REST[HAND]) * rng.uniform(0.5, 1))


def _generated(rng, noise, kind="any"):
    acts = everyday_acts(rng, 6) if kind == "everyday" else random_acts(rng, 6, _GESTURES)
    if kind == "legs":
        acts = [Act(rng.choice(OF_THE_LEGS), rng.getrandbits(48), act.side) for act in acts]
    if kind == "still":  # in any stance, seated ones included
        acts = [act._replace(program=handling, legs=None) for act in acts]
    again = rng.sample(acts[:3], 3) + acts[3:]
    # Half of the starter gestures come back in another style, so that styles of one gesture end up near each other.
    restyle = {act: act._replace(plan=act.plan + 2) for act in acts if act.program in _NAME_OF and rng.random() < 0.5}
    scenes = [scene_of(each, _FRAMES, rng.getrandbits(32)) for each in (acts, [restyle.get(act, act) for act in again])]
    moments = []
    for act in acts:
        beats = scenes[0].beats.get(act.plan), scenes[1].beats.get(restyle.get(act, act).plan)
        family = _family(_NAME_OF.get(act.program, act.plan), act.side)
        if all(beats) and not act.legs and act not in restyle:
            moments += _moments(rng, *beats, family)
        elif all(beats) and not act.legs:
            peaks = (
                next(cue.peak for cue in scene.cues if cue.start == own[0])
                for scene, own in zip(scenes, beats, strict=True)
            )
            moments.append((*((peak + 0.1) * RATE for peak in peaks), family))
    staged = []
    for scene in scenes:
        joints = _embodied(rng, scene.joints) if rng.random() < _EMBODIED else scene.joints
        staged.append(
            _Staged(turned(joints, rng.gauss(0, 0.25)), scene.cues, scene.doubts, np.ones(STEPS), scene.stance)
        )
    return staged, moments


def _chained(rng, noise, clips):
    """One real clip after another, each at a tempo and in a style of its own. Returns each one's span too."""
    parts, cues, doubts, weights, spans = [], [], [], [], {}
    for key, clip, mirror in clips:
        if sum(map(len, parts)) >= _FRAMES:
            break
        rates = np.exp(
            rng.choice((rng.gauss(0, 0.2), rng.gauss(0, 0.2), rng.uniform(-0.85, 0.75)))
            + 0.12 * wander(noise, 3 * len(clip.bones), 25)
        )
        frames = np.cumsum(rates) - rates[0] - rng.randrange(12)
        frames = frames[frames < len(clip.bones) + rng.randrange(8)]
        if hurried := clip.action and rng.random() < _HURRIED:
            start, end = np.interp((rng.uniform(0, 0.2), rng.uniform(0.85, 1)), (0, 1), clip.span) * FPS
            frames = frames[(frames >= start - 2) & (frames <= end + 2)]
        bones = restyled(noise, at_steps(mirrored(clip.bones) if mirror else clip.bones, frames), 0.8)
        if parts:
            bones[:, TORSO] += parts[-1][-1, TORSO] - bones[0, TORSO]
            eased = (1 - np.cos(np.linspace(0, np.pi, rng.randrange(12, 24) // (2 if hurried else 1)))) / 2
            began = sum(map(len, parts)) / FPS
            parts.append(at_steps(np.stack([parts[-1][-1], bones[0]]), eased))
            doubts.append(Doubt(NAMES, began, began + len(eased) / FPS + 0.2))
        first, flip = sum(map(len, parts)), MIRRORED if mirror else {}

        def retimed(seconds, first=first, frames=frames):
            return ((first + np.interp(np.array(seconds) * FPS, frames, np.arange(len(frames)))) / FPS).tolist()

        cues += [cue._make([flip.get(word, word) for word in cue[:2]] + retimed(cue[2:])) for cue in clip.cues]
        for names, *span in clip.doubts:
            start, end = retimed(span)
            doubts.append(Doubt(tuple(flip.get(name, name) for name in names), start, end + 0.3))
        spans[key] = retimed(np.linspace(*clip.span, 8))
        parts.append(bones)
        weights += [clip.weight] * (first + len(bones) - len(weights))
    joints = poses_of(np.concatenate(parts)[:_FRAMES]).astype(np.float64) * rng.uniform(0.7, 1.1)
    stance = "standing" if cues else "walking"
    return _Staged(joints, cues, doubts, np.array(weights[:_FRAMES:STRIDE]), stance, clips[0][1].severity), spans


def _real(rng, noise, kind="any"):
    pairs = []
    while min(sum(len(pair[which].bones) for pair in pairs) for which in (0, 1)) < 2.2 * _FRAMES:
        pairs.append((*real_clips.random_pair(rng, kind), rng.random() < 0.5))
    orders = list(range(len(pairs))), [*rng.sample((0, 1), 2), *range(2, len(pairs))]
    (one, spans), (other, other_spans) = (
        _chained(rng, noise, [(key, pairs[key][which], pairs[key][2]) for key in order])
        for which, order in enumerate(orders)
    )
    moments = []
    for key in spans.keys() & other_spans.keys():
        clip, _, mirror = pairs[key]
        gesture = real_clips.NAMES.get(clip.action)
        family = (
            _family(gesture, "left" if mirror != ("left" in clip.action) else "right")
            if gesture
            else _family(clip.action or rng.random(), mirror)
        )
        moments += _moments(rng, spans[key], other_spans[key], family)
    return [one, other], moments


def _everyday(rng, noise):
    """Daily life, with real arms on a generated body too, since motion capture has few people who sit."""
    staged, moments = rng.choice((_real, _generated))(rng, noise, "everyday")
    if rng.random() < 0.3:
        staged, moments = list(map(partial(_grafted, rng), staged, _generated(rng, noise, "everyday")[0])), []
    return [
        each._replace(
            joints=confused(each.joints, noise) if rng.random() < 0.5 else each.joints,
            weights=each.weights * _EVERYDAY_WEIGHT,
        )
        for each in staged
    ], moments


# What the body does under grafted arms.
_BODIES = (*[(_real, "legs")] * 4, *[(_generated, "legs")] * 2, (_generated, "still"))


def pairs_of(seed, count):
    rng, noise, pairs = Random(seed), np.random.default_rng(seed), []
    for _ in range(count):
        if rng.random() < _EVERYDAY:
            staged, moments = _everyday(rng, noise)
        else:
            staged, moments = (_real if rng.random() < _REAL else _generated)(rng, noise)
            if rng.random() < _GRAFTED:
                source, kind = rng.choice(_BODIES)
                bodies, _ = source(rng, noise, kind)
                staged, moments = list(map(partial(_grafted, rng), staged, bodies)), []
        upper_only = rng.random() < _UPPER_BODY_ONLY
        examples = [_example(each, noise, upper_only) for each in staged]
        moments = np.array(moments).reshape(-1, 3).round().astype(np.int64)
        pairs.append(Pair(tuple(examples), moments[((moments[:, :2] >= 0) & (moments[:, :2] < STEPS)).all(axis=1)]))
    return pairs
