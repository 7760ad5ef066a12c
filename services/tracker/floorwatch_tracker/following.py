"""Keeps a track on each person: through a fall, and for as long as they lie there."""

from statistics import fmean

import numpy as np

from floorwatch_common.geometry import (
    Floats,
    area,
    boxes,
    grown,
    intersection,
    iou,
    share_inside,
    size_wh,
)
from floorwatch_common.v1.observation_pb2 import Detected, Displaced, Observation, Posture
from floorwatch_common.v1.track_pb2 import BEHAVIOUR_DOWN
from floorwatch_tracker import carrying
from floorwatch_tracker.identities import Identities, Mask, Settings
from floorwatch_tracker.spotting import Spotting
from floorwatch_tracker.track import POSTURES, Hands, Move, Reading, Track, since

SETTINGS = Settings(confirm_at_once=True, start_score=0.8, min_overlap=0.1, duplicate_iou=0.3)
CROWDED_SHARE = 0.15  # Of a box that another covers.
UNSEEN_S = 2.5  # Then a track ends, if a search has confirmed that nobody is there.
HIDDEN_S = 300  # The same for someone who is down. Their incident stays open.
REACH = 0.2  # Of a body's length: how far a limb may stick out of its box.
SURE_SCORE = 0.97
SAME_CLOTHES = 0.9  # Cosine.
SURE_PERSON = 0.9
VOUCHED_SCORE = 0.85  # Above what the outline head alone gives.
MEASURES = ("changed", "speed", "sinking", "reversal", "sway")


