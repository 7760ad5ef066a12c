"""PETS09: taught on its first 400 frames with no human labels, and scored on the rest."""

import subprocess
import time
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
from google.protobuf.message import Message

from benchmarks import CORPUS
from benchmarks.views.scores import Moment, identity_scores
from floorwatch.analysis import analyze
from floorwatch_common.geometry import Floats, boxes, iou
from floorwatch_common.site import Site
from floorwatch_common.teaching_settings import Teaching
from floorwatch_common.v1.observation_pb2 import Observation
from floorwatch_common.v1.track_pb2 import People
from floorwatch_detector.cache import fetch
from floorwatch_detector.detections import Detections
from floorwatch_detector.models import Models
from floorwatch_ingest.recording import Recording
from floorwatch_training.lesson import Labelled, Lesson
from floorwatch_training.marking import mark
from floorwatch_training.teaching import album, course

FOLDER = CORPUS / "tracking" / "pets09"
TAUGHT, FRAMES, FPS = 400, 795, 7
SCALE = np.array([768, 576] * 2)

Rows = dict[int, Floats]  # Id and box, by frame of the second part, from 0.


@dataclass(frozen=True)
class Scores:
    mota: float
    idf1: float
    map50: float  # Of the student's own boxes.
    cpu_s: float  # Of the whole pipeline, from the file to incidents.
    switches: int
    alarms: int


@cache
def models() -> Models:
    return Models(fetch())


def lesson(work: Path) -> Lesson:
    """The teacher's labels are kept in `work`."""
    with Recording(FOLDER / "view1.mp4", "") as recording:
        photos = album.varied(album.runs_of(islice(recording.frames(), TAUGHT), frozenset()))
    return course.lesson_of(photos, models().teacher, work)


def second_part(work: Path) -> Path:
    """Frames 401 on, as they were encoded: the first is a key frame."""
    path = work / "rest.mp4"
    if not path.exists():
        source = "-ss", f"{TAUGHT / FPS:.6f}", "-i", FOLDER / "view1.mp4"
        subprocess.run(["ffmpeg", "-v", "error", *source, "-c", "copy", path], check=True)
    return path


def truth() -> Rows:
    table = np.loadtxt(FOLDER / "gt.txt", delimiter=",")
    table[:, 4:6] += table[:, 2:4]
    return {n: table[table[:, 0] == TAUGHT + 1 + n, 1:6] for n in range(FRAMES - TAUGHT)}


def score(student: Path | None, work: Path) -> Scores:
    """The rows are those that `analyze --mot` writes. Loading the models is not timed."""
    video, heard = second_part(work), []
    site = Site(teaching=Teaching(student=student))
    if student:
        models().student(student)

    def hear(message: Message) -> None:
        if isinstance(message, People | Observation):
            heard.append(message)

    loaded, start_s = models(), time.process_time()
    incidents = analyze(video, loaded, site, hear)
    cpu_s = time.process_time() - start_s
    rows: Rows = defaultdict(lambda: np.empty((0, 5)))
    spotted, true = [], truth()
    for message in heard:
        if isinstance(message, People):
            people = [[each.id, *each.views[0].xyxy * SCALE] for each in message.people]
            rows[round(message.time_s * FPS)] = np.reshape(people, (-1, 5))
        else:
            xyxy, scores = boxes(message.spotted.xyxy) * SCALE, np.array(message.spotted.scores)
            spotted.append(Detections(xyxy, scores, np.zeros(len(xyxy), int)))
    labels = [Labelled(np.empty(0), r[:, 1:], np.zeros(len(r), int)) for r in true.values()]
    found, map50 = identity_scores(_moments(true, rows), 0.5), 100 * mark(spotted, labels).map50
    alarms = sum(incident.severity > 1 for incident in incidents)
    return Scores(found["MOTA"], found["IDF1"], map50, cpu_s, int(found["switches"]), alarms)


def _moments(true: Rows, found: Rows) -> list[Moment]:
    return [(true[n][:, 0], found[n][:, 0], iou(true[n][:, 1:], found[n][:, 1:])) for n in true]
