"""The port for probes and Prometheus. It needs no login, and gives no picture and no secret."""

import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import ThreadingHTTPServer
from threading import Thread

from prometheus_client import MetricsHandler

from floorwatch.cluster.settings import Settings
from floorwatch_common.errors import UserError

Check = Callable[[], bool]


@contextmanager
def monitored(settings: Settings, is_alive: Check, is_ready: Check) -> Iterator[None]:
    checks = {"/healthz": is_alive, "/readyz": is_ready}

    class Handler(MetricsHandler):
        timeout = 10

        def do_GET(self) -> None:
            if self.path.partition("?")[0] == "/metrics":
                super().do_GET()
            elif self.path not in checks:
                self.send_error(HTTPStatus.NOT_FOUND)
            elif checks[self.path]():
                self.send_response(HTTPStatus.OK)
                self.end_headers()
            else:
                self.send_error(HTTPStatus.SERVICE_UNAVAILABLE)

    class Server(ThreadingHTTPServer):
        address_family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET

    try:
        server = Server((settings.host, settings.metrics_port), Handler)
    except OSError as error:
        where = f"{settings.host}, port {settings.metrics_port}"
        fix = "set FLOORWATCH_METRICS_PORT or FLOORWATCH_HOST"
        raise UserError(f"cannot listen on {where}: {error.strerror}; {fix}") from None
    with server:
        Thread(target=server.serve_forever, args=(0.1,), name="monitor", daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
