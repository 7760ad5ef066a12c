"""The mask head on photos that it was not fitted to: on labelled faces, and end to end."""

import os
from collections import Counter
from pathlib import Path

import numpy as np

from floorwatch_common.geometry import iou
from floorwatch_detector.cache import fetch
from floorwatch_detector.detections import Kind
from floorwatch_detector.models import Models
from floorwatch_detector.search import search
from floorwatch_training.photos import labelled

MIN_IOU = 0.3
MIN_PERSON_SCORE = 0.8  # What starts a track.


def tally(folder: Path, models: Models) -> Counter:
    """Keys are the test, the label, and the answer: bare, masked or unseen."""
    faces, counts = models.readers.faces(wait=True), Counter()
    for photo, bare, masked in labelled(folder):
        found = search(models.teacher, photo, np.array([0, 0, *photo.shape[1::-1]], float))
        people = found[(found.kinds == Kind.PERSON) & (found.scores >= MIN_PERSON_SCORE)]
        seen = [face for xyxy in people.xyxy if (face := faces.of(photo, xyxy))]
        seen_xyxy = np.reshape([face.xyxy for face in seen], (-1, 4))
        for label, boxes in (("bare", bare), ("masked", masked)):
            for xyxy in boxes:
                counts["labelled faces", label, _word(faces.judge(photo, xyxy)[1])] += 1
                overlaps = iou(xyxy[None], seen_xyxy)[0]
                is_seen = overlaps.max(initial=0) >= MIN_IOU
                answer = _word(seen[overlaps.argmax()].bare) if is_seen else "unseen"
                counts["end to end", label, answer] += 1
    return counts


def _word(bare: float) -> str:
    return "bare" if bare > 0.5 else "masked"


def main() -> None:
    counts = tally(Path(os.environ["FLOORWATCH_CORPUS"]) / "masks" / "valid", Models(fetch()))
    for test in ("labelled faces", "end to end"):
        rows = {
            label: {answer: counts[test, label, answer] for answer in ("bare", "masked", "unseen")}
            for label in ("bare", "masked")
        }
        right = np.mean([row[label] / sum(row.values()) for label, row in rows.items()])
        print(f"{test}: balanced accuracy {right:.1%}, with unseen faces as wrong; {rows}")


if __name__ == "__main__":
    main()
