"""Where one camera stands in its teaching."""

from dataclasses import dataclass, field
from math import inf

from floorwatch.school.locker import Locker
from floorwatch_common.lessons import student_files
from floorwatch_common.v1 import teaching_pb2 as teaching
from floorwatch_common.v1.teaching_pb2 import Schooling, Standing, Tuition

SILENT_S = 30  # Then what its detector last said is no longer believed.
BUSY_OVER = 24  # Standings.
FIRST_PAUSE_S, LONGEST_PAUSE_S = 300, 86_400  # After a lesson. It doubles while they do not last.
LASTING_S = 3600
SETTLE_S = 30  # For a detector to try the students that it has, before another is begun.

CAUSES = {
    teaching.WATCHER_TEACHER_NEW_VIEW: "the view or the light has changed",
    teaching.WATCHER_TEACHER_DISAGREES: "the student and the teacher disagree",
}


@dataclass(eq=False)
class Enrolment:
    camera_id: str
    locker: Locker
    runs_needed: int
    standing: Standing = field(default_factory=Standing)
    busyness: float = 0
    failure: str = ""
    _heard_s: float = -inf
    _untaught_s: float = inf  # Since when the teacher has watched.
    _ended_s: float = -inf
    _pause_s: float = 0

    def __post_init__(self) -> None:
        self.students, self.runs = self.locker.students(), len(self.locker.runs())

    @property
    def is_taught(self) -> bool:
        return self.standing.watcher == teaching.WATCHER_STUDENT

    def hear(self, standing: Standing, now_s: float) -> None:
        self.standing, self._heard_s = standing, now_s
        self.busyness += (standing.people - self.busyness) / BUSY_OVER
        self._untaught_s = inf if self.is_taught else min(self._untaught_s, now_s)

    def needs_teaching(self, now_s: float) -> bool:
        settled = now_s - self._untaught_s >= (SETTLE_S if self.students else 0)
        rested = now_s - self._ended_s >= self._pause_s
        return settled and rested and now_s - self._heard_s < SILENT_S

    def end_lesson(self, failure: str, now_s: float) -> None:
        self.locker.erase_lesson()
        lasted = now_s - self._ended_s > self._pause_s + LASTING_S and not failure
        self._pause_s = min(max(0 if lasted else 2 * self._pause_s, FIRST_PAUSE_S), LONGEST_PAUSE_S)
        self.failure, self._ended_s = failure, now_s
        self.students, self.runs = self.locker.students(), 0

    def tuition(self, now_s: float, wants_samples: bool) -> Tuition:
        """With a student that the detector lacks, so that it reaches whichever replica asks."""
        lacking = [each for key, each in self.students.items() if key not in self.standing.students]
        listens = now_s - self._heard_s < SILENT_S
        return Tuition(
            camera_id=self.camera_id,
            wants_samples=wants_samples,
            students=self.students,
            files=student_files(lacking[0]) if lacking and listens else None,
        )

    def schooling(self, now_s: float, learnt: float | None) -> Schooling:
        cause = self.failure or CAUSES.get(self.standing.watcher, "")
        told = Schooling(camera_id=self.camera_id, state="idle", cause=cause)
        if self.is_taught:
            told.state, told.cause, told.agreement = "taught", "", self.standing.agreement
        elif learnt is not None:
            told.state, told.progress = "learning", learnt
        elif self.runs and self.needs_teaching(now_s):
            told.progress = min(self.runs / self.runs_needed, 1)
            told.state = "collecting" if told.progress < 1 else "waiting"
        return told
