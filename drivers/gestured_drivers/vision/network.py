"""Runs a network with LiteRT, on one core."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import cv2
import flatbuffers
import numpy as np
from ai_edge_litert.interpreter import Interpreter
from ai_edge_litert.schema_py_generated import ModelT

from gestured_drivers.vision.shots import Image


@contextmanager
def _silenced() -> Iterator[None]:
    """LiteRT announces itself on standard error, and has no setting against that."""
    saved = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


class Network:
    def __init__(self, weights: bytes) -> None:
        with _silenced():
            self._interpreter = Interpreter(model_content=weights, num_threads=1)
            self._interpreter.allocate_tensors()
        self.run = self._interpreter.invoke
        # Calling one of these gives a view of LiteRT's own memory, which must be let go before `run`.
        self.input = self._interpreter.tensor(self._interpreter.get_input_details()[0]["index"])
        self.outputs = [self._interpreter.tensor(each["index"]) for each in self._interpreter.get_output_details()]

    def feed(self, image: Image, lowest: float) -> None:
        """With its values scaled to lie between `lowest` and 1."""
        rgb = cv2.cvtColor(image, cv2.COLOR_BGR2RGB)
        cv2.addWeighted(rgb, (1 - lowest) / 255, rgb, 0, lowest, self.input()[0], cv2.CV_32F)


def without_output(weights: bytes, unwanted: int) -> bytes:
    """The same network, less one output and the operations that only it needs. LiteRT would run them all."""
    model = ModelT.InitFromPackedBuf(weights, 0)
    graph = model.subgraphs[0]
    graph.outputs = np.delete(graph.outputs, unwanted)
    needed, kept = set(graph.outputs), []
    for operation in reversed(graph.operators):
        if needed.intersection(operation.outputs):
            needed.update(operation.inputs)
            kept.append(operation)
    graph.operators, model.signatureDefs = kept[::-1], None
    builder = flatbuffers.Builder(len(weights))
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())
