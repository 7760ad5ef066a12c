"""The shapes that a body passes through. Pairs are left, right."""

from dataclasses import dataclass, replace
from typing import Literal

from floorwatch_common.geometry import Floats
from floorwatch_simulator.furniture import Furniture
from floorwatch_simulator.skeleton import PAIRED, SLOTS, Angle, angles

Posture = Literal["standing", "sitting", "low", "lying", "slumped"]


@dataclass(frozen=True, eq=False)
class Pose:
    values: Floats
    posture: Posture | None
    on: Furniture | None = None

    def __getitem__(self, name: str) -> float:
        return float(self.values[SLOTS[name]][0])

    def but(self, **named: Angle) -> "Pose":
        return replace(self, values=angles(self.values, **named))

    def mirrored(self) -> "Pose":
        values = self.values.copy()
        for name in PAIRED:
            values[SLOTS[name]] = self.values[SLOTS[name]][::-1]
        for name in ("lean", "sway", "twist", "tilt", "look"):
            values[SLOTS[name]] *= -1
        return replace(self, values=values)


def _pose(posture: Posture | None, text: str) -> Pose:
    """A pose from words such as `pitch=10 knee=90,45`."""
    values = angles()
    for name, numbers in (word.split("=") for word in text.split()):
        values[SLOTS[name]] = [float(number) for number in numbers.split(",")]
    return Pose(values, posture)


STANDING = _pose("standing", "shoulder=-3 arm_out=7 arm_in=15 elbow=16 hip=2 leg_out=2 knee=4")
BENDING = _pose("low", "pitch=62 bow=42 shoulder=88,78 arm_out=4 elbow=18 hip=80 leg_out=4 knee=26")
CROUCHING = _pose(
    "low",
    "pitch=24 bow=28 nod=-15 shoulder=58 arm_in=35 elbow=45 hip=118 leg_out=14 knee=142 ankle=30",
)
HALF_KNEELING = _pose(
    "low",
    "pitch=18 bow=18 shoulder=38,30 arm_in=25 elbow=50,25 "
    "hip=104,14 leg_out=5 knee=98,92 ankle=10,-50",
)
TYING_SHOE = HALF_KNEELING.but(
    pitch=36, bow=40, hip=(130, 46), knee=(108, 108), shoulder=(52, 62), elbow=35
)
KNEELING = _pose(
    "low",
    "pitch=14 bow=20 nod=12 shoulder=42 arm_in=20 elbow=35 hip=62 leg_out=6 knee=140 ankle=-65",
)
ALL_FOURS = _pose(
    "low",
    "pitch=72 bow=10 nod=-25 shoulder=88 arm_out=8 elbow=14 hip=84 leg_out=5 knee=104 ankle=-60",
)
HAND_DOWN = _pose(
    "low",
    "limp=.6 lean=24 bow=18 sway=8 shoulder=5,40 arm_out=48,5 arm_in=0,40 elbow=8,45 "
    "hip=98,104 leg_out=22,0 knee=128 ankle=-20",
)
ON_FLOOR = _pose(
    "low",
    "limp=1 pitch=-26 bow=26 nod=5 shoulder=-28 arm_out=16 elbow=8 "
    "hip=98,82 leg_out=8 knee=84,48 ankle=-35",
)
UP_IN_BED = replace(ON_FLOOR, posture="sitting")
ON_ELBOWS = _pose(
    None,
    "limp=1 pitch=-68 bow=26 nod=22 shoulder=-55 arm_out=18 elbow=95 "
    "hip=62,42 leg_out=6 knee=84,44 ankle=-35",
)
PUSHING_UP = _pose(
    None,
    "limp=.8 pitch=74 bow=-12 nod=-10 shoulder=40 arm_out=25 elbow=70 hip=10 knee=35 ankle=-60",
)

SEATED = _pose(
    "sitting",
    "pitch=-8 bow=12 shoulder=14 arm_out=8 arm_in=28 elbow=54 hip=78 leg_out=7 knee=84,76",
)
RISING = _pose(
    None,
    "pitch=32 bow=14 nod=-20 shoulder=38 arm_out=10 elbow=35 hip=94 leg_out=5 knee=84 ankle=20",
)

