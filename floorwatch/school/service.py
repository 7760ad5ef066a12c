"""Teaches every camera that sees people: busiest first, and one at a time."""

import logging
import shutil
from collections.abc import Iterator
from math import inf
from pathlib import Path

from floorwatch.cores import usable_cores
from floorwatch.school.enrolment import Enrolment
from floorwatch.school.locker import Locker, locker_name
from floorwatch.school.tutor import Brief, Tutor
from floorwatch_common.errors import UserError
from floorwatch_common.runner import Service
from floorwatch_common.site import Site
from floorwatch_common.v1.site_pb2 import SiteDocument
from floorwatch_common.v1.teaching_pb2 import Sample, Schooling, Standing, Tuition
from floorwatch_media.masks import Privacy

FOLDER = "teaching"  # In the data folder.
ROUND_S = 5
RUNS = 50  # Of pictures, from which the most varied are taught.
COLLECTING_AT_ONCE = 8
KEEP_HOURS = 24  # At most: less where false alarms' clips are kept for less.

log = logging.getLogger(__name__)


class School(Service):
    """With fewer `runs` or `steps` than usual, a student comes sooner and is worse."""

    consumes = (Standing, Sample, SiteDocument)

    def __init__(
        self, data_dir: Path, site: Site, runs: int = RUNS, steps: int | None = None
    ) -> None:
        self._folder, self._site, self._runs, self._steps = data_dir / FOLDER, site, runs, steps
        self._privacy = Privacy(lambda: self._site)
        self._enrolled: dict[str, Enrolment] = {}
        self._collecting: list[Enrolment] = []
        self._lesson: tuple[Enrolment, Tutor] | None = None
        self._now_s = self._round_s = self._warned_s = -inf

    def handle(self, message: Standing | Sample | SiteDocument) -> tuple[()]:
        if isinstance(message, SiteDocument):
            self._site, self._round_s = Site.from_document(message), -inf
            self._collecting = []  # Until the masks have been looked at again.
        elif camera := self._enrolled.get(message.camera_id):
            if isinstance(message, Standing):
                camera.hear(message, self._now_s)
            elif camera in self._collecting:
                try:
                    camera.locker.keep(message)
                except OSError as error:
                    self._complain(error)
        return ()

    def tick(self, now_s: float) -> Iterator[Tuition | Schooling]:
        self._now_s = now_s
        if now_s - self._round_s >= ROUND_S:
            self._round_s = now_s
            try:
                self._enrol()
                self._plan()
                yield from self._tell()
            except (OSError, UserError) as error:
                self._complain(error)

    def close(self) -> None:
        """The lesson carries on at the next start."""
        if self._lesson:
            self._lesson[1].dismiss()
            self._lesson = None

    def _enrol(self) -> None:
        """What belongs to no camera of the site, under its present masks, is erased."""
        before, self._enrolled = self._enrolled, {}
        for camera in self._site.cameras if self._site.teaching.enabled else []:
            masks = self._privacy.masks(camera.id)
            folder, known = self._folder / locker_name(camera.id, masks), before.get(camera.id)
            if not known or known.locker.folder != folder:
                known = Enrolment(camera.id, Locker(folder, masks), self._runs)
            self._enrolled[camera.id] = known
        if self._lesson and self._lesson[0] not in self._enrolled.values():
            self.close()
        lockers = {each.locker.folder for each in self._enrolled.values()}
        for folder in set(self._folder.glob("*")) - lockers:
            shutil.rmtree(folder, ignore_errors=True)

    def _plan(self) -> None:
        if self._lesson and self._lesson[1].is_done:
            self._finish(*self._lesson)
        keep_s = 3600 * min(KEEP_HOURS, self._site.storage.keep_false_hours)
        learning = self._lesson[0] if self._lesson else None
        for camera in self._enrolled.values():
            if camera.is_taught and camera is not learning:
                camera.locker.erase_lesson()
            camera.locker.expire(self._now_s - keep_s)
            camera.runs = len(camera.locker.runs())
        needy = [each for each in self._enrolled.values() if each.needs_teaching(self._now_s)]
        needy = sorted((each for each in needy if each is not learning), key=lambda e: -e.busyness)
        self._collecting = [each for each in needy[:COLLECTING_AT_ONCE] if each.runs < self._runs]
        ready = next((each for each in needy if each.runs >= self._runs), None)
        if self._collecting:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if ready and not learning:
            brief = Brief(
                locker=ready.locker.folder,
                cores=self._site.teaching.share * usable_cores(),
                detector=self._site.detector,
                steps=self._steps,
            )
            self._lesson = ready, Tutor(ready.locker, brief)

    def _finish(self, camera: Enrolment, tutor: Tutor) -> None:
        self.close()
        if failure := tutor.failure():
            log.warning("%s could not be taught: %s", camera.camera_id, failure)
        else:
            camera.locker.admit_graduate(in_place_of=camera.standing.at_home)
        camera.end_lesson(failure, self._now_s)

    def _tell(self) -> Iterator[Tuition | Schooling]:
        for camera_id in (camera.id for camera in self._site.cameras):
            if camera := self._enrolled.get(camera_id):
                yield camera.tuition(self._now_s, camera in self._collecting)
                lesson = self._lesson if self._lesson and self._lesson[0] is camera else None
                yield camera.schooling(self._now_s, lesson[1].progress if lesson else None)
            else:
                yield Tuition(camera_id=camera_id)
                yield Schooling(camera_id=camera_id, state="off")

    def _complain(self, error: Exception) -> None:
        """A full disk must not count against the watch's health."""
        if self._now_s - self._warned_s > 3600:
            self._warned_s = self._now_s
            log.warning("teaching cannot use %s: %s", self._folder, error)
