import pytest

from floorwatch_common.site import Camera, Grades, Site, Zone
from tests.alerts.scene import ELSEWHERE, Scene

TRACKS = Zone(name="tracks", kind="dangerous", polygon=[(0, 0.5), (0.5, 0.5), (0.5, 1), (0, 1)])
STATION = Site(cameras=[Camera(id="hall", source="a.mp4", place="Platform 2", zones=[TRACKS])])


@pytest.mark.parametrize(
    ("behaviours", "grades"),
    [
        ("", []),
        ("up", []),
        ("stumble up", [(0, "fall", "notice")]),
        ("staggering", [(0, "distress", "notice")]),
        ("fall down", [(0, "fall", "warning"), (30, "fall", "critical")]),
        ("fall down motionless", [(0, "fall", "warning"), (10, "fall", "critical")]),
        ("collapse down", [(0, "collapse", "warning"), (30, "collapse", "critical")]),
        ("slump", [(0, "collapse", "warning")]),
        ("slump motionless", [(0, "collapse", "warning"), (30, "collapse", "critical")]),
        ("down", [(10, "person_down", "warning"), (30, "person_down", "critical")]),
        ("down motionless", [(10, "person_down", "critical")]),
        ("down convulsing", [(0, "person_down", "critical")]),
        ("convulsing", [(0, "distress", "critical")]),
        ("clutching_chest", [(5, "distress", "warning")]),
        ("lying_on_seat", []),
        ("lying_on_seat motionless", [(300, "person_down", "warning")]),
    ],
)
def test_the_table_of_grades(behaviours, grades):
    scene = Scene().shows(*behaviours.split(), for_s=320)
    assert scene.grades() == grades
    assert len(scene.messages) == len(grades)


def test_a_hand_on_the_chest_for_a_moment_is_nothing():
    assert Scene().shows("clutching_chest", for_s=4).shows(for_s=20).incidents() == []


def test_sitting_on_the_floor_for_a_moment_is_nothing():
    assert Scene().shows("down", for_s=9).shows("up", for_s=30).incidents() == []


def test_what_looked_like_the_floor_turns_out_to_be_a_sofa():
    assert Scene().shows("down", for_s=2).shows("lying_on_seat", for_s=60).incidents() == []


def test_moving_restarts_the_clock_of_stillness():
    scene = Scene().shows("fall", "motionless", for_s=8).shows("fall", for_s=1)
    scene.shows("fall", "motionless", for_s=12)
    assert scene.grades() == [(0, "fall", "warning"), (19, "fall", "critical")]


@pytest.mark.parametrize(("pause_s", "severity"), [(50, "critical"), (70, "warning")])
def test_going_down_within_a_minute_of_clutching_the_chest_is_critical(pause_s, severity):
    incident = (
        Scene().shows("clutching_chest", for_s=3).shows(for_s=pause_s).shows("fall").incident()
    )
    assert incident["severity"] == severity
    assert ("clutching_chest" in incident["signs"]) == (severity == "critical")


def test_being_down_in_a_dangerous_zone_is_critical_at_once():
    incident = Scene(STATION).shows("down").incident()
    assert (incident["severity"], incident["place"]) == ("critical", "Platform 2, tracks")
    assert incident["reasons"] == ["down in a dangerous zone", "saw down"]


def test_a_fall_beside_the_dangerous_zone_is_a_warning():
    incident = Scene(STATION).shows("fall", box=ELSEWHERE).incident()
    assert (incident["severity"], incident["place"]) == ("warning", "Platform 2")


def test_the_newest_site_document_applies_without_a_restart():
    scene = Scene()
    scene.alerts.handle(Site(grades=Grades(down_warning_s=2)).document(2))
    scene.alerts.handle(Site().document(1))
    assert scene.shows("down", for_s=5).grades() == [(2, "person_down", "warning")]
