"""From a model's arrays, which are kept cluster by cluster, to the flat ones that the kernels read."""

import numpy as np

from gestured_drivers.skeleton import Layout
from gestured_models.body.joints import layout_named
from gestured_models.methods.action_graphs.graphs import DIMENSIONS, PARTS, WHOLE_BODY, Graphs
from gestured_models.model import Model

_LONGEST_LAG = 100  # frames
# A clip is one of the gestures, so the order of its postures and the parts that move tell most. On a stream, other
# movement has to be rejected, by its distance from the postures (C of equation 4) and by the whole body.
CLIP_WEIGHT, CLIP_SHARE = 5.0, 0.2
_STREAM_SHARE = 0.8


def assemble(model: Model, *, for_clips: bool = False) -> tuple[Layout, Graphs]:
    layout = layout_named(model.description.parameters.get("layout"))
    joints = len(layout.joints)
    parts = model.array("parts", "<i8", joints)
    lags = np.append(0, model.array("lags", "<i8", None, below=_LONGEST_LAG))
    codes = model.array("clusters", "<i8", None, below=WHOLE_BODY + 1).tolist()
    model.require(codes == sorted({*codes, WHOLE_BODY}), "clusters")
    profiles = np.zeros((0, 0, PARTS), np.float32)
    settings = np.append(model.array("settings", "<f4", 2), _STREAM_SHARE)
    if "profiles" in model.arrays:  # which a model of version 0.1 lacks
        if for_clips:
            settings[1:] = CLIP_WEIGHT, CLIP_SHARE
        profiles = model.array("profiles", "<f4", len(model.gestures), None, PARTS)
    projections, postures, graphs, nodes, node_costs, edges, edge_costs = [], [], [], [], [], [], []
    first_posture = first_node = 0
    for index, code in enumerate(codes):
        projections.append(model.array(f"{code}.projection", "<f4", DIMENSIONS, len(lags) + 1, joints, 3))
        postures.append(model.array(f"{code}.postures", "<f4", None, DIMENSIONS))
        nodes.append(first_posture + model.array(f"{code}.nodes", "<i8", None, below=len(postures[-1])))
        node_costs.append(model.array(f"{code}.node_costs", "<f4", 2, len(nodes[-1])))
        edges.append(first_node + model.array(f"{code}.edges", "<i8", None, 2, below=len(nodes[-1])))
        edge_costs.append(model.array(f"{code}.edge_costs", "<f4", len(edges[-1])))
        own = model.array(f"{code}.graphs", "<i8", None, 3)
        model.require(((own >= 0) & (own < (len(model.gestures), *[len(nodes[-1]) + 1] * 2))).all(), "graphs")
        graphs.append(np.column_stack([np.full(len(own), index), own + np.array([0, first_node, first_node])]))
        first_posture, first_node = first_posture + len(postures[-1]), first_node + len(nodes[-1])
    # A relevance vector that training never saw is scored by the clusters that differ from it least.
    apart = np.array(
        [[(code ^ other).bit_count() + other // WHOLE_BODY * PARTS for other in codes] for code in range(2**PARTS)]
    )
    projection = np.concatenate(projections).reshape(len(codes) * DIMENSIONS, len(lags) + 1, -1)
    return layout, Graphs(
        np.array(layout.parents, np.int64),
        np.array([layout.side("Shoulder", side) for side in ("Left", "Right")], np.int64),
        parts,
        lags,
        settings,
        apart == apart.min(axis=1, keepdims=True),
        profiles,
        np.ascontiguousarray(projection[:, :-1].reshape(len(projection), -1)),
        np.ascontiguousarray(projection[:, -1]),
        np.ascontiguousarray(np.concatenate(postures).T),
        np.cumsum([0, *map(len, postures)]),
        np.concatenate(graphs),
        np.concatenate(nodes).astype(np.uint32),
        np.concatenate(node_costs, axis=1),
        np.concatenate(edges).astype(np.uint32),
        np.concatenate(edge_costs),
    )
