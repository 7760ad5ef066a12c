"""Whatever the detector says, the tracker's messages make sense."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from floorwatch_common.site import Site
from floorwatch_common.v1.observation_pb2 import Attention, Observation
from floorwatch_common.v1.track_pb2 import Tracks
from floorwatch_tracker.service import Tracker

STEPS = st.tuples(st.sampled_from([1e-4, 0.125, 0.125, 0.2, 4, 600]), st.integers(0, 3))
POSTURES = ("standing", "sitting", "lying", "slumped")


def some_boxes(chance, count):
    """Among them slivers, and boxes that touch the picture's edges."""
    corners = chance.uniform(-0.2, 0.98, (count, 2)).clip(0, 1)
    sizes = chance.choice([0.002, 0.1, 0.4], (count, 2))
    return np.hstack([corners, corners + sizes]).clip(0, 1).ravel()


def observation(chance, time_s, attention, found):
    seen, count = Observation(camera_id="hall", time_s=time_s, aspect=4 / 3), len(attention.ids)
    seen.displaced.ids.extend(attention.ids)
    seen.displaced.xyxy.extend(attention.xyxy)
    for measure in ("changed", "speed", "sinking", "reversal", "sway"):
        getattr(seen.displaced, measure).extend(chance.choice([0, 0.1, 1], count))
    for track_id in attention.ids:
        scores = dict(zip(POSTURES, chance.dirichlet([0.2, 0.1, 0.4, 0.1]), strict=True))
        outline = some_boxes(chance, int(chance.random() < 0.3))
        seen.postures.add(track_id=track_id, person=chance.beta(3, 0.5), xyxy=outline, **scores)
    if found:
        seen.detected.xyxy.extend(some_boxes(chance, found))
        seen.detected.scores.extend(chance.uniform(0.7, 1, found))
        seen.detected.appearance.extend([0.6, 0.8] * found)
        seen.detected.searched_xyxy.extend([0, 0, 1, 1])
    return seen


@settings(max_examples=25)
@given(st.lists(STEPS, min_size=10, max_size=40), st.integers(0, 2**32))
def test_boxes_are_real_ids_never_return_and_evidence_names_a_track(steps, seed):
    tracker, chance = Tracker("hall", Site()), np.random.default_rng(seed)
    attention, time_s, ended = Attention(), 0, set()
    for step_s, found in steps:
        time_s, before = time_s + step_s, set(attention.ids)
        seen = observation(chance, time_s, attention, found)
        said = {type(message): message for message in tracker.handle(seen)}
        tracks, attention = said[Tracks], said[Attention]
        xyxy = np.reshape(tracks.xyxy, (-1, 4))
        assert len(set(tracks.ids) - ended) == len(xyxy) == len(tracks.scores)
        assert ((xyxy[:, :2] >= 0) & (xyxy[:, :2] < xyxy[:, 2:]) & (xyxy[:, 2:] <= 1.001)).all()
        assert {look.track_id for look in attention.looks} <= set(tracks.ids)
        for evidence in tracks.evidence:
            assert evidence.track_id in tracks.ids and evidence.because
            assert evidence.since_s <= time_s and 0 <= evidence.confidence <= 1
        ended |= before - set(tracks.ids)
