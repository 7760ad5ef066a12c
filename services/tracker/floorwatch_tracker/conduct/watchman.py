"""Runs the rules that are switched on for one camera, and no others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from floorwatch_common.behaviours import class_key
from floorwatch_common.incident_types import CONDUCT, ConductName
from floorwatch_common.projection import Projection
from floorwatch_common.site import Site
from floorwatch_common.v1.observation_pb2 import Attention, Look, Observation, Thing
from floorwatch_common.v1.track_pb2 import Conduct, Tracks
from floorwatch_common.watching import Watch, switch_of, watching
from floorwatch_tracker.conduct import RULES
from floorwatch_tracker.conduct.classes import Classes
from floorwatch_tracker.conduct.scene import Rule, Scene
from floorwatch_tracker.track import Track


@dataclass(frozen=True)
class Duty:
    rule: Rule
    classes: Classes


class Watchman:
    def __init__(self, camera_id: str, site: Site) -> None:
        self._camera_id = camera_id
        self._watches: dict[ConductName, Watch] = {}
        self._duties: dict[ConductName, Duty] = {}
        self.serve(site)

    def serve(self, site: Site) -> None:
        """Rules that stay on keep what they know."""
        self._site, self._camera = site, site.camera(self._camera_id)
        calibration = self._camera.calibration
        floor = calibration and site.floor(calibration.floor)
        self._projection = Projection(calibration, floor) if calibration and floor else None
        self._types_by_class = {str(name): name for name in CONDUCT} | {
            class_key(listed): name
            for name in CONDUCT
            for listed in switch_of(site, self._camera, name).classes
        }
        self._minute: float | None = None

    def step(
        self, seen: Observation, everyone: Sequence[Track], told: Tracks, attention: Attention
    ) -> None:
        """Add what the rules see to `told`, and what they want to see to `attention`."""
        if self._minute != seen.time_s // 60:  # Schedules change on the minute.
            self._minute = seen.time_s // 60
            self._switch(seen.time_s)
        profile = self._camera.profile or self._site.profile
        attention.riding = profile == "bus"
        attention.classes.extend(self._wanted_classes)
        for name, watch in self._watches.items():
            scene = Scene(
                seen, everyone, self._camera, watch.switch, watch.zones, profile, self._projection
            )
            told.conduct.extend(self._conduct(name, scene))
            told.evidence.extend(self._duties[name].rule.evidence(scene))
            looks = self._duties[name].rule.looks(scene)
            attention.looks.extend([look for look in looks if _is_new(look, attention)])
            attention.wants_drift |= self._duties[name].rule.wants_drift

    def _switch(self, time_s: float) -> None:
        self._watches = watching(self._site, self._camera, time_s)
        self._duties = {
            name: self._duties.get(name) or Duty(RULES.get(name, Rule)(), Classes())
            for name in self._watches
        }
        wanted = (each for each, name in self._types_by_class.items() if name in self._watches)
        self._wanted_classes = list(wanted) if self._site.detector else []

    def _conduct(self, name: ConductName, scene: Scene) -> Iterator[Conduct]:
        duty = self._duties[name]
        things = [thing for thing in scene.seen.things if self._type_of(thing) == name]
        for conduct in (*duty.rule.conduct(scene), *duty.classes.conduct(scene, things)):
            conduct.MergeFrom(Conduct(behaviour=f"BEHAVIOUR_{name.upper()}"))
            yield conduct

    def _type_of(self, thing: Thing) -> ConductName | None:
        return self._types_by_class.get(
            class_key(thing.name), "own_class" if thing.trained else None
        )


def _is_new(look: Look, attention: Attention) -> bool:
    wanted = look.track_id, look.kind, look.xyxy
    return all((each.track_id, each.kind, each.xyxy) != wanted for each in attention.looks)
