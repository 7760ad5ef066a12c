"""One page, with nothing outside it, of figures and of pictures with their boxes."""

import base64
from collections.abc import Iterable, Mapping
from html import escape
from pathlib import Path

import cv2

from floorwatch_common.geometry import Floats, Picture
from floorwatch_media.masks import as_jpeg

GREEN, ORANGE = (60, 200, 60), (0, 140, 255)
WIDTH_PX = 640
STYLE = (
    "body{font:16px system-ui;margin:2em}th{text-align:left;padding-right:2em;font-weight:400}"
    "img{max-width:100%;margin:0 4px 4px 0}"
)


def drawn(picture: Picture, labelled_xyxy: Floats, found_xyxy: Floats) -> Picture:
    scale = WIDTH_PX / picture.shape[1]
    shown = cv2.resize(picture, None, fx=scale, fy=scale)
    for boxes, colour in (labelled_xyxy, GREEN), (found_xyxy, ORANGE):
        for left, top, right, bottom in (boxes * scale).round().astype(int).tolist():
            cv2.rectangle(shown, (left, top), (right, bottom), colour)
    return shown


def write_page(
    path: Path, title: str, facts: Mapping[str, str], pictures: Iterable[Picture]
) -> None:
    """The pictures are those that `drawn` gives."""
    rows = (f"<tr><th>{escape(name)}<td>{escape(value)}" for name, value in facts.items())
    images = (
        f'<img alt="Held-out picture {number}" '
        f'src="data:image/jpeg;base64,{base64.b64encode(as_jpeg(picture)).decode()}">'
        for number, picture in enumerate(pictures, 1)
    )
    path.write_text(
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{escape(title)}</title>'
        f"<style>{STYLE}</style><h1>{escape(title)}</h1><table>{''.join(rows)}</table>"
        "<p>Pictures that it was not taught on. Labels are green, and what it found is orange.</p>"
        f"{''.join(images)}</html>",
        encoding="utf-8",
        errors="replace",
    )
