"""Whether and how cameras teach themselves."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from floorwatch_common.settings import Settings


class Teaching(Settings):
    """Each camera that sees people is taught a small detector, which then watches it cheaply."""

    enabled: bool = True
    """False stops teaching, and erases the pictures and the students that were kept."""
    share: Annotated[float, Field(ge=0.01, le=1)] = 0.25
    """Of the machine's cores, for teaching. It never takes more than one core."""
    student: Path | None = None
    """A folder that `floorwatch teach` wrote. It watches the cameras that show its view."""
