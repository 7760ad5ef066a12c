"""Tests floorwatch on a folder of labelled footage."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from floorwatch import terminal
from floorwatch.batch import analyze_all
from floorwatch.jobs import Job, Outcome, make_folder
from floorwatch.labels import Clip, read_labels
from floorwatch.scoring import score
from floorwatch.strips import write_strip
from floorwatch.terminal import minutes
from floorwatch_common.errors import UserError
from floorwatch_common.names import unique
from floorwatch_common.site import Site

DEFAULT_OUT = "floorwatch-eval"
FALSE_ALARMS = {"fall": "Extra alarm", "nofall": "False alarm", "liedown": "Lie-down called a fall"}


def evaluate(folder: Path, out: Path | None, site: Site, processes: int | None) -> dict[str, Any]:
    """The score, with a strip for each mistake. Clips that cannot be scored are in `failures`."""
    clips = read_labels(folder / "labels.csv")
    out = _strips_folder(folder, out)
    outcomes = analyze_all([Job(str(folder / clip.file)) for clip in clips], site, processes)
    scored, incidents, failures = [], {}, []
    for clip, outcome in zip(clips, outcomes, strict=True):
        if failure := outcome.failure or _mislabelled(clip, outcome):
            terminal.complain(failure)
            failures.append(failure)
        else:
            scored.append(replace(clip, duration_s=outcome.duration_s))
            incidents[clip.file] = outcome.incidents
    summary = score(scored, incidents).as_json()
    summary |= {"clips": len(scored), "failures": failures}
    _add_strips(summary["misses"] + summary["false_alarms"], folder, out)
    return summary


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
    late = [fall.start_s for fall in clip.falls if fall.start_s > outcome.duration_s]
    if not late:
        return None
    return (
        f"{outcome.source}: a fall is labelled at {minutes(late[0])}, but the recording ends at "
        f"{minutes(outcome.duration_s)}; write its times in seconds"
    )


def _add_strips(mistakes: Sequence[dict[str, Any]], folder: Path, out: Path) -> None:
    for mistake, name in zip(mistakes, unique([*map(_strip_name, mistakes)]), strict=True):
        if "raised_s" in mistake:
            span_s = mistake["raised_s"] - 4, mistake["raised_s"] + 1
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
    kind = "false-alarm" if "raised_s" in mistake else "miss"
    return "-".join([kind, *path.parent.parts[-2:], path.stem])


def print_summary(summary: dict[str, Any]) -> None:
    for miss in summary["misses"]:
        span = f"{minutes(miss['start_s'])} to {minutes(miss['end_s'])}"
        terminal.say(f"Missed fall: {miss['file']}, {span}{_see(miss)}")
    for alarm in summary["false_alarms"]:
        what = f"{alarm['type']} at {minutes(alarm['raised_s'])}"
        terminal.say(f"{FALSE_ALARMS[alarm['label']]}: {alarm['file']}, {what}{_see(alarm)}")
    for name, value in _figures(summary).items():
        terminal.say(f"{name:28}{value}")


def _see(mistake: dict[str, Any]) -> str:
    return f"; see {mistake['strip']}" if mistake.get("strip") else ""


def _figures(summary: dict[str, Any]) -> dict[str, str]:
    figures = {
        "Clips scored": f"{{clips}} of {summary['clips'] + len(summary['failures'])}",
        "Falls found": "{falls_found} of {falls}",
        "Extra alarms": "{extras}",
        "Quiet clips alarmed": "{quiet_clips_alarmed} of {quiet_clips}",
        "Lie-downs called a fall": "{lie_downs_called_a_fall} of {lie_downs}",
    }
    if summary["falls_found"]:
        figures["Delay after landing"] = "median {delay_median_s:.2f} s, p95 {delay_p95_s:.2f} s"
    if summary["hours"]:
        figures["False alarms a camera-hour"] = "{false_alarms_per_hour:.1f}, in {hours:.3g} hours"
    return {name: form.format_map(summary) for name, form in figures.items()}
