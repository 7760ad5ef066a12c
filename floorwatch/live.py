"""Starts a live watch, reports on it, and stops it."""

import gc
import math
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from floorwatch import terminal
from floorwatch.cameras import Analyse, Cameras, FeedOf
from floorwatch.cores import MAX_THREADS, threads_each, usable_cores
from floorwatch.feeds import feed_of
from floorwatch.probe import probe
from floorwatch.tasks import Task
from floorwatch_alerts.exposure import LOOPBACK, Exposure
from floorwatch_alerts.lifecycle import OBSERVED
from floorwatch_common.bus import Bus, Inbox
from floorwatch_common.runner import TICK_S
from floorwatch_common.site import Site
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_common.v1.incident_pb2 import Change, Incident
from floorwatch_detector.cache import fetch
from floorwatch_detector.models import Models
from floorwatch_ingest.clock import now_s

if TYPE_CHECKING:
    from floorwatch.pipeline import Pipeline

FOLLOW_S = 0.5  # The longest that a camera waits to start or stop.


class Watch:
    """A context manager. Once it is entered, the cameras are being watched and the API is up.

    `seed` is what the site file and command line say, or None for the site as it was left.
    """

    def __init__(
        self,
        seed: Site | None,
        folder: Path,
        port: int,
        exposure: Exposure = LOOPBACK,
        feed_of: FeedOf = feed_of,
    ) -> None:
        self._seed, self._folder, self._port, self._exposure = seed, folder, port, exposure
        self._bus = bus = Bus()
        self._changes = bus.subscribe(Inbox("standard output", lossy=True), [Change])
        self._pictures = bus.subscribe(Inbox("pictures", lossy=True), [Frame])
        self.cameras = Cameras(bus, feed_of)
        self._tasks: list[Task] = []

    def __enter__(self) -> Self:
        gc.disable()  # Imports make many objects and no garbage.
        with ExitStack() as opened, ExitStack() as starting:
            starting.callback(gc.enable)
            opened.callback(self.cameras.close)
            self._start(opened)
            self._opened = opened.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        with self._opened:
            self.stop()

    def healthy(self) -> bool:
        """Every camera of the site can be watched, and nothing has failed lately."""
        tasks_work = bool(self._tasks) and all(task.healthy for task in self._tasks)
        return tasks_work and self.cameras.healthy()

    def changes(self, duration_s: float | None = None) -> Iterator[Incident]:
        """Each change in what is seen, until the time is up, the sources end or it is stopped."""
        deadline_s = time.monotonic() + (math.inf if duration_s is None else duration_s)
        while not self._changes.finished:
            if time.monotonic() >= deadline_s:
                self.stop()
            elif self._seed and self.cameras.have_ended(self.desk.site):
                self._finish()
            if isinstance(change := self._changes.get(TICK_S), Change) and _is_news(change):
                yield change.incident

    def stop(self) -> None:
        """Analyse no more pictures. What has been seen already is still graded and stored."""
        self._stop_following()
        self.cameras.hang_up()
        self._finish()

    def _finish(self) -> None:
        self._stop_following()
        self.cameras.finish()
        self._alerts.finish()
        self._changes.close()

    def _stop_following(self) -> None:
        self._follower.stop.set()
        self._follower.join()

    def _start(self, opened: ExitStack) -> None:
        """Networks compile and cameras connect while the slow imports go on."""
        seed = self._seed or Site()
        streams = min(len(seed.cameras), usable_cores()) or math.ceil(usable_cores() / MAX_THREADS)
        load = partial(Models, fetch(), threads=threads_each(streams), streams=streams)
        with ThreadPoolExecutor(1) as loader:
            loading = loader.submit(load, seed.detector)
            self.cameras.follow(seed, analyse=None)
            pipeline = self._open_desk(opened)
        stored_detector = self.desk.site.detector
        models = loading.result() if stored_detector == seed.detector else load(stored_detector)
        models.add_own(self.desk.site)
        analyse = partial(pipeline.camera, models)
        self._alerts.start()
        self._follow(analyse)
        self._follower = Task("cameras", partial(self._keep_following, analyse), threading.Event())
        self._follower.start()
        self._tasks = [self._alerts, self._follower]
        gc.freeze()  # Or each full collection stops every thread for 0.1 s, to walk the libraries.

    def _open_desk(self, opened: ExitStack) -> "Pipeline":
        from floorwatch import console
        from floorwatch.pictures import Pictures
        from floorwatch.pipeline import Pipeline
        from floorwatch_alerts import delivery
        from floorwatch_alerts.desk import Desk

        pictures = Pictures(self._bus, self._pictures)
        parts = delivery.attach, pictures.attach, console.attach
        self.desk = Desk(
            self._folder, self._seed, self._port, self.healthy, parts, self._exposure, now_s
        )
        self.desk.probe, self.desk.presence.trouble_of = probe, self.cameras.trouble_of
        pipeline = Pipeline(self._bus, self.desk)
        self._alerts = pipeline.alerts(pictures.sieve)
        opened.enter_context(self.desk)
        opened.enter_context(pipeline.school())
        return pipeline

    def _keep_following(self, analyse: Analyse) -> None:
        while not self._follower.stop.wait(FOLLOW_S):
            self._follow(analyse)

    def _follow(self, analyse: Analyse) -> None:
        busy = {each.camera_id for each in self.desk.open_incidents() if not each.fault}
        self.cameras.follow(self.desk.site, analyse, busy)


def _is_news(change: Change) -> bool:
    was_ended_by_hand = change.event == "resolved" and change.incident.handling.cut_short
    return change.event in OBSERVED or was_ended_by_hand


def report(watch: Watch, duration_s: float | None, as_json: bool) -> None:
    """Print each change until the watch is over. Ctrl-C is one way to end it."""
    from floorwatch_alerts import json

    desk, token = watch.desk, watch.desk.token_path or "FLOORWATCH_TOKEN"
    first = f"To make the first admin, open {desk.setup_link}"
    show = terminal.print_json if as_json else terminal.print_change
    try:
        terminal.err.print(first if desk.setup_link else f"The console is at {desk.public_url}")
        terminal.err.print(f"Watching. The API is at {desk.url}; its token is in {token}")
        for change in watch.changes(duration_s):
            show(json.as_json(change))
    except KeyboardInterrupt:
        for change in watch.changes(duration_s=0):
            show(json.as_json(change))
