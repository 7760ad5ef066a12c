from datetime import datetime

import pytest

from floorwatch_common.site import Site

NIGHTS = {"name": "nights", "periods": [{"days": ["fri", "sat"], "start": "22:00", "end": "6:00"}]}
MONDAYS = {"name": "mondays", "periods": [{"days": ["mon"]}]}
SITE = Site(timezone="Europe/Paris", schedules=[NIGHTS, MONDAYS])


@pytest.mark.parametrize(
    ("name", "time", "holds"),
    [
        ("nights", "2027-01-15T21:59+01:00", False),
        ("nights", "2027-01-15T22:00+01:00", True),
        ("nights", "2027-01-15T03:00+01:00", False),  # That night began on Thursday.
        ("nights", "2027-03-28T05:59+02:00", True),  # The clocks have just gone forward.
        ("nights", "2027-03-28T06:00+02:00", False),
        ("mondays", "2027-01-18T23:59:59+01:00", True),
        ("mondays", "2027-01-19T00:00+01:00", False),
        (None, "2027-01-19T00:00+01:00", True),
    ],
)
def test_a_schedule_follows_the_sites_own_clocks(name, time, holds):
    assert SITE.in_schedule(name, datetime.fromisoformat(time).timestamp()) == holds
