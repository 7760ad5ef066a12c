"""A video file, read as a camera's frames."""

import io
import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import Self

import av
from av.container import InputContainer

from floorwatch_common.addresses import redact
from floorwatch_common.decoder import Decoder
from floorwatch_common.errors import UserError
from floorwatch_common.pixels import CODEC_OPTIONS, SIZE_LIMIT
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_ingest.packets import Packets, demuxed, is_bare_pictures, stamped, turned, video_of
from floorwatch_ingest.timeline import timed

DEFAULT_FPS = 25.0
MAX_PICTURES_IN_A_PHOTO = 4  # Phones add previews and depth maps to a JPEG.
MAX_SHORTFALL_S = 0.5  # A file that ends this much before its header says is whole.
# A longer gap is a jump of the clock. Formats made for broadcast jump more readily than they pause.
MAX_GAP_S, MAX_BROADCAST_GAP_S = 60.0, 10.0

_BROADCAST = ("mpegts", "mpeg")
_STATES_ITS_LENGTH = ("mov,", "matroska,", "avi", "flv")
# With no protocol allowed, a playlist can open neither the network nor another file.
_OPTIONS = {"protocol_whitelist": "none", "fflags": "-genpts"}


class _Reader(io.BufferedReader):
    def seek(self, offset: int, whence: int = 0, /) -> int:
        """A damaged index points anywhere. PyAV would print an error, or raise it later."""
        try:
            return super().seek(offset, whence)
        except OSError:
            return -1


class Recording:
    """An open video file. Raises UserError, naming the file, if it holds no video."""

    def __init__(self, path: str | os.PathLike[str], camera_id: str, turn_deg: int = 0) -> None:
        self._name = os.fspath(path)
        self._camera_id = camera_id
        self._read_to_s = 0.0
        self._damaged = False
        with ExitStack() as opened:
            self._container = self._open(opened)
            self._stream = self._video()
            self.fps = float(self._stream.guessed_rate or self._stream.average_rate or DEFAULT_FPS)
            self.duration_s = self._duration_s()
            self._frames = turned(self._moving_frames(), turn_deg)
            self._opened = opened.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def frames(self) -> Iterator[Frame]:
        """Every frame, once, then an `end` frame; after that, UserError if the file broke off."""
        time_s, decoder, decodes = 0.0, Decoder(), False
        for frame in self._frames:
            decodes = decodes or bool(decoder.decode(frame))
            frame.camera_id, time_s = self._camera_id, frame.time_s
            yield frame
        yield Frame(camera_id=self._camera_id, time_s=time_s, end=True)
        if not decodes and not decoder.decode(Frame(end=True)):
            cause = "the file is damaged or encrypted: no picture can be decoded"
            is_sized = self._stream.codec_context.width  # FFmpeg forgets a size that it refuses.
            raise self._error(cause if is_sized else f"{cause}, or they are over {SIZE_LIMIT}")
        if self._broke_off():
            raise self._error(f"the file is cut short or damaged: it breaks off at {time_s:.1f} s")

    def _open(self, opened: ExitStack) -> InputContainer:
        try:
            self._check_is_a_file()
            file = opened.enter_context(Path(self._name).open("rb", buffering=0))  # noqa: SIM115
        except OSError as error:
            raise self._error(str(error.strerror).lower()) from None
        # FFmpeg never sees the name, so cannot take it for a protocol or a pattern.
        nameless = opened.enter_context(_Reader(io.FileIO(file.fileno(), closefd=False)))
        try:
            container = av.open(
                nameless,
                "r",
                options=CODEC_OPTIONS,
                container_options=_OPTIONS,
                metadata_errors="ignore",
            )
        except (av.FFmpegError, OSError):
            raise self._error("not a video, or cut short before its first frame") from None
        return opened.enter_context(container)

    def _check_is_a_file(self) -> None:
        status = Path(self._name).stat()
        if stat.S_ISDIR(status.st_mode):
            raise self._error("this is a folder, not a video file")
        if not stat.S_ISREG(status.st_mode):
            raise self._error("this is a device or a pipe, not a video file")
        if not status.st_size:
            raise self._error("the file is empty")

    def _video(self) -> av.VideoStream:
        try:
            if stream := video_of(self._container):
                return stream
        except UserError as error:
            raise self._error(str(error)) from None
        if self._container.streams.audio:
            raise self._error("the file has sound but no video that can be decoded")
        raise self._error("the file has no video that can be decoded")

    def _duration_s(self) -> float | None:
        if self._stream.duration and self._stream.time_base:
            return float(self._stream.duration * self._stream.time_base)
        return self._container.duration / av.time_base if self._container.duration else None

    def _moving_frames(self) -> Iterator[Frame]:
        broadcast = self._container.format.name in _BROADCAST
        max_gap_s = max(MAX_BROADCAST_GAP_S if broadcast else MAX_GAP_S, 4 / self.fps)
        frames = timed(stamped(self._stream, self._packets()), 1 / self.fps, max_gap_s)
        max_still = MAX_PICTURES_IN_A_PHOTO if is_bare_pictures(self._container) else 1
        first = list(islice(frames, max_still + 1))
        if len(first) > max_still:
            return chain(first, frames)
        if not first or self._broke_off():
            raise self._error("the file is cut short or damaged before its first whole frame")
        raise self._error("this is a still picture, not a video")

    def _packets(self) -> Packets:
        try:
            for packet in demuxed(self._container):
                if (start := packet.dts if packet.pts is None else packet.pts) is not None:
                    end_s = float((start + (packet.duration or 0)) * packet.time_base)
                    self._read_to_s = max(self._read_to_s, end_s)
                if packet.stream_index == self._stream.index:
                    self._damaged = packet.is_corrupt if packet.size else self._damaged
                    yield packet
        except (av.FFmpegError, OSError):
            self._damaged = True

    def _broke_off(self) -> bool:
        if not self._container.format.name.startswith(_STATES_ITS_LENGTH):
            return self._damaged
        stated_s = (self._container.duration or 0) / av.time_base
        if self._container.format.name == "avi":  # FFmpeg shortens its duration to fit the file.
            stated_s = float(self._stream.frames * (self._stream.time_base or 0))
        return self._damaged or stated_s - self._read_to_s > MAX_SHORTFALL_S + 1 / self.fps

    def _error(self, cause: str) -> UserError:
        name = self._name if os.path.lexists(self._name) else redact(self._name)  # Perhaps a URL.
        return UserError(f"{name if name.isprintable() else repr(name)}: {cause}")
