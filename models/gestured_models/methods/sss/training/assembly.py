"""Puts a model together from the starter's encoder, a model that is added to, and newly taught gestures."""

import msgspec
import numpy as np

from gestured_models.body.channels import LOWER_BODY
from gestured_models.methods.sss.clips import POOLS
from gestured_models.methods.sss.parameters import PER_GESTURE, completed, parameters_of, renumbered, state_size
from gestured_models.model import Arrays, Model

DICTIONARY = ("templates", "template_index", "floors")
_TAUGHT = ("table", "durations", "exemplars", "exemplar_table", "scales", "bias", "clip_scales", "clip_bias")


def encoder_of(model: Model, upper_only: bool = False) -> Arrays:
    arrays = {name: array.copy() for name, array in model.arrays.items() if name.startswith("encoder_")}
    if upper_only:
        weights = arrays["encoder_input_weights"]
        weights.reshape(len(weights), -1, 3)[:, list(LOWER_BODY)] = 0
    return arrays


def as_base(model: Model, encoder: Arrays) -> Model:
    """Without what only training reads. A model of version 1 gets the encoder, with weights of 0 for its state."""
    own = parameters_of(model)
    arrays = {name: array for name, array in model.arrays.items() if name not in ("negatives", "typical")}
    if not own.extractor.encoder.size:
        padding, chains = ((0, 0), (0, 0), (0, state_size(encoder))), len(own.table)
        arrays = {name: array for name, array in arrays.items() if array.size} | encoder
        arrays["weights"] = np.pad(arrays["weights"], padding[1:])
        arrays["clip_weights"] = np.pad(arrays["clip_weights"].reshape(chains, POOLS, -1), padding).reshape(chains, -1)
    return completed(Model(model.description, arrays))


def combined(base: Model, added: Model) -> Model:
    """Both read the same features and score against background, so their rows are simply stacked."""
    gestures = {each.name: each for each in base.description.gestures}
    gestures |= {each.name: each for each in added.description.gestures if each.name not in gestures}
    places = np.array([list(gestures).index(name) for name in added.gestures])
    own = dict(completed(added).arrays)
    own |= renumbered(own, places)
    arrays = {**base.arrays, **{name: own[name] for name in DICTIONARY}}
    arrays |= {name: np.concatenate([base.arrays[name], own[name]]) for name in _TAUGHT}
    for name in ("weights", "clip_weights"):
        arrays[name] = np.concatenate([base.arrays[name].reshape(-1, own[name].shape[1]), own[name]])
    had_chains = np.isin(places, base.arrays["table"][:, 0])
    for name in PER_GESTURE:
        arrays[name] = np.concatenate([base.arrays[name], own[name][places >= len(base.gestures)]])
    for name in ("calibration", "bounds"):
        arrays[name][places[~had_chains]] = own[name][~had_chains]
    arrays["bounds"][places] = np.minimum(arrays["bounds"][places], own["bounds"])
    described = msgspec.structs.replace(
        added.description, gestures=tuple(gestures.values()), joints=base.description.joints
    )
    return Model(described, arrays)
