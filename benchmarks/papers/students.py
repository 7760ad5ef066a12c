"""Students of PETS09, each taught once and kept in the benchmark's folder."""

import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import torch

from benchmarks.taught import pets
from floorwatch_common.lessons import BACKGROUND_FILE, CARD_FILE
from floorwatch_detector.student import Card
from floorwatch_training.designs import DESIGNS
from floorwatch_training.export import WEIGHTS_FILE, export
from floorwatch_training.lesson import Lesson
from floorwatch_training.network import Network
from floorwatch_training.teaching.course import teach
from floorwatch_training.trainer import Course

COST_FILE = "teaching-cpu-s.txt"
STEPS = {  # Each takes about as long as the default student's.
    "small": 1500,
    "lpcf-yolo": 700,
    "yolo-sgcf": 400,
    "md-aoda": 500,
    "yolox-cfa": 350,
    "yolox": 350,
    "spiking-yolov3": 500,
}


@dataclass
class Students:
    work: Path

    @cached_property
    def lesson(self) -> Lesson:
        return pets.lesson(self.work)

    def taught(self, name: str) -> Path:
        folder = self.work / name
        if not (folder / COST_FILE).exists():
            folder.mkdir(exist_ok=True)
            lesson, start_s = self.lesson, time.process_time()
            teach(lesson, Course(DESIGNS[name], steps=STEPS[name]), folder, folder)
            (folder / COST_FILE).write_text(f"{time.process_time() - start_s:.0f}")
        return folder

    def teaching_cpu_s(self, name: str) -> int:
        return int((self.taught(name) / COST_FILE).read_text())

    def network(self, name: str, weights_of: str | None = None) -> Network:
        network = Network(DESIGNS[name], self.lesson.channels, classes=1)
        network.load_state_dict(torch.load(self.taught(weights_of or name) / WEIGHTS_FILE))
        return network.eval()

    def borrowing(self, name: str, weights_of: str) -> Path:
        """Another student's weights, run with this design's history."""
        source, folder = self.taught(weights_of), self.work / f"{weights_of}-as-{name}"
        if not (folder / CARD_FILE).exists():
            export(self.network(name, weights_of), self.lesson, folder)
            (folder / BACKGROUND_FILE).write_bytes((source / BACKGROUND_FILE).read_bytes())
            card = Card.model_validate_json((source / CARD_FILE).read_bytes())
            card.network, card.history = name, DESIGNS[name].history
            (folder / CARD_FILE).write_text(card.model_dump_json())
        return folder
