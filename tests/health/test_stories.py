"""Stories from observations alone. benchmarks/field_faults.py tells them to the real models."""

import pytest

from floorwatch_alerts.service import Alerts
from floorwatch_common.runner import Runner
from floorwatch_common.site import Site
from floorwatch_common.v1.incident_pb2 import Incident
from floorwatch_common.v1.track_pb2 import Tracks
from floorwatch_fusion.service import Fusion
from floorwatch_simulator import Observer, Scene
from floorwatch_tracker.service import Tracker
from tests.alerts.scene import Scene as Evidence
from tests.health.field import told
from tests.health.stories import STORIES, crosses_somebody_seated


def messages_of(scene):
    messages, observer = [], Observer(scene, scene.camera())
    runner = Runner([observer, Tracker("cam", Site()), Fusion(), Alerts(Site())], messages.append)
    for step in range(round(scene.duration_s * 8)):
        runner.tick(step / 8)
    return messages


@pytest.mark.parametrize("name", STORIES)
def test_a_story_gives_its_alarms_and_no_others(name):
    scene = Scene(seed=1)
    owed = STORIES[name](scene)
    incidents = {each.id: each for each in messages_of(scene) if isinstance(each, Incident)}
    assert told(incidents.values()) == [(kind, True, True) for kind in owed]


def test_a_walker_and_somebody_seated_do_not_swap():
    scene = Scene(seed=1)
    crosses_somebody_seated(scene)
    steps = [each for each in messages_of(scene) if isinstance(each, Tracks) and each.ids]
    first, last = (sorted(zip(s.xyxy[::4], s.ids, strict=True)) for s in (steps[4], steps[-1]))
    assert len(first) == 2
    assert [track for _, track in first] == [track for _, track in reversed(last)]


def test_an_hour_on_the_floor_is_one_incident_that_never_ends():
    hour = Evidence().shows("fall", "down", for_s=5).shows("down", "motionless", for_s=3600)
    assert hour.incident()["severity"] == "critical"
    assert not any(each.HasField("end_s") for each in hour.messages)
