"""A labelled set as a lesson. Pictures are read when they are wanted, so it may be any size."""

import hashlib
import os
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from floorwatch_common.errors import UserError
from floorwatch_common.geometry import Picture, size_wh
from floorwatch_detector.crop import resized
from floorwatch_training.lesson import Labelled, Lesson
from floorwatch_training.sets.entries import Entry, LabelledSet

SMALL_BOX_PX = 32  # Pictures are shrunk until one box in five is shorter than this.
MIN_SIDE_PX, MAX_SIDE_PX, SIDE_STEP_PX = 192, 640, 64
KEPT_BYTES = 2 << 30


def lesson_of(labelled: LabelledSet, side_px: int | None, advance: Callable[[], object]) -> Lesson:
    """Reads each picture once, so that a damaged one stops the work before it begins."""
    lengths = []
    for entry in labelled.taught + labelled.held_out:
        shape = np.array(_read(entry).shape[1::-1])
        lengths += list((size_wh(entry.xyxy) * shape / shape.max()).max(axis=1))
        advance()
    needed = np.clip(SMALL_BOX_PX / np.percentile(lengths, 20), MIN_SIDE_PX, MAX_SIDE_PX)
    side_px = -int(-(side_px or needed) // SIDE_STEP_PX) * SIDE_STEP_PX
    taught, held_out = (_Pictures(each, side_px) for each in (labelled.taught, labelled.held_out))
    return Lesson(taught, held_out, labelled.names, (side_px, side_px))


def digest_of(labelled: LabelledSet) -> str:
    """It changes with any label that is trained on."""
    digest = hashlib.sha256()
    for entry in labelled.taught:
        digest.update(os.fsencode(entry.path.name) + entry.xyxy.tobytes() + entry.classes.tobytes())
    return digest.hexdigest()[:12]


class _Pictures(Sequence[Labelled]):
    def __init__(self, entries: list[Entry], side_px: int) -> None:
        self._entries, self._side_px = entries, side_px
        self._kept = lru_cache(KEPT_BYTES // (3 * side_px**2))(self._labelled)

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, index: Any) -> Any:
        return self._kept(int(index))

    def _labelled(self, index: int) -> Labelled:
        picture = _read(entry := self._entries[index])
        size = np.ceil(np.divide(picture.shape[1::-1], max(picture.shape[:2])) * self._side_px)
        scale, picture = np.tile(size, 2), resized(picture, *size.astype(int))
        return Labelled(picture, entry.xyxy * scale, entry.classes, entry.crowds * scale)


def _read(entry: Entry) -> Picture:
    """Turned upright, as a phone's photo asks, unless its labels are for it as it is stored."""
    picture = read_picture(entry.path)
    if entry.is_wide not in (None, picture.shape[1] > picture.shape[0]):
        return read_picture(entry.path, cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
    return picture


def read_picture(path: Path, flags: int = cv2.IMREAD_COLOR) -> Picture:
    try:
        picture = cv2.imdecode(np.fromfile(path, np.uint8), flags)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    except cv2.error:
        picture = None
    if picture is None:
        raise UserError(f"{path} is not a picture, or is damaged; replace or remove it")
    return picture