class Following:
    def __init__(self) -> None:
        self.tracks: dict[int, Track] = {}
        self.identities = Identities(SETTINGS)
        self._spotting = Spotting(self.identities)
        self._now_s = 0.0
        self._scale = np.ones(4)  # From fractions of the picture to picture heights.

    def update(self, seen: Observation) -> None:
        step_s, self._now_s = seen.time_s - self._now_s, seen.time_s
        self._scale = np.array([seen.aspect, 1, seen.aspect, 1])
        camera_motion = np.reshape(seen.camera_motion, (2, 3)) if seen.camera_motion else None
        self.identities.predict(seen.time_s, camera_motion)
        self._displace(seen.displaced, step_s, camera_moved=camera_motion is not None)
        for posture in seen.postures:
            if posture.track_id in self.tracks:
                self._read(self.tracks[posture.track_id], posture)
        poses = {pose.track_id: np.reshape(pose.xyv, (-1, 3)) for pose in seen.poses}
        for hands in seen.hands:
            xyv = poses[hands.track_id] * (seen.aspect, 1, 1) if hands.track_id in poses else None
            if track := self.tracks.get(hands.track_id):
                track.hands.append(Hands(seen.time_s, hands.clutching, xyv))
        if seen.HasField("spotted"):
            self._spot(seen.spotted)
        if seen.HasField("detected"):
            self._detect(seen.detected)
        self._rejoin()
        self._find_helpers()
        self.end([track for track in self.tracks.values() if self._has_ended(track)])
        for track in self.tracks.values():
            carrying.review(track)

    def _displace(self, displaced: Displaced, step_s: float, camera_moved: bool) -> None:
        xyxy = boxes(displaced.xyxy) * self._scale
        carried = np.array([self._is_carried(key) for key in displaced.ids], bool)
        if carried.any():  # Their own pace is the guide in a crowd.
            expected = dict(zip(self.identities.ids.tolist(), self.identities.xyxy, strict=True))
            for row in np.flatnonzero(carried).tolist():
                xyxy[row] = expected[displaced.ids[row]].clip(0, 1) * self._scale
        crowded = _crowded(xyxy)
        for row, track_id in enumerate(displaced.ids):
            if track := self.tracks.get(track_id):
                stays = crowded[row] and (track.holds_any(POSTURES) or _is_seated(track))
                if stays and not camera_moved:
                    xyxy[row] = track.xyxy  # Or whoever walks past would carry the box off.
                measures = {name: getattr(displaced, name)[row] for name in MEASURES}
                track.move(Move(self._now_s, step_s, xyxy[row], **measures, crowded=crowded[row]))
        self.identities.displace(np.array(displaced.ids)[~carried], xyxy[~carried] / self._scale)

    def _is_carried(self, track_id: int) -> bool:
        return track_id in self.tracks and self.tracks[track_id].carried

    def _spot(self, spotted: Detected) -> None:
        spare = self._spotting.follow(spotted, self.tracks, self._scale)
        self.end([track for track in self.tracks.values() if self._spotting.refute(track)])
        self.end(self._spotting.doubles(self.tracks))
        newcomers = self._spotting.newcomers(spare, self.tracks, self._now_s, self._scale[0])
        for xyxy, score, clothes in newcomers:
            lying = (other for other in self.tracks.values() if other.holds_any(POSTURES))
            if not any(_is_part_of(other, xyxy, 0) for other in lying):
                key = self.identities.start(xyxy / self._scale, score)
                self.tracks[key] = Track(
                    key, self._now_s, xyxy, self._scale[0], clothes, spotted_s=self._now_s
                )

    def _read(self, track: Track, posture: Posture) -> None:
        xyxy = np.array(posture.xyxy) * self._scale if posture.xyxy else track.xyxy
        if carrying.is_a_speck(track, xyxy):
            posture, xyxy = Posture(track_id=track.id), track.xyxy
        if _is_a_passer_by(track, posture):
            posture = Posture(track_id=track.id)
        crowded = track.crowded or _takes_in_a_bystander(track, xyxy)
        reading = Reading(self._now_s, xyxy, posture, crowded)
        track.readings.append(reading)
        track.checked = reading
        if not reading.seen or (crowded and BEHAVIOUR_DOWN in track.holds):
            return
        if track.crowded and posture.standing > 0.5 and _is_seated(track):
            return  # Whoever walks in front. If they have got up, the teacher will say so.
        track.seen_s = self._now_s
        track.apart |= not track.crowded
        if not carrying.is_spotted(track) or posture.standing < 0.5:
            self._place(track, xyxy)
        if posture.standing > 0.8:
            track.stature += 0.3 * (track.length - track.stature)
        if posture.standing > 0.5 and not track.crowded and BEHAVIOUR_DOWN not in track.holds:
            track.clothes = np.array(posture.appearance)

    def _detect(self, detected: Detected) -> None:
        xyxy, scores = boxes(detected.xyxy) * self._scale, np.array(detected.scores)
        for track in self.tracks.values():
            if self._covers(boxes(detected.searched_xyxy), track):
                track.searched_s = self._now_s
            if self._covers(boxes(detected.turned_xyxy), track):
                track.turned_s = self._now_s
        if not len(scores):
            return
        down = [track for track in self.tracks.values() if BEHAVIOUR_DOWN in track.holds]
        free = np.ones(len(scores), bool)
        for track in down:
            free &= ~self._claims(track, xyxy, scores)
        spotted = [track for track in self.tracks.values() if track.spotted_s == self._now_s]
        for track in spotted:
            free &= ~self._claims(track, xyxy, scores)
        if detected.turned_xyxy:  # A turned picture shows parts of people who are plain to see.
            plain = [track.xyxy for track in self.tracks.values() if not track.lost]
            free &= ~intersection(xyxy, np.reshape(plain, (-1, 4))).any(axis=1)
        clothes = np.reshape(detected.appearance, (len(scores), -1))
        self._match(xyxy[free], scores[free], clothes[free], held=[t.id for t in down + spotted])

    def _claims(self, track: Track, xyxy: Floats, scores: Floats) -> Mask:
        """Which detections are someone who is down, or a part of them, and not a helper."""
        own = track.xyxy[None]
        claimed = (share_inside(xyxy, own)[:, 0] > 0.75) | (iou(xyxy, own)[:, 0] > 0.5)
        if (scores[claimed] >= SETTINGS.high_score).any():
            track.seen_s = track.detected_s = self._now_s
        return claimed

    def _match(self, xyxy: Floats, scores: Floats, clothes: Floats, held: list[int]) -> None:
        ids = self.identities.associate(xyxy / self._scale, scores, clothes, held).tolist()
        for row, track_id in enumerate(ids):
            if track_id in self.tracks:
                self._continue(self.tracks[track_id], xyxy[row], scores[row])
        for row, track_id in enumerate(ids):
            if track_id and track_id not in self.tracks:
                self._begin(track_id, xyxy[row], scores[row], clothes[row])

    def _continue(self, track: Track, xyxy: Floats, score: float) -> None:
        if score >= SETTINGS.high_score:
            track.seen_s = track.detected_s = self._now_s
        track.vouched |= score > VOUCHED_SCORE
        outlined = track.read_s == self._now_s and track.readings[-1].clear
        finer = outlined and area(xyxy) < 2 * area(track.xyxy)
        self._place(track, track.xyxy if finer else xyxy)

    def _begin(self, track_id: int, xyxy: Floats, score: float, clothes: Floats) -> None:
        for other in self.tracks.values():
            if _is_part_of(other, xyxy, score):
                self.identities.drop([track_id])
                limb = area(xyxy) < 0.4 * area(other.xyxy) or BEHAVIOUR_DOWN not in other.holds
                if limb and not other.crowded and other.detected_s < self._now_s:
                    whole = _union(other.xyxy, xyxy)  # Its outline had shrunk.
                    self._place(other, other.xyxy if _takes_in_a_bystander(other, whole) else whole)
                return
        track = Track(
            track_id, self._now_s, xyxy, self._scale[0], clothes, vouched=score > VOUCHED_SCORE
        )
        self.tracks[track_id] = track

    def _rejoin(self) -> None:
        for track in [track for track in self.tracks.values() if track.lost]:
            new = next((new for new in self.tracks.values() if _has_become(track, new)), None)
            if new and track.id in self.tracks:
                track.seen_s = self._now_s
                self._place(track, new.xyxy)
                self.end([new])

    def end(self, tracks: list[Track]) -> None:
        for track in tracks:
            self.identities.drop([track.id])
            del self.tracks[track.id]

    def _find_helpers(self) -> None:
        down = [track for track in self.tracks.values() if BEHAVIOUR_DOWN in track.holds]
        xyxy = np.reshape([track.xyxy for track in down], (-1, 4))
        for track in self.tracks.values():
            may_attend = bool(down) and BEHAVIOUR_DOWN not in track.holds
            near = may_attend and intersection(grown(track.xyxy, REACH)[None], xyxy).any()
            came = near and any(reading.posture.standing > 0.5 for reading in track.readings)
            lies_too = (
                came
                and track.lying_since(track.now_s - 12) > 0.85
                and track.now_s - track.moved_s > 3
            )
            track.attending = bool(came) and not lies_too

    def _has_ended(self, track: Track) -> bool:
        if self._is_double(track) or carrying.has_left(track):
            return True
        if track.holds_any(POSTURES):
            return self._now_s - track.seen_s > HIDDEN_S
        if not track.vouched and _is_doubted(track):
            return True
        missed = [reading for reading in track.readings if reading.time_s > track.seen_s]
        if len(missed) >= 2 and track.seen_s == track.born_s and not track.crowded:
            return True  # The teacher's mistake: the outline head never saw anybody there.
        unseen = self._now_s - track.seen_s > UNSEEN_S
        return unseen and bool(missed) and track.searched_s > track.seen_s

    def _is_double(self, track: Track) -> bool:
        """Whether it has settled on someone who has an older track, and shows no second person."""
        if not track.crowded or track.now_s not in (track.read_s, track.searched_s):
            return False
        return any(
            other.id < track.id
            and _shared(track.xyxy, other.xyxy) > (0.8 if track.apart else 0.4)
            and track.searched_s - min(track.detected_s, other.detected_s)
            > (3 if track.apart else 0)
            and (not track.holds or bool(other.holds))
            for other in self.tracks.values()
        )

    def _covers(self, parts: Floats, track: Track) -> bool:
        return bool((share_inside(track.xyxy[None], parts * self._scale) > 0.9).any())

    def _place(self, track: Track, xyxy: Floats) -> None:
        if area(xyxy) > 0:
            track.place(xyxy)
            self.identities.displace([track.id], xyxy[None] / self._scale)


