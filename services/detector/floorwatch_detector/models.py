"""The networks, loaded once and shared by all the cameras of a process."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

import numpy as np

from floorwatch_common import site
from floorwatch_common.geometry import Floats
from floorwatch_detector import cache, inference
from floorwatch_detector.lookout import Finder
from floorwatch_detector.networks.detr import Detr
from floorwatch_detector.posture import Postures
from floorwatch_detector.runtime import Infer
from floorwatch_detector.turns import Turns


class Models:
    """`streams` calls can run at once, each on `threads` cores."""

    def __init__(
        self, folder: Path, own: site.OwnDetector | None = None, threads: int = 1, streams: int = 1
    ) -> None:
        self._folder, self._threads, self._streams = folder, threads, streams
        self.turns = Turns(inference.at_once(streams))
        with ThreadPoolExecutor(1) as beside:
            dino = beside.submit(self._load, cache.DINO_FILE)
            self.teacher = self._teacher(own)
        self.dino = dino.result()
        self.use_heads(np.load(cache.WEIGHTS / "posture.npz"))

    def use_heads(self, heads: Mapping[str, Floats]) -> None:
        self.postures = Postures(self.dino, heads)

    @cached_property
    def pose(self) -> Infer:
        return self._load(cache.POSE_FILE)

    def _teacher(self, own: site.OwnDetector | None) -> Finder:
        if own is None:
            return Detr(self._load(cache.DETR_FILE))
        from floorwatch_detector.own import OwnDetector  # It imports onnx, which is slow.

        return OwnDetector(own.path, own.layout, own.person_class)

    def _load(self, name: str) -> Infer:
        return inference.load(self._folder, name, self._threads, self._streams)
