"""The media services on media time, fed numbered pictures."""

import subprocess
from collections import deque
from copy import deepcopy
from io import BytesIO

import av

from floorwatch_common.site import Camera, Site
from floorwatch_common.storage_settings import Storage
from floorwatch_common.v1.incident_pb2 import (
    INCIDENT_TYPE_FALL,
    SEVERITY_WARNING,
    Change,
    Incident,
)
from floorwatch_common.v1.track_pb2 import People, Person, View
from floorwatch_media.clips import Clips
from floorwatch_media.footage import Footage
from floorwatch_media.keeper import Keeper
from floorwatch_media.library import Library
from floorwatch_media.renders import Renders
from tests.ingest.clips import FPS, H264, clip, frames_of, number_of

RED_BAND = [(0, 0.7), (0.5, 0.7), (0.5, 1), (0, 1)]  # A mask over its left half.
BOX = [0.6, 0.5, 0.9, 0.9]


def filmed(folder, options=H264, seconds=40, first=0, name="a.mp4", **more):
    numbers = range(first, first + round(seconds * FPS))
    return frames_of(clip(folder / name, options, numbers=numbers, **more))[:-1]


def site_with(*masks, **storage):
    masks = [{"polygon": polygon} for polygon in masks]
    cameras = [Camera(id=name, source="simulated", masks=masks) for name in ("hall", "yard")]
    return Site(cameras=cameras, storage=Storage(**storage))


def pictures_in(video):
    with av.open(BytesIO(video)) as container:
        return [picture.to_ndarray(format="bgr24") for picture in container.decode(video=0)]


def numbers_of(video):
    return [number_of(picture) for picture in pictures_in(video)]


def is_masked(picture):
    """The left half of the red band is hidden, and its right half is not."""
    height, width = picture.shape[:2]
    band = picture[height * 4 // 5 :, :, 2]
    assert band[:, width * 19 // 20 :].mean() > 150
    return band[:, : width // 2 - 1].max() < 90


def complaints(video):
    """What another build of FFmpeg has against it."""
    command = ["ffmpeg", "-v", "error", "-i", "-", "-enc_time_base", "-1", "-f", "null", "-"]
    return subprocess.run(command, input=video, capture_output=True).stderr.decode()


class Studio:
    def __init__(self, folder, site=None):
        self.site, self.now_s, self.incidents, self.erased = site or site_with(), 0.0, {}, []
        self.pictured = []
        self.footage = Footage(lambda: self.site)
        self.library = Library(folder / "clips", lambda: self.site.storage)
        self.recorder = Clips(self.footage, self.library)
        self.renders = Renders(folder / "renders", self.library, self.footage.privacy)
        self.keeper = Keeper(
            self.library, self.incidents.get, self.pictured.copy, self.erased.append
        )
        self._coming = {}

    def films(self, frames, camera="hall", from_s=0):
        for frame in frames:
            copy = deepcopy(frame)
            copy.camera_id, copy.time_s = camera, from_s + frame.time_s
            self._coming.setdefault(camera, deque()).append(copy)
        return self

    def runs(self, until_s):
        while self.now_s < until_s:
            self.now_s = min(self.now_s + 0.5, until_s)
            for frames in self._coming.values():
                while frames and frames[0].time_s <= self.now_s:
                    self.footage.handle(frames.popleft())
            self.recorder.tick(self.now_s)
        return self

    def sees(self, person=1, cameras=("hall",), xyxy=BOX, xyv=()):
        views = [View(camera_id=camera, xyxy=xyxy, xyv=xyv) for camera in cameras]
        people = [Person(id=person, views=views)]
        self.footage.handle(People(camera_id=cameras[0], time_s=self.now_s, people=people))
        return self

    def raises(self, id="a", **fields):
        now = dict.fromkeys(["start_s", "raised_s"], self.now_s)
        usual = {"type": INCIDENT_TYPE_FALL, "severity": SEVERITY_WARNING, "camera_id": "hall"}
        self.incidents[id] = Incident(id=id, person_id=1, xyxy=BOX, **usual | now | fields)
        return self.changes(id)

    def changes(self, id="a", **fields):
        incident = deepcopy(self.incidents[id])
        for name, value in (fields | {"updated_s": self.now_s}).items():
            incident.ClearField(name) if value is None else setattr(incident, name, value)
        self.incidents[id] = incident
        self.recorder.handle(Change(incident=incident, time_s=self.now_s))
        return self

    def ends(self, id="a"):
        return self.changes(id, end_s=self.now_s)

    def clip(self, id="a"):
        (only,) = self.library.clips(id)
        return only

    def video(self, id="a", clip=None):
        clip = clip or self.clip(id)
        with self.library.open(clip) as file:
            return file.read(clip.size_bytes)
