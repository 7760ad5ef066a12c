"""From a user's labelled set to a detector of its classes."""

import math
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import onnx
import torch
from pydantic import BaseModel

from floorwatch_common.geometry import Picture
from floorwatch_detector.detections import Detections
from floorwatch_detector.own import OwnDetector
from floorwatch_detector.planes import fitted, planes_of
from floorwatch_detector.student import people_in
from floorwatch_training import report
from floorwatch_training.export import FLOAT_FILE, WEIGHTS_FILE, as_onnx
from floorwatch_training.lesson import Lesson
from floorwatch_training.marking import mark
from floorwatch_training.network import Network

CARD_FILE, REPORT_FILE, PREVIOUS_FILE = "model.json", "report.html", "previous.onnx"
EVEN_SCORE = 0.5  # What the tracker asks of a class.
STEEPNESS = 3  # The head scores a good box about 0.7; the services expect 0.9 and more.
USABLE_F1 = 0.6
SHOWN = 12


class Trained(BaseModel):
    """What it takes to build the network again. A student's card has the same fields."""

    network: str
    width: float
    size_wh: tuple[int, int]
    classes: tuple[str, ...] = ("person",)


def finish(network: Network, name: str, lesson: Lesson, out: Path) -> dict[str, str]:
    """Writes the detector and its report, and gives the report's facts.

    It is marked as it will run: read from its file, and fed as a camera's picture would be.
    """
    _centre_scores(network, mark(_found_by(network, lesson), lesson.held_out).threshold)
    card = Trained(
        network=name, width=network.width, size_wh=lesson.size_wh, classes=lesson.classes
    )
    _write(network, card, lesson, out)
    detector = OwnDetector(out / FLOAT_FILE, "yolov8")
    found = [detector.things(each.picture) for each in lesson.held_out]
    facts = _facts(card, lesson, found)
    pictures = (
        report.drawn(each.picture, each.xyxy, boxes.xyxy[boxes.scores >= EVEN_SCORE])
        for each, boxes in zip(lesson.held_out, found[:SHOWN], strict=False)
    )
    report.write_page(out / REPORT_FILE, "A floorwatch detector", facts, pictures)
    return facts


def in_torch(network: Network) -> Callable[[Picture], list[Picture]]:
    """The network, taking bytes as an exported one does."""

    @torch.no_grad()
    def infer(planes: Picture) -> list[Picture]:
        return [network(torch.from_numpy(planes).permute(0, 3, 1, 2) / 255).numpy()]

    return infer


def _found_by(network: Network, lesson: Lesson) -> list[Detections]:
    planes = (fitted(planes_of(each.picture, None), lesson.size_wh) for each in lesson.held_out)
    return [people_in(each, in_torch(network)) for each in planes]


@torch.no_grad()
def _centre_scores(network: Network, threshold: float) -> None:
    """Moves the threshold that did best to a score of a half. The order of scores is kept."""
    for branch in network.head.classes:
        *_, weight, bias = branch.parameters()
        weight.mul_(STEEPNESS)
        bias.sub_(math.log(threshold / (1 - threshold))).mul_(STEEPNESS)


def _write(network: Network, card: Trained, lesson: Lesson, out: Path) -> None:
    model, draft = out / FLOAT_FILE, out / "draft.onnx"
    onnx.save(as_onnx(network, lesson), draft)
    if model.exists():
        model.replace(out / PREVIOUS_FILE)
    draft.replace(model)
    torch.save(network.state_dict(), out / WEIGHTS_FILE)
    (out / CARD_FILE).write_text(card.model_dump_json(indent=2), encoding="utf-8")


def _facts(card: Trained, lesson: Lesson, found: list[Detections]) -> dict[str, str]:
    marks, taught = mark(found, lesson.held_out), len(lesson.taught)
    facts = {
        "Network": f"{card.network} at width {card.width:g}, {card.size_wh[0]}x{card.size_wh[1]}",
        "Pictures": f"{taught} trained on, {len(lesson.held_out)} held out",
        "Precision, recall, mAP50": f"{marks.precision:.0%}, {marks.recall:.0%}, {marks.map50:.0%}",
    }
    counts = Counter(int(number) for each in lesson.held_out for number in each.classes)
    for number, name in enumerate(card.classes):
        alone = [each[each.kinds == number] for each in found]
        scored = mark(alone, lesson.held_out).map50 * len(counts)  # The other classes add 0.
        told = f"AP50 {scored:.0%} on {counts[number]} boxes" if counts[number] else "none held out"
        facts[f"Class {name}"] = told
    if marks.f1 < USABLE_F1:
        facts["Beware"] = "it is often wrong; label more pictures, or train for more --steps"
    return facts
