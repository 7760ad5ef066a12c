import pytest

from floorwatch_alerts.json import as_json
from floorwatch_common.floors import Anchor
from floorwatch_common.site import Site, Zone
from floorwatch_common.v1.incident_pb2 import SEVERITY_CRITICAL, SIGN_MOTIONLESS
from tests.fusion.hall import SITE, STANDING, Body, Hall, changed, fallen

UPRIGHT, FALLEN = Body(), fallen(2)
FOOLED, LOST = fallen(2, shape=STANDING), fallen(2, sight="nobody")


def standing(site=SITE, **more):
    """A hall in which all three cameras have seen someone for two seconds."""
    return Hall(site, **more).shows(2, a=UPRIGHT, b=UPRIGHT, c=UPRIGHT)


def test_a_fall_in_three_views_is_one_incident_with_its_place_views_and_path():
    anchors = [
        Anchor(plan=SITE.floors[0].on_plan(0, 0), latitude=48, longitude=2),
        Anchor(plan=SITE.floors[0].on_plan(0, 5), latitude=48.000045, longitude=2),
    ]
    floors = [SITE.floors[0].model_copy(update={"anchors": anchors})]
    walker = Body((-2, 0), velocity=(1, 0))
    hall = Hall(SITE.model_copy(update={"floors": floors})).shows(2, a=walker, b=walker, c=walker)
    hall.shows(1, a=LOST, b=FALLEN, c=FALLEN, darkness={"b": 0.5})
    [incident] = map(
        as_json, hall.shows(31, a=LOST, b=FALLEN, c=FALLEN, darkness={"b": 0.5}).incidents
    )
    at = incident["position"]
    assert [view["camera_id"] for view in incident["views"]] == ["c", "b", "a"]
    assert (at["floor"], at["x_m"], at["y_m"]) == ("ground", *[pytest.approx(0, abs=0.3)] * 2)
    assert (at["latitude"], at["longitude"]) == pytest.approx((48, 2), abs=5e-6)
    assert incident["path"][0]["x_m"] < -1.5 < -0.6 < incident["path"][-1]["x_m"]


def test_one_calibrated_camera_warns_in_the_very_step_that_an_uncalibrated_one_does():
    raised_s = [
        Hall(site).shows(2, a=UPRIGHT).shows(1, a=FALLEN).incidents[0].raised_s
        for site in (SITE, Site())
    ]
    assert raised_s == [2.125, 2.125]


def test_a_dead_camera_holds_back_a_warning_for_half_a_second_at_most():
    [incident] = standing().shows(2, a=LOST).incidents
    assert incident.raised_s <= 2.5


def test_a_camera_that_runs_late_has_no_vote():
    hall = Hall().shows(4, a=UPRIGHT, b=UPRIGHT, late_s={"b": 2})
    [incident] = hall.shows(1, a=fallen(4, sight="nobody"), b=UPRIGHT, late_s={"b": 2}).incidents
    assert incident.raised_s == 4.125


def test_a_fooled_view_is_outvoted_but_not_for_ten_seconds():
    hall = standing().shows(9.5, a=FOOLED, b=UPRIGHT, c=UPRIGHT)
    assert hall.incidents == []
    [incident] = hall.shows(1, a=FOOLED, b=UPRIGHT, c=UPRIGHT).incidents
    assert incident.raised_s == 12


def test_a_fooled_view_that_recovers_raises_nothing():
    hall = standing().shows(3, a=FOOLED, b=UPRIGHT, c=UPRIGHT)
    hall.shows(1 / 8, a=Body(evidence={"up": 5}), b=UPRIGHT).shows(12, a=UPRIGHT, b=UPRIGHT)
    assert hall.incidents == []


@pytest.mark.parametrize(
    "doubtful",
    [
        {"b": UPRIGHT, "darkness": {"b": 0.7}},
        {"b": Body(sight="unspecified")},
        {"b": Body(sight="nobody")},
        {"b": [UPRIGHT, Body((1, 0.17), track=2)]},
        {"b": Body(track=2)},
    ],
    ids=["dark", "not upright", "hidden", "behind someone", "came later"],
)
def test_only_a_clear_view_of_that_person_upright_counts_against_a_fall(doubtful):
    [incident] = standing().shows(1, **doubtful, a=LOST).incidents
    assert incident.raised_s <= 2.5


def test_a_head_on_the_floor_overrules_views_that_take_the_body_for_upright():
    end_on = Body(shape=FALLEN.shape)
    [incident] = standing().shows(1, b=end_on, c=end_on, a=FALLEN).incidents
    assert any("above the floor" in reason for reason in incident.reasons)


