"""Where live frames come from."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from floorwatch import terminal
from floorwatch_common.errors import UserError
from floorwatch_common.names import camera_id_of, unique
from floorwatch_common.settings import NOT_KEPT
from floorwatch_common.site import Camera
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_ingest.live import check_source, watch
from floorwatch_ingest.sources import is_file


@dataclass(frozen=True)
class Feed:
    send: Callable[[Callable[[Frame], None], threading.Event], None]  # Until it ends or is stopped.
    plays: bool  # It has a beginning, which must not pass while the models load.


def cameras_of(sources: Sequence[str], taken: Sequence[Camera] = ()) -> list[Camera]:
    if not all(source.strip() for source in sources):
        raise UserError("a source is empty; give a camera's address, a USB device or a video file")
    ids = unique([camera_id_of(source) for source in sources], [camera.id for camera in taken])
    return [Camera(id=id_, source=source) for id_, source in zip(ids, sources, strict=True)]


def feed_of(camera: Camera) -> Feed:
    """Raises UserError for a camera that can never work."""
    address = camera.address()
    check_source(address)
    send = partial(watch, camera.id, address, transport=camera.transport, turn_deg=camera.turn_deg)
    return Feed(send, plays=is_file(address))


def is_hopeless(cameras: Sequence[Camera]) -> bool:
    """Whether there are cameras and none can ever work. If so, it reports each."""
    errors = []
    for camera in cameras:
        try:
            feed_of(camera)
        except UserError as error:
            errors.append(error)
            if str(error) != NOT_KEPT:  # The database may have that password.
                continue
        return False
    for each in errors:
        terminal.complain(each)
    return bool(errors)
