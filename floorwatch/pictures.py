"""Joins the media service to the bus and the desk."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from pathlib import Path

from fastapi import FastAPI
from google.protobuf.message import Message
from sqlalchemy import select

from floorwatch.clip_routes import ClipRoutes
from floorwatch.cores import usable_cores
from floorwatch.live_routes import LiveRoutes
from floorwatch.tasks import Stage
from floorwatch_alerts.desk import Desk
from floorwatch_alerts.faults import Fault
from floorwatch_alerts.room import Room
from floorwatch_alerts.tables import snapshots
from floorwatch_common.bus import Bus, Inbox
from floorwatch_common.runner import Service
from floorwatch_common.v1.incident_pb2 import Change, Incident
from floorwatch_common.v1.media_pb2 import Recognised
from floorwatch_common.v1.site_pb2 import SiteDocument
from floorwatch_common.v1.track_pb2 import People, Tracks
from floorwatch_media.clips import Clips
from floorwatch_media.footage import Footage
from floorwatch_media.keeper import Keeper
from floorwatch_media.library import Library
from floorwatch_media.recogniser import Recogniser
from floorwatch_media.renders import Renders
from floorwatch_media.sieve import Objects, Sieve
from floorwatch_media.snapshots import Snapshots

LAST_UPLOAD_S = 2.0  # One that takes longer is done again at the next start.


class Pictures:
    """`frames` is an inbox of every camera's frames. Nothing here can hold up a publisher."""

    def __init__(self, bus: Bus, frames: Inbox) -> None:
        self._frames = bus.subscribe(frames, [People])
        self._tracks = bus.subscribe(Inbox("silencing", lossy=True), [Tracks])
        self.may_be_recorded_elsewhere: Callable[[str], bool] = lambda incident_id: False
        self._objects = Objects()
        self._stages: list[Stage] = []

    def sieve(self, alerts: Service) -> Service:
        """The same service, kept from hearing of silenced objects."""
        return Sieve(alerts, self._objects)

    def attach(self, desk: Desk) -> AbstractContextManager[None]:
        return self.serve(desk, desk.app, desk.data_dir, desk.data_dir)

    @contextmanager
    def serve(self, desk: Room, app: FastAPI, folder: Path, scratch: Path) -> Iterator[None]:
        """Replicas may share the `folder`, but not their `scratch`."""
        self._desk, self.footage = desk, Footage(lambda: desk.site)
        library = Library(folder / "clips", lambda: desk.site.storage)
        library.may_be_recorded_elsewhere = self.may_be_recorded_elsewhere
        renders = Renders(scratch / "renders", library, self.footage.privacy)
        desk.snapshot_filter = self.footage.privacy.masked_jpeg
        desk.report_faults(self._failures)
        with ExitStack() as opened:
            opened.callback(renders.close)
            self._keep_clips(library, renders, opened)
            self._take_pictures(library, opened)
            self._recognise_objects(opened)
            self._start(self._frames, self.footage, opened)
            clip_routes = ClipRoutes(desk, library, renders, scratch)
            for routes in clip_routes, LiveRoutes(desk, self.footage):
                app.include_router(opened.enter_context(closing(routes)).router)
            yield

    def _keep_clips(self, library: Library, renders: Renders, opened: ExitStack) -> None:
        def erased(incident_id: str) -> None:
            renders.forget(incident_id)
            self._desk.erase_snapshot(incident_id)

        def pictured() -> Sequence[str]:
            with self._desk.engine.connect() as connection:
                return connection.scalars(select(snapshots.c.incident_id)).all()

        keeper = Keeper(library, self._desk.incident, pictured, erased)
        self._desk.report_faults(lambda: [Fault("storage", each) for each in keeper.faults])
        self._start(Inbox("retention"), keeper, opened, wait_s=LAST_UPLOAD_S)

    def _take_pictures(self, library: Library, opened: ExitStack) -> None:
        workers = opened.enter_context(ThreadPoolExecutor(max(usable_cores() // 2, 1), "clip"))
        clips = opened.enter_context(closing(Clips(self.footage, library, workers.map)))
        changes = Inbox("snapshots", lossy=True)

        def hear(message: Message) -> None:
            if isinstance(message, SiteDocument):
                self._frames.put(message)
            elif isinstance(message, Change):
                changes.put(message)
                clips.handle(message)

        self._desk.subscribe(hear)
        self._desk.report_faults(lambda: [Fault("storage", clips.fault)] if clips.fault else [])
        self._start(Inbox("clips"), clips, opened)
        self._start(changes, Snapshots(self.footage), opened)

    def _recognise_objects(self, opened: ExitStack) -> None:
        recogniser = Recogniser(self.footage, self._desk.silences)

        def look_of(incident: Incident) -> tuple[Sequence[float], bytes]:
            look, recognised = recogniser.learn(incident)
            self._publish(recognised)
            return recognised.xyxy, look

        self._desk.look_of = look_of
        self._start(self._tracks, recogniser, opened)

    def _start(
        self, inbox: Inbox, service: Service, opened: ExitStack, wait_s: float | None = None
    ) -> None:
        stage = Stage(inbox, lambda: [service], self._publish)
        stage.start()
        self._stages.append(stage)
        opened.callback(stage.join, wait_s)
        opened.callback(stage.stop.set)
        opened.callback(inbox.close)

    def _publish(self, message: Message) -> None:
        if isinstance(message, Recognised):
            self._objects.add(message)
        self._desk.publish(message)

    def _failures(self) -> list[Fault]:
        failed = [stage.name for stage in self._stages if not stage.healthy]
        return [Fault("media", f"Failed lately: {name}. The log has the cause.") for name in failed]
