"""Climbs the cost ladder for one camera, only as far as the picture demands."""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np

from floorwatch_common.decoder import Decoded
from floorwatch_common.geometry import Floats, Picture, boxes
from floorwatch_common.runner import Service
from floorwatch_common.v1 import observation_pb2 as seen
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_common.v1.observation_pb2 import Attention, Observation
from floorwatch_common.v1.teaching_pb2 import Sample, Standing, Tuition
from floorwatch_detector.checkup import Checkup
from floorwatch_detector.classroom import Classroom
from floorwatch_detector.displacement import Flow, flow, strides
from floorwatch_detector.doze import Doze
from floorwatch_detector.drift import Trails
from floorwatch_detector.exposure import Exposure
from floorwatch_detector.lookout import Lookout
from floorwatch_detector.models import Models
from floorwatch_detector.motion import Change, Motion
from floorwatch_detector.scrutiny import Scrutiny
from floorwatch_detector.step import QUARTER_TURNS, Step
from floorwatch_detector.student import Student
from floorwatch_detector.triage import Job, Triage
from floorwatch_detector.unexplained import Unexplained

STEP_S = 1 / 8
MAX_SIDE_PX = 1280
SWEEP_EVERY_S = 180
STILL = Flow(0)
SETTLE_S = 1  # After a change of light, before sweeping: exposure takes a moment to follow.
GAP_S = 4  # Between steps. Frames were dropped, and someone who fell in them makes no motion now.
LONGEST_SWEEP_S = 20  # Under overload. One that is always begun again would never end.


