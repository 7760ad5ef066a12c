"""Live view over WebRTC. Its packets are sent from a thread of its own, not from the API's."""

import asyncio
import json
import re
from collections.abc import Coroutine
from concurrent.futures import Future
from functools import partial
from threading import Thread
from typing import Any, TypeVar

import av
from aiortc import (
    MediaStreamTrack,
    RTCConfiguration,
    RTCDataChannel,
    RTCIceServer,
    RTCPeerConnection,
    RTCRtpSender,
    RTCSessionDescription,
)

from floorwatch_common.errors import UserError
from floorwatch_media.mp4 import Timeline
from floorwatch_media.viewing import Viewing
from floorwatch_media.writer import TICKS_PER_S

CONNECT_S = 15.0
MAX_UNSENT_BYTES = 200_000  # Overlays that are stuck behind more than this are of no use.
BURST_PAUSE_S = 0.002  # Between frames, or catching up overflows the viewer's socket.

Result = TypeVar("Result")


class Peers:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = Thread(target=self._loop.run_forever, name="webrtc", daemon=True)
        self._thread.start()

    async def answer(
        self, offer: str, viewing: Viewing, address: str, stun: str | None
    ) -> tuple[str, Future[None]]:
        """The answer, and the session, which cancelling ends. Video leaves from `address` only."""
        peer = Peer(viewing, stun)
        answer = await asyncio.wrap_future(self._run(peer.answer(offer, address)))
        return answer, self._run(peer.serve())

    def close(self) -> None:
        self._run(_end_other_tasks()).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _run(self, work: Coroutine[Any, Any, Result]) -> Future[Result]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)


class Peer:
    def __init__(self, viewing: Viewing, stun: str | None) -> None:
        servers = [RTCIceServer(f"stun:{stun}")] if stun else []  # None would mean Google's.
        self._connection = RTCPeerConnection(RTCConfiguration(iceServers=servers))
        self._viewing, self._crosses_nat = viewing, bool(stun)

    async def answer(self, offer: str, address: str) -> str:
        try:
            await self._negotiate(offer, address)
        except Exception:  # The parser raises whatever it trips over.
            await self._connection.close()
            raise UserError("that is not an SDP offer to receive one H.264 video") from None
        return self._connection.localDescription.sdp

    async def serve(self) -> None:
        try:
            async with asyncio.timeout(CONNECT_S):
                await self._while_in("new", "connecting")
            await self._while_in("connected")
        except TimeoutError:
            pass
        finally:
            await self._connection.close()

    async def _negotiate(self, offer: str, address: str) -> None:
        connection, track = self._connection, _Track(self._viewing)
        video = connection.addTransceiver(track, "sendonly")
        codecs = RTCRtpSender.getCapabilities("video").codecs
        video.setCodecPreferences([c for c in codecs if c.mimeType in ("video/H264", "video/rtx")])
        track.sender = video.sender
        connection.on("datachannel", partial(setattr, track, "channel"))
        await connection.setRemoteDescription(RTCSessionDescription(self._tamed(offer), "offer"))
        if video.mid is None or len(connection.getTransceivers()) > 1:
            raise ValueError
        for carrier in filter(None, [video.sender, connection.sctp]):
            _gather_only(carrier.transport.transport.iceGatherer._connection, address)
        await connection.setLocalDescription(await connection.createAnswer())

    def _tamed(self, offer: str) -> str:
        """Without its addresses, so that we send nothing to anyone until the viewer calls us.

        Across NAT both sides must call, so there the addresses that STUN found are kept.
        """
        kept = r"(?!.* typ srflx)" if self._crosses_nat else ""
        return re.sub(rf"(?m)^a=(candidate:{kept}|end-of-candidates).*\n?", "", offer)

    async def _while_in(self, *states: str) -> None:
        while self._connection.connectionState in states:
            await asyncio.sleep(0.25)


class _Track(MediaStreamTrack):
    """aiortc sends packets that are already encoded as they are."""

    kind = "video"
    sender: RTCRtpSender
    channel: RTCDataChannel | None = None

    def __init__(self, viewing: Viewing) -> None:
        super().__init__()
        self._viewing, self._items = viewing, viewing.items()
        self._timeline: Timeline | None = None
        self._clock_ticks = -TICKS_PER_S

    async def recv(self) -> "av.Packet[av.stream.Stream]":
        if self._timeline:
            self._tell_time(self._timeline)
            await asyncio.sleep(BURST_PAUSE_S)
        while isinstance(item := await anext(self._items), str):
            self._send(item)
        self._timeline = self._timeline or Timeline(self._viewing.origin_s())
        return self._timeline.packet(item)

    def _tell_time(self, timeline: Timeline) -> None:
        """aiortc adds a random number to our times, and has no public way to tell which."""
        if timeline.ticks - self._clock_ticks >= TICKS_PER_S:
            sent = vars(self.sender)["_RTCRtpSender__rtp_timestamp"]
            time_s = timeline.origin_s + timeline.ticks / TICKS_PER_S
            if self._send(json.dumps({"type": "clock", "rtp_timestamp": sent, "time_s": time_s})):
                self._clock_ticks = timeline.ticks

    def _send(self, text: str) -> bool:
        channel = self.channel
        if not channel or channel.readyState != "open" or channel.bufferedAmount > MAX_UNSENT_BYTES:
            return False
        channel.send(text)
        return True


def _gather_only(ice: Any, address: str) -> None:
    """Left alone, aioice opens a port on every interface but loopback."""
    gather = type(ice).get_component_candidates
    ice.get_component_candidates = lambda component, addresses: gather(ice, component, [address])


async def _end_other_tasks() -> None:
    tasks = asyncio.all_tasks() - {asyncio.current_task()}
    for task in tasks:
        task.cancel()
    if tasks:
        await asyncio.wait(tasks, timeout=2)
