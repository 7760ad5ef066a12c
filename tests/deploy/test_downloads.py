"""Downloads that are cut short, from a hub of the test's own on loopback."""

import hashlib
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from floorwatch_detector import cache
from tests.cli.commands import PATIENCE_S
from tests.cluster.servers import until

WEIGHTS = bytes(range(256)) * 100_000  # The client writes 10 MB at a time.
SHA256 = hashlib.sha256(WEIGHTS).hexdigest()

# The real fetch of DINOv2, with these weights in place of Meta's, and kept as they come.
FETCH = f"""
import pathlib, sys
from floorwatch_detector import cache
cache.DINO = cache.Checkpoint("made/up", cache.DINO.revision, "{SHA256}")
cache._converted = lambda name, checkpoint: checkpoint.read_bytes()
cache.fetch(pathlib.Path(sys.argv[1]), [cache.DINO_FILE])
"""


class Weights(BaseHTTPRequestHandler):
    """The first download stops half way, until `server.hang_up` is set."""

    def do_HEAD(self, start=0):
        self.send_response(206 if start else 200)
        self.send_header("X-Repo-Commit", cache.DINO.revision)
        self.send_header("ETag", '"weights"')
        self.send_header("Content-Length", str(len(WEIGHTS) - start))
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(WEIGHTS) - 1}/{len(WEIGHTS)}")
        self.end_headers()

    def do_GET(self):
        if "resolve" not in self.path:
            return self.send_error(404)
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").partition("-")[0])
        self.server.starts.append(start)
        self.do_HEAD(start)
        if len(self.server.starts) > 1:
            return self.wfile.write(WEIGHTS[start:])
        self.wfile.write(WEIGHTS[: len(WEIGHTS) // 2])
        return self.server.hang_up.wait(PATIENCE_S)


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Weights) as hub:
        hub.starts, hub.hang_up = [], threading.Event()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        yield hub
        hub.hang_up.set()
        hub.shutdown()


def fetching(folder):
    return subprocess.Popen([sys.executable, "-c", FETCH, folder])


def is_whole_and_tidy(folder):
    kept = {path.name for path in folder.iterdir()} - {".lock"}
    return kept == {cache.DINO_FILE} and (folder / cache.DINO_FILE).read_bytes() == WEIGHTS


def test_a_connection_that_drops_is_resumed(hub, tmp_path):
    hub.hang_up.set()
    assert fetching(tmp_path / "models").wait(PATIENCE_S) == 0
    assert hub.starts[0] == 0 < hub.starts[1]
    assert is_whole_and_tidy(tmp_path / "models")


def test_a_fetch_that_is_killed_starts_clean(hub, tmp_path):
    folder = tmp_path / "models"
    with fetching(folder) as first:
        until(lambda: any(path.stat().st_size for path in folder.rglob("*.incomplete")))
        first.kill()
    assert not (folder / cache.DINO_FILE).exists()
    assert fetching(folder).wait(PATIENCE_S) == 0
    assert is_whole_and_tidy(folder)
