"""A site set up wholly through the API, with the real command, cameras and models."""

import re
import subprocess

import httpx

from tests.cli.commands import Running
from tests.rtsp import USER, RtspServer, needs_rtsp

PASSWORD = "p@ss#w%rd"


def client(watch):
    url = f"{watch.url}/api/v1"
    return httpx.Client(base_url=url, headers=watch.headers, trust_env=False, timeout=60)


def camera_becomes(watch, api, state, cause=""):
    def has():
        [camera] = api.get("/cameras").json()["items"]
        return camera["state"] == state and cause in (camera["cause"] or "")

    return watch.until(has)


@needs_rtsp
def test_a_camera_is_tested_added_changed_and_removed_with_no_restart_and_outlasts_one(tmp_path):
    clip = tmp_path / "bars.mp4"
    film = "ffmpeg -v error -f lavfi -i smptebars=160x120:5:d=4 -g 5 -bf 0 -pix_fmt yuv420p"
    subprocess.run([*film.split(), clip], check=True)
    with RtspServer(PASSWORD) as server:
        server.publish(clip, "hall")
        hall = {"id": "hall", "source": server.url("hall"), "username": USER, "password": "wrong"}
        with Running("run", "--port", 0) as watch, client(watch) as api:
            assert re.search(r"first admin, open \S+/#/welcome/\w+", watch.stderr)
            assert "password" in api.post("/site/camera-test", json=hall).json()["cause"]
            trial = api.post("/site/camera-test", json=hall | {"password": PASSWORD}).json()
            assert trial == {
                "ok": True,
                "cause": None,
                "codec": "h264",
                "width": 160,
                "height": 120,
            }
            api.post("/site/cameras", json=hall)
            camera_becomes(watch, api, "down", cause="wrong or missing user name or password")
            api.patch("/site/cameras/hall", json={"password": PASSWORD})
            camera_becomes(watch, api, "up")
            assert watch.stop() == 0, watch.stderr
            logged = watch.stderr
        with Running("run", "--port", 0) as watch, client(watch) as api:
            camera_becomes(watch, api, "up")
            api.delete("/site/cameras/hall")
            watch.until(lambda: "has ended" in watch.stderr)
            assert api.get(f"{watch.url}/healthz").is_success
            assert watch.stop() == 0, watch.stderr
            logged += watch.stderr
    assert not re.search("Traceback|p@ss|p%40ss", logged)
