"""Cameras that teach themselves.

pets   PETS09: the CPU time of teaching, MOTA and IDF1, and the CPU time beside YOLO11n-pose
room   a Le2i room taught on half its clips, beside the same room untaught
view   that room with its camera moved, or its lights off, just before each fall
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from floorwatch.cores import keep_libraries_to_one_thread

keep_libraries_to_one_thread()

from benchmarks.taught import pets, rooms, yolo  # noqa: E402

PARTS = "pets", "room", "view"


def row(name: str, figure: str) -> None:
    print(f"{name:58}{figure}", flush=True)


def teach(out: Path, *arguments: object) -> None:
    """As a user would. A student that is already there is used as it is."""
    if not (out / "student.json").exists():
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        command = [sys.executable, "-m", "floorwatch", "teach", *map(str, arguments), "--out", out]
        subprocess.run(command, check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        cpu_s = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        row("Teaching, the whole command (target 300)", f"{cpu_s:.0f} CPU-s")


def on_pets(work: Path) -> None:
    teach(work / "pets", pets.FOLDER / "view1.mp4", "--duration", (pets.TAUGHT - 0.5) / pets.FPS)
    taught, frames = pets.score(work / "pets", work), pets.FRAMES - pets.TAUGHT
    for name, each in ("Taught (targets 85, 82)", taught), ("Untaught", pets.score(None, work)):
        tracking = f"MOTA {each.mota:.1f}, IDF1 {each.idf1:.1f}, {each.alarms} alarms"
        row(name, f"{tracking}, {1000 * each.cpu_s / frames:.1f} ms a frame")
    for name, camera_motion in ("as it comes (target 0.2)", True), ("for a fixed camera", False):
        peer_s = yolo.cpu_s(pets.second_part(work), pets.truth(), work, camera_motion)
        ratio = f"{1000 * peer_s / frames:.1f} ms a frame; taught is {taught.cpu_s / peer_s:.2f}"
        row(f"YOLO11n-pose with BoT-SORT {name}", ratio)


def report(name: str, outcome: rooms.Outcome) -> None:
    total = outcome.score
    found = f"{total.falls_found} of {total.falls} falls, {len(total.false_alarms)} false alarms"
    row(name, f"{found}, {outcome.cpu_s:.0f} CPU-s")


def in_a_room(room: str, student: Path) -> None:
    clips = rooms.halves(room)[1]
    report(f"{room}, untaught", rooms.watched(clips, None))
    report(f"{room}, taught", taught := rooms.watched(clips, student))
    row("Clips that the student watched", f"{sum(map(bool, taught.spotted_s))} of {len(clips)}")


def through_changes(room: str, student: Path, work: Path) -> None:
    for change in rooms.CHANGES:
        clips = rooms.with_changed_view(rooms.halves(room)[1], change, work / change)
        report(f"{change}, untaught", rooms.watched(clips, None, work / change))
        report(f"{change}, taught", taught := rooms.watched(clips, student, work / change))
        late_s = [
            max(spotted_s, default=0) - rooms.changed_s(clip)
            for clip, spotted_s in zip(clips, taught.spotted_s, strict=True)
        ]
        row("The teacher is back after, at most (target 10)", f"{max(late_s):.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help="all, if none is named")
    parser.add_argument("--room", default="le2i_coffee_room_01")
    parser.add_argument("--work", type=Path, help="keeps students between runs")
    options = parser.parse_args()
    if not set(parts := options.parts or PARTS) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    with tempfile.TemporaryDirectory() as scratch:
        work = options.work or Path(scratch)
        student = work / options.room
        if "pets" in parts:
            on_pets(work)
        if {"room", "view"} & set(parts):
            teach(student, *(rooms.FALLS / clip.file for clip in rooms.halves(options.room)[0]))
        if "room" in parts:
            in_a_room(options.room, student)
        if "view" in parts:
            through_changes(options.room, student, work)


if __name__ == "__main__":
    main()
