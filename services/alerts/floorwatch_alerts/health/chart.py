"""One camera's symptoms, and which of them have lasted long enough to be faults."""

from collections.abc import Collection
from dataclasses import dataclass
from math import inf

from floorwatch_alerts.health.words import (
    BLINDING,
    BLURRED,
    COVERED,
    DAMAGED,
    FROZEN,
    MOVED,
    OVERLOADED,
    SIGNAL_LOST,
    WORDS,
    blinding,
    name_of,
)
from floorwatch_common.v1.health_pb2 import CameraFault, Signal, Vitals
from floorwatch_common.v1.track_pb2 import People

SILENT_S = 4.0  # Without a step. An idle camera takes one every 2 s.
LATE_S = 3.0  # From the lens to here.
# How long a symptom must last. The other faults are slow to be seen in the first place.
RAISE_S = {SIGNAL_LOST: 8 - SILENT_S, DAMAGED: 3.0, COVERED: 5.0, BLURRED: 7.0, OVERLOADED: 10.0}
# How long it must be gone. After a restart it takes 10 s to see that a picture is still frozen.
END_S = {FROZEN: 12.0, OVERLOADED: 30.0}
USUAL_END_S = 3.0
RELAPSE_S, END_AFTER_RELAPSE_S = 600.0, 120.0  # So a camera that comes and goes is one alarm.


@dataclass
class Course:
    """Of one kind of fault."""

    since_s: float | None = None  # When the symptom that is there now began.
    last_s: float = -inf
    is_fault: bool = False
    is_dismissed: bool = False  # An operator resolved it, and it has not gone since.
    ended_s: float = -inf
    is_relapse: bool = False

    def confirm(self, now_s: float) -> None:
        self.is_fault, self.is_relapse = True, now_s - self.ended_s < RELAPSE_S


class Chart:
    def __init__(self, now_s: float) -> None:
        self.courses = {fault: Course() for fault in WORDS}
        self.signal = Signal()
        self.heard_s = now_s
        self._late_s, self._is_silent = 0.0, False
        self._vitals: Vitals | None = None
        self._moved_s = self._settled_s = 0.0

    def hear(self, people: People, now_s: float) -> None:
        self.heard_s, self._late_s = now_s, now_s - people.time_s
        if people.HasField("vitals"):
            self._vitals = people.vitals
            self._moved_s = max(self._moved_s, people.vitals.moved_s)
            self._settled_s = max(self._settled_s, people.vitals.returned_s)

    def resume(self, fault: CameraFault, since_s: float, now_s: float) -> None:
        self.courses[fault] = Course(since_s, now_s, is_fault=True)
        if fault == SIGNAL_LOST:
            self.heard_s = now_s - SILENT_S
        elif fault == MOVED:  # The old view is forgotten, so only an operator can end it.
            self._moved_s = since_s

    def dismiss(self, fault: CameraFault) -> None:
        if fault == MOVED:  # The new view is accepted.
            self.courses[fault], self._settled_s = Course(), self._moved_s
        else:
            self.courses[fault].is_dismissed = True

    def cause_of(self, fault: CameraFault) -> str:
        if fault == OVERLOADED and self._is_silent and self.signal.up:
            return "frames arrive, but the detector has stalled or cannot decode them"
        return self.signal.cause if fault == SIGNAL_LOST else ""

    def review(self, now_s: float, ignored: Collection[str], is_live: bool) -> None:
        symptoms = self._of_picture(ignored)
        if is_live:
            self._is_silent = now_s - self.heard_s >= SILENT_S
            symptoms = ({} if self._is_silent else symptoms) | self._of_signal()
        for fault, course in self.courses.items():
            if fault in symptoms:
                _follow(fault, course, symptoms[fault], now_s)

    def _of_signal(self) -> dict[CameraFault, bool]:
        if self.signal.ended:
            return dict.fromkeys(WORDS, False)
        is_behind = self.signal.up if self._is_silent else self._late_s > LATE_S
        symptoms = {OVERLOADED: is_behind or self.signal.dropping}
        return symptoms | {SIGNAL_LOST: self._is_silent and not self.signal.up}

    def _of_picture(self, ignored: Collection[str]) -> dict[CameraFault, bool]:
        """A fault that another hides is left out: it neither begins nor ends."""
        if (vitals := self._vitals) is None:
            return {}
        worst = blinding(vitals, ignored)
        if not worst and self.courses[FROZEN].is_fault and vitals.still:
            worst = None if name_of(FROZEN) in ignored else FROZEN
        judged = BLINDING[: BLINDING.index(worst) + 1] if worst else BLINDING
        is_moved = self._moved_s > self._settled_s and name_of(MOVED) not in ignored
        return {fault: fault == worst for fault in judged} | {MOVED: is_moved}


def _follow(fault: CameraFault, course: Course, is_there: bool, now_s: float) -> None:
    if is_there:
        course.since_s = now_s if course.since_s is None else course.since_s
        course.last_s = now_s
        if not course.is_fault and now_s - course.since_s >= RAISE_S.get(fault, 0):
            course.confirm(now_s)
        return
    course.since_s = None
    end_s = END_AFTER_RELAPSE_S if course.is_relapse else END_S.get(fault, USUAL_END_S)
    if course.is_fault and now_s - course.last_s >= end_s:
        course.is_fault, course.is_dismissed, course.ended_s = False, False, now_s
