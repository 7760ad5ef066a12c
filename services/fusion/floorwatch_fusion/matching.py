"""The odds that a sighting is of a known person and not a stranger, as logarithms that add up."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from floorwatch_common.geometry import Floats
from floorwatch_common.v1.track_pb2 import SIGHT_LYING, SIGHT_NOBODY, SIGHT_UPRIGHT
from floorwatch_fusion.figures import FRESH_S, RISING_S, Figure, Witness, place_at
from floorwatch_fusion.motion import inverse, predicted
from floorwatch_fusion.sightings import Sightings

STRANGERS_PER_M2 = 0.005  # Raise it and views must agree more closely to be one person.
TAILS = 4.0  # Student's degrees of freedom. Raise it and one bad box makes a new person.
# Cosines at which clothes say nothing, as this camera saw them and as another did.
EVEN_HERE, EVEN_ELSEWHERE = 0.8, 0.6
CLOTHES_WEIGHT, CLOTHES_ODDS = 20.0, (-3.0, 2.0)
LOYALTY = 2.0  # For the person whom a track already follows. Raise it and errors last longer.
LOYALTY_WHEN_DOWN = 9.0  # A second identity would be a second incident.
ALONE = 1.0  # For a track that no other view can check.
GLIMPSED = -3.0  # For someone seen once, who may be nobody.
SPRAWL_M = 0.4  # A filter grows surer of where a still body is than any view can be.
BOTH_DOWN, UPRIGHT_FOR_DOWN = 2.0, -12.0
# For someone out of sight, and for one whose clothes are known and can check the match.
UNSEEN_PER_S, DRESSED_UNSEEN_PER_S, DRESSED_LOOKS = -3.0, -0.3, 20
NEVER = -1e3
LATE_S = 1.0  # A view later than this is compared with where people were then.
SHARED_PAST_S, SHARED_PAST_M = 1.0, 1.0  # Two who are one were this near, this long ago.
WALKING_DOUBT = 0.5  # Of a speed, in metres a second.


@dataclass(frozen=True)
class Expected:
    """Where some people should be at one moment."""

    figures: Sequence[Figure]
    motion: Floats
    spread: Floats
    unseen_s: Floats  # Negative if they have been seen since.

    @classmethod
    def at(cls, time_s: float, figures: Sequence[Figure]) -> "Expected":
        unseen_s = time_s - np.array([figure.time_s for figure in figures])
        motion = np.reshape([figure.motion for figure in figures], (-1, 4))
        spread = np.reshape([figure.spread for figure in figures], (-1, 4, 4))
        motion, spread = predicted(motion, spread, unseen_s.clip(-LATE_S))
        for row in np.flatnonzero(unseen_s < -LATE_S).tolist():
            if (then := place_at(figures[row].path, time_s)) is not None:
                motion[row, :2], spread[row] = (then.real, then.imag), figures[row].spread
        return cls(figures, motion, spread, unseen_s)

    @property
    def existence(self) -> Floats:
        glimpsed = np.array([not figure.confirmed for figure in self.figures])
        dressed = np.array([figure.identity.looks >= DRESSED_LOOKS for figure in self.figures])
        return np.asarray(
            GLIMPSED * glimpsed
            - np.log(STRANGERS_PER_M2)
            + np.where(dressed, DRESSED_UNSEEN_PER_S, UNSEEN_PER_S)
            * (self.unseen_s - FRESH_S).clip(0, 2)
        )


def sighting_odds(
    seen: Sightings, witnesses: Sequence[Witness], expected: Expected, time_s: float
) -> Floats:
    """Each track against each person, as the other cameras see that person."""
    figures = expected.figures
    xy_m, doubt = expected.motion[:, :2].copy(), expected.spread[:, :2, :2].copy()
    columns = {figure: column for column, figure in enumerate(figures)}
    own = [(row, columns[each.figure]) for row, each in enumerate(witnesses) if each.figure]
    checked, *theirs = _as_others_see(expected, [(witnesses[r], c) for r, c in own], time_s)
    xy_m[checked], doubt[checked] = theirs
    down = np.array([figure.down for figure in figures], bool)
    doubt[down] += SPRAWL_M**2 * np.eye(2)
    odds = nearness(seen.xy_m, seen.doubt, xy_m, doubt) + expected.existence
    odds += _likeness(seen, witnesses[0].camera_id, figures)
    lying, upright = seen.sights == SIGHT_LYING, seen.sights == SIGHT_UPRIGHT
    postures = np.outer(BOTH_DOWN * lying + UPRIGHT_FOR_DOWN * upright, down)
    is_checked = set(checked)
    for row, column in own:
        witness = witnesses[row]
        kept = odds[row, column] if column in is_checked else ALONE
        if witness.down and not figures[column].down:  # About to be reported: perhaps already is.
            odds[row] = np.where(down, odds[row] + LOYALTY_WHEN_DOWN, NEVER)
            postures[row] = BOTH_DOWN
        elif witness.down or witness.sight == SIGHT_NOBODY:
            odds[row] = NEVER
        bound = witness.down and witness.outdated_s < witness.joined_s
        odds[row, column] = kept + (LOYALTY_WHEN_DOWN if bound else LOYALTY)
        if witness.down or witness.rose_s > figures[column].seen_down_s - RISING_S:
            postures[row, column] = 0  # Anyone else upright might carry the incident off.
    return np.asarray(odds + postures)


def figure_odds(rows: NDArray[np.int_], expected: Expected) -> Floats:
    """Some of the people against all of them: whether two are really one."""
    motion, spread = expected.motion, expected.spread
    places = motion[:, :2], spread[:, :2, :2] + 0.02 * np.eye(2)
    speeds = motion[:, 2:], spread[:, 2:, 2:]
    odds = nearness(places[0][rows], places[1][rows], *places) + expected.existence
    odds += nearness(speeds[0][rows], speeds[1][rows], *speeds).clip(max=-1.8) + 2.3
    return np.asarray(odds)


def may_merge(one: Figure, other: Figure, time_s: float) -> bool:
    if not one.views.keys().isdisjoint(other.views) or (one.down and other.down):
        return False
    views = [*one.views.values(), *other.views.values()]
    is_down = one.down or other.down or any(view.down for view in views)
    if is_down and any(view.sight == SIGHT_UPRIGHT for view in views):
        return False
    ours, theirs = (place_at(each.path, time_s - SHARED_PAST_S) for each in (one, other))
    if ours is None or theirs is None:  # One is new. If the other is lost, it was lost first.
        return bool(other.views or not one.path or one.path[0][0] >= other.time_s - FRESH_S)
    return is_down or (bool(other.views) and abs(ours - theirs) < SHARED_PAST_M)


def nearness(xy: Floats, doubt: Floats, others_xy: Floats, others_doubt: Floats) -> Floats:
    x, y = (xy[:, axis, None] - others_xy[:, axis] for axis in (0, 1))
    xx, yy, both = (
        doubt[:, i, j, None] + others_doubt[:, i, j] for i, j in ((0, 0), (1, 1), (0, 1))
    )
    size = xx * yy - both * both
    apart = (x * x * yy + y * y * xx - 2 * x * y * both) / size
    return np.asarray(
        -((TAILS + 2) * np.log1p(apart / TAILS) + np.log(size)) / 2 - np.log(2 * np.pi)
    )


def _likeness(seen: Sightings, camera_id: str, figures: Sequence[Figure]) -> Floats:
    """Only a clear view of an outfit counts. Another camera's can only count against."""
    unknown = np.zeros(seen.outfits.shape[1], np.float32)
    identities = [figure.identity for figure in figures]
    here = np.array([camera_id in each.outfits for each in identities], bool)
    known = [each.outfit_for(camera_id, unknown) for each in identities]
    if not len(unknown) or not known:
        return np.zeros((len(seen.outfits), len(figures)))
    cosines = seen.outfits @ np.transpose(known)
    odds = CLOTHES_WEIGHT * (cosines - np.where(here, EVEN_HERE, EVEN_ELSEWHERE))
    odds = odds.clip(CLOTHES_ODDS[0], CLOTHES_ODDS[1] * here)
    return np.asarray(
        odds * np.outer(seen.quality * seen.outfits.any(axis=1), np.any(known, axis=1))
    )


def _as_others_see(
    expected: Expected, own: list[tuple[Witness, int]], time_s: float
) -> tuple[list[int], Floats, Floats]:
    """A filter that a track has fed would only agree with it, so these are placed without it."""
    others = [
        (column, time_s - view.time_s, *view.place)
        for witness, column in own
        for view in expected.figures[column].views.values()
        if view is not witness and abs(time_s - view.time_s) < FRESH_S
    ]
    table = np.reshape(others, (-1, 8))
    owners, after_s = table[:, 0].astype(int), table[:, 1:2]
    xy_m = table[:, 2:4] + expected.motion[owners, 2:] * after_s
    coasting = (WALKING_DOUBT * after_s[:, :, None]) ** 2 * np.eye(2)
    weights = inverse(table[:, 4:].reshape(-1, 2, 2) + coasting)
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    doubt = inverse(np.add.reduceat(weights, starts))
    return (
        owners[starts].tolist(),
        np.matvec(doubt, np.add.reduceat(np.matvec(weights, xy_m), starts)),
        doubt,
    )
