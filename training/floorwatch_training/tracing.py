"""Torch modules as ONNX graphs: a detector, with its memory if it has one, and its predictor."""

import io
import warnings

import onnx
import torch
from torch import Tensor, nn

from floorwatch_detector.learned_displacement import SEARCH_PX, TEMPLATE_PX
from floorwatch_training.network import Network

DISPLACEMENT_FILE = "displacement.onnx"


def detector_graph(network: Network, planes: Tensor) -> onnx.ModelProto:
    """A body with `blank_memory` has `remembering(planes, memory)`, which gives maps and memory."""
    if not hasattr(network.body, "blank_memory"):
        return _graph(network, {"images": planes}, ["output0"])
    inputs = {"images": planes, "memory": network.body.blank_memory(planes)}
    return _graph(_Remembering(network), inputs, ["output0", "next_memory"])


def displacement_graph(predictor: nn.Module) -> onnx.ModelProto:
    sides = {"template": TEMPLATE_PX, "search": SEARCH_PX}
    crops = {name: torch.zeros(1, 1, side, side) for name, side in sides.items()}
    return _graph(predictor, crops, ["box"])


def _graph(module: nn.Module, inputs: dict[str, Tensor], outputs: list[str]) -> onnx.ModelProto:
    written = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # Of the sizes that tracing fixes, as is meant.
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            written,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=outputs,
            dynamo=False,
        )
    return onnx.load_from_string(written.getvalue())


class _Remembering(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, planes: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        maps, memory = self.network.body.remembering(planes, memory)
        return self.network.table(maps), memory
