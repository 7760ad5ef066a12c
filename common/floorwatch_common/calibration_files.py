"""Reads calibrations that other programs wrote: nine numbers, or OpenCV's XML, YAML or JSON."""

import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from floorwatch_common.errors import UserError

MAX_CHARACTERS = 1_000_000
MAX_BRACKETS = 2000  # OpenCV's parser recurses for each.
# Each setting, and what files call it, in lower case with no underscores.
NAMES = {
    "homography": ("homography", "h"),
    "camera_matrix": ("cameramatrix", "intrinsics", "intrinsicmatrix", "mtx", "k"),
    "distortion": ("distortioncoefficients", "distortion", "distcoeffs", "dist", "d"),
    "rvec": ("rvec", "rotation", "rotationmatrix", "r"),
    "tvec": ("tvec", "translation", "t"),
}
UNREADABLE = (
    "not a calibration: expected nine numbers with decimal points, or an OpenCV file with "
    "camera_matrix, distortion_coefficients, rvec, tvec or homography"
)


def imported(texts: Iterable[str]) -> dict[str, Any]:
    """The settings of a Calibration that these files hold between them."""
    settings: dict[str, Any] = {}
    for text in texts:
        for name, numbers in _read(text.lstrip("\ufeff").strip()).items():
            if settings.setdefault(name, value := _shaped(name, numbers)) != value:
                raise UserError(f"two files give a different {name}; choose one camera's files")
    return settings


def read_files(folder: Path, paths: Iterable[Path]) -> dict[str, Any]:
    return imported(_text(folder / path.expanduser()) for path in paths)


def _text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8") as file:
            return file.read(MAX_CHARACTERS + 1)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def _read(text: str) -> dict[str, list[float]]:
    if len(text) > MAX_CHARACTERS or sum(map(text.count, "[{<")) > MAX_BRACKETS:
        raise UserError("the file is too large to be one camera's calibration")
    try:
        return {"homography": [float(word) for word in re.split(r"[\s,;]+", _bare(text))]}
    except ValueError:
        found = _stored(text)
    if not found:
        raise UserError(UNREADABLE)
    return found


def _bare(text: str) -> str:
    return re.sub(r'#.*|[]["]', " ", text).strip(" \t\r\n,;")


def _stored(text: str) -> dict[str, list[float]]:
    header = "" if text.startswith(("<", "{", "%YAML")) else "%YAML:1.0\n"
    try:
        storage = cv2.FileStorage(
            f"{header}{text}\n", cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY
        )
        keys = {key.lower().replace("_", ""): key for key in storage.root().keys()}  # noqa: SIM118
        return {
            name: _numbers(storage.getNode(keys[spelling]))
            for name, spellings in NAMES.items()
            for spelling in reversed(spellings)
            if spelling in keys
        }
    except (cv2.error, SystemError):
        raise UserError(UNREADABLE) from None


def _numbers(node: cv2.FileNode) -> list[float]:
    if node.isMap():
        return _numbers(node.getNode("data"))
    if node.isSeq():
        return [number for index in range(node.size()) for number in _numbers(node.at(index))]
    return [node.real() if node.isReal() or node.isInt() else math.nan]


def _shaped(name: str, numbers: list[float]) -> list[Any]:
    if not np.isfinite(numbers).all():
        raise UserError(f"the {name} holds something that is not a number")
    if name == "rvec" and len(numbers) == 9:
        return list(cv2.Rodrigues(np.reshape(numbers, (3, 3)))[0].ravel().tolist())
    if name not in ("homography", "camera_matrix"):
        return numbers
    if len(numbers) != 9:
        raise UserError(f"a {name} has nine numbers, and this has {len(numbers)}")
    return [numbers[:3], numbers[3:6], numbers[6:]]
