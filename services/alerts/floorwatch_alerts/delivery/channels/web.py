"""Keeps HTTP to the hosts that the user named.

Apprise's services call `requests` directly, and it has no switch for this. So its sessions are
replaced by ones that behave as usual everywhere but inside `only_through`.
"""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import requests

_proxies: ContextVar[dict[str, str] | None] = ContextVar("proxies", default=None)


class _Session(requests.Session):
    def __init__(self) -> None:
        super().__init__()
        if (proxies := _proxies.get()) is not None:
            self.trust_env = False
            self.proxies = dict(proxies)
            self.verify = os.environ.get("SSL_CERT_FILE") or True

    def get_redirect_target(self, resp: requests.Response) -> str | None:
        return super().get_redirect_target(resp) if _proxies.get() is None else None


@contextmanager
def only_through(proxies: dict[str, str]) -> Iterator[None]:
    """No redirects, and neither the environment's proxies nor the passwords in ~/.netrc."""
    token = _proxies.set(proxies)
    try:
        yield
    finally:
        _proxies.reset(token)


for module in (requests, requests.sessions):
    vars(module)["Session"] = _Session
logging.getLogger("urllib3").setLevel(logging.ERROR)  # Below this it logs whole addresses.
