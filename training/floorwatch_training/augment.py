"""Makes a new example each time: mosaic, mixup, hiding, light and noise, and people who fell."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from floorwatch_common.geometry import (
    Floats,
    Picture,
    area,
    centre_xy,
    intersection,
    share_inside,
    size_wh,
)
from floorwatch_detector.crop import inside
from floorwatch_detector.planes import difference
from floorwatch_training.lesson import Labelled, Lesson

# How often each is done.
MOSAIC, MIXUP, CROWDING, HIDING, FALLEN, NOISE, STALE = 0.6, 0.05, 0.35, 0.25, 0.25, 0.3, 0.15
CLUTTER = 0.5
ON_A_BOX = 0.8  # The other windows are anywhere, and mostly show what is nobody.
USUAL_ZOOM, MAX_ZOOM = 1.3, 2.2  # More where there is room: people come nearer than they did.
MIN_SHOWN = 0.45  # Of a box. With less it is doubtful.
EXAMPLE_SIZES = 2.8  # An example is this many of the larger boxes across.
FOREGROUND = 25  # Grey levels from the background.
GREY = (114, 114, 114)


class Augmenter:
    """Examples are squares, whose side is a multiple of `stride`."""

    def __init__(self, lesson: Lesson, stride: int) -> None:
        self._lesson = lesson
        some = range(0, len(lesson.taught), max(len(lesson.taught) // 100, 1))
        lengths = np.concatenate([size_wh(lesson.taught[n].xyxy).max(axis=1) for n in some])
        self._length = float(np.percentile(lengths, 75)) if len(lengths) else np.inf
        side = min(max(EXAMPLE_SIZES * self._length, 128), max(lesson.size_wh))
        self.side = int(np.ceil(side / stride)) * stride
        self._noise = np.random.default_rng(0).normal(size=(2 * self.side, 2 * self.side, 3))
        self._noise = self._noise.astype(np.float32)

    def example(self, random: Generator) -> Labelled:
        example = self._scene(random)
        if example.background is not None and random.random() < CROWDING:
            example = _crowded(example, self._scene(random))
        elif random.random() < MIXUP:
            example = _mixed(example, self._scene(random))
        if example.background is not None and random.random() < CLUTTER:
            self._clutter(example, example.background, random)
        if self._lesson.fallen and random.random() < FALLEN:
            example = self._with_fallen(example, random)
        for xyxy in example.xyxy[random.random(len(example.xyxy)) < HIDING]:
            _hide(example, xyxy, random)
        example = _relit(example, random)
        if random.random() < NOISE:
            x, y = random.integers(self.side, size=2)
            noise = self._noise[y : y + self.side, x : x + self.side]
            strength = random.uniform(1, 8)
            noisy = cv2.addWeighted(example.picture, 1, noise, strength, 0, dtype=cv2.CV_8U)
            example = replace(example, picture=noisy)
        return example

    def _scene(self, random: Generator) -> Labelled:
        side = self.side
        if random.random() > MOSAIC * min(1, side / self._length / EXAMPLE_SIZES) ** 2:
            return self._window(side, side, random)
        x, y = (random.uniform(0.35, 0.65, 2) * side).astype(int)
        corners = (0, 0, x, y), (x, 0, side, y), (0, y, x, side), (x, y, side, side)
        tiles = [self._window(c[2] - c[0], c[3] - c[1], random) for c in corners]
        shifts = [np.tile(corner[:2], 2) for corner in corners]
        backgrounds = [tile.background for tile in tiles if tile.background is not None]
        return Labelled(
            _tiled([tile.picture for tile in tiles]),
            np.concatenate([tile.xyxy + at for tile, at in zip(tiles, shifts, strict=True)]),
            np.concatenate([tile.classes for tile in tiles]),
            np.concatenate([tile.doubtful + at for tile, at in zip(tiles, shifts, strict=True)]),
            _tiled(backgrounds) if backgrounds else None,
        )

    def _window(self, width: int, height: int, random: Generator) -> Labelled:
        """A part of any picture: zoomed, and perhaps mirrored."""
        source, size = self._any(random), np.array([width, height])
        most = np.clip(size.min() / self._length, USUAL_ZOOM, MAX_ZOOM)
        zoom = np.exp(random.uniform(*np.log([1 / USUAL_ZOOM, most]))) * random.uniform(
            0.93, 1.07, 2
        )
        centre = random.random(2) * source.picture.shape[1::-1]
        if len(source.xyxy) and random.random() < ON_A_BOX:
            box = source.xyxy[random.integers(len(source.xyxy))]
            room = np.maximum(size / zoom - 0.7 * size_wh(box), 0.2 * size)
            centre = centre_xy(box) + random.uniform(-0.5, 0.5, 2) * room
        reach = np.minimum(size / zoom, source.picture.shape[1::-1]) / 2
        centre = np.clip(centre, reach, source.picture.shape[1::-1] - reach)
        zoom[0] *= 1 if random.random() < 0.5 else -1
        shift = size / 2 - centre * zoom
        matrix = np.column_stack([np.diag(zoom), shift + (zoom - 1) / 2])

        def warped(picture: Picture) -> Picture:
            return cv2.warpAffine(picture, matrix, (width, height), borderValue=GREY)

        corners = np.concatenate([source.xyxy, source.doubtful]).reshape(-1, 2, 2) * zoom + shift
        corners.sort(axis=1)
        xyxy = corners.clip(0, size).reshape(-1, 4)
        shown = area(xyxy) / (area(corners.reshape(-1, 4)) + 1e-9)
        sure = (shown >= MIN_SHOWN) & (np.arange(len(xyxy)) < len(source.xyxy))
        background = self._background(source, random)
        return Labelled(
            warped(source.picture),
            xyxy[sure],
            source.classes[sure[: len(source.xyxy)]],
            xyxy[~sure & (shown > 0.15)],
            None if background is None else warped(background),
        )

    def _background(self, source: Labelled, random: Generator) -> Picture | None:
        """Now and then a stale one, with people in it who have left or who are still there."""
        if source.background is None or random.random() > STALE:
            return source.background
        return source.picture if random.random() < 0.3 else self._any(random).picture

    def _any(self, random: Generator) -> Labelled:
        return self._lesson.taught[int(random.integers(len(self._lesson.taught)))]

    def _clutter(self, example: Labelled, background: Picture, random: Generator) -> None:
        """Something that is nobody has come or gone since the view was empty, such as a chair."""
        size = (random.uniform(0.2, 1.2, 2) * min(self._length, self.side / 2)).astype(int) + 2
        source, place = (
            np.tile(random.integers(self.side - size), 2) + np.r_[0, 0, size] for _ in range(2)
        )
        covers = intersection(place[None], example.xyxy).any()
        changed = background if covers or random.random() < 0.4 else example.picture
        thing = cv2.convertScaleAbs(inside(background, source), alpha=random.uniform(0.2, 1.3))
        inside(changed, place)[:] = thing

    def _with_fallen(self, example: Labelled, random: Generator) -> Labelled:
        cutout = self._lesson.fallen[int(random.integers(len(self._lesson.fallen)))]
        length = min(self._length * random.uniform(0.6, 1.2), self.side - 1)
        size = np.array(cutout.opacity.shape[::-1]) * length / max(cutout.opacity.shape)
        width, height = np.maximum(size, 2).astype(int)
        corner = random.integers((self.side - width, self.side - height))
        xyxy = np.concatenate([corner, corner + np.array([width, height])]).astype(float)
        if (share_inside(example.xyxy, xyxy[None]) > 0.3).any():
            return example
        opacity, under = cv2.resize(cutout.opacity, (width, height)), inside(example.picture, xyxy)
        body = cv2.resize(cutout.picture, (width, height), interpolation=cv2.INTER_AREA)
        under[:] = cv2.blendLinear(body, under, opacity, 1 - opacity)
        classes = np.append(example.classes, 0)
        return replace(example, xyxy=np.vstack([example.xyxy, xyxy]), classes=classes)


def earlier_tracks(example: Labelled, steps: int, random: Generator) -> list[Floats]:
    """Where a tracker may have had these boxes, newest first: some missed, and some false."""
    if not steps:
        return []
    xyxy = example.xyxy[random.random(len(example.xyxy)) < 0.7]
    false = example.xyxy[random.random(len(example.xyxy)) < 0.2]
    xyxy = np.vstack([xyxy, false + np.tile(random.normal(0, 1, (len(false), 2)) * 30, 2)])
    length = size_wh(xyxy).max(axis=1, keepdims=True)
    stride_xy = random.normal(0, (0.08, 0.03), (len(xyxy), 2)) * length
    return [
        xyxy + np.tile(back * stride_xy + random.normal(0, 0.02, stride_xy.shape) * length, 2)
        for back in range(1, steps + 1)
    ]


def _tiled(tiles: list[Picture]) -> Picture:
    return cv2.vconcat([cv2.hconcat(tiles[:2]), cv2.hconcat(tiles[2:])])


def _joined(under: Labelled, over: Labelled, hidden: Picture) -> Labelled:
    return replace(
        under,
        xyxy=np.concatenate([under.xyxy[~hidden], over.xyxy]),
        classes=np.concatenate([under.classes[~hidden], over.classes]),
        doubtful=np.concatenate([under.doubtful, under.xyxy[hidden], over.doubtful]),
    )


def _crowded(under: Labelled, over: Labelled) -> Labelled:
    """The people of one example, walking in front of another's."""
    assert over.background is not None
    moving = (difference(over.picture, over.background) > FOREGROUND).astype(np.uint8)
    whole = np.array([inside(moving, xyxy).mean() > 0.25 for xyxy in over.xyxy], bool)
    for xyxy in over.xyxy[whole]:
        cv2.copyTo(inside(over.picture, xyxy), inside(moving, xyxy), inside(under.picture, xyxy))
    pasted = Labelled(over.picture, over.xyxy[whole], over.classes[whole])
    return _joined(under, pasted, share_inside(under.xyxy, pasted.xyxy).max(1, initial=0) > 0.8)


