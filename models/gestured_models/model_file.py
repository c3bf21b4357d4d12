"""Model files: a magic line, a version, a checksum, then msgpack. Reading one runs no code."""

import os
import zlib
from importlib.resources import files
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from gestured_drivers.recording import gesture_name_fault
from gestured_models.errors import ModelError
from gestured_models.method import METHODS
from gestured_models.model import MAX_GESTURES, Description, Model

MAGIC = b"\x89gestured-model\n"
VERSION = 2  # version 1 is the same, without the arrays that the default method has gained
MAX_BYTES = 256_000_000  # fifty gestures take 3 MB
STARTER = Path(str(files(__package__) / "starter.model"))


class _Array(msgspec.Struct, array_like=True):
    dtype: Literal["<f4", "<i8", "<i2", "|i1"]
    shape: list[int]
    data: bytes


class _Contents(msgspec.Struct):
    description: Description
    arrays: dict[str, _Array]


def encode_model(model: Model) -> bytes:
    """The contents of its file."""
    arrays = {name: [array.dtype.str, array.shape, array.tobytes()] for name, array in model.arrays.items()}
    payload = msgspec.msgpack.encode({"description": model.description, "arrays": arrays})
    return MAGIC + bytes([VERSION]) + zlib.crc32(payload).to_bytes(4, "little") + payload


def is_model(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def load_model(path: str | os.PathLike[str] = STARTER) -> Model:
    """Without a path, the starter model."""
    path = Path(path)
    if not is_model(path) or path.stat().st_size > MAX_BYTES:
        raise ModelError(f"{path} is not a model: make one with gestured train")
    data = memoryview(path.read_bytes())[len(MAGIC) :]
    if data and data[0] > VERSION:
        raise ModelError(f"{path} was made by a newer gestured (format {data[0]}): upgrade, or train it again")
    try:
        if zlib.crc32(data[5:]) != int.from_bytes(data[1:5], "little"):
            raise ValueError("its checksum is wrong")
        contents = msgspec.msgpack.decode(data[5:], type=_Contents)
        arrays = {
            name: np.frombuffer(bytearray(each.data), each.dtype).reshape(each.shape)
            for name, each in contents.arrays.items()
        }
        model = Model(contents.description, arrays)
        _check(model)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise ModelError(f"{path} is damaged ({error}): restore it, or train it again") from error
    if model.description.method not in METHODS:
        raise ModelError(f"{path} uses the method {model.description.method!r}, which this gestured lacks: upgrade")
    return model


def _check(model: Model) -> None:
    if not 0 < len(set(model.gestures)) == len(model.gestures) <= MAX_GESTURES:
        raise ValueError("its gestures are missing, repeated or too many")
    for gesture in model.description.gestures:
        if fault := gesture_name_fault(gesture.name):
            raise ValueError(fault)
        if not 0 < gesture.threshold < 1:
            raise ValueError(f"the threshold of {gesture.name} is not between 0 and 1")
    if not all((np.abs(array, dtype=np.float64) < 1e15).all() for array in model.arrays.values()):
        raise ValueError("it holds numbers that are not finite")
