"""Finds how far each camera's clock runs ahead, from people whom two cameras see walking.

A clock that is ahead shows everyone a little behind themselves, whichever way they walk. A
calibration that is out shows them all to one side. A regression tells the two apart.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from floorwatch_fusion.figures import Witness, place_at

EVERY_S = 0.5  # For each track.
AGO_S, STRIDE_S = 1.3, 0.4  # The moment compared, and the time each side of it that gives speed.
MIN_SPEED_MPS, MAX_SPEED_MPS = 0.4, 3.0
MAX_APART_M = 2.0
MAX_OFFSET_S = 1.0
MEMORY = 600  # Comparisons. Lower it and a clock that is reset is followed sooner, but noisily.
STILL = 2.0  # This many imagined comparisons show no sideways error, while all walk one way.
TRUST = 0.2  # The weight of a clock's own word, as square metres a second squared.


@dataclass(slots=True)
class Comparisons:
    """Sums for: gap = sideways error - offset * velocity."""

    count: float = STILL
    velocity: complex = 0
    gap: complex = 0
    squares: float = 0
    products: float = 0

    def add(self, velocity: complex, gap: complex) -> None:
        kept = 1 - 1 / MEMORY
        self.count = kept * self.count + 1
        self.velocity = kept * self.velocity + velocity
        self.gap = kept * self.gap + gap
        self.squares = kept * self.squares + abs(velocity) ** 2
        self.products = kept * self.products + _dot(velocity, gap)

    @property
    def weight(self) -> float:
        return self.squares - abs(self.velocity) ** 2 / self.count

    @property
    def weighted_offset_s(self) -> float:
        return _dot(self.velocity, self.gap) / self.count - self.products


class Clocks:
    def __init__(self) -> None:
        self.offsets_s: dict[str, float] = defaultdict(float)
        self._presumed_s: dict[str, float] = {}
        self._pairs: dict[str, dict[str, Comparisons]] = defaultdict(lambda: defaultdict(Comparisons))

    def resume(self, offsets_s: Mapping[str, float]) -> None:
        self.offsets_s.update(offsets_s)
        self._presumed_s = dict(offsets_s)

    def compare(self, own: Witness, other: Witness) -> None:
        """Two cameras' tracks of one person."""
        own.timed_s = own.time_s
        if not own.trail:
            return
        ahead_s = self.offsets_s[own.camera_id] - self.offsets_s[other.camera_id]
        stamp_s = own.trail[-1][0] - AGO_S
        ours = _passing(own, stamp_s)
        theirs = ours and _passing(other, stamp_s - ahead_s)
        if not ours or not theirs:
            return
        gap, velocity = ours[0] - theirs[0], (ours[1] + theirs[1]) / 2
        alike = abs(ours[1] - theirs[1]) < abs(velocity) and abs(gap) < MAX_APART_M
        if alike and MIN_SPEED_MPS < abs(velocity) < MAX_SPEED_MPS:
            gap -= ahead_s * velocity  # As the cameras' own clocks have it.
            self._pairs[own.camera_id][other.camera_id].add(velocity, gap)
            self._pairs[other.camera_id][own.camera_id].add(velocity, -gap)

    def settle(self, camera_id: str) -> None:
        """Move one camera's offset to where its neighbours put it."""
        weight, total_s = TRUST, TRUST * self._presumed_s.get(camera_id, 0)
        for other_id, pair in self._pairs[camera_id].items():
            weight += pair.weight
            total_s += pair.weight * self.offsets_s[other_id] + pair.weighted_offset_s
        self.offsets_s[camera_id] = min(max(total_s / weight, -MAX_OFFSET_S), MAX_OFFSET_S)


def _passing(witness: Witness, stamp_s: float) -> tuple[complex, complex] | None:
    """Place and velocity."""
    before, now, after = (place_at(witness.trail, stamp_s + n * STRIDE_S) for n in (-1, 0, 1))
    if before is None or now is None or after is None:
        return None
    return (before + now + after) / 3, (after - before) / (2 * STRIDE_S)


def _dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag
