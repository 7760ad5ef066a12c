from itertools import pairwise

import av
import cv2
import numpy as np
import pytest

from floorwatch.analysis import analyze
from floorwatch_common.v1.incident_pb2 import INCIDENT_TYPE_FALL
from floorwatch_common.v1.observation_pb2 import Observation
from floorwatch_detector.doze import Doze
from floorwatch_ingest.recording import Recording
from floorwatch_simulator import Scene

FPS, ENTERS_S = 10, 22.5
ROOM = cv2.resize(np.random.default_rng(0).integers(60, 200, (24, 32, 3), np.uint8), (320, 240))


def empty(picture, time_s):
    pass


def clock(picture, time_s):
    cv2.putText(picture, f"{int(time_s) % 10}", (5, 15), 0, 0.5, (255, 255, 255))


def visitor(picture, time_s):
    if time_s >= ENTERS_S:
        left = round(40 * (time_s - ENTERS_S))
        picture[100:130, left : left + 10] = 20


def decoded_s(path, draw, is_empty=True, padded=False, **options):
    """The times of the pictures given, each with the time of the frame that brought it."""
    with av.open(path, "w") as video:
        usual = {"g": str(2 * FPS), "sc_threshold": "0", "bf": "0", "preset": "veryfast"}
        stream = video.add_stream("libx264", FPS, usual | options)
        stream.width, stream.height = 320, 240
        for step in range(27 * FPS):
            draw(picture := ROOM.copy(), step / FPS)
            video.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "bgr24")))
        video.mux(stream.encode())
    doze, given = Doze(), {}
    with Recording(path, "hall") as recording:
        for frame in recording.frames():
            if padded and frame.data and not frame.key:
                spare = 3000 - len(frame.data)
                frame.data += spare.to_bytes(4) + b"\x0c" + b"\xff" * (spare - 2) + b"\x80"
            doze.take(frame, is_empty)
            for picture in doze.pictures():
                assert picture.time_s > max(given, default=-1)
                given[picture.time_s] = frame.time_s
    return {round(time_s, 1): round(at_s, 1) for time_s, at_s in given.items()}


def between(times_s, start_s, end_s):
    return [time_s for time_s in times_s if start_s <= time_s < end_s]


@pytest.mark.parametrize(("draw", "options"), [(empty, {}), (empty, {"bf": "3"}), (clock, {})])
def test_of_an_empty_place_only_key_frames_are_decoded(tmp_path, draw, options):
    assert between(decoded_s(tmp_path / "a.mp4", draw, **options), 20, 26) == [20, 22, 24]


@pytest.mark.parametrize("how", [{"is_empty": False}, {"g": "40"}], ids=["peopled", "rare keys"])
def test_every_frame_is_decoded_with_someone_in_view_or_key_frames_far_apart(tmp_path, how):
    assert len(decoded_s(tmp_path / "a.mp4", empty, **how)) == 27 * FPS


@pytest.mark.parametrize(("padded", "woken_by_s"), [(False, ENTERS_S + 0.3), (True, 24)])
def test_no_picture_of_a_visitor_is_lost_even_at_a_constant_bit_rate(tmp_path, padded, woken_by_s):
    given = decoded_s(tmp_path / "a.mp4", visitor, padded=padded)
    assert between(given, 18, 22) == [18, 20]
    assert len(between(given, 22, 27)) == 5 * FPS
    assert woken_by_s - 0.3 <= given[ENTERS_S] <= woken_by_s


def test_a_fall_in_a_place_that_was_long_empty_is_found_in_time(tmp_path, models):
    scene, said = Scene(seed=3), []
    camera = scene.camera(size_wh=(320, 240))
    scene.person(enters_s=18.5).walks(metres=1).falls().lies_still(1.5)
    path = scene.write_video(camera, tmp_path / "hall.mp4", fps=FPS)
    (incident,) = analyze(path, models, watch=said.append)
    steps_s = [each.time_s for each in said if isinstance(each, Observation)]
    assert max(later - earlier for earlier, later in pairwise(steps_s)) == pytest.approx(2)
    assert incident.type == INCIDENT_TYPE_FALL
    assert incident.raised_s < scene.events[1].end_s + 0.5
