"""Simulated cameras, watched like real ones."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from floorwatch import terminal
from floorwatch.feeds import Feed
from floorwatch.jobs import make_folder
from floorwatch.live import Watch, data_dir, report
from floorwatch_common.geometry import Picture
from floorwatch_common.site import Camera, Site
from floorwatch_ingest.live import play
from floorwatch_simulator import Scene, demo_scenes

FPS = 12


def run_demo(port: int, duration_s: float | None, as_json: bool) -> None:
    """Each demo has a new folder, so it meets no incident of a real site or an earlier demo."""
    feeds = [_feed(scene) for scene in demo_scenes()]
    cameras = [Camera(id=feed.camera_id, source="simulated") for feed in feeds]
    make_folder(data_dir(), mode=0o700)
    with (
        TemporaryDirectory(prefix="demo-", dir=data_dir()) as folder,
        Watch(Site(name="Demo", cameras=cameras), feeds, Path(folder), port) as watch,
    ):
        terminal.err.print("The cameras are simulated. Somebody is about to fall. Ctrl-C stops.")
        report(watch, duration_s, as_json)


def _feed(scene: Scene) -> Feed:
    [camera] = scene.cameras

    def picture_at(time_s: float) -> Picture:
        return scene.picture(camera, time_s % scene.duration_s)

    return Feed(camera.name, partial(play, camera.name, picture_at, FPS), plays=True)
