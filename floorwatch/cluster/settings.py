"""What a replica is told by its environment. Each field is FLOORWATCH_ and its name in capitals."""

import os
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from floorwatch_alerts.exposure import Exposure
from floorwatch_common.errors import UserError

PREFIX = "FLOORWATCH_"

Port = Annotated[int, Field(ge=0, le=65535)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)

    kafka_url: str = Field(repr=False)
    partitions: int = Field(12, ge=1, le=4096)  # Of the topics that do not exist yet.
    replication: int = Field(-1, ge=-1)  # The same; -1 is the broker's default.
    redis_url: str = Field("", repr=False)
    database_url: str = Field("", repr=False)
    key: str = Field("", repr=False)
    token: str = Field("", repr=False)
    site: Path | None = None
    host: str = "127.0.0.1"
    port: Port = 8080
    metrics_port: Port = 9100
    proxies: str = ""
    tls_cert: Path | None = None
    tls_key: Path | None = None
    url: str | None = None
    alerts_url: str = ""
    own_url: str = ""

    @classmethod
    def from_environment(cls) -> Self:
        given = {name: os.environ.get(_variable(name), "").strip() for name in cls.model_fields}
        try:
            return cls.model_validate({name: value for name, value in given.items() if value})
        except ValidationError as invalid:
            error = invalid.errors()[0]
            cause = "it is not set" if error["type"] == "missing" else error["msg"].lower()
            raise UserError(f"{_variable(str(error['loc'][0]))}: {cause}") from None

    def require(self, *names: str) -> None:
        if missing := [_variable(name) for name in names if not getattr(self, name)]:
            raise UserError(f"this service needs {' and '.join(missing)} in its environment")

    @property
    def exposure(self) -> Exposure:
        return Exposure(self.host, self.tls_cert, self.tls_key, listed(self.proxies), self.url)


def listed(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _variable(name: str) -> str:
    return PREFIX + name.upper()
