import cv2
import numpy as np
import psutil
import pytest

from floorwatch_common.site import Site
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_common.v1.incident_pb2 import (
    SEVERITY_CRITICAL,
    SEVERITY_NOTICE,
    SEVERITY_WARNING,
    Change,
    Incident,
)
from floorwatch_media.footage import Footage
from floorwatch_media.snapshots import Snapshots
from tests.ingest.clips import B_FRAMES, FPS, H264, clip, frames_of, number_of
from tests.ingest.servers import jpeg

ONE_KEY_FRAME = "-g 3000 -sc_threshold 0"


def having_seen(frames, footage=None):
    footage = footage or Footage(Site)
    for frame in frames:
        footage.handle(frame)
    return Snapshots(footage)


def incident(number, severity=SEVERITY_WARNING, id="a", camera_id="hall"):
    box, time_s = [0.25, 0.5, 0.75, 0.9], 30 + number / FPS
    return Incident(id=id, camera_id=camera_id, severity=severity, updated_s=time_s, xyxy=box)


def pictures(snapshots, *incidents):
    taken = [snapshot for each in incidents for snapshot in snapshots.handle(Change(incident=each))]
    return [cv2.imdecode(np.frombuffer(each.jpeg, np.uint8), cv2.IMREAD_COLOR) for each in taken]


def numbers(snapshots, *incidents):
    return [number_of(picture) for picture in pictures(snapshots, *incidents)]


@pytest.fixture(scope="module", params=[H264, B_FRAMES, f"{B_FRAMES} {ONE_KEY_FRAME}"])
def frames(request, tmp_path_factory):
    """Seventy seconds of a camera that is still running."""
    path = tmp_path_factory.mktemp("clip") / "a.mp4"
    return frames_of(clip(path, request.param, numbers=[*range(750), *range(1000)]))[:-1]


def test_a_late_incident_gets_the_picture_of_its_moment(frames):
    late = [incident(number, id=str(number)) for number in (789, 790, 903, 904)]
    assert numbers(having_seen(frames), *late) == [789, 790, 903, 904]


def test_only_a_rise_in_severity_takes_another(frames):
    grades = [SEVERITY_NOTICE, SEVERITY_NOTICE, SEVERITY_WARNING, SEVERITY_WARNING]
    changes = [incident(900 + i, grade) for i, grade in enumerate([*grades, SEVERITY_CRITICAL])]
    assert numbers(having_seen(frames), *changes) == [900, 902, 904]


def test_a_dead_camera_gives_its_last_picture_every_time(frames):
    first, second = numbers(having_seen(frames), incident(5000), incident(9000, id="b"))
    assert 997 <= first == second  # A decoder that must go on keeps the B-frames that it holds.


def test_a_moment_long_gone_gets_the_oldest_picture_kept(frames):
    (number,) = numbers(having_seen(frames), incident(-750))
    assert 0 < number <= 375


def test_the_box_is_drawn(frames):
    (picture,) = pictures(having_seen(frames[:5]), incident(0))
    assert picture[48, 80, 2] > 150 > picture[56, 80, 2]


def test_with_no_picture_yet_the_next_change_tries_again(frames):
    footage = Footage(Site)
    snapshots = Snapshots(footage)
    assert pictures(snapshots, incident(3)) == []
    having_seen(frames[:770], footage)
    assert numbers(snapshots, incident(9, camera_id="yard"), incident(9)) == [9]


def test_a_heavy_mjpeg_camera_still_has_its_last_seconds():
    padded = (jpeg(number) + bytes(250_000) for number in range(200))
    snapshots = having_seen(
        Frame(camera_id="hall", codec="mjpeg", key=True, time_s=30 + number / FPS, data=data)
        for number, data in enumerate(padded)
    )
    assert numbers(snapshots, incident(150), incident(120, id="b")) == [150, 120]


def test_memory_is_bounded_with_no_key_frame_in_sight(frames):
    footage, process = Footage(Site), psutil.Process()
    footage.handle(frames[0])
    before = process.memory_info().rss
    for count in range(1000):  # 200 MB
        data = frames[1].data + bytes(200_000)
        footage.handle(Frame(camera_id="hall", codec="h264", time_s=count / FPS, data=data))
    assert process.memory_info().rss - before < 60e6


def test_answering_an_alarm_later_does_not_replace_its_picture(frames):
    snapshots, old, resumed = having_seen(frames), incident(0), incident(900, id="b")
    old.end_s, resumed.has_snapshot = 31, True
    assert not list(snapshots.handle(Change(incident=old, event="resolved", time_s=70)))
    assert not list(snapshots.handle(Change(incident=resumed, event="noted", time_s=70)))
