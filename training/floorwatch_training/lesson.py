"""Labelled pictures, as the trainer takes them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from floorwatch_common.geometry import Floats, Picture


@dataclass(frozen=True)
class Labelled:
    picture: Picture
    xyxy: Floats  # Pixels.
    classes: NDArray[np.integer[Any]]
    # Where something may or may not be. Finding it there is neither right nor wrong.
    doubtful: Floats = field(default_factory=lambda: np.empty((0, 4)))
    background: Picture | None = None  # The same view with nobody in it.


@dataclass(frozen=True)
class Cutout:
    """Someone to paste into other pictures."""

    picture: Picture
    opacity: Floats


@dataclass(frozen=True)
class Lesson:
    """Pictures are at the scale to learn at, and no larger than `size_wh`."""

    taught: Sequence[Labelled]
    held_out: Sequence[Labelled]
    classes: tuple[str, ...]
    size_wh: tuple[int, int]
    fallen: Sequence[Cutout] = ()  # They belong to the first class.

    @property
    def channels(self) -> int:
        return 3 if self.taught[0].background is None else 4
