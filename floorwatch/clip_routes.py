"""The API for an incident's clips: playing, summaries, holds and the export."""

import asyncio
from concurrent.futures import Future
from io import BufferedIOBase
from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Header, HTTPException, Response

from floorwatch.downloads import Downloads
from floorwatch_alerts.access import Operator, Viewer
from floorwatch_alerts.delivery import outbox
from floorwatch_alerts.json import as_json
from floorwatch_alerts.room import Room
from floorwatch_common.errors import UserError
from floorwatch_common.v1.incident_pb2 import Incident
from floorwatch_media.export import Export
from floorwatch_media.library import Library
from floorwatch_media.renders import Renders
from floorwatch_media.shelf import Clip

PREFIX = "/api/v1/incidents"
MP4 = {"Content-Type": "video/mp4", "Accept-Ranges": "bytes"}

Range = Annotated[str | None, Header(alias="Range")]


class ClipRoutes:
    def __init__(self, desk: Room, library: Library, renders: Renders, scratch: Path) -> None:
        self._scratch = scratch
        self._desk, self._library, self._renders = desk, library, renders
        self._files, self._exports = Downloads(16, "download"), Downloads(1, "export")
        self.router = router = APIRouter(prefix=PREFIX + "/{incident_id}", tags=["clips"])
        video, archive = _giving("video/mp4", 200, 206), _giving("application/zip", 200)
        router.get("/clips")(self.list_clips)
        router.get("/clip", **video)(self.get_clip)
        router.get("/summary", **video)(self.get_summary)
        router.get("/export", **archive)(self.export_incident)
        router.put("/hold", status_code=204)(self.hold_clips)
        router.delete("/hold", status_code=204)(self.release_clips)

    def close(self) -> None:
        for workers in self._files, self._exports:
            workers.shutdown(wait=False, cancel_futures=True)

    async def list_clips(self, incident_id: str, caller: Viewer) -> dict[str, Any]:
        """The main one first."""
        clips = await self._files.run(lambda: self._clips(incident_id))
        held = await self._files.run(lambda: self._library.is_held(incident_id))
        return {"held": held, "items": [_as_json(clip) for clip in clips]}

    async def get_clip(
        self, incident_id: str, caller: Viewer, name: str | None = None, wanted: Range = None
    ) -> Response:
        """The main clip, or the one named. While it grows, this gives what there is so far."""
        clip = await self._clip(incident_id, name)
        caller.watched("clip", incident_id, clip.camera_id)
        if masked := self._renders.masked_anew(clip):
            return await self._rendered(masked, wanted)
        file = await self._files.run(lambda: self._library.open(clip))
        return self._files.response(file, clip.size_bytes, wanted, MP4)

    async def get_summary(
        self, incident_id: str, caller: Viewer, name: str | None = None, wanted: Range = None
    ) -> Response:
        """The clip beside itself with skeletons, trails and labels. It is rendered on request."""
        clip = await self._clip(incident_id, name)
        caller.watched("summary", incident_id, clip.camera_id)
        return await self._rendered(self._renders.summary(clip), wanted)

    async def export_incident(self, incident_id: str, caller: Operator) -> Response:
        """A ZIP file of the clips, snapshot, timeline, deliveries and viewers, with hashes."""
        incident = await self._files.run(lambda: self._incident(incident_id))
        caller.did("exported", incident_id)
        file = await self._exports.run(lambda: self._export(incident))
        headers = {
            "Content-Type": "application/zip",
            "Content-Disposition": f'attachment; filename="incident-{quote(incident_id)}.zip"',
        }
        return self._files.response(file, file.tell(), None, headers)

    async def hold_clips(self, incident_id: str, caller: Operator) -> None:
        """Keep the incident's clips for good."""
        await self._files.run(lambda: self._library.hold(self._incident(incident_id).id))
        caller.did("held", incident_id)

    async def release_clips(self, incident_id: str, caller: Operator) -> None:
        """End the hold. Clips that are past their time are erased within ten minutes."""
        await self._files.run(lambda: self._library.release(self._incident(incident_id).id))
        caller.did("released", incident_id)

    def _incident(self, incident_id: str) -> Incident:
        if not (incident := self._desk.incident(incident_id)):
            raise HTTPException(404, "There is no incident with that id.")
        return incident

    def _clips(self, incident_id: str) -> list[Clip]:
        """The main one is of the incident's own camera, and began last before it was raised."""
        incident = self._incident(incident_id)
        return sorted(
            self._library.clips(incident_id),
            key=lambda clip: (
                clip.camera_id != incident.camera_id,
                clip.start_s > incident.raised_s,
                abs(clip.start_s - incident.raised_s),
            ),
        )

    async def _clip(self, incident_id: str, name: str | None) -> Clip:
        clips = await self._files.run(lambda: self._clips(incident_id))
        if not (clip := next((clip for clip in clips if name in (None, clip.name)), None)):
            raise HTTPException(404, "There is no such clip. It has not begun, or has been erased.")
        return clip

    async def _rendered(self, job: Future[Path], wanted: str | None) -> Response:
        try:
            path = await asyncio.shield(asyncio.wrap_future(job))
        except UserError as error:
            raise HTTPException(503, str(error)) from None
        return self._files.response(path.open("rb"), path.stat().st_size, wanted, MP4)

    def _export(self, incident: Incident) -> BufferedIOBase:
        desk, file = self._desk, TemporaryFile(dir=self._scratch)  # noqa: SIM115
        export, timeline = Export(file), desk.timeline(incident.id)
        export.add_clips(incident.id, self._library, self._renders)
        if snapshot := desk.snapshot(incident.id):
            export.add("snapshot.jpg", snapshot)
        export.add_json(
            {
                "incident": as_json(incident),
                "timeline": timeline,
                "deliveries": outbox.stored(desk.engine, incident.id),
                "viewers": [each for each in timeline if each["action"] in ("watched", "exported")],
            }
        )
        export.finish()
        return file


def _giving(media_type: str, *statuses: int) -> dict[str, Any]:
    content = {"content": {media_type: {"schema": {"type": "string", "format": "binary"}}}}
    return {"response_class": Response, "responses": dict.fromkeys(statuses, content)}


def _as_json(clip: Clip) -> dict[str, Any]:
    address = f"{PREFIX}/{quote(clip.incident_id, safe='')}"
    return clip.model_dump(include={"camera_id", "start_s", "duration_s", "size_bytes"}) | {
        "name": clip.name,
        "growing": clip.sha256 is None,
        "sha256": clip.sha256,
        "url": f"{address}/clip?name={clip.name}",
        "summary_url": f"{address}/summary?name={clip.name}",
    }
