"""The networks, loaded once and shared by all the cameras of a process."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from floorwatch_common import site
from floorwatch_common.geometry import Floats
from floorwatch_detector import cache, inference
from floorwatch_detector.learned_displacement import LearnedDisplacement
from floorwatch_detector.lookout import Finder
from floorwatch_detector.networks.detr import Detr
from floorwatch_detector.posture import Postures
from floorwatch_detector.readers import Readers
from floorwatch_detector.runtime import Infer
from floorwatch_detector.student import Student
from floorwatch_detector.turns import Turns

if TYPE_CHECKING:
    from floorwatch_detector.own import OwnDetector


class Models:
    """`streams` calls can run at once, each on `threads` cores."""

    def __init__(
        self, folder: Path, own: site.OwnDetector | None = None, threads: int = 1, streams: int = 1
    ) -> None:
        self._folder, self._threads, self._streams = folder, threads, streams
        self._students: dict[Path, Student] = {}
        self.turns = Turns(inference.at_once(streams))
        self.object_detectors: list[Finder] = []
        self.displacement: LearnedDisplacement | None = None
        with ThreadPoolExecutor(1) as beside:
            dino = beside.submit(self._load, cache.DINO_FILE)
            self.teacher = self._teacher(own)
        self.dino = dino.result()
        self.readers = Readers(folder, self.dino, self._load)
        self.use_heads(np.load(cache.WEIGHTS / "posture.npz"))

    def add_own(self, settings: site.Site) -> None:
        """The site's networks that run beside the teacher."""
        for each in settings.object_detectors:
            self.object_detectors.append(_own_detector(each.path, each.layout, None))
        if settings.displacement:
            self.displacement = LearnedDisplacement(settings.displacement)

    def use_heads(self, heads: Mapping[str, Floats]) -> None:
        self.postures = Postures(self.dino, heads)

    @cached_property
    def pose(self) -> Infer:
        return self._load(cache.POSE_FILE)

    def student(self, folder: Path | None) -> Student | None:
        if folder and folder not in self._students:
            self._students[folder] = Student.load(folder)
        return self._students[folder] if folder else None

    def _teacher(self, own: site.OwnDetector | None) -> Finder:
        if own:
            detector = _own_detector(own.path, own.layout, own.person_class)
            if detector.finds_people:
                return detector
            self.object_detectors.append(detector)
        return Detr(self._load(cache.DETR_FILE))

    def _load(self, name: str) -> Infer:
        return inference.load(self._folder, name, self._threads, self._streams)


def _own_detector(path: Path, layout: str, person_class: int | None) -> "OwnDetector":
    from floorwatch_detector.own import OwnDetector  # It imports onnx, which is slow.

    return OwnDetector(path, layout, person_class)
