"""Refits the shipped outline and posture heads, and a set with each room left out.

python -m floorwatch_training.posture CORPUS WORK_DIR
"""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import typer
from numpy.random import Generator

from floorwatch.labels import read_labels
from floorwatch_detector import cache
from floorwatch_detector.runtime import Network
from floorwatch_training import heads, photos, simulated
from floorwatch_training.examples import Example, crops
from floorwatch_training.footage import Footage

PERMITTED_SCENES = ("le2i", "gmdcsa")  # URFall's terms are non-commercial.


def main(corpus: Path, work_dir: Path) -> None:
    work_dir.mkdir(parents=True, exist_ok=True)
    dino = Network(cache.fetch() / cache.DINO_FILE, streams=os.cpu_count() or 1)
    backgrounds = photos.backgrounds(corpus / "coco-val")

    def kept(name: str, examples: Callable[[Generator], Iterable[Example]]) -> Any:
        path, random = work_dir / f"{name}.npy", np.random.default_rng(0)
        if not path.exists():
            print(f"Describing {name} examples", flush=True)
            np.save(path, crops(examples(random), dino, random))
        return np.load(path)

    def from_footage(random: Generator) -> Iterable[Example]:
        footage = Footage(dino, heads.fit_outline(roomless), backgrounds)
        for clip in read_labels(corpus / "falls" / "labels.csv"):
            if clip.scene.startswith(PERMITTED_SCENES):
                yield from footage.examples(corpus / "falls", clip, random)

    roomless = np.concatenate(
        [
            kept("photo", lambda random: photos.examples(corpus / "coco-val", random)),
            kept("simulated", lambda random: simulated.examples(backgrounds, random)),
        ]
    )
    chests = kept("chest", lambda random: simulated.chests(backgrounds, random))
    every = np.concatenate([roomless, chests, kept("footage", from_footage)])
    np.savez(cache.WEIGHTS / "posture.npz", allow_pickle=False, **heads.fit(every))
    for room in sorted(set(every["room"]) - {""}):
        print(f"Fitting without {room}", flush=True)
        fitted = heads.fit(every[every["room"] != room])
        np.savez(work_dir / f"without-{room}.npz", allow_pickle=False, **fitted)


if __name__ == "__main__":
    typer.run(main)
