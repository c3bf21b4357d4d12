"""The arrays of a model of this method: checking them, and taking gestures out.

A model has up to three parts: the encoder, the triggers of pretrained gestures, and the templates, phases and
exemplars of taught ones. A part that it lacks is read as empty, so version 1 is the case of taught gestures alone.
"""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from gestured_drivers.skeleton import NITE, Floats
from gestured_models.body.channels import VECTORS, mirrored_channels
from gestured_models.kernels.dtw import Template, pack
from gestured_models.kernels.linear import Linear, by_slot, tiled
from gestured_models.kernels.products import COLUMNS
from gestured_models.methods.sss import exemplars, triggers
from gestured_models.methods.sss.decoder import CYCLIC, GESTURE, PHASES, POINT, SIDE
from gestured_models.methods.sss.encoder import UNIT, VIEWS, Encoder
from gestured_models.methods.sss.exemplars import MOMENTS, Exemplars
from gestured_models.methods.sss.features import Extractor
from gestured_models.methods.sss.triggers import Triggers
from gestured_models.model import Arrays, Model
from gestured_models.stream import NO_GESTURE, SIDES

_MOST_TEMPLATES, _MOST_UNITS = 4000, 1000  # so that a sum of features times weights fits 32 bits
UNBOUNDED = -2.0  # the bound of a gesture that has no exemplars to resemble
TABLES = ("table", "trigger_table", "exemplar_table")  # the first column of each is a gesture
PER_GESTURE = ("calibration", "bounds", "usual_thresholds")


class Parameters(NamedTuple):
    extractor: Extractor
    triggers: Triggers
    phases: Linear  # (chains * phases, features)
    table: NDArray[np.int64]  # as the decoder has it
    durations: Floats  # (chains, phases) steps
    calibration: Floats  # (gestures, 2)
    exemplars: Exemplars
    usual_thresholds: Floats  # (gestures,) as trained, before a user changed any


def _empty_map(prefix: str, inputs: int) -> Arrays:
    nothing = np.zeros(0, np.float32)
    return {f"{prefix}weights": np.zeros((0, inputs), np.int8), f"{prefix}scales": nothing, f"{prefix}bias": nothing}


