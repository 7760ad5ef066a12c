"""What reads scuffles and faces. Each is loaded when a camera first needs it."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

import numpy as np

from floorwatch_common.errors import UserError
from floorwatch_detector import cache
from floorwatch_detector.faces import Faces
from floorwatch_detector.runtime import Infer
from floorwatch_detector.scuffles import Scuffles

log = logging.getLogger(__name__)


class Readers:
    def __init__(self, folder: Path, dino: Infer, load: Callable[[str], Infer]) -> None:
        self._folder, self._dino, self._load = folder, dino, load

    @cached_property
    def scuffles(self) -> Scuffles:
        return Scuffles(self._dino, np.load(cache.WEIGHTS / "fights.npz"))

    def faces(self, wait: bool) -> Faces | None:
        """None while BlazeFace is on its way, or if it cannot be had. Falls must not wait."""
        return self._faces.result() if wait or self._faces.done() else None

    @cached_property
    def _faces(self) -> Future[Faces | None]:
        return ThreadPoolExecutor(1).submit(self._fetch_faces)

    def _fetch_faces(self) -> Faces | None:
        try:
            cache.fetch(self._folder, [cache.FACE_FILE])
        except UserError as error:
            log.error("no_mask is off until the next start: %s", error)
            return None
        return Faces(self._load(cache.FACE_FILE), self._dino, np.load(cache.WEIGHTS / "masks.npz"))
