"""A simulated site of three calibrated cameras, watched like a real one."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

from floorwatch import terminal
from floorwatch.feeds import Feed, feed_of
from floorwatch.folders import data_dir
from floorwatch.jobs import make_folder
from floorwatch.live import Watch, report
from floorwatch_common.geometry import Picture
from floorwatch_common.site import Camera
from floorwatch_ingest.clock import now_s
from floorwatch_ingest.live import play
from floorwatch_simulator import Scene, demo_scene, plan_of, site_of
from floorwatch_simulator.sites import SIMULATED

FPS = 12


def run_demo(port: int, duration_s: float | None, as_json: bool) -> None:
    """Each demo has a new folder, so it meets no incident of a real site or an earlier demo."""
    scene = demo_scene()
    site = site_of(scene).model_copy(update={"name": "Demo"})
    make_folder(data_dir(), mode=0o700)
    with (
        TemporaryDirectory(prefix="demo-", dir=data_dir()) as folder,
        Watch(site, Path(folder), port, feed_of=_Hall(scene).feed_of) as watch,
    ):
        from floorwatch_alerts.plans import replace_plan  # Or it would hold up the models' start.

        replace_plan(watch.desk.engine, cv2.imencode(".png", plan_of(scene))[1].tobytes())
        terminal.err.print("The cameras are simulated. Somebody is about to fall. Ctrl-C stops.")
        report(watch, duration_s, as_json)


class _Hall:
    """Its cameras show one moment, whenever each was started."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._cameras = {camera.name: camera for camera in scene.cameras}
        self._began_s = 0.0

    def feed_of(self, camera: Camera) -> Feed:
        if camera.source != SIMULATED or camera.id not in self._cameras:
            return feed_of(camera)
        return Feed(partial(play, camera.id, partial(self._picture, camera.id), FPS), plays=True)

    def _picture(self, camera_id: str, _: float) -> Picture:
        self._began_s = self._began_s or now_s()
        time_s = (now_s() - self._began_s) % self._scene.duration_s
        return self._scene.picture(self._cameras[camera_id], time_s)
