"""Who can reach the server: this machine alone, or others over HTTPS."""

import os
import re
import socket
import ssl
from collections.abc import Sequence
from dataclasses import dataclass
from ipaddress import ip_address, ip_network
from pathlib import Path

from floorwatch_common.errors import UserError

_ORIGIN = re.compile(r"https://(?:[\w.-]+|\[[\da-f:]+\])(?::\d+)?")


@dataclass(frozen=True)
class Exposure:
    host: str = "127.0.0.1"
    certificate: Path | None = None
    key: Path | None = None  # Unless the certificate's file holds it.
    proxies: Sequence[str] = ()  # Whose X-Forwarded headers are believed, besides loopback's.
    url: str | None = None  # What people type, if that is not the server's own address.

    def check(self) -> None:
        if not (is_loopback(self.host) or self.certificate or self.proxies):
            fix = "give --tls-cert and --tls-key, or the --proxy that provides it"
            raise UserError(f"serving other machines needs HTTPS; {fix}")
        if self.origin and not _ORIGIN.fullmatch(self.origin):
            raise UserError("--url is https:// and a host, such as https://falls.example.org")
        for proxy in self.proxies:
            try:
                ip_network(proxy)
            except ValueError:
                raise UserError(f"--proxy {proxy}: not an IP address or network") from None
        if self.certificate or self.key:
            self._check_certificate()

    @property
    def origin(self) -> str | None:
        return self.url and self.url.strip().lower().rstrip("/").removesuffix(":443")

    def _check_certificate(self) -> None:
        if not self.certificate:
            raise UserError("--tls-key needs --tls-cert")
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(self.certificate, self.key, "")
        except OSError as error:
            unfit = "not a PEM certificate and its own key, without a passphrase"
            cause = unfit if isinstance(error, ssl.SSLError) else error.strerror
            files = " and ".join(str(path) for path in (self.certificate, self.key) if path)
            raise UserError(f"{files}: {cause}") from None

    def listen_on(self, port: int) -> socket.socket:
        if not 0 <= port <= 65535:
            raise UserError(f"port {port} does not exist; choose one from 1 to 65535")
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            listener = socket.create_server((self.host, port), family=family)
        except OSError as error:
            number = error.errno or 0
            cause = os.strerror(number).lower() if number > 0 else "no such host"
            fix = "choose another with --port or --host"
            raise UserError(f"cannot listen on {self.host}, port {port}: {cause}; {fix}") from None
        listener.setsockopt(
            socket.IPPROTO_TCP, socket.TCP_NODELAY, 1
        )  # Else a warning waits 40 ms.
        return listener

    def own_url(self, port: int) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        if self.host in ("0.0.0.0", "::"):
            host = socket.gethostname() if self.certificate else "localhost"
        return f"{'https' if self.certificate else 'http'}://{host}:{port}"


LOOPBACK = Exposure()


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host.removeprefix("::ffff:")).is_loopback
    except ValueError:
        return host == "localhost"
