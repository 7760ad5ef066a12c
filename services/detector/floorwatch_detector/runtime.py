"""Runs networks on the processor, with OpenVINO."""

import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"  # It reports usage on import otherwise.

import openvino as openvino

# OpenVINO fills a table of types on first use, and deadlocks if two threads get there at once.
_ = openvino.Tensor(openvino.Type.u8, [1]).data

Infer = Callable[..., list[NDArray[Any]]]  # A network, wherever it runs.


class Network:
    """One model file. Up to `streams` threads run it at once, each on `threads` cores."""

    def __init__(
        self, path: Path, threads: int = 1, streams: int = 1, compiled_dir: Path | None = None
    ) -> None:
        self._compiled = openvino.Core().compile_model(
            path,
            "CPU",
            {
                "NUM_STREAMS": streams,
                "INFERENCE_NUM_THREADS": threads * streams,
                "INFERENCE_PRECISION_HINT": "f32",
                "ENABLE_CPU_PINNING": False,  # Or every process would pick the first core.
                "CACHE_DIR": str(compiled_dir or ""),
            },
        )
        self._local = threading.local()
        self.inputs = self._compiled.inputs
        self.outputs = self._compiled.outputs

    def __call__(self, *inputs: NDArray[Any]) -> list[NDArray[Any]]:
        if not hasattr(self._local, "request"):
            self._local.request = self._compiled.create_infer_request()
        return list(self._local.request.infer(inputs).values())
