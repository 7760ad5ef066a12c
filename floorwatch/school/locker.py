"""What is kept on disk for one camera: pictures to teach from, and its students."""

import hashlib
import shutil
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from floorwatch_common.errors import UserError
from floorwatch_common.lessons import RUN, student_files, version_of
from floorwatch_common.v1.teaching_pb2 import Sample
from floorwatch_media.masks import Masks, as_jpeg, painted

MAX_STUDENTS = 3  # Say for the day, the night and the snow.


def locker_name(camera_id: str, masks: Masks) -> str:
    """Other masks make another locker, so nothing outlasts the masks that it was taken under."""
    return hashlib.sha256(repr((camera_id, sorted(masks))).encode()).hexdigest()[:24]


class Locker:
    def __init__(self, folder: Path, masks: Masks = frozenset()) -> None:
        self.folder, self._masks = folder, masks
        self.lesson = folder / "lesson"  # All that is made from the pictures is in here too.
        self.work, self.graduate = self.lesson / "work", self.lesson / "student"
        self._pictures, self._students = self.lesson / "pictures", folder / "students"

    def keep(self, sample: Sample) -> None:
        jpeg = sample.jpeg
        if self._masks:
            picture = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
            if picture is None:
                return
            jpeg = as_jpeg(painted(picture, self._masks))
        self._pictures.mkdir(parents=True, exist_ok=True)
        draft = self._pictures / "draft"
        draft.write_bytes(jpeg)
        draft.replace(self._pictures / f"{sample.run_s:.3f}_{sample.time_s:.3f}.jpg")

    def runs(self) -> list[list[tuple[float, Path]]]:
        """The whole ones, oldest first, with the time of each picture."""
        runs = defaultdict(list)
        for path in self._pictures.glob("*.jpg"):
            run_s, time_s = map(float, path.stem.split("_"))
            runs[run_s].append((time_s, path))
        return [sorted(run) for _, run in sorted(runs.items()) if len(run) == RUN]

    def expire(self, before_s: float) -> None:
        for path in self._pictures.glob("*"):
            if path.stat().st_mtime < before_s:
                path.unlink()

    def erase_lesson(self) -> None:
        shutil.rmtree(self.lesson, ignore_errors=True)

    def students(self) -> dict[str, Path]:
        """By version, newest first. One that is damaged is left out."""
        students = {}
        for folder in self._student_folders():
            with suppress(UserError):
                if folder.name == version_of(student_files(folder)):
                    students[folder.name] = folder
        return students

    def admit_graduate(self, in_place_of: str = "") -> None:
        kept = [each for each in self.students().values() if each.name != in_place_of]
        for folder in set(self._student_folders()) - set(kept[: MAX_STUDENTS - 1]):
            shutil.rmtree(folder)
        self._students.mkdir(exist_ok=True)
        folder = self._students / version_of(student_files(self.graduate))
        shutil.rmtree(folder, ignore_errors=True)
        self.graduate.replace(folder)

    def _student_folders(self) -> list[Path]:
        return sorted(self._students.glob("*"), key=lambda each: -each.stat().st_mtime)
