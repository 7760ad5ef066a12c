"""Serves one camera's looks, most urgent first, and puts off those that would come too late."""

import logging
from collections.abc import Callable, Iterable
from math import inf
from time import monotonic

from prometheus_client import Counter, Gauge

from floorwatch_common.v1 import observation_pb2 as seen
from floorwatch_detector.turns import Turns

# The lag, in seconds behind the camera, past which each kind of look is put off.
PATIENCE_S = {
    seen.URGENCY_SUSPECTED_FALL: inf,
    seen.URGENCY_DOWN: 1.5,
    seen.URGENCY_NEW_MOTION: 1.0,
    seen.URGENCY_ROUTINE: 0.6,
    seen.URGENCY_SWEEP: 0.4,
}
# Its claim against the looks of other cameras.
WEIGHTS = {
    seen.URGENCY_SUSPECTED_FALL: 16,
    seen.URGENCY_DOWN: 4,
    seen.URGENCY_NEW_MOTION: 1,
    seen.URGENCY_ROUTINE: 1,
    seen.URGENCY_SWEEP: 0.25,
}
STARVED_S = 5  # However great the lag, each kind is offered a turn this often.

LAG = Gauge("floorwatch_detector_lag_seconds", "How far analysis trails the camera.", ["camera"])
SHED = Counter("floorwatch_looks_shed_total", "Looks put off by overload.", ["camera", "urgency"])
log = logging.getLogger(__name__)

Job = tuple[seen.Urgency, Callable[[], object]]


class Triage:
    def __init__(self, camera_id: str, turns: Turns) -> None:
        self._camera_id, self._turns = camera_id, turns
        self._offered_s = dict.fromkeys(PATIENCE_S, -inf)
        self._warned_s = -inf

    def serve(self, jobs: Iterable[Job], now_s: float, lag_s: float) -> None:
        """A look that is put off is asked for again at the next step."""
        LAG.labels(self._camera_id).set(lag_s)
        starved = {key for key, at_s in self._offered_s.items() if now_s - at_s > STARVED_S}
        began_s = monotonic()
        for urgency, job in sorted(jobs, key=lambda job: job[0]):
            left_s = PATIENCE_S[urgency] - (0 if urgency in starved else lag_s)
            if left_s >= 0:
                self._offered_s[urgency] = now_s
                wait_s = max(left_s - (monotonic() - began_s), 0)
                if self._turns.run(self._camera_id, job, WEIGHTS[urgency], wait_s):
                    continue
            self._put_off(urgency, now_s, lag_s)

    def _put_off(self, urgency: seen.Urgency, now_s: float, lag_s: float) -> None:
        name = seen.Urgency.Name(urgency).removeprefix("URGENCY_").lower()
        SHED.labels(self._camera_id, name).inc()
        if urgency <= seen.URGENCY_NEW_MOTION and now_s - self._warned_s > 60:
            self._warned_s = now_s
            log.warning("%s: overloaded, %.1f s behind; putting off looks", self._camera_id, lag_s)
