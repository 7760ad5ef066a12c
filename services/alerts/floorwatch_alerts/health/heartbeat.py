"""Calls an outside monitor for as long as alarms can be raised."""

import logging
import threading
from math import inf

from floorwatch_common.addresses import split_credentials, with_credentials
from floorwatch_common.errors import UserError
from floorwatch_common.health_settings import Heartbeat
from floorwatch_common.runner import Service
from floorwatch_common.settings import resolved

TIMEOUT_S = 10.0

log = logging.getLogger(__name__)


class Heart(Service):
    """It beats on the ticks of the thread that raises alarms, so it stops if that one hangs."""

    def __init__(self, settings: Heartbeat) -> None:
        self._settings = settings
        self._due_s = -inf
        self._call: threading.Thread | None = None
        self._failure = ""

    def tick(self, now_s: float) -> tuple[()]:
        if now_s >= self._due_s and not (self._call and self._call.is_alive()):
            self._due_s = now_s + self._settings.every_s
            self._call = threading.Thread(target=self._beat, name="heartbeat", daemon=True)
            self._call.start()
        return ()

    def _beat(self) -> None:
        failure = _failure_of_calling(self._settings.url)
        if failure and failure != self._failure:
            log.warning("The heartbeat's monitor cannot be reached: %s", failure)
        self._failure = failure


def _failure_of_calling(secret_url: str) -> str:
    """Never the error's own text, which holds the address."""
    import requests  # Slow to import, and many sites never need it.

    from floorwatch_alerts.delivery.causes import answered, cause_of
    from floorwatch_alerts.delivery.channels.web import only_through

    try:
        url = with_credentials(*split_credentials(resolved(secret_url)))
        with only_through({}), requests.get(url, timeout=TIMEOUT_S, stream=True) as reply:
            return "" if reply.status_code // 100 == 2 else answered(reply.status_code)
    except (UserError, requests.RequestException, ValueError) as error:
        return cause_of(error)