SLUMPS = [
    _pose(
        "slumped",
        "pitch=16 bow=56 sway=6 nod=42 shoulder=68 arm_out=17 elbow=8 "
        "hip=100 leg_out=11 knee=74,62 ankle=-12",
    ),
    _pose(
        "slumped",
        "pitch=-6 lean=15 bow=30 sway=34 nod=32 tilt=30 shoulder=22 arm_out=48,-14 "
        "elbow=6,25 hip=74 leg_out=4,22 knee=58,72 ankle=-15",
    ),
]

ON_BACK = _pose(
    "lying",
    "limp=1 pitch=-90 nod=-3 look=12 shoulder=-12 arm_out=14,18 elbow=4 "
    "hip=2 leg_out=4 leg_in=-20 knee=8 ankle=-25",
)
ON_SIDE = _pose(
    "lying",
    "limp=1 pitch=12 lean=85 bow=12 nod=10 tilt=22 shoulder=80,42 arm_out=8,-22 arm_in=0,35 "
    "elbow=40,55 hip=22,52 leg_out=4,-20 knee=35,68 ankle=-25",
)
LANDINGS = {
    "back": ON_BACK.but(
        arm_out=(62, 28), arm_in=(-90, 60), elbow=(55, 20), leg_out=(12, 7), look=35
    ),
    "knees_up": ON_BACK.but(
        hip=(54, 42), knee=(112, 90), leg_out=12, leg_in=0, ankle=-35, arm_out=(35, 22)
    ),
    "front": _pose(
        "lying",
        "limp=1 pitch=90 look=70 shoulder=0,12 arm_out=105,22 arm_in=-80,80 elbow=70,20 "
        "hip=6 leg_out=16,4 leg_in=-50,10 knee=28,4 ankle=-60",
    ),
    "side": ON_SIDE,
    "curled": ON_SIDE.but(bow=36, nod=22, hip=(72, 86), knee=(108, 112), elbow=(105, 90)),
}
HEAPS = ("knees_up", "side", "curled")  # Where a faint leaves someone: the knees stay bent.

STRIDING = _pose(None, "bow=8 shoulder=35,20 arm_out=30 elbow=40 hip=42,18 leg_out=6 knee=48,40")
TOPPLING = _pose(
    None, "limp=.2 bow=14 shoulder=65,50 arm_out=32 elbow=35 hip=52,36 leg_out=6 knee=68,56"
)
SAGGING = _pose(
    None, "pitch=4 bow=22 nod=32 shoulder=22 arm_out=6 elbow=10 hip=38,32 knee=62,56 ankle=22"
)
SUNK = _pose(
    None, "limp=.2 bow=22 nod=38 shoulder=32 arm_out=14 elbow=12 hip=70,76 knee=122 ankle=-30"
)
STUMBLED = HALF_KNEELING.but(
    pitch=52, bow=24, nod=-30, hip=(138, 52), shoulder=(60, 92), elbow=(70, 8)
)

# Gestures replace only these angles, so they suit standing and sitting alike.
CLUTCHES: list[dict[str, Angle]] = [
    {"bow": 24, "nod": 14, "shoulder": (18, 24), "arm_out": 12, "arm_in": 58, "elbow": (124, 136)},
    {"bow": 20, "nod": 14, "shoulder": (18, 22), "arm_in": (15, 62), "elbow": (20, 130)},
]
FOLDING: dict[str, Angle] = {
    "shoulder": (26, 20),
    "arm_out": 5,
    "arm_in": (78, 76),
    "elbow": (92, 86),
}
PHONING: dict[str, Angle] = {
    "nod": 28,
    "shoulder": 12,
    "arm_out": 5,
    "arm_in": 30,
    "elbow": (96, 106),
}
WAVING: dict[str, Angle] = {
    "shoulder": (5, 20),
    "arm_out": (7, 85),
    "arm_in": (15, -80),
    "elbow": (25, 80),
}
LEANING: dict[str, Angle] = {
    "pitch": 14,
    "bow": 32,
    "nod": -18,
    "hip": 100,
    "shoulder": 58,
    "arm_in": 38,
    "elbow": 80,
}
