"""Somebody falls on a new RTSP camera just as something breaks. Tests and the benchmark run it."""

import signal
import time
from contextlib import ExitStack
from dataclasses import dataclass

import av

from floorwatch_simulator import Scene

FPS = 10
FALLS_AT_S = 4.0  # A camera's first key frame, and the sweep of its picture, come before.
HEALTH = "fall", "collapse", "person_down"
SHOWN_AS = {"postgresql": "database", "triton": "inference"}


def film(folder, lies_for_s=1200):
    """A walk and a fall. The last seconds, of lying there, then repeat."""
    scene = Scene(seed=1)
    scene.person().waits(FALLS_AT_S - 2).walks(2).falls(lands="side").lies_still(5)
    short, long = scene.write_video(scene.camera(), folder / "fall.mp4", FPS), folder / "lying.mp4"
    with av.open(str(short)) as source, av.open(str(long), "w") as sink:
        stream = sink.add_stream_from_template(source.streams.video[0])
        read = [(bytes(each), each.is_keyframe) for each in source.demux() if each.size]
        first, last = [number for number, (_, is_key) in enumerate(read) if is_key][-2:]
        repeats = read[first:last] * (lies_for_s * FPS // (last - first))
        base = source.streams.video[0].time_base
        for number, (data, is_key) in enumerate(read[:last] + repeats):
            packet = av.Packet(data)
            packet.stream, packet.time_base, packet.is_keyframe = stream, base, is_key
            packet.pts = packet.dts = round(number / FPS / base)
            sink.mux(packet)
    return long


@dataclass(frozen=True)
class Outcome:
    incident: dict
    shown_after_s: float | None  # From the break until operators were shown it.
    warned_after_s: float  # From the break until the integrator had the alarm.

    def summary(self):
        shown = f", outage shown after {self.shown_after_s:.1f} s" if self.shown_after_s else ""
        return f"{self.incident['type']} told after {self.warned_after_s:.1f} s{shown}"


class Drill:
    def __init__(self, cluster, integrator, rtsp, clip):
        self.cluster, self._integrator, self.rtsp, self._clip = cluster, integrator, rtsp, clip
        self.cameras = []

    def begin_a_fall(self, camera_id):
        """Returns as they start to fall."""
        source = self.rtsp.publish(self._clip, camera_id, loop=False)
        falls_s = time.monotonic() + FALLS_AT_S
        self.cameras.append(camera_id)
        camera = {"id": camera_id, "source": source}
        added = self.cluster.api.post("/site/cameras", json=camera)
        assert added.is_success, added.text
        time.sleep(max(falls_s - time.monotonic(), 0))

    def gaps(self, camera_id, since_s):
        entries = self.cluster.get("/audit", action="gap", limit=500)["items"]
        return [e for e in entries if e["camera_id"] == camera_id and e["time_s"] > since_s]

    def mistakes(self):
        """Falls that were lost or doubled, and revisions that the integrator read out of order."""
        found = []
        for camera_id in self.cameras:
            told, stored = ([i["id"] for i in of(camera_id)] for of in (self.told, self.stored))
            if len(told) != 1 or told != stored:
                found.append(f"{camera_id}: told {told}, stored {stored}")
        for incident_id, revisions in self._integrator.revisions().items():
            numbers = list(dict.fromkeys(each["revision"] for each in revisions))
            if numbers != sorted(numbers):
                found.append(f"{incident_id}: revisions {numbers}")
        return found

    def kill(self, *services):
        """Each in turn. It is started again at once, as by Kubernetes."""
        self.begin_a_fall(camera_id := "-".join(["kill", *services]))
        began_s = time.time()
        for replica in (self.cluster[service] for service in services):
            replica.stop(signal.SIGKILL)
            replica.start()
            self.cluster.until(replica.is_ready, f"{replica.service}'s return")
        return self.outcome(camera_id, began_s)

    def cut(self, *links, for_s=0):
        """Until operators are shown it, or for as long as is given."""
        self.begin_a_fall(camera_id := "-".join(["cut", *links]))
        began_s, kinds, cluster = time.time(), {SHOWN_AS.get(k, k) for k in links}, self.cluster
        with ExitStack() as broken:
            for cable in (cluster.cables[link] for link in links):
                cable.cut()
                broken.callback(cable.mend)
            cluster.until(lambda: kinds <= cluster.faults(), f"the faults {kinds}")
            shown_after_s = time.time() - began_s
            if "kafka" not in links:  # None of the others is on a warning's way.
                self.alarm_on(camera_id)
            time.sleep(max(began_s + for_s - time.time(), 0))
        cluster.until(lambda: not kinds & cluster.faults(), f"the end of {kinds}")
        return self.outcome(camera_id, began_s, shown_after_s)

    def alarm_on(self, camera_id):
        """Waits until the integrator has it."""
        return self.cluster.until(lambda: self.told(camera_id), f"the alarm on {camera_id}")[0]

    def told(self, camera_id):
        """The last revision of each alarm that the integrator has read."""
        newest = (revisions[-1] for revisions in self._integrator.revisions().values())
        return [each for each in newest if each["camera_id"] == camera_id and _is_alarm(each)]

    def stored(self, camera_id):
        page = self.cluster.until(lambda: self.cluster.get("/incidents", limit=500), "the list")
        return [i for i in page["items"] if i["camera_id"] == camera_id and _is_alarm(i)]

    def switch_off(self, camera_id):
        change = self.cluster.api.patch(f"/site/cameras/{camera_id}", json={"enabled": False})
        change.raise_for_status()

    def outcome(self, camera_id, began_s, shown_after_s=None):
        incident = self.alarm_on(camera_id)
        events = self._integrator.events
        read_s = min(at_s for at_s, event in events if event.get("subject") == incident["id"])
        self.cluster.until(lambda: self.stored(camera_id), f"the storing of {camera_id}'s alarm")
        self.switch_off(camera_id)  # Its incident stays open, and the processor is free.
        return Outcome(incident, shown_after_s, read_s - began_s)


def _is_alarm(incident):
    return incident["type"] in HEALTH and incident["severity"] != "notice"
