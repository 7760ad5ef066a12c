"""Starts and stops each camera, and its analysis, as the site's settings and schedules say."""

import math
import threading
from collections.abc import Callable, Collection
from functools import partial

from floorwatch import terminal
from floorwatch.feeds import Feed
from floorwatch.probe import probe
from floorwatch.tasks import Stage, Task
from floorwatch_common.bus import Bus, Inbox
from floorwatch_common.errors import UserError
from floorwatch_common.site import Camera, Site
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_common.v1.health_pb2 import Signal
from floorwatch_common.v1.site_pb2 import SiteDocument
from floorwatch_common.v1.teaching_pb2 import Tuition
from floorwatch_ingest.clock import now_s

HANG_UP_S = 1.0  # A camera that is still not answering by then is left to the system.
DROPPING_FOR_S = 15.0  # Since pictures were last dropped.
UP_FOR_S = 3.0  # Since the last frame.
SAY_AGAIN_S = 5.0
ASK_WHY_AFTER_S, ASK_AGAIN_S = 3.0, 60.0

FeedOf = Callable[[Camera], Feed]
Analyse = Callable[[str, Inbox], Stage]


class Line:
    """One camera's connection, and the analysis of its frames."""

    def __init__(self, camera: Camera, feed_of: FeedOf, bus: Bus) -> None:
        self.camera, self._bus = camera, bus
        self.inbox = Inbox(f"detector {camera.id}")
        self.stage: Stage | None = None
        self.task: Task | None = None
        self.cause = ""  # Why there are no pictures, once that is known.
        self._hang_up, self._begun = threading.Event(), False
        self._ask_s = now_s() + ASK_WHY_AFTER_S
        self._frame_s = self._said_s = -math.inf
        self._said = Signal()
        try:
            feed = feed_of(camera)
        except UserError as error:
            self.cause = str(error)
            return
        bus.subscribe(self.inbox, [Frame, SiteDocument, Tuition], camera.id)
        work = partial(feed.send, self._publish, self._hang_up)
        self.task, self._plays = Task(f"camera {camera.id}", work, self._hang_up), feed.plays
        if not feed.plays:
            self.task.start()

    @property
    def has_ended(self) -> bool:
        return self.task is not None and self._begun and not self.task.is_alive()

    def attend(self, analyse: Analyse) -> None:
        """The first call begins the analysis. Later ones find out why a camera is silent."""
        if not self._begun:
            self._begin(analyse)
            self._begun = True
        elif self.has_ended:
            self.cause = "the recording has ended"
        elif self.task and not self._plays and now_s() > self._ask_s:
            self._ask_s = now_s() + ASK_AGAIN_S
            threading.Thread(target=self._ask_why, args=(self._ask_s,), daemon=True).start()

    def report(self) -> None:
        """Tell the health service how the connection is."""
        signal = Signal(
            camera_id=self.camera.id,
            up=now_s() - self._frame_s < UP_FOR_S,
            cause=self.cause,
            ended=self.has_ended,
            dropping=now_s() - self.inbox.dropped_s < DROPPING_FOR_S,
        )
        if signal != self._said or now_s() - self._said_s >= SAY_AGAIN_S:
            self._said, self._said_s = signal, now_s()
            self._bus.publish(signal)

    def hang_up(self) -> None:
        self._hang_up.set()
        self._bus.unsubscribe(self.inbox)
        self.inbox.close(keep_frames=False)

    def _begin(self, analyse: Analyse) -> None:
        if not self.task:
            terminal.complain(f"camera {self.camera.id}: {self.cause}")
            return
        self.stage = analyse(self.camera.id, self.inbox)
        self.stage.start()
        if self._plays:
            self.task.start()

    def _publish(self, frame: Frame) -> None:
        if not self._hang_up.is_set():
            self._frame_s = now_s()
            self.cause, self._ask_s = "", self._frame_s + ASK_WHY_AFTER_S
            self._bus.publish(frame)

    def _ask_why(self, asked_for_s: float) -> None:
        cause = probe(self.camera)["cause"]
        if self._ask_s == asked_for_s:  # No frame has come meanwhile.
            self.cause = cause or ""


class Cameras:
    def __init__(self, bus: Bus, feed_of: FeedOf) -> None:
        self._bus, self._feed_of = bus, feed_of
        self._lines: dict[str, Line] = {}  # Replaced, never changed: other threads read it.
        self._leaving: list[Stage] = []  # Exiting with one still inside a network would abort.

    def follow(self, site: Site, analyse: Analyse | None, busy: Collection[str] = ()) -> None:
        """With no way to `analyse` yet, only connect. A `busy` camera outstays its schedule."""
        wanted = {
            camera.id: camera
            for camera in site.cameras
            if site.watches(camera, now_s()) or (camera.enabled and camera.id in busy)
        }
        kept = {}
        for camera_id, line in self._lines.items():
            if camera_id in wanted and _connection(wanted[camera_id]) == _connection(line.camera):
                kept[camera_id] = line
            else:
                line.hang_up()
                self._leaving += [line.stage] if line.stage else []
        self._leaving = list(filter(Stage.is_alive, self._leaving))
        self._lines = {
            camera_id: kept.get(camera_id) or Line(camera, self._feed_of, self._bus)
            for camera_id, camera in wanted.items()
        }
        if analyse:
            for line in self._lines.values():
                line.attend(analyse)
                line.report()

    def trouble_of(self, camera_id: str) -> str:
        return line.cause if (line := self._lines.get(camera_id)) else ""

    def any_unusable(self) -> bool:
        return any(line.task is None for line in self._lines.values())

    def healthy(self) -> bool:
        tasks = [task for line in self._lines.values() for task in (line.task, line.stage) if task]
        return not self.any_unusable() and all(task.healthy for task in tasks)

    def have_ended(self, site: Site) -> bool:
        """Whether they were all recordings, and have been played."""
        working = [line for line in self._lines.values() if line.task]
        none_waits = all(camera.id in self._lines for camera in site.cameras if camera.enabled)
        return bool(working) and none_waits and all(line.has_ended for line in working)

    def hang_up(self) -> None:
        for line in self._lines.values():
            line.hang_up()

    def finish(self) -> None:
        """Wait for the analysis of the frames that are left."""
        for stage in filter(None, [*self._leaving, *(each.stage for each in self._lines.values())]):
            stage.finish()

    def close(self) -> None:
        self.hang_up()
        deadline_s = now_s() + HANG_UP_S
        for line in self._lines.values():
            if line.task and line.task.is_alive():
                line.task.join(deadline_s - now_s())


def _connection(camera: Camera) -> tuple[object, ...]:
    """Zones, masks and places change without a break in the watch."""
    return camera.source, camera.username, camera.password, camera.transport, camera.turn_deg
