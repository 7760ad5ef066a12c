"""Videos that are made from a clip on request: its summary, and a copy with newer masks."""

import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from hashlib import sha256
from io import BufferedIOBase
from pathlib import Path
from threading import Event, Lock

import av
import numpy as np

from floorwatch_common.decoder import Decoded, Decoder
from floorwatch_common.geometry import Picture
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_common.v1.media_pb2 import Annotations
from floorwatch_media.library import Library
from floorwatch_media.masks import Masks, Privacy, discreet, painted
from floorwatch_media.overlay import Overlay
from floorwatch_media.shelf import ANNOTATIONS, Clip, StorageError
from floorwatch_media.transcoding import MAX_SIDE
from floorwatch_media.writer import VideoWriter

SUMMARY_SIDE = 800  # Of each half.
SUMMARY_STEP_S = 0.075  # Every other picture at 25 a second.
GROWTH_S = 30.0  # A growing clip is rendered again when it has grown by about this much.
MAX_KEPT = 16

Pictures = Iterator[tuple[Picture, float]]
Render = Callable[[Clip, Masks], Pictures]


class Renders:
    """The last few are kept in `folder`. Those who ask for the same one wait for it together."""

    def __init__(self, folder: Path, library: Library, privacy: Privacy) -> None:
        self._folder, self._library, self._privacy = folder, library, privacy
        self._kept: dict[tuple[str, str], Future[Path]] = {}  # By incident and file name.
        self._workers = ThreadPoolExecutor(2, "render")
        self._lock, self._closing = Lock(), Event()
        shutil.rmtree(folder, ignore_errors=True)

    def summary(self, clip: Clip) -> Future[Path]:
        """The picture, beside the same picture with skeletons, trails and labels."""
        return self._rendered(clip, self._side_by_side)

    def masked_anew(self, clip: Clip) -> Future[Path] | None:
        """None if the stored clip has all the masks in force. It is never changed."""
        is_masked = self._privacy.masks(clip.camera_id) <= clip.masks
        return None if is_masked else self._rendered(clip, self._masked)

    def forget(self, incident_id: str) -> None:
        with self._lock:
            for key in [key for key in self._kept if key[0] == incident_id]:
                self._discard(key)

    def close(self) -> None:
        self._closing.set()
        self._workers.shutdown(cancel_futures=True)
        shutil.rmtree(self._folder, ignore_errors=True)

    def _rendered(self, clip: Clip, render: Render) -> Future[Path]:
        masks = self._privacy.masks(clip.camera_id)
        extent = clip.sha256 or clip.duration_s // GROWTH_S
        recipe = render.__name__, clip.incident_id, clip.name, extent, sorted(masks)
        key = clip.incident_id, f"{sha256(repr(recipe).encode()).hexdigest()}.mp4"
        with self._lock:
            job = self._kept.pop(key, None)
            if not job or (job.done() and job.exception()):
                job = self._workers.submit(self._write, self._folder / key[1], render(clip, masks))
            self._kept[key] = job
            for old in [old for old in list(self._kept)[:-MAX_KEPT] if self._kept[old].done()]:
                self._discard(old)
        return job

    def _discard(self, key: tuple[str, str]) -> None:
        path = self._folder / key[1]
        self._kept.pop(key).add_done_callback(lambda _: path.unlink(missing_ok=True))

    def _write(self, path: Path, pictures: Pictures) -> Path:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        with VideoWriter(path, fps=25) as writer:
            for picture, time_s in pictures:
                if self._closing.is_set():
                    raise StorageError("floorwatch is stopping")
                writer.write(picture, time_s)
        return path

    def _masked(self, clip: Clip, masks: Masks) -> Pictures:
        with self._library.open(clip) as video:
            for decoded in decoded_clip(video):
                yield painted(decoded.bgr(MAX_SIDE), masks), decoded.time_s

    def _side_by_side(self, clip: Clip, masks: Masks) -> Pictures:
        with self._library.open(clip, ANNOTATIONS) as file:
            annotations = Annotations.FromString(file.read(clip.annotations_bytes))
        overlay, shown_s = Overlay(), -SUMMARY_STEP_S
        steps, revisions = list(annotations.steps)[::-1], list(annotations.revisions)[::-1]
        with self._library.open(clip) as video:
            for decoded in decoded_clip(video):
                if decoded.time_s - shown_s < SUMMARY_STEP_S:
                    continue
                shown_s, now_s = decoded.time_s, clip.start_s + decoded.time_s
                while steps and steps[-1].time_s <= now_s:
                    overlay.see(discreet(steps.pop(), masks))
                while revisions and revisions[-1].updated_s <= now_s:
                    overlay.note(revisions.pop())
                picture = painted(decoded.bgr(SUMMARY_SIDE), masks)
                yield np.hstack([picture, overlay.draw(picture, now_s)]), shown_s


def decoded_clip(video: BufferedIOBase) -> Iterator[Decoded]:
    decoder = Decoder()
    try:
        with av.open(video, "r", format="mp4") as container:
            stream = container.streams.video[0]
            for packet in container.demux(stream):
                frame = Frame(data=bytes(packet), codec="h264", end=not packet.size)
                frame.time_s = float((packet.pts or 0) * (stream.time_base or 0))
                frame.key, frame.extradata = (
                    packet.is_keyframe,
                    stream.codec_context.extradata or b"",
                )
                yield from decoder.decode(frame)
    except av.FFmpegError as error:
        raise StorageError(f"the stored clip is damaged: {error.strerror}") from None
