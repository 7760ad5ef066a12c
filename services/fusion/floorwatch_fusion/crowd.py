"""Everyone in one area: which tracks are one person, and where that person is."""

from collections.abc import Callable, Sequence
from math import inf

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from floorwatch_common.geometry import Floats
from floorwatch_fusion import motion
from floorwatch_fusion.figures import Figure, Witness
from floorwatch_fusion.grid import Grid
from floorwatch_fusion.matching import LATE_S, Expected, figure_odds, may_merge, sighting_odds
from floorwatch_fusion.recognition import Recognition
from floorwatch_fusion.sightings import Sightings

NEAR_M = 2.5  # People further than this from a sighting may be passed over.
MIN_MERGE_ODDS = 5.0  # Keep it above what parts two views, or they merge and part by turns.
LOST_S = 3.0  # Then only their clothes can bring someone back.
SILENT_S = 10.0  # Then a camera's last word on someone upright is dropped.
REMEMBER_S = 60.0
BIAS_LASTS_S = 0.4  # A track's error stays the same for about this long, so repeats add little.
# While no track is new or in trouble, matching waits this long: with new outfits, and without.
DRESSED_EVERY_S, CALM_EVERY_S = 0.2, 0.3

Rows = NDArray[np.int_]


class Crowd:
    def __init__(self, number: Callable[[], int]) -> None:
        self.figures: Grid[Figure] = Grid(NEAR_M)
        self._recognition = Recognition(number)
        self._matched_s: dict[str, float] = {}

    def update(self, witnesses: Sequence[Witness], seen: Sightings, time_s: float) -> None:
        """Give each of one camera's tracks a person of its own."""
        camera_id = witnesses[0].camera_id
        since_s = time_s - self._matched_s.get(camera_id, -inf)
        if since_s < (DRESSED_EVERY_S if seen.outfits.any() else CALM_EVERY_S) and all(
            each.figure and not each.figure.is_troubled for each in witnesses
        ):
            return
        self._matched_s[camera_id] = time_s
        followed = [witness.figure for witness in witnesses if witness.figure]
        nearby = list(dict.fromkeys([*followed, *self.figures.near(seen.xy_m.tolist())]))
        expected = Expected.at(time_s, nearby)
        odds = sighting_odds(seen, witnesses, expected, time_s)
        rows, columns = linear_sum_assignment(odds.clip(0), maximize=True)
        likely = odds[rows, columns] > 0
        rows, columns = rows[likely], columns[likely]
        doubt = seen.doubt[rows] * max(BIAS_LASTS_S / max(since_s, 0.01), 1)
        self._correct(expected, columns, seen.xy_m[rows], doubt, time_s)
        chosen = {witnesses[row]: nearby[column] for row, column in zip(rows, columns, strict=True)}
        self._assign(witnesses, chosen, time_s)
        self._merge_doubles(columns, expected, time_s)
        lost = [each for each in nearby if not each.views and each in self.figures]
        self._recognition.review(witnesses, seen, lost)

    def forget(self, time_s: float) -> None:
        """Someone who is down is expected at that spot for longer."""
        for figure in list(self.figures):
            for view in list(figure.views.values()):
                if time_s - view.time_s > (REMEMBER_S if view.down else SILENT_S):
                    figure.release(view)
                    view.outfit = None
            lost_s = 0 if figure.views else time_s - figure.time_s
            if lost_s > (REMEMBER_S if figure.down else LOST_S):
                self.figures.remove(figure)
                self._recognition.part_with(figure)
        self._recognition.forget(before_s=time_s - REMEMBER_S)

    def _assign(
        self, witnesses: Sequence[Witness], chosen: dict[Witness, Figure], time_s: float
    ) -> None:
        """Someone whose only track goes over to another person was that person."""
        moves = [(witness, witness.figure, figure) for witness, figure in chosen.items()]
        for witness, figure in chosen.items():
            figure.admit(witness, time_s)
        for witness in witnesses:
            if witness not in chosen:
                self._set_apart(witness, time_s)
        for witness, left, joined in moves:
            if left and not left.views and not left.down:
                witness.former = left.identity
                self._merge(left, joined)

    def _correct(
        self, expected: Expected, columns: Rows, xy_m: Floats, doubt: Floats, time_s: float
    ) -> None:
        before = expected.motion[columns], expected.spread[columns]
        after = motion.corrected(*before, xy_m, doubt)
        expected.motion[columns], expected.spread[columns] = after
        for column, moving, spread, (x, y) in zip(
            columns.tolist(), *after, after[0][:, :2].tolist(), strict=True
        ):
            figure = expected.figures[column]
            figure.sightings += 1
            if time_s >= figure.time_s - LATE_S:
                figure.time_s, figure.motion, figure.spread = time_s, moving, spread
                figure.tread(x, y)
                self.figures.put(figure, x, y)

    def _set_apart(self, witness: Witness, time_s: float) -> None:
        """It is of nobody nearby. If it was merged, the number stays where it has more right."""
        figure = witness.figure
        if figure and len(figure.views) > 1 and figure.belongs_to(witness):
            leaving = [view for view in figure.views.values() if view is not witness]
            figure.motion, figure.spread = motion.started(witness.place)
            figure.time_s = time_s
            self._begin(leaving, time_s)
        else:
            self._begin([witness], time_s)

    def _begin(self, views: list[Witness], time_s: float) -> None:
        eldest = min(views, key=lambda view: view.joined_s)
        identity, eldest.former = self._recognition.reclaimed(eldest.former), None
        figure = Figure(identity, eldest.time_s, *motion.started(eldest.place))
        figure.sightings = 1 + bool(eldest.figure)
        for view in views:
            figure.admit(view, time_s)
        figure.tread(*eldest.place[:2])
        self.figures.put(figure, *eldest.place[:2])

    def _merge_doubles(self, columns: Rows, expected: Expected, time_s: float) -> None:
        if not len(columns):
            return
        odds = figure_odds(columns, expected)
        odds[range(len(columns)), columns] = 0
        rows, others = np.nonzero(odds > MIN_MERGE_ODDS)
        for pair in np.argsort(-odds[rows, others]).tolist():
            one, other = expected.figures[columns[rows[pair]]], expected.figures[others[pair]]
            if may_merge(one, other, time_s):
                self._merge(other, one)

    def _merge(self, other: Figure, latest: Figure) -> None:
        """The one with an incident, or else the one seen more, keeps their number."""
        if other not in self.figures or latest not in self.figures:
            return
        junior, senior = sorted([other, latest], key=lambda each: each.standing)
        senior.time_s, senior.motion, senior.spread = latest.time_s, latest.motion, latest.spread
        senior.absorb(junior)
        self.figures.remove(junior)
        self._recognition.part_with(junior)
        self.figures.put(senior, *senior.motion[:2])
