"""A whole cluster: real servers behind cables that can be cut, and each replica a process."""

import json
import os
import re
import signal
import subprocess
import threading
import time
from contextlib import ExitStack, suppress
from itertools import count
from urllib.parse import urlsplit

import httpx
from kafka import KafkaConsumer, TopicPartition
from kafka.errors import KafkaError
from websockets.sync.client import connect

from floorwatch.cluster import topics
from tests.cli.commands import FLOORWATCH
from tests.cluster import servers
from tests.cluster.servers import PATIENCE_S, Cable
from tests.rtsp import HOST, free_port
from tests.store.postgres import postgres

SERVICES = "alerts", "console", "media", "fusion", "tracker", "detector", "ingest"
TOKEN = "the-owners-token"


class Replica:
    """`floorwatch serve`, as an operator starts it."""

    def __init__(self, service, environment, log):
        self.service, self.environment, self._log = service, environment, log
        self.start()

    def start(self):
        with self._log.open("a") as log:
            command = [*FLOORWATCH, "serve", self.service]
            self.process = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(PATIENCE_S)

    @property
    def log(self):
        return self._log.read_text()

    def get(self, path):
        with suppress(httpx.TransportError):
            port = self.environment["FLOORWATCH_METRICS_PORT"]
            return httpx.get(f"http://{HOST}:{port}{path}", trust_env=False, verify=False)

    def is_ready(self):
        assert self.process.poll() is None, f"{self.service} has exited:\n{self.log}"
        return (answer := self.get("/readyz")) is not None and answer.status_code == 200

    def metric(self, name, label=""):
        """The sum of its samples that have the label."""
        found = re.findall(rf"^{name}\b.*{label}.* (\S+)$", self.get("/metrics").text, re.M)
        return sum(map(float, found))


class Cluster(ExitStack):
    """`triton` is a server of tests.deploy.triton. With a `broker` of the caller's, no cables."""

    def __init__(self, folder, triton=None, partitions=4, broker=None, **options):
        super().__init__()
        self.folder, self.replicas, self.cables = folder, [], {}
        self._triton, self._partitions = triton, partitions
        self.broker, self._cabled, self._options = broker, broker is None, options
        self._ports = {"console": free_port(), "alerts": free_port()}
        self._spare_port, self._numbers = free_port(), count(1)
        self.url = f"http://{HOST}:{self._ports['console']}"

    def open(self, services=SERVICES):
        self._environment = os.environ | self._start_servers()
        self.api = self.enter_context(
            httpx.Client(
                base_url=f"{self.url}/api/v1",
                headers={"Authorization": f"Bearer {TOKEN}"},
                timeout=PATIENCE_S,
                trust_env=False,
            )
        )
        self.callback(self._kill_all)
        started = [self.add(service) for service in services]
        self.until(lambda: all(each.is_ready() for each in started), "the start")
        return self

    def settle(self):
        """Waits until every partition has been given to a replica of each service."""
        held, sharing = "floorwatch_partitions_held", {each.service for each in self.replicas}

        def is_shared(service):
            return sum(each.metric(held) for each in self.all(service)) == self._partitions

        self.until(lambda: all(map(is_shared, sharing - {"console"})), "the sharing out")

    def add(self, service):
        """A second alerts replica takes the console's other address."""
        is_first = not self.all(service)
        port = self._ports.get(service) if is_first else self._spare_port * (service == "alerts")
        own = {"FLOORWATCH_PORT": str(port or 0), "FLOORWATCH_METRICS_PORT": str(free_port())}
        log = self.folder / f"{service}-{next(self._numbers)}.log"
        self.replicas.append(Replica(service, self._environment | own, log))
        return self.replicas[-1]

    def remove(self, replica):
        self.replicas.remove(replica)
        return replica.stop()

    def all(self, service):
        return [replica for replica in self.replicas if replica.service == service]

    def __getitem__(self, service):
        return self.all(service)[0]

    def until(self, happened, what):
        try:
            return servers.until(happened, what, poll_s=0.2)
        except AssertionError as failure:
            logs = (f"--- {each.service}\n{each.log[-3000:]}" for each in self.replicas)
            raise AssertionError("\n".join([str(failure), *logs])) from None

    def get(self, path, **query):
        """Its JSON, or None while the API does not answer."""
        with suppress(httpx.TransportError):
            if (answer := self.api.get(path, params=query)).is_success:
                return answer.json()
        return None

    def faults(self):
        """The kinds that operators are shown."""
        status = self.until(lambda: self.get("/status"), "the status")
        return {fault["kind"] for fault in status["faults"]}

    def websocket(self, path, **more):
        more.setdefault("additional_headers", {"Authorization": f"Bearer {TOKEN}"})
        return connect(f"ws{self.url[4:]}/api/v1{path}", proxy=None, max_size=None, **more)

    def _start_servers(self):
        if self._cabled:
            self.broker = self.enter_context(
                servers.kafka(self._cable("kafka", 0), **self._options)
            )
        redis = f"redis://:s3cret@{HOST}:{self.enter_context(servers.redis())}/0"
        alerts = (f"http://{HOST}:{port}" for port in (self._ports["alerts"], self._spare_port))
        given = {
            "KAFKA_URL": self.broker.url,
            "REDIS_URL": self._through("redis", redis),
            "DATABASE_URL": self._through("postgresql", self.enter_context(postgres())),
            "INFERENCE_URL": self._through("triton", self._triton.url) if self._triton else "",
            "PARTITIONS": self._partitions,
            "KEY": "a key that is long enough",
            "TOKEN": TOKEN,
            "ALERTS_URL": ",".join(alerts),
            "DATA_DIR": self.folder / "data",
        }
        return {f"FLOORWATCH_{name}": str(value) for name, value in given.items()}

    def _through(self, name, url):
        port = urlsplit(url).port
        return url.replace(f":{port}", f":{self._cable(name, port).port}") if self._cabled else url

    def _cable(self, name, port):
        self.cables[name] = self.enter_context(Cable(HOST, port))
        return self.cables[name]

    def _kill_all(self):
        for replica in self.replicas:
            replica.stop(signal.SIGKILL)


class Integrator(threading.Thread):
    """Reads the incidents with kafka-python, and nothing of floorwatch. A context manager."""

    def __init__(self, cluster, fetch_wait_ms=100):
        super().__init__(daemon=True)
        self.events = []  # Each with the time at which it was read.
        self._consumer = reader_of(cluster.broker.address, topics.INCIDENTS, fetch_wait_ms)
        self._done = threading.Event()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self._done.set()
        self.join()

    def run(self):
        while not self._done.is_set():
            with suppress(KafkaError):  # The link is cut.
                for records in self._consumer.poll(200).values():
                    self.events += [(time.time(), json.loads(each.value)) for each in records]
        self._consumer.close()

    def revisions(self):
        """Each incident's revisions as they were read, by its id."""
        found = {}
        for _, event in list(self.events):
            if incident := incident_in(event):
                found.setdefault(incident["id"], []).append(incident)
        return found


def incident_in(event):
    return event["data"] if "subject" in event else None


def reader_of(address, topic, fetch_wait_ms=100):
    consumer = KafkaConsumer(
        bootstrap_servers=address,
        api_version=(2, 3),  # The mock broker cannot answer the newest way of asking.
        fetch_max_wait_ms=fetch_wait_ms,
        reconnect_backoff_max_ms=500,
    )
    numbers = consumer.partitions_for_topic(topic.name)
    consumer.assign([TopicPartition(topic.name, number) for number in numbers])
    consumer.seek_to_beginning()
    return consumer
