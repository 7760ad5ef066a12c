"""What `floorwatch explain` does."""

from pathlib import Path

import cv2

from floorwatch import terminal
from floorwatch_common.decoder import Decoder
from floorwatch_common.errors import UserError
from floorwatch_common.geometry import Picture
from floorwatch_ingest.recording import Recording
from floorwatch_training.explaining import Explainer, drawn
from floorwatch_training.sets.entries import PICTURE_SUFFIXES
from floorwatch_training.sets.pictures import read_picture


def draw_explanation(
    folder: Path, source: Path, at_s: float, number: int, layer: int | None, out: Path
) -> None:
    if out.suffix.lower() not in PICTURE_SUFFIXES:
        raise UserError(f"--out {out}: name a .jpg or a .png")
    if out.resolve() == source.resolve():
        raise UserError(f"--out would overwrite {source}; name another file")
    explainer, picture = Explainer.load(folder), _picture(source, at_s)
    found = explainer.detections(picture)
    for row, (xyxy, score, kind) in enumerate(
        zip(found.xyxy, found.scores, found.kinds, strict=True), 1
    ):
        box = ", ".join(f"{side:.0f}" for side in xyxy)
        terminal.say(f"{row}  {explainer.card.classes[kind]}  {score:.2f}  at {box}")
    if number > len(found):
        count = terminal.counted(len(found), "detection")
        raise UserError(f"{source} has {count}, so there is no number {number} to explain")
    xyxy = found.xyxy[number - 1]
    heat = explainer.heat(picture, xyxy, found.kinds[number - 1], layer)
    try:
        out.write_bytes(cv2.imencode(out.suffix.lower(), drawn(picture, heat, xyxy))[1].data)
    except OSError as error:
        raise UserError(f"cannot write {out}: {error.strerror}") from None
    terminal.say(f"Number {number} is explained in {out}")


def _picture(source: Path, at_s: float) -> Picture:
    if source.suffix.lower() in PICTURE_SUFFIXES:
        return read_picture(source)
    decoder = Decoder()
    with Recording(str(source), "") as recording:
        for frame in recording.frames():
            for decoded in decoder.decode(frame):
                if decoded.time_s >= at_s:
                    return decoded.bgr()
    raise UserError(f"{source} ends before {at_s:g} s; give an earlier --at")
