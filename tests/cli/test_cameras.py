import shutil
import subprocess
from datetime import UTC, datetime, timedelta
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from floorwatch.cameras import Cameras
from floorwatch.feeds import Feed
from floorwatch.probe import probe
from floorwatch.tasks import Stage
from floorwatch_common.bus import Bus, Inbox
from floorwatch_common.site import Camera, Site
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_common.v1.health_pb2 import Signal
from floorwatch_ingest.clock import now_s
from tests.alerts.shift import eventually

HALL = {"id": "hall", "source": "rtsp://camera.test/hall"}


@pytest.fixture
def follow():
    """Gives whether each connection made so far is still wanted."""
    connections = []

    def feed_of(camera):
        connections.append(hung_up := [])
        return Feed(lambda publish, stop: (hung_up.append(stop), stop.wait()), plays=False)

    def follow(*listed, busy=(), **settings):
        site = Site(cameras=listed, **settings)
        cameras.follow(site, lambda _, inbox: Stage(inbox, list, print), busy)
        assert eventually(lambda: all(connections))
        return [not stop.is_set() for [stop] in connections]

    cameras = Cameras(Bus(), feed_of)
    yield follow
    cameras.close()
    cameras.finish()


def test_only_a_change_to_its_connection_interrupts_a_camera(follow):
    assert follow(HALL) == [True]
    assert follow(HALL | {"place": "Main hall"}) == [True]
    assert follow(HALL | {"transport": "udp"}) == [False, True]
    assert follow(HALL | {"transport": "udp", "enabled": False}, busy=["hall"]) == [False, False]


def test_a_camera_outstays_its_schedule_while_somebody_is_down(follow):
    day = f"{datetime.now(UTC) + timedelta(days=3):%a}".lower()
    schedules, later = [{"name": "later", "periods": [{"days": [day]}]}], {"schedule": "later"}
    assert follow(HALL | later, schedules=schedules) == []
    assert follow(HALL) == follow(HALL | later, schedules=schedules, busy=["hall"]) == [True]
    assert follow(HALL | later, schedules=schedules) == [False]


def test_a_camera_says_when_frames_begin_to_arrive_and_when_they_are_dropped():
    bus, publishers = Bus(), []
    signals = bus.subscribe(Inbox("health"), [Signal])
    feed = Feed(lambda publish, stop: (publishers.append(publish), stop.wait()), plays=False)
    cameras, said = Cameras(bus, lambda _: feed), []
    for ages_s in [(), (8, 7), (0,)]:
        for age_s in ages_s:
            assert eventually(lambda: publishers)
            publishers[0](Frame(camera_id="hall", time_s=now_s() - age_s, key=True, data=b"."))
        cameras.follow(Site(cameras=[HALL]), lambda *_: Stage(Inbox("idle"), list, print))
        signal = signals.get(0)
        said.append((signal.up, signal.dropping))
    cameras.close()
    cameras.finish()
    assert said == [(False, False), (True, False), (True, True)]


@pytest.fixture
def web_server(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg must be on PATH")
def test_a_trial_tells_video_from_a_still_and_follows_no_playlist_to_a_file(web_server, tmp_path):
    def trial(name):
        return probe(Camera(id="new", source=f"{web_server}/{name}"))

    grey = ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "color=gray:160x120:5:d=2"]
    subprocess.run([*grey, "part.ts", "-frames:v", "1", "still.jpg"], cwd=tmp_path, check=True)
    for name, part in [("served", "part.ts"), ("local", (tmp_path / "part.ts").as_uri())]:
        lines = "#EXTM3U", "#EXT-X-TARGETDURATION:2", "#EXTINF:2,", part, "#EXT-X-ENDLIST"
        (tmp_path / f"{name}.m3u8").write_text("\n".join(lines))
    assert trial("served.m3u8")["width"] == 160
    assert not trial("local.m3u8")["ok"]
    assert "still picture" in trial("still.jpg")["cause"]
    assert "no stream at this path" in trial("absent")["cause"]
