"""A camera's last moments, unmasked and still encoded. Keeping them takes no decoding."""

from floorwatch_common.decoder import Decoded, Decoder
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_media.reel import KEEP_S, Cursor, Reel
from floorwatch_media.transcoding import Frames, Transcoded, Transcoding


class Replay:
    """One thread adds frames; any may read.

    When key frames are too far apart for the reel, its oldest frames go into a decoder, which then
    stands in for their key frame. Readers get its pictures encoded anew, with key frames.
    """

    def __init__(self) -> None:
        self.reel = Reel()
        self._stand_in: tuple[Transcoding, Cursor] | None = None

    @property
    def newest_s(self) -> float:
        return newest.time_s if (newest := self.reel.newest) else 0.0

    def add(self, frame: Frame) -> None:
        self.reel.add(frame)
        if self._stand_in and self.reel.key_for(0) is not None:
            self._stand_in = None
        while self.reel.overflows:
            self._decode_oldest()
            self.reel.drop_oldest()

    def clear(self) -> None:
        self._stand_in = None
        self.reel.clear()

    def since(self, time_s: float, live: bool = False) -> Frames:
        """From the key frame before that time, or the oldest that is kept, and on as they come."""
        key, stand_in = self.reel.key_for(time_s), self._stand_in
        if key is not None or not stand_in:
            return Cursor(self.reel, key, live)
        transcoding = stand_in[0]
        with transcoding.lock:
            transcoding.since_s = min(transcoding.since_s, self.newest_s - KEEP_S)
        return Transcoded(transcoding, time_s, live)

    def at(self, time_s: float) -> Decoded | None:
        """The picture of that time or, failing that, the nearest that is still kept."""
        decoder, frames, last = Decoder(), self.since(time_s), None
        while frame := frames.next():
            for decoded in decoder.decode(frame):
                if decoded.time_s > time_s:
                    return last or decoded
                last = decoded
        held = decoder.decode(Frame(end=True))
        return next((each for each in reversed(held) if each.time_s <= time_s), last)

    def _decode_oldest(self) -> None:
        if not self._stand_in:
            cursor = Cursor(self.reel, self.reel.first)
            self._stand_in = Transcoding(cursor, since_s=0), cursor
        transcoding, cursor = self._stand_in
        with transcoding.lock:
            if cursor.number <= self.reel.first:
                transcoding.rest()
                transcoding.advance()
