"""Finds how cameras differ in time and place, from people whom two of them see.

A clock that is ahead shows everyone a little behind themselves, whichever way they walk. A
calibration that is out shows them all to one side. A regression tells the two apart.
Places and velocities are complex numbers: x + iy.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from floorwatch_fusion.figures import Witness, place_at

EVERY_S = 0.2  # For each track.
AGO_S, STRIDE_S = 1.3, 0.25  # The moment compared, and the time each side of it that gives speed.
MIN_SPEED_MPS, MAX_SPEED_MPS = 0.4, 3.0  # Slower than this is noise, and counts as standing.
MAX_APART_M = 1.5
MAX_OFFSET_S, MAX_SHIFT_M = 1.0, 0.5
MEMORY = 1200  # Comparisons. Lower it and a clock that is reset is followed sooner, but noisily.
STILL = 2.0  # This many imagined comparisons show no sideways error, while all walk one way.
CLOCK_TRUST, PLACE_TRUST = 0.2, 4.0  # The weight of a camera's own word.


@dataclass(slots=True)
class Comparisons:
    """Sums for: gap = shift - offset * velocity."""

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


class Alignment:
    def __init__(self) -> None:
        self.offsets_s: dict[str, float] = defaultdict(float)  # How far ahead each clock runs.
        self.shifts_m: dict[str, complex] = defaultdict(complex)  # How far out it puts people.
        self._presumed_s: dict[str, float] = {}
        self._pairs: dict[str, dict[str, Comparisons]] = defaultdict(dict)

    def resume(self, offsets_s: Mapping[str, float]) -> None:
        self.offsets_s.update(offsets_s)
        self._presumed_s = dict(offsets_s)

    def forget(self, camera_id: str) -> None:
        self.shifts_m.pop(camera_id, None)
        for other_id in self._pairs.pop(camera_id, {}):
            del self._pairs[other_id][camera_id]

    def compare(self, own: Witness, other: Witness) -> None:
        """Two cameras' tracks of one person."""
        ahead_s = self.offsets_s[own.camera_id] - self.offsets_s[other.camera_id]
        stamp_s = own.trail[-1][0] - AGO_S
        ours = _passing(own, stamp_s)
        theirs = ours and _passing(other, stamp_s - ahead_s)
        if not ours or not theirs:
            return
        gap, velocity = ours[0] - theirs[0], (ours[1] + theirs[1]) / 2
        alike = abs(ours[1] - theirs[1]) < max(abs(velocity), MIN_SPEED_MPS)
        if alike and abs(gap) < MAX_APART_M and abs(velocity) < MAX_SPEED_MPS:
            velocity *= abs(velocity) > MIN_SPEED_MPS
            gap -= ahead_s * velocity  # As the cameras' own clocks have it.
            self._pair(own, other).add(velocity, gap)
            self._pair(other, own).add(velocity, -gap)

    def settle(self, camera_id: str) -> None:
        """Move one camera to where its neighbours put it."""
        weight, total_s = CLOCK_TRUST, CLOCK_TRUST * self._presumed_s.get(camera_id, 0)
        count, total_m = PLACE_TRUST, 0j
        for other_id, pair in self._pairs[camera_id].items():
            weight += pair.weight
            total_s += pair.weight * self.offsets_s[other_id] + pair.weighted_offset_s
            ahead_s = self.offsets_s[camera_id] - self.offsets_s[other_id]
            count += pair.count
            total_m += pair.count * self.shifts_m[other_id] + pair.gap + ahead_s * pair.velocity
        self.offsets_s[camera_id] = min(max(total_s / weight, -MAX_OFFSET_S), MAX_OFFSET_S)
        self.shifts_m[camera_id] = total_m / max(count, abs(total_m) / MAX_SHIFT_M)

    def _pair(self, own: Witness, other: Witness) -> Comparisons:
        return self._pairs[own.camera_id].setdefault(other.camera_id, Comparisons())


def _passing(witness: Witness, stamp_s: float) -> tuple[complex, complex] | None:
    """Place and velocity."""
    before = place_at(witness.trail, stamp_s - STRIDE_S)
    after = place_at(witness.trail, stamp_s + STRIDE_S)
    if before is None or after is None:
        return None
    return (before + after) / 2, (after - before) / (2 * STRIDE_S)


def _dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag
