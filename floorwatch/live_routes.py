"""The API for seeing a camera now: a still picture, WebRTC, and MP4 over a WebSocket."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, Annotated, Any

from fastapi import APIRouter, Body, HTTPException, Request, Response, WebSocket
from starlette.websockets import WebSocketDisconnect

from floorwatch.cores import usable_cores
from floorwatch.downloads import NOT_CACHED, Downloads
from floorwatch_alerts.access import Caller, Viewer, accept
from floorwatch_alerts.room import Room
from floorwatch_media.footage import Footage, Recent
from floorwatch_media.masks import as_jpeg
from floorwatch_media.viewing import Viewing

if TYPE_CHECKING:
    from floorwatch_media.webrtc import Peers

MAX_VIEWERS = 256
MAX_OFFER_CHARACTERS = 50_000
AUDIT_S = 600.0  # Someone who goes on watching is logged again this often.
LOGIN_LAPSED = 4401  # The WebSocket close code.

Offer = Annotated[str, Body(embed=True, max_length=MAX_OFFER_CHARACTERS)]


class LiveRoutes:
    def __init__(self, desk: Room, footage: Footage) -> None:
        self._desk, self._footage = desk, footage
        self._workers = Downloads(usable_cores() // 2 + 1, "live")  # The rest are for detecting.
        self._peers: Peers | None = None
        self._sessions: set[asyncio.Task[bool]] = set()
        self.router = router = APIRouter(prefix="/api/v1/cameras/{camera_id:path}", tags=["live"])
        jpeg: dict[int | str, Any] = {200: {"content": {"image/jpeg": {}}}}
        router.get("/still", response_class=Response, responses=jpeg)(self.get_still)
        router.post("/webrtc")(self.watch_over_webrtc)
        router.websocket("/live")(self.watch_over_websocket)

    def close(self) -> None:
        if self._peers:
            self._peers.close()
        self._workers.shutdown(wait=False, cancel_futures=True)

    async def get_still(self, camera_id: str, caller: Viewer) -> Response:
        """The camera's latest picture, upright and masked."""
        recent = self._recent(camera_id)
        picture = await self._workers.run(lambda: recent.picture(recent.replay.newest_s))
        if picture is None:
            raise HTTPException(404, "That camera has sent no picture yet.")
        caller.watched("still", camera_id=camera_id)
        jpeg = await self._workers.run(lambda: as_jpeg(picture))
        return Response(jpeg, headers=NOT_CACHED, media_type="image/jpeg")

    async def watch_over_webrtc(
        self, camera_id: str, sdp: Offer, request: Request, caller: Viewer
    ) -> dict[str, str]:
        """Answers an offer to receive H.264. Overlays come on a data channel, if it has one."""
        viewing = self._viewing(camera_id)
        webrtc = await self._workers.run(lambda: import_module("floorwatch_media.webrtc"))  # Slow.
        self._peers = peers = self._peers or webrtc.Peers()
        address, stun = request.scope["server"][0], self._desk.site.live_view.stun
        answer, session = await peers.answer(sdp, viewing, address, stun)
        self._watch(caller, camera_id, asyncio.wrap_future(session))
        return {"type": "answer", "sdp": answer}

    async def watch_over_websocket(
        self, camera_id: str, websocket: WebSocket, caller: Viewer
    ) -> None:
        viewing = self._viewing(camera_id)
        await accept(websocket)
        if await self._watch(caller, camera_id, _send(websocket, viewing), _leaving(websocket)):
            with suppress(RuntimeError, WebSocketDisconnect):  # It has just left.
                await websocket.close(LOGIN_LAPSED)

    def _recent(self, camera_id: str) -> Recent:
        if not any(camera.id == camera_id for camera in self._desk.site.cameras):
            raise HTTPException(404, "There is no camera with that id.")
        return self._footage.of(camera_id)

    def _viewing(self, camera_id: str) -> Viewing:
        if len(self._sessions) >= MAX_VIEWERS:
            raise HTTPException(429, f"{MAX_VIEWERS} live pictures are open already. Close some.")
        return Viewing(self._recent(camera_id), self._workers)

    def _watch(self, caller: Caller, camera_id: str, *work: Awaitable[None]) -> asyncio.Task[bool]:
        session = asyncio.create_task(_until_lapse(caller, _audit(caller, camera_id), *work))
        self._sessions.add(session)
        session.add_done_callback(self._sessions.discard)
        return session


async def _until_lapse(caller: Caller, *work: Awaitable[None]) -> bool:
    """When one piece of work ends, all do. True if it was the login that ended."""
    jobs = [asyncio.ensure_future(each) for each in (caller.lapse(), *work)]
    try:
        done, _ = await asyncio.wait(jobs, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for job in jobs:
            job.cancel()
    for job in done:
        job.result()
    return jobs[0] in done


async def _audit(caller: Caller, camera_id: str) -> None:
    while True:
        caller.watched("live", camera_id=camera_id)
        await asyncio.sleep(AUDIT_S)


async def _send(websocket: WebSocket, viewing: Viewing) -> None:
    with suppress(WebSocketDisconnect):
        async for item in viewing.fragments():
            await (
                websocket.send_text(item) if isinstance(item, str) else websocket.send_bytes(item)
            )


async def _leaving(websocket: WebSocket) -> None:
    while (await websocket.receive())["type"] != "websocket.disconnect":
        pass
