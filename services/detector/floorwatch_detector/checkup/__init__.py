"""Whether a camera's picture is fit to watch. It looks every 2 s, at a small grey copy."""

from collections import deque
from math import inf

from floorwatch_common.decoder import Decoded
from floorwatch_common.v1.health_pb2 import Vitals
from floorwatch_detector.checkup.clarity import Clarity, detail_of
from floorwatch_detector.checkup.framing import Framing
from floorwatch_detector.checkup.pulse import Pulse

EVERY_S = 1.9  # Just under 2 s, so that a step every 2 s is never passed over.
SIDE_PX = 320
DAMAGED_SHARE, DAMAGED_TIMES = 0.05, 3  # Of the pictures, in so many checkups running.


class Checkup:
    def __init__(self) -> None:
        self._pulse, self._clarity, self._framing = Pulse(), Clarity(), Framing()
        self._due_s = -inf
        self._whole = self._damaged = 0
        self._were_damaged = deque([False], maxlen=DAMAGED_TIMES)

    def see(self, decoded: Decoded) -> None:
        """Every picture, since key frames fall between steps."""
        self._pulse.see(decoded)
        self._whole += 1
        self._damaged += decoded.damaged_before

    def vitals(self, decoded: Decoded) -> Vitals | None:
        """None until the next is due."""
        if decoded.time_s < self._due_s:
            return None
        self._due_s = decoded.time_s + EVERY_S
        grey = decoded.grey(SIDE_PX)
        detail = detail_of(grey)
        vitals = self._clarity.judge(grey, detail)
        if not vitals.covered and not vitals.blurred:
            self._framing.see(decoded.time_s, detail)
        vitals.still = self._pulse.is_still
        vitals.frozen = self._pulse.is_still and self._pulse.has_noise
        vitals.moved_s, vitals.returned_s = self._framing.moved_s, self._framing.returned_s
        self._were_damaged.append(self._damaged > DAMAGED_SHARE * self._whole)
        vitals.damaged, self._whole, self._damaged = all(self._were_damaged), 0, 0
        return vitals
