import numpy as np
import pytest

from floorwatch_common.errors import UserError
from floorwatch_common.v1.incident_pb2 import INCIDENT_TYPE_FALL, SEVERITY_CRITICAL, Incident
from floorwatch_common.v1.track_pb2 import BEHAVIOUR_DOWN, Evidence, People, Person, View
from floorwatch_media.overlay import Overlay, VideoWriter
from floorwatch_media.pen import SEVERITY_COLOURS
from tests.ingest.clips import decoded, frames_of, number_of, numbered

BOX = [0.4, 0.3, 0.6, 0.9]


def people(time_s, xyxy=BOX, xyv=(), evidence=()):
    views = [View(camera_id="yard", xyxy=[0, 0, 1, 1]), View(camera_id="hall", xyxy=xyxy, xyv=xyv)]
    person = Person(id=7, views=views, evidence=[Evidence(behaviour=each) for each in evidence])
    return People(camera_id="hall", time_s=time_s, people=[person])


def drawn(overlay, time_s=0, size_wh=(320, 240)):
    blank = np.zeros((*size_wh[::-1], 3), np.uint8)
    picture = overlay.draw(blank, time_s)
    assert not blank.any()
    return picture


def seeing(*steps):
    overlay = Overlay()
    for step in steps:
        overlay.see(step)
    return overlay


def is_red(picture):
    return (picture == SEVERITY_COLOURS[SEVERITY_CRITICAL]).all(axis=2).any()


def test_a_person_is_boxed_where_this_camera_sees_them_until_they_leave():
    overlay = seeing(people(0))
    assert np.flatnonzero(drawn(overlay)[200, :, 1])[[0, -1]] == pytest.approx([128, 192], abs=2)
    overlay.see(People(camera_id="hall", time_s=1))
    assert not drawn(overlay, 1).any()


def test_evidence_lengthens_the_label():
    plain, down = seeing(people(0)), seeing(people(0, evidence=[BEHAVIOUR_DOWN]))
    assert drawn(down)[60].any(axis=1).sum() > drawn(plain)[60].any(axis=1).sum() > 0


def test_a_skeleton_moves_with_the_box_and_then_fades():
    joints = [0.5, 0.8, 1.0] * 17
    overlay = seeing(people(0, xyv=joints), people(0.2, xyxy=[0.6, 0.3, 0.8, 0.9]))
    assert drawn(overlay, 0.2)[192, 224].any()
    assert not drawn(overlay, 2)[192, 224].any()


def test_a_trail_shows_only_the_last_seconds():
    overlay = seeing(people(0, xyxy=[0, 0.3, 0.2, 0.9]), people(1))
    assert drawn(overlay, 1)[144, 80].any()
    overlay.see(people(3.5))
    assert not drawn(overlay, 3.5)[144, 80].any()


def test_an_incident_shows_while_open_even_with_its_person_lost():
    fall = Incident(id="a", person_id=7, type=INCIDENT_TYPE_FALL, severity=SEVERITY_CRITICAL)
    fall.xyxy.extend(BOX)
    overlay = Overlay()
    overlay.note(fall)
    assert is_red(drawn(overlay, 100))
    fall.end_s = 100
    overlay.note(fall)
    assert not is_red(drawn(overlay, 105))


@pytest.mark.parametrize("size_wh", [(33, 17), (1920, 1080)])
@pytest.mark.parametrize("xyxy", [[0, 0, 1, 1], [-0.5, -0.5, 0.1, 0.1], [0.99, 0.99, 9, 9]])
def test_someone_at_the_edge_still_gets_a_label(xyxy, size_wh):
    assert drawn(seeing(people(0, xyxy)), size_wh=size_wh).any(axis=2).sum() > 150


def test_video_keeps_its_times_through_odd_sizes_and_a_change_of_size(tmp_path):
    times_s, sizes_wh = [0, 0.04, 0.5, 0.51], [(161, 97), (161, 97), (322, 194), (80, 48)]
    with VideoWriter(tmp_path / "12:30 %d.mp4", 25) as writer:
        for number, size_wh in enumerate(sizes_wh):
            writer.write(numbered(number, size_wh), times_s[number])
    pictures = decoded(frames_of(tmp_path / "12:30 %d.mp4"))
    assert [number_of(each.bgr()) for each in pictures] == [0, 1, 2, 3]
    assert [each.time_s for each in pictures] == pytest.approx(times_s)
    assert {each.size_wh for each in pictures} == {(162, 98)}
    assert pictures[0].bgr()[85, 80] == pytest.approx([0, 0, 200], abs=6)


def test_a_folder_that_is_not_there_is_named(tmp_path):
    with pytest.raises(UserError, match=r"nowhere.*no such file"):
        VideoWriter(tmp_path / "nowhere" / "a.mp4", 25)
