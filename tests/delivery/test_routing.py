from datetime import UTC, datetime

import pytest

from floorwatch_alerts.delivery.routing import Router
from floorwatch_alerts.json import as_json
from floorwatch_common.site import Site
from tests.delivery.room import CAMERAS, a_fall
from tests.delivery.servers import eventually

NIGHTS = {"name": "nights", "periods": [{"start": "22:00", "end": "06:00"}]}
STAIRS = {"name": "Stairs, east", "kind": "dangerous", "polygon": [[0, 0], [1, 0], [1, 1]]}


class Story:
    """One incident at a site in Tokyo, nine hours ahead of UTC."""

    def __init__(self, chain=(), **recipients):
        listed = [{"name": name, "address": "-"} | each for name, each in recipients.items()]
        self.site = Site(
            cameras=[CAMERAS[0] | {"zones": [STAIRS]}, CAMERAS[1]],
            recipients=listed,
            schedules=[NIGHTS],
            timezone="Asia/Tokyo",
            alarms={"chain": chain},
        )
        self._router, self._incident = Router(), as_json(a_fall())

    def told(self, event, at="12:00:00", **changes):
        self._incident = self._incident | changes | {"revision": self._incident["revision"] + 1}
        now_s = datetime.fromisoformat(f"2027-03-01T{at}+09:00").astimezone(UTC).timestamp()
        owed = self._router.route(self.site, event, self._incident, now_s)
        return {delivery.recipient: delivery.event for delivery in owed}


@pytest.mark.parametrize(
    ("wants", "seen", "is_told"),
    [
        ({}, {}, True),
        ({}, {"severity": "notice"}, False),
        ({"min_severity": "notice"}, {"severity": "notice"}, True),
        ({"min_severity": "critical"}, {}, False),
        ({"types": ["collapse"]}, {}, False),
        ({"types": ["collapse", "fall"]}, {}, True),
        ({"areas": [" ward  1"]}, {}, True),
        ({"areas": ["Ward 2"]}, {}, False),
        ({"areas": ["yard"]}, {"camera_id": "yard"}, True),
        ({"areas": ["Stairs, east"]}, {}, False),
        ({"areas": ["Stairs, east"]}, {"place": "Hall, Stairs, east"}, True),
        ({"schedule": "nights"}, {"at": "21:59:59"}, False),
        ({"schedule": "nights"}, {"at": "05:59:00"}, True),
    ],
)
def test_grade_type_area_and_schedule_choose_who_is_told(wants, seen, is_told):
    assert ("nurse" in Story(nurse=wants).told("raised", **seen)) == is_told


def test_someone_first_concerned_midway_gets_a_whole_alarm():
    story = Story(nurse={}, doctor={"min_severity": "critical"}, physio={"types": ["fall"]})
    assert story.told("raised", type="person_down") == {"nurse": "raised"}
    assert story.told("updated", type="fall") == {"physio": "raised"}
    everyone = {"nurse": "rose", "physio": "rose", "doctor": "raised"}
    assert story.told("rose", severity="critical") == everyone


def test_a_shift_that_ends_hears_the_outcome_but_no_reminder():
    story = Story(night={"schedule": "nights"})
    assert story.told("raised", at="05:59:00") == {"night": "raised"}
    assert story.told("repeated", at="06:30:00") == {}
    assert story.told("resolved", at="06:31:00", state="resolved") == {"night": "resolved"}


def test_a_shift_that_begins_is_told_of_an_unanswered_alarm_only():
    unanswered, answered = Story(night={"schedule": "nights"}), Story(night={"schedule": "nights"})
    assert unanswered.told("raised", at="21:59:50") == answered.told("raised", at="21:59:50") == {}
    assert unanswered.told("repeated", at="22:00:20") == {"night": "raised"}
    assert answered.told("acknowledged", at="22:00:10", state="acknowledged") == {}


def test_reminders_are_spaced_for_each_recipient():
    story = Story(mail={}, pager={"repeat_s": 0})
    story.told("raised", at="12:00:00")
    assert story.told("repeated", at="12:00:30") == {"pager": "repeated"}
    assert story.told("repeated", at="12:05:00") == {"mail": "repeated", "pager": "repeated"}
    assert story.told("repeated", at="12:05:30") == {"pager": "repeated"}


def test_the_chain_passes_over_whoever_is_off_duty():
    story = Story(["night", "senior", "head"], night={"schedule": "nights"}, senior={}, head={})
    assert story.told("raised") == {}
    assert story.told("escalated", escalation=1) == {"senior": "escalated"}
    assert story.told("acknowledged", state="acknowledged") == {"senior": "acknowledged"}


def test_an_unanswered_alarm_climbs_the_chain(room, mail):
    staff = [mail.recipient(name, f"{name}@example.org") for name in ("nurse", "senior", "head")]
    room.open(*staff, alarms={"chain": ["senior", "head"], "escalate_s": 0.5})
    fall = room.falls(pictured=True)
    eventually(lambda: mail.subjects("head@example.org"))
    firsts = {}
    for delivery in room.deliveries(fall):
        firsts.setdefault(delivery["recipient"], delivery["event"])
    assert list(firsts.items()) == [
        ("nurse", "raised"),
        ("senior", "escalated"),
        ("head", "escalated"),
    ]
    assert mail.subjects("head@example.org") == ["WARNING, unanswered: fall at Hall"]
