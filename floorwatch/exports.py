"""MOTChallenge rows and rendered video, for every picture of a recording."""

import math
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
from google.protobuf.message import Message

from floorwatch.jobs import Job
from floorwatch.mot import mot_row
from floorwatch_common.decoder import Decoded, Decoder
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_common.v1.incident_pb2 import Incident
from floorwatch_common.v1.track_pb2 import People
from floorwatch_ingest.recording import Recording
from floorwatch_media.overlay import Overlay, VideoWriter


class MotRows:
    """Each person's latest box, repeated until the next."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("w", encoding="utf-8")
        self._people = People()
        self._frame = 0

    def see(self, message: People | Incident) -> None:
        if isinstance(message, People):
            self._people = message

    def write(self, picture: Decoded) -> None:
        self._frame += 1
        for person in self._people.people:
            view = person.views[0]
            xyxy_px = np.multiply(view.xyxy, picture.size_wh * 2)
            print(mot_row(self._frame, person.id, xyxy_px, view.score), file=self._file)

    def close(self) -> None:
        self._file.close()


class Rendering:
    def __init__(self, path: Path, source: str) -> None:
        with Recording(source, "") as recording:
            self._writer = VideoWriter(path, recording.fps)
        self._overlay = Overlay()

    def see(self, message: People | Incident) -> None:
        if isinstance(message, People):
            self._overlay.see(message)
        else:
            self._overlay.note(message)

    def write(self, picture: Decoded) -> None:
        self._writer.write(self._overlay.draw(picture.bgr(), picture.time_s), picture.time_s)

    def close(self) -> None:
        self._writer.close()


class Exports:
    """Writes each picture with what was known once it had been analysed, and nothing later."""

    def __init__(self, job: Job) -> None:
        self._outputs: list[MotRows | Rendering] = []
        self._decoder = Decoder()
        self._waiting: list[Decoded] = []
        with ExitStack() as opened:
            if job.mot:
                self._outputs.append(opened.enter_context(closing(MotRows(job.mot))))
            if job.render:
                rendering = Rendering(job.render, job.source)
                self._outputs.append(opened.enter_context(closing(rendering)))
            self._opened = opened.pop_all()

    def watch(self, message: Message) -> None:
        if isinstance(message, Frame) and self._outputs:
            self._write_before(math.inf)
            self._waiting = self._decoder.decode(message)
        if isinstance(message, People):  # One frame can complete several pictures.
            self._write_before(message.time_s)
        if isinstance(message, People | Incident):
            for output in self._outputs:
                output.see(message)

    def close(self) -> None:
        with self._opened:
            self._write_before(math.inf)

    def _write_before(self, time_s: float) -> None:
        while self._waiting and self._waiting[0].time_s < time_s:
            picture = self._waiting.pop(0)
            for output in self._outputs:
                output.write(picture)
