"""Scores fights by clip, and vehicles on walkways by frame."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from floorwatch.labels import Clip, Span
from floorwatch.scoring import ALARM_GRADES, IncidentJson
from floorwatch_common.incident_types import CONDUCT

TYPES = {
    "fight": "fight",
    "nofight": "fight",
    "anomaly": "vehicle_on_walkway",
    "noanomaly": "vehicle_on_walkway",
}
WORTH_A_STRIP_S = 1.0  # A shorter mistake is only the edge of a span.


@dataclass(frozen=True)
class Stretch:
    """A part of a clip over which neither the label nor the verdict changes."""

    clip: Clip
    span: Span
    is_labelled: bool
    is_raised: bool

    @property
    def length_s(self) -> float:
        return self.span.end_s - self.span.start_s

    def as_mistake(self) -> dict[str, Any]:
        return {
            "file": self.clip.file,
            "type": TYPES[self.clip.label],
            "missed": self.is_labelled,
            "start_s": round(self.span.start_s, 3),
            "end_s": round(self.span.end_s, 3),
        }


def score_conduct(
    clips: Sequence[Clip], incidents: Mapping[str, Sequence[IncidentJson]]
) -> dict[str, Any]:
    """`fights` counts clips, and `anomalies` seconds. Each is None if no clip has its labels."""
    fights: list[Stretch] = []
    frames: list[Stretch] = []
    others: Counter[str] = Counter()
    for clip in clips:
        kind = TYPES.get(clip.label)
        raised = [each for each in incidents[clip.file] if each["type"] == kind]
        alarms = (each["type"] for each in incidents[clip.file] if each["severity"] in ALARM_GRADES)
        others.update(name for name in alarms if name in CONDUCT and name != kind)
        if kind == "fight":
            whole = Span(0, clip.duration_s)
            fights.append(Stretch(clip, whole, clip.label == "fight", bool(raised)))
        elif kind:
            frames += _stretches(clip, raised)
    mistakes = [*fights, *(each for each in frames if each.length_s >= WORTH_A_STRIP_S)]
    return {
        "fights": _tally((each, 1) for each in fights),
        "anomalies": _tally((each, each.length_s) for each in frames),
        "other_alarms": dict(others),
        "conduct_mistakes": [
            each.as_mistake() for each in mistakes if each.is_labelled != each.is_raised
        ],
    }


def _stretches(clip: Clip, raised: Sequence[IncidentJson]) -> Iterator[Stretch]:
    """Every frame lasts as long as any other, so counting seconds counts frames."""
    spans = [
        Span(each["start_s"], clip.duration_s if each["end_s"] is None else each["end_s"])
        for each in raised
    ]

    def verdicts(start_s: float) -> tuple[bool, bool]:
        return _covers(clip.anomalies, start_s), _covers(spans, start_s)

    times_s = {0.0, *(s for span in (*spans, *clip.anomalies) for s in (span.start_s, span.end_s))}
    starts_s = sorted(time_s for time_s in times_s if 0 <= time_s < clip.duration_s)
    changes_s = [b for a, b in pairwise(starts_s) if verdicts(a) != verdicts(b)]
    for start_s, end_s in pairwise([0.0, *changes_s, clip.duration_s]):
        yield Stretch(clip, Span(start_s, end_s), *verdicts(start_s))


def _covers(spans: Iterable[Span], time_s: float) -> bool:
    return any(span.start_s <= time_s < span.end_s for span in spans)


def _tally(weighed: Iterable[tuple[Stretch, float]]) -> dict[str, Any] | None:
    sums: dict[tuple[bool, bool], float] = defaultdict(int)
    for stretch, weight in weighed:
        sums[stretch.is_labelled, stretch.is_raised] += weight
    if not sums:
        return None
    found, alarmed = sums[True, True], sums[False, True]
    labelled, quiet = found + sums[True, False], alarmed + sums[False, False]
    balanced = round((found / labelled + 1 - alarmed / quiet) / 2, 4) if labelled * quiet else None
    counts = {"labelled": labelled, "found": found, "quiet": quiet, "quiet_alarmed": alarmed}
    return {name: round(count, 1) for name, count in counts.items()} | {
        "balanced_accuracy": balanced
    }
