"""Writes one camera's clip of one incident, as the frames come."""

import math
import os
from pathlib import Path

from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_common.v1.incident_pb2 import Incident
from floorwatch_common.v1.media_pb2 import Annotations
from floorwatch_media.footage import Recent
from floorwatch_media.library import Library
from floorwatch_media.mp4 import INDEX_BYTES, LAST_FRAME_S, Fragmenter, index, size_of
from floorwatch_media.shelf import ANNOTATIONS, VIDEO, Clip
from floorwatch_media.showing import Showing
from floorwatch_media.writer import TICKS_PER_S

MAX_S = 300.0
FRAGMENT_S = 0.5  # How far a growing clip is behind the camera.
MARK_S = 1.0  # The least time between entries of the index, which has room for MAX_S of them.
TURN_FRAMES = 100  # Then other recordings get their turn.


class Recording:
    """Methods that write raise OSError if the disk is full. Nothing is lost by calling again."""

    def __init__(self, library: Library, recent: Recent, incident_id: str, since_s: float) -> None:
        self.full_s = math.inf  # When the clip will be as long as one may be.
        self._library, self.recent, self._incident_id = library, recent, incident_id
        self._since_s = self._annotated_s = since_s
        self._showing: Showing | None = None
        self._tape: _Tape | None = None
        self._annotations = Annotations()

    def note(self, incident: Incident) -> None:
        """Keep what labels are made of, and nothing that operators wrote."""
        label = Incident(id=incident.id, type=incident.type, severity=incident.severity)
        label.person_id, label.updated_s = incident.person_id, incident.updated_s
        if incident.HasField("end_s"):
            label.end_s = incident.end_s
        if incident.camera_id == self.recent.camera_id:
            label.xyxy.extend(incident.xyxy)
        self._annotations.revisions.append(label)

    def advance(self, until_s: float) -> bool:
        """Take a turn. True if there is nothing more to record for now."""
        if not self._showing and self.recent.replay.newest_s >= self._since_s:
            self._showing = Showing(self.recent, self._since_s)
        if not (showing := self._showing):
            return True
        if self._tape:
            self._tape.save()
        caught_up = not all(self._take(showing, until_s) for _ in range(TURN_FRAMES))
        if self._tape:
            self._annotate(self._tape, until_s)
            self._tape.save()
        return caught_up

    def finish(self) -> None:
        if self._tape:
            self._tape.finish()

    def _take(self, showing: Showing, until_s: float) -> bool:
        if showing.reached_s >= min(until_s, self.full_s) or not (frame := showing.next()):
            return False
        if not self._tape and frame.key and (size_wh := size_of(frame)):
            clip = Clip(
                incident_id=self._incident_id,
                camera_id=self.recent.camera_id,
                start_s=frame.time_s,
                masks=showing.masks,
            )
            self._tape = _Tape(self._library, clip, size_wh)
            self.full_s = frame.time_s + MAX_S - LAST_FRAME_S
        if self._tape and frame.time_s <= self.full_s:
            self._tape.clip.masks &= showing.masks
            self._tape.add(frame)
        return True

    def _annotate(self, tape: "_Tape", until_s: float) -> None:
        steps = [s for s in self.recent.steps_after(self._annotated_s) if s.time_s <= until_s]
        self._annotated_s = steps[-1].time_s if steps else self._annotated_s
        self._annotations.steps.extend(steps)
        tape.annotations += self._annotations.SerializeToString()
        self._annotations.Clear()


class _Tape:
    """A clip's files, and what has yet to be written to them."""

    def __init__(self, library: Library, clip: Clip, size_wh: tuple[int, int]) -> None:
        self.clip, self._library = clip, library
        self.annotations = b""
        self._video = b""
        self._fragmenter = Fragmenter(size_wh, clip.start_s, FRAGMENT_S)
        self._marks: list[tuple[int, int]] = []
        self._ticks = 0  # Where the fragments so far end.
        library.recording.add((clip.incident_id, clip.name))

    def add(self, frame: Frame) -> None:
        data, ticks = self._fragmenter.add(frame), self._fragmenter.timeline.ticks
        self._video += data if self._marks else data + index()
        self._ticks = ticks if data else self._ticks
        if not self._marks or (frame.key and ticks - self._marks[-1][0] >= MARK_S * TICKS_PER_S):
            self._marks.append((ticks, self.clip.size_bytes + len(self._video)))

    def save(self) -> None:
        if not self._video or not self._ticks:
            return
        clip = self.clip.model_copy()
        clip.size_bytes = _write(self._file(VIDEO), clip.size_bytes, self._video)
        clip.annotations_bytes = _write(
            self._file(ANNOTATIONS), clip.annotations_bytes, self.annotations
        )
        clip.duration_s = self._ticks / TICKS_PER_S
        self._library.record(clip)
        self.clip, self._video, self.annotations = clip, b"", b""

    def finish(self) -> None:
        """If this fails, the keeper seals what was saved."""
        try:
            self._video += self._fragmenter.close()
            self._ticks = self._fragmenter.timeline.ticks + round(LAST_FRAME_S * TICKS_PER_S)
            self.save()
            marks = [*self._marks, (self._ticks, self.clip.size_bytes)]
            _write(self._file(VIDEO), marks[0][1] - INDEX_BYTES, index(marks))
            self._library.seal(self.clip)
        finally:
            self._library.recording.discard((self.clip.incident_id, self.clip.name))

    def _file(self, suffix: str) -> Path:
        return self._library.file(self.clip.incident_id, self.clip.name + suffix)


def _write(path: Path, offset: int, data: bytes) -> int:
    """Gives the offset of the end of the data."""
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
        file.seek(offset)
        return offset + file.write(data)
