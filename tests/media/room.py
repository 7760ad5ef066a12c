"""The desk with its pictures, and cameras that play numbered pictures at their own pace."""

import threading
import time
from contextlib import contextmanager
from copy import deepcopy
from itertools import count

import httpx

from floorwatch.pictures import Pictures
from floorwatch_alerts.desk import Desk
from floorwatch_common.bus import Bus, Inbox
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_common.v1.incident_pb2 import INCIDENT_TYPE_FALL, SEVERITY_WARNING, Incident
from floorwatch_common.v1.track_pb2 import People, Person, View
from floorwatch_ingest.clock import now_s
from tests.ingest.clips import FPS
from tests.media.studio import BOX, site_with


def eventually(found, patience_s=40):
    deadline_s = time.monotonic() + patience_s
    while not (result := found()):
        assert time.monotonic() < deadline_s, "it never happened"
        time.sleep(0.05)
    return result


class Room:
    def __init__(self, desk, bus, pictures):
        self.desk, self.bus, self.pictures = desk, bus, pictures
        self.api = self.client(desk.token_path.read_text())
        self.stop, self.cameras = threading.Event(), []

    def client(self, token):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx.Client(base_url=f"{self.desk.url}/api/v1", headers=headers, timeout=60)

    def has_filmed(self, frames, camera="hall", ago_s=0):
        """Under 5 s of them come at once, and end that long ago. Gives the time of the first."""
        start_s = now_s() - ago_s - frames[-1].time_s
        for frame in frames:
            self.bus.publish(_sent(frame, camera, start_s + frame.time_s))
        return start_s

    def films(self, frames, camera="hall", tracks=None):
        """Live, from a second in. At each picture, the person's id is the picture's number."""
        start_s = now_s() - 1

        def play():
            for number in count():
                time_s = start_s + number / FPS
                if self.stop.wait(max(time_s - now_s(), 0)):
                    return
                self.bus.publish(_sent(frames[number % len(frames)], camera, time_s))
                person = Person(id=number % len(frames), views=[View(camera_id=camera, xyxy=BOX)])
                self.bus.publish(People(camera_id=camera, time_s=time_s, people=[person]))
                if tracks:
                    self.bus.publish(_sent(tracks, camera, time_s))

        self.cameras.append(threading.Thread(target=play))
        self.cameras[-1].start()

    def raises(self, id="a", at_s=None, revision=1, **fields):
        times = dict.fromkeys(["start_s", "raised_s", "updated_s"], at_s or now_s())
        usual = {"type": INCIDENT_TYPE_FALL, "severity": SEVERITY_WARNING, "camera_id": "hall"}
        self.desk.publish(Incident(id=id, revision=revision, xyxy=BOX, **usual | times | fields))

    def clips(self, id="a"):
        return self.api.get(f"/incidents/{id}/clips").json().get("items")

    def records(self, frames, id="a", camera="hall"):
        """An incident that is just over, and its finished clip."""
        start_s = self.has_filmed(frames, camera, ago_s=15)
        end_s = start_s + frames[-1].time_s
        eventually(lambda: self.api.get(f"/cameras/{camera}/still").is_success)
        self.raises(id, end_s, camera_id=camera)
        eventually(lambda: any(c["duration_s"] > end_s - start_s - 1 for c in self.clips(id) or []))
        self.raises(id, end_s, camera_id=camera, revision=2, end_s=end_s)
        return eventually(lambda: [clip for clip in self.clips(id) or [] if not clip["growing"]])[0]

    def masks(self, *polygons, camera="hall"):
        masks = [{"polygon": polygon} for polygon in polygons]
        self.api.patch(f"/site/cameras/{camera}", json={"masks": masks}).raise_for_status()


@contextmanager
def opened(folder, site=None):
    bus = Bus()
    pictures = Pictures(bus, bus.subscribe(Inbox("pictures", lossy=True), [Frame]))
    with Desk(folder, site or site_with(), port=0, parts=[pictures.attach]) as desk:
        room = Room(desk, bus, pictures)
        try:
            yield room
        finally:
            room.api.close()
            room.stop.set()
            for camera in room.cameras:
                camera.join()


def _sent(message, camera, time_s):
    copy = deepcopy(message)
    copy.camera_id, copy.time_s = camera, time_s
    return copy
