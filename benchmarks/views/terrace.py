"""EPFL's terrace from pixels, through `floorwatch analyze --site`."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks import CORPUS
from benchmarks.views.scores import identity_scores
from floorwatch_common.geometry import Floats, iou

SITE = Path(__file__).parents[1] / "sites" / "terrace.yaml"
FOLDER = CORPUS / "multiview" / "terrace"
CAMERAS, FRAMES, MIN_IOU = ("c0", "c1"), 3000, 0.3


def by_frame(table: Floats) -> list[tuple[Floats, Floats]]:
    """The ids and boxes of MOTChallenge rows."""
    frames = (table[table[:, 0] == frame] for frame in range(1, FRAMES + 1))
    return [(rows[:, 1], np.hstack([rows[:, 2:4], rows[:, 2:4] + rows[:, 4:6]])) for rows in frames]


def score(tables: list[Floats]) -> dict[str, float]:
    truths = [by_frame(np.loadtxt(FOLDER / f"{name}-gt.txt", delimiter=",")) for name in CAMERAS]
    moments, agreements = [], []
    for frame in zip(
        *(
            zip(truth, by_frame(table), strict=True)
            for truth, table in zip(truths, tables, strict=True)
        ),
        strict=True,
    ):
        matches = []
        for (true_ids, true_xyxy), (ids, xyxy) in frame:
            overlaps = iou(true_xyxy, xyxy)
            moments.append((true_ids, ids, overlaps))
            pairs = zip(*linear_sum_assignment(overlaps * (overlaps >= MIN_IOU), True), strict=True)
            matches.append({true_ids[t]: ids[o] for t, o in pairs if overlaps[t, o] >= MIN_IOU})
        first, second = matches
        agreements += [first[person] == second[person] for person in first.keys() & second.keys()]
    scores = identity_scores(moments[::2] + moments[1::2], MIN_IOU)
    return {"one identity": 100 * np.mean(agreements)} | scores


def measure() -> dict[str, float]:
    with TemporaryDirectory() as folder:
        site = Path(folder) / SITE.name
        site.write_text(SITE.read_text().replace("../../../shared/corpus", str(CORPUS.resolve())))
        command = [sys.executable, "-m", "floorwatch", "analyze", "--site", site, "--mot", folder]
        subprocess.run(command, check=True)
        return score([np.loadtxt(f"{folder}/{name}.txt", delimiter=",") for name in CAMERAS])
