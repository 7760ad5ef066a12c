"""The school, with the test in the detectors' place."""

import os
import time
from contextlib import ExitStack, closing

import cv2
import numpy as np
import pytest

from floorwatch.school.service import ROUND_S, School
from floorwatch_alerts.presence import Presence
from floorwatch_common.lessons import RUN
from floorwatch_common.site import Camera, Site
from floorwatch_common.v1.teaching_pb2 import WATCHER_STUDENT, Sample, Schooling, Standing, Tuition
from tests.teaching.hall import CAMERA, PATIENCE_S, site_with

LEFT_HALF = [(0, 0), (0.5, 0), (0.5, 1), (0, 1)]
WHITE = cv2.imencode(".jpg", np.full((48, 64, 3), 255, np.uint8))[1].tobytes()


class Term:
    def __init__(self, school):
        self.school, self.now_s = school, time.time()
        self.round()

    def round(self):
        self.now_s += ROUND_S
        told = list(self.school.tick(self.now_s))
        self.asked = {m.camera_id for m in told if isinstance(m, Tuition) and m.wants_samples}
        self.told = {m.camera_id: m for m in told if isinstance(m, Schooling)}

    def hears(self, camera_id=CAMERA, **standing):
        self.school.handle(Standing(camera_id=camera_id, **standing))
        self.round()

    def gets_a_run(self, camera_id=CAMERA):
        for number in range(RUN):
            time_s = self.now_s + number / 4
            self.school.handle(
                Sample(camera_id=camera_id, time_s=time_s, run_s=self.now_s, jpeg=WHITE)
            )


@pytest.fixture
def start(data_dir):
    with ExitStack() as schools:
        yield lambda site, runs=2: Term(
            schools.enter_context(closing(School(data_dir, site, runs)))
        )


def pictures(data_dir):
    return list(data_dir.rglob("*.jpg"))


def collecting(start, site):
    term = start(site)
    term.hears(people=1)
    term.gets_a_run()
    return term


def test_what_is_behind_a_mask_is_never_written(start, data_dir):
    collecting(start, site_with([LEFT_HALF]))
    kept = np.stack([cv2.imread(str(path)) for path in pictures(data_dir)])
    assert kept[:, :, :30].max() < 60 < 240 < kept[:, :, 44:].min()


@pytest.mark.parametrize(
    "site", [site_with([LEFT_HALF]), site_with(teaching={"enabled": False}), Site()]
)
def test_a_new_mask_switching_off_or_removing_the_camera_erases_pictures(start, data_dir, site):
    term = collecting(start, site_with())
    assert len(pictures(data_dir)) == RUN
    term.school.handle(site.document(2))
    term.gets_a_run()
    term.round()
    assert pictures(data_dir) == []


def test_pictures_are_kept_no_longer_than_a_false_alarms_clip(start, data_dir):
    term = collecting(start, site_with(storage={"keep_false_hours": 1}))
    old = pictures(data_dir)[0]
    os.utime(old, (0, time.time() - 3601))
    term.round()
    assert len(pictures(data_dir)) == RUN - 1
    assert not old.exists()


def test_a_taught_camera_is_asked_for_nothing_and_operators_see_its_state(start, data_dir):
    term, presence = collecting(start, site_with()), Presence(time.time)
    assert term.asked == {CAMERA}
    term.hears(watcher=WATCHER_STUDENT, agreement=0.9)
    assert (term.asked, pictures(data_dir)) == (set(), [])
    presence.hear_of_teaching(term.told[CAMERA])
    shown = presence.camera_json(site_with().camera(CAMERA))["teaching"]
    assert (shown["state"], shown["agreement"]) == ("taught", 0.9)


def test_the_busiest_goes_first_and_a_lesson_that_fails_says_why_and_makes_way(start, data_dir):
    term = start(
        Site(cameras=[Camera(id=name, source="a.mp4") for name in ("ward", "../lobby")]), 1
    )
    term.hears("ward", people=1)
    term.hears("../lobby", people=5)
    for camera_id in "ward", "../lobby":
        term.gets_a_run(camera_id)
    term.round()
    assert [each.state for each in term.told.values()] == ["waiting", "learning"]
    deadline_s = time.monotonic() + PATIENCE_S
    while term.told["../lobby"].state == "learning" and time.monotonic() < deadline_s:
        time.sleep(0.2)
        term.hears("ward", people=1)
    assert "too short" in term.told["../lobby"].cause
    assert term.told["ward"].state == "learning"
    assert {path.name for path in data_dir.iterdir()} == {"teaching"}


def test_a_folder_that_cannot_be_written_stops_nothing(start, data_dir, caplog):
    data_dir.write_text("in the way")
    term = collecting(start, site_with())
    term.round()
    assert caplog.text.count("teaching cannot use") == 1
