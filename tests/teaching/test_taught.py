"""One camera is really taught, in the background, and its student is then put to work."""

import shutil
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest

from floorwatch.school.service import School
from floorwatch_common.errors import UserError
from floorwatch_common.v1.incident_pb2 import INCIDENT_TYPE_FALL
from floorwatch_detector.cache import fetch
from floorwatch_detector.models import Models
from floorwatch_detector.student import Student
from tests.cli.commands import floorwatch, json_lines
from tests.teaching.hall import Watching, busy, by_the_student, dear_looks, hall, site_with

QUICKLY = {"runs": 6, "steps": 200}
SITE = site_with(teaching={"share": 1})


@dataclass
class Taught:
    data_dir: Path
    states: list[str]

    @property
    def folder(self):
        [card] = self.data_dir.glob("teaching/*/students/*/student.json")
        return card.parent


@pytest.fixture(scope="module")
def models():
    return Models(fetch())


@pytest.fixture(scope="module")
def taught(models, tmp_path_factory):
    data_dir = tmp_path_factory.mktemp("data")
    with closing(School(data_dir, SITE, **QUICKLY)) as school:
        watching = Watching(models, busy(hall(), for_s=60), school=school)
        watching.watch_until("learning")
        watching.wait_out("learning")
    return Taught(data_dir, watching.states())


@pytest.fixture(scope="module")
def student(taught):
    return Student.load(taught.folder)


class Blind:
    def __init__(self, network):
        self._network, self.inputs = network, network.inputs

    def __call__(self, planes):
        return [0 * self._network(planes)[0]]


def a_fall(after_s):
    scene = hall()
    person = scene.person(at=(-2, 0)).waits(after_s - 2).walks(to=(0.5, 0))
    person.falls(lands="side").lies_still(4)
    return scene


def test_a_camera_that_sees_people_is_taught_and_keeps_no_footage(taught):
    assert list(dict.fromkeys(taught.states)) == ["idle", "collecting", "learning"]
    assert [path.name for path in taught.data_dir.rglob("*.jpg")] == ["background.jpg"]


def test_after_a_restart_any_detector_is_given_the_student(models, taught):
    with closing(School(taught.data_dir, SITE, **QUICKLY)) as school:
        watching = Watching(models, busy(hall(), for_s=20, people=1), school=school)
        watching.watch_until("taught")
        assert len(by_the_student(watching.watch(1))) == 8


def test_walkers_cost_far_fewer_looks_than_they_do_untaught(models, student):
    looks = []
    for each in student, None:
        watching = Watching(models, busy(hall(), for_s=7), each)
        watching.watch(1)
        looks.append(dear_looks(watching.watch(5)))
    assert looks[0] < looks[1] / 2


def test_a_walker_whom_the_student_carries_falls_and_the_alarm_is_raised(models, student):
    watching = Watching(models, a_fall(after_s=3), student)
    assert by_the_student(watching.watch(6))
    assert [alarm.type for alarm in watching.alarms()] == [INCIDENT_TYPE_FALL]


@pytest.mark.parametrize(
    "change", [lambda picture: np.roll(picture, 30, axis=(0, 1)), lambda picture: picture // 3]
)
def test_when_the_view_changes_the_teacher_is_back_and_sees_the_fall(models, student, change):
    watching = Watching(models, a_fall(after_s=5), student)
    assert by_the_student(watching.watch(1))
    assert max(by_the_student(watching.watch(7, change)), default=0) < 3
    assert [alarm.type for alarm in watching.alarms()] == [INCIDENT_TYPE_FALL]


def test_a_student_that_no_longer_sees_people_hands_back(models, student):
    blind = replace(student, network=Blind(student.network))
    watching = Watching(models, busy(hall(), for_s=10, people=3), blind)
    assert by_the_student(watching.watch(7))
    assert not by_the_student(watching.watch(1))


def test_a_student_that_failed_its_marking_does_not_take_over(models, student):
    weak = replace(student, card=student.card.model_copy(update={"agreement": 0.3}))
    assert not by_the_student(Watching(models, busy(hall(), for_s=3), weak).watch(1))


@pytest.mark.parametrize("name", ["student.json", "student.xml", "student.bin", "background.jpg"])
def test_a_student_that_is_cut_short_is_refused(taught, tmp_path, name):
    folder = shutil.copytree(taught.folder, tmp_path / "student")
    (folder / name).write_bytes((folder / name).read_bytes()[:100])
    with pytest.raises(UserError, match="damaged"):
        Student.load(folder)


def test_teach_writes_a_report_and_a_student_that_analyze_takes(tmp_path):
    scene, out = busy(hall(), for_s=5), tmp_path / "élève"
    video = scene.write_video(scene.cameras[0], tmp_path / "hall.mp4", fps=8)
    done = floorwatch("teach", video, "--out", out, "--steps", 3, "--duration", 4.1)
    assert done.returncode == 0, done.stderr
    assert "the teacher stays" in done.stdout
    assert (out / "report.html").read_text().count("<img") == 4
    assert not [path for path in out.iterdir() if path.is_dir()]
    scene = a_fall(after_s=2.5)
    video = scene.write_video(scene.cameras[0], tmp_path / "fall.mp4", fps=8)
    found = floorwatch("analyze", video, "--student", out, "--json")
    assert [incident["type"] for incident in json_lines(found.stdout)] == ["fall"]


def test_a_folder_that_is_no_student_is_refused(tmp_path):
    refused = floorwatch("analyze", "hall.mp4", "--student", tmp_path)
    assert refused.returncode == 1
    assert "holds no student" in refused.stderr
