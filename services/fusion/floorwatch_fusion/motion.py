"""A Kalman filter on the floor, for many people at once. A row is x, y and their speeds."""

from collections.abc import Sequence

import numpy as np

from floorwatch_common.geometry import Floats

SPEED_MPS = 0.9  # The spread of people's speeds, along each axis.
STEADY_S = 5.0  # How long they keep a speed. Lower it and turns are followed sooner, but noisily.
# How far a speed may change in that time: at rest, and for each metre a second, up to a limit.
AT_REST_MPS, AGILITY, BRISK_MPS = 0.2, 0.6, 1.3
WANDER_M2_PER_S = 0.005
SIGNS = np.array([(1, -1), (-1, 1)])
PLACE, SPEED, DRIFT = (np.kron(np.eye(4)[n].reshape(2, 2), np.eye(2)) for n in (0, 3, 1))


def inverse(doubt: Floats) -> Floats:
    """Of each symmetric 2x2 matrix."""
    size = doubt[..., 0, 0] * doubt[..., 1, 1] - doubt[..., 0, 1] ** 2
    return np.asarray(doubt[..., ::-1, ::-1] * SIGNS / size[..., None, None])


def started(place: Sequence[float]) -> tuple[Floats, Floats]:
    """From x, y and their covariance."""
    spread = SPEED * SPEED_MPS**2
    spread[:2, :2] = np.reshape(place[2:], (2, 2))
    return np.array([*place[:2], 0.0, 0.0]), spread


def predicted(motion: Floats, spread: Floats, after_s: Floats) -> tuple[Floats, Floats]:
    """A little before is allowed too, since cameras do not report in step."""
    for_s = np.abs(after_s)[:, None, None]
    kept = np.exp(-for_s / STEADY_S)
    coasted_s = np.sign(after_s)[:, None, None] * STEADY_S * (1 - kept)
    step = PLACE + DRIFT * coasted_s + SPEED * kept
    turning = PLACE * coasted_s**2 / 3 + (DRIFT + DRIFT.T) * coasted_s / 2 + SPEED
    agility = AT_REST_MPS + AGILITY * np.hypot(motion[:, 2], motion[:, 3]).clip(max=BRISK_MPS)
    noise = turning * agility[:, None, None] ** 2 * (1 - kept**2) + PLACE * WANDER_M2_PER_S * for_s
    return np.matvec(step, motion), step @ spread @ step.mT + noise


def corrected(motion: Floats, spread: Floats, xy_m: Floats, doubt: Floats) -> tuple[Floats, Floats]:
    gain = spread[:, :, :2] @ inverse(spread[:, :2, :2] + doubt)
    return motion + np.matvec(gain, xy_m - motion[:, :2]), spread - gain @ spread[:, :2]
