"""Conduct, as the alerts service tells it."""

from copy import deepcopy

import pytest

from floorwatch_alerts.lifecycle import is_open
from floorwatch_common.incident_types import CONDUCT
from floorwatch_common.site import Site
from floorwatch_common.v1.incident_pb2 import Resolution
from floorwatch_common.v1.track_pb2 import Conduct, People, Position
from tests.alerts.scene import ELSEWHERE, HERE, STEP_S, Scene, person
from tests.alerts.shift import Shift


def conduct(name, *track_ids, box=HERE, **more):
    behaviour = f"BEHAVIOUR_{name.upper()}"
    return Conduct(behaviour=behaviour, track_ids=track_ids, xyxy=box, because="seen", **more)


class Street(Scene):
    def sees(self, *seen, for_s=STEP_S, people=None, camera="hall"):
        everyone = people or [person(track, {}) for each in seen for track in each.track_ids]
        for _ in range(round(for_s / STEP_S)):
            step = People(camera_id=camera, time_s=self.now_s, people=everyone, conduct=seen)
            self.messages += self.alerts.handle(step) + self.alerts.tick(self.now_s)
            self.now_s += STEP_S
        return self

    def resolves(self):
        resolved = deepcopy(self.messages[-1])
        resolved.end_s, resolved.handling.cut_short = self.now_s, True
        self.alerts.handle(Resolution(incident=resolved))
        return self

    def told(self):
        return [(each["type"], each["severity"], each["open"]) for each in self.incidents()]


def test_only_what_needs_someone_now_makes_a_sound():
    told = [Street().sees(conduct(name, 1), for_s=11).incident() for name in CONDUCT]
    alarms = {each["type"] for each in told if each["severity"] != "notice"}
    assert alarms == {"fight", "climbing", "vehicle_on_walkway", "crowding"}


def test_a_fight_is_a_notice_at_once_a_warning_when_it_lasts_and_ends_when_last_seen():
    street = Street().sees(conduct("fight", 1, 2), for_s=4).is_empty(for_s=6)
    assert street.grades() == [(0, "fight", "notice"), (3, "fight", "warning")]
    assert (street.incident()["raised_s"], street.incident()["end_s"]) == (3, 3.75)


def test_a_fight_is_one_incident_whoever_joins_and_however_their_tracks_change():
    street = Street().sees(conduct("fight", 1), conduct("fight", 2), for_s=1)
    street.sees(conduct("fight", 2, 3, box=ELSEWHERE), for_s=1)
    assert street.sees(conduct("fight", 8, 9, box=ELSEWHERE), for_s=2).told() == [
        ("fight", "warning", True)
    ]


def test_fights_far_apart_and_runners_side_by_side_are_each_their_own_incident():
    fights = conduct("fight", 1, 2), conduct("fight", 3, 4, box=ELSEWHERE)
    street = Street().sees(*fights, conduct("running", 5), conduct("running", 6), for_s=1)
    assert [each["person_id"] for each in street.incidents()] == [1, 3, 5, 6]


def test_two_cameras_that_see_different_fighters_of_one_fight_raise_one_incident():
    street, pair = Street(), [person(1, {}), person(2, {})]
    for fighter, x_m in zip(pair, (3, 4), strict=True):
        fighter.position.CopyFrom(Position(floor_id="ground", x_m=x_m))
    for _ in range(8):
        street.sees(conduct("fight", 1), people=pair[:1])
        street.sees(conduct("fight", 2, box=ELSEWHERE), people=pair[1:], camera="door")
    assert (street.incident()["camera_id"], street.incident()["position"]["x_m"]) == ("hall", 3)


def test_a_flickering_score_is_one_incident_that_changes_once():
    street = Street()
    for _ in range(20):
        street.sees(conduct("climbing", 1)).is_empty(for_s=2)
    assert len(street.messages) == 1


def test_analysis_that_lags_behind_the_clock_ends_nothing_but_a_dead_camera_does():
    street = Street()
    for step in range(40):
        seen = People(camera_id="hall", time_s=step / 4, conduct=[conduct("vehicle_on_walkway")])
        street.messages += street.alerts.tick(step / 4 + 6) + street.alerts.handle(seen)
    assert len(street.messages) == 1
    street.now_s = 16
    assert street.sends_nothing(for_s=8).incident()["end_s"] == 9.75


