"""Four cameras over RTSP: from a landing to the WebSocket, peak memory and warm start.

Each round starts floorwatch afresh, and plays four of the corpus's falls at once. --crowds adds
cameras that show a busy square, to overload it. Needs Linux, and mediamtx and ffmpeg on PATH. Run
it on a quiet machine: these are wall-clock times.
"""

import argparse
import json
import os
import random
import re
import shutil
import statistics
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path

import av
import numpy as np

from benchmarks import CORPUS
from floorwatch.cores import usable_cores
from floorwatch.labels import read_labels
from floorwatch.scoring import ALARM_GRADES, FALL_TYPES, score
from floorwatch_common.names import camera_id_of
from floorwatch_detector.cache import fetch
from tests.cli.commands import Running
from tests.rtsp import RtspServer

CAMERAS = 4
CROWD = CORPUS / "tracking" / "pets09" / "view1.mp4"
SETTLE_S = 5.0  # Real cameras have been watched for a while by the time somebody falls.
LISTEN_ON_S = 8.0  # After the last landing. An alarm that comes later still counts as missed.


class Camera(threading.Thread):
    """Shows the clip's first picture until `action` is set, then the clip, over and over."""

    def __init__(self, clip, url, action):
        super().__init__()
        self.clip, self.url, self._action = clip, url, action
        self.began_s = self.landed_s = None  # On the wall clock, as those frames were sent.
        self.sending, self._cut = threading.Event(), threading.Event()

    def __enter__(self):
        self.start()
        if not self.sending.wait(30):
            raise RuntimeError(f"could not publish {self.clip.file}")
        return self

    def __exit__(self, *_):
        self._cut.set()
        self.join()

    def run(self):
        with (
            av.open(CORPUS / "falls" / self.clip.file) as source,
            av.open(self.url, "w", format="rtsp", options={"rtsp_transport": "tcp"}) as sink,
        ):
            video = source.streams.video[0]
            stream = sink.add_stream_from_template(video)
            packets = [(bytes(each), each.is_keyframe) for each in source.demux(video) if each.size]
            self._send(packets, video.average_rate, sink, stream)

    def _send(self, packets, fps, sink, stream):
        started_s, played = time.time(), 0
        for sent in count():
            if self._cut.wait(started_s + sent / fps - time.time()):
                return
            data, key = packets[played % len(packets)]
            packet = av.Packet(data)
            packet.stream, packet.time_base, packet.is_keyframe = stream, 1 / fps, key
            packet.pts = packet.dts = sent
            now_s = time.time()
            sink.mux(packet)
            self.sending.set()
            if self._action.is_set():
                self.began_s = self.began_s or now_s
                if played / fps >= self.clip.falls[0].end_s:
                    self.landed_s = self.landed_s or now_s
                played += 1


def play_round(clips, crowds):
    """Warm start, peak memory, whether frames were dropped, and each delay (None if missed)."""
    action = threading.Event()
    with ExitStack() as stack:
        os.environ["FLOORWATCH_DATA_DIR"] = stack.enter_context(tempfile.TemporaryDirectory())
        server = stack.enter_context(RtspServer())
        cameras = [
            stack.enter_context(Camera(clip, server.url(f"camera{number}"), action))
            for number, clip in enumerate(clips)
        ]
        busy = [server.publish(CROWD, f"crowd{number}") for number in range(crowds)]
        urls = [*busy, *(each.url for each in cameras)]
        launched_s = time.time()
        watch = stack.enter_context(Running("run", "--port", 0, *urls))
        start_s = time.time() - launched_s
        websocket = stack.enter_context(watch.websocket())
        time.sleep(SETTLE_S)
        action.set()
        heard = listen(websocket, max(clip.falls[0].end_s for clip in clips) + LISTEN_ON_S)
        delays_s = [delay_s(camera, heard) for camera in cameras]
        return start_s, peak_gb(watch.process.pid), "overloaded" in watch.stderr, delays_s


def listen(websocket, for_s):
    """Each incident as it first became a fall alarm, with when that arrived."""
    heard, deadline_s = {}, time.time() + for_s
    with suppress(TimeoutError):
        while True:
            change = json.loads(websocket.recv(max(0, deadline_s - time.time())))
            if change["severity"] in ALARM_GRADES and change["type"] in FALL_TYPES:
                heard.setdefault(change["id"], change | {"heard_s": time.time()})
    return list(heard.values())


def delay_s(camera, heard):
    for alarm in heard:
        in_clip = alarm | {"raised_s": alarm["raised_s"] - camera.began_s}
        found = score([camera.clip], {camera.clip.file: [in_clip]}).falls_found
        if found and alarm["camera_id"] == camera_id_of(camera.url):
            return alarm["heard_s"] - camera.landed_s
    return None


def peak_gb(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024e-9


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10, help="of four falls each")
    parser.add_argument("--crowds", type=int, default=0, help="further, busy cameras")
    arguments = parser.parse_args()
    if not shutil.which("mediamtx"):
        sys.exit("mediamtx must be on PATH")
    fetch()
    clips = [clip for clip in read_labels(CORPUS / "falls" / "labels.csv") if clip.falls]
    random.Random(0).shuffle(clips)
    groups = list(zip(*[iter(clips)] * CAMERAS, strict=False))[: arguments.rounds]
    results = []
    for group in groups:
        results.append(play_round(group, arguments.crowds))
        for clip, each in zip(group, results[-1][-1], strict=True):
            print(f"{clip.file}: {'missed' if each is None else f'{each:.2f} s'}", file=sys.stderr)
    summarise(*zip(*results, strict=True))


def summarise(starts_s, peaks_gb, overloads, delays_by_round_s):
    delays_s = [each for group in delays_by_round_s for each in group if each is not None]
    print(f"{CAMERAS} falls at once on {usable_cores()} cores, {len(starts_s)} rounds")
    print(f"falls found: {len(delays_s)} of {CAMERAS * len(starts_s)}")
    if delays_s:
        median_s, p95_s = np.percentile(delays_s, [50, 95])
        print(f"landing to WebSocket: median {median_s:.2f} s, p95 {p95_s:.2f} s (targets 1, 2)")
    print(f"peak memory: {max(peaks_gb):.2f} GB (target 1.5)")
    median_s = statistics.median(starts_s)
    print(f"warm start: median {median_s:.2f} s, slowest {max(starts_s):.2f} s (target 3)")
    print(f"rounds that were overloaded: {sum(overloads)}")


if __name__ == "__main__":
    main()
