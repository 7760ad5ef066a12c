"""Where clips are kept and for how long, and how live video reaches a browser."""

import re
from pathlib import Path
from typing import Annotated, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from floorwatch_common.settings import Settings

S3 = "s3://"
_HOST = r"([\w.-]+|\[[0-9a-fA-F:]+\])(:[1-9]\d{0,4})?"

Positive = Annotated[float, Field(gt=0, le=1e6)]


class Storage(Settings):
    """Where clips are kept, and for how long. A held incident's clips are kept for good."""

    model_config = ConfigDict(str_strip_whitespace=True)

    url: str | None = None
    """A folder's full path, or s3://BUCKET/PREFIX with the keys in AWS_ACCESS_KEY_ID and
    AWS_SECRET_ACCESS_KEY. Leave it out for the folder clips in the data folder."""
    endpoint_url: str | None = None
    """The address of an S3 server other than Amazon's, such as https://s3.example.org:9000."""
    max_gb: Positive = 50
    """Past this size, clips are erased early."""
    keep_days: Positive = 30
    """For alarms that were real, or that nobody has reviewed."""
    keep_false_hours: Positive = 72
    """For alarms marked false, notices and drills."""

    @field_validator("url")
    @classmethod
    def _is_a_folder_or_bucket(cls, url: str | None) -> str | None:
        if not url:
            return None
        if bucket := re.fullmatch(r"(?i:s3)://([\w.-]+(/[^\s*?\[\]]*)?)", url):
            return S3 + bucket[1].rstrip("/")
        if "\0" in url or not (url.startswith("~/") or Path(url).is_absolute()):
            raise ValueError("give a folder's full path, such as /srv/clips, or s3://BUCKET/PREFIX")
        return url

    @field_validator("endpoint_url")
    @classmethod
    def _is_a_bare_address(cls, address: str | None) -> str | None:
        if address and not re.fullmatch(rf"(?i:https?)://{_HOST}/?", address):
            raise ValueError("give http:// or https://, the host and its port, and nothing else")
        return address or None

    @model_validator(mode="after")
    def _endpoint_has_a_bucket(self) -> Self:
        if self.endpoint_url and not (self.url or "").startswith(S3):
            raise ValueError("endpoint_url needs a url of the form s3://BUCKET/PREFIX")
        return self


class LiveView(Settings):
    """How live video reaches a browser."""

    model_config = ConfigDict(str_strip_whitespace=True)

    stun: str | None = None
    """A STUN server, as HOST:PORT, for WebRTC across NAT. Leave it out and none is asked."""

    @field_validator("stun")
    @classmethod
    def _is_a_host(cls, server: str | None) -> str | None:
        server = (server or "").removeprefix("stun:").removeprefix("//")
        if server and not re.fullmatch(_HOST, server):
            raise ValueError("give the STUN server as HOST:PORT, such as stun.example.org:3478")
        return server or None
