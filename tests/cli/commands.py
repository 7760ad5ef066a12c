"""floorwatch as users start it: in a process of its own."""

import json
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from websockets.sync.client import connect

FLOORWATCH = [sys.executable, "-m", "floorwatch"]
PATIENCE_S = 300
_WATCHING = re.compile(r"The API is at (\S+); its token is in (.+)\n")


def floorwatch(*arguments, under=(), cwd=None):
    command = [*under, *FLOORWATCH, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S, cwd=cwd)


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


class Running:
    """`run` or `demo`, from the moment that it says it is watching."""

    def __init__(self, *arguments):
        self._command = [*FLOORWATCH, *map(str, arguments)]

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory()
        self._out, self._err = Path(self._folder.name, "out"), Path(self._folder.name, "err")
        with self._out.open("w") as out, self._err.open("w") as err:
            self.process = subprocess.Popen(self._command, stdout=out, stderr=err)
        try:
            self.url, token_path = self.until(lambda: _WATCHING.search(self.stderr)).groups()
            self.headers = {"Authorization": f"Bearer {Path(token_path).read_text().strip()}"}
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self._folder.cleanup()

    @property
    def stdout(self):
        return self._out.read_text()

    @property
    def stderr(self):
        return self._err.read_text()

    def websocket(self):
        address = f"{self.url.replace('http', 'ws')}/api/v1/ws"
        return connect(address, additional_headers=self.headers, proxy=None)

    def until(self, happened):
        deadline_s = time.monotonic() + PATIENCE_S
        while not (result := happened()):
            if self.process.poll() is not None or time.monotonic() > deadline_s:
                raise RuntimeError(f"it never happened:\n{self.stdout}\n{self.stderr}")
            time.sleep(0.02)
        return result

    def stop(self, how=signal.SIGTERM):
        """Its exit status."""
        self.process.send_signal(how)
        return self.process.wait(PATIENCE_S)
