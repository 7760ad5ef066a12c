"""Tests floorwatch on a folder of labelled footage."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from floorwatch import terminal
from floorwatch.batch import analyze_all
from floorwatch.conduct_scoring import TYPES, score_conduct
from floorwatch.jobs import Job, Outcome, make_folder
from floorwatch.labels import Clip, read_labels
from floorwatch.scoring import score
from floorwatch.strips import write_strip
from floorwatch.terminal import minutes
from floorwatch_common.errors import UserError
from floorwatch_common.names import camera_id_of, unique
from floorwatch_common.site import Site
from floorwatch_common.watching import watching

DEFAULT_OUT = "floorwatch-eval"
FALSE_ALARMS = {"fall": "Extra alarm", "nofall": "False alarm", "liedown": "Lie-down called a fall"}


def evaluate(folder: Path, out: Path | None, site: Site, processes: int | None) -> dict[str, Any]:
    """The score, with a strip for each mistake. Clips that cannot be scored are in `failures`."""
    clips = read_labels(folder / "labels.csv")
    out = _strips_folder(folder, out)
    _warn_of_unwatched(clips, site)
    outcomes = analyze_all([Job(str(folder / clip.file)) for clip in clips], site, processes)
    scored, incidents, failures = [], {}, []
    for clip, outcome in zip(clips, outcomes, strict=True):
        if failure := outcome.failure or _mislabelled(clip, outcome):
            terminal.complain(failure)
            failures.append(failure)
        else:
            scored.append(replace(clip, duration_s=outcome.duration_s))
            incidents[clip.file] = outcome.incidents
    summary = score(scored, incidents).as_json() | score_conduct(scored, incidents)
    summary |= {"clips": len(scored), "failures": failures}
    mistakes = summary["misses"] + summary["false_alarms"] + summary["conduct_mistakes"]
    _add_strips(mistakes, folder, out)
    return summary


def _warn_of_unwatched(clips: Sequence[Clip], site: Site) -> None:
    unwatched = {
        TYPES[clip.label]
        for clip in clips
        if clip.label in TYPES
        and TYPES[clip.label] not in watching(site, site.camera(camera_id_of(clip.file)), 0)
    }
    for name in sorted(unwatched):
        terminal.complain(f"clips are labelled for {name}, which is off; try --profile walkway")


def _strips_folder(footage: Path, out: Path | None) -> Path:
    footage = footage.resolve()
    if out is None:
        inside = Path(DEFAULT_OUT).resolve().is_relative_to(footage)
        out = footage.parent / DEFAULT_OUT if inside else Path(DEFAULT_OUT)
    if out.resolve().is_relative_to(footage):
        raise UserError(f"{out} is inside the footage folder; give --out a folder outside it")
    make_folder(out)
    return out


def _mislabelled(clip: Clip, outcome: Outcome) -> str | None:
    spans = (*clip.falls, *clip.anomalies)
    late = [span.start_s for span in spans if span.start_s > outcome.duration_s]
    if not late:
        return None
    return (
        f"{outcome.source}: the {clip.label} is labelled at {minutes(late[0])}, but the "
        f"recording ends at {minutes(outcome.duration_s)}; write its times in seconds"
    )


def _add_strips(mistakes: Sequence[dict[str, Any]], folder: Path, out: Path) -> None:
    for mistake, name in zip(mistakes, unique([*map(_strip_name, mistakes)]), strict=True):
        if "raised_s" in mistake:
            span_s = mistake["raised_s"] - 4, mistake["raised_s"] + 1
        elif "missed" in mistake:
            span_s = mistake["start_s"], mistake["end_s"]
        else:
            span_s = mistake["start_s"] - 1, mistake["end_s"] + 2
        try:
            write_strip(folder / mistake["file"], *span_s, out / f"{name}.jpg")
            mistake["strip"] = str(out / f"{name}.jpg")
        except UserError as error:
            terminal.complain(error)
            mistake["strip"] = None


def _strip_name(mistake: dict[str, Any]) -> str:
    path = PurePosixPath(mistake["file"].lstrip("/"))
    kind = "miss" if mistake.get("missed", "raised_s" not in mistake) else "false-alarm"
    return "-".join([kind, *path.parent.parts[-2:], path.stem])


def print_summary(summary: dict[str, Any]) -> None:
    for miss in summary["misses"]:
        terminal.say(f"Missed fall: {miss['file']}, {_span(miss)}{_see(miss)}")
    for alarm in summary["false_alarms"]:
        what = f"{alarm['type']} at {minutes(alarm['raised_s'])}"
        terminal.say(f"{FALSE_ALARMS[alarm['label']]}: {alarm['file']}, {what}{_see(alarm)}")
    for wrong in summary["conduct_mistakes"]:
        what = f"{'Missed' if wrong['missed'] else 'False'} {wrong['type']}"
        terminal.say(f"{what}: {wrong['file']}, {_span(wrong)}{_see(wrong)}")
    for name, value in _figures(summary).items():
        terminal.say(f"{name:29}{value}")


def _span(mistake: dict[str, Any]) -> str:
    return f"{minutes(mistake['start_s'])} to {minutes(mistake['end_s'])}"


def _see(mistake: dict[str, Any]) -> str:
    return f"; see {mistake['strip']}" if mistake.get("strip") else ""


def _figures(summary: dict[str, Any]) -> dict[str, str]:
    scored = summary["clips"]
    figures = {"Clips scored": f"{scored} of {scored + len(summary['failures'])}"}
    if summary["falls"] + summary["quiet_clips"] + summary["lie_downs"]:
        figures |= _fall_figures(summary)
    if fights := summary["fights"]:
        figures |= _conduct_figures(fights, "Fights", "clips")
    if anomalies := summary["anomalies"]:
        figures |= _conduct_figures(anomalies, "Vehicles", "s")
    if others := summary["other_alarms"]:
        figures["Other alarms"] = ", ".join(f"{count} {name}" for name, count in others.items())
    return figures


def _conduct_figures(tally: dict[str, Any], name: str, unit: str) -> dict[str, str]:
    figures = {
        f"{name} found": f"{tally['found']:g} of {tally['labelled']:g} {unit}",
        f"{name} falsely raised": f"{tally['quiet_alarmed']:g} of {tally['quiet']:g} {unit}",
    }
    if tally["balanced_accuracy"] is not None:
        figures[f"{name}: balanced accuracy"] = f"{tally['balanced_accuracy']:.1%}"
    return figures


def _fall_figures(summary: dict[str, Any]) -> dict[str, str]:
    figures = {
        "Falls found": "{falls_found} of {falls}",
        "Extra alarms": "{extras}",
        "Quiet clips alarmed": "{quiet_clips_alarmed} of {quiet_clips}",
        "Lie-downs called a fall": "{lie_downs_called_a_fall} of {lie_downs}",
    }
    if summary["falls_found"]:
        figures["Delay after landing"] = "median {delay_median_s:.2f} s, p95 {delay_p95_s:.2f} s"
    figures["False alarms a camera-hour"] = "{false_alarms_per_hour:.1f}, in {hours:.3g} hours"
    return {name: form.format_map(summary) for name, form in figures.items()}
