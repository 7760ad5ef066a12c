"""A site with cameras, furniture and scripted people."""

from collections.abc import Iterable
from fractions import Fraction
from math import ceil
from pathlib import Path

import av
import cv2
import numpy as np

from floorwatch_common.errors import UserError
from floorwatch_common.geometry import Floats, Picture
from floorwatch_simulator.camera import Camera, Point
from floorwatch_simulator.furniture import Furniture
from floorwatch_simulator.person import Event, Person, Place, first_pose
from floorwatch_simulator.room import Room
from floorwatch_simulator.view import Truth, View

KEY_FRAME_EVERY_S = 2
ELBOW_ROOM_M = 2  # Between the walls and anywhere that people go.


class Scene:
    """The seed picks the room's colours and light, and each person's looks and pace."""

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed
        self.riding = False  # On a bus: the cameras shake, and scenery passes the windows.
        self.cameras: list[Camera] = []
        self.furnishings: list[Furniture] = []
        self.people: list[Person] = []
        self._room = Room(np.random.default_rng([seed, 0]))
        self._views: dict[Camera, tuple[list[int], View]] = {}

    def camera(
        self,
        name: str = "cam",
        *,
        at: Point = (1.5, -4.5, 2.6),
        looks_at: Point = (1.5, 0, 0.7),
        fov_deg: float = 65,
        size_wh: tuple[int, int] = (480, 360),
    ) -> Camera:
        """By default it sees, from the side, someone who walks 3 m from the origin and falls."""
        self.cameras.append(Camera(name, at, looks_at, fov_deg, size_wh))
        return self.cameras[-1]

    def furniture(self, kind: str, at: Place, facing_deg: float = 0) -> Furniture:
        self.furnishings.append(Furniture(kind, at, facing_deg))
        return self.furnishings[-1]

    def person(
        self,
        at: Place = (0, 0),
        facing_deg: float = 0,
        *,
        posture: str | None = None,
        on: Furniture | None = None,
        enters_s: float = 0,
        has: Iterable[str] = (),
    ) -> Person:
        """They start "standing", "sitting" or "lying"; by default, sitting if `on` is given."""
        person_id = len(self.people) + 1
        random = np.random.default_rng([self.seed, person_id])
        pose = first_pose(posture or ("sitting" if on else "standing"), at, facing_deg, on, random)
        self.people.append(Person(person_id, pose, enters_s, random))
        for name in has:
            self.people[-1].figure.take(name)
        return self.people[-1]

    @property
    def duration_s(self) -> float:
        return max((person.time_s for person in self.people), default=0)

    @property
    def events(self) -> list[Event]:
        events = (event for person in self.people for event in person.events)
        return sorted(events, key=lambda event: event.start_s)

    def picture(self, camera: Camera, time_s: float) -> Picture:
        return self._view(camera).picture(self.people, time_s)

    def truth(self, camera: Camera, time_s: float) -> list[Truth]:
        """Everyone whose box meets the picture, hidden or not, by id."""
        truths = self._view(camera).truth(self.people, time_s)
        return sorted(truths, key=lambda truth: truth.person_id)

    def mask(self, camera: Camera, time_s: float) -> Picture:
        """The id of the person seen at each pixel, or 0."""
        return self._view(camera).mask(self.people, time_s)

    def furniture_boxes(self, camera: Camera) -> list[tuple[Furniture, Floats]]:
        """Each piece in view, with its box in fractions of the picture, cut to the picture."""
        boxes = []
        for piece in self.furnishings:
            corners = camera.project(piece.corners_m.reshape(-1, 3)).clip(0, 1)
            if np.ptp(corners, axis=0).all() and camera.pixels(np.array([*piece.at, 0]))[1] > 0:
                boxes.append((piece, np.concatenate([corners.min(0), corners.max(0)])))
        return boxes

    def write_video(self, camera: Camera, path: Path | str, fps: float = 15) -> Path:
        """H.264 as a surveillance camera sends it: no B-frames, and regular key frames."""
        if fps <= 0 or self.duration_s <= 0:
            raise UserError(f"Cannot write {path}: it needs an fps above 0 and someone who acts")
        options = {
            "preset": "veryfast",
            "crf": "23",
            "bf": "0",
            "sc_threshold": "0",
            "threads": "1",
        }
        options["g"] = str(ceil(KEY_FRAME_EVERY_S * fps))
        with av.open(str(path), "w") as video:
            stream = video.add_stream("libx264", Fraction(fps).limit_denominator(1001), options)
            assert isinstance(stream, av.VideoStream)
            stream.width, stream.height = camera.size_wh
            for index in range(ceil(self.duration_s * fps)):
                planes: Picture = cv2.cvtColor(
                    self.picture(camera, index / fps), cv2.COLOR_BGR2YUV_I420
                )
                video.mux(stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))
            video.mux(stream.encode(None))
        return Path(path)

    def _view(self, camera: Camera) -> View:
        """Made again if the scene has grown, since the walls stand round all of it."""
        contents = [len(self.cameras), len(self.furnishings), self.riding]
        contents += [len(person.timeline.moves) for person in self.people]
        if camera not in self._views or self._views[camera][0] != contents:
            backdrop = self._room.backdrop(camera, self.furnishings, self._walls_m(camera))
            view = View(camera, backdrop, self._room.light, self.seed, self.riding)
            self._views[camera] = contents, view
        return self._views[camera][1]

    def _walls_m(self, camera: Camera) -> Floats:
        places = [
            point[:2] for each in (camera, *self.cameras) for point in (each.at, each.looks_at)
        ]
        places += [piece.at for piece in self.furnishings]
        ends = (move.poses[-1] for person in self.people for move in person.timeline.moves)
        places += [(pose["x"], pose["y"]) for pose in ends]
        return np.array([np.min(places, 0) - ELBOW_ROOM_M, np.max(places, 0) + ELBOW_ROOM_M])
