"""Starts a live watch, reports on it, and stops it."""

import math
import os
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Self

import platformdirs

from floorwatch import terminal
from floorwatch.cores import threads_each, usable_cores
from floorwatch.feeds import Feed
from floorwatch.tasks import Stage, Task
from floorwatch_common.bus import Bus, Inbox
from floorwatch_common.runner import TICK_S
from floorwatch_common.site import Site
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_common.v1.incident_pb2 import Incident
from floorwatch_detector.cache import fetch
from floorwatch_detector.models import Models

HANG_UP_S = 1.0  # A camera that is still not answering by then is left to the system.


def data_dir() -> Path:
    named = os.environ.get("FLOORWATCH_DATA_DIR")
    return Path(named).expanduser() if named else platformdirs.user_data_path("floorwatch")


class Watch:
    """A context manager. Once it is entered, the cameras are being watched and the API is up."""

    def __init__(self, site: Site, feeds: Sequence[Feed], folder: Path, port: int) -> None:
        self._site, self._folder, self._port = site, folder, port
        self._bus = bus = Bus()
        self._changes = bus.subscribe(Inbox("standard output", lossy=True), [Incident])
        self._pictures = bus.subscribe(Inbox("snapshots", lossy=True), [Frame])
        self._frames = {
            feed.camera_id: bus.subscribe(
                Inbox(f"detector {feed.camera_id}"), [Frame], feed.camera_id
            )
            for feed in feeds
        }
        self._hang_up = threading.Event()
        self._feeds = {feed: self._task(feed) for feed in feeds}
        self._stages: list[Stage] = []

    def __enter__(self) -> Self:
        with ExitStack() as opened:
            opened.callback(self._stop_feeds)
            self._start(opened)
            self._opened = opened.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        with self._opened:
            self.stop()

    def healthy(self) -> bool:
        """Every camera of the site is being watched, and nothing has failed lately."""
        watching = bool(self._stages) and len(self._feeds) == len(self._site.cameras)
        return watching and all(task.healthy for task in [*self._feeds.values(), *self._stages])

    def changes(self, duration_s: float | None = None) -> Iterator[Incident]:
        """Each change of an incident, until the time is up, the sources end or it is stopped."""
        deadline_s = time.monotonic() + (math.inf if duration_s is None else duration_s)
        while not self._changes.finished:
            if time.monotonic() >= deadline_s:
                self.stop()
            elif not any(task.is_alive() for task in self._feeds.values()):
                self._finish()
            if isinstance(change := self._changes.get(TICK_S), Incident):
                yield change

    def stop(self) -> None:
        """Analyse no more pictures. What has been seen already is still graded and stored."""
        self._hang_up.set()
        for inbox in self._frames.values():
            inbox.close(keep_frames=False)
        self._finish()

    def _finish(self) -> None:
        for stage in self._stages:
            stage.finish()
        self._changes.close()

    def _task(self, feed: Feed) -> Task:
        work = partial(feed.send, self._bus.publish, self._hang_up)
        return Task(f"camera {feed.camera_id}", work, self._hang_up)

    def _start(self, opened: ExitStack) -> None:
        """Networks compile and cameras connect while the slow imports go on."""
        streams = min(len(self._feeds), usable_cores())
        load = partial(Models, fetch(), self._site.detector, threads_each(streams), streams)
        with ThreadPoolExecutor(1) as loader:
            models = loader.submit(load)
            self._start_feeds(plays=False)

            from floorwatch.pipeline import stages
            from floorwatch_alerts.desk import Desk

            self.desk = opened.enter_context(
                Desk(self._folder, self._site, self._port, self.healthy)
            )
        self._stages = stages(
            self._site, self._bus, self._frames, self._pictures, models.result(), self.desk
        )
        for stage in self._stages:
            stage.start()
        self._bus.publish(self.desk.site_document)
        self._start_feeds(plays=True)

    def _start_feeds(self, plays: bool) -> None:
        for feed, task in self._feeds.items():
            if feed.plays == plays:
                task.start()

    def _stop_feeds(self) -> None:
        self._hang_up.set()
        deadline_s = time.monotonic() + HANG_UP_S
        for task in filter(Task.is_alive, self._feeds.values()):
            task.join(deadline_s - time.monotonic())


def report(watch: Watch, duration_s: float | None, as_json: bool) -> None:
    """Print each change until the watch is over. Ctrl-C is one way to end it."""
    from floorwatch_alerts import json

    token = watch.desk.token_path or "FLOORWATCH_TOKEN"
    terminal.err.print(f"Watching. The API is at {watch.desk.url}; its token is in {token}")
    show = terminal.print_json if as_json else terminal.print_change
    try:
        for change in watch.changes(duration_s):
            show(json.as_json(change))
    except KeyboardInterrupt:
        for change in watch.changes(duration_s=0):
            show(json.as_json(change))
