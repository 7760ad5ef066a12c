"""One picture being looked at, and the observation that the looks add up to."""

import numpy as np

from floorwatch_common.geometry import Floats, Picture, grown, intersection, share_inside, size_wh
from floorwatch_common.v1.observation_pb2 import Look, Observation
from floorwatch_detector import pose
from floorwatch_detector.appearance import appearance, outfit
from floorwatch_detector.detections import Detections, Kind
from floorwatch_detector.models import Models
from floorwatch_detector.posture import chest_of
from floorwatch_detector.search import part_around, search

QUARTER_TURNS = (1, 3)
REST_KINDS = (Kind.BED, Kind.SOFA, Kind.BENCH)
MIN_FURNITURE_SCORE = 0.6
MIN_PERSON_SCORE = 0.4
SURE_SCORE = 0.9
OUTLINE_SCORE = 0.82  # For a body that only the outline head sees: enough to start a track.
MIN_FIGURE_SCORE = 0.5
SURE_BODY = 0.97  # By the outline head alone, of something that has never moved.
WORTH_A_POSE = 0.4
WALKER_SCORE, TALL = 0.8, 1.5  # By the student; height over width.
NO_BOXES = np.empty((0, 4))
SHADOW_REACH = 0.6  # Of a body's length.


class Step:
    """Boxes here are pixels; the observation has fractions."""

    def __init__(self, models: Models, picture: Picture, observation: Observation) -> None:
        self.observation = observation
        self.scale = np.tile(picture.shape[1::-1], 2).astype(float)
        self.tracks: dict[int, Floats] = {}
        self.walkers = NO_BOXES  # Fractions: those whom the student is sure of, and will track.
        self._models, self._picture = models, picture
        self._found: list[Detections] = []
        self._searched: list[tuple[int, Floats]] = []
        self._poses: dict[int, Floats] = {}

    def read_posture(self, look: Look) -> None:
        track_id = look.track_id
        others = np.reshape([xyxy for key, xyxy in self.tracks.items() if key != track_id], (-1, 4))
        glance = self._models.postures.glance(
            self._picture, self.tracks[track_id], others, look.length * len(self._picture)
        )
        posture = self.observation.postures.add(track_id=track_id, **glance.scores)
        if glance.xyxy is not None:
            self.tracks[track_id] = glance.xyxy
            posture.xyxy.extend(glance.xyxy / self.scale)
            posture.appearance.extend(appearance(self._picture, glance.xyxy))
            posture.outfit = outfit(self._picture, glance.xyxy)

    def read_hands(self, look: Look) -> None:
        chest = chest_of(self.tracks[look.track_id])
        clutching = self._models.postures.glance(self._picture, chest, NO_BOXES).scores["clutching"]
        self.observation.hands.add(track_id=look.track_id, clutching=clutching)
        if clutching > WORTH_A_POSE:
            self.read_pose(look)

    def read_pose(self, look: Look) -> None:
        track_id = look.track_id
        xyv = pose.estimate(self._models.pose, self._picture, self.tracks[track_id])
        if xyv is not None:
            self._poses[track_id] = xyv

    def search(self, xyxy: Floats, turns: int = 0) -> Detections:
        """The teacher's look round these boxes, unless this step has already had it."""
        for (done_turns, part), found in zip(self._searched, self._found, strict=True):
            if done_turns == turns and (share_inside(xyxy, part[None]) > 0.99).all():
                return found
        part = part_around(xyxy, self.scale[:2])
        found = search(self._models.teacher, self._picture, part, turns)
        if turns:  # A turn is for those who lie: what is upright in the picture is wrong here.
            wide = found.xyxy[:, 2] - found.xyxy[:, 0] > 0.7 * (found.xyxy[:, 3] - found.xyxy[:, 1])
            found = found[wide & np.isin(found.kinds, (Kind.PERSON, Kind.FIGURE))]
        self._searched.append((turns, part))
        self._found.append(found)
        return found

    def search_turned(self, look: Look) -> None:
        xyxy = self.tracks[look.track_id][None]
        for turns in QUARTER_TURNS:
            if _someone_at(xyxy, self.search(xyxy, turns)):
                return

    def sweep(self, turns: int, where: Floats) -> None:
        """Search where a body may lie, and have the outline head judge what may be one.

        The upright view takes in the whole picture, for its furniture.
        """
        if turns and not len(where):
            return
        found = self.search(where if turns else np.array([[0, 0, *self.scale[:2]]]), turns)
        found = found[intersection(found.xyxy, where).any(axis=1)]
        doubtful = (found.kinds == Kind.PERSON) & (found.scores < SURE_SCORE)
        figures = found[
            (doubtful | (found.kinds == Kind.FIGURE)) & (found.scores > MIN_FIGURE_SCORE)
        ]
        for xyxy in figures.xyxy[~intersection(figures.xyxy, self._boxes()).any(axis=1)]:
            glance = self._models.postures.glance(self._picture, xyxy, NO_BOXES)
            if glance.scores["person"] > SURE_BODY and glance.scores["lying"] > 0.3:
                self._add_person(xyxy)

    def explain(self, motion_xyxy: Floats) -> None:
        """Search where something moved. The outline head sees some whom the teacher misses."""
        tracks = self._boxes()
        glance = self._models.postures.glance(self._picture, motion_xyxy[0], NO_BOXES)
        body = glance.xyxy if glance.scores["person"] > SURE_SCORE else None
        known = body is not None and (share_inside(body[None], grown(tracks, 0.1)) > 0.7).any()
        beside = intersection(motion_xyxy, grown(tracks, SHADOW_REACH)).any(axis=1)
        if beside.all() and (body is None or known):
            return  # A shadow, or a limb.
        found = self.search(motion_xyxy)
        if body is not None and not known and not _someone_at(body[None], found):
            self._add_person(body)

    def spot(self, found: Detections, clothes: bool, outfits: bool) -> None:
        """Report whom the student sees. Its boxes are fractions."""
        spotted = self.observation.spotted
        spotted.SetInParent()
        spotted.xyxy.extend(found.xyxy.ravel())
        spotted.scores.extend(found.scores)
        width, height = size_wh(found.xyxy * self.scale).T
        self.walkers = found.xyxy[(found.scores >= WALKER_SCORE) & (height > TALL * width)]
        for xyxy in found.xyxy * self.scale:
            if clothes:
                spotted.appearance.extend(appearance(self._picture, xyxy))
            if outfits:
                spotted.outfits.append(outfit(self._picture, xyxy))

    def finished(self) -> Observation:
        if self._found:
            self._report(Detections.joined(self._found).without_duplicates(0.55))
        ids, poses = list(self._poses), list(self._poses.values())
        for row in pose.distinct(poses):
            xyv = poses[row] / (*self.scale[:2], 1)
            self.observation.poses.add(track_id=ids[row], xyv=xyv.ravel())
        return self.observation

    def _boxes(self) -> Floats:
        return np.reshape(list(self.tracks.values()), (-1, 4))

    def _add_person(self, xyxy: Floats) -> None:
        person = Detections(xyxy[None], np.array([OUTLINE_SCORE]), np.array([Kind.PERSON]))
        self._found[-1] = Detections.joined([self._found[-1], person])

    def _report(self, found: Detections) -> None:
        people = found[(found.kinds == Kind.PERSON) & (found.scores >= MIN_PERSON_SCORE)]
        detected = self.observation.detected
        detected.xyxy.extend((people.xyxy / self.scale).ravel())
        detected.scores.extend(people.scores)
        for xyxy in people.xyxy:
            detected.appearance.extend(appearance(self._picture, xyxy))
            detected.outfits.append(outfit(self._picture, xyxy))
        for turns, part in self._searched:
            (detected.turned_xyxy if turns else detected.searched_xyxy).extend(part / self.scale)
        rests = found[np.isin(found.kinds, REST_KINDS) & (found.scores >= MIN_FURNITURE_SCORE)]
        for kind, xyxy in zip(rests.kinds, rests.xyxy / self.scale, strict=True):
            self.observation.furniture.add(kind=Kind(kind).name.lower(), xyxy=xyxy)


def _someone_at(xyxy: Floats, found: Detections) -> bool:
    people = found[(found.kinds == Kind.PERSON) & (found.scores >= SURE_SCORE)].xyxy
    return bool((np.maximum(share_inside(people, xyxy), share_inside(xyxy, people).T) > 0.4).any())
