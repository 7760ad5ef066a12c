"""State in Redis. A thread does the writing, so a slow or absent server delays nothing."""

import logging
import math
import threading
import time
from typing import Self, cast

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from floorwatch_common.addresses import split_credentials, with_credentials
from floorwatch_common.errors import UserError

PREFIX = "floorwatch:"
TIMEOUT_S = 0.5
RETRY_S = 1.0
PING_S = 2.0  # So that an outage is known before it matters.

log = logging.getLogger(__name__)


class RedisState:
    """A context manager. Leaving it writes what still waits, if the server answers."""

    def __init__(self, url: str) -> None:
        try:
            self._redis = redis.Redis.from_url(
                with_credentials(*split_credentials(url)),
                socket_timeout=TIMEOUT_S,
                socket_connect_timeout=TIMEOUT_S,
                retry=Retry(NoBackoff(), 0),
            )
        except ValueError:  # Its own message may quote the password.
            raise UserError("the Redis address must be like redis://HOST:PORT/0") from None
        self._waiting: dict[str, tuple[bytes, float]] = {}  # The newest value, and when it expires.
        self._changed = threading.Condition()
        self._closed = threading.Event()
        self.is_failing = False
        self._writer = threading.Thread(target=self._write_until_closed, name="redis", daemon=True)

    def __enter__(self) -> Self:
        self._writer.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._closed.set()
            self._changed.notify()
        self._writer.join()
        self._write()
        self._redis.close()

    def put(self, key: str, value: bytes, keep_s: float) -> None:
        with self._changed:
            self._waiting[key] = value, time.monotonic() + keep_s
            self._changed.notify()

    def get(self, key: str) -> bytes | None:
        if kept := self._waiting.get(key):
            return kept[0] if kept[1] > time.monotonic() else None
        try:
            return None if self.is_failing else cast(bytes | None, self._redis.get(PREFIX + key))
        except redis.RedisError as error:
            self._failed(error)
            return None

    def _write_until_closed(self) -> None:
        while not self._closed.is_set():
            with self._changed:
                self._changed.wait_for(
                    lambda: self._waiting or self.is_failing or self._closed.is_set(), PING_S
                )
            if not self._write():
                self._closed.wait(RETRY_S)

    def _write(self) -> bool:
        with self._changed:
            batch = dict(self._waiting)
        try:
            with self._redis.pipeline(transaction=False) as pipeline:
                for key, (value, until_s) in batch.items():
                    keep_ms = math.ceil(1000 * (until_s - time.monotonic()))
                    pipeline.set(PREFIX + key, value, px=max(keep_ms, 1))
                pipeline.ping()
                pipeline.execute()
        except redis.RedisError as error:
            self._failed(error)
            return False
        with self._changed:
            self._waiting = {
                k: kept for k, kept in self._waiting.items() if kept is not batch.get(k)
            }
        self.is_failing = False
        return True

    def _failed(self, error: redis.RedisError) -> None:
        if not self.is_failing:
            log.warning("Redis cannot be used (%s); state is kept here", type(error).__name__)
        with self._changed:
            self.is_failing = True
            self._changed.notify()
