"""The kernels of measures and poses against plain twins, on generated movement."""

from random import Random

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.spatial.transform import Rotation

from gestured_drivers.motion.actor import wander
from gestured_drivers.motion.daily_life import stairs
from gestured_drivers.motion.other_movement import squat
from gestured_drivers.motion.scenes import GESTURES, Act, random_acts, scene_of
from gestured_drivers.skeleton import NITE, Body, Frame
from gestured_models.body.cadence import cadence, new_cadence
from gestured_models.body.measure_names import MEASURES, UNITS
from gestured_models.body.measures import measure, new_measures
from gestured_models.body.resampling import receive, step
from gestured_models.kernels.compilation import kernel
from gestured_models.poses.definitions import pose_from
from gestured_models.poses.detector import PoseDetector

FRAMES = 290  # within these, a limb's length is the mean of all frames so far
SEEN = np.ones(15, np.float32)


def scene(seed):
    return scene_of(random_acts(Random(seed), 8, 0.5), FRAMES, seed).joints.astype(np.float32)


@kernel
def _measure_frame(state, time, pose, confidence):
    steps = receive(state.resampler, time, pose, confidence)
    for index in range(steps):
        measure(state, step(state.resampler, index, steps), confidence, 0, 0)


@kernel
def _cadence(state, swing, height, age):
    return cadence(state, swing, height, age, True)


def compiled(poses):
    """Each frame's estimate of the sensor's tilt, and its raw and its smoothed measures."""
    state, rows = new_measures(NITE), []
    for frame, pose in enumerate(poses):
        _measure_frame(state, frame / 30, pose, SEEN)
        rows.append((state.tilt[0], state.raw.copy(), state.filters.smoothed.copy()))
    return map(np.array, zip(*rows, strict=True))


def size(vectors):
    return np.linalg.norm(vectors, axis=-1)


def unit(vectors):
    return vectors / size(vectors)[:, None]


def dot(one, other):
    return (one * other).sum(axis=1)


def angle(one, other):
    return np.degrees(np.arctan2(size(np.cross(one, other)), dot(one, other)))


def following(values, rate):
    return values[0] + lfilter([rate], [1, rate - 1], values - values[0], axis=0)


def middle(poses, part):
    return poses[:, [NITE.side(part, side) for side in ("Left", "Right")]].mean(axis=1)


def leg_lengths(poses):
    """The generator's legs keep their length."""
    hip, knee, foot = (poses[:, NITE.side(part, "Left")] for part in ("Hip", "Knee", "Foot"))
    return size(hip - knee) + size(knee - foot)


def plain_measures(poses, tilts):
    def joints(positions):
        at = dict(zip(NITE.joints, positions.swapaxes(0, 1), strict=True))
        return at, *((at[f"Left{part}"] + at[f"Right{part}"]) / 2 for part in ("Hip", "Shoulder"))

    _, hips, shoulders = joints(poses)
    place = ((hips + shoulders) / 2)[:, ::2]
    found = {"x": place[:, 0], "z": place[:, 1], "travel": size(place - following(place, 1 / 30)) * 30 / 29}
    found["speed"] = 30 * size(np.diff(following(place, 0.12), axis=0, prepend=place[:1]))

    at, hips, shoulders = joints(poses @ Rotation.from_rotvec(tilts[:, None] * (1, 0, 0)).as_matrix())
    right = unit((at["RightShoulder"] - at["LeftShoulder"]) * (1, 0, 1))
    ahead, spine = np.cross((0, 1, 0), right), unit((shoulders + at["Head"]) / 2 - hips)
    found["turn"] = np.degrees(np.arctan2(right[:, 2], right[:, 0]))
    found["lean"] = np.degrees(np.arcsin(dot(spine, right)))
    found["bow"] = np.degrees(np.arctan2(dot(spine, ahead), spine[:, 1]))
    bones = {name: at[name] - at[NITE.joints[parent]] for name, parent in zip(NITE.joints, NITE.parents, strict=True)}
    arms = sum(size(bones[side + part]) for side in ("Left", "Right") for part in ("Elbow", "Hand")) / 2
    arm = np.cumsum(arms) / np.arange(1, len(arms) + 1)
    found["hand_gap"] = size(at["LeftHand"] - at["RightHand"]) / arm
    strides = {side: (unit(bones[f"{side}Knee"]) + unit(bones[f"{side}Foot"])) / 2 for side in ("Left", "Right")}
    found["feet_forward"] = dot(sum(strides.values()) / 2 - spine / 3, ahead)
    for side, outwards in (("Left", -1), ("Right", 1)):
        upper, lower, thigh, shin = (unit(bones[side + part]) for part in ("Elbow", "Hand", "Knee", "Foot"))
        reach = np.column_stack([dot(upper + lower, axis) / 2 for axis in (outwards * right, (0, 1, 0), ahead)])
        own = dict(zip(("hand_out", "hand_up", "hand_forward"), reach.T, strict=True)) | {
            "elbow": angle(-upper, lower),
            "shoulder": angle(upper, -spine),
            "hip": angle(thigh, spine),
            "knee": angle(-thigh, shin),
            "hand_to_head": size(at[f"{side}Hand"] - at["Head"]) / arm,
            "hand_speed": 30 * size(np.diff(following(reach, 0.33), axis=0, prepend=reach[:1])),
            "foot_up": strides[side][:, 1] - np.minimum(*(each[:, 1] for each in strides.values())),
        }
        found |= {f"{side.lower()}_{name}": values for name, values in own.items()}
    return found


