"""A control room with delivery plugged in, driven as cameras and operators drive it."""

import time
from contextlib import ExitStack
from itertools import count

import httpx

from floorwatch_alerts.delivery import attach
from floorwatch_alerts.desk import Desk
from floorwatch_common.site import Site
from floorwatch_common.v1 import incident_pb2
from floorwatch_common.v1.incident_pb2 import Incident, Snapshot
from tests.delivery.servers import PATIENCE_S, eventually

JPEG = b"\xff\xd8 a picture \xff\xd9" * 2000
CAMERAS = [
    {"id": "hall", "source": "hall.mp4", "place": "Hall", "area": "Ward 1"},
    {"id": "yard", "source": "yard.mp4", "place": "Yard", "area": "Ward 2"},
]
_tracks = count(1)


def a_fall(camera_id="hall", place="Hall", **more):
    now_s, track = time.time(), next(_tracks)
    seen = {
        "id": f"fall{track}",
        "revision": 1,
        "type": incident_pb2.INCIDENT_TYPE_FALL,
        "severity": incident_pb2.SEVERITY_WARNING,
        "reasons": ["landed on the floor"],
        "track_id": track,
        "xyxy": [0.1, 0.6, 0.5, 0.9],
    }
    times = dict.fromkeys(["start_s", "raised_s", "updated_s", "down_s"], now_s)
    return Incident(camera_id=camera_id, place=place, **(seen | times | more))


class Room:
    def __init__(self, data_dir):
        self._data_dir, self._opened = data_dir, ExitStack()

    def open(self, *recipients, **settings):
        site = Site.model_validate({"cameras": CAMERAS, "recipients": recipients} | settings)
        self.desk = self._opened.enter_context(Desk(self._data_dir, site, port=0, parts=[attach]))
        self.api = self.client("admin")

    def close(self):
        self._opened.close()

    def client(self, role, name=None):
        token = self.desk.accounts.create_token(name or role, role)
        client = httpx.Client(
            base_url=f"{self.desk.url}/api/v1",
            headers={"Authorization": f"Bearer {token}"},
            timeout=PATIENCE_S,
            trust_env=False,
        )
        return self._opened.enter_context(client)

    def falls(self, pictured=False, **seen):
        self.desk.publish(incident := a_fall(**seen))
        if pictured:
            self.pictures(incident)
        return incident

    def pictures(self, incident):
        self.desk.publish(Snapshot(incident_id=incident.id, jpeg=JPEG))

    def sees(self, incident, **changes):
        incident.MergeFrom(Incident(revision=incident.revision + 1, **changes))
        self.desk.publish(incident)

    def does(self, action, incident, **body):
        self.api.post(f"/incidents/{incident.id}/{action}", json=body or None).raise_for_status()

    def deliveries(self, incident):
        return self.api.get(f"/incidents/{incident.id}/deliveries").json()["items"]

    def settled(self, incident):
        """Each delivery's event and state, once none is waiting."""
        eventually(lambda: all(each["state"] != "waiting" for each in self.deliveries(incident)))
        return [(each["event"], each["state"]) for each in self.deliveries(incident)]

    def recipient(self, name):
        items = self.api.get("/recipients").json()["items"]
        return next(item for item in items if item["name"] == name)

    def error(self, name):
        return eventually(lambda: self.recipient(name)["error"])

    def tests(self, name):
        return self.api.post("/recipients/test", json={"name": name}).json()

    def faults(self):
        faults = self.api.get("/status").json()["faults"]
        return [fault["kind"] for fault in faults if fault["kind"] in ("delivery", "no_recipient")]
