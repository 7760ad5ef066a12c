"""The networks as Triton and CUDA run them: a batch of pictures in, as bytes; floats out."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from floorwatch_common.geometry import Picture
from floorwatch_detector import cache

INPUT = "picture"
ANY = -1
USUAL_HW = (256, 320)  # For a network that takes any size.


@dataclass(frozen=True)
class Served:
    file: str
    size_hw: tuple[int, int]
    outputs: dict[str, tuple[int, ...]] = field(hash=False)  # Shapes, for one picture.
    max_batch: int

    @property
    def name(self) -> str:
        """It changes with the file, so that an old repository is refused, not misread."""
        return Path(self.file).stem

    def blank(self) -> Picture:
        return np.zeros((1, *(USUAL_HW if ANY in self.size_hw else self.size_hw), 3), np.uint8)


DETR = Served(cache.DETR_FILE, (ANY, ANY), {"logits": (100, 92), "boxes": (100, 4)}, 16)
DINO = Served(cache.DINO_FILE, (112, 112), {"tokens": (65, 384)}, 64)
POSE = Served(cache.POSE_FILE, (256, 256), {"landmarks": (195,), "presence": (1,)}, 32)
SERVED = {served.file: served for served in (DETR, DINO, POSE)}
