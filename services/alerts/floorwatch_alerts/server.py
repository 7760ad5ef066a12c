"""Serves an application on loopback, in a thread of its own."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

import uvicorn
from fastapi import FastAPI

from floorwatch_common.errors import UserError

HOST = "127.0.0.1"


def listen_on(port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise UserError(f"port {port} does not exist; choose one from 1 to 65535")
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise UserError(
            f"cannot listen on port {port}: {cause}; choose another with --port"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Else a warning waits 40 ms.
    return listener


@contextmanager
def serving(app: FastAPI, listener: socket.socket) -> Iterator[str]:
    """Gives the URL. Clients may connect at once: they queue on the socket until it is served."""
    config = uvicorn.Config(
        app,
        lifespan="off",
        log_config=None,
        log_level="warning",  # At "info" it logs addresses, and a WebSocket's may hold the token.
        access_log=False,
        server_header=False,
        ws_max_size=4096,  # Clients have nothing to say.
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=2,
    )
    server = uvicorn.Server(config)
    url = f"http://{HOST}:{listener.getsockname()[1]}"
    thread = Thread(target=server.run, args=([listener],), name="api", daemon=True)
    thread.start()
    try:
        yield url
    finally:
        server.should_exit = True
        thread.join()
