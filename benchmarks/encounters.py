"""Fights, phones, masks, loads and a bus, simulated, through pixels and the real models."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import typer

from floorwatch.analysis import analyze
from floorwatch_alerts.json import as_json
from floorwatch_common.site import Camera, Site, Zone
from floorwatch_detector.cache import fetch
from floorwatch_detector.models import Models
from floorwatch_simulator import Scene, random_scene, site_of, stories
from floorwatch_simulator import encounters as told
from floorwatch_simulator.furniture import towards


def anywhere(seed: int, story: stories.Story) -> tuple[Scene, Site]:
    return random_scene(seed, story, min_visible_share=0.2), Site()


def at_a_station(seed: int, story: stories.Story) -> tuple[Scene, Site]:
    return random_scene(seed, story), Site(behaviours={"phone_use": True})


def calibrated(seed: int, story: stories.Story) -> tuple[Scene, Site]:
    scene = random_scene(seed, story)
    return scene, Site(**dict(site_of(scene)) | {"behaviours": {"oversized_object": True}})


def on_a_bus(seed: int, story: stories.Story) -> tuple[Scene, Site]:
    """A shaking camera on the ceiling, up to 45 degrees from ahead, with scenery in the windows."""
    scene, random = Scene(seed), np.random.default_rng(seed)
    scene.riding = True
    story(scene)
    x, y = random.uniform(3, 3.8) * towards(random.uniform(-45, 45)) + (0.8, 0)
    camera = scene.camera(at=(x, y, 2.2), looks_at=(0.6, 0, 1), fov_deg=55, size_wh=(640, 480))
    zones = []
    if story in (told.boards_bare, told.boards_masked):
        corners = camera.project(np.array([(0, -1, 0), (0, 1, 0), (0.1, 1, 0), (0.1, -1, 0)]))
        zones = [Zone(name="door", kind="door", polygon=corners.clip(0, 1).tolist())]
    return scene, Site(profile="bus", cameras=[Camera(id="cam", source="cam.mp4", zones=zones)])


def falls_in_the_aisle(scene: Scene) -> None:
    scene.person(at=(-0.8, 0), has=["mask"]).walks(1).falls(90 + 180 * scene.seed).lies_still(14)


@dataclass(frozen=True)
class Check:
    """`raised` is the type and grade that must come of it; `never`, the types that must not."""

    story: stories.Story
    setting: Callable[[int, stories.Story], tuple[Scene, Site]]
    raised: tuple[str, str] | None = None
    never: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return f"{self.story.__name__}-{self.setting.__name__}"

    def is_met(self, incidents: list[dict]) -> bool:
        kinds = [(each["type"], each["severity"]) for each in incidents]
        is_quiet = not any(kind in self.never for kind, _ in kinds)
        return is_quiet and (self.raised is None or kinds.count(self.raised) == 1)


FIGHT, PHONE, MASK, LOAD = "fight", "phone_use", "no_mask", "oversized_object"
HEALTH = ("fall", "collapse", "person_down", "distress", "camera_fault")
CHECKS = [
    Check(told.fight, anywhere, (FIGHT, "warning")),
    Check(told.dance, anywhere, never=(FIGHT,)),
    Check(told.hug, anywhere, never=(FIGHT,)),
    Check(told.run_together, anywhere, never=(FIGHT,)),
    Check(told.shadow_boxes, anywhere, never=(FIGHT,)),
    Check(stories.falls_and_is_helped, anywhere, never=(FIGHT,)),
    Check(told.phones_at_the_ear, at_a_station, (PHONE, "notice")),
    Check(told.reads_a_phone, at_a_station, (PHONE, "notice")),
    Check(told.scratches_and_folds_arms, at_a_station, never=(PHONE,)),
    Check(told.carries_a_box, calibrated, (LOAD, "notice")),
    Check(told.carries_a_pole, calibrated, (LOAD, "notice")),
    Check(told.carries_a_parcel, calibrated, never=(LOAD,)),
    Check(told.carries_a_box, on_a_bus, (LOAD, "notice")),
    Check(told.carries_a_pole, on_a_bus, (LOAD, "notice")),
    Check(told.carries_bags, on_a_bus, never=(LOAD, FIGHT, *HEALTH)),
    Check(told.boards_bare, on_a_bus, (MASK, "notice"), never=(LOAD, FIGHT, *HEALTH)),
    Check(told.boards_masked, on_a_bus, never=(MASK, LOAD, FIGHT, *HEALTH)),
    Check(told.sits_bare, on_a_bus, (MASK, "notice"), never=(LOAD, FIGHT, *HEALTH)),
    Check(told.sits_masked, on_a_bus, never=(MASK, LOAD, FIGHT, *HEALTH)),
    Check(falls_in_the_aisle, on_a_bus, ("fall", "critical"), never=(LOAD, FIGHT)),
]


def incidents_of(check: Check, seed: int, videos: Path, models: Models) -> list[dict]:
    scene, site = check.setting(seed, check.story)
    video = videos / f"{check.name}-{seed}" / "cam.mp4"
    if not video.exists():
        video.parent.mkdir(parents=True, exist_ok=True)
        scene.write_video(scene.cameras[0], video.with_suffix(".part.mp4"), fps=8).rename(video)
    return [as_json(incident) for incident in analyze(video, models, site)]


def main(
    only: list[str] = typer.Argument(None, help="Parts of the names of the checks to run."),  # noqa: B008
    first_seed: int = 0,
    cameras: int = 10,
    videos: Path = Path("out/encounters"),
) -> None:
    models = Models(fetch())
    for check in CHECKS:
        if not only or any(part in check.name for part in only):
            seeds = range(first_seed, first_seed + cameras)
            found = {seed: incidents_of(check, seed, videos, models) for seed in seeds}
            wrong = {seed: each for seed, each in found.items() if not check.is_met(each)}
            print(f"{check.name:42}{cameras - len(wrong)} of {cameras} right", flush=True)
            for seed, incidents in wrong.items():
                print(f"  seed {seed}:", [(each["type"], each["severity"]) for each in incidents])


if __name__ == "__main__":
    typer.run(main)
