"""The WebSocket of changes, which a client can resume without missing one."""

import asyncio
import json
from collections.abc import Awaitable, Coroutine
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query, WebSocket, WebSocketDisconnect
from prometheus_client import Gauge
from sqlalchemy.exc import DBAPIError

from floorwatch_alerts.access import TheRoom, Viewer, accept
from floorwatch_alerts.json import as_json
from floorwatch_alerts.room import Room
from floorwatch_alerts.routes.shift import status_json
from floorwatch_common.v1.incident_pb2 import Change, Incident

MAX_BEHIND = 1000  # Changes that a client may have unread.
HEARTBEAT_S = 2.0
CLOSE_WAIT_S = 1.0
CATCH_UP_BATCH = 200
Closing = tuple[int, str]
TOO_SLOW, LAPSED, TOO_OLD = (1013, "too slow"), (4401, "login lapsed"), (4410, "cursor unknown")

LISTENERS = Gauge("floorwatch_websocket_clients", "Connected WebSocket clients.")

router = APIRouter()


@router.websocket("/ws")
async def changes(
    websocket: WebSocket,
    caller: Viewer,
    room: TheRoom,
    cursor: Annotated[int | None, Query(ge=0, lt=2**63)] = None,
    heartbeat: bool = False,
) -> None:
    client = _Client(websocket, room)
    with LISTENERS.track_inprogress():
        last, still_open = room.feed.listen(client.hear)
        try:
            await accept(websocket)
            closing = await _first_of(
                client.send_all(cursor, last, still_open, heartbeat),
                _then(client.fell_behind.wait(), TOO_SLOW),
                _then(caller.lapse(), LAPSED),
                client.leaves(),
            )
        finally:
            room.feed.stop_listening(client.hear)
    if closing:
        with suppress(TimeoutError, RuntimeError):  # It is not reading, or has just left.
            await asyncio.wait_for(websocket.close(*closing), CLOSE_WAIT_S)


class _Client:
    def __init__(self, websocket: WebSocket, room: Room) -> None:
        self.fell_behind = asyncio.Event()
        self._websocket, self._room = websocket, room
        self._unread: asyncio.Queue[Change] = asyncio.Queue(MAX_BEHIND)
        self._loop = asyncio.get_running_loop()
        self._cursor = 0

    def hear(self, change: Change) -> None:
        self._loop.call_soon_threadsafe(self._keep, change)

    def _keep(self, change: Change) -> None:
        if self._unread.full():
            self.fell_behind.set()
        elif not self.fell_behind.is_set():  # A client never reads on past a gap.
            self._unread.put_nowait(change)

    async def leaves(self) -> None:
        while (await self._websocket.receive())["type"] != "websocket.disconnect":
            pass

    async def send_all(
        self, cursor: int | None, last: int, still_open: list[Incident], heartbeat: bool
    ) -> Closing:
        if cursor is None:
            for incident in still_open:  # Only after the last is there nothing left to miss.
                await self._send(incident, "current", last if incident is still_open[-1] else None)
        elif not await self._resume(cursor, last):
            return TOO_OLD
        self._cursor = last
        while True:
            if heartbeat:
                beat = {"event": "heartbeat", "cursor": str(self._cursor)}
                await self._websocket.send_text(json.dumps(beat | status_json(self._room)))
            with suppress(TimeoutError):
                await self._relay(self._loop.time() + HEARTBEAT_S if heartbeat else None)

    async def _relay(self, until_s: float | None) -> None:
        while True:
            async with asyncio.timeout_at(until_s):
                change = await self._unread.get()
            await self._send(change.incident, change.event, change.sequence)

    async def _resume(self, cursor: int, last: int) -> bool:
        """With the database away, the client must begin anew, or it would hear no warning."""
        with suppress(DBAPIError):
            return await self._catch_up(cursor, last)
        return False

    async def _catch_up(self, cursor: int, last: int) -> bool:
        ledger = self._room.ledger
        if cursor > last or not await asyncio.to_thread(ledger.store.has_changes_after, cursor):
            return False
        self._cursor = cursor
        while True:
            batch = await asyncio.to_thread(ledger.changes_after, self._cursor, CATCH_UP_BATCH)
            if not (missed := [change for change in batch if change.sequence <= last]):
                return True
            for change in missed:
                await self._send(change.incident, change.event, change.sequence)

    async def _send(self, incident: Incident, event: str, sequence: int | None) -> None:
        frame = {"event": event, "cursor": None if sequence is None else str(sequence)}
        await self._websocket.send_text(json.dumps(as_json(incident) | frame))
        self._cursor = sequence or self._cursor


async def _then(waiting: Awaitable[object], closing: Closing) -> Closing:
    await waiting
    return closing


async def _first_of(*work: Coroutine[None, None, Closing | None]) -> Closing | None:
    jobs = [asyncio.create_task(each) for each in work]
    try:
        done, _ = await asyncio.wait(jobs, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for job in jobs:
            job.cancel()
        await asyncio.gather(*jobs, return_exceptions=True)
    with suppress(WebSocketDisconnect):
        return done.pop().result()
    return None
