"""What a replacement is handed: a tracker's state, a camera's frames, a camera's password."""

import os
import pickle
import threading

import pytest

from floorwatch import stages
from floorwatch.cluster import keeping, lane, sealing
from floorwatch.cluster.lane import Lane
from floorwatch_common.errors import UserError
from floorwatch_common.runner import Runner
from floorwatch_common.site import Camera, Site
from floorwatch_common.state import MemoryState
from floorwatch_common.v1.cluster_pb2 import Forgotten
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_common.v1.observation_pb2 import (
    URGENCY_SUSPECTED_FALL,
    Attention,
    Look,
    Observation,
)
from floorwatch_common.v1.track_pb2 import BEHAVIOUR_FALL, Tracks
from floorwatch_simulator import Observer, Scene


def steps(services, messages):
    told = []
    runner = Runner(services, told.append)
    for message in messages:
        runner.deliver(message)
    return told


@pytest.mark.parametrize("profile", [None, "station", "bus"])
def test_a_tracker_replaced_at_any_step_of_a_fall_says_what_it_would_have(profile):
    zone = {"name": "tracks", "kind": "dangerous", "polygon": [[0, 0], [1, 0], [1, 0.2]]}
    site = Site(profile=profile, cameras=[Camera(id="cam", source="a.mp4", zones=[zone])])
    scene, told = Scene(seed=1), []
    scene.person().walks(1.5).falls().lies_still(2)
    services = [Observer(scene, scene.camera()), *stages.tracking("cam", site)]
    Runner(services, told.append).tick(scene.duration_s)
    expected = [each for each in told if isinstance(each, Tracks)]
    services, again = stages.tracking("cam", site), []
    for seen in (each for each in told if isinstance(each, Observation)):
        _, services = keeping.restored(keeping.kept(seen.time_s, services), site)
        again += [each for each in steps(services, [seen]) if isinstance(each, Tracks)]
    assert again == expected
    assert BEHAVIOUR_FALL in {item.behaviour for item in again[-1].evidence}


class Makes:
    def __init__(self, folder):
        self.folder = str(folder)

    def __reduce__(self):
        return os.mkdir, (self.folder,)


def test_what_is_in_redis_is_never_run(tmp_path):
    for data in pickle.dumps((0, [Makes(tmp_path / "made")])), pickle.dumps((0, [1])), b"\x80junk":
        assert keeping.restored(data, Site()) is None
    assert not (tmp_path / "made").exists()


def test_people_of_an_uncalibrated_camera_keep_their_numbers():
    def numbers(state, *track_ids):
        columns = {"born_s": track_ids, "scores": track_ids, "xyxy": [0.5] * 4 * len(track_ids)}
        tracks = Tracks(camera_id="hall", time_s=10, ids=track_ids, **columns)
        [people] = steps(stages.fusing(Site(), state, first_number=500), [tracks])
        return [person.id for person in people.people]

    state = MemoryState()
    assert numbers(state, 1, 2) == [500, 501]
    kept, new = numbers(state, 2, 3)
    assert kept == 501 < new


def through(lane, time_s, key=False):
    lane.put(Frame(camera_id="hall", time_s=time_s, key=key, connection=7))
    return lane.get(0)


def test_each_step_waits_for_the_trackers_answer_to_it():
    hall, answer = Lane("hall"), Attention(camera_id="hall", time_s=2, ids=[1])
    hall.hear(Attention(camera_id="hall", time_s=1))
    threading.Timer(0.05, hall.hear, [answer]).start()
    assert hall.answer(2) == answer
    assert through(hall, 3, key=True).connection == 7


def test_slow_answers_thin_the_steps_of_a_camera_that_is_behind_but_not_in_a_fall():
    def analysed_after(wait_s, *looks):
        hall = Lane("hall")
        for step_s in range(-3, 1):
            threading.Timer(wait_s, hall.hear, [Attention(time_s=step_s, looks=looks)]).start()
            hall.answer(step_s)
        for time_s in 0.13, 0.6, 2:
            hall.put(Frame(camera_id="hall", time_s=time_s))
        return [frame.time_s for _ in range(3) if not (frame := hall.get(0)).hidden]

    assert analysed_after(0.25) == [0.6, 2]
    assert analysed_after(0.25, Look(urgency=URGENCY_SUSPECTED_FALL)) == [0.13, 0.6, 2]


def test_frames_that_another_detector_has_analysed_are_only_decoded():
    hall = Lane("hall")
    hall.hear(Attention(camera_id="hall", time_s=2))
    assert [through(hall, time_s).hidden for time_s in (1, 2, 3)] == [True, True, False]


def test_with_no_tracker_looks_stop_and_a_sweep_follows_its_return(monkeypatch):
    monkeypatch.setattr(lane, "PATIENCE_S", 0.01)
    hall = Lane("hall")
    hall.hear(Attention(camera_id="hall", time_s=1, ids=[4], looks=[Look(track_id=4)]))
    assert hall.answer(2) == Attention(camera_id="hall", ids=[4])
    assert through(hall, 3, key=True).connection == 7
    hall.hear(Attention(camera_id="hall", time_s=3))
    hall.answer(3)
    frames = through(hall, 4), through(hall, 5, key=True), through(hall, 6, key=True)
    assert [frame.connection for frame in frames] == [7, 8, 8]


def test_a_tracker_that_starts_afresh_has_the_picture_swept_unless_it_just_was():
    hall = Lane("hall")
    hall.hear(Attention(camera_id="hall", time_s=1))
    hall.answer(1)
    hall.hear(Forgotten(camera_id="hall", time_s=1))
    assert through(hall, 2, key=True).connection == 7
    hall.hear(Forgotten(camera_id="hall", time_s=2))
    assert through(hall, 3, key=True).connection == 8


def test_passwords_reach_ingest_and_nobody_without_the_key(monkeypatch):
    monkeypatch.setenv("GATE", "from/alerts@only")
    site = Site(
        cameras=[
            Camera(id="hall", source="rtsp://u:p@ss@hall.example/1", place="Hall", transport="udp"),
            Camera(id="gate", source="rtsp://gate.example/", username="u", password="${GATE}"),
            Camera(id="yard", source="rtsp://yard.example/?token=a%20b"),
        ]
    )
    addresses = [camera.address() for camera in site.cameras]
    sealed, shared = sealing.sealed(site.cameras, "key"), Site.from_document(site.document(1))
    monkeypatch.delenv("GATE")
    cameras = sealing.opened(shared.cameras, sealed, "key")
    assert [camera.address() for camera in cameras] == addresses
    assert (cameras[0].place, cameras[0].transport) == ("Hall", "udp")
    with pytest.raises(UserError, match="FLOORWATCH_KEY"):
        sealing.opened(shared.cameras, sealed, "another")
