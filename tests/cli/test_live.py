import json
import signal
import socket

import cv2
import httpx
import numpy as np
import pytest

from floorwatch_simulator import Scene
from tests.cli.commands import PATIENCE_S, Running, floorwatch, json_lines
from tests.cli.conftest import filmed
from tests.rtsp import RtspServer, needs_rtsp

PASSWORD = "p@ss#w%rd"


def client(watch):
    return httpx.Client(base_url=watch.url, headers=watch.headers, trust_env=False, timeout=60)


def first(websocket, wanted):
    while not wanted(change := json.loads(websocket.recv(PATIENCE_S))):
        pass
    return change


@pytest.fixture
def silent_camera():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"rtsp://127.0.0.1:{listener.getsockname()[1]}/silent"


@needs_rtsp
def test_a_fall_over_rtsp_reaches_the_websocket_and_rest_with_its_snapshot(
    models_dir, silent_camera, tmp_path, data_dir
):
    scene = Scene(seed=1)  # It loops, so whenever floorwatch joins, a whole fall is to come.
    person = scene.person().waits(2).walks(2).falls(lands="side").lies_still(4)
    person.stands_up().walks(to=(0, 0))
    clip = filmed(scene, tmp_path / "loop.mp4")
    with RtspServer(PASSWORD) as server:
        address = server.publish(clip.path, "hall")
        with Running("run", address, silent_camera, "--port", 0, "--json") as watch:
            with watch.websocket() as websocket:
                fall = first(websocket, lambda change: change["type"] == "fall")
                first(
                    websocket, lambda change: change["id"] == fall["id"] and change["has_snapshot"]
                )
            with client(watch) as api:
                listed = api.get("/api/v1/incidents").json()["items"]
                jpeg = api.get(f"/api/v1/incidents/{fall['id']}/snapshot").content
                health, metrics = api.get("/healthz"), api.get("/metrics").text
            assert watch.stop() == 0, watch.stderr
            printed, logged = watch.stdout, watch.stderr

    assert fall["camera_id"] == f"127.0.0.1-{server.port}-hall"
    assert fall["id"] in [incident["id"] for incident in listed]
    assert fall["id"] in [change["id"] for change in json_lines(printed)]
    assert cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR).shape == (360, 480, 3)
    assert health.status_code == 200
    assert "Traceback" not in logged
    stored = "".join(path.read_text("latin-1") for path in data_dir.rglob("*") if path.is_file())
    for text in (printed, logged, metrics, stored):
        assert PASSWORD not in text
        assert "p%40ss" not in text


def test_a_file_is_watched_to_its_end_and_its_incident_outlives_a_restart(
    fall, silent_camera, tmp_path
):
    (tmp_path / "site.yaml").write_text(
        f"cameras:\n- id: hall\n  source: {fall.path}\n  place: '[red] corridor'\n"
    )
    run = floorwatch("run", "--site", tmp_path / "site.yaml", "--port", 0)
    assert "WARNING   fall at [red] corridor, person 1" in run.stdout
    assert run.returncode == 0

    with Running("run", silent_camera, "--port", 0) as watch, client(watch) as api:
        [incident] = api.get("/api/v1/incidents").json()["items"]
        assert (incident["camera_id"], incident["open"]) == ("hall", True)
        assert incident["has_snapshot"]
        assert watch.stop(signal.SIGINT) == 0


def test_a_source_that_can_never_work_is_shown_while_the_rest_are_watched(
    models_dir, silent_camera
):
    with Running("run", "missing.mp4", silent_camera, "--port", 0) as watch, client(watch) as api:
        assert api.get("/healthz").status_code == 503
        assert "missing.mp4: no such file" in watch.stderr
        assert watch.stop() == 1


def test_the_duration_ends_a_watch(models_dir, silent_camera):
    run = floorwatch("run", silent_camera, "--port", 0, "--duration", 0.5, "--json")
    assert (run.returncode, run.stdout) == (0, "")


def test_the_demo_warns_beside_a_real_site_and_keeps_its_incidents_apart(models_dir, silent_camera):
    with (
        Running("run", silent_camera, "--port", 0) as site,
        Running("demo") as demo,
        demo.websocket() as websocket,
        client(site) as api,
    ):
        warning = first(websocket, lambda change: change["severity"] != "notice")
        assert warning["position"]["floor"] == "ground"  # Which alarm comes first depends on load.
        demo.until(lambda: f" at {warning['place']}" in demo.stdout)
        assert demo.stop(signal.SIGINT) == 0
        assert {each["type"] for each in api.get("/api/v1/incidents").json()["items"]} <= {
            "camera_fault"
        }
