"""A real RTSP server on free loopback ports, and cameras that publish to it.

with RtspServer(password="p@ss") as server:
    address = server.publish(clip, "hall")
"""

import base64
import hashlib
import json
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from floorwatch_common.addresses import with_credentials

HOST = "127.0.0.1"
USER = "viewer"

needs_rtsp = pytest.mark.skipif(
    not (shutil.which("mediamtx") and shutil.which("ffmpeg")),
    reason="mediamtx and ffmpeg must be on PATH",
)


class RtspServer:
    """With a password, only USER may watch. `stop` and `start` keep the port, for outages."""

    def __init__(self, password=""):
        self.password = password
        self.port = free_port()
        self._processes = []

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name, "server.log")
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        self._folder.cleanup()

    def start(self):
        settings = Path(self._folder.name, "mediamtx.yml")
        settings.write_text(json.dumps(self._settings()))
        self._log.write_text("")
        self._run("mediamtx", settings)
        self._await("[RTSP]")

    def stop(self):
        """End the server and every publisher."""
        while self._processes:
            process = self._processes.pop()
            process.kill()
            process.wait()

    def url(self, name="camera"):
        """The address without credentials."""
        return f"rtsp://{HOST}:{self.port}/{name}"

    def publish(self, clip, name="camera", *, loop=True):
        """Start sending the clip, as it is and at its own pace. Returns the address to watch."""
        source = ["-re", "-stream_loop", "-1" if loop else "0", "-i", Path(clip).absolute()]
        sink = ["-c", "copy", "-f", "rtsp", "-rtsp_transport", "tcp", self.url(name)]
        self._run("ffmpeg", "-nostdin", "-v", "error", *source, *sink)
        self._await(f"is publishing to path '{name}'")
        return with_credentials(self.url(name), USER if self.password else "", self.password)

    def _settings(self):
        rtp_port = _free_udp_pair()
        digest = base64.b64encode(hashlib.sha256(self.password.encode()).digest()).decode()
        viewer = {"user": USER, "pass": f"sha256:{digest}"} if self.password else {"user": "any"}
        return {
            "rtspAddress": f"{HOST}:{self.port}",
            "rtspTransports": ["tcp", "udp"],
            "rtpAddress": f"{HOST}:{rtp_port}",
            "rtcpAddress": f"{HOST}:{rtp_port + 1}",
            **dict.fromkeys(["rtmp", "hls", "webrtc", "srt"], False),
            "authInternalUsers": [
                {"user": "any", "permissions": [{"action": "publish"}]},
                {**viewer, "permissions": [{"action": "read"}]},
            ],
            "paths": {"all_others": {}},
        }

    def _run(self, *command):
        with self._log.open("a") as log:
            process = subprocess.Popen(command, stdout=log, stderr=log, cwd=self._folder.name)
        self._processes.append(process)

    def _await(self, words):
        deadline_s = time.monotonic() + 30
        while words not in self._log.read_text():
            if self._processes[-1].poll() is not None or time.monotonic() > deadline_s:
                raise RuntimeError(f"never saw {words!r} in:\n{self._log.read_text()}")
            time.sleep(0.01)


def free_port():
    with socket.socket() as listener:
        listener.bind((HOST, 0))
        return listener.getsockname()[1]


def _free_udp_pair():
    """RTP takes an even port, and RTCP the next."""
    while True:
        port = free_port() & ~1
        with socket.socket(type=socket.SOCK_DGRAM) as rtp:
            try:
                rtp.bind((HOST, port))
                with socket.socket(type=socket.SOCK_DGRAM) as rtcp:
                    rtcp.bind((HOST, port + 1))
            except OSError:
                continue
        return port
