"""Runs networks on an accelerator, and on the processor while the accelerator is away."""

import logging
import threading
import time
from collections.abc import Callable
from functools import cache
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from prometheus_client import Gauge, Histogram

from floorwatch_common.geometry import Picture
from floorwatch_detector.networks.served import Served
from floorwatch_detector.runtime import Infer

CHECK_EVERY_S = 1.0

SECONDS = Histogram(
    "floorwatch_inference_seconds",
    "How long a network took to answer, with any queueing and transport.",
    ["model", "backend"],
    buckets=(0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5),
)
UP = Gauge("floorwatch_inference_up", "0 while the processor stands in for it.", ["backend"])
log = logging.getLogger(__name__)

Outputs = list[NDArray[Any]]


class Unavailable(Exception):
    """The accelerator gave no answer. The message says why, and holds no password."""


class Accelerator(Protocol):
    kind: str  # For metrics.
    name: str  # For people.

    def infer(self, served: Served, pictures: Picture) -> Outputs:
        """Any number of threads may call this at once."""

    def check(self) -> None:
        """Cheaply raise Unavailable if it has gone away."""


class Failover:
    """After one failure no call waits for the accelerator, until it has run every network again."""

    def __init__(self, accelerator: Accelerator) -> None:
        self.trouble: str | None = None
        self._accelerator = accelerator
        self._in_use: list[Served] = []
        UP.labels(accelerator.kind).set_function(lambda: self.trouble is None)
        threading.Thread(target=self._watch, name="inference", daemon=True).start()

    def network(self, served: Served, on_processor: Callable[[], Infer]) -> Infer:
        """`on_processor` is called when it is first needed, since it takes time and memory."""
        stand_in, loading = cache(on_processor), threading.Lock()
        accelerated = timed(lambda x: self._infer(served, x), served.name, self._accelerator.kind)
        self._in_use.append(served)

        def infer(*inputs: NDArray[Any]) -> Outputs:
            if self.trouble is None:
                try:
                    return accelerated(_as_bytes(inputs[0]))
                except Unavailable as cause:
                    self._lose(cause)
            with loading:
                network = stand_in()
            return network(*inputs)

        return infer

    def _infer(self, served: Served, pictures: Picture) -> Outputs:
        outputs = self._accelerator.infer(served, pictures)
        if not all(np.isfinite(output).all() for output in outputs):
            raise Unavailable(f"{served.name} answered with values that are not numbers")
        return outputs

    def _watch(self) -> None:
        """A still picture makes no calls, and the outage must be shown all the same."""
        while True:
            try:
                self._accelerator.check()
                if self.trouble is not None:
                    self._regain()
            except Unavailable as cause:
                self._lose(cause)
            time.sleep(CHECK_EVERY_S)

    def _regain(self) -> None:
        for served in set(self._in_use):
            self._infer(served, served.blank())
        self.trouble = None
        log.warning("%s is back", self._accelerator.name)

    def _lose(self, cause: Unavailable) -> None:
        was_up = self.trouble is None
        self.trouble = (
            f"{self._accelerator.name} is unavailable ({cause}): "
            "analysing on the processor, which may fall behind"
        )
        if was_up:
            log.error("%s", self.trouble)


def timed(network: Infer, model: str, backend: str) -> Infer:
    seconds = SECONDS.labels(model, backend)

    def infer(*inputs: NDArray[Any]) -> Outputs:
        start_s = time.perf_counter()
        outputs = network(*inputs)
        seconds.observe(time.perf_counter() - start_s)
        return outputs

    return infer


def _as_bytes(pictures: NDArray[Any]) -> Picture:
    """BlazePose's caller has divided the bytes by 255."""
    return pictures if pictures.dtype == np.uint8 else np.rint(pictures * 255).astype(np.uint8)
