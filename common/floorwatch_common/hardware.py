"""Decodes video on the device that FLOORWATCH_DECODER names, where PyAV can."""

import logging
import os
from functools import cache
from typing import cast

import av
from av.codec.hwaccel import HWAccel, hwdevices_available

VARIABLE = "FLOORWATCH_DECODER"

log = logging.getLogger(__name__)


def decoding_context(codec: str) -> av.VideoCodecContext:
    """The processor takes what the device cannot: a camera is watched either way."""
    if wanted := os.environ.get(VARIABLE, "").strip():
        kind, _, device = wanted.partition(":")
        try:
            return _context(codec, HWAccel(kind.lower(), device or None))
        except (av.FFmpegError, ValueError) as error:
            _warn_once(wanted, str(getattr(error, "strerror", error)))
    return _context(codec, None)


def _context(codec: str, device: HWAccel | None) -> av.VideoCodecContext:
    return cast(av.VideoCodecContext, av.CodecContext.create(codec, "r", hwaccel=device))


@cache
def _warn_once(wanted: str, cause: str) -> None:
    known = ", ".join(hwdevices_available())
    log.warning(
        "cannot decode on %s (%s), so the processor does; this PyAV has %s", wanted, cause, known
    )
