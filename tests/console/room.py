"""A real control room without the detector: the tests say what the cameras see."""

import threading
import time
from contextlib import ExitStack
from itertools import count

import cv2
import httpx
import numpy as np
from playwright.sync_api import expect

from floorwatch import console
from floorwatch.pictures import Pictures
from floorwatch.probe import probe
from floorwatch_alerts import delivery
from floorwatch_alerts.desk import Desk
from floorwatch_common.bus import Bus, Inbox
from floorwatch_common.site import Camera, Site
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_common.v1.incident_pb2 import Incident
from floorwatch_common.v1.track_pb2 import People, Person, View
from floorwatch_ingest.live import play

PATIENCE_S = 60
PASSWORD = "correct horse battery"
FPS = 10
SITE = Site(
    name="North station",
    cameras=[
        Camera(id="hall", source="simulated", place="Ticket hall"),
        Camera(id="stairs", source="simulated", place="East stairs"),
    ],
)


class Room:
    def __init__(self, folder):
        self._folder, self._port, self._numbers = folder, 0, count(1)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self._open, self._bus = ExitStack(), Bus()
        frames = self._bus.subscribe(Inbox("pictures", lossy=True), [Frame])
        parts = [delivery.attach, Pictures(self._bus, frames).attach, console.attach]
        self.desk = self._open.enter_context(Desk(self._folder, SITE, self._port, parts=parts))
        self.desk.probe = probe
        self._port = httpx.URL(self.desk.url).port
        bearer = {"Authorization": f"Bearer {self.desk.token_path.read_text()}"}
        client = httpx.Client(
            base_url=f"{self.desk.url}/api/v1", headers=bearer, trust_env=False, timeout=PATIENCE_S
        )
        self.api = self._open.enter_context(client)

    def stop(self):
        self._open.close()

    def log_in(self, page, role="admin", to="alarms", name=None):
        self.desk.accounts.add_user(name or role, role, PASSWORD)
        page.goto(f"{self.desk.url}/#/{to}")
        type_login(page, name or role)
        expect(page.get_by_role("navigation", name="Pages")).to_be_visible()

    def sees(self, camera_id="hall", ago_s=5, **fields):
        """A fall, unless the fields say otherwise."""
        number, then_s = next(self._numbers), time.time() - ago_s
        usual = {
            "id": f"{number:020x}",
            "revision": 1,
            "type": "INCIDENT_TYPE_FALL",
            "severity": "SEVERITY_WARNING",
            "place": self.desk.site.camera(camera_id).place,
            "track_id": number,
            "reasons": ["landed on the floor"],
            "xyxy": [0.3, 0.6, 0.6, 0.8],
            **dict.fromkeys(["start_s", "down_s", "raised_s", "updated_s"], then_s),
        }
        incident = Incident(camera_id=camera_id, **usual | fields)
        self.desk.publish(incident)
        return incident

    def sees_change(self, incident, **fields):
        incident.MergeFrom(Incident(revision=incident.revision + 1, **fields))
        self.desk.publish(Incident.FromString(incident.SerializeToString()))

    def stored(self, incident):
        return self.api.get(f"/incidents/{incident.id}").json()

    def films(self, camera_id="hall"):
        """Start a camera. Gives the event that stops it."""
        stop, boxes = threading.Event(), []

        def picture_at(time_s):
            picture, boxes[:] = sliding_square(time_s)
            return picture

        def publish(frame):
            people = [
                Person(id=track, views=[View(camera_id=camera_id, track_id=track, xyxy=box)])
                for track, box in enumerate(boxes, 1)
            ]
            seen = People(camera_id=camera_id, time_s=frame.time_s, people=people)
            self._bus.publish(frame)
            self._bus.publish(seen)
            self.desk.publish(seen)

        camera = threading.Thread(target=play, args=(camera_id, picture_at, FPS, publish, stop))
        camera.start()
        self._open.callback(camera.join)
        self._open.callback(stop.set)
        return stop


def sliding_square(time_s):
    """A white square, taken for a person, that crosses a dark picture every 3 s."""
    picture, left = np.full((240, 320, 3), 40, np.uint8), int(time_s % 3 * 90)
    picture[100:140, left : left + 40] = 255
    return picture, [(left / 320, 100 / 240, (left + 40) / 320, 140 / 240)]


def a_plan():
    return cv2.imencode(".png", np.full((300, 600, 3), 240, np.uint8))[1].tobytes()


def type_login(page, name, password=PASSWORD):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def fill_in(within, **values):
    for label, value in values.items():
        within.get_by_label(label.replace("_", " "), exact=True).fill(value)


def submit(page, label="Save"):
    """Send the open dialog, and see it accepted."""
    press(page.get_by_role("dialog"), label)
    expect(page.get_by_role("dialog")).to_be_hidden()


def eventually(page, holds):
    deadline_s = time.monotonic() + PATIENCE_S
    while not (result := holds()):
        assert time.monotonic() < deadline_s, "it never happened"
        page.wait_for_timeout(100)
    return result


def see_it_play(video, pictures=10):
    def decoded():
        return video.evaluate("video => video.getVideoPlaybackQuality().totalVideoFrames")

    expect(video).to_be_visible()
    eventually(video.page, lambda: decoded() >= pictures)
