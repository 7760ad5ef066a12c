"""A real desk on a clock that the test moves, with the alerts service behind it."""

import json
import sqlite3
from contextlib import ExitStack, closing
from time import sleep

import httpx
from websockets.sync.client import connect

from floorwatch_alerts.desk import Desk
from floorwatch_common.site import Camera, Site
from floorwatch_common.v1.incident_pb2 import Incident, Resolution
from tests.alerts.scene import Scene

NOON_S = 1_800_014_400.0  # Friday 2027-01-15T12:00:00Z
HALL = Site(cameras=[Camera(id="hall", source="rtsp://camera.test/hall", place="Main hall")])
PASSWORD = "correct horse"


class Shift:
    def __init__(self, data_dir, site=HALL, now_s=NOON_S, **options):
        self.scene = Scene(now_s=now_s)
        self.desk = Desk(data_dir, site, port=0, clock=lambda: self.scene.now_s, **options)

    def __enter__(self):
        self._opened = ExitStack()
        self._opened.enter_context(self.desk)
        self.scene = Scene(self.desk.site, self.desk.open_incidents(), self.scene.now_s)
        self.desk.subscribe(lambda m: isinstance(m, Resolution) and self.scene.alerts.handle(m))
        self.api = self.client(self.desk.token_path.read_text())
        return self

    def __exit__(self, *_):
        self._opened.close()

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        options = {"verify": False, "trust_env": False, "timeout": 60}
        client = httpx.Client(base_url=f"{self.desk.url}/api/v1", headers=headers, **options)
        self._opened.callback(client.close)
        return client

    def holder(self, role, name=None):
        return self.client(self.desk.accounts.create_token(name or role, role))

    def browser(self, name, password=PASSWORD):
        """Logged in, and sending its CSRF token."""
        browser = self.client()
        session = browser.post("/session", json={"name": name, "password": password})
        browser.headers["X-CSRF-Token"] = session.raise_for_status().json()["csrf_token"]
        return browser

    def get(self, path):
        return _succeeded(self.api.get(path))

    def post(self, path, **body):
        return _succeeded(self.api.post(path, json=body or None))

    def patch(self, path, **body):
        return _succeeded(self.api.patch(path, json=body))

    def ids(self, path):
        return [item["id"] for item in self.get(path)["items"]]

    def listen(self, query="", headers=None, **options):
        headers = headers or {"Authorization": self.api.headers["Authorization"]}
        address = f"{self.desk.url.replace('http', 'ws')}/api/v1/ws{query}"
        return connect(address, additional_headers=headers, proxy=None, **options)

    def raises(self, *incidents):
        for incident in incidents:
            self.desk.publish(incident)
        return self

    def sees(self, *behaviours, **how):
        self.scene.shows(*behaviours, **how)
        return self.passes(0)

    def sees_nobody(self, for_s):
        self.scene.is_empty(for_s)
        return self.passes(0)

    def passes(self, duration_s):
        self.scene.now_s += duration_s
        while self.scene.messages:
            self.desk.publish(self.scene.messages.pop(0))
        self.desk.tick()
        return self

    def latest(self):
        return self.get("/incidents")["items"][0]

    def does(self, action, **body):
        """To the latest incident."""
        return self.post(f"/incidents/{self.latest()['id']}/{action}", **body)


def _succeeded(reply):
    assert reply.is_success, reply.text
    return reply.json()


def fall(number=1, **changes):
    fields = {"id": f"i{number}", "revision": 1, "camera_id": "hall", "track_id": number}
    grade = {"type": "INCIDENT_TYPE_FALL", "severity": "SEVERITY_WARNING"}
    return Incident(**fields | grade | {"start_s": NOON_S + number, "raised_s": NOON_S} | changes)


def hear(websocket):
    return json.loads(websocket.recv(timeout=30))


def eventually(happened):
    return any(happened() or sleep(0.05) for _ in range(1200))


def locked(data_dir):
    """Another program holds the database's write lock."""
    connection = sqlite3.connect(data_dir / "floorwatch.db")
    connection.execute("BEGIN IMMEDIATE")
    return closing(connection)
