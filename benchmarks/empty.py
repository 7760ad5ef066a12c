"""What an empty 1080p camera costs, and whether a fall there is found as soon. Simulated."""

import argparse
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import av
import cv2
import numpy as np

from floorwatch.analysis import analyze
from floorwatch.cores import keep_libraries_to_one_thread
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_common.v1.incident_pb2 import Incident
from floorwatch_detector.cache import fetch
from floorwatch_detector.models import Models
from floorwatch_simulator import Scene

FPS, KEY_EVERY_S = 15, 2
SETTLED_S, ENTERS_S = 20, 40.3


def film(path, size_wh, noise_levels, walks_m):
    """H.264 at a constant quality, so a variable bit rate. Returns when the faller lands."""
    scene, random = Scene(seed=3), np.random.default_rng(0)
    camera = scene.camera(at=(1.5, -7, 3), size_wh=size_wh)
    scene.person(at=(-2.5, 0), enters_s=ENTERS_S).walks(metres=walks_m).falls().lies_still(2)
    room = cv2.cvtColor(scene.picture(camera, 0), cv2.COLOR_BGR2YUV_I420)
    noise = random.normal(0, noise_levels, 2 * room.size).round().astype(np.int16)
    options = {"preset": "veryfast", "tune": "zerolatency", "g": str(FPS * KEY_EVERY_S)}
    with av.open(path, "w") as video:
        stream = video.add_stream("libx264", FPS, options | {"sc_threshold": "0", "threads": "1"})
        stream.width, stream.height = size_wh
        for time_s in np.arange(0, scene.duration_s, 1 / FPS):
            planes = room
            if time_s >= ENTERS_S:
                picture = scene.picture(camera, 0)
                seen = scene.mask(camera, time_s) > 0
                picture[seen] = scene.picture(camera, time_s)[seen]
                planes = cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420)
            grain = noise[random.integers(room.size) :][: room.size].reshape(room.shape)
            planes = cv2.add(planes, grain, dtype=cv2.CV_8U)
            video.mux(stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))
        video.mux(stream.encode())
    return next(event.end_s for event in scene.events if event.action == "falls")


def watch(path, models):
    """The share of a core while it is empty, and the newest frame's time at the first alarm."""
    cpu_s, alarms_s = {}, []

    def note(message):
        if isinstance(message, Frame):
            cpu_s[message.time_s] = time.process_time()
        elif isinstance(message, Incident) and message.down_s:
            alarms_s.append(max(cpu_s))

    analyze(path, models, watch=note)
    first_s, *_, last_s = (time_s for time_s in cpu_s if SETTLED_S < time_s < ENTERS_S)
    return (cpu_s[last_s] - cpu_s[first_s]) / (last_s - first_s), min(alarms_s, default=np.inf)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--noise", type=float, nargs="+", default=[1.5, 3], help="grey levels")
    parser.add_argument("--walks", type=float, default=0.5, help="metres, before falling")
    arguments = parser.parse_args()
    keep_libraries_to_one_thread()
    models = Models(fetch())
    with tempfile.TemporaryDirectory() as scratch:
        for levels in arguments.noise:
            path = Path(scratch, "empty.mp4")
            landed_s = film(path, (1920, 1080), levels, arguments.walks)
            print(f"noise {levels:g}, {8e-6 * path.stat().st_size / (landed_s + 2):.1f} Mbit/s")
            with patch("floorwatch_detector.doze.EMPTY_S", np.inf):
                results = {"every frame decoded": watch(path, models)}
            for name, (share, alarm_s) in (results | {"dozing": watch(path, models)}).items():
                print(f"  {name:20} {share:6.1%} of a core; alarm at {alarm_s - landed_s:+.2f} s")


if __name__ == "__main__":
    main()
