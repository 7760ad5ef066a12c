"""Whether memory, threads, file handles and delay stay flat over a long watch.

cameras  `floorwatch run` on eight simulated RTSP cameras that drop and return. Needs Linux, and
         mediamtx and ffmpeg on PATH
week     a week of simulated observations, with a fall an hour, through to the database
"""

import argparse
import os
import random
import re
import statistics
import tempfile
import time
from contextlib import ExitStack
from dataclasses import astuple, dataclass, fields
from pathlib import Path

import httpx
import numpy as np
import psutil

from floorwatch_alerts.service import Alerts
from floorwatch_common.runner import Runner, Service
from floorwatch_common.v1.incident_pb2 import Incident, Resolution
from floorwatch_common.v1.observation_pb2 import Attention, Observation
from floorwatch_fusion.service import Fusion
from floorwatch_simulator import Observer, Scene
from floorwatch_tracker.service import Tracker
from tests.alerts.shift import HALL, Shift
from tests.cli.commands import Running
from tests.rtsp import RtspServer

CAMERAS, PEOPLED = 8, 2
ROUND_S, OUTAGES_S = 30, (3, 20)
HOUR_S, EMPTY_STEP_S = 3600, 2


@dataclass
class Sample:
    memory_mb: float
    threads: int
    file_handles: int
    delay_ms: float

    @classmethod
    def of(cls, process, delay_s):
        memory_mb = process.memory_info().rss / 1e6
        return cls(memory_mb, process.num_threads(), process.num_fds(), 1000 * delay_s)


def hall():
    """Someone walks in, falls, gets up and leaves."""
    scene = Scene(seed=1)
    camera = scene.camera("hall", size_wh=(320, 240))
    person = scene.person(at=(-2.5, 0), enters_s=2)
    person.walks(metres=3.5).falls().stirs(for_s=4).stands_up().walks(metres=5).leaves()
    return scene, camera


def films(folder):
    """A minute with a fall in it for some cameras, and an empty hall for the rest."""
    (scene, camera), empty = hall(), Scene(seed=2)
    scene.people[0].waits_until(60)
    empty.person(enters_s=4)
    peopled = scene.write_video(camera, folder / "peopled.mp4", fps=10)
    nobody = empty.write_video(empty.camera(size_wh=camera.size_wh), folder / "empty.mp4", fps=10)
    return [peopled] * PEOPLED + [nobody] * (CAMERAS - PEOPLED)


def cameras(folder, minutes):
    chance, samples = random.Random(0), []
    with ExitStack() as stack:
        feeds = [(stack.enter_context(RtspServer()), film) for film in films(folder)]
        addresses = [server.publish(film) for server, film in feeds]
        watch = stack.enter_context(Running("run", "--port", 0, *addresses))
        for _ in range(round(60 * minutes / ROUND_S)):
            (server, film), outage_s = chance.choice(feeds), chance.uniform(*OUTAGES_S)
            server.stop()
            time.sleep(outage_s)
            server.start()
            server.publish(film)
            time.sleep(ROUND_S - outage_s)
            samples.append(Sample.of(psutil.Process(watch.process.pid), lag_s(watch)))
        print(f"{watch.stderr.count('Traceback')} tracebacks")
    return samples


def lag_s(watch):
    metrics = httpx.get(f"{watch.url}/metrics", headers=watch.headers, trust_env=False, timeout=60)
    lags_s = re.findall(r"^floorwatch_detector_lag_seconds\S+ (\S+)", metrics.text, re.MULTILINE)
    return statistics.median(map(float, lags_s))


def week(folder, hours=168):
    """Its delay is the CPU time of a step with someone in view."""
    (scene, camera), samples = hall(), []
    with Shift(folder) as shift:

        def publish(message):
            if isinstance(message, Incident):
                shift.desk.publish(message)

        eye = Eye()
        runner = Runner([eye, Tracker("hall", HALL), Fusion(HALL), Alerts(HALL)], publish)
        shift.desk.subscribe(lambda said: isinstance(said, Resolution) and runner.deliver(said))
        for _ in range(hours):
            began_s, cpu_s = shift.scene.now_s, time.thread_time()
            eye.observer = Observer(scene, camera, clock_offset_s=began_s)
            for step in range(steps := round(8 * (scene.duration_s + 10))):
                for observation in eye.observer.tick(step / 8):
                    see(observation, runner, shift)
            samples.append(Sample.of(psutil.Process(), (time.thread_time() - cpu_s) / steps))
            shift.does("resolve", outcome="real")
            while (time_s := shift.scene.now_s + EMPTY_STEP_S) < began_s + HOUR_S:
                see(Observation(camera_id="hall", time_s=time_s, aspect=4 / 3), runner, shift)
            shift.passes(EMPTY_STEP_S).desk.tidy()
        falls = len(shift.ids("/incidents?type=fall&limit=500"))
    if falls != hours:
        raise RuntimeError(f"{falls} falls were stored, of {hours}")
    return samples


class Eye(Service):
    """Hands the tracker's attention to this hour's observer."""

    consumes = (Attention,)

    def handle(self, attention):
        return self.observer.handle(attention)


def see(observation, runner, shift):
    shift.scene.now_s = observation.time_s
    runner.deliver(observation)
    runner.tick(observation.time_s)


def report(samples):
    print(f"{'median by quarter':20}{'first':>9}{'second':>9}{'third':>9}{'last':>9}")
    quarters = np.array_split(list(map(astuple, samples)), 4)
    for column, field in enumerate(fields(Sample)):
        print(f"{field.name:20}", *(f"{np.median(each[:, column]):8.1f}" for each in quarters))


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=["cameras", "week"])
    parser.add_argument("--minutes", type=float, default=30, help="for cameras")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FLOORWATCH_DATA_DIR"] = str(folder := Path(scratch))
        report(week(folder) if arguments.part == "week" else cameras(folder, arguments.minutes))


if __name__ == "__main__":
    main()
