"""Three calibrated cameras round a spot, whose tracks the tests dictate."""

from dataclasses import dataclass, field
from itertools import product

import numpy as np

from floorwatch_alerts.service import Alerts
from floorwatch_common.runner import Runner
from floorwatch_common.v1 import track_pb2
from floorwatch_common.v1.incident_pb2 import Incident
from floorwatch_common.v1.track_pb2 import People, Tracks
from floorwatch_fusion.service import Fusion
from floorwatch_simulator import Scene, site_of

SCENE = Scene()
for name, at in {"a": (0, -6, 3), "b": (6, 1, 3), "c": (-4, 5, 3)}.items():
    SCENE.camera(name, at=at, looks_at=(0, 0, 0.7), size_wh=(960, 720))
SCENE.camera("far", at=(16, -6, 3), looks_at=(16, 0, 0.7), size_wh=(960, 720))
CAMERAS = {camera.name: camera for camera in SCENE.cameras}
SITE = site_of(SCENE)
STANDING, LYING = (0.2, 0.2, 1.72), (0.85, 0.25, 0.3)  # Half its length and width; its height.


@dataclass
class Body:
    """What one camera's tracker makes of someone."""

    at: tuple[float, float] = (0, 0)
    track: int = 1
    sight: str = "upright"
    shape: tuple[float, float, float] = STANDING
    evidence: dict[str, float] = field(default_factory=dict)  # When each behaviour began.
    coat: int | None = None
    velocity: tuple[float, float] = (0, 0)


def fallen(since_s, at=(0, 0), **more):
    usual = {"sight": "lying", "shape": LYING, "evidence": {"fall": since_s, "down": since_s}}
    return Body(at, **usual | more)


def changed(site=SITE, **by_camera):
    cameras = [each.model_copy(update=by_camera.get(each.id, {})) for each in site.cameras]
    return site.model_validate(site.model_copy(update={"cameras": cameras}).model_dump())


class Hall:
    def __init__(self, site=SITE, state=None, open_incidents=(), now_s=0.0):
        self.now_s, self.messages, self.fusion = now_s, [], Fusion(site, state)
        self.runner = Runner([self.fusion, Alerts(site, open_incidents)], self.messages.append)

    def shows(self, for_s, late_s=None, darkness=None, **views):
        """Each named camera reports its bodies eight times a second. The rest are silent."""
        for step in range(round(for_s * 8)):
            self.now_s += 1 / 8
            for name, bodies in views.items():
                time_s = self.now_s - (late_s or {}).get(name, 0)
                bodies = bodies if isinstance(bodies, list) else [bodies]
                tracks = _tracks(CAMERAS[name], time_s, bodies, step / 8)
                tracks.darkness = (darkness or {}).get(name, 0)
                self.runner.deliver(tracks)
        return self

    def people(self, camera):
        said = (each for each in reversed(self.messages) if isinstance(each, People))
        return next(each for each in said if each.camera_id == camera).people

    def ids(self, *cameras):
        return [person.id for camera in cameras for person in self.people(camera)]

    @property
    def incidents(self):
        return list(
            {each.id: each for each in self.messages if isinstance(each, Incident)}.values()
        )


def _tracks(camera, time_s, bodies, after_s):
    tracks = Tracks(camera_id=camera.name, time_s=time_s)
    for body in bodies:
        x, y = np.add(body.at, np.multiply(body.velocity, after_s))
        length, width, height = body.shape
        outline = [(x + length * a, y + width * b) for a, b in ((1, 0), (0, 1), (-1, 0), (0, -1))]
        corners = camera.project(np.array([(*xy, z) for xy, z in product(outline, (0, height))]))
        tracks.ids.append(body.track)
        tracks.born_s.append(0)
        tracks.scores.append(1)
        tracks.xyxy.extend(np.concatenate([corners.min(0), corners.max(0)]).clip(0, 1))
        tracks.sights.append(track_pb2.Sight.Value(f"SIGHT_{body.sight.upper()}"))
        tracks.outfits += bytes(255 * (colour == body.coat) for colour in range(4))
        for name, since_s in body.evidence.items():
            said = {"track_id": body.track, "since_s": since_s, "confidence": 0.8, "because": name}
            tracks.evidence.add(behaviour=f"BEHAVIOUR_{name.upper()}", **said)
    return tracks
