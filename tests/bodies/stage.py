"""A simulated scene through the tracker and alerts, with the test in place of the close looks."""

from floorwatch_alerts.json import as_json
from floorwatch_alerts.service import Alerts
from floorwatch_common.geometry import boxes
from floorwatch_common.runner import Runner
from floorwatch_common.site import Camera, Site
from floorwatch_common.v1 import observation_pb2 as seen
from floorwatch_common.v1.incident_pb2 import Incident
from floorwatch_fusion.service import Fusion
from floorwatch_simulator import Observer, Scene
from floorwatch_tracker.service import Tracker


class Stage:
    """`violence` and `bare` give what a look finds at a time; `load`, what it finds by a box."""

    def __init__(self, zones=(), **behaviours):
        self.scene = Scene(seed=2)
        self.camera = self.scene.camera(at=(0.5, -4, 2.2), looks_at=(0.5, 0, 0.9))
        self.violence = self.bare = self.load = lambda _: None
        self.asked, self.agitated = [], False
        camera = Camera(id="cam", source="cam.mp4", zones=list(zones))
        self._site = Site(cameras=[camera], behaviours=behaviours)

    def incidents(self):
        found, looks = {}, []
        observer = Observer(self.scene, self.camera)

        def note(message):
            if isinstance(message, Incident):
                found[message.id] = as_json(message)
            elif isinstance(message, seen.Attention):
                observer.handle(message)
                looks[:] = message.looks
                self.asked += [look.kind for look in looks]

        runner = Runner([Tracker("cam", self._site), Fusion(), Alerts(self._site)], note)
        for observation in observer.tick(self.scene.duration_s):
            if self.agitated:
                _agitate(observation.displaced)
            for look in looks:
                self._answer(look, observation)
            runner.deliver(observation)
            runner.tick(observation.time_s)
        return list(found.values())

    def grades(self):
        return [(each["type"], each["severity"]) for each in self.incidents()]

    def _answer(self, look, observation):
        tracks = dict(
            zip(observation.displaced.ids, boxes(observation.displaced.xyxy), strict=True)
        )
        track_id, time_s = look.track_id, observation.time_s
        if look.kind == seen.LOOK_KIND_SCUFFLE:
            observation.scuffles.add(track_id=track_id, violence=self.violence(time_s))
        if look.kind == seen.LOOK_KIND_FACE and (bare := self.bare(time_s)) is not None:
            left, top, right, _ = tracks[track_id]
            middle = (left + right) / 2
            face = [middle - 0.02, top, middle + 0.02, top + 0.05]
            observation.faces.add(track_id=track_id, xyxy=face, bare=bare)
        if look.kind == seen.LOOK_KIND_LOAD and (xy := self.load(tracks[track_id])) is not None:
            observation.loads.add(track_id=track_id, xy=xy)


def _agitate(displaced):
    """As optical flow measures a struggle. The observer's motion is far cleaner."""
    for name, value in {
        "changed": 0.4,
        "speed": 0.4,
        "reversal": 0,
        "sway": 0,
        "sinking": 0,
    }.items():
        getattr(displaced, name)[:] = [value] * len(displaced.ids)
