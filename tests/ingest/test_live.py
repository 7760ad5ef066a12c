import base64
import logging
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from types import SimpleNamespace

import av
import numpy as np
import pytest
from prometheus_client import REGISTRY, generate_latest

from floorwatch_common.errors import UserError
from floorwatch_ingest import sources
from floorwatch_ingest.clock import now_s
from floorwatch_ingest.live import check_source, play, watch
from tests.ingest.clips import (
    B_FRAMES,
    FPS,
    H264,
    H265,
    clip,
    decoded,
    number_of,
    numbered,
    numbers_in,
)
from tests.ingest.servers import http_camera, jpeg, mjpeg, send, send_file, stay_silent
from tests.rtsp import USER, RtspServer, needs_rtsp


@pytest.fixture(autouse=True)
def _log_everything(caplog):
    caplog.set_level(logging.DEBUG)


@contextmanager
def running(camera):
    frames, stop = [], threading.Event()
    with ThreadPoolExecutor() as pool:
        finished = pool.submit(camera, frames.append, stop)
        try:
            yield frames
        finally:
            stop.set()
            finished.result()
    assert all(a.time_s <= b.time_s for a, b in pairwise(frames))


def watching(address, **options):
    return running(partial(watch, "hall", address, **options))


def until(condition):
    deadline_s = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline_s
        time.sleep(0.02)


def metric(name):
    return REGISTRY.get_sample_value(f"floorwatch_camera_{name}", {"camera": "hall"}) or 0


def states(caplog):
    return [message.split(") ", 1)[1] for message in caplog.messages]


def assert_consecutive(frames, count=20):
    numbers = numbers_in(frames)[:count]
    assert numbers == list(range(numbers[0], numbers[0] + count))


@pytest.fixture(scope="module")
def long_clip(tmp_path_factory):
    return clip(tmp_path_factory.mktemp("clip") / "a.mp4", numbers=range(1000))


@needs_rtsp
@pytest.mark.parametrize(
    ("transport", "options"), [("tcp", B_FRAMES), ("udp", H264), ("tcp", H265)]
)
def test_rtsp_frames_arrive_whole_and_on_the_clock(tmp_path, transport, options):
    path, began_s = clip(tmp_path / "a.mp4", options, numbers=range(250)), now_s()
    with RtspServer() as server, watching(server.publish(path), transport=transport) as frames:
        until(lambda: len(frames) > 50)
    assert_consecutive(frames[10:])
    assert began_s < frames[0].time_s < frames[-1].time_s < now_s()
    assert np.median(np.diff([frame.time_s for frame in frames])) == pytest.approx(0.04, abs=0.01)


@needs_rtsp
@pytest.mark.parametrize(
    ("password", "typed"),
    [
        ("s3cret@#%/? +", "s3cret@#%/? +"),
        ("s3cret@#%/", "s3cret%40%23%25%2F"),
        ("s3cret%41", "s3cret%41"),
    ],
)
def test_a_password_connects_raw_or_encoded(long_clip, caplog, password, typed):
    """mediamtx takes no colon in a password; the MJPEG test has one."""
    with RtspServer(password) as server:
        server.publish(long_clip)
        with watching(server.url().replace("//", f"//{USER}:{typed}@")) as frames:
            until(lambda: frames)
    assert states(caplog) == ["is up", "has ended"]
    assert "s3cret" not in caplog.text


@needs_rtsp
def test_a_wrong_password_is_named_once_and_never_shown(long_clip, caplog, capfd):
    before = metric("reconnects_total")
    with RtspServer("right") as server:
        server.publish(long_clip)
        with watching(server.url().replace("//", f"//{USER}:s3cret@") + "?token=s3cret"):
            until(lambda: metric("reconnects_total") >= before + 2)
    assert states(caplog) == ["is down: wrong or missing user name or password", "has ended"]
    assert "s3cret" not in f"{caplog.text}{capfd.readouterr()}{generate_latest()}"


@needs_rtsp
def test_it_reconnects_when_the_server_comes_back(long_clip, caplog):
    before = metric("frames_total")
    with RtspServer() as server, watching(server.publish(long_clip)) as frames:
        until(lambda: metric("up") == 1)
        server.stop()
        until(lambda: metric("up") == 0)
        server.start()
        server.publish(long_clip)
        until(lambda: sum(frame.connection > 0 for frame in frames) > 20)
    assert_consecutive([frame for frame in frames if frame.connection])
    assert states(caplog).count("is up") == 2
    assert metric("frames_total") - before == len(frames)


def test_mjpeg_with_a_password_is_timed_by_arrival_and_skips_any_proxy(monkeypatch):
    def answer(request):
        if request.headers["Authorization"] != "Basic " + base64.b64encode(b"u:p@:/#").decode():
            request.send_response(401)
            request.send_header("WWW-Authenticate", 'Basic realm="camera"')
            return request.end_headers()
        return mjpeg(request, every_s=0.1)

    with http_camera(answer) as server, http_camera(mjpeg) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        with watching(server.url.replace("//", "//u:p@:/#@")) as frames:
            until(lambda: len(frames) >= 10)
    assert numbers_in(frames)[:10] == list(range(10))
    assert np.median(np.diff([frame.time_s for frame in frames])) > 0.08
    assert proxy.requests == []


def in_parts(data, count):
    size = len(data) // count
    return (data[start : start + size] for start in range(0, len(data), size))


