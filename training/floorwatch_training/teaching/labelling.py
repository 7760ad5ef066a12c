"""The teacher's boxes on each picture. They are kept, so that work that was cut off carries on."""

import hashlib
from pathlib import Path

import numpy as np

from floorwatch_detector.detections import Detections, Kind, Teacher
from floorwatch_detector.exposure import Exposure
from floorwatch_detector.search import search
from floorwatch_training.teaching.album import Photo


def people_in(photo: Photo, teacher: Teacher, work: Path) -> Detections:
    """Boxes are fractions of the picture."""
    path = work / f"{hashlib.sha256(photo.jpeg).hexdigest()[:32]}.npy"
    if not path.exists():
        picture = photo.picture()
        scale = np.tile(picture.shape[1::-1], 2)
        found = search(teacher, Exposure().corrected(picture), scale * np.array([0.0, 0, 1, 1]))
        found = found[found.kinds == Kind.PERSON]
        draft = work / "draft.npy"
        np.save(draft, np.column_stack([found.xyxy / scale, found.scores]))
        draft.replace(path)
    rows = np.load(path)
    return Detections(rows[:, :4], rows[:, 4], np.zeros(len(rows), int))
