"""The poses that lead from one place or posture to another, each set down where it belongs."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from floorwatch_common.geometry import Floats
from floorwatch_simulator import poses
from floorwatch_simulator.furniture import BEDS, Furniture, towards
from floorwatch_simulator.poses import Pose
from floorwatch_simulator.skeleton import angles, skeleton

FEET, KNEES, HIPS, LEFT_FOOT = [15, 16], [13, 14], [11, 12], [15]
Stage = tuple[float, Pose]  # Seconds to reach a pose, and the pose.


def signed(degrees: float) -> float:
    return (degrees + 180) % 360 - 180


def at(pose: Pose, xy: Floats, heading_deg: float, on: Furniture | None = None) -> Pose:
    seat_m = on.seat_m if on else 0
    return replace(pose.but(x=xy[0], y=xy[1], heading=heading_deg, seat_m=seat_m), on=on)


def planted(pose: Pose, after: Pose, joints: list[int], turn_deg: float = 0) -> Pose:
    """`pose` on the floor, with these joints where `after` left them."""
    pose = at(pose, np.zeros(2), after["heading"] + turn_deg)
    was, now = (skeleton(each.values, 1).joints_m[joints, :2].mean(0) for each in (after, pose))
    return at(pose, was - now, pose["heading"])


def in_place(pose: Pose, of: Pose) -> Pose:
    return at(pose, of.values[:2], of["heading"], of.on)


def seated(on: Furniture, heading_deg: float, along_m: float = 0) -> Pose:
    heading_deg += signed(on.facing_deg - heading_deg)
    return at(poses.SEATED, on.before_edge(-0.28, along_m), heading_deg, on)


def reclined(on: Furniture, heading_deg: float) -> list[Stage]:
    """From sitting on the edge: swing the legs up, lean on the elbows, lie back."""
    heading_deg += signed(on.facing_deg + 90 - heading_deg)
    middle = np.array(on.at) + 0.04 * towards(on.facing_deg)
    stages = [(1.3, poses.UP_IN_BED), (0.9, poses.ON_ELBOWS), (0.9, poses.ON_BACK)]
    return [(for_s, at(pose, middle, heading_deg, on)) for for_s, pose in stages]


def sitting_on_floor(start: Pose) -> list[Stage]:
    crouching = planted(poses.CROUCHING, start, FEET)
    hand_down = planted(poses.HAND_DOWN, crouching, FEET)
    return [(1.0, crouching), (0.8, hand_down), (0.7, planted(poses.ON_FLOOR, hand_down, HIPS))]


def lying_back(start: Pose, random: np.random.Generator) -> list[Stage]:
    """From sitting on the floor, onto the back or the side."""
    if random.random() < 0.6:
        end = poses.ON_BACK if random.random() < 0.6 else poses.LANDINGS["knees_up"]
        return [(0.8, in_place(poses.ON_ELBOWS, start)), (0.8, in_place(end, start))]
    propped = replace(poses.ON_SIDE.but(pitch=0, lean=62, sway=-15, tilt=-10), posture=None)
    xy, heading = start.values[:2], start["heading"]
    return [(0.9, at(propped, xy, heading + 45)), (0.8, at(poses.ON_SIDE, xy, heading + 60))]


def getting_up(start: Pose) -> list[Stage]:
    """The way from any pose to standing, one stage at a time."""
    if start.posture == "standing":
        return []
    stage = _next_from_seat(start, start.on) if start.on else _next_from_floor(start)
    return [stage, *getting_up(stage[1])]


def _next_from_seat(start: Pose, on: Furniture) -> Stage:
    if start.posture == "lying":
        return 1.2, in_place(poses.UP_IN_BED, start)
    if start["limp"] or start.posture == "slumped":
        along_m = float((start.values[:2] - on.at) @ on.axes[1, :2])
        return 1.2, seated(on, start["heading"], along_m)
    return 0.7, planted(poses.RISING, in_place(poses.SEATED, start), FEET)


def _next_from_floor(start: Pose) -> Stage:
    if start.posture == "lying" and start["pitch"] < -45:
        return 1.2, in_place(poses.ON_FLOOR, start)
    if start.posture == "lying":
        return 1.1, planted(poses.PUSHING_UP, start, HIPS, _tilt_bearing(start))
    if start["limp"] == 1:
        return 0.8, planted(poses.HAND_DOWN, start, HIPS)
    if start["limp"] and start.posture == "low":
        return 0.7, planted(poses.CROUCHING, start, FEET)
    if start["limp"]:
        return 0.9, planted(poses.ALL_FOURS, start, KNEES)
    if start["ankle"] < -45:  # The left foot is not yet flat on the floor.
        return 0.9, planted(poses.HALF_KNEELING, start, KNEES[1:])
    return 0.9, planted(poses.STANDING, start, LEFT_FOOT)


def landing(towards_deg: float, names: Iterable[str], random: np.random.Generator) -> Pose:
    """One of the named ways to lie that suits a fall in this direction, made a little uneven."""
    ways = [poses.LANDINGS[name] for name in names]
    ways += [pose.mirrored() for pose in ways]
    twists = np.array([abs(signed(towards_deg - _tilt_bearing(pose))) for pose in ways])
    pose: Pose = ways[random.choice(np.flatnonzero(twists <= max(twists.min() + 1, 70)))]
    spread = angles(bow=4, look=15, shoulder=8, arm_out=12, elbow=12, hip=6, leg_out=4, knee=4)
    return replace(pose, values=pose.values + spread * random.uniform(-1, 1, len(spread)))


def going_down(start: Pose, towards_deg: float, end: Pose, *, limply: bool) -> list[Pose]:
    """Two poses on the way to the floor, and `end` on it."""
    if start.on and start.posture == "lying":
        beside = at(end, start.on.before_edge(0.55), start["heading"] + 180 - _tilt_bearing(end))
        return [at(start, start.on.before_edge(0.1), start["heading"], start.on), beside]
    twist_deg = signed(towards_deg - _tilt_bearing(end))
    travel = (0.45 if limply or start.posture == "low" else 0.8) * towards(
        start["heading"] + towards_deg
    )
    if start.on:
        travel = travel / 2 + (0.7 if start.on.kind in BEDS else 0.5) * towards(start["heading"])
    shapes = (poses.SAGGING, poses.SUNK) if limply else (poses.STRIDING, poses.TOPPLING)
    if start.posture != "standing":
        shapes = (start.but(nod=25, shoulder=40, elbow=20), shapes[1].but(hip=80, knee=100))
    tilts_deg, shares = ((6, 28), (0.1, 0.45)) if limply else ((20, 54), (0.3, 0.7))
    way = []
    for shape, tilt_deg, share in zip(shapes, tilts_deg, shares, strict=True):
        pitch, lean = tilt_deg * towards(towards_deg - share * twist_deg)
        pitch += (1 - share) * start["pitch"]
        tilted = replace(shape.but(pitch=pitch, lean=lean), posture=None)
        placed = at(tilted, start.values[:2] + share * travel, start["heading"] + share * twist_deg)
        way.append(placed.but(seat_m=start["seat_m"] * (1 - share**2) * (1 - share / 3)))
    return [*way, at(end, start.values[:2] + travel, start["heading"] + twist_deg)]


def on_impact(landed: Pose) -> Pose:
    """At the moment of landing, before the limbs drop."""
    return landed.but(knee=55, hip=25, elbow=50) if landed["pitch"] < 45 else landed.but(knee=50)


def _tilt_bearing(pose: Pose) -> float:
    """Which way the trunk is tipped: 0 degrees onto its front, 90 onto its left side."""
    return float(np.degrees(np.arctan2(pose["lean"], pose["pitch"])))
