"""Things done on the spot, alone or face to face: a shape, and a rhythm played over it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from floorwatch_common.geometry import Floats
from floorwatch_simulator.furniture import towards
from floorwatch_simulator.rhythms import FIDGET, Rhythm, gait, wobble
from floorwatch_simulator.skeleton import Angle, angles

BLOW_S = (0.3, 0.55)  # Out and back.
PAUSE_S = (0, 0.25)
BLOWS_A_ROUND = 60  # Then they repeat.
# Each is how far it takes the body forwards, in metres, and what it adds to the pose.
BLOWS = [
    (0.2, angles(twist=-35, pitch=12, shoulder=(55, -10), elbow=(-105, 0), hip=(22, 0))),
    (0.25, angles(twist=45, pitch=16, shoulder=(-10, 55), elbow=(0, -105), hip=(0, 28))),
    (0.1, angles(twist=55, lean=12, shoulder=(0, 50), arm_out=(0, 55), elbow=(0, -50))),
    (0.3, angles(pitch=22, shoulder=55, elbow=-95, hip=(40, 5), knee=(20, 0))),
    (0.05, angles(pitch=-18, hip=(-18, 65), knee=(0, -5), arm_out=35)),
    (-0.3, angles(pitch=-22, nod=-25, lean=-10, arm_out=40, elbow=-60, hip=(-30, 5))),
    (-0.1, angles(pitch=25, bow=30, lean=14, shoulder=45, hip=50, knee=45)),
]
FOOTWORK = angles(x=0.2, y=0.2, heading=18, lean=6, hip=12, knee=10, leg_out=5)


@dataclass(frozen=True)
class Act:
    name: str
    shape: dict[str, Angle]
    rhythm: Callable[[float, Generator], Rhythm]  # Made from the heading, in degrees.


def _blows(heading_deg: float, random: Generator) -> Rhythm:
    """Punches, shoves, kicks, recoils and ducks, in no order and to no beat."""
    lengths_s = random.uniform(*BLOW_S, BLOWS_A_ROUND)
    ends_s = np.cumsum(lengths_s + random.uniform(*PAUSE_S, BLOWS_A_ROUND))
    chosen = random.integers(len(BLOWS), size=BLOWS_A_ROUND)
    footwork = wobble(FOOTWORK, (0.3, 0.9), random)

    def rhythm(time_s: float) -> Floats:
        now_s = time_s % ends_s[-1]
        turn = np.searchsorted(ends_s, now_s)
        reach = np.sin(np.pi * min((ends_s[turn] - now_s) / lengths_s[turn], 1)) ** 2
        ahead_m, blow = BLOWS[chosen[turn]]
        x, y = ahead_m * towards(heading_deg)
        return np.asarray(footwork(time_s) + reach * angles(blow, x=x, y=y))

    return rhythm


def _steps(heading_deg: float, random: Generator) -> Rhythm:
    """To and fro to a beat, which is the same for everyone, so that partners keep together."""

    def rhythm(time_s: float) -> Floats:
        bar, beat = np.sin(2 * np.pi * time_s * np.array([0.4, 0.8]))
        sway = angles(x=0.4 * bar, y=0.12 * beat, lean=5 * beat, twist=14 * beat, arm_out=12 * bar)
        return np.asarray(sway + 0.8 * gait(0.8 * time_s))

    return rhythm


def _swinging(size: Floats, hz: tuple[float, float]) -> Callable[[float, Generator], Rhythm]:
    return lambda _, random: wobble(size, hz, random)


GUARD: dict[str, Angle] = {
    "pitch": 8,
    "shoulder": 38,
    "elbow": 115,
    "hip": (30, 6),
    "knee": 24,
    "leg_out": 9,
}
FIGHTING = Act("fights", GUARD, _blows)
SHADOW_BOXING = Act("shadow_boxes", GUARD, _blows)
DANCING = Act("dances", {"shoulder": 55, "arm_out": (50, 20), "elbow": 60}, _steps)
HUGGING = Act(
    "hugs",
    {"pitch": 6, "tilt": 15, "shoulder": (85, 60), "arm_out": 22, "arm_in": 80, "elbow": 65},
    _swinging(angles(lean=4, twist=10, elbow=14, shoulder=6), (0.4, 1.2)),
)
SCRATCHING = Act(
    "scratches_head",
    {"shoulder": (-3, 85), "arm_out": (7, 35), "arm_in": (15, 25), "elbow": (16, 135)},
    _swinging(FIDGET / 2, (1, 2)),
)
