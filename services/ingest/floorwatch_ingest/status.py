"""Tells people how a camera is: metrics, and one log line at each change."""

import logging

import av
from prometheus_client import Counter, Gauge

from floorwatch_common.addresses import redact

_log = logging.getLogger(__name__)
_UP = Gauge("floorwatch_camera_up", "1 while the camera is sending video.", ["camera"])
_FRAMES = Counter("floorwatch_camera_frames", "Frames received.", ["camera"])
_RECONNECTS = Counter("floorwatch_camera_reconnects", "Attempts to connect again.", ["camera"])

_CAUSES: dict[type[Exception], str] = {
    av.HTTPUnauthorizedError: "wrong or missing user name or password",
    av.HTTPForbiddenError: "this user may not watch the stream",
    av.HTTPNotFoundError: "there is no stream at this path",
    av.InvalidDataError: "what it sends is not video",
    av.ExitError: "it sends no video",
    TimeoutError: "it sends no video",
    EOFError: "it closed the connection",
    FileNotFoundError: "no such device",
}


def cause_of(error: Exception) -> str:
    """Plain words for a failure. Never the error's own text, which holds the whole address."""
    known = (words for kind, words in _CAUSES.items() if isinstance(error, kind))
    return next(known, str(getattr(error, "strerror", None) or type(error).__name__).lower())


class Status:
    def __init__(self, camera_id: str, address: str) -> None:
        self._name = f"{camera_id} ({redact(address)})"
        self._said = ""
        self._up = _UP.labels(camera_id)
        self._frames = _FRAMES.labels(camera_id)
        self._reconnects = _RECONNECTS.labels(camera_id)

    def sent_a_frame(self) -> None:
        self._frames.inc()
        self._become("is up", logging.INFO, up=True)

    def awaits_a_key_frame(self) -> None:
        self._become("is waiting for a key frame: set it to send one every 2 s", logging.WARNING)

    def failed(self, cause: str) -> None:
        self._become(f"is down: {cause}", logging.WARNING)

    def reconnects(self) -> None:
        self._reconnects.inc()

    def ended(self) -> None:
        self._become("has ended", logging.INFO)

    def _become(self, words: str, level: int, *, up: bool = False) -> None:
        if words != self._said:
            self._said = words
            self._up.set(up)
            _log.log(level, "Camera %s %s", self._name, words)
