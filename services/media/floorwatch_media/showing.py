"""A camera's frames as anyone may see them: masked, and in H.264 that browsers play."""

from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_media.footage import Recent
from floorwatch_media.h264 import Passing
from floorwatch_media.transcoding import Frames

MAX_CATCH_UP_FRAMES = 150  # A live viewer is sent no more than this to reach the present.


class Showing:
    """The camera's own frames where that is possible, and transcoded ones where it is not.

    It changes over by itself, from the next frame on, when a mask is drawn or the stream changes.
    It then starts again at a key frame, so a few frames may come twice.
    """

    def __init__(self, recent: Recent, since_s: float, live: bool = False) -> None:
        self._recent, self._live = recent, live
        self.reached_s = since_s
        self.masks = recent.masks  # Those painted on the latest frame.
        self._must_transcode = False
        self._open()

    def next(self) -> Frame | None:
        """None when it has caught up. It never waits for the camera."""
        if self.masks != self._recent.masks or self._can_stop_bridging():
            self._open()
        if not (frame := self._frames.next()):
            return None
        if not (repacked := self._passing.repacked(frame)):
            self._must_transcode = True
            self._open()
            return self.next()
        self.reached_s = repacked.time_s
        return repacked

    def _open(self) -> None:
        recent, since_s = self._recent, self.reached_s
        self.masks, self._passing = recent.masks, Passing()
        key = recent.replay.reel.key_for(since_s)
        ahead = [] if key is None else recent.replay.reel.since(key)
        passes = not (self.masks or self._must_transcode) and all(map(Passing().repacked, ahead))
        bridges = passes and self._live and len(ahead) > MAX_CATCH_UP_FRAMES
        self._bridged_key = ahead[0] if bridges else None
        self._frames: Frames = (
            recent.replay.since(since_s, self._live)
            if passes and not bridges
            else recent.transcoded(since_s, self.masks, self._live)
        )

    def _can_stop_bridging(self) -> bool:
        """A viewer who joined long after a key frame gets transcoded frames until the next."""
        key = self._recent.replay.reel.newest_key
        if not self._bridged_key or not key or key is self._bridged_key:
            return False
        return key.time_s <= self.reached_s
