"""The model.py of Triton's Python back end. It runs model.onnx on the processor, with OpenVINO.

It runs inside tritonserver, where floorwatch is not installed.
"""

import json
import os
from pathlib import Path
from typing import Any

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"  # It reports usage on import otherwise.

import numpy as np
import openvino
import triton_python_backend_utils as triton  # type: ignore[import-not-found]


class TritonPythonModel:
    def initialize(self, arguments: dict[str, str]) -> None:
        self._outputs = [port["name"] for port in json.loads(arguments["model_config"])["output"]]
        settings = {
            "INFERENCE_NUM_THREADS": int(os.environ.get("OMP_NUM_THREADS", 0)),
            "INFERENCE_PRECISION_HINT": "f32",
            "ENABLE_CPU_PINNING": False,
        }
        core = openvino.Core()
        model = core.read_model(Path(__file__).with_name("model.onnx"))
        shape = model.input().get_partial_shape()
        shape[0] = 1  # A processor gains nothing from more, and this is how floorwatch runs alone.
        model.reshape(shape)
        self._network = core.compile_model(model, "CPU", settings)

    def execute(self, requests: list[Any]) -> list[Any]:
        return [self._answer(request.inputs()[0].as_numpy()) for request in requests]

    def _answer(self, pictures: Any) -> Any:
        answers = [self._network(picture[None]) for picture in pictures]
        return triton.InferenceResponse(
            [
                triton.Tensor(name, np.concatenate([each[name] for each in answers]))
                for name in self._outputs
            ]
        )
