"""Where the networks run: on the processor, on Triton or on a GPU, by FLOORWATCH_INFERENCE_URL."""

import os
import threading
from functools import partial
from pathlib import Path

from floorwatch_common.addresses import redact
from floorwatch_common.errors import UserError
from floorwatch_detector import cache
from floorwatch_detector.inference.failover import Accelerator, Failover, timed
from floorwatch_detector.networks.served import SERVED
from floorwatch_detector.runtime import Infer, Network

VARIABLE = "FLOORWATCH_INFERENCE_URL"
MAX_IN_FLIGHT = 64

_failovers: dict[str, Failover] = {}
_opening = threading.Lock()


def load(folder: Path, name: str, threads: int = 1, streams: int = 1) -> Infer:
    """The cached model of this name. While its back end is away, it runs on the processor."""
    on_processor = partial(_on_processor, folder / name, threads, streams)
    if not (url := _url()) or name not in SERVED:
        return on_processor()
    with _opening:
        if url not in _failovers:
            _failovers[url] = Failover(_accelerator(url, folder))
    return _failovers[url].network(SERVED[name], on_processor)


def at_once(streams: int) -> int:
    """How many calls are worth having in flight. An accelerator batches them."""
    return MAX_IN_FLIGHT if _url() else streams


def trouble() -> str | None:
    """Why the networks are not running where they were told to, in a line for operators."""
    failover = _failovers.get(_url())
    return failover.trouble if failover else None


def _url() -> str:
    return os.environ.get(VARIABLE, "").strip()


def _on_processor(path: Path, threads: int, streams: int) -> Infer:
    with cache.compiled(path.name) as compiled_dir:
        return timed(Network(path, threads, streams, compiled_dir), path.stem, "cpu")


def _accelerator(url: str, folder: Path) -> Accelerator:
    scheme, _, device = url.lower().partition("://")
    try:
        if scheme in ("grpc", "grpcs"):
            from floorwatch_detector.inference.triton import Triton

            return Triton(url)
        if scheme == "cuda" and (device or "0").isdecimal():
            from floorwatch_detector.inference.cuda import on_gpu

            return on_gpu(folder, int(device or 0))
    except ModuleNotFoundError as missing:
        extra = "gpu" if scheme == "cuda" else "cluster"
        raise UserError(
            f"{VARIABLE} needs {missing.name}: install floorwatch with the extra [{extra}]"
        ) from None
    raise UserError(
        f"{VARIABLE} is {redact(url)}: give grpc://HOST:PORT, grpcs://HOST:PORT or cuda://NUMBER"
    )
