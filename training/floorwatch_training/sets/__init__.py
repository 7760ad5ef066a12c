"""A user's own labelled pictures, in YOLO's or COCO's format."""

from pathlib import Path

from floorwatch_common.errors import UserError
from floorwatch_training.sets import coco, yolo
from floorwatch_training.sets.entries import LabelledSet


def read_set(path: Path, names: tuple[str, ...] = ()) -> LabelledSet:
    """`path` is a folder, a data.yaml or a COCO .json. `names` are for a YOLO set without any."""
    if not path.exists():
        raise UserError(f"there is no {path}; name a set's folder, its data.yaml or its .json")
    if path.is_file() and path.suffix.lower() not in (".json", *yolo.YAML_SUFFIXES):
        raise UserError(f"{path} is not a data.yaml or a COCO .json; unpack it, or name the folder")
    if annotations := coco.files_of(path):
        if names:
            raise UserError(f"{annotations[0]} names its own classes; leave out --classes")
        return coco.read(annotations, path if path.is_dir() else path.parent)
    return yolo.read(path, names)
