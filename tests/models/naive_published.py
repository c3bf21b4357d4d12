"""A slow, plain twin of each kernel that only the published methods use."""

import math

import numpy as np
from scipy.spatial.transform import Rotation

from gestured_models.methods.action_graphs.graphs import MOST_PENALTY, PARTS, PROFILE_WEIGHT, UNSEEN, WHOLE_BODY


def runs(scores, beta):
    """The (step, gesture) of each frame that is a gesture's first for over 20 steps, from step 10 on."""
    frames = [(step, row.argmax()) for step, row in enumerate(scores) if step >= 10 and row.max() >= beta]
    return [(step, each) for step, each in frames if all((step - back, each) not in frames for back in range(1, 21))]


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


def _windows(layout, arrays, poses, first):
    """(frames, lags + 2, joints, 3), turned as at `first`, in units of the running mean bone."""
    x, _, z = poses[first, layout.side("Shoulder", "Right")] - poses[first, layout.side("Shoulder", "Left")]
    turned, size = poses @ Rotation.from_euler("y", math.atan2(z, x)).as_matrix().T, 0
    for step, pose in enumerate(poses):
        bones = [math.dist(pose[joint], pose[parent]) for joint, parent in layout.bones if arrays["parts"][joint] >= 0]
        size += max(1 / (step + 1), 0.02) * (sum(bones) / len(pose) - size)
        if step >= first:
            yield turned[[step, *np.maximum(step - arrays["lags"], 0), first]] / size


def _cluster_costs(arrays, code, windows, gestures, weight):
    own = {name.split(".")[1]: array for name, array in arrays.items() if name.startswith(f"{code}.")}
    features, costs = np.einsum("tfja,dfja->td", windows, own["projection"]), np.full(gestures, np.inf)
    transitions = np.full((len(own["nodes"]),) * 2, UNSEEN)
    transitions[tuple(own["edges"].T)] = np.minimum(own["edge_costs"], UNSEEN)
    for gesture, a, b in own["graphs"]:
        postures = own["postures"][own["nodes"][a:b]]
        costs[gesture] = viterbi(features, postures, *own["node_costs"][:, a:b], transitions[a:b, a:b], weight)
    return costs


def gesture_costs(model, layout, settings, poses, first):
    """(gestures,) for the sequence from `first` to the end."""
    arrays, (threshold, weight, share), count = model.arrays, settings, len(model.gestures)
    windows = np.array(list(_windows(layout, arrays, poses, first)))
    variances = np.array([poses[first:, arrays["parts"] == part].var(axis=0).mean() for part in range(PARTS)])
    code = sum(2**part for part in range(PARTS) if variances[part] > threshold * variances.max())
    apart = {each: (code ^ each).bit_count() for each in arrays["clusters"].tolist() if each != WHOLE_BODY}
    nearest = [each for each in apart if apart[each] == min(apart.values())]
    own = np.min([_cluster_costs(arrays, each, windows, count, weight) for each in nearest], axis=0)
    whole = _cluster_costs(arrays, WHOLE_BODY, windows, count, weight)
    if "profiles" not in arrays:
        return whole * np.minimum(own / own.min(), MOST_PENALTY)
    distances = ((arrays["profiles"] - np.sqrt(variances / variances.max())) ** 2).sum(axis=2).min(axis=1)
    return own ** (1 - share) * whole**share * (1 + PROFILE_WEIGHT * distances)


def stream_events(costs_between, frames, usual, thresholds, hypotheses):
    """(frame, gesture, confidence, first frame), with `costs_between(first, last)` giving costs and movement."""
    spacing = max(2, math.ceil(1.2 * math.exp(usual[:, 1].max()) / hypotheses))
    starts, best = {}, None
    for frame in range(frames):
        if frame % spacing == 0:
            starts[frame // spacing % hypotheses] = frame
        for _, first in sorted(starts.items()):
            costs, movement = costs_between(first, frame)
            gesture = costs.argmin()
            cost, length, length_deviation, amount, amount_deviation = usual[gesture]
            misfit = ((math.log(frame - first + 1) - length) / length_deviation) ** 2
            misfit += ((math.log(movement + 1e-6) - amount) / amount_deviation) ** 2
            confidence = 1 / (1 + math.exp(min(3 * (math.log(costs[gesture]) - cost) + misfit / 3 - 2, 50)))
            if confidence >= thresholds[gesture] and (not best or confidence > best[1]):
                best = gesture, confidence, first, frame
        if best and frame - best[3] >= 2:
            yield frame, *best[:3]
            starts = {slot: first for slot, first in starts.items() if frame - first + 1 <= 2 + (best[3] - best[2]) / 6}
            best = None
