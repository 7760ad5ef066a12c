"""Runs of pictures from recordings, or from a camera as it plays."""

import threading
from collections.abc import Iterator
from itertools import takewhile

from floorwatch.feeds import feed_of
from floorwatch_common.bus import Inbox
from floorwatch_common.errors import UserError
from floorwatch_common.geometry import Picture
from floorwatch_common.site import Camera
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_ingest.recording import Recording
from floorwatch_ingest.sources import is_file
from floorwatch_training.teaching.album import runs_of

LIVE_S = 300
SILENT_S = 30


def runs_from(camera: Camera, duration_s: float | None) -> Iterator[list[tuple[float, Picture]]]:
    """With the camera's masks painted in."""
    masks = frozenset(tuple(mask.polygon) for mask in camera.masks)
    if is_file(address := camera.address()):
        with Recording(address, camera.id, camera.turn_deg) as recording:
            frames = takewhile(
                lambda f: not duration_s or f.time_s < duration_s, recording.frames()
            )
            yield from runs_of(frames, masks)
    else:
        yield from runs_of(_live(camera, duration_s or LIVE_S), masks)


def _live(camera: Camera, duration_s: float) -> Iterator[Frame]:
    inbox, stop, began_s = Inbox("teaching"), threading.Event(), None
    threading.Thread(target=feed_of(camera).send, args=(inbox.put, stop), daemon=True).start()
    try:
        while isinstance(frame := inbox.get(SILENT_S), Frame):
            began_s = began_s or frame.time_s
            if frame.time_s - began_s >= duration_s:
                return
            yield frame
        raise UserError(f"{camera.id} has sent no picture for {SILENT_S} s")
    finally:
        stop.set()
