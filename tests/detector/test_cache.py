"""`floorwatch models fetch`, with a hub of the test's own on loopback."""

import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from floorwatch_common.errors import UserError
from floorwatch_detector import cache
from tests.cli.commands import floorwatch

NAMES = cache.EVERY_FILE


class WrongWeights(BaseHTTPRequestHandler):
    BODY = b"not the weights"

    def do_HEAD(self):
        self.send_response(200)
        self.send_header("X-Repo-Commit", cache.DETR.revision)
        self.send_header("ETag", '"wrong"')
        self.send_header("Content-Length", str(len(self.BODY)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.BODY)


@pytest.fixture
def hub_at(monkeypatch, tmp_path):
    def hub_at(port):
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{port}")
        monkeypatch.setenv("PIP_NO_INDEX", "1")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)

    return hub_at


@pytest.fixture
def no_network(hub_at):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        hub_at(refusing.getsockname()[1])
        yield


@pytest.fixture(scope="session")
def cached():
    return cache.fetch(names=NAMES)


def copy_of(cached, folder, names):
    folder.mkdir()
    for name in names:
        (folder / name).symlink_to((cached / name).absolute())
    return folder


def problem(run):
    """The one line that follows the news of the attempt."""
    assert (run.returncode, run.stdout) == (1, "")
    [line] = [line for line in run.stderr.splitlines() if not line.startswith("Fetching")]
    return line


def test_a_copied_folder_is_used_as_it_is_with_no_network(
    cached, no_network, tmp_path, monkeypatch
):
    folder = copy_of(cached, tmp_path / "copy", NAMES)
    monkeypatch.setenv("FLOORWATCH_MODELS_DIR", str(folder))
    run = floorwatch("models", "fetch")
    assert (run.returncode, run.stdout, run.stderr) == (0, f"{folder}\n", "")
    assert {path.name for path in folder.iterdir()} == set(NAMES)


@pytest.mark.parametrize(
    ("missing", "named"), [(cache.DETR_FILE, "detr-resnet-50"), (cache.POSE_FILE, "mediapipe")]
)
def test_with_no_network_one_line_names_the_model_and_the_way_out(
    cached, no_network, tmp_path, missing, named
):
    folder = copy_of(cached, tmp_path / "models", set(NAMES) - {missing})
    line = problem(floorwatch("models", "fetch", "--dir", folder))
    assert "cannot download" in line
    assert named in line
    assert "FLOORWATCH_MODELS_DIR" in line


def test_a_download_that_is_not_the_pinned_one_is_refused_and_not_kept(hub_at, tmp_path):
    with HTTPServer(("127.0.0.1", 0), WrongWeights) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        hub_at(hub.server_port)
        run = floorwatch("models", "fetch", "--dir", tmp_path / "models")
        hub.shutdown()
    assert "does not match its pinned hash" in problem(run)
    assert not [path for path in tmp_path.rglob("*") if path.suffix in (".onnx", ".safetensors")]


def test_falls_are_watched_for_with_a_folder_that_lacks_the_face_model(
    cached, no_network, tmp_path
):
    folder = copy_of(cached, tmp_path / "models", cache.FOR_FALLS)
    assert cache.fetch(folder) == folder
    with pytest.raises(UserError, match="cannot download mediapipe"):
        cache.fetch(folder, [cache.FACE_FILE])


def test_a_folder_that_cannot_be_made_is_named(no_network, tmp_path):
    (tmp_path / "file").touch()
    line = problem(floorwatch("models", "fetch", "--dir", tmp_path / "file" / "models"))
    assert f"cannot write the models to {tmp_path / 'file' / 'models'}" in line
