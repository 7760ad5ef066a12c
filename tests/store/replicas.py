"""Alerts replicas in this process, on a real broker and a real PostgreSQL."""

import json
from contextlib import ExitStack, closing
from threading import Event

import httpx
from kafka import KafkaConsumer, TopicPartition
from websockets.sync.client import connect

from floorwatch.cluster import topics
from floorwatch.cluster.kafka import Kafka
from floorwatch.cluster.wire import KafkaWire
from floorwatch_alerts.replicas.desk import ReplicaDesk
from floorwatch_alerts.replicas.shared import Shared
from floorwatch_common.site import Site
from tests.delivery.room import CAMERAS
from tests.delivery.servers import PATIENCE_S, eventually

KEY, TOKEN = "a key that is for tests only", "the owner's-token"


class Console:
    """A client of one replica."""

    def __init__(self, url, opened):
        self._url, self._opened = url, opened
        self._headers = {"Authorization": f"Bearer {TOKEN}"}
        self.api = self.client(self._headers)

    def client(self, headers=None):
        options = {"headers": headers, "timeout": PATIENCE_S, "trust_env": False, "verify": False}
        return self._opened.enter_context(httpx.Client(base_url=f"{self._url}/api/v1", **options))

    def get(self, path):
        return self.api.get(path).raise_for_status().json()

    def post(self, path, **body):
        return self.api.post(path, json=body or None).raise_for_status().json()

    def listen(self, query=""):
        address = f"{self._url.replace('http', 'ws')}/api/v1/ws{query}"
        websocket = connect(address, additional_headers=self._headers, proxy=None, max_queue=None)
        return self._opened.enter_context(websocket)

    def faults(self):
        return [fault["kind"] for fault in self.get("/status")["faults"]]


class LooseWire(KafkaWire):
    """The broker has one address for all. This cuts off one replica, as its own link would."""

    def __init__(self, kafka):
        super().__init__(kafka)
        self._whole, self._held = Event(), []
        self._whole.set()

    def cut(self):
        self._whole.clear()

    def mend(self):
        while self._held:
            super().write(*self._held.pop(0))
        self._whole.set()

    def write(self, line, delivered):
        if self._whole.is_set():
            super().write(line, delivered)
        else:
            self._held.append((line, delivered))

    def reading(self, offset, hear, see):
        return super().reading(offset, lambda *line: self._whole.wait() and hear(*line), see)


class Replica(Console):
    def __init__(self, broker, database_url, site, **options):
        with ExitStack() as opened:
            kafka = opened.enter_context(Kafka(broker.url))
            eventually(lambda: kafka.make_topics(partitions=2))
            self.wire = LooseWire(kafka)
            shared = Shared(database_url, KEY, TOKEN)
            desk = ReplicaDesk(shared, self.wire, Event(), site, port=0, **options)
            self.desk = opened.enter_context(desk)
            opened.callback(self.wire.mend)
            super().__init__(desk.url, opened.pop_all())

    def close(self):
        self._opened.close()


class Replicas:
    def __init__(self, broker, database_url):
        self.broker, self.database_url, self._all = broker, database_url, []

    def start(self, *recipients, **settings):
        given = {"cameras": CAMERAS, "recipients": recipients} | settings
        return self.start_with(Site.model_validate(given))

    def start_with(self, site, **options):
        self._all.append(Replica(self.broker, self.database_url, site, **options))
        return self._all[-1]

    def pair(self, *recipients, **settings):
        """The leader and a follower."""
        both = [self.start(*recipients, **settings) for _ in range(2)]
        eventually(lambda: any(each.desk.leads for each in both))
        return sorted(both, key=lambda each: not each.desk.leads)

    def close(self):
        for each in self._all:
            each.close()


class Integrator:
    """Reads the public topic from its beginning, with a client that floorwatch does not use."""

    def __init__(self, broker):
        self._consumer = KafkaConsumer(bootstrap_servers=broker.address, fetch_max_wait_ms=50)
        self._consumer.assign([TopicPartition(topics.INCIDENTS.name, each) for each in range(2)])
        self._consumer.seek_to_beginning()
        self.records = []

    def close(self):
        self._consumer.close()

    def events(self, subject=None):
        for batch in self._consumer.poll(timeout_ms=100).values():
            self.records += batch
        events = [json.loads(record.value) for record in self.records]
        return [each for each in events if subject in (None, each.get("subject"))]

    def story(self, incident_id, until):
        """The ends of the incident's event types, once that one has come."""
        eventually(lambda: any(each["type"].endswith(until) for each in self.events(incident_id)))
        events = self.events(incident_id)
        assert [each["revision"] for each in events] == list(range(1, len(events) + 1))
        return [each["type"].rpartition(".")[2] for each in events]


def integrator(broker):
    return closing(Integrator(broker))


def hears(websocket, event):
    while (frame := json.loads(websocket.recv(timeout=PATIENCE_S)))["event"] != event:
        pass
    return frame
