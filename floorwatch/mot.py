"""MOTChallenge files: detections in, tracks out."""

import configparser
import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from floorwatch_common.errors import UserError
from floorwatch_common.geometry import Floats

USUAL_FRAME_RATE = 30.0
NO_SCORE = -1  # The format's mark for a value that is not given.
COLUMNS = ("frame", "id", "left", "top", "width", "height", "score")

Detections = dict[int, tuple[Floats, Floats]]  # Boxes and scores by frame, in order.


def mot_row(frame: int, track_id: int, xyxy_px: Floats, score: float) -> str:
    """One box as a row, with no line ending. Frames count from 1."""
    left, top, right, bottom = xyxy_px
    box = f"{left:.2f},{top:.2f},{right - left:.2f},{bottom - top:.2f}"
    return f"{frame},{track_id},{box},{score:.3f},-1,-1,-1"


def track_sequence(sequence_dir: Path, out: Path) -> None:
    """Track the boxes of `det/det.txt`. No row depends on a later frame."""
    detections = read_detections(sequence_dir / "det" / "det.txt")
    frame_rate = read_frame_rate(sequence_dir / "seqinfo.ini")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with out.open("w", encoding="utf-8") as file:
            file.writelines(f"{row}\n" for row in _tracked_rows(detections, frame_rate))
    except OSError as error:
        raise UserError(f"cannot write {out}: {error.strerror}") from error


def read_detections(path: Path) -> Detections:
    """Boxes with no area are left out, and scores are brought within 0 to 1."""
    frames = defaultdict(list)
    for number, line in enumerate(_text(path).splitlines(), 1):
        if line.strip(", \t"):
            frame, _, *box_and_score = _numbers(line, f"{path}, line {number}")
            frames[int(frame)].append(box_and_score)
    detections = {}
    margins = False
    for frame, rows in sorted(frames.items()):
        table = np.array(sorted(rows))
        corner, size, scores = np.split(table[(table[:, 2:4] > 0).all(axis=1)], [2, 4], axis=1)
        unscored = scores == NO_SCORE
        # Decided on the frames so far, since looking at the whole file would not be online.
        margins = margins or bool((((scores < 0) | (scores > 1)) & ~unscored).any())
        scores = _chance(scores) if margins else np.where(unscored, 1, scores)
        detections[frame] = np.hstack([corner, corner + size]), scores[:, 0]
    return detections


def read_frame_rate(path: Path) -> float:
    if not path.exists():
        return USUAL_FRAME_RATE
    info = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=";#")
    try:
        info.read_string(_text(path), path.name)
    except configparser.Error as error:
        raise UserError(f"{path}: {' '.join(error.message.split())}") from error
    text = info.get("Sequence", "frameRate", fallback=None)
    if text is None:
        raise UserError(f"{path} gives no frame rate; add frameRate under [Sequence]")
    frame_rate = _number(text, f"{path}: frameRate")
    if frame_rate <= 0:
        raise UserError(f"{path}: frameRate is {text}; it must be above 0")
    return frame_rate


def _tracked_rows(detections: Detections, frame_rate: float) -> Iterator[str]:
    # SciPy is slow to import, and writing rows does not need it.
    from floorwatch_tracker.identities import Identities

    identities = Identities()
    nothing = np.zeros((0, 4)), np.zeros(0)
    for first, following in pairwise([*detections, max(detections, default=0) + 1]):
        for frame in range(first, following):
            tracks = identities.update((frame - 1) / frame_rate, *detections.get(frame, nothing))
            yield from (mot_row(frame, *track) for track in zip(*tracks, strict=True))
            if not len(identities.ids):
                break


def _chance(margin: Floats) -> Floats:
    """A classifier's margin, such as DPM's, on a logistic curve: 0 is even and 1 is likely."""
    chance: Floats = (1 + np.tanh(margin)) / 2
    return chance


def _numbers(line: str, where: str) -> list[float]:
    fields = line.split(",")
    if len(fields) < len(COLUMNS):
        raise UserError(f"{where}: expected {','.join(COLUMNS)}, with commas between")
    named = zip(COLUMNS, fields, strict=False)
    numbers = [_number(field, f"{where}: {name}") for name, field in named]
    if numbers[0] < 0 or not numbers[0].is_integer():
        raise UserError(f"{where}: frame is {fields[0].strip()}; it must be whole and not negative")
    return numbers


def _number(text: str, what: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise UserError(f"{what} is {text.strip()!r}; it must be a number")
    return number


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text; save it as UTF-8") from error
