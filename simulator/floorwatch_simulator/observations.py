"""Observations alone: what the detector would say of a scene, with no pixels and no models."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from floorwatch_common.geometry import Floats, area, boxes, grown, intersection, iou, size_wh
from floorwatch_common.runner import Service
from floorwatch_common.v1 import observation_pb2 as seen
from floorwatch_common.v1.observation_pb2 import Attention, Look, Observation
from floorwatch_simulator.camera import NEAR_M, Camera
from floorwatch_simulator.furniture import Furniture
from floorwatch_simulator.person import Person
from floorwatch_simulator.scene import Scene
from floorwatch_simulator.skeleton import skeleton

STEP_S = 1 / 8
FIRST_SWEEP_S, SWEEP_EVERY_S, SEARCH_GAP_S = 1, 180, 0.45
MIN_VISIBLE_SHARE = 0.25
MIN_STEP_PX = 0.4  # Less changes no pixel.
SURE, UNLIKELY = 0.98, 0.02
WHOLE = np.array([0.0, 0, 1, 1])
# A body is balls strung between COCO joints: from, to, how many, and their radius in metres.
LIMBS = [
    (3, 4, 2, 0.11),
    (5, 11, 5, 0.09),
    (6, 12, 5, 0.09),
    (11, 13, 3, 0.075),
    (12, 14, 3, 0.075),
]
LIMBS += [(13, 15, 4, 0.065), (14, 16, 4, 0.065), *((j, j + 2, 3, 0.045) for j in (5, 6, 7, 8))]
JOINTS = np.eye(17)
BALLS = np.concatenate([np.linspace(JOINTS[a], JOINTS[b], count) for a, b, count, _ in LIMBS])
RADII_M = np.concatenate([[radius_m] * count for _, _, count, radius_m in LIMBS])


@dataclass(frozen=True)
class Body:
    """One person in one picture, in pixels."""

    person: Person
    action: str
    posture: str
    joints_m: Floats
    xy: Floats
    radii: Floats
    ahead_m: Floats
    visible: NDArray[np.bool_]

    @property
    def seen(self) -> bool:
        return bool(RADII_M[self.visible].sum() > MIN_VISIBLE_SHARE * RADII_M.sum())

    @property
    def xyxy(self) -> Floats:
        xy, radii = self.xy[self.visible], self.radii[self.visible, None]
        return np.concatenate([(xy - radii).min(0), (xy + radii).max(0)])


class Observer(Service):
    """Stands in for one camera's detector. Each tick gives the observations that are due.

    `jitter` is the error of a box's edges, as a share of its size. The camera's clock runs
    `clock_offset_s` ahead of the scene's.
    """

    consumes = (Attention,)

    def __init__(
        self, scene: Scene, camera: Camera, jitter: float = 0.01, clock_offset_s: float = 0
    ) -> None:
        self._scene, self._camera = scene, camera
        self._jitter, self._clock_offset_s = jitter, clock_offset_s
        self._random = np.random.default_rng([scene.seed, crc32(camera.name.encode())])
        self._scale = np.tile(camera.size_wh, 2).astype(float)
        self._attention = Attention()
        self._bodies: dict[int, Body] = {}
        self._steps_xy: dict[int, Floats] = {}
        self._steps, self._sweep_s, self._searched_s = 0, float(FIRST_SWEEP_S), -np.inf

    def handle(self, attention: Attention) -> tuple[()]:
        if attention.camera_id == self._camera.name:
            self._attention = attention
        return ()

    def tick(self, now_s: float) -> Iterator[Observation]:
        while (time_s := self._steps * STEP_S) <= now_s:
            self._steps += 1
            yield self._observe(time_s)

    def _observe(self, time_s: float) -> Observation:
        width, height = self._camera.size_wh
        stamp_s = time_s + self._clock_offset_s
        observation = Observation(
            camera_id=self._camera.name, time_s=stamp_s, aspect=width / height
        )
        last, self._bodies = self._bodies, bodies(self._scene, self._camera, time_s)
        self._displace(observation.displaced, last)
        xyxy = boxes(observation.displaced.xyxy) * self._scale
        tracks = dict(zip(observation.displaced.ids, xyxy, strict=True))
        for look in self._attention.looks:
            if look.kind in (seen.LOOK_KIND_POSTURE, seen.LOOK_KIND_HANDS, seen.LOOK_KIND_POSE):
                self._look(observation, look, tracks[look.track_id])
            elif look.kind == seen.LOOK_KIND_THINGS:
                observation.things_xyxy.extend(look.xyxy)
                for body in self._seen():
                    observation.things.add(name="person", xyxy=self._outline(body), score=SURE)
        kinds = {look.kind for look in self._attention.looks}
        sweep, moved = time_s >= self._sweep_s, self._unexplained(xyxy, time_s)
        upright = sweep or moved or seen.LOOK_KIND_DETECT in kinds
        turned = sweep or moved or seen.LOOK_KIND_TURNED in kinds
        if upright or turned:
            self._search(observation, upright, turned)
        self._sweep_s += SWEEP_EVERY_S * sweep
        return observation

    def _displace(self, displaced: seen.Displaced, last: dict[int, Body]) -> None:
        """As optical flow does, it takes whatever moves in a box for that box's person."""
        before, self._steps_xy = self._steps_xy, {}
        pairs = [(last[key], body) for key, body in self._bodies.items() if key in last]
        for old, new in pairs:
            self._steps_xy[new.person.id] = (new.xy - old.xy) * (old.visible & new.visible)[:, None]
        xy, steps, steps_before = (
            np.reshape(columns, (-1, 2))
            for columns in (
                [old.xy for old, _ in pairs],
                list(self._steps_xy.values()),
                [before.get(key, 0 * now) for key, now in self._steps_xy.items()],
            )
        )
        radii, distances = np.ravel([old.radii for old, _ in pairs]), np.hypot(*steps.T)
        swept = 3 * radii * np.minimum(distances + 1, 1.3 * radii)
        per_second = 1 / STEP_S / self._camera.size_wh[1]
        xyxy = boxes(self._attention.xyxy) * self._scale
        for track_id, box in zip(self._attention.ids, xyxy, strict=True):
            rows = (xy > box[:2]).all(1) & (xy < box[2:]).all(1) & (distances > MIN_STEP_PX)
            changed = min(swept[rows].sum() / max(area(box), 1), 1)
            middle, distance, sway, reversal = np.zeros(2), 0.0, 0.0, 0.0
            if rows.any():
                middle, distance = np.median(steps[rows], 0), np.quantile(distances[rows], 2 / 3)
                upper = rows & (xy[:, 1] < box[1] + (box[3] - box[1]) / 3)
                sway = np.median(steps[upper, 0]) if upper.any() else 0
                sizes = np.linalg.norm(steps[rows]) * np.linalg.norm(steps_before[rows])
                reversal = -np.vdot(steps[rows], steps_before[rows]) / (sizes + 1e-9)
            moved = (box + np.tile(middle, 2) * min(1, changed / 0.3)) / self._scale
            displaced.ids.append(track_id)
            displaced.xyxy.extend(moved.clip((0, 0, 0.02, 0.02), (0.98, 0.98, 1, 1)))
            displaced.changed.append(changed)
            displaced.speed.append(distance * per_second)
            displaced.sinking.append(middle[1] * per_second)
            displaced.sway.append(sway * per_second)
            displaced.reversal.append(reversal)

    def _look(self, observation: Observation, look: Look, xyxy: Floats) -> None:
        track_id, body = look.track_id, self._body_at(xyxy)
        clutching = _score(body is not None and body.action == "clutches_chest")
        if look.kind == seen.LOOK_KIND_POSTURE:
            posture = observation.postures.add(track_id=track_id, clutching=clutching)
            if body:
                posture.person = SURE
                posture.xyxy.extend(self._outline(body))
                posture.appearance.extend(_clothes(body.person))
                posture.outfit = _outfit(body.person)
                for name in ("standing", "sitting", "lying", "slumped"):
                    setattr(posture, name, _score(body.posture == name))
        if look.kind == seen.LOOK_KIND_HANDS:
            observation.hands.add(track_id=track_id, clutching=clutching)
        posed = look.kind == seen.LOOK_KIND_HANDS and clutching == SURE
        if body and (posed or look.kind == seen.LOOK_KIND_POSE):
            xyv = np.column_stack([self._camera.project(body.joints_m), np.full(17, SURE)])
            observation.poses.add(track_id=track_id, xyv=xyv.ravel())

    def _body_at(self, xyxy: Floats) -> Body | None:
        overlaps = [(iou(xyxy[None], body.xyxy[None]).item(), body) for body in self._seen()]
        overlap, body = max(overlaps, key=lambda pair: pair[0], default=(0, None))
        return body if overlap > 0.05 else None

    def _unexplained(self, tracks_xyxy: Floats, time_s: float) -> bool:
        """Whether someone moves clear of every track, and a search is due."""
        if time_s - self._searched_s < SEARCH_GAP_S:
            return False
        for body in self._seen():
            moves = np.abs(self._steps_xy.get(body.person.id, 0)).max() > MIN_STEP_PX
            covered = intersection(body.xyxy[None], grown(tracks_xyxy, 0.22)).sum()
            if moves and covered < 0.7 * area(body.xyxy):
                self._searched_s = time_s
                return True
        return False

    def _search(self, observation: Observation, upright: bool, turned: bool) -> None:
        """Always of the whole picture. Only a turned search finds those who lie."""
        detected = observation.detected
        detected.searched_xyxy.extend(WHOLE if upright else ())
        detected.turned_xyxy.extend(WHOLE if turned else ())
        for body in self._seen():
            if turned if body.posture == "lying" else upright:
                detected.xyxy.extend(self._outline(body))
                detected.scores.append(SURE)
                detected.appearance.extend(_clothes(body.person))
                detected.outfits.append(_outfit(body.person))
        for piece, xyxy in self._scene.furniture_boxes(self._camera) if upright else ():
            if piece.kind in ("bed", "sofa", "bench"):
                observation.furniture.add(kind=piece.kind, xyxy=xyxy)

    def _seen(self) -> list[Body]:
        return [body for body in self._bodies.values() if body.seen]

    def _outline(self, body: Body) -> Floats:
        error = self._random.normal(0, self._jitter, 4) * np.tile(size_wh(body.xyxy), 2)
        return np.asarray((body.xyxy + error) / self._scale).clip(0, 1)


