"""The close looks at one camera's people that rules of conduct ask for."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from floorwatch_common.geometry import Floats, Picture, boxes
from floorwatch_common.v1 import observation_pb2 as seen
from floorwatch_common.v1.observation_pb2 import Attention
from floorwatch_common.watching import LIVE_FROM_S
from floorwatch_detector.backdrop import Backdrop
from floorwatch_detector.crop import Crop
from floorwatch_detector.loads import load_of
from floorwatch_detector.models import Models
from floorwatch_detector.motion import Change
from floorwatch_detector.snippet import Recent
from floorwatch_detector.step import Step
from floorwatch_detector.triage import Job


class Scrutiny:
    def __init__(self, models: Models) -> None:
        self._models, self._recent, self._backdrop = models, Recent(), Backdrop()

    def jobs(
        self, attention: Attention, step: Step, picture: Picture, grey: Picture, change: Change
    ) -> Iterator[Job]:
        """It must be shown every step."""
        self._recent.add(step.observation.time_s, grey, change)
        self._backdrop.note(change)
        ways = {
            seen.LOOK_KIND_SCUFFLE: self._read_scuffle,
            seen.LOOK_KIND_FACE: self._read_face,
            seen.LOOK_KIND_LOAD: self._read_load,
        }
        for look in attention.looks:
            if look.kind in ways:
                yield look.urgency, partial(ways[look.kind], step, picture, look.track_id)
            elif look.kind == seen.LOOK_KIND_BACKGROUND:
                people_xyxy = boxes(step.observation.displaced.xyxy)
                yield look.urgency, partial(self._backdrop.learn, picture, people_xyxy)

    def _read_scuffle(self, step: Step, picture: Picture, track_id: int) -> None:
        if snippet := self._recent.snippet(picture, step.tracks[track_id], _others(step, track_id)):
            violence = self._models.readers.scuffles.violence(snippet)
            step.observation.scuffles.add(track_id=track_id, violence=violence)

    def _read_face(self, step: Step, picture: Picture, track_id: int) -> None:
        faces = self._models.readers.faces(wait=step.observation.time_s < LIVE_FROM_S)
        if faces and (face := faces.of(picture, step.tracks[track_id])):
            xyxy = (face.xyxy / step.scale).clip(0, 1)
            step.observation.faces.add(track_id=track_id, xyxy=xyxy, bare=face.bare)

    def _read_load(self, step: Step, picture: Picture, track_id: int) -> None:
        foreground = self._backdrop.foreground(picture)
        scale = len(picture) / len(foreground)

        def people_in(crop: Crop) -> Floats:
            enlarged = Crop(*(round(scale * each) for each in (crop.left, crop.top, crop.side)))
            return self._models.postures.people(picture, enlarged)

        own, others = step.tracks[track_id] / scale, _others(step, track_id) / scale
        if (xy := load_of(foreground, own, others, people_in)) is not None:
            step.observation.loads.add(track_id=track_id, xy=(xy / foreground.shape[::-1]).ravel())


def _others(step: Step, track_id: int) -> Floats:
    return np.reshape([xyxy for key, xyxy in step.tracks.items() if key != track_id], (-1, 4))
