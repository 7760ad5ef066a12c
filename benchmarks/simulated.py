"""Each story, through pixels and the real models, from many simulated cameras."""

import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import typer
from rich import print as show
from rich.table import Table

from floorwatch.analysis import analyze
from floorwatch_alerts.json import as_json
from floorwatch_common.names import camera_id_of
from floorwatch_common.site import Camera, Grades, Site, Zone
from floorwatch_common.v1.incident_pb2 import Incident
from floorwatch_detector.cache import fetch
from floorwatch_detector.models import Models
from floorwatch_simulator import Scene, random_scene, stories

FELL = ("fall", "collapse")


@dataclass
class Outcome:
    scene: Scene
    changes: list[dict] = field(default_factory=list)

    def first(self, **wanted) -> float:
        """When an incident first matched, or infinity. A tuple is a choice of values."""

        def matches(change: dict) -> bool:
            return all(
                value in change["signs"]
                if name == "sign"
                else change[name] in (value if isinstance(value, tuple) else (value,))
                for name, value in wanted.items()
            )

        return next((c["updated_s"] for c in self.changes if matches(c)), float("inf"))

    def after(self, action: str, low_s: float, high_s: float, **wanted) -> bool:
        """Whether that first match came so long after the end of the action."""
        end_s = next(event.end_s for event in self.scene.events if event.action == action)
        return low_s <= self.first(**wanted) - end_s <= high_s

    def never(self, **wanted) -> bool:
        return self.first(**wanted) == float("inf")

    @property
    def incidents(self) -> list[dict]:
        return list({change["id"]: change for change in self.changes}.values())


ALARM = ("warning", "critical")
CHECKS: dict[stories.Story, dict[str, Callable[[Outcome], bool]]] = {
    stories.falls_and_stirs: {
        "fall": lambda o: o.after("falls", -1, 3, type=FELL, severity=ALARM),
        "critical when down 30 s, no sooner": lambda o: o.after(
            "falls", 28, 33, severity="critical"
        ),
    },
    stories.faints_and_lies_still: {
        "slow collapse": lambda o: o.after("faints", -2, 3, type=FELL, severity=ALARM),
        "motionless, critical": lambda o: (
            o.after("faints", 8, 14, severity="critical") and not o.never(sign="motionless")
        ),
    },
    stories.slumps_in_a_seat: {
        "seated slump": lambda o: o.after("slumps", -1, 12, type="collapse", severity=ALARM)
    },
    stories.falls_and_convulses: {
        "convulsing, critical": lambda o: not o.never(sign="convulsing", severity="critical")
    },
    stories.staggers: {"staggering": lambda o: not o.never(sign="staggering", severity="notice")},
    stories.stumbles: {
        "stumble, a notice only": lambda o: bool(o.changes) and o.never(severity=ALARM)
    },
    stories.clutches_chest_and_faints: {
        "clutching the chest": lambda o: o.after(
            "clutches_chest", -5, 0, sign="clutching_chest", severity="warning"
        ),
        "down after clutching, critical": lambda o: o.after("faints", -2, 4, severity="critical"),
    },
    stories.is_already_down: {
        "already down": lambda o: 9 < o.first(type="person_down", severity=ALARM) < 14
    },
    stories.falls_and_gets_up: {
        "up again ends it": lambda o: [i["end_s"] is not None for i in o.incidents] == [True]
    },
    stories.falls_and_is_helped: {
        "helpers: one open incident": lambda o: (
            [(i["type"] in FELL, i["end_s"]) for i in o.incidents if i["severity"] in ALARM]
            == [(True, None)]
        )
    },
    stories.falls_behind_a_counter: {
        "fall between counters": lambda o: o.after("falls", -1, 4, type=FELL, severity=ALARM)
    },
    stories.sleeps_on_a_bench: {
        "motionless on a bench, no sooner": lambda o: o.after("lies_down", 13, 22, severity=ALARM)
    },
    stories.lies_down_on_the_floor: {"quiet: lying down": lambda o: o.never(severity=ALARM)},
    stories.ties_a_shoe_and_bends: {"quiet: shoe, bend, crouch": lambda o: not o.changes},
    stories.sits_hard_and_reads: {"quiet: sitting hard, reading": lambda o: not o.changes},
    stories.folds_arms_and_phones: {"quiet: folded arms, phone": lambda o: not o.changes},
    stories.weaves_past_someone_seated: {"quiet: weaving, passing": lambda o: not o.changes},
}


def staged(story: stories.Story, seed: int, videos: Path) -> tuple[Scene, Path]:
    hidden = story is stories.falls_behind_a_counter
    scene = random_scene(seed, story, min_visible_share=0 if hidden else 0.5)
    video = videos / f"{story.__name__}-{seed}.mp4"
    if not video.exists():
        scene.write_video(scene.cameras[0], video.with_suffix(".part.mp4")).rename(video)
    return scene, video


def site_of(story: stories.Story, scene: Scene, video: Path) -> Site:
    """The default, but the sleeper's bench is drawn as a zone, and its five minutes cut to 15 s."""
    if story is not stories.sleeps_on_a_bench:
        return Site()
    [(_, (left, top, right, bottom))] = scene.furniture_boxes(scene.cameras[0])
    corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
    zone = Zone(name="bench", kind="bench", polygon=corners)
    camera = Camera(id=camera_id_of(str(video)), source=str(video), zones=[zone])
    return Site(cameras=[camera], grades=Grades(lying_on_seat_warning_s=15))


def checked(story: stories.Story, seed: int, videos: Path, models: Models) -> dict[str, bool]:
    scene, video = staged(story, seed, videos)
    outcome = Outcome(scene)

    def watch(message: object) -> None:
        if isinstance(message, Incident):
            outcome.changes.append(as_json(message))

    analyze(video, models, site_of(story, scene, video), watch)
    return {name: check(outcome) for name, check in CHECKS[story].items()}


@cache
def _models() -> Models:
    return Models(fetch())


def _checked(job: tuple[stories.Story, int, Path]) -> dict[str, bool]:
    return checked(*job, _models())


def main(first_seed: int = 0, cameras: int = 20, videos: Path = Path("out/stories")) -> None:
    videos.mkdir(parents=True, exist_ok=True)
    seeds = range(first_seed, first_seed + cameras)
    jobs = [(story, seed, videos) for story in CHECKS for seed in seeds]
    failed: dict[str, list[int]] = {name: [] for checks in CHECKS.values() for name in checks}
    with ProcessPoolExecutor(os.cpu_count()) as pool:
        for (_, seed, _), results in zip(jobs, pool.map(_checked, jobs), strict=True):
            for name in (name for name, right in results.items() if not right):
                failed[name].append(seed)
    table = Table("Simulated", "Right", "Seeds that failed")
    for name, wrong in failed.items():
        table.add_row(name, f"{cameras - len(wrong)} of {cameras}", " ".join(map(str, wrong)))
    show(table)


if __name__ == "__main__":
    typer.run(main)
