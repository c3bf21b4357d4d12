"""Learns all clusters and their graphs from samples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gestured_drivers.skeleton import Floats, Layout
from gestured_models.body.resampling import FRAME_RATE
from gestured_models.methods.action_graphs.assembly import assemble
from gestured_models.methods.action_graphs.features import pose_windows, projected
from gestured_models.methods.action_graphs.graphs import PARTS, STRIDE, WHOLE_BODY, Indices, running_costs
from gestured_models.methods.action_graphs.training.clusters import (
    Numbers,
    learn_projection,
    part_variances,
    relevance,
    sort_into_clusters,
)
from gestured_models.methods.action_graphs.training.postures import cluster_arrays, graphs_in, k_means, learn_graph
from gestured_models.methods.action_graphs.training.samples import Sample, samples_in
from gestured_models.model import Arrays, Description, Gesture, Model

_PROFILES = 16  # of a gesture


@dataclass(frozen=True)
class Hyperparameters:
    """All that shapes the graphs, besides the samples."""

    layout: Layout
    parts: Indices
    lags: list[int]
    gestures: list[str]
    threshold: float = 0.4  # η of equation 1
    weight: float = 30.0  # C of equation 4, on streams
    seed: int = 0


def learn(new: Sequence[Sample], chosen: Hyperparameters, base: Model | None = None) -> Model:
    """The model can classify clips, but has nothing for streams yet.

    A cluster of `base` that no new sample joins keeps its features and its graphs, and gains those of the new samples.
    """
    samples = [*(samples_in(base) if base else ()), *new]
    windows = [pose_windows(each.poses, each.first, chosen.layout, chosen.parts, chosen.lags) for each in samples]
    variances = np.array([part_variances(each.poses[each.first :], chosen.parts) for each in samples])
    codes, labels = relevance(variances, chosen.threshold), np.array([each.gesture for each in samples])
    clusters, joined = sort_into_clusters(codes, labels), {WHOLE_BODY, *codes[-len(new) :].tolist()}
    arrays: Arrays = {
        "clusters": np.array(list(clusters), np.int64),
        "parts": chosen.parts,
        "lags": np.array(chosen.lags, np.int64),
        "settings": np.array([chosen.threshold, chosen.weight], np.float32),
        "profiles": np.array(
            [_profiles(variances[labels == each], chosen.seed) for each in range(len(chosen.gestures))]
        ),
    }
    for code, members in clusters.items():
        if base and code in base.arrays["clusters"] and code not in joined:
            projection, graphs, changed = base.arrays[f"{code}.projection"], graphs_in(base, code), new
        else:
            projection = learn_projection(code, [windows[index] for index in members], labels[members], chosen.parts)
            graphs, changed = {}, samples
        for gesture in sorted({each.gesture for each in changed}):
            sequences = [projected(windows[index], projection) for index in np.flatnonzero(labels == gesture)]
            graphs[gesture] = learn_graph(sequences, chosen.seed)
        arrays |= cluster_arrays(code, projection, graphs)
    joints = tuple(name for name, part in zip(chosen.layout.joints, chosen.parts, strict=True) if part >= 0)
    gestures = tuple(Gesture(name, 0.5) for name in chosen.gestures)
    parameters: dict[str, str | int | float] = {"layout": chosen.layout.name}
    return Model(Description("action-graphs", gestures, joints, FRAME_RATE / STRIDE, {}, parameters), arrays)


def _profiles(variances: Numbers, seed: int) -> Floats:
    """(_PROFILES, PARTS) the ways in which the samples of a gesture share it out between the body parts."""
    centres, _ = k_means(
        np.sqrt(variances if len(variances) else np.zeros((1, PARTS))).astype(np.float32), _PROFILES, seed
    )
    return np.resize(centres, (_PROFILES, PARTS))


def final_costs(model: Model, samples: Sequence[Sample]) -> tuple[Floats, Floats]:
    """(samples, gestures) costs a frame, and (samples,) amounts of movement."""
    graphs = assemble(model)[1]
    runs = [running_costs(graphs, sample.poses, len(model.gestures), sample.first) for sample in samples]
    return np.array([costs[-1] for costs, _ in runs]), np.array([movements[-1] for _, movements in runs])
