"""Knows someone again after a gap, by their clothes and the time that the walk would take."""

import numpy as np

from floorwatch_common.geometry import Floats
from floorwatch_fusion.figures import Figure, Witness
from floorwatch_fusion.grid import Grid
from floorwatch_fusion.matching import clothes_of

MAX_WALK_M = 30.0
MAX_SPEED_MPS, SLACK_M = 2.2, 1.5
SAME_CLOTHES = 0.93  # A cosine. Lower it and strangers in dark coats take each other's numbers.
MIN_LEAD = 0.01  # Over the next most alike, so that people in uniform are not guessed at.


class Departed:
    """Those whom no camera sees now."""

    def __init__(self) -> None:
        self._figures: Grid[Figure] = Grid(MAX_WALK_M)

    def add(self, figure: Figure) -> None:
        if figure.confirmed and figure.clothes.any() and not figure.down:
            self._figures.put(figure, *figure.motion[:2])

    def forget(self, before_s: float) -> None:
        for figure in [figure for figure in self._figures if figure.time_s < before_s]:
            self._figures.remove(figure)

    def claim(self, witness: Witness, clothes: Floats) -> int:
        """The number of the person whom this is, or 0."""
        if not clothes.any() or not (figures := self._figures.near([witness.place[:2]])):
            return 0
        places_m = np.array([figure.motion[:2] for figure in figures])
        gone_s = witness.time_s - np.array([figure.time_s for figure in figures])
        walk_m = np.linalg.norm(places_m - witness.place[:2], axis=1)
        in_time = walk_m <= np.minimum(SLACK_M + MAX_SPEED_MPS * gone_s, MAX_WALK_M)
        cosines = clothes_of(figures, len(clothes)) @ clothes * in_time
        second, first = np.sort(np.append(cosines, 0))[-2:]
        if first < SAME_CLOTHES or first - second < MIN_LEAD:
            return 0
        self._figures.remove(found := figures[cosines.argmax()])
        return found.id
