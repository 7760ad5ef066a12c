"""One verdict from all the views of a person, each weighted by how well it sees."""

from collections import defaultdict
from collections.abc import Mapping
from math import inf, prod

import numpy as np

from floorwatch_common.projection import Projection
from floorwatch_common.v1 import track_pb2
from floorwatch_common.v1.track_pb2 import SIGHT_NOBODY, SIGHT_UPRIGHT, Behaviour, Evidence
from floorwatch_fusion.figures import LANDINGS, ON_FLOOR, POSTURES, RISING_S, Figure, Witness

CLEAR = 0.5  # The quality of a view that may speak against a fall.
PAST_DOUBT_S = 10.0  # Nothing counts against a posture that has lasted this long.
HEAD_DOWN_M, HEAD_UP_M = 0.8, 1.3
MIN_CROSSING = 0.03  # Rays under about 15 degrees apart give no height.
MIN_WEIGHT = 0.05  # Even a view that has lost them saw them go down.
UP, MOTIONLESS = track_pb2.BEHAVIOUR_UP, track_pb2.BEHAVIOUR_MOTIONLESS
OF_THE_DOWN = {MOTIONLESS, track_pb2.BEHAVIOUR_CONVULSING}

Testimony = dict[Behaviour, list[tuple[Witness, Evidence]]]


def verdict(figure: Figure, time_s: float, projections: Mapping[str, Projection]) -> list[Evidence]:
    """What holds for them now. It notes on the figure whether they are down."""
    said = _testimony(figure, time_s)
    postures = [pair for behaviour in POSTURES for pair in said.get(behaviour, ())]
    views = [view for view in figure.views.values() if view.is_fresh(time_s)]
    head_m = _head_height_m(views, projections) if postures else None
    if postures and not figure.down and _outvoted(postures, views, head_m, time_s):
        said = {key: pairs for key, pairs in said.items() if key not in POSTURES | OF_THE_DOWN}
        postures = []
    if ON_FLOOR.intersection(said):
        said.pop(track_pb2.BEHAVIOUR_LYING_ON_SEAT, None)
    if MOTIONLESS in said and _seen_to_move(said[MOTIONLESS], views):
        del said[MOTIONLESS]
    evidence = [_pooled(pairs, head_m) for pairs in said.values()]
    if postures and (not figure.down or any(_sees(view, time_s) for view, _ in postures)):
        figure.down, figure.seen_down_s = True, time_s
    figure.fell |= not LANDINGS.isdisjoint(said)
    if figure.down and not postures and (_rose_s(figure) > -inf or _is_withdrawn(figure)):
        figure.down = figure.fell = False
        evidence.append(Evidence(behaviour=UP, since_s=time_s, confidence=1))
    return evidence


def _is_withdrawn(figure: Figure) -> bool:
    """A view that glimpsed a body finds that nobody is there. It speaks only for itself."""
    return not figure.fell and figure.lead is not None and figure.lead.holds({UP})


def _testimony(figure: Figure, time_s: float) -> Testimony:
    """Postures hold in a view that is late or blind, until another view sees the person get up."""
    said: Testimony = defaultdict(list)
    rose_s = _rose_s(figure)
    for view in figure.views.values():
        postures = [each for each in view.evidence if each.behaviour in POSTURES]
        began_s = min((each.since_s for each in postures), default=inf)
        if not _sees(view, time_s) and rose_s > began_s:
            view.outdated_s = rose_s
        if _sees(view, time_s) or view.outdated_s < began_s:
            for each in view.evidence if view.is_fresh(time_s) else postures:
                said[each.behaviour].append((view, each))
    said.pop(UP, None)
    return said


def _sees(view: Witness, time_s: float) -> bool:
    return view.is_fresh(time_s) and view.sight != SIGHT_NOBODY


def _rose_s(figure: Figure) -> float:
    """When a view saw them get up, unless they have been seen down since."""
    rose_s = max((view.rose_s for view in figure.views.values() if not view.down), default=-inf)
    return rose_s if rose_s > figure.seen_down_s - RISING_S else -inf


def _outvoted(
    postures: list[tuple[Witness, Evidence]],
    views: list[Witness],
    head_m: float | None,
    time_s: float,
) -> bool:
    """Only by views that were of this person before they went down, so never by a helper."""
    began_s = min(each.since_s for _, each in postures)
    against = sum(
        view.quality
        for view in views
        if view.sight == SIGHT_UPRIGHT and view.quality >= CLEAR and not view.down
        if view.joined_s <= began_s
    )
    if not against or time_s - began_s >= PAST_DOUBT_S:
        return False
    if head_m is not None and not HEAD_DOWN_M < head_m < HEAD_UP_M:
        return head_m >= HEAD_UP_M
    return against > sum(view.quality for view in {view for view, _ in postures})


def _seen_to_move(still: list[tuple[Witness, Evidence]], views: list[Witness]) -> bool:
    agreeing = [view for view, _ in still]
    others = sum(view.quality for view in views if view.down and view not in agreeing)
    return others > sum(view.quality for view in agreeing)


def _pooled(pairs: list[tuple[Witness, Evidence]], head_m: float | None) -> Evidence:
    """The best view's words and the earliest time. Each further view lessens the doubt."""
    pairs.sort(key=lambda pair: -pair[0].quality)
    (best, first), *others = pairs
    shares = [(view.quality + MIN_WEIGHT) / (best.quality + MIN_WEIGHT) for view, _ in others]
    doubts = (1 - share * each.confidence for share, (_, each) in zip(shares, others, strict=True))
    pooled = Evidence()
    pooled.CopyFrom(first)
    pooled.since_s = min(max(each.since_s, view.outdated_s) for view, each in pairs)
    pooled.confidence = 1 - (1 - first.confidence) * prod(doubts)
    if first.behaviour in ON_FLOOR and head_m is not None and head_m <= HEAD_DOWN_M:
        pooled.because += f"; head at most {max(head_m, 0.1):.1f} m above the floor"
    return pooled


def _head_height_m(views: list[Witness], projections: Mapping[str, Projection]) -> float | None:
    """Where the rays through the tops of the boxes pass closest."""
    across, pull = np.zeros((3, 3)), np.zeros(3)
    for view in views:
        projection = projections[view.camera_id]
        if projection.eye_m is not None and view.sight != SIGHT_NOBODY and view.xyxy[1] > 0.01:
            ray = projection.rays(np.array(view.top_px), projection.eye_m)
            square_to_ray = np.eye(3) - np.outer(ray, ray) / (ray @ ray)
            across += square_to_ray
            pull += square_to_ray @ projection.eye_m
    if np.linalg.eigvalsh(across)[0] < MIN_CROSSING:
        return None
    return float(np.linalg.solve(across, pull)[2])
