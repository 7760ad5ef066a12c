"""Tries a camera once, and says in plain words what is wrong with it."""

import threading
from collections.abc import Generator
from contextlib import closing
from typing import Any

from floorwatch_common.decoder import Decoder
from floorwatch_common.errors import UserError
from floorwatch_common.site import Camera
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_ingest.connection import Connection
from floorwatch_ingest.packets import turned
from floorwatch_ingest.recording import Recording
from floorwatch_ingest.sources import check_source, is_file

PATIENCE_S = 8.0


def probe(camera: Camera) -> dict[str, Any]:
    decoder = Decoder()
    try:
        with closing(first_frames(camera, PATIENCE_S)) as frames:
            for frame in frames:
                for picture in decoder.decode(frame):
                    width, height = picture.size_wh
                    size = {"width": width, "height": height}
                    return {"ok": True, "cause": None, "codec": frame.codec, **size}
    except UserError as error:
        return {"ok": False, "cause": str(error)}
    return {"ok": False, "cause": no_picture(PATIENCE_S)}


def no_picture(waited_s: float) -> str:
    return f"no picture came in {waited_s:g} s; set it to send a key frame every 2 s"


def first_frames(camera: Camera, for_s: float) -> Generator[Frame, None, None]:
    """Those of one connection, or of the start of a file. A failure is a UserError."""
    check_source(address := camera.address())
    if is_file(address):
        with Recording(address, camera.id, camera.turn_deg) as recording:
            for frame in recording.frames():
                if frame.time_s > for_s:
                    return
                yield frame
        return
    stop = threading.Event()
    timer = threading.Timer(for_s, stop.set)
    timer.daemon = True
    timer.start()
    try:
        yield from turned(Connection(address, camera.transport, stop).frames(), camera.turn_deg)
    finally:
        timer.cancel()