def state_size(arrays: Mapping[str, NDArray[Any]]) -> int:
    return VIEWS * (arrays["encoder_gates_bias"].size // 4)


def completed(model: Model) -> Model:
    """With empty arrays for the parts that it lacks."""
    arrays, count = dict(model.arrays), len(model.gestures)
    if "encoder_gates_bias" not in arrays:
        arrays |= (
            _empty_map("encoder_input_", 3 * VECTORS)
            | _empty_map("encoder_gates_", 0)
            | _empty_map("encoder_embedding_", 0)
        )
    state, dimensions = state_size(arrays), VIEWS * np.size(arrays.get("encoder_embedding_bias", ()))
    features = state + np.size(arrays.get("floors", ()))
    empty = {
        **_empty_map("trigger_", state),
        "trigger_table": np.zeros((0, 4), np.int64),
        "templates": np.zeros(0, np.float32),
        "template_index": np.zeros((0, 2), np.int64),
        "floors": np.zeros(0, np.float32),
        **_empty_map("", features),
        **_empty_map("clip_", 4 * features),
        "table": np.zeros((0, 4), np.int64),
        "durations": np.zeros((0, PHASES), np.float32),
        "calibration": np.zeros((count, 2), np.float32),
        "exemplars": np.zeros((0, len(MOMENTS), dimensions), np.float32),
        "exemplar_table": np.zeros((0, 2), np.int64),
        "bounds": np.full(count, UNBOUNDED, np.float32),
        "usual_thresholds": np.array([each.threshold for each in model.description.gestures], np.float32),
    }
    return Model(model.description, empty | arrays)


def linear_of(model: Model, prefix: str, rows: int | None, inputs: int, unit: int = 1) -> Linear:
    """For inputs that are multiples of one over `unit`."""
    weights = model.array(f"{prefix}weights", "|i1", rows, inputs)
    scales, bias = (model.array(prefix + name, "<f4", len(weights)) for name in ("scales", "bias"))
    return Linear(weights, scales / np.float32(unit), bias)


def _encoder_of(model: Model) -> Encoder:
    dense, units = linear_of(model, "encoder_input_", None, 3 * VECTORS, UNIT), state_size(model.arrays) // VIEWS
    inputs = len(dense.bias) + units
    model.require(inputs <= _MOST_UNITS and inputs % COLUMNS == units % COLUMNS == 0, "encoder's layers")
    return Encoder(
        (tiled(dense), tiled(dense._replace(weights=mirrored_channels(dense.weights)))),
        tiled(linear_of(model, "encoder_gates_", 4 * units, inputs, UNIT)),
        tiled(linear_of(model, "encoder_embedding_", None, units, UNIT)),
    )


def extractor_of(model: Model) -> Extractor:
    model = completed(model)
    index = model.array("template_index", "<i8", None, 2, below=1000)
    model.require(
        len(index) <= _MOST_TEMPLATES and (index[:, 0] < 3 * VECTORS).all() and index[:, 1].all(), "templates"
    )
    values, floors = model.array("templates", "<f4", int(index[:, 1].sum())), model.array("floors", "<f4", len(index))
    ends = np.cumsum(index[:, 1]).tolist()
    dictionary = pack(
        [
            Template(channel, values[end - length : end])
            for (channel, length), end in zip(index.tolist(), ends, strict=True)
        ]
    )
    encoder = _encoder_of(model)
    levels = bool(encoder.size) and len(model.description.joints) == len(NITE.joints)  # version 1 did not level poses
    return Extractor(dictionary, by_slot(dictionary, floors[None])[0], encoder, levels)


def parameters_of(model: Model) -> Parameters:
    model = completed(model)
    extractor, gestures = extractor_of(model), len(model.gestures)
    durations = model.array("durations", "<f4", None, None)
    table, trigger_table = model.array("table", "<i8", len(durations), 4), model.array("trigger_table", "<i8", None, 4)
    model.require((durations >= 1).all() and set(table[:, POINT].tolist()) <= set(range(durations.shape[1])), "phases")
    fired = {*table[:, GESTURE].tolist(), *trigger_table[:, triggers.GESTURE].tolist()}
    model.require(fired - {NO_GESTURE} == set(range(gestures)), "gestures")
    model.require(
        set(table[:, SIDE].tolist()) <= set(range(len(SIDES))) and set(table[:, CYCLIC].tolist()) <= {0, 1}, "chains"
    )
    stored = linear_of(model, "", durations.size, len(extractor.columns))
    width = len(extractor.floors) + extractor.encoder.size
    weights = np.zeros((durations.size, width), np.int8)
    weights[:, extractor.columns] = stored.weights
    embeddings = model.array("exemplars", "<f4", None, len(MOMENTS), extractor.encoder.dimensions)
    kinds = model.array("exemplar_table", "<i8", len(embeddings), 2)
    model.require((kinds[:, exemplars.GESTURE] < gestures).all(), "exemplars")
    linear = linear_of(model, "trigger_", 4 * len(trigger_table), extractor.encoder.size, UNIT)
    return Parameters(
        extractor,
        Triggers(tiled(linear), trigger_table, np.zeros(0, np.float32)),
        stored._replace(weights=weights),
        table,
        durations,
        model.array("calibration", "<f4", gestures, 2),
        Exemplars(embeddings, kinds, model.array("bounds", "<f4", gestures)),
        model.array("usual_thresholds", "<f4", gestures),
    )


def renumbered(arrays: Arrays, places: NDArray[np.int64]) -> Arrays:
    """The tables, with each gesture's number changed to its place."""
    tables = {name: arrays[name].copy() for name in TABLES}
    for table in tables.values():
        table[:, 0] = np.append(places, NO_GESTURE)[table[:, 0]]
    return tables


def without(model: Model, names: Collection[str]) -> Model:
    """They stay as rivals that never fire, or the nearest other gesture would claim their performances."""
    arrays, kept = dict(completed(model).arrays), np.array([name not in names for name in model.gestures])
    arrays |= renumbered(arrays, np.where(kept, np.cumsum(kept) - 1, NO_GESTURE))
    arrays |= {name: arrays[name][kept] for name in PER_GESTURE}
    gestures = tuple(each for each in model.description.gestures if each.name not in names)
    return Model(msgspec.structs.replace(model.description, gestures=gestures), arrays)
