"""Reads labels.csv: what happens in each clip, as a person or a spreadsheet wrote it down."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from floorwatch_common.errors import UserError

LABELS = ("fall", "nofall", "liedown", "fight", "nofight", "anomaly", "noanomaly")
_NEEDS_TIMES = {
    "fall": "a fall needs start_s, when it begins, and end_s, when the person lands",
    "anomaly": "an anomaly needs start_s and end_s, between which the vehicle is in view",
}
_COLUMN_NAMES = {
    "filename": "file",
    "start": "starts",
    "end": "ends",
    "duration": "durations",
}
_TIME = re.compile(r"(?:(?:(\d+):)?(\d+):)?((?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d\d?)?)\s*s?")


@dataclass(frozen=True, order=True)
class Span:
    start_s: float
    end_s: float


class Fall(Span):
    """It ends with the landing."""


@dataclass(frozen=True)
class Clip:
    file: str  # From the folder of labels.csv, with forward slashes.
    label: str
    falls: tuple[Fall, ...] = ()
    duration_s: float = 0.0  # 0 when the labels do not say.
    scene: str = ""
    anomalies: tuple[Span, ...] = ()


def read_labels(path: Path) -> list[Clip]:
    """One clip for each file named. A clip with several spans has a row for each."""
    clips: dict[str, Clip] = {}
    for line, row in _rows(path):
        try:
            clip = _clip(row)
            clips[clip.file] = _merged(clips.get(clip.file, clip), clip)
        except ValueError as error:
            raise UserError(f"{path}, line {line}: {error}") from None
    if not clips:
        raise UserError(f"{path}: no clips are listed under the header")
    return list(clips.values())


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    lines = _lines(path)
    skipped, delimiter, columns = _header(path, lines)
    reader = csv.reader(lines[skipped:], delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        line, cells = skipped + reader.line_num, [cell.strip() for cell in cells]
        if any(cells[len(columns) :]):
            raise UserError(
                f"{path}, line {line}: more values than columns; "
                f"put a value that holds {delimiter!r} in double quotes"
            )
        if any(cells) and [_column(cell) for cell in cells] != columns:
            yield line, dict(zip(columns, cells, strict=False))


def _lines(path: Path) -> list[str]:
    try:
        return path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeError:
        raise UserError(f"{path}: not UTF-8 text; save it as CSV UTF-8") from None
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None


def _header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """The header's line number, delimiter and columns. A title may stand above it."""
    for number, line in enumerate(lines, 1):
        for delimiter in ",;\t|":
            columns = [_column(cell) for cell in line.split(delimiter)]
            if {"file", "label"} <= set(columns):
                return number, delimiter, columns
    raise UserError(f"{path}: no header; the first line should be file,label,start_s,end_s")


def _column(heading: str) -> str:
    letters = _letters(heading)
    return _COLUMN_NAMES.get(letters, letters)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def _clip(row: dict[str, str]) -> Clip:
    label = _letters(row.get("label", ""))
    if not row.get("file"):
        raise ValueError("no file is named")
    if label not in LABELS:
        raise ValueError(f"the label {row.get('label', '')!r} is not one of {', '.join(LABELS)}")
    return Clip(
        file=str(PurePosixPath(row["file"].replace("\\", "/"))),
        label=label,
        falls=(Fall(*_times_s(row, label)),) if label == "fall" else (),
        anomalies=(Span(*_times_s(row, label)),) if label == "anomaly" else (),
        duration_s=_seconds(row["durations"]) if row.get("durations") else 0.0,
        scene=row.get("scene", ""),
    )


def _times_s(row: dict[str, str], label: str) -> tuple[float, float]:
    if not (row.get("starts") and row.get("ends")):
        raise ValueError(_NEEDS_TIMES[label])
    start_s, end_s = _seconds(row["starts"]), _seconds(row["ends"])
    if end_s < start_s:
        raise ValueError(f"the {label} ends ({row['ends']}) before it starts ({row['starts']})")
    return start_s, end_s


def _seconds(text: str) -> float:
    time = _TIME.fullmatch(text)
    if time is None:
        raise ValueError(f"{text!r} is not a time; write seconds (75.5) or mm:ss (1:15.5)")
    hours, minutes, seconds = (float(part.replace(",", ".")) for part in time.groups("0"))
    return 3600 * hours + 60 * minutes + seconds


def _merged(earlier: Clip, later: Clip) -> Clip:
    if earlier.label != later.label:
        raise ValueError(f"{later.file} is labelled both {earlier.label} and {later.label}")
    return replace(
        earlier,
        falls=tuple(sorted({*earlier.falls, *later.falls})),
        anomalies=tuple(sorted({*earlier.anomalies, *later.anomalies})),
    )
