"""How fast two alerts replicas warn with PostgreSQL silent, and when the leader is then killed.

    python -m benchmarks.replicas [--falls N]

The evidence is simulated. Kafka, PostgreSQL, the processes, the consoles' WebSockets and the
webhook are real. Delays run from sending the evidence to Kafka.
"""

import argparse
import json
import signal
import statistics
import tempfile
import time
from collections import defaultdict
from contextlib import closing, suppress
from pathlib import Path
from threading import Thread
from urllib.parse import urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from floorwatch.cluster.kafka import Kafka
from floorwatch_common.v1.track_pb2 import People
from tests.alerts.scene import person
from tests.cluster.cluster import TOKEN, Cluster, Integrator, Replica
from tests.delivery.servers import Receiver
from tests.store.gag import Gag

APART_S = 0.5
AT_THE_KILL = 8  # Falls, on cameras of both replicas.
STEP_S = 0.5


class Gagged(Cluster):
    def _through(self, name: str, url: str) -> str:
        if name != "postgresql":
            return url
        self.gag = self.enter_context(closing(Gag(port := urlsplit(url).port)))
        return url.replace(f":{port}", f":{self.gag.port}")


class Witness:
    """Sends each camera's people, and notes when each listener first hears of its fall."""

    def __init__(self, kafka: Kafka, camera_ids: list[str]) -> None:
        self.fell_s: dict[str, float] = {}
        self.heard_s: dict[str, dict[str, float]] = defaultdict(dict)
        self._kafka, self._camera_ids = kafka, camera_ids

    def falls(self, camera_id: str) -> None:
        self.fell_s[camera_id] = time.time()
        self._step(camera_id)

    def passes(self, duration_s: float = STEP_S) -> None:
        until_s = time.time() + duration_s
        while time.time() < until_s:
            for camera_id in self._camera_ids:
                self._step(camera_id)
            time.sleep(STEP_S)

    def hears(self, listener: str, incident: dict) -> int:
        if incident.get("type") == "fall":
            self.heard_s[listener].setdefault(incident["camera_id"], time.time())
        return 200

    def watch(self, listener: str, replica: Replica) -> None:
        address = f"ws://127.0.0.1:{replica.environment['FLOORWATCH_PORT']}/api/v1/ws"
        login = {"Authorization": f"Bearer {TOKEN}"}
        with suppress(ConnectionClosed), connect(address, additional_headers=login) as websocket:
            for frame in websocket:
                self.hears(listener, json.loads(frame))

    def delays_s(self, listener: str, camera_ids: list[str]) -> dict[str, float]:
        delays_s = [self.heard_s[listener][each] - self.fell_s[each] for each in camera_ids]
        return {"median": round(statistics.median(delays_s), 3), "max": round(max(delays_s), 3)}

    def _step(self, camera_id: str) -> None:
        since_s = {"fall": self.fell_s[camera_id]} if camera_id in self.fell_s else {}
        step = People(camera_id=camera_id, time_s=time.time(), people=[person(1, since_s)])
        self._kafka.publish(step)


def measure(cluster: Gagged, kafka: Kafka, phone: Receiver, falls: int) -> dict:
    cameras = [f"camera-{number}" for number in range(falls + AT_THE_KILL)]
    witness = Witness(kafka, cameras)
    phone.answer = lambda body: witness.hears("phone", json.loads(body)["data"])
    listed = [{"id": each, "source": "rtsp://camera.example/"} for each in cameras]
    site = {"cameras": listed, "recipients": [phone.webhook()]}
    cluster.api.patch("/site", json=site).raise_for_status()
    by_lead = sorted(cluster.all("alerts"), key=lambda each: -each.metric("floorwatch_desk_leads"))
    for watched in zip(("leader's console", "follower's console"), by_lead, strict=True):
        Thread(target=witness.watch, args=watched, daemon=True).start()
    witness.passes(4)

    cluster.gag.hold()
    for camera_id in cameras[:falls]:
        witness.falls(camera_id)
        witness.passes(APART_S)
    cluster.until(lambda: witness.passes() or "database" in cluster.faults(), "the fault")
    silent = {name: witness.delays_s(name, cameras[:falls]) for name in witness.heard_s}

    by_lead[0].stop(signal.SIGKILL)
    cluster.replicas.remove(by_lead[0])
    for camera_id in cameras[falls:]:
        witness.falls(camera_id)
    heard = witness.heard_s["phone"]
    cluster.until(lambda: witness.passes() or len(heard) == len(cameras), "the takeover")
    killed = {"phone": witness.delays_s("phone", cameras[falls:])}

    cluster.gag.release()
    unsaved = "floorwatch_incidents_unsaved"
    cluster.until(lambda: witness.passes() or not by_lead[1].metric(unsaved), "the storing")
    return {"database silent, s": silent, "and the leader killed, s": killed}


def count(cluster: Cluster, phone: Receiver, integrator: Integrator) -> dict:
    stored = {each["id"] for each in cluster.get("/incidents", type="fall", limit=500)["items"]}
    sent = [each for each in phone.payloads() if each["data"]["type"] == "fall"]
    events = [event["id"] for _, event in integrator.events]
    return {
        "stored": len(stored),
        "told but not stored": len({each["data"]["id"] for each in sent} - stored),
        "messages sent twice": len(sent) - len({each["id"] for each in sent}),
        "stored but not on the topic": len(stored - integrator.revisions().keys()),
        "events sent twice": len(events) - len(set(events)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--falls", type=int, default=30)
    falls = parser.parse_args().falls
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Receiver()) as phone,
        Gagged(Path(folder), cabled=False, fetch_wait_ms=5, session_ms=6000) as cluster,
    ):
        cluster.open(["alerts", "alerts", "console"]).settle()
        with Kafka(cluster.broker.url) as kafka, Integrator(cluster) as integrator:
            kafka.make_topics(1)
            figures = measure(cluster, kafka, phone, falls)
            time.sleep(2)
            print(json.dumps(figures | count(cluster, phone, integrator), indent=2))


if __name__ == "__main__":
    main()
