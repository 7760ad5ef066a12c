"""Runs the networks in this process with ONNX Runtime: batched, and in half precision."""

import os
from functools import partial
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It reports usage otherwise.

import onnxruntime

from floorwatch_common.errors import UserError
from floorwatch_common.geometry import Picture
from floorwatch_detector.inference.batcher import Batcher
from floorwatch_detector.inference.failover import Outputs, Unavailable
from floorwatch_detector.networks.portable import portable
from floorwatch_detector.networks.served import INPUT, SERVED, Served

CUDA = "CUDAExecutionProvider"
DEADLINE_S = 10  # A GPU that has not answered by then has hung.


class Sessions:
    kind, name = "cuda", "The GPU"

    def __init__(
        self, folder: Path, provider: str, options: dict[str, str], deadline_s: float = DEADLINE_S
    ) -> None:
        self._deadline_s = deadline_s
        self._batchers = {
            served: Batcher(
                partial(_run, _open(folder, served, provider, options)), served.max_batch
            )
            for served in SERVED.values()
        }

    def infer(self, served: Served, pictures: Picture) -> Outputs:
        try:
            return self._batchers[served].submit(pictures).result(self._deadline_s)
        except Exception as error:  # Its failures share no narrower base.
            raise Unavailable(_line(error) or f"no answer in {self._deadline_s} s") from None

    def check(self) -> None:
        """Only a call can tell."""


def on_gpu(folder: Path, device: int) -> Sessions:
    if CUDA not in onnxruntime.get_available_providers():
        raise UserError(
            "this ONNX Runtime has no CUDA: uninstall onnxruntime, "
            "and install floorwatch with the extra [gpu]"
        )
    onnxruntime.preload_dlls()  # CUDA and cuDNN, from their pip packages.
    # The default tries every algorithm on each new size of picture, which takes seconds.
    return Sessions(folder, CUDA, {"device_id": str(device), "cudnn_conv_algo_search": "HEURISTIC"})


def _open(
    folder: Path, served: Served, provider: str, options: dict[str, str]
) -> onnxruntime.InferenceSession:
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    settings.log_severity_level = 3  # Errors only.
    model = portable(folder, served, "half").SerializeToString()
    try:
        session = onnxruntime.InferenceSession(
            model, settings, [(provider, options)], enable_fallback=False
        )
    except Exception as error:
        raise UserError(f"cannot use the GPU: {_line(error)}") from None
    if provider not in session.get_providers():  # It would quietly use one core instead.
        raise UserError("cannot use the GPU: ONNX Runtime could not load CUDA and cuDNN")
    return session


def _run(session: onnxruntime.InferenceSession, pictures: Picture) -> Outputs:
    return list(session.run(None, {INPUT: pictures}))


def _line(error: Exception) -> str:
    return " ".join(str(error).split())[:200]
