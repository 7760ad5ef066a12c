"""Tells the alerts service a story, one step of evidence at a time."""

from floorwatch_alerts.json import as_json
from floorwatch_alerts.service import Alerts
from floorwatch_common.site import Site
from floorwatch_common.v1.track_pb2 import Behaviour, Evidence, People, Person, View

STEP_S = 0.25
HERE, ELSEWHERE = (0.1, 0.6, 0.4, 0.8), (0.6, 0.6, 0.9, 0.8)


def person(track, since_s, box=HERE):
    """Someone with evidence: `since_s` maps each behaviour to when it began."""
    evidence = [
        Evidence(
            behaviour=Behaviour.Value(f"BEHAVIOUR_{name.upper()}"),
            track_id=track,
            since_s=began_s,
            confidence=0.75,
            because=f"saw {name}",
        )
        for name, began_s in since_s.items()
    ]
    return Person(id=track, views=[View(track_id=track, xyxy=box)], evidence=evidence)


class Scene:
    def __init__(self, site=None, open_incidents=(), now_s=0.0):
        self.alerts = Alerts(site or Site(), open_incidents)
        self.now_s = now_s
        self.messages = []
        self._since_s = {}

    def shows(self, *behaviours, for_s=STEP_S, track=1, box=HERE):
        self._since_s = {name: self._since_s.get(name, self.now_s) for name in behaviours}
        return self.has(person(track, self._since_s, box), for_s=for_s)

    def has(self, *people, for_s=STEP_S, camera="hall"):
        for _ in range(round(for_s / STEP_S)):
            step = People(camera_id=camera, time_s=self.now_s, people=people)
            self.messages += self.alerts.handle(step) + self.alerts.tick(self.now_s)
            self.now_s += STEP_S
        return self

    def is_empty(self, for_s):
        self._since_s = {}
        return self.has(for_s=for_s)

    def sends_nothing(self, for_s):
        for _ in range(round(for_s / STEP_S)):
            self.messages += self.alerts.tick(self.now_s)
            self.now_s += STEP_S
        return self

    def incidents(self):
        return list({message.id: as_json(message) for message in self.messages}.values())

    def incident(self):
        (only,) = self.incidents()
        return only

    def grades(self):
        """When the type or severity changed, and to what."""
        first_s = {}
        for change in map(as_json, self.messages):
            first_s.setdefault((change["type"], change["severity"]), change["updated_s"])
        return [(time_s, *grade) for grade, time_s in first_s.items()]
