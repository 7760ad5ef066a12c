"""Looks for things other than people. Nothing found here starts or moves a track."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Protocol

import numpy as np

from floorwatch_common.behaviours import class_key
from floorwatch_common.geometry import Floats, Picture, size_wh
from floorwatch_common.v1.observation_pb2 import (
    LOOK_KIND_THINGS,
    URGENCY_ROUTINE,
    Attention,
    Observation,
)
from floorwatch_detector.crop import inside, resized
from floorwatch_detector.detections import Detections, Teacher
from floorwatch_detector.search import PART_WH, SIDE_STEP_PX, WHOLE_PX
from floorwatch_detector.triage import Job

WHOLE = np.array([0.0, 0, 1, 1])
WHOLE_SHARE = 0.5  # Of the picture's area. A larger part is shown at the larger size.
CLASSES_EVERY_S = 1.0
MIN_SCORE = 0.3


class Finder(Teacher, Protocol):
    """A detector that can name things."""

    thing_names: Mapping[int, str]

    def things(self, picture: Picture) -> Detections:
        """Their kinds are the keys of `thing_names`."""


class Lookout:
    """`trained` are detectors that the user added in order to be told of their classes."""

    def __init__(self, teacher: Finder, trained: Sequence[Finder] = ()) -> None:
        self._teacher, self._trained = teacher, trained
        self._classes = set(map(class_key, teacher.thing_names.values()))
        self._looked_s = -np.inf

    def jobs(self, attention: Attention, picture: Picture, seen: Observation) -> Iterator[Job]:
        for look in attention.looks:
            if look.kind == LOOK_KIND_THINGS:
                yield look.urgency, partial(self._look, picture, np.array(look.xyxy), seen)
        if seen.time_s - self._looked_s >= CLASSES_EVERY_S:
            is_wanted = not set(attention.classes).isdisjoint(self._classes)
            if finders := [*self._trained, *[self._teacher] * is_wanted]:
                yield URGENCY_ROUTINE, partial(self._find_classes, finders, picture, seen)

    def _look(self, picture: Picture, part: Floats, seen: Observation) -> None:
        """The part is given in fractions, and enlarged to a size that the teacher sees well."""
        shown = inside(picture, part * np.tile(picture.shape[1::-1], 2))
        size = np.array(shown.shape[1::-1])
        pixels = WHOLE_PX if size_wh(part).prod() > WHOLE_SHARE else PART_WH.prod()
        steps = np.maximum(np.round(size * np.sqrt(pixels / size.prod()) / SIDE_STEP_PX), 1)
        self._report(self._teacher, resized(shown, *(steps * SIDE_STEP_PX).astype(int)), part, seen)
        seen.things_xyxy.extend(part)

    def _find_classes(self, finders: list[Finder], picture: Picture, seen: Observation) -> None:
        self._looked_s = seen.time_s
        for finder in finders:
            self._report(finder, picture, WHOLE, seen)

    def _report(self, finder: Finder, shown: Picture, part: Floats, seen: Observation) -> None:
        found = finder.things(shown)
        found = found[found.scores >= MIN_SCORE]
        xyxy = found.xyxy * np.tile(size_wh(part) / shown.shape[1::-1], 2) + np.tile(part[:2], 2)
        for box, score, kind in zip(xyxy, found.scores, found.kinds, strict=True):
            name, trained = finder.thing_names[kind], finder is not self._teacher
            seen.things.add(name=name, xyxy=box, score=score, trained=trained)
