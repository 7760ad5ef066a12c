"""Settings for noticing that a camera, or floorwatch itself, has stopped watching."""

from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from floorwatch_common.addresses import HIDDEN, split_credentials
from floorwatch_common.settings import VARIABLE, Secret, Settings

PictureFault = Literal["damaged", "covered", "frozen", "blurred", "sideways", "moved"]


class Heartbeat(Settings):
    """An outside monitor, which raises its own alarm when floorwatch stops calling it."""

    url: Secret = Field(repr=False)
    """An http:// or https:// address to GET. In a file, best given as ${VARIABLE}."""
    every_s: Annotated[float, Field(ge=1, le=3600)] = 60
    """How often. Let the monitor wait for two or three, or one lost call is an alarm."""

    @field_validator("url")
    @classmethod
    def _is_a_web_address(cls, url: str) -> str:
        if url == HIDDEN or VARIABLE.fullmatch(url):
            return url
        if VARIABLE.search(url):
            raise ValueError("a ${VARIABLE} must stand alone; put the whole address in it")
        parts = urlsplit(split_credentials(url)[0])
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("it should look like https://host/path")
        return url
