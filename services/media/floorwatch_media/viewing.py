"""What one viewer of a live camera is sent, whichever way it travels."""

import asyncio
import json
from collections.abc import AsyncIterator
from concurrent.futures import Executor
from typing import Any

from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_common.v1.track_pb2 import BEHAVIOUR_UP, Behaviour, People, Person
from floorwatch_media.footage import Recent
from floorwatch_media.h264 import sps_of
from floorwatch_media.mp4 import MIN_STEP_S, Fragmenter, size_of
from floorwatch_media.showing import MAX_CATCH_UP_FRAMES, Showing

POLL_S = 0.02
CATCH_UP_S = (
    MAX_CATCH_UP_FRAMES * MIN_STEP_S
)  # The frames since the last key frame are put in this.


class Viewing:
    """Frames from the last key frame on, and overlays as JSON. `workers` do whatever takes time."""

    def __init__(self, recent: Recent, workers: Executor) -> None:
        self._recent, self._workers = recent, workers

    def origin_s(self) -> float:
        """Time zero for a video that starts now, so that it is at the present at once."""
        return self._recent.replay.newest_s - CATCH_UP_S

    async def items(self) -> AsyncIterator[Frame | str]:
        replay, run = self._recent.replay, asyncio.get_running_loop().run_in_executor
        stale = replay.reel.newest  # The last picture of a dead camera must not pass for live.
        while replay.reel.newest is stale:
            await asyncio.sleep(POLL_S)
        overlaid_s, caught_up_with = replay.newest_s - 1, None
        showing = await run(self._workers, Showing, self._recent, replay.newest_s, True)
        while True:
            for step in self._recent.steps_after(overlaid_s):
                overlaid_s = step.time_s
                yield _overlay(step)
            if (newest := replay.reel.newest) is caught_up_with:
                await asyncio.sleep(POLL_S)
            elif frame := await run(self._workers, showing.next):
                caught_up_with = newest if newest and frame.time_s >= newest.time_s else None
                yield frame
            else:
                caught_up_with = newest

    async def fragments(self) -> AsyncIterator[bytes | str]:
        """The same as MP4 for Media Source Extensions, which starts anew if the format changes."""
        fragmenter, sps = None, None
        async for item in self.items():
            if isinstance(item, str):
                yield item
                continue
            if item.key and sps_of(item) != sps:
                run = asyncio.get_running_loop().run_in_executor
                fragmenter, sps = None, None
                if size_wh := await run(self._workers, size_of, item):
                    origin_s, sps = max(self.origin_s(), item.time_s), sps_of(item)
                    fragmenter = Fragmenter(size_wh, origin_s, fragment_s=MIN_STEP_S / 2)
                    mime = f'video/mp4; codecs="avc1.{sps[1:4].hex()}"'
                    yield json.dumps({"type": "start", "mime": mime, "origin_s": origin_s})
            if fragmenter and (data := fragmenter.add(item)):
                yield data


def _overlay(step: People) -> str:
    people = [_figure(person) for person in step.people]
    return json.dumps({"type": "overlay", "time_s": step.time_s, "people": people})


def _figure(person: Person) -> dict[str, Any]:
    behaviours = {item.behaviour for item in person.evidence} - {BEHAVIOUR_UP}
    names = [Behaviour.Name(each).removeprefix("BEHAVIOUR_").lower() for each in sorted(behaviours)]
    view = person.views[0]
    xyxy, xyv = ([round(value, 4) for value in column] for column in (view.xyxy, view.xyv))
    return {"id": person.id, "xyxy": xyxy, "xyv": xyv, "behaviours": names}