def _mixed(one: Labelled, other: Labelled) -> Labelled:
    joined = _joined(one, other, np.zeros(len(one.xyxy), bool))
    for picture, second in (joined.picture, other.picture), (joined.background, other.background):
        if picture is not None and second is not None:
            cv2.addWeighted(picture, 0.5, second, 0.5, 0, picture)
    return joined


def _hide(example: Labelled, xyxy: Floats, random: Generator) -> None:
    """Puts part of a box behind a piece of the scenery, or a board."""
    size = size_wh(xyxy) * ((1.3, 0.5) if random.random() < 0.6 else (0.45, 1.3))
    half = size * random.uniform(0.5, 1, 2) / 2
    centre = xyxy[:2] + random.uniform(0.15, 0.85, 2) * size_wh(xyxy)
    part = np.concatenate([centre - half, centre + half])
    board = inside(example.picture if example.background is None else example.background, part)
    if example.background is None or random.random() < 0.4:
        board[:] = random.integers(256, size=3)
    inside(example.picture, part)[:] = board


def _relit(example: Labelled, random: Generator) -> Labelled:
    """Another brightness, tint and saturation. The background may lag a little behind."""
    saturation = random.uniform(0.5, 1.4)
    colours = saturation * np.eye(3) + (1 - saturation) / 3
    colours *= random.uniform(0.7, 1.25) * random.uniform(0.95, 1.05, (3, 1))
    background = example.background
    if background is not None:
        background = cv2.transform(background, colours * random.normal(1, 0.03))
    return replace(example, picture=cv2.transform(example.picture, colours), background=background)
