"""Stories of conduct through the tracker, fusion and alerts, from observations alone."""

import numpy as np
import pytest

from floorwatch_alerts.json import as_json
from floorwatch_alerts.service import Alerts
from floorwatch_common.incident_types import CONDUCT
from floorwatch_common.runner import Runner
from floorwatch_common.site import Site
from floorwatch_common.v1 import observation_pb2 as seen
from floorwatch_common.v1.incident_pb2 import Incident
from floorwatch_common.v1.track_pb2 import Tracks
from floorwatch_fusion.service import Fusion
from floorwatch_simulator import Observer, Scene, premises, site_of
from floorwatch_tracker.conduct.watchman import Watchman
from floorwatch_tracker.service import Tracker
from floorwatch_tracker.track import Track

ALL_OFF = dict.fromkeys(CONDUCT, False)
LAWN = premises.steps_onto_the_lawn, premises.skirts_the_lawn


def staged(story):
    scene = Scene(seed=1)
    story(scene)
    scene.camera(at=(2, -7, 3.5), looks_at=(2, 0, 0.7), fov_deg=70)
    return scene


def site_for(scene, zone=None, calibrated=False, **behaviours):
    settings = site_of(scene).model_dump() | {"behaviours": ALL_OFF | behaviours}
    [camera] = settings["cameras"]
    camera["zones"] = [premises.zone_of(zone, scene, scene.cameras[0])] if zone else []
    camera["calibration"] = camera["calibration"] if calibrated else None
    return Site.model_validate(settings)


def messages(scene, site, edits=None):
    heard, observer = [], Observer(scene, scene.cameras[0])
    runner = Runner([observer, Tracker("cam", site), Fusion(site), Alerts(site)], heard.append)
    for step in range(round(scene.duration_s * 8)):
        if edited := (edits or {}).get(step / 8):
            runner.deliver(edited.document(version=step))
        runner.tick(step / 8)
    return heard


def incidents(*story):
    return list({m.id: as_json(m) for m in messages(*story) if isinstance(m, Incident)}.values())


@pytest.mark.parametrize("calibrated", [False, True])
@pytest.mark.parametrize(
    ("kind", "zone", "story", "look_alike", "grade"),
    [
        ("running", None, premises.runs, premises.hurries, "notice"),
        ("restricted_zone", "restricted", *LAWN, "notice"),
        ("restricted_zone", "dangerous", *LAWN, "critical"),
    ],
)
def test_each_is_told_and_its_look_alike_is_not(kind, zone, story, look_alike, grade, calibrated):
    def told(script):
        scene = staged(script)
        site = site_for(scene, zone, calibrated, **{kind: True})
        return [(each["type"], each["severity"]) for each in incidents(scene, site)]

    assert (told(story), told(look_alike)) == ([(kind, grade)], [])


def test_someone_who_falls_on_the_tracks_has_two_incidents_that_name_the_place():
    scene = staged(lambda scene: scene.person().walks(2.5).falls().stirs(1))
    found = incidents(scene, site_for(scene, "dangerous", restricted_zone=True))
    assert [(each["type"], each["severity"], each["place"]) for each in found] == [
        ("restricted_zone", "critical", "Cam, Lawn"),
        ("fall", "critical", "Cam, Lawn"),
    ]


def test_walking_on_stairs_is_no_trespass_but_falling_on_them_is_critical():
    scene = staged(lambda scene: scene.person().walks(2.5).falls().stirs(1))
    [fall] = incidents(scene, site_for(scene, "stairs", restricted_zone=True))
    assert (fall["type"], fall["severity"]) == ("fall", "critical")


def test_a_limit_on_heads_counts_people_who_stand_far_apart():
    scene = staged(lambda scene: [scene.person(at=(x, 0)).walks(0.2).waits(3) for x in range(4)])
    assert incidents(scene, site_for(scene, crowding=True)) == []
    [crowd] = incidents(scene, site_for(scene, crowding={"max_people": 3}))
    assert crowd["reasons"] == ["4 people, where the limit is 3"]


def test_what_is_off_asks_the_detector_for_nothing():
    scene = staged(lambda scene: [scene.person(at=(x, 0)).walks(2) for x in (0, 1.5, 3)])

    def asked(**on):
        wants = [m for m in messages(scene, site_for(scene, **on)) if isinstance(m, seen.Attention)]
        kinds = {look.kind for each in wants for look in each.looks}
        return kinds - {seen.LOOK_KIND_POSTURE, seen.LOOK_KIND_DETECT}, wants[-1].wants_drift

    assert asked() == (set(), False)
    assert asked(crowding=True, vehicle_on_walkway=True) == ({seen.LOOK_KIND_THINGS}, True)


def test_a_switch_takes_effect_while_watching():
    scene = staged(lambda scene: scene.person().walks(2.5).waits(2).walks(1))
    off, on = (site_for(scene, "restricted", restricted_zone=each) for each in (False, True))
    [trespass] = incidents(scene, off, {4: on})
    assert trespass["start_s"] == 4


@pytest.mark.parametrize(("apart_m", "is_crowd"), [(0.55, True), (1.1, False)])
def test_density_is_judged_from_how_tall_people_look(apart_m, is_crowd):
    scene = Scene()
    camera = scene.camera(at=(0, -7, 3), looks_at=(0, 0, 0.7))
    people = []
    for x, y in apart_m * np.mgrid[-1:2, -1:2].reshape(2, -1).T @ [(1, 0), (0.33, 1)]:
        (middle, feet), (_, top) = camera.project(np.array([(x, y, 0), (x, y, 1.7)]))
        people.append([middle - 0.01, top, middle + 0.01, feet])
    tracks = [
        Track(number, 0, np.multiply(xyxy, (4 / 3, 1) * 2), 4 / 3, np.ones(1))
        for number, xyxy in enumerate(people)
    ]
    watchman, attention, told = Watchman("cam", Site(profile="sports")), seen.Attention(), Tracks()
    for step in range(24):
        observation = seen.Observation(time_s=step / 8, aspect=4 / 3)
        for look in attention.looks:
            observation.things_xyxy.extend(look.xyxy)
            observation.things.extend(seen.Thing(name="person", xyxy=b, score=1) for b in people)
        watchman.step(observation, tracks, told, attention := seen.Attention())
    assert bool(told.conduct) == is_crowd
