"""A slow, plain twin of each kernel."""

import math
from functools import partial
from itertools import pairwise, product

import numpy as np
from scipy.spatial.transform import Rotation
from scipy.special import expit

from gestured_models.body import channels as our_channels
from gestured_models.body import vertical
from gestured_models.body.joints import ancestors
from gestured_models.methods.sss import decoder
from gestured_models.methods.sss import triggers as our_triggers
from gestured_models.methods.sss.encoder import LIMIT


def dtw_last_row(series, template, *, anywhere):
    """The cost of matching the whole template to what ends at each sample; from the first one, or `anywhere`."""
    cost = np.full((len(template) + 1, len(series) + 1), np.inf)
    cost[0, : None if anywhere else 1] = 0
    for row, column in product(range(len(template)), range(len(series))):
        cost[row + 1, column + 1] = abs(template[row] - series[column]) + min(
            cost[row, column], cost[row, column + 1], cost[row + 1, column]
        )
    return cost[-1, 1:]


def pair_distance(layout, pose, one, other):
    up, down = ancestors(layout, one), ancestors(layout, other)
    fork = next(joint for joint in up if joint in down)
    path = up[: up.index(fork) + 1] + down[: down.index(fork)][::-1]
    return math.dist(pose[one], pose[other]) / sum(math.dist(pose[a], pose[b]) for a, b in pairwise(path))


def _unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _following(values, rate, *, from_the_mean=False):
    """An exponential moving average that starts at the first value, or as the mean of those so far."""
    means = [values[0]]
    for age, value in enumerate(values[1:], 2):
        means.append(means[-1] + max(rate, from_the_mean / age) * (value - means[-1]))
    return np.array(means)


def channels(poses):
    """(steps, 96) from (steps, 15, 3)."""
    c, poses, length = our_channels, poses.astype(float), partial(np.linalg.norm, axis=-1)
    head, neck = poses[:, c.HEAD, None], poses[:, c.NECK, None]
    shoulders, elbows, hands, hips, knees, feet = (
        poses[:, joint : joint + 2] for joint in (c.SHOULDER, c.ELBOW, c.HAND, c.HIP, c.KNEE, c.FOOT)
    )
    across = np.diff(shoulders, axis=1)
    right = _unit(_following(across[:, 0], c._TURN_RATE, from_the_mean=True) * (1, 0, 1))
    frame = np.stack([right, np.broadcast_to((0, 1, 0), right.shape), np.cross(right, (0, 1, 0))], axis=2)

    def change(values):
        return c._VELOCITY_GAIN * (values - values[(np.arange(len(values)) - 2).clip(0)])

    bones = (
        elbows - shoulders,
        hands - elbows,
        knees - hips,
        feet - knees,
        neck - hips.mean(1, keepdims=True),
        head - neck,
        across,
    )
    upper, fore, thigh, shin, spine, nod, line = (_unit(bone) @ frame for bone in bones)
    reach, stride = (upper + fore) / 2, (thigh + shin) / 2
    from_head = np.array([[-0.5], [0.5]]) * c._SHOULDER_WIDTH * line + reach - c._HEAD_HEIGHT * nod
    hand_gap, foot_gap = np.diff(from_head, axis=1), np.diff(stride, axis=1) + c._HIP_WIDTH * line
    size = sum(length(bone).sum(axis=1) for bone in (*bones[:2], across)) / (2 + c._SHOULDER_WIDTH)
    arm = _following(size, c._DRIFT_RATE, from_the_mean=True)[:, None, None]
    travel, velocity = (each / arm @ frame for each in (neck - _following(neck, c._DRIFT_RATE), change(neck)))
    stroke = reach - _following(reach, c._STROKE_RATE)
    vectors = [
        *(upper, fore, reach, change(reach), from_head, thigh, shin, stride, change(stride)),
        change(reach) / (length(change(reach))[..., None] + c._SLOW),
        stroke / (length(stroke)[..., None] + c._SMALL),
        *(spine, nod, line, hand_gap, foot_gap, travel, velocity),
        *map(length, (from_head, hand_gap, change(reach), velocity)),
        *(length(each * (1, 0, 1)) for each in (travel, foot_gap, spine)),
    ]
    return np.hstack([each.reshape(len(poses), -1) for each in vectors])


def upright(poses):
    c, v, up, result = our_channels, vertical, np.array([0, vertical._LEVEL_WEIGHT, 0]), []
    for age, pose in enumerate(poses.astype(float)):
        neck, (hips, knees, feet) = pose[c.NECK], (pose[at : at + 2].mean(axis=0) for at in (c.HIP, c.KNEE, c.FOOT))
        path = math.dist(neck, hips) + math.dist(hips, knees) + math.dist(knees, feet)
        lowest, weight = (feet, 1) if math.dist(neck, feet) >= v._STRAIGHT * path else (hips, v._SPINE_WEIGHT)
        if (axis := _unit(neck - lowest))[1] > v._STEEPEST:
            up = up * (1 - 1 / v._MEMORY) + weight * axis
        turn = Rotation.from_euler("x", -math.atan2(up[2], up[1]))
        result.append(turn.apply(pose - poses[age - 1, c.TORSO]) + result[-1][c.TORSO] if age else turn.apply(pose))
    return np.array(result)