def test_two_scuffles_with_a_long_pause_do_not_add_up_to_a_warning():
    street = Street().sees(conduct("fight", 1, 2), for_s=1).is_empty(for_s=8)
    assert street.sees(conduct("fight", 1, 2), for_s=1).told() == [("fight", "notice", True)]


@pytest.mark.parametrize(
    ("name", "gravity", "switch", "grade"),
    [
        ("restricted_zone", "GRAVITY_GRAVE", {"grade": "notice"}, "critical"),
        ("vehicle_on_walkway", "GRAVITY_SLIGHT", {"grade": "critical"}, "notice"),
        ("running", None, {"grade": "warning"}, "warning"),
        ("climbing", None, {"after_s": 5}, "notice"),
    ],
)
def test_a_switch_sets_the_grade_except_of_danger_and_wheelchairs(name, gravity, switch, grade):
    street = Street(Site(behaviours={name: switch})).sees(conduct(name, 1, gravity=gravity))
    assert street.incident()["severity"] == grade


def test_a_fall_in_a_fight_is_told_exactly_as_it_would_be_alone():
    fallen = [person(1, {"fall": 0, "down": 0.5}), person(2, {})]
    alone = Street().sees(people=fallen, for_s=35)
    fighting = Street().sees(conduct("fight", 1, 2), people=fallen, for_s=5)
    fall, fight = fighting.sees(people=fallen, for_s=30).incidents()
    assert (fall, fight["open"]) == (alone.incident(), False)


def test_a_resolved_trespass_stays_quiet_until_it_becomes_dangerous():
    street = Street().sees(conduct("restricted_zone", 1)).resolves()
    assert len(street.sees(conduct("restricted_zone", 1), for_s=60).incidents()) == 1
    street.sees(conduct("restricted_zone", 1, gravity="GRAVITY_GRAVE"))
    assert street.told()[1:] == [("restricted_zone", "critical", True)]


def test_a_fight_that_breaks_out_again_after_being_resolved_is_a_new_incident():
    street = Street().sees(conduct("fight", 1, 2), for_s=4).resolves().is_empty(for_s=8)
    assert len(street.sees(conduct("fight", 1, 2)).incidents()) == 2


@pytest.mark.parametrize("goes_on", [True, False])
def test_after_a_restart_an_open_incident_carries_on_or_ends(goes_on):
    before = Street().sees(conduct("climbing", 1), for_s=1).messages[-1]
    after = Street(open_incidents=[before], now_s=60).sends_nothing(for_s=1)
    after.sees(*[conduct("climbing", 7)] * goes_on, for_s=5)
    assert [(each.id, is_open(each)) for each in after.messages] == [(before.id, False)] * (
        not goes_on
    )


def test_both_incidents_of_one_person_are_stored_and_the_fall_goes_first(data_dir):
    street = Street(now_s=1.8e9).sees(conduct("climbing", 1, since_s=1.8e9), for_s=1)
    street.sees(conduct("climbing", 1), people=[person(1, {"fall": street.now_s})])
    with Shift(data_dir, now_s=street.now_s) as shift:
        shift.raises(*street.messages)
    with Shift(data_dir, now_s=street.now_s) as shift:
        fall, climbing = shift.get("/queue")["items"]
        assert (fall["type"], climbing["type"]) == ("fall", "climbing")
        assert shift.ids("/incidents?type=climbing") == [climbing["id"]]
        shift.post(f"/incidents/{climbing['id']}/resolve", outcome="real")
        assert shift.ids("/queue") == [fall["id"]]


def test_a_fall_that_is_switched_off_by_name_is_still_someone_down():
    street = Street(Site(behaviours={"fall": False})).shows("fall", "down", for_s=11)
    assert street.grades() == [(10, "person_down", "warning")]


def test_lying_on_the_mats_can_be_switched_off_while_a_fall_there_still_escalates():
    site = Site(behaviours={"person_down": False})
    assert Street(site).shows("down", for_s=40).incidents() == []
    assert Street(site).shows("fall", "down", for_s=31).told() == [("fall", "critical", True)]


def test_people_gathering_round_raise_the_incident_of_someone_down_and_of_nobody_else():
    street = Street().shows("fall", "down", for_s=2).shows("fall", "down", "surrounded")
    assert street.told() == [("fall", "critical", True)]
    assert Street().shows("surrounded", for_s=5).incidents() == []
