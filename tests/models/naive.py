"""A slow, plain twin of each kernel."""

import math
from itertools import pairwise, product

import numpy as np

from gestured_models.body.joints import ancestors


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


def limb_direction(poses, joint, parent, turn_rate):
    """(ticks, 3) in a frame whose x follows NiTE's shoulders."""
    heading, directions = np.zeros(3), []
    for age, pose in enumerate(poses):
        heading += max(turn_rate, 1 / (age + 1)) * (pose[3] - pose[2] - heading)
        right = heading * (1, 0, 1) / np.linalg.norm(heading * (1, 0, 1))
        bone = (pose[joint] - pose[parent]) / math.dist(pose[joint], pose[parent])
        directions.append([bone @ right, bone[1], bone @ np.cross(right, (0, 1, 0))])
    return np.array(directions)


def phase_filter(log_odds, leave, constants):
    """(ticks, chains, phases) the probabilities of a filter in which nothing fires, by its transition matrix."""
    chains, phases = leave.shape
    step = np.zeros((1 + leave.size,) * 2)
    step[0, 0], step[1:, 0] = 1, constants._GIVE_UP
    for chain, phase in product(range(chains), range(phases)):
        at, go = 1 + chain * phases + phase, leave[chain, phase]
        step[at, at] = 1 - go
        step[at, at + 1 if phase + 1 < phases else 0] += go
        if phase + 2 < phases:
            step[at, at + 2] = go * constants._SKIP
    for source, share in [(0, 1), *((phases * (chain + 1), constants._AGAIN) for chain in range(chains))]:
        step[source, 1::phases] += share * constants._ENTER
        step[source, 2::phases] += share * constants._ENTER * constants._LATE_ENTRY
    belief, beliefs = np.eye(len(step))[0], []
    for row in log_odds:
        odds = np.append(0, row)
        belief = belief @ step * (np.exp(odds - odds.max()) + constants._FLOOR)
        belief /= belief.sum()
        beliefs.append(belief[1:].reshape(leave.shape))
    return np.array(beliefs)


def motion_features(frames):
    """Section 3.2 of the action graphs paper, from (frames, joints, 3): now, each lag, and the first."""
    return np.concatenate([now - then for frame in frames for now in frames[0] for then in frame])


def viterbi(features, postures, starts, ends, transitions, weight):
    """Equation 4 as a cost a step, with (postures, postures) costs of transitions."""
    gaps = weight * ((features[:, None] - postures) ** 2).sum(axis=2)
    costs = starts + gaps[0]
    for gap in gaps[1:]:
        costs = (costs[:, None] + transitions).min(axis=0) + gap
    return (costs + ends).min() / len(features)