def encoded(arrays, channels):
    """The states and embeddings of an LSTM in floats, from the channels at the encoder's steps."""

    def layer(name):
        weights, scales, bias = (arrays[f"encoder_{name}_{part}"] for part in ("weights", "scales", "bias"))
        return lambda inputs: (weights * scales[:, None]) @ inputs + bias

    dense, gates, embedding = map(layer, ("input", "gates", "embedding"))
    state = cells = np.zeros(len(arrays["encoder_gates_bias"]) // 4)
    states = []
    for row in channels:
        inputs = np.append(dense(row.clip(-LIMIT, LIMIT)).clip(0, LIMIT), state)
        let_in, kept, new, shown = np.split(gates(inputs), 4)
        cells = expit(kept) * cells + expit(let_in) * np.tanh(new)
        states.append(state := expit(shown) * np.tanh(cells))
    return np.array(states), _unit(np.array([embedding(each) for each in states]))


def decoded(chains, log_odds):
    """The step and chain of each event, and the last probabilities. Every event passes its threshold."""
    d, (count, phases) = decoder, chains.leave.shape
    gestures, _, cyclic, points = chains.table.T
    moves = [np.diag(1 - go) + np.diag(go[:-1], 1) + np.diag(go[:-2] * d._SKIP, 2) for go in chains.leave]
    background, fresh, spent, events = 1.0, np.zeros((count, phases)), np.zeros((count, phases)), []
    past_the_point = np.arange(phases) >= points[:, None]
    for step, row in enumerate(log_odds):
        odds, quiet = ((1 - (max(row.max(), 0) - each) / 32) ** 32 for each in (row, 0))
        alike = (cyclic * odds.max(axis=1))[:, None]
        ending = fresh[:, -1] + spent[:, -1]
        ready = d._ENTER * (background + d._AGAIN * ending.sum())
        repeat = d._REPEAT * (1 - cyclic) * (spent * (np.arange(phases) > points[:, None])).sum(axis=1)
        background = (background + d._GIVE_UP * (1 - background) + ending @ chains.leave[:, -1]) * (quiet + d._FLOOR)
        fresh, spent = (np.einsum("cp,cpq->cq", each, moves) for each in (fresh, spent))
        fresh[:, 0] += ready + repeat
        fresh[:, 1] += ready * d._LATE_ENTRY + repeat / 2
        fresh *= np.maximum(odds, d._CYCLIC_BEFORE * alike * (np.arange(phases) > 0)) + d._FLOOR
        spent *= np.maximum(odds, d._CYCLIC_AFTER * alike) + d._FLOOR
        total = background + fresh.sum() + spent.sum()
        background, fresh, spent = background / total, fresh / total, spent / total
        for gesture, certain in enumerate(chains.certain):
            own = gestures == gesture
            if (fresh * past_the_point)[own].sum() >= certain:
                events.append((step, int(np.argmax(own * fresh[:, 1:].sum(axis=1)))))
                spent, fresh = spent + fresh, fresh * np.where(own, 0, d._RIVALS_KEPT)[:, None]
    return events, fresh


def triggered(triggers, scores, durations):
    """The step and gesture of each event, from (steps, triggers) probabilities and steps since each began."""
    t, events, crossed, won = our_triggers, [], {}, {}
    for step, row in enumerate(scores):

        def rested(own, step=step):
            low = scores[crossed.get(own, 0) + 1 : step + 1, own] < t._LOW * triggers.thresholds[own]
            return own not in crossed or "1" * triggers.table[own, t.REST] in "".join(map(str, low.astype(int)))

        for own in np.flatnonzero(row >= triggers.thresholds):
            if rested(own):
                crossed[own] = step
                rivals = np.flatnonzero(triggers.table[:, t.LIMBS] == triggers.table[own, t.LIMBS])
                beaten = any(row[each] > max(row[own], triggers.thresholds[each]) and rested(each) for each in rivals)
                busy = any(step - won[each] < t._EXCLUSIVE for each in rivals if each != own and each in won)
                if not beaten and not busy and t._OVERLAP * durations[step, own] < step - won.get(own, -1000):
                    won[own] = step
                    events.append((step, triggers.table[own, t.GESTURE]))
    return [event for event in events if event[1] >= 0]


def similarity(exemplars, recent):
    """Of (steps, dimensions) embeddings to the nearest of (exemplars, moments, dimensions)."""
    return (exemplars @ recent.T).max(axis=2).mean(axis=1).max(initial=-1)
