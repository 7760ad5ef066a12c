"""What an address names, and how to open it with the least delay."""

import os
import re
import sys
from urllib.parse import urlsplit

import av
from av.container import InputContainer
from av.device import enumerate_input_devices

from floorwatch_common.addresses import readings, redact, split_credentials
from floorwatch_common.errors import UserError
from floorwatch_common.pixels import CODEC_OPTIONS
from floorwatch_ingest.clock import now_s
from floorwatch_ingest.recording import Recording

# Together under 10 s, for a camera that answers and then sends nothing.
OPEN_TIMEOUT_S, READ_TIMEOUT_S = 5.0, 4.0
TRANSPORTS = ("tcp", "udp")

_DEVICE = re.compile(r"[0-9]+|/dev/video[0-9]+|/dev/v4l/.+")
_URL = re.compile(r"([A-Za-z][\w+.-]+)://")
_PROMPT = {"analyzeduration": "100000", "fpsprobesize": "0", "fflags": "-genpts"}
_RTSP = {
    "protocol_whitelist": "rtp,udp,tcp,tls",
    "allowed_media_types": "video",
    "probesize": "32",  # The session description has said it all.
    "buffer_size": "4194304",  # Over UDP, a key frame arrives all at once.
}
_HTTP = {
    "protocol_whitelist": "http,https,tcp,tls,crypto",
    "http_proxy": "",  # Pictures and passwords go to the camera, whatever the environment says.
    "live_start_index": "-1",
}
_SCHEMES = {"rtsp": _RTSP, "rtsps": _RTSP, "http": _HTTP, "https": _HTTP}


def is_file(address: str) -> bool:
    return not _URL.match(address) and not _DEVICE.fullmatch(address)


def check_source(address: str) -> None:
    """Raise UserError for what can never work. A camera that is merely absent may yet appear."""
    if url := _URL.match(address):
        _check_url(address, url[1].lower())
    elif redact(address) != address and not os.path.lexists(address):  # A mistyped URL.
        raise UserError(f"{redact(address)}: no such file; a camera's address begins rtsp://")
    elif is_file(address):
        with Recording(address, camera_id=""):
            pass


def connect(address: str, transport: str) -> InputContainer:
    """Open a stream or a device. The errors are FFmpeg's, and hold the address: never show one."""
    if not (url := _URL.match(address)):
        return _open(*_device(address))
    scheme = url[1].lower()
    options = _SCHEMES[scheme] | {"rtsp_transport": transport}
    *likelier, last = readings(scheme + address[len(scheme) :])
    for reading in likelier:
        try:
            return _open(reading, None, options)
        except av.HTTPUnauthorizedError:
            continue
    return _open(last, None, options)


def _check_url(address: str, scheme: str) -> None:
    if scheme not in _SCHEMES:
        known = ", ".join(f"{each}://" for each in _SCHEMES)
        raise UserError(f"{redact(address)}: unknown kind of address; use {known} or a file")
    try:
        parts = urlsplit(split_credentials(address)[0])
        usable = parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise UserError(f"this {scheme}:// address needs a host, and a port of 1 to 65535 if any")


def _device(address: str) -> tuple[str, str, dict[str, str]]:
    platform = str(sys.platform)  # As a plain string, so that mypy checks every branch.
    if platform == "darwin":
        return f"{address}:none", "avfoundation", {"framerate": "30"}
    if platform == "win32":
        cameras = [each for each in enumerate_input_devices("dshow") if "video" in each.media_types]
        names = {str(index): camera.name for index, camera in enumerate(cameras)}
        return f"video={names.get(address, address)}", "dshow", {}
    return f"/dev/video{address}" if address.isdigit() else address, "v4l2", {}


def _open(target: str, demuxer: str | None, options: dict[str, str]) -> InputContainer:
    deadline_s = now_s() + OPEN_TIMEOUT_S
    try:
        return av.open(
            target,
            "r",
            format=demuxer,
            options=CODEC_OPTIONS,
            container_options=_PROMPT | options,
            metadata_errors="ignore",
            timeout=(OPEN_TIMEOUT_S, READ_TIMEOUT_S),
        )
    except av.InvalidDataError:
        if now_s() >= deadline_s:  # RTSP calls silence an invalid answer.
            raise TimeoutError from None
        raise
