"""A fall in a dense simulated crowd that walks on round it, through pixels and the real models."""

from pathlib import Path

import numpy as np
import typer

from floorwatch.analysis import analyze
from floorwatch.cores import keep_libraries_to_one_thread
from floorwatch_common.geometry import boxes, intersection
from floorwatch_common.v1.incident_pb2 import SEVERITY_WARNING
from floorwatch_detector.cache import fetch
from floorwatch_detector.models import Models
from floorwatch_simulator import Scene

LANES_M = (-2.6, -1.9, -1.2, 1.2, 1.9, 2.6)  # Either side of the faller's.
LENGTH_M = 7


def concourse(seed, people, lies_s):
    """Everyone walks up and down a lane, in 7 by 6 m. The first person falls in the middle."""
    scene, random = Scene(seed), np.random.default_rng(seed)
    bearing = random.uniform(0, 2 * np.pi)
    at = 7 * np.cos(bearing), 7 * np.sin(bearing), random.uniform(3.5, 5)
    camera = scene.camera(at=at, looks_at=(0, 0, 0.6), size_wh=(640, 480))
    faller = scene.person(at=(-3, 0)).walks(metres=3).falls(towards_deg=random.choice([0, 180]))
    landed_s = scene.events[-1].end_s
    faller.stirs(for_s=lies_s)
    for number in range(people - 1):
        x, y = random.uniform(-LENGTH_M / 2, LENGTH_M / 2), LANES_M[number % len(LANES_M)]
        walker, way = scene.person(at=(x, y), facing_deg=180 * (x > 0)), -np.sign(x)
        while (left_s := faller.time_s - walker.time_s) > 1:
            x = np.clip(x + way * left_s, -LENGTH_M / 2, LENGTH_M / 2)
            walker.walks(to=(x, y))
            way = -way
    return scene, camera, landed_s


def outcome(seed, people, lies_s, videos, models):
    """How long after the landing the faller had an alarm, and how many others did."""
    scene, camera, landed_s = concourse(seed, people, lies_s)
    if not (video := videos / f"crowd-{people}-{lies_s:g}-{seed}.mp4").exists():
        scene.write_video(camera, video.with_suffix(".part.mp4"), fps=8).rename(video)
    lying = scene.truth(camera, landed_s)[0].xyxy[None]
    alarms = [each for each in analyze(video, models) if each.severity >= SEVERITY_WARNING]
    theirs = [each for each in alarms if intersection(boxes(each.xyxy), lying).any()]
    delay_s = min((each.raised_s - landed_s for each in theirs), default=np.inf)
    return delay_s, len(alarms) - bool(theirs)


def main(
    first_seed: int = 0,
    scenes: int = 10,
    people: int = 20,
    lies_s: float = 13,
    videos: Path = Path("out/stories"),
) -> None:
    keep_libraries_to_one_thread()
    videos.mkdir(parents=True, exist_ok=True)
    models = Models(fetch())
    for seed in range(first_seed, first_seed + scenes):
        delay_s, others = outcome(seed, people, lies_s, videos, models)
        print(f"seed {seed}: alarm {delay_s:+.1f} s after the landing; {others} other alarms")


if __name__ == "__main__":
    typer.run(main)