@pytest.mark.parametrize("seed", range(6))
def test_the_geometry_is_that_of_plain_numpy(seed):
    tilts, raw, _ = compiled(poses := scene(seed))
    for name, values in plain_measures(poses.astype(np.float64), tilts).items():
        assert raw[:, MEASURES.index(name)] == pytest.approx(values, abs=UNITS[name].margin / 100), name


def plain_tilts(poses):
    """A weighted mean of the body's pitch in the frames so far, in which standing straight counts most."""
    feet, hips, shoulders = (middle(poses, part) for part in ("Foot", "Hip", "Shoulder"))
    legs, spine = hips - feet, shoulders - hips
    on_legs = size(legs) > 0.9 * leg_lengths(poses)
    standing = on_legs & (angle(legs, spine) < 20) & (abs(unit(spine)[:, 0]) < np.sin(np.radians(8)))
    whole, part = (
        np.arctan2(each[:, 2], each[:, 1]) for each in (legs + spine, np.where(on_legs[:, None], legs, spine))
    )
    pitch = np.where(standing | (abs(whole) <= abs(part)), whole, part)
    beyond_a_slouch = np.sign(pitch) * (abs(pitch) - np.radians(15)).clip(0)
    weights = np.where(standing, 1, 0.02) * (abs(pitch) < np.radians(60))
    weights *= standing | (np.cumsum(weights) - weights < 10)
    return np.cumsum(weights * np.where(standing, pitch, beyond_a_slouch)) / np.cumsum(weights).clip(1e-9)


@pytest.mark.parametrize("seed", range(6))
def test_the_tilt_is_that_of_plain_numpy(seed):
    poses = scene(seed) @ Rotation.from_euler("x", 0.2 * seed - 0.5).as_matrix().astype(np.float32)
    assert next(compiled(poses)) == pytest.approx(plain_tilts(poses.astype(np.float64)), abs=0.002)


def plain_rises(poses, tilts, speeds, knees):
    """The hips' height above where they stand, in leg lengths. The sensor sees the feet."""
    rises, standing, seen_hips = [], None, middle(poses, "Hip")
    levelled = poses @ Rotation.from_rotvec(tilts[:, None] * (1, 0, 0)).as_matrix()
    lowest = np.minimum(*(levelled[:, NITE.side("Foot", side), 1] for side in ("Left", "Right")))
    for at, (hips, leg) in enumerate(zip(middle(levelled, "Hip")[:, 1], leg_lengths(poses), strict=True)):
        bent = hips - lowest[at] < 0.88 * leg
        wanted = lowest[at] + 0.97 * leg if bent else hips
        if standing is None:
            standing = wanted
        else:
            standing += hips - seen_hips[at] @ (0, np.cos(tilts[at - 1]), np.sin(tilts[at - 1]))
            most = 0.002 * leg + 0.5 * speeds[at] / 30
            least = -most if knees[at - 1] > 160 else -0.0003 * leg
            standing += np.clip((wanted - standing) * (1 / 900 if bent else 0.15), least, most)
        rises.append((hips - standing) / leg)
    return np.array(rises)


@pytest.mark.parametrize("program", [squat, stairs, GESTURES["jump"]])
def test_rise_and_crouch_are_those_of_a_plain_loop(program):
    poses = scene_of([Act(program, plan, "right") for plan in range(4)], FRAMES, 1).joints.astype(np.float32)
    tilts, raw, _ = compiled(poses)
    speed, left, right, rise, crouch = (
        raw[:, MEASURES.index(name)] for name in ("speed", "left_knee", "right_knee", "rise", "crouch")
    )
    plain = plain_rises(poses.astype(np.float64), tilts, speed, np.maximum(left, right))
    assert np.ptp(plain) > 0.1
    assert rise == pytest.approx(plain, abs=0.002)
    assert crouch == pytest.approx((-plain / 0.6).clip(0, 1), abs=0.004)


