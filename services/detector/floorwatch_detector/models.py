"""The networks, loaded once and shared by all the cameras of a process."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from floorwatch_common import site
from floorwatch_common.geometry import Floats
from floorwatch_detector import cache
from floorwatch_detector.detections import Teacher
from floorwatch_detector.networks.detr import Detr
from floorwatch_detector.own import OwnDetector
from floorwatch_detector.posture import Postures
from floorwatch_detector.runtime import Network


class Models:
    """`streams` calls can run at once, each on `threads` cores."""

    def __init__(
        self, folder: Path, own: site.OwnDetector | None = None, threads: int = 1, streams: int = 1
    ) -> None:
        self._folder = folder
        self._load = partial(Network, threads=threads, streams=streams)
        with ThreadPoolExecutor(1) as beside:
            dino = beside.submit(self._load, folder / cache.DINO_FILE)
            self.teacher: Teacher = (
                OwnDetector(own.path, own.layout, own.person_class)
                if own
                else Detr(self._load(folder / cache.DETR_FILE))
            )
        self.dino = dino.result()
        self.use_heads(np.load(cache.WEIGHTS / "posture.npz"))

    def use_heads(self, heads: Mapping[str, Floats]) -> None:
        self.postures = Postures(self.dino, heads)

    @cached_property
    def pose(self) -> Network:
        return self._load(self._folder / cache.POSE_FILE)
