"""Runs a container's command as a local process, as near to its image as that can be.

Each has a loopback address of its own, so it listens on the ports that the rendered file names.
"""

import os
import random
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from deploy.images.libraries import LEFT_OUT
from floorwatch_detector.cache import fetch
from tests.cli.commands import PATIENCE_S
from tests.cluster.servers import until
from tests.deploy.programs import ROOT


class Containers:
    """A context manager. `local` maps paths and addresses in containers to this machine's."""

    def __init__(self, folder, local):
        if sys.platform != "linux":
            pytest.skip("only Linux has a loopback address for each container")
        self.folder, self._processes = folder, {}
        self._network = "127.{}.{}".format(*random.SystemRandom().sample(range(1, 255), 2))
        self._names = []
        self.local = {"/models": fetch(), "/data": folder / "data", **local}
        self.local |= {"/repository": folder / "repository"}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._processes.values():
            with suppress(ProcessLookupError):
                os.killpg(process.pid, 9)
            process.wait()

    def address(self, name):
        if name not in self._names:
            self._names.append(name)
        return f"{self._network}.{self._names.index(name) + 1}"

    def localised(self, text):
        inner = "|".join(map(re.escape, sorted(self.local, key=len, reverse=True)))
        return re.sub(rf"(?<![\w.-])(?:{inner})\b", lambda found: str(self.local[found[0]]), text)

    def start(self, name, image, command, environment, cwd=None):
        """`command` begins with the entry point."""
        self.local["0.0.0.0"] = self.address(name)
        given = _environment_of(image) | environment
        environment = {variable: self.localised(value) for variable, value in given.items()}
        environment |= {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "HOME": str(self.folder),
            "PYTHONPATH": str(self._lacking_libraries(image)),
            "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache")),
            "FLOORWATCH_OWN_URL": f"http://{self.address(name)}:8080",  # Else by its host's name.
        }
        with (self.folder / f"{name}.log").open("w") as log:
            self._processes[name] = subprocess.Popen(
                list(map(self.localised, command)),
                env=environment,
                cwd=self.localised(cwd) if cwd else self.folder,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def completes(self, name):
        assert self._processes[name].wait(PATIENCE_S) == 0, self.log(name)

    def stop(self, *names):
        for name in names:
            self._processes[name].terminate()
        for name in names:
            self.completes(name)

    def get(self, name, port, path, headers=None):
        """Its answer, once that is 200."""

        def answer():
            assert self._processes[name].poll() is None, self.log(name)
            with suppress(httpx.TransportError):
                url = f"http://{self.address(name)}:{port}{path}"
                reply = httpx.get(url, headers=headers, trust_env=False)
                return reply.is_success and reply

        return until(answer, f"an answer from {name} at {path}")

    def _lacking_libraries(self, image):
        folder = self.folder / f"image-{_target(image)}"
        folder.mkdir(exist_ok=True)
        absent = [name.replace("-", "_") for name in LEFT_OUT.get(_target(image), ())]
        hide = f"import sys; sys.modules.update(dict.fromkeys({absent}))"
        (folder / "sitecustomize.py").write_text(hide)
        return folder


def _target(image):
    return image.partition(":")[0].rpartition("/")[2]


def _environment_of(image):
    """What the Dockerfile sets in this image's stage, and in the stages that it is built on."""
    text = (ROOT / "Dockerfile").read_text()
    stages = re.findall(r"^FROM (\S+) AS (\S+)\n(.*?)(?=^FROM|\Z)", text, re.M | re.S)
    stage, environment = _target(image), {}
    for base, name, body in reversed(stages):
        if name == stage:
            pairs = " ".join(re.findall(r"^ENV (.*)", body, re.M)).split()
            stage, environment = base, dict(pair.split("=") for pair in pairs) | environment
    return environment
