"""From pictures to a student's folder: label, clean, train, quantise and mark."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from floorwatch_common.errors import UserError
from floorwatch_common.geometry import size_wh
from floorwatch_common.lessons import BACKGROUND_FILE, CARD_FILE, NETWORK_FILE, RUN
from floorwatch_detector.crop import resized
from floorwatch_detector.detections import Detections, Teacher
from floorwatch_detector.planes import planes_of
from floorwatch_detector.remembering import Remembering
from floorwatch_detector.runtime import Network
from floorwatch_detector.student import MIN_AGREEMENT, Card, people_in
from floorwatch_training import report
from floorwatch_training.augment import earlier_tracks
from floorwatch_training.designs import DESIGNS
from floorwatch_training.export import export
from floorwatch_training.lesson import Lesson
from floorwatch_training.marking import mark
from floorwatch_training.teaching import labelling
from floorwatch_training.teaching.album import Photo
from floorwatch_training.teaching.cleaning import SURE, cleaned
from floorwatch_training.teaching.fallen import fallen
from floorwatch_training.trainer import Course, train

Progress = Callable[[float], object]  # Hears what share of the work is done.

REPORT_FILE = "report.html"
MIN_PICTURES, MIN_PEOPLE = 4 * RUN, 8
SMALL_PERSON_PX = 44  # Pictures are shrunk until one person in five is shorter than this.
MIN_SIDE_PX, MAX_SIDE_PX, SIDE_STEP_PX = 192, 640, 64
HOLD_OUT_EVERY = 8  # Runs.
LABELLING_SHARE = 0.25  # Of the work.
SHOWN = 8


def lesson_of(
    photos: Sequence[Photo], teacher: Teacher, work: Path, progress: Progress = lambda _: None
) -> Lesson:
    """The teacher's labels are kept in `work`."""
    if len(photos) < MIN_PICTURES:
        raise UserError("the footage is too short to teach from: give a minute or more")
    found = []
    for photo in photos:
        found.append(labelling.people_in(photo, teacher, work))
        progress(LABELLING_SHARE * len(found) / len(photos))
    size = _size_for(found, photos[0].picture().shape[1::-1])
    labelled = cleaned(
        [resized(photo.picture(), *size) for photo in photos],
        [photo.time_s for photo in photos],
        [replace(each, xyxy=each.xyxy * np.tile(size, 2)) for each in found],
    )
    held = [index // RUN % HOLD_OUT_EVERY == 2 for index in range(len(labelled))]
    taught = [each for each, out in zip(labelled, held, strict=True) if not out]
    held_out = [each for each, out in zip(labelled, held, strict=True) if out]
    return Lesson(taught, held_out, ("person",), size, fallen(taught, np.random.default_rng(0)))


def teach(
    lesson: Lesson, course: Course, out: Path, work: Path, progress: Progress = lambda _: None
) -> Card:
    """Writes a student to `out`. It is marked as it will run, in 8 bits."""
    done = iter(np.linspace(LABELLING_SHARE, 0.97, course.length))
    network = train(lesson, course, work / "checkpoint.pt", lambda: progress(next(done)))
    (out / CARD_FILE).unlink(missing_ok=True)  # It is no student until it is whole again.
    export(network, lesson, out)
    marks = mark(_found(lesson, out, course.design.history), lesson.held_out)
    card = Card(
        network=next((name for name, each in DESIGNS.items() if each == course.design), "own"),
        width=network.width,
        steps=course.length,
        history=course.design.history,
        size_wh=lesson.size_wh,
        threshold=marks.threshold,
        agreement=marks.f1,
        precision=marks.precision,
        recall=marks.recall,
        map50=marks.map50,
    )
    assert lesson.taught[0].background is not None
    (out / BACKGROUND_FILE).write_bytes(cv2.imencode(".jpg", lesson.taught[0].background)[1].data)
    (out / CARD_FILE).write_text(card.model_dump_json(indent=2), encoding="utf-8")
    progress(1)
    return card


def write_report(lesson: Lesson, card: Card, out: Path) -> None:
    pairs = list(zip(lesson.held_out, _found(lesson, out, card.history), strict=True))
    pictures = (
        report.drawn(each.picture, each.xyxy, found.xyxy[found.scores >= card.threshold])
        for each, found in pairs[:: max(len(pairs) // SHOWN, 1)]
    )
    report.write_page(out / REPORT_FILE, "A floorwatch student", facts(lesson, card), pictures)


def facts(lesson: Lesson, card: Card) -> dict[str, str]:
    people = sum(len(each.xyxy) for each in lesson.taught)
    verdict = "it takes over at once"
    if card.agreement < MIN_AGREEMENT:
        verdict = f"under {MIN_AGREEMENT:.0%}, so the teacher stays until it does better at work"
    return {
        "Network": f"{card.network}, {card.size_wh[0]}x{card.size_wh[1]}, {card.steps} steps",
        "Taught on": f"{people} people in {len(lesson.taught)} pictures, labelled by the teacher",
        "Held out": f"{len(lesson.held_out)} pictures",
        "Precision, recall, mAP50": f"{card.precision:.0%}, {card.recall:.0%}, {card.map50:.0%}",
        "Agreement (F1)": f"{card.agreement:.0%}: {verdict}",
    }


def _found(lesson: Lesson, folder: Path, history: int) -> list[Detections]:
    network, random = Network(folder / NETWORK_FILE), np.random.default_rng(0)
    return [
        people_in(
            planes_of(each.picture, each.background, earlier_tracks(each, history, random)),
            Remembering(network),
        )
        for each in lesson.held_out
    ]


def _size_for(found: Sequence[Detections], picture_wh: Sequence[int]) -> tuple[int, int]:
    """No more pixels than the people in this view need, since each costs time at every step."""
    people = Detections.joined(found)
    lengths = (size_wh(people.xyxy[people.scores >= SURE]) * picture_wh).max(axis=1)
    if len(lengths) < MIN_PEOPLE:
        raise UserError("the footage shows too few people to teach from: give a busier stretch")
    side = max(picture_wh) * SMALL_PERSON_PX / np.percentile(lengths, 20)
    size = np.divide(picture_wh, max(picture_wh)) * np.clip(side, MIN_SIDE_PX, MAX_SIDE_PX)
    width, height = np.maximum(np.round(size / SIDE_STEP_PX), 1).astype(int) * SIDE_STEP_PX
    return int(width), int(height)
