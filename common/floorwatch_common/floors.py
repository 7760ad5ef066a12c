"""A floor's plan: how large it is in metres, and where it lies on the Earth.

Floor positions are metres, with x to the right of the plan and y up it.
"""

import math
from typing import Annotated, Self

from pydantic import Field, model_validator

from floorwatch_common.places import Coordinates
from floorwatch_common.settings import Fraction, Settings, Text

EQUATOR_RADIUS_M, ECCENTRICITY_SQUARED = 6_378_137, 0.00669438  # WGS 84.
MIN_ANCHOR_GAP_M = 1
MAX_SCALE_ERROR = 2  # Between the anchors' distance on the Earth and on the plan.

Length = Annotated[float, Field(ge=0.5, le=10_000)]
Number = Annotated[float, Field(ge=-1e9, le=1e9)]
Point = tuple[float, float]


class Anchor(Coordinates):
    """A point that is known both on the plan and on the Earth."""

    plan: tuple[Fraction, Fraction]
    """[x, y] in fractions of the plan; [0, 0] is top left."""


class Floor(Settings):
    """One level of the site. Nobody is ever matched across floors."""

    id: Text
    """A short name, unique in the site."""
    width_m: Length
    """The distance that the plan covers from its left edge to its right."""
    height_m: Length
    """The distance that it covers from its top edge to its bottom."""
    bottom_left_m: tuple[Number, Number] = (0, 0)
    """That corner of the plan, in the floor coordinates of imported calibrations."""
    anchors: list[Anchor] = []
    """Two, far apart, give each incident a latitude and longitude."""

    @model_validator(mode="after")
    def _anchors_agree_with_the_plan(self) -> Self:
        if not self.anchors:
            return self
        if len(self.anchors) != 2:
            raise ValueError(f"floor {self.id!r} needs two anchors, or none")
        on_plan_m, on_earth_m = map(abs, self._anchor_gaps_m())
        if on_plan_m < MIN_ANCHOR_GAP_M:
            raise ValueError(f"floor {self.id!r} has both anchors at one spot; move them apart")
        if not 1 / MAX_SCALE_ERROR < on_earth_m / on_plan_m < MAX_SCALE_ERROR:
            raise ValueError(
                f"the anchors of floor {self.id!r} are {on_plan_m:.0f} m apart on the plan but "
                f"{on_earth_m:.0f} m on the Earth; check width_m, latitude and longitude"
            )
        return self

    def in_metres(self, x: float, y: float) -> Point:
        left_m, bottom_m = self.bottom_left_m
        return left_m + x * self.width_m, bottom_m + (1 - y) * self.height_m

    def on_plan(self, x_m: float, y_m: float) -> Point:
        left_m, bottom_m = self.bottom_left_m
        return (x_m - left_m) / self.width_m, 1 - (y_m - bottom_m) / self.height_m

    def on_earth(self, x_m: float, y_m: float) -> Point | None:
        """Latitude and longitude, if the floor has anchors."""
        if not self.anchors:
            return None
        first, (on_plan_m, on_earth_m) = self.anchors[0], self._anchor_gaps_m()
        away_m = (
            (complex(x_m, y_m) - complex(*self.in_metres(*first.plan))) * on_earth_m / on_plan_m
        )
        east_m, north_m = _degree_m(first.latitude)
        return first.latitude + away_m.imag / north_m, _wrapped(
            first.longitude + away_m.real / east_m
        )

    def _anchor_gaps_m(self) -> tuple[complex, complex]:
        """From the first anchor to the second: along x and y, and to the east and north."""
        first, second = self.anchors
        east_m, north_m = _degree_m(first.latitude)
        east_deg = _wrapped(second.longitude - first.longitude)
        return (
            complex(*self.in_metres(*second.plan)) - complex(*self.in_metres(*first.plan)),
            complex(east_deg * east_m, (second.latitude - first.latitude) * north_m),
        )


def _degree_m(latitude: float) -> Point:
    """The length of a degree of longitude, and of latitude."""
    flattened = 1 - ECCENTRICITY_SQUARED * math.sin(math.radians(latitude)) ** 2
    across_m = math.radians(EQUATOR_RADIUS_M) / math.sqrt(flattened)
    return (
        across_m * math.cos(math.radians(latitude)),
        across_m * (1 - ECCENTRICITY_SQUARED) / flattened,
    )


def _wrapped(longitude: float) -> float:
    return (longitude + 180) % 360 - 180
