"""Once the models are cached, nothing is sent anywhere. strace sees native code too."""

import os
import re
import shutil
import socket

import pytest

from tests.cli.commands import floorwatch

pytestmark = pytest.mark.skipif(not shutil.which("strace"), reason="strace must be on PATH")

SENDING = re.compile(r"(connect|send\w+)\(.*sa_family=AF_INET")


@pytest.fixture
def traffic(tmp_path, monkeypatch):
    """Runs a command, and gives each call of it or its children that names an IP address."""
    for name in [name for name in os.environ if re.search("^CI$|TELEMETRY|OFFLINE", name)]:
        monkeypatch.delenv(name)  # Libraries keep quiet in CI, and would not at a site.

    def traffic(*arguments):
        calls = "trace=connect,sendto,sendmsg,sendmmsg"
        strace = ["strace", "-f", "--seccomp-bpf", "-e", calls, "-o", tmp_path / "calls"]
        run = floorwatch(*arguments, under=strace)
        assert run.returncode == 0, run.stderr
        return list(filter(SENDING.search, (tmp_path / "calls").read_text().splitlines()))

    return traffic


def test_analysis_sends_nothing(traffic, walk, tmp_path):
    assert traffic("analyze", walk.path, walk.path, "--jobs", 2, "--render", tmp_path) == []


def test_fetching_cached_models_sends_nothing(traffic, models_dir):
    assert traffic("models", "fetch") == []


def test_a_watch_talks_to_its_camera_and_to_nobody_else(traffic, fall):
    with socket.create_server(("127.0.0.1", 0)) as camera:
        port = camera.getsockname()[1]
        sources = fall.path, f"rtsp://127.0.0.1:{port}/hall"
        calls = traffic("run", *sources, "--port", 0, "--duration", fall.scene.duration_s)
    assert calls  # FFmpeg's own, so the check does see what native code sends.
    assert [call for call in calls if f"htons({port})" not in call] == []
