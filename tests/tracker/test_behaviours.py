"""Stories through the tracker, fusion and alerts, from observations alone."""

import pytest

from floorwatch_alerts.json import as_json
from floorwatch_alerts.service import Alerts
from floorwatch_common.runner import Runner
from floorwatch_common.site import Camera, Grades, Site, Zone
from floorwatch_common.v1.incident_pb2 import Incident
from floorwatch_fusion.service import Fusion
from floorwatch_simulator import Observer, Scene
from floorwatch_tracker.service import Tracker

NAP = Grades(lying_on_seat_warning_s=15)


@pytest.fixture(params=[1, 2, 3])
def scene(request):
    scene = Scene(seed=request.param)
    scene.camera()
    return scene


def incidents(scene, **site):
    site, latest = Site(**site), {}

    def keep(message):
        if isinstance(message, Incident):
            latest[message.id] = as_json(message)

    services = [Observer(scene, scene.cameras[0]), Tracker("cam", site), Fusion(), Alerts(site)]
    runner = Runner(services, keep)
    for step in range(round(scene.duration_s * 8)):
        runner.tick(step / 8)
    return list(latest.values())


def told(scene, **site):
    return [(each["type"], each["severity"], *each["signs"]) for each in incidents(scene, **site)]


def test_a_fall_is_a_warning_within_a_second_of_the_landing(scene):
    person = scene.person().walks(2).falls()
    landed_s = person.time_s
    person.stirs(3)
    [fall] = incidents(scene)
    assert (fall["type"], fall["severity"], fall["open"]) == ("fall", "warning", True)
    assert abs(fall["raised_s"] - landed_s) < 1
    assert "of their height" in fall["reasons"][1]


def test_someone_who_keeps_moving_on_the_floor_is_critical_after_30_s(scene):
    scene.person().walks(2).falls().stirs(32)
    [fall] = incidents(scene)
    assert (fall["severity"], fall["reasons"][0]) == ("critical", "down for 30 s")


def test_a_faint_is_a_collapse_and_lying_still_makes_it_critical(scene):
    scene.person().walks(1.5).waits(1).faints(3).lies_still(13)
    assert told(scene) == [("collapse", "critical", "motionless")]


def test_getting_up_ends_the_incident(scene):
    scene.person().walks(1).falls().stirs(3).stands_up().waits(3)
    assert [each["open"] for each in incidents(scene)] == [False]


def test_helpers_neither_end_the_incident_nor_raise_their_own(scene):
    x, y = scene.person().walks(1).falls().lies_still(14).position
    for side in (-1, 1):
        helper = scene.person(at=(x + 2 * side, y - 0.8), enters_s=3)
        helper.walks(to=(x + 0.5 * side, y - 0.5)).kneels(3).stands_up().waits(2)
    assert [(each["type"], each["open"]) for each in incidents(scene)] == [("fall", True)]


def test_two_people_who_fall_side_by_side_are_two_incidents(scene):
    scene.person(at=(0, -0.7)).walks(1).falls().lies_still(5)
    scene.person(at=(1.2, 0.9)).waits(3).falls().lies_still(2)
    assert [each["type"] for each in incidents(scene)] == ["fall", "fall"]


def test_someone_who_was_already_down_is_found_by_the_sweep(scene):
    scene.person(at=(1, 0), posture="lying").lies_still(16)
    assert told(scene) == [("person_down", "critical", "motionless")]


def test_convulsing_is_critical_at_once(scene):
    scene.person().walks(1).falls().convulses(5)
    assert told(scene) == [("fall", "critical", "convulsing")]


def test_a_slump_in_a_seat_is_a_collapse(scene):
    scene.person(on=scene.furniture("chair", at=(1.5, 0))).waits(3).slumps().waits(8)
    assert told(scene) == [("collapse", "warning", "motionless")]


def test_clutching_the_chest_warns_and_going_down_after_it_is_critical(scene):
    person = scene.person(at=(1.5, 0), facing_deg=-90).waits(2).clutches_chest(9)
    assert told(scene) == [("distress", "warning", "clutching_chest")]
    person.faints().stirs(2)
    [incident] = incidents(scene)
    assert incident["reasons"][0] == "down after clutching the chest"


def test_a_stumble_is_only_a_notice(scene):
    scene.person().walks(1.5).stumbles().walks(1.5)
    assert told(scene) == [("fall", "notice")]


def test_staggering_is_only_a_notice(scene):
    scene.person(at=(1.5, 2.5), facing_deg=-90).staggers(4).waits(1)
    assert told(scene) == [("distress", "notice", "staggering")]


@pytest.mark.parametrize(
    "ordinary",
    [
        lambda person: person.walks(1).ties_shoe(6).walks(1),
        lambda person: person.walks(1).bends(3).crouches(4).stands_up(),
        lambda person: person.walks(1).lies_down().stirs(4).stands_up(),
        lambda person: person.walks(1).folds_arms(7).uses_phone(7),
        lambda person: person.weaves(3.5).turns(180).walks(3),
        lambda person: person.walks(8),
        lambda person: person.walks(1.5).walks(to=(1.5, -4.4)).leaves(),
    ],
    ids=["shoe", "crouch", "lie down", "arms", "weave", "out at the side", "out under the camera"],
)
def test_ordinary_life_raises_nothing(scene, ordinary):
    ordinary(scene.person())
    scene.person(at=(30, 30)).waits_until(scene.duration_s + 4)
    assert told(scene) == []


@pytest.mark.parametrize(("kind", "alarms"), [("bed", []), ("bench", ["person_down"])])
def test_a_bed_excuses_a_long_sleep_and_a_bench_does_not(scene, kind, alarms):
    rest = scene.furniture(kind, at=(1.5, 0.5), facing_deg=-90)
    scene.person(at=(0, -0.7)).lies_down(on=rest).lies_still(20)
    assert [each["type"] for each in incidents(scene, grades=NAP)] == alarms


def test_a_bed_does_not_excuse_the_floor_beside_it(scene):
    scene.furniture("bed", at=(1.5, 1), facing_deg=-90)
    scene.person(at=(0.7, -0.3)).waits(2).lies_down().stirs(12)
    assert told(scene) == [("person_down", "warning")]


def test_a_drawn_rest_zone_excuses_lying_down_and_never_a_fall(scene):
    everywhere = Zone(name="mat", kind="bed", polygon=[(0, 0), (1, 0), (1, 1), (0, 1)])
    cameras = [Camera(id="cam", source="simulated", zones=[everywhere])]
    person = scene.person().walks(1).lies_down().stirs(12)
    assert told(scene, cameras=cameras) == []
    person.stands_up().waits(1).falls().stirs(2)
    assert told(scene, cameras=cameras) == [("fall", "warning")]
