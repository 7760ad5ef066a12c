"""One camera's students, which of them watches, and the detector's side of teaching."""

import logging
from collections import deque
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from prometheus_client import Gauge

from floorwatch_common.errors import UserError
from floorwatch_common.geometry import Floats, Picture, boxes, size_wh
from floorwatch_common.lessons import STUDENT_FILES, version_of
from floorwatch_common.v1 import teaching_pb2 as teaching
from floorwatch_common.v1.observation_pb2 import URGENCY_SWEEP, Observation
from floorwatch_common.v1.teaching_pb2 import Standing, Tuition
from floorwatch_detector.detections import Detections
from floorwatch_detector.pupil import Pupil
from floorwatch_detector.sampler import Sampler
from floorwatch_detector.step import Step
from floorwatch_detector.student import Student
from floorwatch_detector.triage import Job
from floorwatch_detector.view import View

VIEW_EVERY_S = 1
CLOTHES_EVERY, OUTFITS_EVERY, PASSING_STEPS = 3, 12, 4  # Steps.
SIDE = 0.01  # Of the picture.
RETURN_AFTER_S = 3  # A view that was lost must be back for this long.

TAUGHT = Gauge("floorwatch_student_watching", "1 while a student watches the camera.", ["camera"])
log = logging.getLogger(__name__)


class Classroom:
    """A camera may have a student for the day and another for the night. `given` is the user's."""

    def __init__(self, camera_id: str, given: Student | None) -> None:
        self.sampler = Sampler(camera_id)
        self._passing: deque[Floats] = deque(maxlen=PASSING_STEPS)
        self._camera_id = camera_id
        self._given = [Pupil(given)] if given else []
        self._taught: dict[str, Pupil] = {}
        self._refused: set[str] = set()  # Reported as held, or they would be sent for ever.
        self._pupil: Pupil | None = None  # The one that knows the view.
        self._found: Detections | None = None
        self._viewed_s = self._strange_s = -np.inf
        self._checks = self._steps = 0

    @property
    def watcher(self) -> teaching.Watcher:
        if self._pupil and self._pupil.trusted:
            return teaching.WATCHER_STUDENT
        if self._pupil:
            return teaching.WATCHER_TEACHER_DISAGREES
        has_any = self._given or self._taught
        return teaching.WATCHER_TEACHER_NEW_VIEW if has_any else teaching.WATCHER_UNSPECIFIED

    @property
    def passing(self) -> Floats:
        """Those whose motion the student explains, now and a moment ago, as they go out of view."""
        return np.vstack([self._passing[0], self._passing[-1]])

    def answer(self, tuition: Tuition) -> Standing:
        if tuition.files:
            self._enrol(tuition.files)
        self._taught = {key: self._taught[key] for key in tuition.students if key in self._taught}
        return Standing(
            camera_id=self._camera_id,
            watcher=self.watcher,
            students=[*self._taught, *self._refused],
            agreement=self._pupil.agreement if self._pupil else 0,
            at_home=self._pupil.student.version if self._pupil else "",
            people=self.sampler.asked(tuition.wants_samples),
        )

    def watch(self, step: Step, picture: Picture, last_xyxy: Floats, moved: bool) -> None:
        """Adds whom the student sees. It is not asked while nothing moves and nobody is there."""
        time_s, self._found = step.observation.time_s, None
        if time_s - self._viewed_s >= VIEW_EVERY_S:
            self._choose(time_s, picture, last_xyxy)
        if self._pupil:
            self._pupil.see(time_s, picture, last_xyxy)
            if self._pupil.trusted and (moved or len(last_xyxy)):
                self._found = self._pupil.people()
                self._steps += 1
                step.spot(
                    self._found, self._steps % CLOTHES_EVERY == 1, self._steps % OUTFITS_EVERY == 1
                )
        self._passing.append(step.walkers if self._found is None else _passing(step, self._found))

    def strange(self, known_xyxy: Floats) -> Floats:
        """Where a body may lie: what differs from the taught view, or else the whole picture."""
        if self._pupil and self._pupil.trusted:
            return self._pupil.strange(known_xyxy)
        return np.array([[0.0, 0, 1, 1]])

    def checks(self, step: Step) -> Iterator[Job]:
        """The teacher's look round each of the people in turn, if it has not looked lately."""
        if self._pupil and step.tracks and self._pupil.is_due_a_check():
            self._checks += 1
            xyxy = list(step.tracks.values())[self._checks % len(step.tracks)]
            yield URGENCY_SWEEP, partial(step.search, xyxy[None])

    def mark(self, seen: Observation) -> None:
        if self._pupil and len(boxes(seen.detected.searched_xyxy)):
            found = self._pupil.people() if self._found is None else self._found
            self._pupil.compare(found, seen.detected)

    def _choose(self, time_s: float, picture: Picture, people_xyxy: Floats) -> None:
        pupils, self._viewed_s = [*self._given, *self._taught.values()], time_s
        view = View(picture) if pupils else None
        at_home = [each for each in pupils if view and each.view.is_still(view, people_xyxy)]
        if pupils and not at_home:
            self._strange_s = time_s
        settled = time_s - self._strange_s >= RETURN_AFTER_S
        self._pupil = max(at_home, key=lambda each: each.trusted) if at_home and settled else None
        TAUGHT.labels(self._camera_id).set(self.watcher == teaching.WATCHER_STUDENT)

    def _enrol(self, files: Mapping[str, bytes]) -> None:
        files = {name: files.get(name, b"") for name in STUDENT_FILES}
        try:
            with TemporaryDirectory() as folder:
                for name, content in files.items():
                    Path(folder, name).write_bytes(content)
                student = Student.load(Path(folder))
        except (UserError, OSError):
            log.warning("%s: its student cannot be loaded; the teacher watches", self._camera_id)
            self._refused.add(version_of(files))
        else:
            self._taught[student.version] = Pupil(student)


def _passing(step: Step, found: Detections) -> Floats:
    """The walkers, and those who are coming or going at the side, of whom less can be seen."""
    width, height = size_wh(found.xyxy * step.scale).T
    at_side = (found.xyxy[:, 0] < SIDE) | (found.xyxy[:, 2] > 1 - SIDE)
    return np.vstack([step.walkers, found.xyxy[at_side & (height > 2.5 * width)]])