class Detector(Service):
    consumes = (Frame, Attention, Tuition)

    def __init__(self, camera_id: str, models: Models, student: Student | None = None) -> None:
        self._camera_id, self._models = camera_id, models
        self._doze, self._motion, self._unexplained = Doze(), Motion(), Unexplained()
        self._attention, self._checkup = Attention(), Checkup()
        self._flows: dict[int, Flow] = {}
        self._grey: Picture = np.zeros((0, 0), np.uint8)
        self._exposure, self._arrived_s = Exposure(), 0.0
        self._connection = 0
        self._sweep_turns: list[int] = []
        self._now_s = self._last_s = self._due_s = self._sweep_s = -np.inf
        self._classroom = Classroom(camera_id, student)
        self._triage = Triage(camera_id, models.turns)
        self._lookout, self._trails = Lookout(models.teacher, models.object_detectors), Trails()
        self._scrutiny = Scrutiny(models)

    def tick(self, now_s: float) -> tuple[()]:
        self._now_s = now_s
        return ()

    def handle(
        self, message: Frame | Attention | Tuition
    ) -> Iterator[Observation | Sample | Standing]:
        if message.camera_id != self._camera_id:
            return
        if isinstance(message, Tuition):
            yield self._classroom.answer(message)
            return
        if isinstance(message, Attention):
            self._attention = message
        else:
            self._take(message)
        yield from self._next_step()

    def _take(self, frame: Frame) -> None:
        if is_new := frame.connection != self._connection:
            self._connection, self._sweep_s = frame.connection, -np.inf
        self._arrived_s = frame.time_s + frame.delay_s
        self._doze.take(frame, is_empty=not (is_new or self._attention.ids))

    def _next_step(self) -> Iterator[Observation | Sample]:
        """One at most: if more pictures are waiting, the tracker's answer brings on the next."""
        for decoded in self._doze.pictures():
            self._checkup.see(decoded)
            if decoded.time_s >= self._due_s - 1e-3:
                self._due_s = max(self._due_s + STEP_S, decoded.time_s + STEP_S / 2)
                yield (observation := self._observe(decoded))
                yield from self._classroom.sampler.samples(decoded, observation)
                return

    def _observe(self, decoded: Decoded) -> Observation:
        time_s, (width, height) = decoded.time_s, decoded.size_wh
        picture = self._exposure.corrected(raw := decoded.bgr(MAX_SIDE_PX))
        grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        observation = Observation(camera_id=self._camera_id, time_s=time_s, aspect=width / height)
        if vitals := self._checkup.vitals(decoded):
            observation.vitals.CopyFrom(vitals)
        observation.darkness = self._exposure.darkness
        step = Step(self._models, picture, observation)
        riders = boxes(self._attention.xyxy) if self._attention.riding else None
        change = self._motion.change(grey, riders)
        if change.new_view:
            self._sweep_s = min(self._sweep_s, time_s + SETTLE_S)
        if time_s - self._last_s > GAP_S:
            self._sweep_s = min(self._sweep_s, time_s + LONGEST_SWEEP_S * bool(self._sweep_turns))
        self._classroom.watch(step, raw, boxes(self._attention.xyxy), bool(change.mask.any()))
        self._displace(step, grey, change)
        jobs = [*self._looks(step), *self._searches(step, change.mask)]
        jobs += self._classroom.checks(step)
        jobs += self._lookout.jobs(self._attention, picture, observation)
        jobs += self._scrutiny.jobs(self._attention, step, picture, grey, change)
        if self._attention.wants_drift:
            observation.drift.CopyFrom(self._trails.follow(grey, time_s, change))
        self._triage.serve(jobs, self._now_s, max(self._now_s - self._arrived_s, 0))
        self._grey, self._last_s = grey, time_s
        self._classroom.mark(step.finished())
        return observation

    def _displace(self, step: Step, grey: Picture, change: Change) -> None:
        xyxy, last = boxes(self._attention.xyxy), self._grey
        if last.size and last.shape != grey.shape:  # The camera has changed its resolution.
            last = cv2.resize(last, grey.shape[::-1])
        if change.camera_motion is not None:
            step.observation.camera_motion.extend(change.camera_motion.ravel())
            corners = xyxy.reshape(-1, 2) @ change.camera_motion[:, :2].T
            xyxy = corners + change.camera_motion[:, 2]
            in_pixels = change.camera_motion * step.scale[:2, None] / (*step.scale[:2], 1)
            last = cv2.warpAffine(last, in_pixels, grey.shape[::-1])
        displaced, before, self._flows = step.observation.displaced, self._flows, {}
        per_second = 1 / (step.observation.time_s - self._last_s) / len(grey)
        ids, xyxy = self._attention.ids, xyxy.reshape(-1, 4) * step.scale
        known = strides(xyxy, step.walkers * step.scale, [before.get(key, STILL) for key in ids])
        for track_id, box, stride in zip(ids, xyxy, known, strict=True):
            moved = self._flows[track_id] = flow(last, grey, change.mask, box, stride)
            shift_xy, learned = moved.shift_xy, self._models.displacement
            if learned and moved.distance:
                shift_xy = learned.shift_xy(last, grey, box)
            step.tracks[track_id] = _kept_in(box + np.tile(shift_xy, 2), step.scale)
            displaced.ids.append(track_id)
            displaced.xyxy.extend(step.tracks[track_id] / step.scale)
            displaced.changed.append(moved.changed)
            displaced.speed.append(moved.distance * per_second)
            displaced.sinking.append(moved.descent * per_second)
            displaced.sway.append(moved.sway * per_second)
            displaced.reversal.append(moved.reversal(before[track_id]) if track_id in before else 0)

    def _looks(self, step: Step) -> Iterator[Job]:
        """What the tracker asked for. One search serves all the tracks that want one."""
        ways = {
            seen.LOOK_KIND_POSTURE: step.read_posture,
            seen.LOOK_KIND_HANDS: step.read_hands,
            seen.LOOK_KIND_POSE: step.read_pose,
            seen.LOOK_KIND_TURNED: step.search_turned,
        }
        looks, searches = self._attention.looks, []
        for look in looks:
            if look.kind in ways:
                yield look.urgency, partial(ways[look.kind], look)
            elif look.kind == seen.LOOK_KIND_DETECT:
                searches.append(look)
        if searches:
            xyxy = np.array([step.tracks[look.track_id] for look in searches])
            yield min(look.urgency for look in searches), partial(step.search, xyxy)

    def _searches(self, step: Step, mask: Picture) -> Iterator[Job]:
        """What the detector wants by itself: unexplained motion, and the next view of a sweep."""
        time_s = step.observation.time_s

        def explain() -> None:
            step.explain(places * step.scale)
            for place in places:
                self._unexplained.searched(time_s, place)

        def sweep() -> None:
            step.sweep(self._sweep_turns.pop(0), self._classroom.strange(known) * step.scale)

        known = np.vstack([boxes(step.observation.displaced.xyxy), self._classroom.passing])
        places = self._unexplained.places(time_s, mask, known)
        if len(places):
            yield seen.URGENCY_NEW_MOTION, explain
        if time_s >= self._sweep_s:
            self._sweep_s, self._sweep_turns = time_s + SWEEP_EVERY_S, [0, *QUARTER_TURNS]
        if self._sweep_turns:
            yield seen.URGENCY_SWEEP, sweep


def _kept_in(xyxy: Floats, scale: Floats) -> Floats:
    """Cut to the picture, with a sliver left of a box that has gone over the edge."""
    return np.clip(xyxy, scale * (0, 0, 0.02, 0.02), scale * (0.98, 0.98, 1, 1))
