"""A small detector that has been taught one camera's view."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

import cv2
import numpy as np
from pydantic import BaseModel, Field, ValidationError

from floorwatch_common.errors import UserError
from floorwatch_common.geometry import Floats, Picture, iou
from floorwatch_common.lessons import (
    BACKGROUND_FILE,
    CARD_FILE,
    NETWORK_FILE,
    student_files,
    version_of,
)
from floorwatch_detector.detections import Detections
from floorwatch_detector.runtime import Infer, Network

MIN_AGREEMENT = 0.8  # F1 against the teacher, on pictures that it was not taught on.
MIN_SCORE = 0.08
MAX_CANDIDATES = 1000
DUPLICATE_IOU = 0.5
SAME_BOX_IOU = 0.7


class Card(BaseModel):
    """What a student is, and how it did."""

    network: str
    width: float
    steps: int
    history: Annotated[int, Field(ge=0, le=32)]  # Earlier steps whose tracks it is shown.
    size_wh: tuple[int, int]
    threshold: Annotated[float, Field(gt=0, lt=1)]  # Of the score, for the best agreement.
    agreement: float
    precision: float
    recall: float
    map50: float


@dataclass(frozen=True)
class Student:
    """One can serve several cameras and threads at once."""

    card: Card
    network: Network
    background: Picture
    version: str

    @classmethod
    def load(cls, folder: Path) -> Self:
        version = version_of(student_files(folder))
        try:
            card = Card.model_validate_json((folder / CARD_FILE).read_bytes())
            network = Network(folder / NETWORK_FILE)
        except (ValidationError, RuntimeError):
            raise _damaged(folder) from None
        jpeg = np.fromfile(folder / BACKGROUND_FILE, np.uint8)
        background = cv2.imdecode(jpeg, cv2.IMREAD_COLOR) if len(jpeg) else None
        shape = [1, *card.size_wh[::-1], 4 + card.history]
        if background is None or background.shape[1::-1] != card.size_wh:
            raise _damaged(folder)
        if list(network.inputs[0].shape) != shape:
            raise _damaged(folder)
        return cls(card, network, background, version)


def people_in(planes: Picture, network: Infer, min_score: float = MIN_SCORE) -> Detections:
    """Each box is the mean of the cells that agree on it, in pixels. Kinds are class numbers."""
    table = network(planes[None])[0][0]
    scores = table[4:].max(axis=0)
    cells = np.flatnonzero(scores >= min_score)
    cells = cells[np.argsort(-scores[cells])[:MAX_CANDIDATES]]
    centre, half = table[:2, cells].T, table[2:4, cells].T / 2
    xyxy: Floats = np.hstack([centre - half, centre + half]).astype(float)
    found = Detections(xyxy, scores[cells].astype(float), table[4:, cells].argmax(axis=0))
    best = found.without_duplicates(DUPLICATE_IOU)
    alike = (iou(best.xyxy, xyxy) > SAME_BOX_IOU) & (best.kinds[:, None] == found.kinds)
    votes = alike * found.scores**2
    mean = votes @ xyxy / (votes.sum(axis=1, keepdims=True) + 1e-12)
    return Detections(mean.clip(0, np.tile(planes.shape[1::-1], 2)), best.scores, best.kinds)


def _damaged(folder: Path) -> UserError:
    return UserError(f"the student in {folder} is damaged: run `floorwatch teach` again")
