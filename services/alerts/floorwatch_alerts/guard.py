"""What holds for every request: HTTPS from other machines, bounds on rate and size, headers."""

import math
import time
from collections import Counter

from fastapi import HTTPException
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from floorwatch_alerts.exposure import is_loopback
from floorwatch_alerts.problems import problem

MAX_BODY_MB, MAX_PLAN_MB = 2, 10
MAX_REQUESTS, WINDOW_S = 3000, 10
HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
NEEDS_HTTPS = "Other machines must use HTTPS. A proxy must send X-Forwarded-Proto: https."


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._requests: Counter[int] = Counter()
        self._window_ends_s = -math.inf

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_carefully(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        elif _is_exposed(scope):
            await problem(403, NEEDS_HTTPS)(scope, receive, send)
        elif wait_s := self._wait_s(scope):
            detail = f"Over the limit of {MAX_REQUESTS:,} requests in {WINDOW_S} s."
            await problem(429, detail, {"Retry-After": str(wait_s)})(scope, receive, send)
        else:
            await self._app(scope, _bounded(scope, receive), send_carefully)

    def _wait_s(self, scope: Scope) -> int:
        """Each login at each address counts apart, so a runaway script locks no operator out."""
        now_s, headers = time.monotonic(), Headers(scope=scope)
        if now_s >= self._window_ends_s:
            self._requests, self._window_ends_s = Counter(), now_s + WINDOW_S
        address = scope["client"] and scope["client"][0]
        caller = hash((address, headers.get("authorization"), headers.get("cookie")))
        self._requests[caller] += 1
        return math.ceil(self._window_ends_s - now_s) * (self._requests[caller] > MAX_REQUESTS)


def _is_exposed(scope: Scope) -> bool:
    is_local = bool(scope["client"]) and is_loopback(scope["client"][0])
    return not (is_local or scope["scheme"] in ("https", "wss") or scope["path"] == "/healthz")


def _bounded(scope: Scope, receive: Receive) -> Receive:
    limit_mb = MAX_PLAN_MB if scope["path"] == "/api/v1/plan" else MAX_BODY_MB
    declared, received = int(Headers(scope=scope).get("content-length", 0)), 0

    async def receive_within_limit() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if max(declared, received) > limit_mb * 2**20:
            raise HTTPException(413, f"The body is over the limit of {limit_mb} MB.")
        return message

    return receive_within_limit
