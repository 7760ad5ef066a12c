"""The same recordings through `analyze` and through a cluster.

Here the test is the camera, and waits for the detector as `analyze` does. Through ingest, a busy
machine would put off other looks at each run.
"""

import math
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import zip_longest

from floorwatch.cluster import topics
from floorwatch.cluster.kafka import Kafka
from floorwatch.cluster.readers import Follow
from floorwatch_ingest.recording import Recording
from tests.cli.commands import floorwatch, json_lines
from tests.cluster.servers import until

AHEAD_S = 3.0  # Of what alerts has been sent. An idle camera takes a step only every 2 s.
NEVER_LATE_S = 1e6
TIMES = "start_s", "down_s", "raised_s"


def analysed(paths):
    result = floorwatch("analyze", "--json", "--jobs", 1, *paths)
    assert result.returncode == 0, result.stderr
    return [each for each in json_lines(result.stdout) if "fault" not in each]


def replayed(cluster, paths, at_once=2):
    """Their incidents, with times from each one's start."""
    reached_s = {}
    with Kafka(cluster.broker.url) as kafka, ThreadPoolExecutor(at_once) as cameras:
        until(lambda: kafka.make_topics(1))
        places = [(topics.PEOPLE, number) for number in range(kafka.partitions(topics.PEOPLE))]
        steps = Follow(kafka, lambda s: reached_s.update({s.camera_id: s.time_s}), lambda: places)
        steps.start()
        began_s = dict(cameras.map(lambda path: _play(kafka, path, reached_s), paths))
        steps.finish()
    time.sleep(1)
    stored = [i for i in cluster.get("/incidents", limit=500)["items"] if i["camera_id"] in began_s]
    return [i | {k: i[k] and i[k] - began_s[i["camera_id"]] for k in TIMES} for i in stored]


def _play(kafka, path, reached_s):
    began_s, camera_id = time.time(), path.stem
    with Recording(str(path), camera_id) as recording:
        for frame in recording.frames():
            frame.time_s, frame.delay_s = frame.time_s + began_s, NEVER_LATE_S
            time.sleep(max(frame.time_s - time.time(), 0))
            wanted_s = frame.time_s - AHEAD_S
            until(lambda s=wanted_s: reached_s.get(camera_id, began_s) >= s, "a step", 0.01)
            kafka.publish(frame)
    last_s = -math.inf
    while last_s != (last_s := reached_s.get(camera_id)):  # Until no more steps come.
        time.sleep(AHEAD_S if (last_s or 0) < frame.time_s - 0.5 else 0)
    return camera_id, began_s


def differences(ours, theirs, within_s=0.5):
    """The pairs that differ in type, grade or time. One that has no partner is paired with None."""
    found = []
    for camera_id in {each["camera_id"] for each in ours + theirs}:
        sides = [[i for i in side if i["camera_id"] == camera_id] for side in (ours, theirs)]
        sides = [sorted(map(_facts, side), key=lambda facts: facts["start_s"]) for side in sides]
        pairs = zip_longest(*sides)
        found += [(camera_id, a, b) for a, b in pairs if not (a and b and _agree(a, b, within_s))]
    return found


def _facts(incident):
    return {name: incident[name] for name in ("type", "severity", *TIMES)}


def _agree(one, other, within_s):
    is_alike = (one["type"], one["severity"]) == (other["type"], other["severity"])
    return is_alike and all(abs((one[k] or 0) - (other[k] or 0)) <= within_s for k in TIMES)
