"""COCO sets: one JSON file of pictures, boxes and categories for each split."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from floorwatch_common.errors import UserError
from floorwatch_training.sets.entries import (
    OVERHANG,
    PICTURE_SUFFIXES,
    Entry,
    LabelledSet,
    files_in,
    is_held_out,
    portable,
    tails,
    text_of,
)
from floorwatch_training.sets.yolo import YAML_SUFFIXES

OTHER_TASKS = ("captions", "person_keypoints", "panoptic", "stuff", "image_info")
Length = Annotated[float, Field(ge=0)]


class _Record(BaseModel):
    model_config = ConfigDict(
        coerce_numbers_to_str=True, str_strip_whitespace=True, allow_inf_nan=False
    )


class _Image(_Record):
    id: str
    file_name: str
    width: float = Field(gt=0)
    height: float = Field(gt=0)


class _Annotation(_Record):
    image_id: str
    category_id: str
    bbox: tuple[float, float, Length, Length]
    iscrowd: bool | None = False


class _Category(_Record):
    id: str
    name: str


class _Document(_Record):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]


def files_of(path: Path) -> list[Path]:
    """The set's annotation files: none, if it is a YOLO set."""
    if path.is_file():
        return [path] if path.suffix.lower() == ".json" else []
    if any((path / f"data{suffix}").exists() for suffix in YAML_SUFFIXES):
        return []
    files = [each for each in files_in(path, [".json"]) if not each.name.startswith(OTHER_TASKS)]
    return [file for file in files if '"annotations"' in text_of(file)]


def read(files: list[Path], root: Path) -> LabelledSet:
    """Categories go by name, since splits may number them differently. Unused ones are dropped."""
    documents = {file: _document(file) for file in files}
    names = list(dict.fromkeys(name for each in documents.values() for name in _used(each)))
    splits: dict[bool, list[Entry]] = {False: [], True: []}
    for file, document in documents.items():
        splits[is_held_out(file.relative_to(root))] += _entries(file, document, names)
    return LabelledSet.of(root, names, splits[False], splits[True])


def _document(file: Path) -> _Document:
    try:
        return _Document.model_validate_json(text_of(file))
    except ValidationError as invalid:
        first = invalid.errors()[0]
        where = ".".join(map(str, first["loc"])) or "this is not a COCO file"
        raise UserError(f"{file}: {where}: {first['msg']}") from None


def _used(document: _Document) -> list[str]:
    used = {each.category_id for each in document.annotations}
    return [category.name for category in document.categories if category.id in used]


def _entries(file: Path, document: _Document, names: list[str]) -> list[Entry]:
    images = {image.id: image for image in document.images}
    categories = {category.id: category.name for category in document.categories}
    if len(images) < len(document.images) or len(categories) < len(document.categories):
        raise UserError(f"{file}: two images or two categories have the same id")
    rows, crowds = defaultdict(list), defaultdict(list)
    for number, each in enumerate(document.annotations):
        where = f"{file}: annotations.{number}"
        if not (image := images.get(each.image_id)):
            raise UserError(f"{where}: no image has the id {each.image_id}")
        if each.category_id not in categories:
            raise UserError(f"{where}: no category has the id {each.category_id}")
        corner, size = np.reshape(each.bbox, (2, 2)) / (image.width, image.height)
        if np.abs((box := np.concatenate([corner, corner + size])) - 0.5).max() > 0.5 + OVERHANG:
            raise UserError(f"{where}: the box is far outside its picture; give x, y, w and h")
        if each.iscrowd:
            crowds[image.id].append(box)
        else:
            rows[image.id].append([names.index(categories[each.category_id]), *box])
    if document.annotations and max(max(each.bbox) for each in document.annotations) <= 1:
        raise UserError(f"{file}: its boxes are fractions; COCO's are in pixels")
    pictures = _Pictures(file)
    return [
        replace(
            Entry.of(pictures.find(image), rows[key]),
            crowds=np.reshape(crowds[key], (-1, 4)),
            is_wide=image.width > image.height,
        )
        for key, image in images.items()
    ]


class _Pictures:
    """Those that an annotation file may mean: below it, or beside its `annotations` folder."""

    def __init__(self, file: Path) -> None:
        self._file, folder = file, file.absolute().parent
        self._root = folder.parent if folder.name.lower().startswith("annotation") else folder
        self._by_name = defaultdict(list)
        for path in files_in(self._root, PICTURE_SUFFIXES):
            self._by_name[path.name.lower()].append(path)

    def find(self, image: _Image) -> Path:
        written = portable(image.file_name)
        namesakes = self._by_name[written.name.lower()]
        for tail in tails(written):
            ending = tail.as_posix().lower()
            if found := [each for each in namesakes if f"/{each}".lower().endswith(f"/{ending}")]:
                return self._only(found)
        raise UserError(f"{self._file} names {image.file_name}, which is not in {self._root}")

    def _only(self, found: list[Path]) -> Path:
        """Splits may each have a 001.jpg; instances_val.json then means the one in val/."""
        in_split = [each for each in found if each.parent.name.lower() in self._file.stem.lower()]
        if len(found) > 1 and len(found := in_split or found) > 1:
            raise UserError(f"{self._file} may mean {found[0]} or {found[1]}; add their folders")
        return found[0]
