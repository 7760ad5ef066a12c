"""Conduct that depends on the place, and its look-alikes, through pixels and the real models."""

from dataclasses import dataclass
from pathlib import Path

import typer
from rich import print as show
from rich.table import Table

from floorwatch.analysis import analyze
from floorwatch_alerts.json import as_json
from floorwatch_common.names import camera_id_of
from floorwatch_common.places import ZoneKind
from floorwatch_common.site import Site
from floorwatch_detector.cache import fetch
from floorwatch_detector.models import Models
from floorwatch_simulator import premises, random_scene, site_of
from floorwatch_simulator.stories import Story

FPS = 10
VEHICLE = "vehicle_on_walkway"
GATHERED = "people have gathered round them"


@dataclass(frozen=True)
class Trial:
    story: Story
    type: str  # The one that is switched on.
    grade: str | None  # Of the one incident that is wanted. None wants none.
    zone: ZoneKind | None = None

    @property
    def name(self) -> str:
        return f"{self.type}: {self.story.__name__.replace('_', ' ')}"

    def is_met(self, incidents: list[dict]) -> bool:
        if self.story.__name__.startswith("falls"):  # A gathering raises the fall's own incident.
            grades = [each["severity"] for each in incidents if GATHERED in each["reasons"]]
        else:
            grades = [each["severity"] for each in incidents if each["type"] == self.type]
        return grades == ([self.grade] if self.grade else [])


TRIALS = [
    Trial(premises.runs, "running", "notice"),
    Trial(premises.hurries, "running", None),
    Trial(premises.steps_onto_the_lawn, "restricted_zone", "notice", "restricted"),
    Trial(premises.skirts_the_lawn, "restricted_zone", None, "restricted"),
    Trial(premises.climbs_a_fence, "climbing", "warning", "barrier"),
    Trial(premises.waits_at_a_fence_and_takes_the_gate, "climbing", None, "barrier"),
    Trial(premises.cycles, VEHICLE, "warning"),
    Trial(premises.skates, VEHICLE, "warning"),
    Trial(premises.runs, VEHICLE, None),
    Trial(premises.uses_a_wheelchair, VEHICLE, "notice"),
    Trial(premises.pushes_a_cart, VEHICLE, "notice"),
    Trial(premises.crowd_packs_together, "crowding", "notice"),
    Trial(premises.group_stands_apart, "crowding", None),
    Trial(premises.falls_and_is_surrounded, "crowding", "critical"),
    Trial(premises.falls_and_is_passed_by, "crowding", None),
]


def staged(trial: Trial, seed: int, videos: Path, calibrated: bool = False) -> tuple[Path, Site]:
    scene = random_scene(seed, trial.story, min_visible_share=0)
    view, video = scene.cameras[0], videos / f"{trial.story.__name__}-{seed}.mp4"
    if not video.exists():
        scene.write_video(view, video.with_suffix(".part.mp4"), FPS).rename(video)
    settings = site_of(scene).model_dump()
    settings["behaviours"] = {trial.type: {"pushed": True} if trial.type == VEHICLE else True}
    camera = settings["cameras"][0]
    camera["id"] = camera_id_of(str(video))
    camera["zones"] = [premises.zone_of(trial.zone, scene, view)] if trial.zone else []
    camera["calibration"] = camera["calibration"] if calibrated else None
    return video, Site.model_validate(settings)


def main(
    first_seed: int = 100,
    cameras: int = 20,
    calibrated: bool = False,
    only: str = "",
    videos: Path = Path("out/stories"),
) -> None:
    videos.mkdir(parents=True, exist_ok=True)
    models, table = Models(fetch()), Table("Simulated", "Wanted", "Right", "Seeds that failed")
    for trial in (trial for trial in TRIALS if only in trial.name):
        wrong = []
        for seed in range(first_seed, first_seed + cameras):
            video, site = staged(trial, seed, videos, calibrated)
            if not trial.is_met([as_json(each) for each in analyze(video, models, site)]):
                wrong.append(str(seed))
        right = f"{cameras - len(wrong)} of {cameras}"
        table.add_row(trial.name, trial.grade or "nothing", right, " ".join(wrong))
    show(table)


if __name__ == "__main__":
    typer.run(main)
