"""Analyses one simulated fall in every exported form and with every fault from the field."""

import argparse
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from floorwatch.cores import keep_libraries_to_one_thread

MAX_SHIFT_S = 1.0
FALL = "fall", True, True

Case = tuple[Path, list[tuple[str, bool, bool]]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only the files whose names hold one of these")
    words = parser.parse_args().words or [""]
    keep_libraries_to_one_thread()
    from floorwatch.analysis import analyze
    from floorwatch_detector.cache import fetch
    from floorwatch_detector.models import Models
    from tests.health.field import a_fall, told

    models, results, shifts_s = Models(fetch()), [], [0.0]
    with tempfile.TemporaryDirectory() as name:
        clean = a_fall(Path(name, "clean.mp4"))
        [usual] = analyze(clean, models)
        for path, expected in _cases(clean, words):
            incidents = analyze(path, models)
            is_that_fall = FALL in told(incidents) and not path.name.startswith("story")
            shift_s = incidents[0].raised_s - usual.raised_s if is_that_fall else 0
            shifts_s.append(abs(shift_s))
            lasting = [each for each in told(incidents) if any(each[1:])]  # No passing notice.
            results.append(lasting == expected and abs(shift_s) <= MAX_SHIFT_S)
            verdict = "right" if results[-1] else f"WRONG: {told(incidents)}"
            print(f"{path.name:28} {shift_s:+.2f} s  {verdict}", flush=True)
    print(f"{sum(results)} of {len(results)} right; alarms within {max(shifts_s):.2f} s of clean")
    sys.exit(not all(results))


def _cases(clean: Path, words: list[str]) -> Iterator[Case]:
    from floorwatch_simulator import Scene
    from tests.health.exports import EXPORTS, export
    from tests.health.field import FAULTS, HARMLESS, SMEARED, a_walk, spoilt
    from tests.health.stories import STORIES

    def wanted(names: Iterable[str]) -> list[Path]:
        return [clean.with_name(name) for name in names if any(word in name for word in words)]

    for path in wanted(HARMLESS):
        yield spoilt(clean, path, *HARMLESS[path.name]), [FALL]
    walk = a_walk(clean.with_name("walk.mp4"))
    for path in wanted(f"walk-{name}" for name in HARMLESS):
        yield spoilt(walk, path, *HARMLESS[path.name.removeprefix("walk-")]), []
    for path in wanted(f"{fault}.mp4" for fault in FAULTS):
        yield spoilt(clean, path, FAULTS[path.stem]), [FALL, (path.stem, False, True)]
    for path in wanted(["smeared.ts"]):
        yield spoilt(walk, path, SMEARED), [("damaged", False, True)]
    for path in wanted(["backwards.mp4"]):
        yield spoilt(clean, path, "-vf reverse"), []
    for path in wanted(["upright-poster.mp4"]):
        yield spoilt(clean, path, "-vf trim=0:0.1,tpad=stop_mode=clone:stop_duration=30"), []
    for path in wanted(["lying-still.mp4"]):
        held = "-vf tpad=stop_mode=clone:stop_duration=200,fps=8,noise=alls=6:allf=t"
        yield spoilt(clean, path, f"{held} -preset ultrafast -crf 26 -g 16"), [FALL]
    for path in wanted(f"story-{name}.mp4" for name in STORIES):
        owed = STORIES[path.stem.removeprefix("story-")](scene := Scene(seed=1))
        yield scene.write_video(scene.camera(), path), [(kind, True, True) for kind in owed]
    for path in wanted(EXPORTS):
        yield export(clean, path), [FALL]


if __name__ == "__main__":
    main()
