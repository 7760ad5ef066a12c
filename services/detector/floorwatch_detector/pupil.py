"""A student at work on one camera. It is in charge only while it knows the view, and agrees."""

from collections import deque

import cv2
import numpy as np

from floorwatch_common.geometry import Floats, Picture, boxes, grown, iou, share_inside, size_wh
from floorwatch_common.v1.observation_pb2 import Detected
from floorwatch_detector.crop import inside, resized
from floorwatch_detector.detections import Detections
from floorwatch_detector.planes import difference, planes_of
from floorwatch_detector.remembering import Remembering
from floorwatch_detector.student import MIN_AGREEMENT, Student, people_in
from floorwatch_detector.view import View

HAND_BACK_BELOW = 0.6
AGREEMENT_OVER = 12  # People, roughly.
SURE_SCORE = 0.97  # The teacher's.
SPOTTED_SCORE = 0.7  # What the student's own threshold is reported as.
PART = 0.8  # Of a weak box, within a better one. It is then only a part of that person.
SAME_PERSON_IOU = 0.3
CHECK_EVERY_S, DOUBTFUL_CHECK_EVERY_S = 30, 2
FOREGROUND = 16  # Grey levels.
MIN_STRANGE_PX = 60  # A small person, at the student's scale, covers 400.
BACKGROUND_EVERY_S, BACKGROUND_STEP = 0.5, np.full(4, 4.0)  # Grey levels that it follows by.


class Pupil:
    """Boxes here are fractions of the picture."""

    def __init__(self, student: Student) -> None:
        self.student, self.view = student, View(student.background)
        self.agreement = student.card.agreement
        self.trusted = self.agreement >= MIN_AGREEMENT
        self._scale = np.tile(student.card.size_wh, 2)
        self._network, self._background = Remembering(student.network), student.background
        self._earlier = deque([np.empty((0, 4))] * student.card.history, student.card.history)
        self._checked_s = self._followed_s = -np.inf

    def see(self, time_s: float, picture: Picture, last_xyxy: Floats) -> None:
        """Take in a step. `last_xyxy` are the tracks of the step before."""
        self._time_s, self._picture = time_s, resized(picture, *self.student.card.size_wh)
        self._earlier.appendleft(last_xyxy * self._scale)
        if time_s - self._followed_s >= BACKGROUND_EVERY_S:
            self._followed_s = time_s
            self._follow_background(last_xyxy * self._scale)

    def people(self) -> Detections:
        """Scores are moved so that every student's mean the same."""
        threshold = self.student.card.threshold
        planes = planes_of(self._picture, self._background, self._earlier)
        found = people_in(planes, self._network, threshold / 2)
        within = np.tril(share_inside(found.xyxy, found.xyxy), -1).max(axis=1, initial=0) > PART
        found = found[~within | (found.scores > threshold)]
        scores = np.interp(found.scores, (threshold / 2, threshold, 1), (0.2, SPOTTED_SCORE, 1.3))
        return Detections(found.xyxy / self._scale, scores.clip(max=0.99), found.kinds)

    def strange(self, known_xyxy: Floats) -> Floats:
        """Boxes round what differs from the taught view, and may be a part of someone."""
        differs = difference(self._picture, self.student.background) > FOREGROUND
        for xyxy in grown(known_xyxy * self._scale, 0.2):
            inside(differs, xyxy)[:] = False
        solid = cv2.morphologyEx(
            differs.astype(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)
        )
        stats = cv2.connectedComponentsWithStats(solid)[2][1:]
        corner, extent = np.split(stats[stats[:, 4] >= MIN_STRANGE_PX, :4], 2, axis=1)
        return np.asarray(np.hstack([corner, corner + extent]) / self._scale)

    def is_due_a_check(self) -> bool:
        wavers = self.trusted and self.agreement < MIN_AGREEMENT
        every_s = DOUBTFUL_CHECK_EVERY_S if wavers else CHECK_EVERY_S
        return self._time_s - self._checked_s >= every_s

    def compare(self, found: Detections, teachers: Detected) -> None:
        """Every search by the teacher is a check. Those who lie, which it sees badly, are not."""
        self._checked_s = self._time_s
        parts, xyxy = boxes(teachers.searched_xyxy), boxes(teachers.xyxy)
        same = iou(found.xyxy, xyxy) > SAME_PERSON_IOU
        sure = self._upright_within(xyxy, parts) & (np.array(teachers.scores) >= SURE_SCORE)
        spotted = self._upright_within(found.xyxy, parts) & (found.scores >= SPOTTED_SCORE)
        agreed = np.concatenate([same.sum(axis=0)[sure], same.sum(axis=1)[spotted]]) > 0
        if len(agreed):
            weight = 1 - (1 - 1 / AGREEMENT_OVER) ** max(sure.sum(), spotted.sum())
            self.agreement += float(weight * (agreed.mean() - self.agreement))
            self.trusted = self.agreement >= (HAND_BACK_BELOW if self.trusted else MIN_AGREEMENT)

    def _upright_within(self, xyxy: Floats, parts: Floats) -> Picture:
        width, height = size_wh(xyxy * self._scale).T
        within = (share_inside(grown(xyxy, 0.05), parts) > 0.99).any(axis=1)
        return np.asarray(within & (height > width))

    def _follow_background(self, people_xyxy: Floats) -> None:
        """Slowly, and not behind anyone, or whoever kept still would fade into it."""
        before = self._background
        lowest, highest = cv2.subtract(before, BACKGROUND_STEP), cv2.add(before, BACKGROUND_STEP)
        self._background = cv2.min(cv2.max(self._picture, lowest), highest)
        for xyxy in grown(people_xyxy, 0.1):
            inside(self._background, xyxy)[:] = inside(before, xyxy)
