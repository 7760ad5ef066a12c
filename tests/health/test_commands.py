"""`doctor` and `run`, as an installer starts them."""

import shutil
import socket
import time

import httpx
import pytest

from floorwatch.doctor import machine
from floorwatch_common.site import Site
from tests.cli.commands import Running, floorwatch, json_lines
from tests.health.field import X264, a_walk, spoilt
from tests.ingest.servers import http_camera, send_file
from tests.rtsp import free_port


@pytest.fixture(scope="module")
def walk(tmp_path_factory):
    return a_walk(tmp_path_factory.mktemp("doctor") / "walk.mp4")


def doctor(*arguments):
    result = floorwatch("doctor", "--json", *arguments)
    assert "Traceback" not in result.stderr
    return result.returncode, {each["check"]: each for each in json_lines(result.stdout)}


def test_the_doctor_tells_what_is_good_about_a_camera_and_what_to_change(walk, tmp_path):
    poor = f"-vf fps=3,lutyuv=y=16+(val-16)*0.22 {X264} -g 3000"
    status, found = doctor(spoilt(walk, tmp_path / "poor.mp4", poor))
    checks = "models", "codec", "people", "picture", "light", "key frames", "frame rate"
    assert [found[each]["verdict"] for each in checks] == [*["ok"] * 4, "warn", "warn", "fail"]
    assert found["codec"]["message"].startswith("h264, 480x360")
    assert 120 < int(found["people"]["message"].split()[3]) < 170
    assert "would fit" in found["capacity"]["message"]
    assert status == 1


def test_the_doctor_names_what_it_cannot_reach_and_shows_no_password(monkeypatch):
    closed = f"admin:s3cret@127.0.0.1:{free_port()}"
    monkeypatch.setenv("FLOORWATCH_REDIS_URL", f"redis://{closed}/0")
    monkeypatch.setenv("FLOORWATCH_DATABASE_URL", f"postgresql://{closed}/floorwatch")
    status, found = doctor(f"rtsp://{closed}/hall")
    assert [found[each]["verdict"] for each in ("redis", "database", "connection")] == ["fail"] * 3
    assert found["connection"]["message"] == "connection refused"
    assert status == 1
    assert "s3cret" not in str(found)


def test_a_full_disk_a_folder_that_is_a_file_and_a_clock_in_1970_fail(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    assert [each.verdict for each in machine.disks(tmp_path / "file", Site())] == ["fail"]
    usage = shutil.disk_usage(tmp_path)
    for free, verdict in [(1e8, "fail"), (1e10, "warn"), (1e11, "ok")]:
        monkeypatch.setattr(shutil, "disk_usage", lambda _, free=free: usage._replace(free=free))
        assert [each.verdict for each in machine.disks(tmp_path / "new", Site())] == [verdict]
    monkeypatch.setattr(time, "time", lambda: 60.0)
    assert machine.clock().verdict == "fail"


def test_cameras_that_connect_and_send_nothing_are_one_warning_while_the_heartbeat_goes_on(
    tmp_path,
):
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        http_camera(lambda request: send_file(request, b"OK")) as monitor,
    ):
        (tmp_path / "site.yaml").write_text(f"heartbeat: {{url: '{monitor.url}', every_s: 1}}")
        silent = [f"rtsp://127.0.0.1:{listener.getsockname()[1]}/{name}" for name in "ab"]
        with Running("run", *silent, "--site", tmp_path / "site.yaml", "--port", 0) as watch:
            watch.until(lambda: "it sends no video" in watch.stdout and len(monitor.requests) > 2)
            queue = httpx.get(f"{watch.url}/api/v1/queue", headers=watch.headers, trust_env=False)
            assert "WARNING   camera_fault at 2 cameras: no picture is arriving" in watch.stdout
            assert watch.stop() == 0
    [outage] = queue.json()["items"]
    assert (outage["fault"], len(outage["camera_ids"])) == ("signal_lost", 2)