def turning_points(signal, swing):
    """The frames in which the signal has come back by `swing` from its latest extreme."""
    found, heading = [0], 0
    for frame in range(len(signal)):
        since = signal[found[-1] : frame + 1]
        back = (
            heading * (max(since, key=lambda value: heading * value) - since[-1]) if heading else since[-1] - since[0]
        )
        if abs(back) > swing:
            found, heading = [*found, frame], -heading or np.sign(back)
    return found[1:]


def plain_cadence(swing, height):
    signal, moves = following(swing, 0.5), np.diff(height, prepend=height[0])
    footsteps, rates, rate = [-37], np.zeros(len(swing)), 0.0
    turns, in_rhythm, bouncing, usual = turning_points(signal, 0.09), 0, 0, 0
    for frame in range(len(swing)):
        if frame - footsteps[-1] >= (usual + 7 if rate else 36):
            in_rhythm = rate = 0
        if frame in turns:
            during = moves[max(footsteps[-1] + 1, 0) : frame + 1]
            footsteps.append(frame)
            intervals = np.diff(footsteps[-3:])
            in_rhythm, usual = (in_rhythm + 1) * (3 < intervals[-1] < 36), intervals.sum() / 2
            bouncing = (bouncing + 1) * (min(during.clip(0).sum(), -during.clip(max=0).sum()) > 0.02)
            now = (frame - np.arange(max(2 * (lag := int(usual + 0.5)), 22))).clip(0)
            alike = -np.corrcoef(signal[now], signal[(now - lag).clip(0)])[0, 1] if in_rhythm >= 3 else 0
            if rate or alike > (0.75 if bouncing >= 3 else 0.93):
                rate = 30 / usual
        rates[frame] = rate
    return rates


@pytest.mark.parametrize("seed", range(6))
def test_the_cadence_is_that_of_a_plain_loop(seed):
    """Steps at a drifting pace, with pauses, noise, and a bounce for every second seed."""
    rng = np.random.default_rng(seed)
    phase = np.cumsum(0.25 + 0.04 * wander(rng, 900, 60))
    swing = 0.3 * np.sin(phase) * (np.arange(900) % 300 < 200) + rng.normal(0, 0.01 * seed, 900)
    height, state = seed % 2 * 0.03 * np.sin(2 * phase), new_cadence()
    ours = [_cadence(state, *values, frame) for frame, values in enumerate(zip(swing, height, strict=True))]
    assert ours == pytest.approx(plain_cadence(swing, height))
    assert 0 < np.count_nonzero(ours) < len(ours)


def plain_one_euro(values, beta):
    """The smoothed values, and their speeds."""
    rows = [(values[0], 0.0)]
    for value in values[1:]:
        smoothed, speed = rows[-1]
        speed += (30 * (value - smoothed) - speed) / (1 + 30 / (2 * np.pi))
        rows.append((smoothed + (value - smoothed) / (1 + 30 / (2 * np.pi * (1 + beta * abs(speed)))), speed))
    return np.array(rows).T


def plain_changes(raw, low, high, margin, hold):
    """The frames in which a pose of one range begins and ends."""
    changes, against = [], 0
    for frame, (seen, value, speed) in enumerate(zip(raw, *plain_one_euro(raw, 0.33 / margin), strict=True)):
        held = len(changes) % 2
        near = all(low - margin <= each <= high + margin for each in (value, value + 0.07 * speed))
        inside = low <= value <= high or (held and (near or low <= seen <= high))
        against = against + 1 if bool(inside) != held else 0
        if against > (2 if held else round(30 * hold)):
            changes, against = [*changes, frame], 0
    return changes


@pytest.mark.parametrize("name", ["right_hand_up", "left_elbow", "bow"])
def test_smoothing_and_holding_are_those_of_plain_loops(name):
    index, margin, count = MEASURES.index(name), UNITS[name].margin, 0
    for seed in range(6):
        _, raw, smoothed = compiled(poses := scene(seed))
        assert smoothed[:, index] == pytest.approx(plain_one_euro(raw[:, index], 0.33 / margin)[0], abs=margin / 1000)
        low, high = np.quantile(raw[:, index], (0.55, 0.97))
        detector = PoseDetector({"own": pose_from("own", {name: (low, high)}, 0.2)})
        frames = (Frame(at / 30, NITE, (Body(1, pose, SEEN),)) for at, pose in enumerate(poses))
        changes = [at for at, frame in enumerate(frames) if detector.step(frame)]
        assert changes == plain_changes(raw[:, index], low, high, margin, 0.2)
        count += len(changes)
    assert count >= 6
