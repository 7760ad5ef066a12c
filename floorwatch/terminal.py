"""What is printed. Results go to standard output; progress and problems to standard error."""

import json
import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from rich.console import Console
from rich.progress import Progress
from rich.table import Column, Table
from rich.text import Text

from floorwatch.jobs import Outcome
from floorwatch_common import logs

IncidentJson = Mapping[str, Any]

COLOURS = {"notice": "", "warning": "yellow", "critical": "bold red"}

_PIPE_WIDTH = 200

out = Console(
    markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else _PIPE_WIDTH
)
err = Console(markup=False, highlight=False, emoji=False, stderr=True, soft_wrap=True)


def print_json(value: Mapping[str, Any]) -> None:
    print(json.dumps(value), flush=True)


def say(line: str | Text) -> None:
    out.print(line, soft_wrap=True)


def complain(problem: object) -> None:
    line = " ".join(str(problem).splitlines())
    if logs.as_json():
        logging.getLogger("floorwatch").error("%s", line)
    else:
        err.print(f"floorwatch: {line}")


@contextmanager
def progress(lengths_s: Mapping[int, float]) -> Iterator[Callable[[int, float], None]]:
    """A bar for several recordings. Tell it which one has reached what time."""
    reached_s = dict.fromkeys(lengths_s, 0.0)
    with Progress(
        console=err,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        disable=not sys.stderr.isatty(),
    ) as bar:
        task = bar.add_task("Analysing", total=sum(lengths_s.values()) or None)

        def reached(number: int, time_s: float) -> None:
            before_s, reached_s[number] = reached_s[number], min(time_s, lengths_s[number])
            bar.advance(task, reached_s[number] - before_s)

        yield reached


def print_outcomes(outcomes: Iterable[Outcome], as_json: bool) -> bool:
    """JSON lines as they come, or a table at the end. Whether every recording was analysed."""
    seen = []
    for outcome in outcomes:
        seen.append(outcome)
        if outcome.failure:
            complain(outcome.failure)
        if as_json:
            for incident in outcome.incidents:
                print_json(incident)
    analysed = [outcome for outcome in seen if outcome.incidents or not outcome.failure]
    if analysed and not as_json:
        incidents = [incident for outcome in analysed for incident in outcome.incidents]
        if incidents:
            _print_table(incidents)
        length = minutes(sum(outcome.duration_s for outcome in analysed))
        found = counted(len(incidents), "incident")
        say(f"{found} in {counted(len(analysed), 'recording')} ({length})")
    return not any(outcome.failure for outcome in seen)


def _print_table(incidents: Iterable[IncidentJson]) -> None:
    source, why = Column("Source", overflow="fold"), Column("Why", overflow="fold")
    fixed = (Column(name, no_wrap=True) for name in ("Raised", "Grade", "Type", "Person", "Ended"))
    table = Table(source, *fixed, why, box=None, pad_edge=False)
    for incident in incidents:
        table.add_row(
            Text(incident["source"]),
            minutes(incident["raised_s"]),
            Text(incident["severity"], COLOURS[incident["severity"]]),
            incident["type"],
            str(incident["person_id"] or ""),
            "open" if incident["open"] else minutes(incident["end_s"]),
            Text("; ".join(incident["reasons"])),
        )
    out.print(table)


def print_change(incident: IncidentJson) -> None:
    """One line for a live incident's newest state."""
    grade = incident["severity"] if incident["open"] else "ended"
    signs = f" ({', '.join(incident['signs'])})" if incident["signs"] else ""
    say(
        Text.assemble(
            f"{datetime.fromtimestamp(incident['updated_s']):%Y-%m-%d %H:%M:%S}  ",
            (f"{grade.upper():8}", COLOURS.get(grade, "green")),
            "  DRILL" if incident.get("drill") else "",
            f"  {incident['type']}{signs} at {incident['place'] or incident['camera_id']}",
            f", person {incident['person_id']}" if incident["person_id"] else "",
            f": {'; '.join(incident['reasons'])}",
        )
    )


def minutes(time_s: float) -> str:
    whole_minutes, tenths = divmod(round(time_s * 10), 600)
    return f"{whole_minutes}:{tenths / 10:04.1f}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
