"""Parts of a picture, and where things are on the floor plan and the Earth."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field, field_validator

from floorwatch_common.settings import Fraction, Settings, Text

NEAREST = 0.15  # How far away the bottom of a picture is, as a share of the camera's reach.

ZoneKind = Literal[
    "bed",
    "sofa",
    "bench",
    "dangerous",
    "area",
    "restricted",
    "barrier",
    "walkway",
    "stairs",
    "crossing",
    "door",
]


class Region(Settings):
    polygon: Annotated[list[tuple[Fraction, Fraction]], Field(min_length=3)]
    """Corners in order, as [x, y] in fractions of the upright picture; [0, 0] is top left."""

    @field_validator("polygon")
    @classmethod
    def _encloses_something(cls, corners: list[tuple[float, float]]) -> list[tuple[float, float]]:
        edges = zip(corners, corners[1:] + corners[:1], strict=True)
        if abs(sum(x0 * y1 - x1 * y0 for (x0, y0), (x1, y1) in edges)) < 1e-9:
            raise ValueError("the corners enclose nothing; list them in order round the zone")
        return corners

    def contains(self, x: float, y: float) -> bool:
        """Whether a ray from the point to the right crosses an odd number of edges."""
        edges = zip(self.polygon, self.polygon[1:] + self.polygon[:1], strict=True)
        crossings = sum(
            (y0 > y) != (y1 > y) and x < x0 + (y - y0) * (x1 - x0) / (y1 - y0)
            for (x0, y0), (x1, y1) in edges
        )
        return crossings % 2 == 1


class Zone(Region):
    """A named part of one camera's picture."""

    name: Text
    """Added to the place of incidents in it."""
    kind: ZoneKind
    """A bed, sofa or bench excuses lying down on purpose. Being down in a dangerous zone or on
    stairs is critical at once. An area only names the place. The rest say where to watch for
    other behaviours: docs/behaviours.md."""

    @property
    def is_perilous(self) -> bool:
        """For someone who is down in it."""
        return self.kind in ("dangerous", "stairs")

    def is_under(self, xyxy: Sequence[float], lying: bool) -> bool:
        """Under the feet of a box, or under the middle of someone lying."""
        left, top, right, bottom = xyxy
        heights = [min(bottom, 0.999)]  # The picture's edge belongs to a zone drawn up to it.
        if lying:
            heights.append((top + bottom) / 2)
        return any(self.contains((left + right) / 2, y) for y in heights)


class Mask(Region):
    """A part of one camera's picture that nobody is shown. Falls in it are still found."""

    name: str = ""
    """What it hides."""


class Pin(Settings):
    """Where a camera is on the floor plan, and what it looks at."""

    x: Fraction
    """From the left of the plan."""
    y: Fraction
    """From the top of the plan."""
    heading_deg: Annotated[float, Field(ge=-360, le=360)] = 0
    """0 looks up the plan, and 90 to its right."""
    field_deg: Annotated[float, Field(gt=0, le=360)] = 80
    """How wide it sees."""
    reach: Annotated[float, Field(gt=0, le=2)] = 0.25
    """How far it sees, as a fraction of the plan's width."""

    def on_plan(self, x: float, y: float, plan_aspect: float) -> tuple[float, float]:
        """Roughly where a point of the picture lies: higher up is further away."""
        angle = math.radians(self.heading_deg + (x - 0.5) * self.field_deg)
        distance = self.reach * (1 - y * (1 - NEAREST))
        right, up = distance * math.sin(angle), distance * math.cos(angle) * plan_aspect
        return min(max(self.x + right, 0), 1), min(max(self.y - up, 0), 1)


class Coordinates(Settings):
    """A point on the Earth, in WGS 84."""

    latitude: Annotated[float, Field(ge=-90, le=90)]
    """Degrees north."""
    longitude: Annotated[float, Field(ge=-180, le=180)]
    """Degrees east."""


class Map(Settings):
    """The geographic map, which is shown only with both coordinates and a tile server."""

    coordinates: Coordinates | None = None
    """The middle of the site."""
    tile_url: str | None = Field(
        default=None, pattern=r"^https?://[A-Za-z0-9.{}-]+(:[0-9]+)?/\S*\{z\}\S*$"
    )
    """Such as https://tiles.example.org/{z}/{x}/{y}.png. Operators' browsers fetch from it."""
    attribution: str = ""
    """The credit that the tile server asks for."""
