"""Scores incidents against labels."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from floorwatch.labels import Clip, Fall

IncidentJson = Mapping[str, Any]

EARLY_S = 1.0  # An alarm counts from this long before a fall starts...
LATE_S = 3.0  # ...until this long after the landing.
ALARM_GRADES = ("warning", "critical")
FALL_TYPES = ("fall", "collapse")
WRONG_TYPES = {
    "fall": (*FALL_TYPES, "person_down"),  # Unless it is the one alarm of a labelled fall.
    "nofall": (*FALL_TYPES, "person_down", "distress"),
    "liedown": FALL_TYPES,
}


@dataclass(frozen=True)
class Miss:
    file: str
    start_s: float
    end_s: float


@dataclass(frozen=True)
class FalseAlarm:
    file: str
    label: str  # The clip's. In a clip labelled `fall`, the alarm is an extra.
    type: str
    raised_s: float


@dataclass
class Score:
    falls: int = 0
    quiet_clips: int = 0
    lie_downs: int = 0
    hours: float = 0.0
    delays_s: list[float] = field(default_factory=list)  # From landing to alarm, of falls found.
    misses: list[Miss] = field(default_factory=list)
    false_alarms: list[FalseAlarm] = field(default_factory=list)

    @property
    def falls_found(self) -> int:
        return len(self.delays_s)

    @property
    def quiet_clips_alarmed(self) -> int:
        return len({alarm.file for alarm in self.false_alarms if alarm.label == "nofall"})

    @property
    def lie_downs_called_a_fall(self) -> int:
        return len({alarm.file for alarm in self.false_alarms if alarm.label == "liedown"})

    @property
    def extras(self) -> int:
        return sum(alarm.label == "fall" for alarm in self.false_alarms)

    @property
    def delay_median_s(self) -> float | None:
        return self._delay_s(50)

    @property
    def delay_p95_s(self) -> float | None:
        return self._delay_s(95)

    @property
    def false_alarms_per_hour(self) -> float | None:
        """False alarms of every kind, over all the footage."""
        return round(len(self.false_alarms) / self.hours, 2) if self.hours else None

    def as_json(self) -> dict[str, Any]:
        return {
            "falls": self.falls,
            "falls_found": self.falls_found,
            "quiet_clips": self.quiet_clips,
            "quiet_clips_alarmed": self.quiet_clips_alarmed,
            "extras": self.extras,
            "lie_downs": self.lie_downs,
            "lie_downs_called_a_fall": self.lie_downs_called_a_fall,
            "delay_median_s": self.delay_median_s,
            "delay_p95_s": self.delay_p95_s,
            "false_alarms_per_hour": self.false_alarms_per_hour,
            "hours": round(self.hours, 4),
            "misses": [asdict(miss) for miss in self.misses],
            "false_alarms": [asdict(alarm) for alarm in self.false_alarms],
        }

    def _delay_s(self, percentile: float) -> float | None:
        return round(float(np.percentile(self.delays_s, percentile)), 3) if self.delays_s else None


def score(clips: Iterable[Clip], incidents: Mapping[str, Sequence[IncidentJson]]) -> Score:
    """`incidents` holds each clip's incidents, as `analyze --json` prints them, by `Clip.file`.

    Clips that are labelled for something other than falls are left out.
    """
    total = Score()
    for clip in (each for each in clips if each.label in WRONG_TYPES):
        total.falls += len(clip.falls)
        total.quiet_clips += clip.label == "nofall"
        total.lie_downs += clip.label == "liedown"
        total.hours += clip.duration_s / 3600
        _judge(clip, incidents[clip.file], total)
    return total


def _judge(clip: Clip, incidents: Sequence[IncidentJson], total: Score) -> None:
    alarms = [incident for incident in incidents if incident["severity"] in ALARM_GRADES]
    alarms.sort(key=lambda alarm: alarm["raised_s"])
    for fall in sorted(clip.falls, key=lambda fall: fall.end_s):
        found = next((alarm for alarm in alarms if _announces(alarm, fall)), None)
        if found is None:
            total.misses.append(Miss(clip.file, fall.start_s, fall.end_s))
        else:
            alarms.remove(found)
            total.delays_s.append(found["raised_s"] - fall.end_s)
    total.false_alarms += [
        FalseAlarm(clip.file, clip.label, alarm["type"], alarm["raised_s"])
        for alarm in alarms
        if alarm["type"] in WRONG_TYPES[clip.label]
    ]


def _announces(alarm: IncidentJson, fall: Fall) -> bool:
    in_time: bool = fall.start_s - EARLY_S <= alarm["raised_s"] <= fall.end_s + LATE_S
    return in_time and alarm["type"] in FALL_TYPES
