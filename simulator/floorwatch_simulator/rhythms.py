"""Repeating movements, as degrees to add to a pose at each moment."""

from collections.abc import Callable

import numpy as np

from floorwatch_common.geometry import Floats
from floorwatch_simulator.skeleton import angles

Rhythm = Callable[[float], Floats]

STRIDE_M = 1.35  # Two steps.
# One leg's angles at each tenth of a stride, from the heel's strike.
HIP_DEG = [24, 21, 12, 2, -8, -15, -10, 8, 22, 27]
KNEE_DEG = [2, 14, 12, 5, 2, 8, 34, 58, 48, 16]
ANKLE_DEG = [0, -4, 3, 7, 10, 6, -14, -12, -2, 0]

FIDGET = angles(pitch=0.8, lean=0.8, bow=2, twist=4, nod=5, look=16, shoulder=3, elbow=7)
BUSY_HANDS = angles(bow=2.5, twist=3, nod=5, look=10, shoulder=5, arm_in=7, elbow=10)
STIR = angles(bow=4, twist=10, nod=7, look=25, shoulder=28, arm_out=18, elbow=35, hip=18, knee=28)
JERK = angles(bow=4, twist=4, nod=8, shoulder=16, arm_out=9, elbow=26, hip=9, leg_out=3, knee=15)
REEL = angles(pitch=7, lean=11, bow=10, sway=14, nod=10, shoulder=25, arm_out=18, leg_out=7)
WAVE = angles(elbow=(0, 28))


def wobble(size: Floats, hz: tuple[float, float], random: np.random.Generator) -> Rhythm:
    """Each angle swings by up to `size`, at a rate and phase of its own."""
    rates, phases = random.uniform(*hz, len(size)), random.random(len(size))
    return lambda time_s: size * np.sin(2 * np.pi * (rates * time_s + phases))


def gait(strides: float) -> Floats:
    def legs(degrees: list[int]) -> tuple[float, float]:
        left, right = np.interp([strides, strides + 0.5], np.arange(10) / 10, degrees, period=1)
        return left, right

    swing = np.cos(2 * np.pi * strides)
    return angles(
        pitch=2,
        twist=6 * swing,
        look=-6 * swing,
        hip=legs(HIP_DEG),
        knee=legs(KNEE_DEG),
        ankle=legs(ANKLE_DEG),
        leg_out=-2,
        shoulder=(-17 * swing, 17 * swing),
        elbow=(8 - 9 * swing, 8 + 9 * swing),
    )
