"""One camera's frames on their way to its detector, and the tracker's answers to each step."""

import math
import threading
import time
from collections.abc import Iterator

from google.protobuf.message import Message
from prometheus_client import Counter, Histogram

from floorwatch_common.bus import MAX_LAG_S, Inbox
from floorwatch_common.runner import Service
from floorwatch_common.v1.cluster_pb2 import Forgotten
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_common.v1.observation_pb2 import URGENCY_SUSPECTED_FALL, Attention, Observation
from floorwatch_detector.service import LONGEST_SWEEP_S, STEP_S
from floorwatch_ingest.clock import now_s

PATIENCE_S = 2.0  # With no tracker, a step this often finds the next one.
MAX_STEP_S = 0.5  # However slow the answers. A fall lasts about a second.
BEHIND_AFTER_S = 0.5

THINNED = Counter("floorwatch_thinned_frames", "Not analysed, since answers were slow.", ["camera"])
WAIT = Histogram(
    "floorwatch_attention_wait_seconds", "From an observation to the tracker's answer."
)


class Lane(Inbox):
    """Frames that another replica has analysed are only decoded.

    When the tracker may have missed somebody, the next key frame begins a new connection, at which
    the detector sweeps the picture. While answers are too slow for the usual steps, steps are
    taken less often, which loses less than dropping seconds of frames would.
    """

    def __init__(self, camera_id: str) -> None:
        super().__init__(f"detector {camera_id}", lossy=True)
        self.unanswered_s = -math.inf  # Frames dropped up to then waited for a tracker.
        self._is_answered = True
        self._attention = Attention(camera_id=camera_id, time_s=-math.inf)
        self._answered = threading.Condition()
        self._first_s = math.inf  # Of its first step, which is a sweep.
        self._asked_s = self._swept_s = -math.inf
        self._usual_wait_s = 0.0
        self._sweeps, self._wants_sweep = 0, False

    def hear(self, message: Attention | Forgotten) -> None:
        if isinstance(message, Forgotten):
            self._wants_sweep |= message.time_s > self._first_s
        elif message.time_s > self._attention.time_s:
            with self._answered:
                self._attention = message
                self._answered.notify()

    def get(self, timeout_s: float) -> Message | None:
        if isinstance(frame := super().get(timeout_s), Frame):
            may_sweep = self._is_answered and frame.time_s - self._swept_s >= LONGEST_SWEEP_S
            if frame.key and self._wants_sweep and may_sweep:
                self._sweeps += 1
                self._swept_s, self._wants_sweep = frame.time_s, False
            frame.connection = (frame.connection + self._sweeps) % 2**32
            frame.hidden |= frame.time_s <= self._attention.time_s > self._asked_s
            if not frame.hidden and self._is_too_soon(frame):
                frame.hidden = True
                THINNED.labels(frame.camera_id).inc()
        return frame

    def _is_too_soon(self, frame: Frame) -> bool:
        """Waiting may take half of a camera's time, or all of it while someone may be falling."""
        step_s = min(2 * self._usual_wait_s, MAX_STEP_S)
        if frame.key or step_s <= STEP_S or frame.time_s - self._asked_s >= step_s:
            return False
        is_falling = any(look.urgency == URGENCY_SUSPECTED_FALL for look in self._attention.looks)
        return now_s() - frame.time_s - frame.delay_s > BEHIND_AFTER_S and not is_falling

    def answer(self, time_s: float) -> Attention:
        """Waits for the tracker, so that each step is what it would be in one process."""
        self._first_s, self._asked_s = min(self._first_s, time_s), time_s
        began_s = time.monotonic()
        with self._answered:
            self._is_answered = self._answered.wait_for(
                lambda: self._attention.time_s >= time_s or self.closed, PATIENCE_S
            )
            attention = self._attention
        WAIT.observe(wait_s := time.monotonic() - began_s)
        if attention.time_s == time_s:
            self._usual_wait_s += (wait_s - self._usual_wait_s) / 8
            return attention
        self._wants_sweep, self.unanswered_s = True, now_s() + MAX_LAG_S
        return Attention(camera_id=attention.camera_id, ids=attention.ids, xyxy=attention.xyxy)

    def close(self, keep_frames: bool = False) -> None:
        super().close(keep_frames)
        with self._answered:
            self._answered.notify()


class DistantTracker(Service):
    """Stands where the tracker does in one process."""

    consumes = (Observation,)

    def __init__(self, lane: Lane) -> None:
        self._lane = lane

    def handle(self, seen: Observation) -> Iterator[Attention]:
        yield self._lane.answer(seen.time_s)
