"""Times of the week, on the site's own clocks."""

from datetime import datetime
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, Field

from floorwatch_common.settings import Settings, Text

Day = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
DAYS: tuple[Day, ...] = get_args(Day)
ClockTime = Annotated[
    str,
    Field(pattern=r"^(([01]?[0-9]|2[0-3]):[0-5][0-9]|24:00)$"),
    AfterValidator(lambda typed: typed.zfill(5)),  # So that times compare as text.
]


class Period(Settings):
    """Some hours of some days."""

    days: Annotated[list[Day], Field(min_length=1)] = list(DAYS)
    """The days on which it starts."""
    start: ClockTime = "00:00"
    """As HH:MM."""
    end: ClockTime = "24:00"
    """As HH:MM. Unless it is later than the start, it is on the next day."""

    def covers(self, local: datetime) -> bool:
        time, today, yesterday = f"{local:%H:%M}", DAYS[local.weekday()], DAYS[local.weekday() - 1]
        if self.start < self.end:
            return today in self.days and self.start <= time < self.end
        return (today in self.days and time >= self.start) or (
            yesterday in self.days and time < self.end
        )


class Schedule(Settings):
    """When a camera is watched, or a recipient is on duty."""

    name: Text
    """What cameras and recipients call it."""
    periods: Annotated[list[Period], Field(min_length=1)]
    """It holds during any of these."""