def bodies(scene: Scene, camera: Camera, time_s: float) -> dict[int, Body]:
    """By person id, with what furniture, other people and the picture's edges hide of each."""
    present = [person for person in scene.people if person.enters_s <= time_s < person.leaves_s]
    alone = [_body(person, camera, scene.furnishings, time_s) for person in present]
    return {body.person.id: _among(body, alone) for body in alone}


def _body(person: Person, camera: Camera, furniture: list[Furniture], time_s: float) -> Body:
    move = person.timeline.move_at(time_s)
    pose = move.pose(time_s)
    joints_m = skeleton(pose.values, person.figure.scale).joints_m
    balls_m = BALLS @ joints_m
    xy, ahead_m = camera.pixels(balls_m)
    visible = (ahead_m > NEAR_M) & (xy > 0).all(1) & (xy < camera.size_wh).all(1)
    for piece in furniture:
        visible &= ~_behind(piece, camera, balls_m)
    radii = RADII_M * camera.intrinsics[0, 0] / np.maximum(ahead_m, NEAR_M)
    action = move.action if time_s < move.end_s else "waits"
    posture = pose.posture or _passing_posture(joints_m / person.figure.scale, pose["seat_m"])
    return Body(person, action, posture, joints_m, xy, radii, ahead_m, visible)


