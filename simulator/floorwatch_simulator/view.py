"""What one camera sees: people laid over the backdrop, nearest on top, and sensor noise."""

from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

import cv2
import numpy as np

from floorwatch_common.geometry import Floats, Picture
from floorwatch_simulator.camera import Camera
from floorwatch_simulator.furniture import Furniture
from floorwatch_simulator.person import Person
from floorwatch_simulator.poses import Pose, Posture
from floorwatch_simulator.ride import Ride
from floorwatch_simulator.room import Backdrop, Light
from floorwatch_simulator.sprite import Sprite, draw

NOISE_LEVELS = 2.0  # The standard deviation, out of 255.
HALF_COVERED = 127


@dataclass(frozen=True)
class Truth:
    """One person at one moment. Boxes and `joints` are in fractions of the picture."""

    person_id: int
    xyxy: Floats  # The whole body, hidden or not; it may overrun the picture.
    visible_xyxy: Floats | None
    visible_share: float  # Of the body's pixels inside the picture.
    joints: Floats  # The 17 of COCO.
    joints_m: Floats
    posture: Posture | None  # None between postures.
    action: str
    on: Furniture | None


@dataclass(frozen=True)
class Sighting:
    person: Person
    action: str
    pose: Pose
    sprite: Sprite


class View:
    def __init__(
        self, camera: Camera, backdrop: Backdrop, light: Light, seed: int, riding: bool
    ) -> None:
        self._camera, self._backdrop, self._light = camera, backdrop, light
        self._bare_floor = np.isinf(backdrop.furniture_m).astype(np.uint8)
        random = np.random.default_rng([seed, crc32(camera.name.encode())])
        noise = NOISE_LEVELS * random.standard_normal(2 * backdrop.furniture_m.size, np.float32)
        self._noise = np.repeat((noise + 128.5).astype(np.uint8), 3)
        self._ride = Ride(backdrop, random) if riding else None
        self._drawn: dict[int, tuple[bytes, Sprite | None]] = {}

    def picture(self, people: Sequence[Person], time_s: float) -> Picture:
        sprites = [seen.sprite for seen in self._sightings(people, time_s)]
        picture, depths_m = self._backdrop.picture.copy(), self._backdrop.furniture_m.copy()
        if self._ride:
            self._ride.fill_windows(picture, time_s)
        for sprite in sprites:
            _dim(
                picture[sprite.shadow_window],
                sprite.shadow * self._bare_floor[sprite.shadow_window],
            )
        for sprite in sprites:
            shown = _claim(depths_m, sprite).view(np.uint8)
            colours = cv2.bitwise_and(sprite.colours, sprite.colours, mask=shown)
            patch = picture[sprite.window]
            _dim(patch, colours[..., 3])
            patch[:] = cv2.add(patch, cv2.cvtColor(colours, cv2.COLOR_BGRA2BGR))
        if self._ride:
            picture = self._ride.shaken(picture, time_s)
        start = 3 * (crc32(f"{time_s:.4f}".encode()) % depths_m.size)
        noise = self._noise[start : start + picture.size].reshape(picture.shape)
        return cv2.addWeighted(picture, 1, noise, 1, -128, dst=picture)

    def mask(self, people: Sequence[Person], time_s: float) -> Picture:
        depths_m = self._backdrop.furniture_m.copy()
        ids = np.zeros(depths_m.shape, np.uint16)
        for seen in self._sightings(people, time_s):
            solid = seen.sprite.colours[..., 3] > HALF_COVERED
            ids[seen.sprite.window][_claim(depths_m, seen.sprite) & solid] = seen.person.id
        return ids

    def truth(self, people: Sequence[Person], time_s: float) -> list[Truth]:
        ids = self.mask(people, time_s)
        return [self._truth(seen, ids) for seen in self._sightings(people, time_s)]

    def _truth(self, seen: Sighting, ids: Picture) -> Truth:
        rows, columns = seen.sprite.window
        visible = (ids[rows, columns] == seen.person.id).view(np.uint8)
        left, top, width, height = cv2.boundingRect(visible)
        left, top = left + columns.start, top + rows.start
        box = np.array([left, top, left + width, top + height]) / np.tile(self._camera.size_wh, 2)
        whole = int(np.count_nonzero(seen.sprite.colours[..., 3] > HALF_COVERED))
        joints_m = seen.person.figure.skeleton(seen.pose.values).joints_m
        return Truth(
            person_id=seen.person.id,
            xyxy=seen.sprite.xyxy,
            visible_xyxy=box if width else None,
            visible_share=float(np.count_nonzero(visible) / max(whole, 1)),
            joints=self._camera.project(joints_m),
            joints_m=joints_m,
            posture=seen.pose.posture,
            action=seen.action,
            on=seen.pose.on,
        )

    def _sightings(self, people: Sequence[Person], time_s: float) -> list[Sighting]:
        """Those in view, furthest first, so that soft edges blend with what is behind them."""
        sightings = []
        for person in people:
            if person.enters_s <= time_s < person.leaves_s:
                move = person.timeline.move_at(time_s)
                pose = move.pose(time_s)
                if sprite := self._sprite(person, pose):
                    action = move.action if time_s < move.end_s else "waits"
                    sightings.append(Sighting(person, action, pose, sprite))
        return sorted(sightings, key=lambda seen: -seen.sprite.depths_m.min())

    def _sprite(self, person: Person, pose: Pose) -> Sprite | None:
        key = pose.values.tobytes()
        if person.id not in self._drawn or self._drawn[person.id][0] != key:
            bones = person.figure.skeleton(pose.values)
            self._drawn[person.id] = key, draw(person.figure, bones, self._camera, self._light)
        return self._drawn[person.id][1]


def _claim(depths_m: Floats, sprite: Sprite) -> Picture:
    """Where the sprite is the nearest thing so far. It takes those pixels of `depths_m`."""
    behind_m = depths_m[sprite.window]
    nearest = (sprite.depths_m < behind_m) & (sprite.colours[..., 3] > 0)
    np.copyto(behind_m, sprite.depths_m, where=nearest)
    return nearest


def _dim(patch: Picture, by: Picture) -> None:
    patch[:] = cv2.multiply(patch, cv2.cvtColor(255 - by, cv2.COLOR_GRAY2BGR), scale=1 / 255)