def _is_seated(track: Track) -> bool:
    """When last seen alone, and they have not been found anywhere else since."""
    alone = next((reading for reading in reversed(track.readings) if reading.clear), None)
    if not alone or alone.posture.sitting < 0.25:
        return False
    return bool(iou(alone.xyxy[None], track.xyxy[None]).item() > 0.5)


def _crowded(xyxy: Floats) -> Mask:
    if len(xyxy) < 2:
        return np.zeros(len(xyxy), bool)
    return np.asarray((share_inside(xyxy, xyxy) > CROWDED_SHARE).sum(axis=1) > 1)


def _is_a_passer_by(track: Track, posture: Posture) -> bool:
    """Someone in other clothes stands where a casualty lies hidden."""
    if not (
        track.lost and BEHAVIOUR_DOWN in track.holds and posture.appearance and track.clothes.size
    ):
        return False
    return posture.lying < 0.3 and float(track.clothes @ posture.appearance) < SAME_CLOTHES


def _takes_in_a_bystander(track: Track, xyxy: Floats) -> bool:
    """The outline of someone lying is as long as before, and suddenly as tall as a person too."""
    (was_wide, was_tall), (wide, tall) = size_wh(track.xyxy), size_wh(xyxy)
    lay_across = BEHAVIOUR_DOWN in track.holds and was_wide > 1.8 * was_tall
    return bool(lay_across and wide > 0.7 * was_wide and tall > 0.8 * track.stature)


