"""Whether one recipient can be reached."""

import logging
from dataclasses import dataclass
from typing import Literal, Self

from floorwatch_common.v1.journal_pb2 import RecipientHealth

log = logging.getLogger(__name__)


@dataclass
class Health:
    name: str
    error: str | None = None
    failing_since_s: float | None = None
    last_success_s: float | None = None

    @classmethod
    def of(cls, told: RecipientHealth) -> Self:
        times_s = told.failing_since_s or None, told.last_success_s or None
        return cls(told.name, told.error or None, *times_s)

    @property
    def message(self) -> RecipientHealth:
        return RecipientHealth(**vars(self))

    @property
    def state(self) -> Literal["ok", "failing", "untried"]:
        return "failing" if self.error else "ok" if self.last_success_s else "untried"

    def succeeded(self, now_s: float) -> None:
        if self.error:
            log.warning("%r can be reached again", self.name)
        self.error, self.failing_since_s, self.last_success_s = None, None, now_s

    def failed(self, cause: str, now_s: float) -> None:
        if cause != self.error:
            log.error("cannot reach %r: %s", self.name, cause)
        self.error, self.failing_since_s = cause, self.failing_since_s or now_s
