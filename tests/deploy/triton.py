"""A real tritonserver on a free loopback port, serving what `models export-triton` writes."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from tritonclient.grpc import InferenceServerClient

from floorwatch_detector.cache import fetch
from floorwatch_detector.inference.repository import export
from tests.rtsp import HOST, free_port

PATIENCE_S = 300


class Server:
    """`stop` and `start` keep the port, for outages."""

    def __init__(self, repository, options=()):
        self.repository, self.port = repository, free_port()
        self.url = f"grpc://{HOST}:{self.port}?deadline_s={PATIENCE_S}"
        self._options, self._log = options, repository.with_name(f"triton-{self.port}.log")

    def __enter__(self):
        if not shutil.which("tritonserver"):
            pytest.skip("tritonserver must be on PATH: see scripts/install-triton")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        command = ["tritonserver", f"--model-repository={self.repository}", *self._options]
        command += [f"--grpc-address={HOST}", f"--grpc-port={self.port}"]
        command += ["--allow-http=false", "--allow-metrics=false", "--exit-timeout-secs=5"]
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                command,
                stdout=log,
                stderr=log,
                env=os.environ | {"OMP_NUM_THREADS": "1"},
                start_new_session=True,  # Each model has a process of its own.
            )
        deadline_s = time.monotonic() + PATIENCE_S
        while "Started GRPCInferenceService" not in self._log.read_text():
            if self._process.poll() is not None or time.monotonic() > deadline_s:
                self.stop()
                raise RuntimeError(f"tritonserver did not start:\n{self._log.read_text()}")
            time.sleep(0.05)

    def stop(self):
        """Gently first, so that it frees its shared memory."""
        if self._process.poll() is None:
            self._process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(10)
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def statistics(self):
        with InferenceServerClient(f"{HOST}:{self.port}") as client:
            return {model.name: model for model in client.get_inference_statistics().model_stats}

    def inferences(self):
        """How many pictures it has looked at."""
        return sum(model.inference_count for model in self.statistics().values())


@contextmanager
def serving():
    with tempfile.TemporaryDirectory() as folder:
        export(fetch(), Path(folder, "repository"), "python")
        with Server(Path(folder, "repository")) as server:
            yield server


@pytest.fixture(scope="session")
def triton():
    with serving() as server:
        yield server
