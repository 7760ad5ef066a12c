"""The tracker beside roboflow's BoT-SORT on MOT17's validation half, scored by TrackEval.

Both get the same detections and no pictures, and run online with their default settings.
"""

import contextlib
import io
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import supervision
import trackeval
from rich.console import Console
from rich.table import Table
from trackers import BoTSORTTracker

from benchmarks import CORPUS
from floorwatch.mot import mot_row, read_detections, read_frame_rate
from floorwatch_common.geometry import Floats
from floorwatch_tracker.identities import Identities, Ids

SEQUENCES = CORPUS / "tracking" / "mot17-val"

Frames = list[tuple[Floats, Floats]]
Tracks = tuple[Ids, Floats, Floats]
Tracker = Callable[[Frames, float], tuple[list[Tracks], float]]  # Also gives its CPU seconds.


def ours(frames: Frames, frame_rate: float) -> tuple[list[Tracks], float]:
    identities = Identities()
    start_s = time.process_time()
    tracks = [identities.update(index / frame_rate, *frame) for index, frame in enumerate(frames)]
    return tracks, time.process_time() - start_s


def peer(frames: Frames, frame_rate: float) -> tuple[list[Tracks], float]:
    tracker = BoTSORTTracker(frame_rate=frame_rate, enable_cmc=False)  # It needs pictures.
    detections = [supervision.Detections(xyxy, confidence=scores) for xyxy, scores in frames]
    start_s = time.process_time()
    results = [tracker.update(frame) for frame in detections]
    cpu_s = time.process_time() - start_s
    named = [result[result.tracker_id >= 0] for result in results]
    return [(each.tracker_id + 1, each.xyxy, each.confidence) for each in named], cpu_s


TRACKERS: dict[str, Tracker] = {"floorwatch": ours, "trackers BoT-SORT": peer}


@dataclass
class Cost:
    cpu_s: float = 0.0
    frames: int = 0


def rows(tracks: list[Tracks]) -> Iterator[str]:
    for frame, columns in enumerate(tracks, 1):
        yield from (f"{mot_row(frame, *track)}\n" for track in zip(*columns, strict=True))


def track_all(sequences: list[Path], folder: Path) -> dict[str, Cost]:
    """The trackers take turns on each sequence, so that a change in load falls on both."""
    costs = {name: Cost() for name in TRACKERS}
    for sequence in sequences:
        detections = read_detections(sequence / "det" / "det.txt")
        nothing = np.zeros((0, 4)), np.zeros(0)
        frames = [detections.get(frame, nothing) for frame in range(1, max(detections) + 1)]
        for name, tracker in TRACKERS.items():
            tracks, cpu_s = tracker(frames, read_frame_rate(sequence / "seqinfo.ini"))
            costs[name].cpu_s += cpu_s
            costs[name].frames += len(frames)
            (folder / name).mkdir(exist_ok=True)
            (folder / name / f"{sequence.name}.txt").write_text("".join(rows(tracks)))
    return costs


def score(sequences: list[Path], folder: Path, name: str) -> list[str]:
    """HOTA, IDF1, MOTA and identity switches over all the sequences."""
    dataset = {
        "GT_FOLDER": str(SEQUENCES),
        "TRACKERS_FOLDER": str(folder),
        "TRACKERS_TO_EVAL": [name],
        "TRACKER_SUB_FOLDER": "",
        "SKIP_SPLIT_FOL": True,
        "SEQ_INFO": dict.fromkeys(sequence.name for sequence in sequences),
    }
    evaluator = {"PLOT_CURVES": False, "LOG_ON_ERROR": None}
    with contextlib.redirect_stdout(io.StringIO()):
        results, _ = trackeval.Evaluator(evaluator).evaluate(
            [trackeval.datasets.MotChallenge2DBox(dataset)],
            [trackeval.metrics.HOTA(), trackeval.metrics.Identity(), trackeval.metrics.CLEAR()],
        )
    total = results["MotChallenge2DBox"][name]["COMBINED_SEQ"]["pedestrian"]
    shares = total["HOTA"]["HOTA"].mean(), total["Identity"]["IDF1"], total["CLEAR"]["MOTA"]
    return [*(f"{100 * share:.1f}" for share in shares), str(total["CLEAR"]["IDSW"])]


def main() -> None:
    if not SEQUENCES.is_dir():
        raise SystemExit(f"no {SEQUENCES}: set FLOORWATCH_CORPUS to the corpus folder")
    sequences = sorted(SEQUENCES.iterdir())
    table = Table("Tracker", "HOTA", "IDF1", "MOTA", "Switches", "CPU ms a frame", "Of the peer's")
    with tempfile.TemporaryDirectory() as folder:
        costs = track_all(sequences, Path(folder))
        *_, peer_cost = costs.values()
        for name, cost in costs.items():
            times = f"{1000 * cost.cpu_s / cost.frames:.2f}", f"{cost.cpu_s / peer_cost.cpu_s:.2f}"
            table.add_row(name, *score(sequences, Path(folder), name), *times)
    Console(width=100).print(table)


if __name__ == "__main__":
    main()