def test_seen_up_in_one_view_ends_it_though_another_has_lost_them():
    hall = standing().shows(3, a=LOST, b=FALLEN, c=[])
    hall.shows(1 / 8, a=LOST, b=Body(evidence={"up": 5})).shows(
        20, a=LOST, b=Body(velocity=(0, 0.15))
    )
    [incident] = hall.incidents
    assert incident.end_s == pytest.approx(5.1, abs=0.2)


def test_it_stays_open_while_any_view_still_sees_them_lying():
    hall = standing().shows(3, a=FALLEN, b=FALLEN, c=[])
    hall.shows(1 / 8, a=FALLEN, b=Body(evidence={"up": 5})).shows(5, a=FALLEN, b=UPRIGHT)
    [incident] = hall.incidents
    assert not incident.HasField("end_s")


def test_the_incident_moves_to_a_camera_that_still_sees_them():
    hall = standing().shows(1, a=FALLEN, b=Body(sight="nobody"), c=[])
    [incident] = hall.shows(31, a=[], b=FALLEN).incidents
    assert (incident.camera_id, incident.place, incident.severity) == ("b", "B", SEVERITY_CRITICAL)


def test_a_passer_by_who_was_taken_for_them_does_not_carry_the_incident_off():
    hall = standing().shows(1, a=FALLEN, b=Body(sight="nobody"), c=[])
    [incident] = hall.shows(31, a=[], b=Body(velocity=(0, 0.1))).incidents
    assert (incident.camera_id, incident.severity) == ("a", SEVERITY_CRITICAL)
    assert incident.position.y_m == pytest.approx(0, abs=0.4)


def test_having_got_up_before_does_not_end_a_later_fall_that_is_lost_from_view():
    hall = standing().shows(1, b=FALLEN, a=[], c=[]).shows(1 / 8, b=Body(evidence={"up": 3}))
    hall.shows(15, a=UPRIGHT, b=UPRIGHT).shows(1, a=fallen(18), b=Body(sight="nobody"))
    first, second = hall.shows(5, a=[], b=Body(sight="nobody")).incidents
    assert (first.HasField("end_s"), second.HasField("end_s")) == (True, False)


def test_a_view_that_withdraws_its_glimpse_speaks_only_for_itself():
    glimpse, gone = fallen(2, evidence={"down": 2}), Body(sight="nobody", evidence={"up": 3})
    alone = standing().shows(1, a=glimpse, b=[], c=[]).shows(1 / 8, a=gone).shows(15, a=[])
    beside = standing().shows(1, a=glimpse, b=LOST, c=[]).shows(1 / 8, a=gone).shows(2, b=LOST)
    assert (alone.incidents, beside.incidents[0].HasField("end_s")) == ([], False)


def test_a_track_that_jumps_to_a_helper_leaves_one_incident_with_the_casualty():
    hall = standing().shows(1, a=FALLEN, b=FALLEN, c=FALLEN)
    helper = Body((3, -2), evidence={"up": 3})
    hall.shows(1 / 8, a=helper, b=FALLEN, c=FALLEN).shows(2, a=Body((3, -2)), b=FALLEN, c=FALLEN)
    [incident] = hall.incidents
    assert (incident.camera_id != "a", incident.HasField("end_s")) == (True, False)


def test_a_dangerous_zone_counts_whichever_camera_it_was_drawn_in():
    tracks = Zone(name="tracks", kind="dangerous", polygon=[(0, 0), (1, 0), (1, 1), (0, 1)])
    hall = standing(changed(c={"zones": [tracks]})).shows(1, a=FALLEN, b=FALLEN, c=FALLEN)
    [incident] = hall.incidents
    assert (incident.severity, incident.place) == (SEVERITY_CRITICAL, "C, tracks")


def test_a_view_that_cannot_see_them_move_does_not_make_them_motionless():
    blind = fallen(2, sight="nobody", evidence={"fall": 2, "down": 2, "motionless": 2})
    [incident] = standing().shows(15, b=FALLEN, a=blind, c=[]).incidents
    assert SIGN_MOTIONLESS not in incident.signs


def test_after_a_restart_another_camera_carries_on_the_incident():
    [before] = standing().shows(1, a=FALLEN, b=[], c=[]).incidents
    found = fallen(20, evidence={"down": 20})
    [after] = Hall(open_incidents=[before], now_s=20).shows(15, b=found).incidents
    assert (after.id, after.severity) == (before.id, SEVERITY_CRITICAL)
