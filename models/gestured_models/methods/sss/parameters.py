"""The arrays of a model of this method: making them, checking them, and taking gestures in and out."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from gestured_drivers.skeleton import Floats
from gestured_models.body.channels import VECTORS
from gestured_models.kernels.dtw import Template, pack
from gestured_models.kernels.linear import by_slot
from gestured_models.methods.sss.decoder import CYCLIC, GESTURE, POINT, SIDE
from gestured_models.methods.sss.features import Extractor
from gestured_models.model import Arrays, Model
from gestured_models.stream import NO_GESTURE, SIDES

_MOST_TEMPLATES = 4000  # so that a sum of their features times their weights fits 32 bits


class Parameters(NamedTuple):
    """The fields after the extractor are also the names of a model's arrays."""

    extractor: Extractor
    weights: NDArray[np.int8]  # (chains * phases, templates)
    scales: Floats  # (chains * phases,) of each row of weights
    bias: Floats  # (chains * phases,)
    table: NDArray[np.int64]  # as the decoder has it
    durations: Floats  # (chains, phases) ticks
    calibration: Floats  # (gestures, 2)


def template_arrays(templates: Sequence[Template], floors: Floats) -> Arrays:
    index = np.array([(each.channel, len(each.values)) for each in templates], np.int64)
    return {
        "templates": np.concatenate([each.values for each in templates]).astype(np.float32),
        "template_index": index,
        "floors": floors,
    }


def extractor_of(model: Model) -> Extractor:
    index = model.array("template_index", "<i8", None, 2, below=1000)
    model.require(
        0 < len(index) <= _MOST_TEMPLATES and index[:, 0].max() < 3 * VECTORS and index[:, 1].min() > 0, "templates"
    )
    values, floors = model.array("templates", "<f4", int(index[:, 1].sum())), model.array("floors", "<f4", len(index))
    ends = np.cumsum(index[:, 1]).tolist()
    dictionary = pack(
        [
            Template(channel, values[end - length : end])
            for (channel, length), end in zip(index.tolist(), ends, strict=True)
        ]
    )
    return Extractor(dictionary, by_slot(dictionary, floors[None])[0])


def parameters_of(model: Model) -> Parameters:
    extractor, gestures = extractor_of(model), len(model.gestures)
    durations = model.array("durations", "<f4", None, None)
    table = model.array("table", "<i8", len(durations), 4)
    model.require(
        durations.size and durations.min() >= 1 and set(table[:, POINT].tolist()) <= set(range(durations.shape[1])),
        "phases",
    )
    model.require(set(table[:, GESTURE].tolist()) - {NO_GESTURE} == set(range(gestures)), "gestures")
    model.require(
        set(table[:, SIDE].tolist()) <= set(range(len(SIDES))) and set(table[:, CYCLIC].tolist()) <= {0, 1},
        "chains",
    )
    return Parameters(
        extractor,
        model.array("weights", "|i1", durations.size, len(extractor.dictionary.slots)),
        model.array("scales", "<f4", durations.size),
        model.array("bias", "<f4", durations.size),
        table,
        durations,
        model.array("calibration", "<f4", gestures, 2),
    )


def quantised(weights: Floats, bias: Floats, mean: Floats) -> Arrays:
    """A byte a weight keeps the map in the processor's cache. The bias absorbs the rounding at the `mean` feature."""
    scales = (np.abs(weights).max(axis=1) / 127 + 1e-12).astype(np.float32)
    rounded = (weights / scales[:, None]).round().astype(np.int8)
    return {
        "weights": rounded,
        "scales": scales,
        "bias": (bias + (weights - rounded * scales[:, None]) @ mean).astype(np.float32),
    }


def combined(base: Model, added: Model) -> Model:
    """Both have the same templates, and both score against background, so their rows are simply stacked."""
    gestures = {each.name: each for each in base.description.gestures}
    gestures |= {each.name: each for each in added.description.gestures if each.name not in gestures}
    places = np.array([list(gestures).index(name) for name in added.gestures])
    table = added.arrays["table"].copy()
    table[:, GESTURE] = places[table[:, GESTURE]]
    own = {**added.arrays, "table": table, "calibration": added.arrays["calibration"][places >= len(base.gestures)]}
    arrays = {
        **base.arrays,
        **{
            name: np.concatenate([base.arrays[name], own[name]])
            for name in (*Parameters._fields[1:], "typical", "clip_weights", "clip_scales", "clip_bias")
        },
    }
    return Model(
        msgspec.structs.replace(added.description, gestures=tuple(gestures.values()), joints=base.description.joints),
        arrays,
    )


def without(model: Model, names: Collection[str]) -> Model:
    """Their chains stay as rivals that never fire, or the nearest other gesture would claim their performances."""
    kept = np.array([name not in names for name in model.gestures])
    table = model.arrays["table"].copy()
    table[:, GESTURE] = np.append(np.where(kept, np.cumsum(kept) - 1, NO_GESTURE), NO_GESTURE)[table[:, GESTURE]]
    gestures = tuple(each for each in model.description.gestures if each.name not in names)
    arrays = {**model.arrays, "table": table, "calibration": model.arrays["calibration"][kept]}
    return Model(msgspec.structs.replace(model.description, gestures=gestures), arrays)
