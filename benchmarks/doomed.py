"""The process that kills.py kills: the embedded product, on simulated observations."""

import time
from pathlib import Path

from floorwatch import stages
from floorwatch_alerts import delivery
from floorwatch_alerts.desk import Desk
from floorwatch_common.runner import Runner
from floorwatch_common.site import Site
from floorwatch_common.state import MemoryState
from floorwatch_simulator import Observer, Scene
from floorwatch_simulator.observations import FIRST_SWEEP_S, STEP_S

WAITS_S = {"hall": 1, "yard": 9, "ward": 17}  # Before each camera's one person falls for good.


class Restarted(Observer):
    """A camera that is joined midway. Like the detector, it begins with a sweep."""

    def __init__(self, name: str, seed: int, epoch_s: float, from_s: float) -> None:
        scene = Scene(seed)
        camera = scene.camera(name, at=(1, -5, 2.8), looks_at=(1, 0, 0.7))
        scene.person().waits(WAITS_S[name]).walks(1.5).falls(90 * (seed % 4)).stirs(90)
        super().__init__(scene, camera, clock_offset_s=epoch_s)
        self._steps, self._sweep_s = round(from_s / STEP_S), from_s + FIRST_SWEEP_S


def live(folder: Path, site: Site, seed: int, epoch_s: float, scene_s, pipe) -> None:
    """Watches from `scene_s` on, and moves it, until it is killed or told when to stop."""
    clock = lambda: epoch_s + scene_s.value  # noqa: E731
    with Desk(folder, site, 0, parts=[delivery.attach], clock=clock) as desk:
        cameras = [Restarted(name, seed, epoch_s, scene_s.value) for name in WAITS_S]
        trackers = {name: stages.tracking(name, site) for name in WAITS_S}
        alerting = stages.alerting(site, desk.open_incidents(), lambda alerts: alerts)
        alerts = Runner([*stages.fusing(site, MemoryState()), *alerting], desk.publish)
        runners = [
            Runner([camera, *trackers[name]], alerts.deliver)
            for camera, name in zip(cameras, WAITS_S, strict=True)
        ]
        pipe.send((desk.url, desk.owner_token))
        until_s = pipe.recv()
        while scene_s.value < until_s:
            scene_s.value += STEP_S
            for camera, runner in zip(cameras, runners, strict=True):
                for observation in camera.tick(scene_s.value):
                    runner.deliver(observation)
            alerts.tick(clock())
            desk.tick()
            time.sleep(0.002)
        pipe.recv()
