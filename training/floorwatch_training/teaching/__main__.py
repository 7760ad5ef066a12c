"""One lesson in the background, from a locker's pictures, within a share of the machine."""

import os
import sys
import threading
import time
from pathlib import Path

from floorwatch.cores import keep_libraries_to_one_thread
from floorwatch_common.errors import UserError


class Pace:
    """Hears of progress, notes it, and rests for as long as keeps the process within its cores."""

    def __init__(self, cores: float, path: Path) -> None:
        self._cores, self._path = cores, path
        self._began_s = time.monotonic()

    def __call__(self, progress: float) -> None:
        self._path.write_text(f"{progress:.3f}")
        time.sleep(max(self._began_s + time.process_time() / self._cores - time.monotonic(), 0))


def main(brief_json: str) -> None:
    from floorwatch.school.locker import Locker
    from floorwatch.school.tutor import PROGRESS_FILE, Brief
    from floorwatch_detector.cache import fetch
    from floorwatch_detector.models import Models
    from floorwatch_detector.student import MIN_AGREEMENT
    from floorwatch_training.designs import DEFAULT, DESIGNS
    from floorwatch_training.teaching import album, course
    from floorwatch_training.trainer import Course

    brief = Brief.model_validate_json(brief_json)
    locker = Locker(brief.locker)
    pace = Pace(brief.cores, locker.work / PROGRESS_FILE)
    photos = album.varied(
        [(at_s, album.Photo(at_s, path.read_bytes()).picture()) for at_s, path in run]
        for run in locker.runs()
    )
    lesson = course.lesson_of(photos, Models(fetch(), brief.detector).teacher, locker.work, pace)
    plan = Course(DESIGNS[DEFAULT], steps=brief.steps)
    card = course.teach(lesson, plan, locker.graduate, locker.work, pace)
    if card.agreement < MIN_AGREEMENT:
        raise UserError(f"its student agreed with the teacher on only {card.agreement:.0%}")


def _end_with_the_school() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    keep_libraries_to_one_thread()
    threading.Thread(target=_end_with_the_school, daemon=True).start()
    try:
        main(sys.argv[1])
    except UserError as error:
        sys.exit(str(error))
