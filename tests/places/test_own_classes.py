"""A class of the user's own detector, from its ONNX file to an incident."""

import pytest

from floorwatch_alerts.json import as_json
from floorwatch_alerts.service import Alerts
from floorwatch_common.runner import Runner
from floorwatch_common.site import Site
from floorwatch_common.v1.incident_pb2 import Incident
from floorwatch_common.v1.observation_pb2 import Attention, Observation
from floorwatch_detector.lookout import Lookout
from floorwatch_detector.own import OwnDetector
from floorwatch_fusion.service import Fusion
from floorwatch_tracker.service import Tracker
from tests.detector.test_own import BOX, Model, picture_with, yolo


@pytest.fixture
def detector(tmp_path, monkeypatch):
    """It takes a red patch for a pole."""
    save, notes = Model.save, {"names": "{0: 'person', 1: 'pole', 2: 'fight'}"}
    monkeypatch.setattr(Model, "save", lambda m, path, **outputs: save(m, path, notes, **outputs))
    return OwnDetector(yolo(tmp_path / "model.onnx", label=1, classes=3), "yolov8")


def told(lookout, for_s=3, **behaviours):
    site = Site(detector={"path": "model.onnx", "layout": "yolov8"}, behaviours=behaviours)
    heard = [Attention()]
    runner = Runner([Tracker("cam", site), Fusion(), Alerts(site)], heard.append)
    for step in range(round(for_s * 8)):
        seen = Observation(camera_id="cam", time_s=step / 8, aspect=16 / 9)
        attention = next(each for each in reversed(heard) if isinstance(each, Attention))
        for _, job in lookout.jobs(attention, picture_with(BOX), seen):
            job()
        runner.deliver(seen)
    found = [as_json(each) for each in heard if isinstance(each, Incident)]
    return [(each["type"], *each["reasons"]) for each in found]


def test_a_listed_class_raises_its_type_once_and_one_look_is_not_enough(detector):
    listed = {"oversized_object": {"classes": ["Pole"]}}
    assert told(Lookout(detector), **listed) == [("oversized_object", "your detector found pole")]
    assert told(Lookout(detector), for_s=1, **listed) == []


def test_an_unlisted_class_is_told_only_by_a_detector_that_was_added_for_its_classes(
    detector, tmp_path
):
    teacher = OwnDetector(yolo(tmp_path / "people.onnx", label=0, classes=3), "yolov8")
    assert told(Lookout(detector)) == []
    assert told(Lookout(teacher, [detector])) == [("own_class", "your detector found pole")]
    off = {"oversized_object": {"enabled": False, "classes": ["pole"]}}
    assert told(Lookout(teacher, [detector]), **off) == []
