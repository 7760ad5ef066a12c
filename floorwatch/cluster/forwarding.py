"""Passes HTTP requests and WebSockets on to the first of several servers that answers."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import suppress
from http.cookiejar import CookieJar, DefaultCookiePolicy
from urllib.parse import urlsplit

import httpx
from starlette.requests import HTTPConnection, Request
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect
from websockets import ConnectionClosed, InvalidHandshake, InvalidStatus, Subprotocol
from websockets.asyncio.client import ClientConnection, connect

from floorwatch_alerts.problems import problem

CONNECT_S = 2.0
PING_S = 5.0  # A server that has vanished is noticed within two of these.
GOING_AWAY = 1001
OF_THIS_HOP = (
    *("connection", "date", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade"),
    *("expect", "forwarded", "proxy-", "sec-websocket-", "x-forwarded-"),
)

Servers = Callable[[str], tuple[str, Sequence[str]]]  # For a path: the service, and its addresses.


class Forwarder:
    """An ASGI application. The servers learn the client's address, and whether it used HTTPS."""

    def __init__(self, servers: Servers) -> None:
        self._servers = servers
        self._client = httpx.AsyncClient(
            timeout=httpx.Timeout(None, connect=CONNECT_S),
            limits=httpx.Limits(max_connections=None, keepalive_expiry=2),  # Servers wait 5 s.
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),  # They are the callers'.
            trust_env=False,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        service, urls = self._servers(scope["path"])
        if scope["type"] == "websocket":
            if await _join(WebSocket(scope, receive, send), urls):
                return
        elif answer := await self._ask(Request(scope, receive), urls):
            try:
                await _passed_on(answer)(scope, receive, send)
                return
            finally:
                await answer.aclose()
        await problem(503, f"No {service} replica answers.")(scope, receive, send)

    async def _ask(self, request: Request, urls: Sequence[str]) -> httpx.Response | None:
        """Only a request that never got there is tried elsewhere: any other may have been done."""
        body, headers = await request.body(), _headers(request)
        for url in urls:
            address = httpx.URL(url).copy_with(raw_path=_target(request).encode())
            asked = httpx.Request(request.method, address, headers=headers, content=body)
            asked.extensions["timeout"] = self._client.timeout.as_dict()
            try:
                return await self._client.send(asked, stream=True)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                continue
            except httpx.TransportError:
                break
        return None


def _passed_on(answer: httpx.Response) -> Response:
    async def body() -> AsyncIterator[bytes]:
        async for chunk in answer.aiter_raw():
            yield chunk

    response = StreamingResponse(body(), answer.status_code)
    response.raw_headers = _end_to_end(answer.headers.raw)
    return response


async def _join(near: WebSocket, urls: Sequence[str]) -> bool:
    """False if no server answers."""
    for url in urls:
        try:
            far = await _dial(near, url)
        except InvalidStatus as refusal:
            answer = refusal.response
            kind = answer.headers.get("content-type")
            await near.send_denial_response(
                Response(bytes(answer.body), answer.status_code, None, kind)
            )
            return True
        except (OSError, EOFError, InvalidHandshake):
            continue
        async with far:
            await near.accept(far.subprotocol)
            jobs = [asyncio.create_task(each) for each in (_down(far, near), _up(near, far))]
            await asyncio.wait(jobs, return_when=asyncio.FIRST_COMPLETED)
            for job in jobs:
                job.cancel()
        return True
    return False


def _dial(near: WebSocket, url: str) -> connect:
    """The Host header stays the one that the browser sent, which its Origin must match."""
    server = urlsplit(url)
    headers = [(k.decode(), v.decode("latin-1")) for k, v in _headers(near) if k != b"host"]
    return connect(
        f"ws://{near.url.netloc}{_target(near)}",
        host=server.hostname,
        port=server.port or 80,
        additional_headers=headers,
        subprotocols=[Subprotocol(each) for each in near.scope["subprotocols"]] or None,
        user_agent_header=None,
        proxy=None,
        compression=None,
        max_size=None,
        open_timeout=2 * PING_S,
        ping_interval=PING_S,
        ping_timeout=PING_S,
    )


async def _down(far: ClientConnection, near: WebSocket) -> None:
    with suppress(RuntimeError, WebSocketDisconnect):  # The client has just left.
        with suppress(ConnectionClosed):
            async for item in far:
                await (near.send_text(item) if isinstance(item, str) else near.send_bytes(item))
        was_said = far.close_code not in (None, 1005, 1006)
        await near.close(far.close_code if far.close_code and was_said else GOING_AWAY)


async def _up(near: WebSocket, far: ClientConnection) -> None:
    while (item := await near.receive())["type"] != "websocket.disconnect":
        with suppress(ConnectionClosed):
            await far.send(item.get("text") or item.get("bytes") or "")


def _target(connection: HTTPConnection) -> str:
    path, query = connection.scope["raw_path"], connection.scope["query_string"]
    return str((path + b"?" * bool(query) + query).decode("latin-1"))


def _headers(connection: HTTPConnection) -> list[tuple[bytes, bytes]]:
    client = connection.client.host if connection.client else ""
    scheme = b"https" if connection.url.is_secure else b"http"
    forwarded = [(b"x-forwarded-for", client.encode()), (b"x-forwarded-proto", scheme)]
    return _end_to_end(connection.headers.raw) + forwarded


def _end_to_end(headers: Sequence[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    lowered = [(name.lower(), value) for name, value in headers]
    return [(name, value) for name, value in lowered if not name.decode().startswith(OF_THIS_HOP)]
