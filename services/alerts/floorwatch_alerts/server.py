"""Serves an application in a thread of its own."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

import uvicorn
from fastapi import FastAPI

from floorwatch_alerts.exposure import Exposure


@contextmanager
def serving(app: FastAPI, listener: socket.socket, exposure: Exposure) -> Iterator[None]:
    """Clients may connect at once: they queue on the socket until it is served."""
    config = uvicorn.Config(
        app,
        lifespan="on",
        log_config=None,
        log_level="warning",  # At "info" it logs addresses, and a WebSocket's may hold the token.
        access_log=False,
        server_header=False,
        ws_max_size=4096,  # Clients have nothing to say.
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=2,
        ssl_certfile=exposure.certificate,
        ssl_keyfile=exposure.key,
        forwarded_allow_ips=["127.0.0.1", "::1", *exposure.proxies],
    )
    server = uvicorn.Server(config)
    thread = Thread(target=server.run, args=([listener],), name="api", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()