def _behind(piece: Furniture, camera: Camera, points_m: Floats) -> NDArray[np.bool_]:
    eye = piece.axes @ np.subtract(camera.at, (*piece.at, 0))
    rays = (points_m - camera.at) @ piece.axes.T + 1e-9
    bounds = np.array([(block.x_m, block.y_m, block.z_m) for block in piece.blocks])
    crossings = (bounds - eye[:, None]) / rays[:, None, :, None]
    enters, leaves = crossings.min(3).max(2), crossings.max(3).min(2)
    return np.asarray(((enters > 0) & (enters < np.minimum(leaves, 0.98))).any(1))


def _among(body: Body, everyone: list[Body]) -> Body:
    visible = body.visible.copy()
    for other in everyone:
        if other is not body and other.visible.any():
            covered = np.linalg.norm(body.xy[:, None] - other.xy, axis=2) < 1.2 * other.radii
            visible &= ~(covered & (other.ahead_m < body.ahead_m[:, None])).any(1)
    return replace(body, visible=visible)


def _passing_posture(joints_m: Floats, seat_m: float) -> str:
    """What someone between two postures looks like."""
    shoulders_m, hips_m = joints_m[5:7, 2].mean(), joints_m[11:13, 2].mean()
    if shoulders_m > 1.25:
        return "standing"
    if shoulders_m - seat_m < 0.4 and abs(shoulders_m - hips_m) < 0.25:
        return "lying"
    return "sitting" if seat_m > 0.3 and shoulders_m - hips_m > 0.4 else "low"


@lru_cache(maxsize=64)
def _clothes(person: Person) -> Floats:
    """A histogram of the skin's colours, of unit length."""
    levels = (person.figure.colours.clip(0, 255) // 64).astype(int)
    counts = np.sqrt(np.bincount(levels @ (16, 4, 1), minlength=64))
    return np.asarray(counts / np.linalg.norm(counts))


def _outfit(person: Person) -> bytes:
    return (255 * _clothes(person)).round().astype(np.uint8).tobytes()


def _score(true: bool) -> float:
    return SURE if true else UNLIKELY
