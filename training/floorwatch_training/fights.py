"""Refits the heads that judge a scuffle, and a set with each scene left out.

python -m floorwatch_training.fights CORPUS WORK_DIR
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import cv2
import numpy as np
import typer
from sklearn.decomposition import PCA
from sklearn.ensemble import ExtraTreesClassifier

from floorwatch.analysis import analyze
from floorwatch.labels import read_labels
from floorwatch_common.geometry import Floats
from floorwatch_detector import cache
from floorwatch_detector.models import Models
from floorwatch_detector.motion import Change
from floorwatch_detector.networks.dino import WIDTH
from floorwatch_detector.scuffles import Scuffles, bodies_of, motion_of
from floorwatch_detector.snippet import PICTURES, Recent, Snippet
from floorwatch_simulator import encounters, random_scene
from floorwatch_tracker.conduct import RULES
from floorwatch_tracker.conduct.fight import Fight
from floorwatch_training import linear
from floorwatch_training.posture import PERMITTED_SCENES
from floorwatch_training.simulated import FIRST_SEED

MEASURES = 23
LOOK = np.dtype(
    [
        ("motion", "f4", MEASURES),
        ("bodies", "f4", WIDTH),
        ("fight", "?"),
        ("clip", "U48"),
        ("scene", "U32"),
    ]
)
EVERYDAY = {
    "ordinary/room.mp4": "ordinary",
    "multiview/terrace/c0.mp4": "terrace",
    "multiview/terrace/c1.mp4": "terrace",
}
SIMULATED = {
    encounters.fight: 14,
    encounters.dance: 10,
    encounters.hug: 3,
    encounters.run_together: 6,
}
TREES, DEPTH, COMPONENTS, REGULARISATION = 80, 14, 48, 0.03


class Collector(Scuffles):
    """Stands in for the heads, and keeps what the tracker asks them about."""

    def __init__(self) -> None:
        self.snippets: list[Snippet] = []

    def violence(self, snippet: Snippet) -> float:
        self.snippets.append(snippet)
        return 0


def videos(corpus: Path) -> Iterator[tuple[str, str, bool]]:
    """Each one's path in the corpus, its scene, and whether it shows a fight."""
    for clip in read_labels(corpus / "fights" / "labels.csv"):
        yield f"fights/{clip.file}", clip.scene, clip.label == "fight"
    for clip in read_labels(corpus / "falls" / "labels.csv")[::3]:
        if clip.scene.startswith(PERMITTED_SCENES):
            yield f"falls/{clip.file}", "falls", False
    for file, scene in EVERYDAY.items():
        yield file, scene, False


def filmed(corpus: Path, models: Models) -> Iterator[tuple[Snippet, bool, str, str]]:
    for file, scene, is_fight in videos(corpus):
        models.readers.scuffles = collector = Collector()
        with patch.dict(RULES, fight=partial(Fight, min_unrest=-np.inf)):  # Calmer looks teach too.
            analyze(corpus / file, models)
        for snippet in collector.snippets:
            yield snippet, is_fight, file, scene


def simulated() -> Iterator[tuple[Snippet, bool, str, str]]:
    for story, count in SIMULATED.items():
        for seed in range(FIRST_SEED, FIRST_SEED + count):
            scene, recent = random_scene(seed, story, min_visible_share=0), Recent()
            [camera] = scene.cameras
            for index, time_s in enumerate(np.arange(1.5, 5.3, 1 / 8).tolist(), 1):
                picture = scene.picture(camera, time_s)
                recent.add(time_s, cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), Change(picture))
                truths = scene.truth(camera, time_s) if index % PICTURES == 0 else []
                xyxy = np.reshape([each.xyxy for each in truths], (-1, 4)) * np.tile(
                    camera.size_wh, 2
                )
                for row, box in enumerate(xyxy):
                    if snippet := recent.snippet(picture, box, np.delete(xyxy, row, axis=0)):
                        yield snippet, story is encounters.fight, f"{story.__name__}-{seed}", ""


def described(corpus: Path) -> Any:
    models = Models(cache.fetch())
    rows = [
        (motion, bodies_of(snippet, models.dino), *labels)
        for source in (filmed(corpus, models), simulated())
        for snippet, *labels in source
        if (motion := motion_of(snippet)) is not None
    ]
    return np.array(rows, LOOK)


def fit(looks: Any) -> dict[str, Floats]:
    """A clip of a fight also shows bystanders, so the second round trusts its likelier looks."""
    weights = _by_clip(looks)
    first = _forest(looks, weights).predict_proba(looks["motion"])[:, 1]
    weights = np.where(looks["fight"], weights * first / first[looks["fight"]].mean(), weights)
    return _arrays(_forest(looks, weights)) | _regression(looks, weights)


def _by_clip(looks: Any) -> Floats:
    """A long video counts for more than a clip of two seconds, but not in proportion."""
    _, clips, counts = np.unique(looks["clip"], return_inverse=True, return_counts=True)
    weights = np.maximum(6 / np.maximum(counts[clips], 4), 0.5) * np.where(looks["scene"], 1, 0.6)
    totals = np.bincount(looks["fight"], weights)
    return np.asarray(weights * totals.mean() / totals[looks["fight"].astype(int)])


def _forest(looks: Any, weights: Floats) -> Any:
    forest = ExtraTreesClassifier(
        TREES, max_depth=DEPTH, min_samples_leaf=4, max_features=0.3, random_state=0
    )
    return forest.fit(looks["motion"], looks["fight"], weights)


def _arrays(forest: Any) -> dict[str, Any]:
    """As floorwatch_detector.scuffles walks it."""
    trees = [each.tree_ for each in forest.estimators_]
    shape = len(trees), max(tree.node_count for tree in trees)
    children, measure = np.zeros((*shape, 2), np.uint16), np.zeros(shape, np.uint8)
    threshold, vote = np.zeros((2, *shape), np.float16)
    for row, tree in enumerate(trees):
        nodes = np.arange(tree.node_count)
        pairs = np.stack([tree.children_left, tree.children_right], axis=1)
        children[row, nodes] = np.where(pairs < 0, nodes[:, None], pairs)
        measure[row, nodes], threshold[row, nodes] = tree.feature.clip(0), tree.threshold
        vote[row, nodes] = tree.value[:, 0, 1]
    return {
        "children": children,
        "measure": measure,
        "threshold": threshold,
        "vote": vote,
        "depth": np.array(DEPTH),
    }


def _regression(looks: Any, weights: Floats) -> dict[str, Floats]:
    """On the main components of the bodies only: the rest would learn the rooms by heart."""
    components = PCA(COMPONENTS, random_state=0).fit(looks["bodies"]).components_
    reduced = np.hstack([looks["motion"], looks["bodies"] @ components.T])
    head = linear.fit(reduced, looks["fight"][:, None].astype(float), REGULARISATION, weights)
    of_motion, of_components = np.split(head["weights"], [MEASURES])
    return head | {"weights": np.vstack([of_motion, components.T @ of_components])}


def main(corpus: Path, work_dir: Path) -> None:
    work_dir.mkdir(parents=True, exist_ok=True)
    if not (path := work_dir / "looks.npy").exists():
        np.save(path, described(corpus))
    looks = np.load(path)
    np.savez_compressed(cache.WEIGHTS / "fights.npz", allow_pickle=False, **fit(looks))
    for scene in sorted(set(looks["scene"]) - {""}):
        heads = fit(looks[looks["scene"] != scene])
        np.savez_compressed(work_dir / f"without-{scene}.npz", allow_pickle=False, **heads)


if __name__ == "__main__":
    typer.run(main)
