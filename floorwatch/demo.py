"""Simulated cameras, watched like real ones."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from floorwatch import terminal
from floorwatch.feeds import Feed, feed_of
from floorwatch.folders import data_dir
from floorwatch.jobs import make_folder
from floorwatch.live import Watch, report
from floorwatch_common.geometry import Picture
from floorwatch_common.places import Pin
from floorwatch_common.site import Camera, Site
from floorwatch_ingest.live import play
from floorwatch_simulator import Scene, demo_scenes

FPS = 12
SIMULATED = "simulated"
ROOM_PX, WALL_PX = 600, 8


def run_demo(port: int, duration_s: float | None, as_json: bool) -> None:
    """Each demo has a new folder, so it meets no incident of a real site or an earlier demo."""
    scenes = {scene.cameras[0].name: scene for scene in demo_scenes()}
    cameras = [_camera(name, (room + 0.5) / len(scenes)) for room, name in enumerate(scenes)]

    def feed(camera: Camera) -> Feed:
        return _feed(scenes[camera.id]) if camera.source == SIMULATED else feed_of(camera)

    make_folder(data_dir(), mode=0o700)
    with (
        TemporaryDirectory(prefix="demo-", dir=data_dir()) as folder,
        Watch(Site(name="Demo", cameras=cameras), Path(folder), port, feed_of=feed) as watch,
    ):
        from floorwatch_alerts.plans import replace_plan  # Or it would hold up the models' start.

        replace_plan(watch.desk.engine, _plan([camera.place for camera in cameras]))
        terminal.err.print("The cameras are simulated. Somebody is about to fall. Ctrl-C stops.")
        report(watch, duration_s, as_json)


def _camera(name: str, plan_x: float) -> Camera:
    pin = Pin(x=plan_x, y=0.93, field_deg=58, reach=0.4)
    return Camera(id=name, source=SIMULATED, place=name.title(), area="Ground floor", pin=pin)


def _feed(scene: Scene) -> Feed:
    [camera] = scene.cameras

    def picture_at(time_s: float) -> Picture:
        return scene.picture(camera, time_s % scene.duration_s)

    return Feed(partial(play, camera.name, picture_at, FPS), plays=True)


def _plan(places: list[str]) -> bytes:
    """A square room for each place, side by side, with doors between."""
    rooms = []
    for place in places:
        room = np.full((ROOM_PX, ROOM_PX), 255, np.uint8)
        cv2.rectangle(room, (0, 0), (ROOM_PX - 1, ROOM_PX - 1), 70, 2 * WALL_PX)
        room[ROOM_PX // 2 - 50 : ROOM_PX // 2 + 50] = 255
        cv2.putText(room, place, (36, 70), cv2.FONT_HERSHEY_SIMPLEX, 1.1, 70, 2, cv2.LINE_AA)
        rooms.append(room)
    return cv2.imencode(".png", np.hstack(rooms))[1].tobytes()
