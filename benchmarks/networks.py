"""The papers' networks beside the default student: taught on PETS09's first 400 frames, and scored
on the rest. Students are kept in --work, so a run that is cut short carries on.
"""

import argparse
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import torch
from rich.console import Console
from rich.table import Table
from threadpoolctl import threadpool_limits

from benchmarks.papers import displacement, spikes
from benchmarks.papers.sizes import PAPERS, full_size
from benchmarks.papers.students import STEPS, Students
from benchmarks.taught import pets
from floorwatch_detector.learned_displacement import LearnedDisplacement
from floorwatch_training.designs import DESIGNS
from floorwatch_training.tracing import DISPLACEMENT_FILE

SCORES = ("mAP50", "MOTA", "IDF1", "Switches", "CPU ms a frame")


def sizes(_: Students) -> Iterator[Iterable[str]]:
    yield "At width 1", "M parameters", "The paper's", "GFLOPs at 640", "The paper's"
    for name in STEPS:
        (parameters, gflops), given = full_size(name), PAPERS.get(name, ("", ""))
        yield name, f"{parameters:.2f}", str(given[0]), f"{gflops:.1f}", str(given[1])


def tracking(students: Students) -> Iterator[Iterable[str]]:
    yield "Network", "Width", "Steps", "CPU s to teach", *SCORES
    for name, steps in STEPS.items():
        taught = f"{DESIGNS[name].width:g}", str(steps), str(students.teaching_cpu_s(name))
        yield name, *taught, *_scores(students.taught(name), students.work)


def history(students: Students) -> Iterator[Iterable[str]]:
    """The first table has 0 and 5 frames."""
    yield "The weights of yolox-cfa, run as", *SCORES
    for name in "yolox-cfa-3", "yolox-cfa-7":
        yield name, *_scores(students.borrowing(name, "yolox-cfa"), students.work)


def boxes(students: Students) -> Iterator[Iterable[str]]:
    yield "A true box, one frame on", "Mean IoU", "Under 0.5", "CPU ms a box"
    yield from displacement.compare(students.taught("yolox-cfa") / DISPLACEMENT_FILE, students.work)


def siamese(students: Students) -> Iterator[Iterable[str]]:
    """The first table has the same student with optical flow."""
    yield "With the Siamese predictor", *SCORES
    folder = students.taught("yolox-cfa")
    pets.models().displacement = LearnedDisplacement(folder / DISPLACEMENT_FILE)
    yield "yolox-cfa", *_scores(folder, students.work)
    pets.models().displacement = None


def spiking(students: Students) -> Iterator[Iterable[str]]:
    yield "Time steps", "mAP50", "M spikes a picture", "Firing rate"
    yield from spikes.by_time_steps(students.network("spiking-yolov3"), students.lesson)


TABLES = {each.__name__: each for each in (sizes, tracking, history, boxes, siamese, spiking)}


def _scores(student: Path, work: Path) -> list[str]:
    scores = pets.score(student, work)
    cpu_ms = 1000 * scores.cpu_s / (pets.FRAMES - pets.TAUGHT)
    shares = (f"{each:.1f}" for each in (scores.map50, scores.mota, scores.idf1))
    return [*shares, str(scores.switches), f"{cpu_ms:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=TABLES, default=TABLES)
    parser.add_argument("--work", type=Path, help="a folder to keep the students in")
    options = parser.parse_args()
    if not pets.FOLDER.is_dir():
        raise SystemExit(f"no {pets.FOLDER}: set FLOORWATCH_CORPUS to the corpus folder")
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        students = Students(options.work or Path(scratch))
        students.work.mkdir(parents=True, exist_ok=True)
        for name in options.only:
            headings, *rows = TABLES[name](students)
            table = Table(*headings)
            for row in rows:
                table.add_row(*row)
            Console(width=120).print(table)


if __name__ == "__main__":
    main()