@pytest.mark.parametrize(("name", "options"), [("a.ts", B_FRAMES), ("raw.y4m", "")])
def test_an_http_stream_arrives_as_h264_even_if_raw(tmp_path, name, options):
    data = clip(tmp_path / name, options, numbers=range(100)).read_bytes()
    with (
        http_camera(lambda request: send(request, in_parts(data, 100))) as server,
        watching(server.url) as frames,
    ):
        until(lambda: len(frames) > 25)
    assert numbers_in(frames)[:20] == list(range(20))
    assert {frame.codec for frame in frames} == {"h264"}


@pytest.fixture
def impatient(monkeypatch):
    assert sources.OPEN_TIMEOUT_S + sources.READ_TIMEOUT_S < 10
    monkeypatch.setattr(sources, "OPEN_TIMEOUT_S", 1)
    monkeypatch.setattr(sources, "READ_TIMEOUT_S", 1)


def falls_silent(request):
    mjpeg(request, count=10)
    stay_silent(request)


@pytest.mark.usefixtures("impatient")
@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (stay_silent, ["is down: it sends no video"]),
        (falls_silent, ["is up", "is down: it sends no video"]),
        (lambda request: request.send_error(404), ["is down: there is no stream at this path"]),
        (lambda request: send_file(request, b"<p>Log in"), ["is down: what it sends is not video"]),
        (
            lambda request: send_file(request, jpeg(0)),
            ["is down: this address gives a still picture; use the camera's stream"],
        ),
    ],
)
def test_a_bad_camera_is_named_and_tried_again(caplog, answer, said):
    before = metric("reconnects_total")
    with http_camera(answer) as server, watching(server.url):
        until(lambda: metric("reconnects_total") > before)
    assert states(caplog)[: len(said)] == said


@pytest.mark.usefixtures("impatient")
def test_an_rtsp_listener_that_never_answers_is_called_silent(caplog):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"rtsp://127.0.0.1:{listener.getsockname()[1]}/live"
        with watching(address):
            until(lambda: caplog.messages)
    assert states(caplog)[0] == "is down: it sends no video"


@needs_rtsp
def test_a_distant_key_frame_is_awaited_without_reconnecting(tmp_path, caplog):
    path = clip(tmp_path / "a.mp4", f"{H264} -g 150 -sc_threshold 0", numbers=range(250))
    with RtspServer() as server:
        address = server.publish(path)
        time.sleep(0.5)
        with watching(address) as frames:
            until(lambda: frames)
    assert (numbers_in(frames)[0], frames[0].connection) == (150, 0)
    assert not any("down" in state for state in states(caplog))


@pytest.mark.parametrize(
    ("platform", "address", "opened"),
    [
        ("linux", "1", ("/dev/video1", "v4l2")),
        ("linux", "/dev/video2", ("/dev/video2", "v4l2")),
        ("darwin", "1", ("1:none", "avfoundation")),
        ("win32", "0", ("video=Webcam", "dshow")),
    ],
)
def test_a_usb_camera_is_opened_in_the_platforms_way(monkeypatch, platform, address, opened):
    """FFmpeg's own test pattern stands in for the device."""
    asked, real_open = [], av.open

    def open_pattern(target, mode, *, format, **options):
        asked.append((target, format))
        return real_open("testsrc=s=161x97,format=yuyv422,realtime", mode, "lavfi", **options)

    devices = [("Microphone", ["audio"]), ("Webcam", ["video"])]
    listed = [SimpleNamespace(name=name, media_types=kinds) for name, kinds in devices]
    monkeypatch.setattr(av, "open", open_pattern)
    monkeypatch.setattr(sources, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr(sources, "enumerate_input_devices", lambda _: listed)
    with watching(address) as frames:
        until(lambda: len(frames) > 5)
    assert asked == [opened]
    assert len(decoded(frames)) == len(frames)
    assert [frame.key for frame in frames[:3]] == [True, False, False]


@pytest.mark.parametrize("served", [False, True])
def test_a_file_plays_at_its_own_pace_and_ends(tmp_path, served):
    path, published = clip(tmp_path / "a.mkv", B_FRAMES), []
    with http_camera(lambda request: send_file(request, path.read_bytes())) as server:
        address = server.url if served else str(path)
        watch("hall", address, lambda frame: published.append((frame, now_s())), threading.Event())
    frames = [frame for frame, _ in published]
    assert numbers_in(frames) == list(range(30))
    assert frames[29].time_s - frames[0].time_s == pytest.approx(29 / FPS)
    assert all(frame.time_s <= at_s + 0.001 for frame, at_s in published)


def test_a_slow_simulated_camera_skips_pictures_to_keep_time():
    def picture_at(time_s):
        time.sleep(2.5 / FPS)
        return numbered(round(time_s * FPS))

    with running(partial(play, "hall", picture_at, FPS)) as frames:
        until(lambda: len(frames) > 5)
    shown = [number_of(each.bgr()) for each in decoded(frames)]
    assert [(frame.time_s - frames[0].time_s) * FPS for frame in frames] == pytest.approx(
        shown, abs=0.01
    )
    assert shown[5] >= 12


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("nowhere.mp4", "no such file"),
        (__file__, "not a video"),
        ("rstp://u:s3cret@cam/live", "unknown kind of address"),
        ("rtsp:/u:s3cret@cam/live", "begins rtsp://"),
        ("rtsp://u:s3cret@/live", "needs a host"),
        ("rtsp://u:s3cret/live", "needs a host"),
        ("http://cam:99999/?pwd=s3cret", "needs a host"),
    ],
)
def test_what_can_never_work_is_refused_at_once(address, cause):
    with pytest.raises(UserError, match=cause) as raised:
        check_source(address)
    assert "s3cret" not in str(raised.value)