def _is_doubted(track: Track) -> bool:
    """A chair or a coat, say: it keeps still, and the outline head is not sure of it either."""
    still = since(track.readings, track.moved_s)
    return len(still) >= 2 and fmean(reading.posture.person for reading in still) < SURE_PERSON


def _has_become(track: Track, new: Track) -> bool:
    """Whether a new track is this person, who moved too fast for their own box to follow."""
    sudden = track.lost and track.now_s - track.seen_s < 1.5 and not track.holds_any(POSTURES)
    if not sudden or track.crowded or new.born_s < max(track.seen_s - 0.3, track.born_s + 0.5):
        return False
    return _shared(new.xyxy, grown(track.xyxy, 3 * REACH)) > 0.2


def _is_part_of(track: Track, xyxy: Floats, score: float) -> bool:
    """Whether a new box is a second one on this person, or on a limb of theirs."""
    if score >= SURE_SCORE and track.detected_s == track.now_s:
        return _shared(xyxy, track.xyxy) > 0.85
    if score >= SURE_SCORE and area(xyxy) > 0.4 * area(track.xyxy):
        return _shared(xyxy, track.xyxy) > 0.3
    reach = 3 * REACH if BEHAVIOUR_DOWN in track.holds else REACH  # Legs are often outlined apart.
    return _shared(xyxy, grown(track.xyxy, reach)) > 0.2


def _union(a: Floats, b: Floats) -> Floats:
    return np.concatenate([np.minimum(a, b)[:2], np.maximum(a, b)[2:]])


def _shared(a: Floats, b: Floats) -> float:
    """The share of the smaller box that the other covers."""
    return float(intersection(a[None], b[None]).item() / (min(area(a), area(b)) + 1e-9))
