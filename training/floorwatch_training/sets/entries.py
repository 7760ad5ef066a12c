"""What a labelled set is, whatever its format."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from floorwatch_common.errors import UserError
from floorwatch_common.geometry import Floats

PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff")
MAX_CLASSES, MAX_FILES, MAX_TEXT_MB = 1000, 500_000, 500
HOLD_OUT_ONE_IN = 8
OVERHANG = 0.5  # Of the picture. Tools let boxes hang over its edge, but not as far as this.


@dataclass(frozen=True)
class Entry:
    """One picture. Boxes are fractions of it; `crowds` are neither examples nor background."""

    path: Path
    xyxy: Floats
    classes: NDArray[np.integer[Any]]
    crowds: Floats = field(default_factory=lambda: np.empty((0, 4)))
    is_wide: bool | None = None  # As the labelling tool saw it, if the labels say.

    @classmethod
    def of(cls, path: Path, rows: Sequence[Sequence[float]]) -> Self:
        """From rows of class and box. Repeated boxes, and those with no area, are left out."""
        table = np.unique(np.reshape(rows, (-1, 5)), axis=0)
        xyxy = table[:, 1:].clip(0, 1)
        kept = (xyxy[:, 2:] > xyxy[:, :2]).all(axis=1)
        return cls(path, xyxy[kept], table[kept, 0].astype(int))


@dataclass(frozen=True)
class LabelledSet:
    names: tuple[str, ...]
    taught: list[Entry]
    held_out: list[Entry]

    @classmethod
    def of(
        cls, source: Path, names: Sequence[str], taught: list[Entry], held_out: list[Entry]
    ) -> Self:
        """A set that holds no pictures out of its own has some held out, always the same."""
        _check_names(source, names)
        seen = {entry.path.resolve() for entry in taught}
        held_out = [entry for entry in held_out if entry.path.resolve() not in seen]
        if not taught or not held_out:
            mixed = sorted(taught or held_out, key=lambda each: crc32(os.fsencode(each.path.name)))
            count = -(-len(mixed) // HOLD_OUT_ONE_IN)
            taught, held_out = mixed[count:], mixed[:count]
        if not any(len(entry.xyxy) for entry in taught):
            found = len(taught) + len(held_out)
            raise UserError(f"{source} has {found} pictures, but no boxes to train on")
        return cls(tuple(names), taught, held_out)


def _check_names(source: Path, names: Sequence[str]) -> None:
    if len(names) > MAX_CLASSES:
        raise UserError(f"{source} has {len(names)} classes; the most is {MAX_CLASSES}")
    for number, name in enumerate(names):
        if not name or not name.isprintable():
            raise UserError(f"{source}: class {number} is named {name!r}; give it a plain name")
        if name in names[:number]:
            raise UserError(f"{source} has two classes named {name!r}; rename or merge them")


def is_held_out(path: Path) -> bool:
    """By names such as valid/, instances_val2017.json and test/."""
    words = set(re.findall("[a-z]+", str(path).lower()))
    return bool(words & {"val", "valid", "validation", "test"}) and "train" not in words


def files_in(folder: Path, suffixes: Sequence[str]) -> list[Path]:
    return sorted(path for path in _walk(folder) if path.suffix.lower() in suffixes)


def _walk(folder: Path) -> Iterator[Path]:
    """Through links, and without what desktops and archivers leave lying about."""
    count, visited = 0, set()
    for root, folders, names in os.walk(folder, followlinks=True):
        is_new = (real := os.path.realpath(root)) not in visited
        visited.add(real)
        folders[:] = [name for name in folders if is_new and not name.startswith((".", "__MACOSX"))]
        if (count := count + len(names)) > MAX_FILES:
            raise UserError(f"{folder} holds over {MAX_FILES} files; name the set's own folder")
        yield from (Path(root, name) for name in names if is_new and not name.startswith("."))


def text_of(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_TEXT_MB * 2**20:
            raise UserError(f"{path} is over {MAX_TEXT_MB} MB; split the set")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def lines_of(path: Path) -> list[str]:
    return [line.strip() for line in text_of(path).splitlines()]


def portable(written: object) -> Path:
    """A path that may have been written on Windows."""
    return Path(str(written).strip().replace("\\", "/"))


def tails(path: Path) -> list[Path]:
    """The path, then less and less of its start, which is often a folder on another machine."""
    return [Path(*path.parts[start:]) for start in range(len(path.parts))]
