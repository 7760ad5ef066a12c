"""Fights in real footage with each scene left out of the fit, and footage that has none."""

import os
from collections import Counter
from pathlib import Path

import numpy as np
import typer

from floorwatch.analysis import analyze
from floorwatch.conduct_scoring import score_conduct
from floorwatch.labels import read_labels
from floorwatch_alerts.json import as_json
from floorwatch_detector.cache import WEIGHTS, fetch
from floorwatch_detector.models import Models
from floorwatch_detector.scuffles import Scuffles

EVERYDAY = {
    "ordinary/room.mp4": "ordinary",
    "ordinary/cars.mp4": "ordinary",
    "tracking/pets09/view1.mp4": None,  # It is in no fit.
    "multiview/terrace/c0.mp4": "terrace",
    "multiview/terrace/c1.mp4": "terrace",
}


def fights_in(video: Path, scene: str | None, folds: Path, models: Models) -> list[dict]:
    """A scene that gave the fit nothing has no fold, and is as unknown to the shipped heads."""
    fold = folds / f"without-{scene}.npz"
    heads = np.load(fold if fold.exists() else WEIGHTS / "fights.npz")
    models.readers.scuffles = Scuffles(models.dino, heads)
    return [each for each in map(as_json, analyze(video, models)) if each["type"] == "fight"]


def main(folds: Path, parts: list[str]) -> None:
    """FOLDS is the work folder of floorwatch_training.fights. PARTS: fights, everyday, falls."""
    if not any(folds.glob("without-source*.npz")):
        raise typer.BadParameter(f"{folds} has no folds; run floorwatch_training.fights first")
    corpus, models = Path(os.environ["FLOORWATCH_CORPUS"]), Models(fetch())
    if "fights" in parts:
        clips = read_labels(corpus / "fights" / "labels.csv")
        found = {
            c.file: fights_in(corpus / "fights" / c.file, c.scene, folds, models) for c in clips
        }
        print("fights:", score_conduct(clips, found)["fights"], flush=True)
    if "everyday" in parts:
        for file, scene in EVERYDAY.items():
            found = fights_in(corpus / file, scene, folds, models)
            print(f"{file}:", dict(Counter(each["severity"] for each in found)), flush=True)
    if "falls" in parts:
        clips = read_labels(corpus / "falls" / "labels.csv")
        found = (fights_in(corpus / "falls" / clip.file, "falls", folds, models) for clip in clips)
        print("falls:", dict(Counter(each["severity"] for some in found for each in some)))


if __name__ == "__main__":
    typer.run(main)
