"""A width-height Kalman filter over many boxes at once, stepping in seconds.

A box is its centre and the logarithms of its width and height, so it never turns inside out. The
four are independent, which makes the usual 8x8 filter four 2x2 filters with nothing to invert.
Variances are in widths and heights of the box, so the picture's unit does not matter.
"""

import numpy as np
from numpy.typing import NDArray

from floorwatch_common.geometry import Floats, centre_xy, size_wh

Rows = NDArray[np.intp]

# Standard deviations for x, y, width and height. A person is about three widths tall, and swings
# their arms and legs sideways, so the figures across are the larger.
DETECTION_NOISE = np.array([0.06, 0.025, 0.08, 0.04])
WANDER_PER_ROOT_S = np.array([0.25, 0.1, 0.25, 0.15])
SWERVE_PER_ROOT_S = np.array([0.7, 0.2, 0.1, 0.1])  # Of the speed, in boxes a second.
FIRST_SPEED = np.array([2.0, 0.5, 0.3, 0.3])

COAST_S = np.array([10.0, 10.0, 0.5, 0.5])  # How long unmeasured motion takes to die away.
FOLLOW_S = 0.25  # How long the velocity takes to follow displacements.
SMALLEST_SIZE = 1e-9


class BoxFilter:
    """The boxes and velocities of a camera's tracks, a row each."""

    def __init__(self) -> None:
        # Value, velocity, the value's variance, their covariance, the velocity's variance.
        self._state: Floats = np.zeros((5, 0, 4))
        self._step_s = 0.0

    @property
    def xyxy(self) -> Floats:
        return _decode(self._state[0])

    @property
    def spread_xy(self) -> Floats:
        """The standard deviation of each centre, in widths and heights of its box."""
        return np.sqrt(self._state[2, :, :2])

    def add(self, xyxy: Floats) -> None:
        self._state = np.concatenate([self._state, _at_rest(xyxy)], axis=1)

    def keep(self, kept: NDArray[np.bool_]) -> None:
        self._state = self._state[:, kept]

    def predict(self, step_s: float) -> None:
        value, velocity, variance, covariance, velocity_variance = self._state
        fade = np.exp(-step_s / COAST_S)
        reach_s = COAST_S * (1 - fade)
        value += reach_s * velocity
        velocity *= fade
        variance += reach_s * (2 * covariance + reach_s * velocity_variance)
        variance += WANDER_PER_ROOT_S**2 * step_s
        covariance[:] = fade * (covariance + reach_s * velocity_variance)
        velocity_variance *= fade**2
        velocity_variance += SWERVE_PER_ROOT_S**2 * COAST_S / 2 * (1 - fade**2)
        self._step_s = step_s

    def warp(self, affine: Floats) -> None:
        """Move every box as the camera moved the picture, by a 2x3 matrix."""
        value, velocity = self._state[:2]
        linear, shift = affine[:, :2], affine[:, 2]
        value[:, :2] = value[:, :2] @ linear.T + shift
        value[:, 2:] += np.log(abs(np.linalg.det(linear))) / 2  # People stay upright: zoom only.
        velocity[:, :2] = velocity[:, :2] @ linear.T

    def shift(self, shift_xy: Floats) -> None:
        self._state[0, :, :2] += shift_xy

    def correct(self, rows: Rows, xyxy: Floats, doubt: Floats) -> None:
        """Take in detections, each with `doubt` times the usual noise."""
        state = self._state[:, rows]
        value, velocity, variance, covariance, velocity_variance = state
        surprise = _encode(xyxy) - value
        total = variance + (doubt[:, None] * DETECTION_NOISE) ** 2
        gain, velocity_gain = variance / total, covariance / total
        value += gain * surprise
        velocity += velocity_gain * surprise
        velocity_variance -= velocity_gain * covariance
        covariance *= 1 - gain
        variance *= 1 - gain
        self._state[:, rows] = state

    def displace(self, rows: Rows, xyxy: Floats) -> None:
        """Take boxes as they were carried over the last step.

        Carried boxes drift, so their variance goes on growing and the next detection outweighs
        them. That correction says nothing of speed, so the covariance is cleared.
        """
        value, velocity, _, covariance, _ = self._state
        measured = _encode(xyxy)
        if self._step_s:
            gain = -np.expm1(-self._step_s / FOLLOW_S)
            velocity[rows] += gain * (measured - value[rows]) / self._step_s
        value[rows] = measured
        covariance[rows] = 0

    def restart(self, rows: Rows, xyxy: Floats) -> None:
        """Put boxes somewhere new, at rest: a jump is no measure of speed."""
        self._state[:, rows] = _at_rest(xyxy)


def _at_rest(xyxy: Floats) -> Floats:
    state = np.zeros((5, len(xyxy), 4))
    state[0], state[2], state[4] = _encode(xyxy), DETECTION_NOISE**2, FIRST_SPEED**2
    return state


def _encode(xyxy: Floats) -> Floats:
    log_wh = np.log(np.maximum(size_wh(xyxy), SMALLEST_SIZE))
    return np.concatenate([centre_xy(xyxy), log_wh], axis=1)


def _decode(value: Floats) -> Floats:
    centre, half_wh = value[:, :2], np.exp(value[:, 2:]) / 2
    return np.concatenate([centre - half_wh, centre + half_wh], axis=1)
