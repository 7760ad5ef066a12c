"""YOLO sets: a text file of boxes for each picture, and perhaps a data.yaml."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from floorwatch_common.errors import UserError
from floorwatch_training.sets.entries import (
    OVERHANG,
    PICTURE_SUFFIXES,
    Entry,
    LabelledSet,
    files_in,
    is_held_out,
    lines_of,
    portable,
    tails,
    text_of,
)

YAML_SUFFIXES = (".yaml", ".yml")
NAME_FILES = ("classes.txt", "obj.names", "classes.names", "_darknet.labels")
ROW = "the class, centre x, centre y, width and height, with spaces between"


def read(path: Path, names: Sequence[str]) -> LabelledSet:
    if file := path if path.is_file() else _only_description(path):
        settings = _settings(file)
        names = names or _names(file, settings)
        taught = _listed(file, settings, "train")
        held_out = _listed(file, settings, "val") or _listed(file, settings, "valid")
        if taught:
            return _labelled(file, names, taught, held_out, posed="kpt_shape" in settings)
        path = file.parent
    pictures = files_in(path, PICTURE_SUFFIXES)
    if not pictures:
        raise UserError(f"{path} holds no pictures ({', '.join(PICTURE_SUFFIXES)})")
    held_out = [each for each in pictures if is_held_out(each.relative_to(path))]
    taught = sorted(set(pictures) - set(held_out))
    return _labelled(path, names or _names_beside(path), taught, held_out, posed=False)


def _labelled(
    source: Path, names: Sequence[str], taught: list[Path], held_out: list[Path], posed: bool
) -> LabelledSet:
    def entries(pictures: list[Path]) -> list[Entry]:
        return [Entry.of(each, _rows(_labels_of(each), len(names), posed)) for each in pictures]

    return LabelledSet.of(source, names, entries(taught), entries(held_out))


def _only_description(folder: Path) -> Path | None:
    files = [each for each in sorted(folder.glob("[!.]*")) if each.suffix.lower() in YAML_SUFFIXES]
    files = [each for each in files if each.stem.lower() in ("data", "dataset")] or files
    if len(files) > 1:
        raise UserError(f"{folder} holds both {files[0].name} and {files[1].name}; name one")
    return files[0] if files else None


def _settings(file: Path) -> dict[str, Any]:
    """Every value as text, so that a class called `no` or `010` keeps its name."""
    try:
        settings = YAML(typ="base").load(text_of(file))
    except (YAMLError, RecursionError) as error:
        mark = error.problem_mark if isinstance(error, MarkedYAMLError) else None
        where = f"{file}, line {mark.line + 1}" if mark else file
        raise UserError(f"{where}: {getattr(error, 'problem', 'this is not YAML')}") from None
    if not isinstance(settings, dict):
        raise UserError(f"{file} should give `names`, `train` and `val`, one a line")
    return {str(key).lower(): value for key, value in settings.items()}


def _names(file: Path, settings: dict[str, Any]) -> list[str]:
    names = settings.get("names")
    if isinstance(names, dict):
        if set(names) != set(map(str, range(len(names)))):
            raise UserError(f"{file}: number the names from 0, with no gaps")
        names = [names[str(number)] for number in range(len(names))]
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise UserError(f"{file} needs a list of classes, such as `names: [pole, steel]`")
    if (count := settings.get("nc", str(len(names)))) != str(len(names)):
        raise UserError(f"{file} has {len(names)} names, but its `nc` is {count}")
    return [name.strip() for name in names]


def _names_beside(folder: Path) -> list[str]:
    """LabelImg keeps a list in each folder, and adds to it as names are typed."""
    files = files_in(folder, (".txt", ".names", ".labels"))
    lists = {f: [*filter(None, lines_of(f))] for f in files if f.name.lower() in NAME_FILES}
    if not any(lists.values()):
        raise UserError(f"{folder} names no classes; add a data.yaml or classes.txt, or --classes")
    longest = max(lists, key=lambda file: len(lists[file]))
    for file, names in lists.items():
        if names != lists[longest][: len(names)]:
            raise UserError(f"{file} and {longest} number the classes differently; relabel one")
    return lists[longest]


def _listed(file: Path, settings: dict[str, Any], split: str) -> list[Path]:
    """A split is a folder, a text file of pictures, or a list of those."""
    written = settings.get(split) or []
    roots = [file.parent / portable(settings.get("path", "")), file.parent]
    pictures = []
    for each in written if isinstance(written, list) else [written]:
        place = _found(each, roots, f"{file}: {split}")
        if place.is_dir():
            pictures += files_in(place, PICTURE_SUFFIXES)
        else:
            beside = [place.parent, *roots]
            pictures += [_found(line, beside, place) for line in lines_of(place) if line]
    if written and not pictures:
        raise UserError(f"{file}: {split} is {written}, which holds no pictures")
    return pictures


def _found(written: object, roots: list[Path], where: object) -> Path:
    """Inside the set first: Roboflow writes ../train/images for what is in train/images."""
    path = portable(written)
    inside = Path(*(part for part in path.parts if part != ".."))
    for tail in inside, path, *tails(inside):
        for root in roots:
            if (root / tail).exists():
                return root / tail
    raise UserError(f"{where} names {written}, which is not in {roots[-1]}")


def _labels_of(picture: Path) -> Path | None:
    """In the twin of its `images` folder, or beside it. With none, it shows nothing of interest."""
    parts = picture.absolute().parts
    twins = [
        Path(*parts[:at], twin, *parts[at + 1 :])
        for at in reversed(range(len(parts)))
        if parts[at].lower() in ("images", "jpegimages")
        for twin in ("labels", "Labels")
    ]
    files = (each.with_suffix(suffix) for each in [*twins, picture] for suffix in (".txt", ".TXT"))
    return next((file for file in files if file.is_file()), None)


def _rows(file: Path | None, class_count: int, posed: bool) -> list[list[float]]:
    return [
        _row(fields, f"{file}, line {number}", class_count, posed)
        for number, line in enumerate(lines_of(file) if file else [], 1)
        if (fields := line.partition("#")[0].split())
    ]


def _row(fields: list[str], where: str, class_count: int, posed: bool) -> list[float]:
    """A box, perhaps followed by a score or joints; or the corners of an outline."""
    kind, *numbers = (_number(field, where) for field in fields)
    if kind not in range(class_count):
        raise UserError(f"{where}: the class is {fields[0]}, but they are 0 to {class_count - 1}")
    if len(numbers) in (4, 5) or (posed and len(numbers) > 4):
        x, y, width, height = numbers[:4]
        box = [x - width / 2, y - height / 2, x + width / 2, y + height / 2]
    elif len(numbers) >= 6 and len(numbers) % 2 == 0:
        box = [extreme(numbers[axis::2]) for extreme in (min, max) for axis in (0, 1)]
    else:
        raise UserError(f"{where} has {len(fields)} numbers; give {ROW}")
    if box[2] < box[0] or box[3] < box[1]:
        raise UserError(f"{where}: the width or the height is negative")
    if min(box) < -OVERHANG or max(box) > 1 + OVERHANG:
        raise UserError(f"{where}: boxes are fractions; divide pixels by the picture's size")
    return [kind, *box]


def _number(field: str, where: str) -> float:
    try:
        number = float(field.replace(",", "."))  # Some tools follow their machine's language.
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise UserError(f"{where}: {field[:40]!r} is not a number; give {ROW}")
    return number
