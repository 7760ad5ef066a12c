"""Reads a list of cameras, as a person or a spreadsheet wrote it down."""

import csv
import io
import re
from collections.abc import Iterator

from floorwatch_alerts.sites.trees import Json
from floorwatch_common.errors import UserError

COLUMNS = ("id", "source", "username", "password", "place", "area", "transport", "schedule")
_OTHER_NAMES = {
    **dict.fromkeys(["url", "address", "rtspurl", "streamurl"], "source"),
    **dict.fromkeys(["name", "camera", "cameraid", "cameraname"], "id"),
    **dict.fromkeys(["user", "login"], "username"),
    "location": "place",
}


def read_cameras(content: bytes) -> dict[int, Json]:
    """Each camera's settings, by its line. Other columns, such as a model number, are ignored."""
    try:
        lines = io.StringIO(content.decode("utf-8-sig"), newline=None).readlines()
        cameras = dict(_rows(lines))
    except UnicodeError:
        raise UserError("the list is not UTF-8 text; save it as CSV UTF-8") from None
    except csv.Error:
        raise UserError("the list is not CSV; check that its double quotes are in pairs") from None
    if not cameras:
        raise UserError("no cameras are listed under the header")
    return cameras


def _rows(lines: list[str]) -> Iterator[tuple[int, Json]]:
    skipped, delimiter, columns = _header(lines)
    reader = csv.reader(lines[skipped:], delimiter=delimiter, skipinitialspace=True)
    for typed in reader:
        line, cells = skipped + reader.line_num, [cell.strip() for cell in typed]
        if any("\n" in cell and "://" in cell for cell in cells):  # It has swallowed a camera.
            raise UserError(f"line {line}: a value runs over lines; is a double quote unpaired?")
        if any(cells[len(columns) :]):
            fix = f"put a value that holds {delimiter!r} in double quotes"
            raise UserError(f"line {line}: more values than columns; {fix}")
        if any(cells) and _columns(cells) != columns:
            given = zip(columns, cells, strict=False)
            yield (
                line,
                _camera(
                    line, {name: cell.replace("\n", " ") for name, cell in given if name and cell}
                ),
            )


def _camera(line: int, settings: dict[str, str]) -> Json:
    if "source" not in settings:
        raise UserError(f"line {line}: no source is given")
    if "transport" in settings:
        settings["transport"] = settings["transport"].lower()
    return settings


def _header(lines: list[str]) -> tuple[int, str, list[str]]:
    """The header's line number, delimiter and columns. A title may stand above it."""
    for number, line in enumerate(lines[:20], 1):
        for delimiter in ",;\t|":
            columns = _columns(next(csv.reader([line], delimiter=delimiter), []))
            if "source" in columns:
                return number, delimiter, columns
    raise UserError("no header; the first line should be id,source,username,password,place,area")


def _columns(headings: list[str]) -> list[str]:
    """The setting that each heading names, or "". Our own name wins over another for it."""
    words = [re.sub(r"[\W_]", "", heading.casefold()) for heading in headings]
    others = {word: name for word, name in _OTHER_NAMES.items() if name not in words}
    columns = [word if word in COLUMNS else others.get(word, "") for word in words]
    if repeated := [name for name in COLUMNS if columns.count(name) > 1]:
        raise UserError(f"two columns give the {repeated[0]}; remove one")
    return columns
