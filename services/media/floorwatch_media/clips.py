"""Records each incident, from every camera that saw the person."""

import logging
import math
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from floorwatch_common.runner import Service
from floorwatch_common.v1.incident_pb2 import Change, Incident
from floorwatch_media.footage import Footage
from floorwatch_media.library import Library
from floorwatch_media.recording import Recording

log = logging.getLogger(__name__)

LEAD_S = 10.0
TAIL_S = 2.0  # So that the person is seen to be up.
LINGER_S = 12.0  # An incident that has ended can reopen for 10 s, and its clip then goes on.
NEW_CLIP_S = 60.0  # A notice this old that becomes an alarm gets new clips, with their full time.


@dataclass
class _Case:
    incident: Incident
    since_s: float
    recordings: dict[str, Recording | None] = field(default_factory=dict)  # None once finished.

    @property
    def end_s(self) -> float:
        return self.incident.end_s if self.incident.HasField("end_s") else math.inf


class Clips(Service):
    """`spread` is like map, and may run recordings side by side."""

    consumes = (Change,)

    def __init__(
        self, footage: Footage, library: Library, spread: Callable[..., Iterable[Any]] = map
    ) -> None:
        self.fault: str | None = None
        self._footage, self._library, self._spread = footage, library, spread
        self._cases: dict[str, _Case] = {}
        self._changes: deque[Change] = deque()

    def handle(self, change: Change) -> tuple[()]:
        """Any thread may call this, so that no change waits in a queue behind slow ticks."""
        if not change.incident.fault:  # It would keep footage of people who had no incident.
            self._changes.append(change)
        return ()

    def tick(self, now_s: float) -> tuple[()]:
        self._update_cases()
        turns = [
            (case, camera_id, now_s)
            for case in self._cases.values()
            for camera_id, recording in case.recordings.items()
            if recording
        ]
        if turns:
            self._report(list(self._spread(lambda turn: self._turn(*turn), turns)))
        self._cases = {
            incident_id: case
            for incident_id, case in self._cases.items()
            if now_s <= case.end_s + LINGER_S or any(case.recordings.values())
        }
        return ()

    def close(self) -> None:
        """Finish every clip with the frames that have come."""
        self._update_cases()
        for case in self._cases.values():
            self._close(case)
        self._cases.clear()

    def _update_cases(self) -> None:
        while self._changes:
            self._apply(self._changes.popleft())
        for case in self._cases.values():
            self._add_cameras(case)

    def _apply(self, change: Change) -> None:
        incident, case = change.incident, self._cases.get(change.incident.id)
        if case and incident.raised_s > case.incident.raised_s + NEW_CLIP_S:
            self._close(case)
            case = _Case(incident, incident.raised_s - LEAD_S)
        case = case or _Case(incident, incident.start_s - LEAD_S)
        if incident.id in self._cases or change.time_s <= case.end_s + LINGER_S:
            case.incident, self._cases[incident.id] = incident, case
            for recording in filter(None, case.recordings.values()):
                recording.note(incident)

    def _close(self, case: _Case) -> None:
        for camera_id in case.recordings:
            while case.recordings[camera_id]:
                self._report([self._turn(case, camera_id, now_s=math.inf)])

    def _add_cameras(self, case: _Case) -> None:
        incident = case.incident
        others = self._footage.cameras_that_saw(incident.person_id, case.since_s)
        for camera_id in [incident.camera_id, *others]:
            if camera_id not in case.recordings:
                recent = self._footage.of(camera_id)
                recording = Recording(self._library, recent, incident.id, case.since_s)
                recording.note(incident)
                case.recordings[camera_id] = recording

    def _turn(self, case: _Case, camera_id: str, now_s: float) -> str | None:
        """Gives the cause, if the clip cannot be written."""
        recording = case.recordings[camera_id]
        assert recording
        is_given_up, cause = recording.recent.is_given_up, None
        is_over = is_given_up or now_s >= min(case.end_s, recording.full_s) + LINGER_S
        try:
            caught_up = recording.advance(case.end_s + TAIL_S)
        except OSError as error:
            caught_up, cause = True, _cause(error)
        if caught_up and is_over:
            case.recordings[camera_id] = None
            if is_given_up and now_s < math.inf:  # It may come back.
                del case.recordings[camera_id]
            try:
                recording.finish()
            except OSError as error:
                cause = _cause(error)
        return cause

    def _report(self, causes: list[str | None]) -> None:
        cause = next(filter(None, causes), None)
        fault = cause and f"Clips cannot be written to {self._library.folder}: {cause}."
        if fault and not self.fault:
            log.error(fault)
        self.fault = fault


def _cause(error: OSError) -> str:
    return str(error.strerror or error).lower()
