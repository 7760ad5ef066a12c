"""An area's people as a message: each with their place, their verdict and their views."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from floorwatch_common.floors import Floor
from floorwatch_common.projection import Projection
from floorwatch_common.site import Camera
from floorwatch_common.v1.track_pb2 import SIGHT_NOBODY, People, Person, Position, Tracks, View
from floorwatch_fusion.figures import Figure, Step, Witness
from floorwatch_fusion.verdict import verdict

MAX_SPREAD_M2 = 25.0  # A place that is less sure than this is not given.


@dataclass
class Telling:
    floor: Floor
    cameras: Mapping[str, Camera]
    projections: Mapping[str, Projection]

    def people(self, tracks: Tracks, witnesses: Sequence[Witness]) -> People:
        """A track that shows nobody is left out, unless its person is in trouble."""
        people = People(camera_id=tracks.camera_id, time_s=tracks.time_s)
        poses = {pose.track_id: pose.xyv for pose in tracks.poses}
        for witness in witnesses:
            figure = witness.figure
            assert figure
            is_troubled = figure.is_troubled
            if witness.sight != SIGHT_NOBODY or is_troubled:
                person = people.people.add(id=figure.identity.id)
                _fill(person.views.add(xyv=poses.get(witness.name[0])), witness)
                if (figure.confirmed or is_troubled) and figure.spread[0, 0] < MAX_SPREAD_M2:
                    self._place(person.position, figure.step)
                if is_troubled:
                    self._judge(person, figure, witness)
        return people

    def _judge(self, person: Person, figure: Figure, own: Witness) -> None:
        person.evidence.extend(verdict(figure, own.time_s, self.projections))
        if not person.evidence and not figure.down:
            figure.lead = None
            return
        figure.lead = self._lead(figure) or own
        _fill(person.lead, figure.lead)
        for view in sorted(figure.views.values(), key=lambda view: -view.quality):
            if view is not own:
                _fill(person.views.add(), view)
        if person.HasField("position"):
            person.position.on_earth.extend(self.floor.on_earth(*figure.step[1:]) or ())
            for step in figure.path:
                self._place(person.path.add(), step)

    def _lead(self, figure: Figure) -> Witness | None:
        """It changes seldom, since the incident's place and picture change with it."""

        def claim(view: Witness) -> tuple[bool, bool, bool, float]:
            zones = self.cameras[view.camera_id].zones
            perils = [zone.is_perilous for zone in zones if zone.is_under(view.xyxy, view.down)]
            return any(perils), view is figure.lead, bool(perils), view.quality

        speaking = [v for v in figure.views.values() if (v.down if figure.down else v.evidence)]
        return max(speaking, key=claim, default=figure.lead)

    def _place(self, at: Position, step: Step) -> None:
        at.floor_id, (at.time_s, at.x_m, at.y_m) = self.floor.id, step
        at.plan_xy.extend(self.floor.on_plan(*step[1:]))


def _fill(view: View, witness: Witness) -> None:
    view.camera_id, (view.track_id, view.born_s) = witness.camera_id, witness.name
    view.score, view.quality = witness.score, witness.quality
    view.xyxy.extend(witness.xyxy)
