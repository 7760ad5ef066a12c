"""Tries a camera once, and says in plain words what is wrong with it."""

import time
from contextlib import suppress
from typing import Any

import av
from av.container import InputContainer

from floorwatch_common.errors import UserError
from floorwatch_common.site import Camera
from floorwatch_ingest.live import MAX_STILL_BYTES
from floorwatch_ingest.packets import demuxed, is_bare_pictures, video_of
from floorwatch_ingest.sources import check_source, connect, is_file
from floorwatch_ingest.status import cause_of

PATIENCE_S = 6.0


def probe(camera: Camera) -> dict[str, Any]:
    try:
        check_source(address := camera.address())
        opened = av.open(address) if is_file(address) else connect(address, camera.transport)
        with opened as container:
            return {"ok": True, "cause": None} | _video(container)
    except UserError as error:
        return {"ok": False, "cause": str(error)}
    except (av.FFmpegError, OSError, EOFError, ValueError) as error:
        return {"ok": False, "cause": cause_of(error)}


def _video(container: InputContainer) -> dict[str, Any]:
    if not (stream := video_of(container)):
        raise UserError("it offers no video that can be decoded")
    if is_bare_pictures(container) and 0 < (container.size or 0) < MAX_STILL_BYTES:
        raise UserError("this address gives a still picture; use the camera's stream")
    deadline_s = time.monotonic() + PATIENCE_S
    while time.monotonic() < deadline_s:
        with suppress(BlockingIOError, av.InvalidDataError):  # None yet, or joined midway.
            if (packet := next(demuxed(container), None)) is None:
                raise EOFError
            if packet.stream is stream and (pictures := stream.decode(packet)):
                size = {"width": pictures[0].width, "height": pictures[0].height}
                return {"codec": stream.codec_context.name, **size}
    raise UserError(f"no picture came in {PATIENCE_S:g} s; set it to send a key frame every 2 s")
