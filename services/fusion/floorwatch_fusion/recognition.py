"""Gives people their own numbers back: after a gap between cameras, or a mix-up in a crowd.

It goes by their clothes, and by whether they could have walked there in the time.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from floorwatch_common.geometry import Floats
from floorwatch_fusion.figures import Figure, Identity
from floorwatch_fusion.grid import Grid

MAX_WALK_M = 30.0
MAX_SPEED_MPS, SLACK_M = 2.0, 2.0
MIX_UP_M = 6.0  # Two who are further apart than this were not mistaken for each other just now.
SAME_CLOTHES = 0.84  # A cosine. Lower it and strangers in dark coats take each other's numbers.
ELSEWHERE = 0.04  # Other cameras see colours differently, so a poor likeness there counts less.
LOYALTY = 0.04  # For someone's present number. Lower it and people in uniform swap.
STRANGER = -0.08  # Someone who is less like their own past than this is somebody else.
KNOWN_LOOKS = 24  # Until then a number is provisional, and looking like oneself proves nothing.
SENIORITY = 0.02  # For the longer known, so that a double gives way.
LEARN_ABOVE = 0.02
MIN_LOOKS = 4  # To be worth remembering.
MAX_RIVALS = 40
NEVER = -9.0


class Recognition:
    def __init__(self, number: Callable[[], int]) -> None:
        self._number = number
        self._departed: Grid[Identity] = Grid(MAX_WALK_M / 2)

    def part_with(self, identity: Identity) -> None:
        if identity.looks >= MIN_LOOKS:
            self._departed.put(identity, *identity.step[1:])

    def forget(self, before_s: float) -> None:
        for identity in [each for each in self._departed if each.step[0] < before_s]:
            self._departed.remove(identity)

    def review(
        self, camera_id: str, seen: Sequence[Figure], lost: Sequence[Figure], learners: set[Figure]
    ) -> None:
        """`seen` are in this camera's view. Anyone in trouble keeps their number."""
        figures = [each for each in seen if not each.lead and _outfits(each)]
        if not figures:
            return
        holders = {each.identity: each for each in lost if not each.lead}
        identities = [*(each.identity for each in figures), *holders, *self._rivals(figures)]
        likeness = _likeness(figures, identities)
        gains = self._gains(figures, identities, likeness)
        chosen = linear_sum_assignment(gains, maximize=True)[1].tolist()
        for row, (figure, column) in enumerate(zip(figures, chosen, strict=True)):
            if row not in chosen and identities[row].looks >= KNOWN_LOOKS:
                self.part_with(identities[row])
            is_new = column >= len(identities)
            figure.identity = Identity(self._number()) if is_new else identities[column]
            if figure.identity in self._departed:
                self._departed.remove(figure.identity)
            if figure.identity in holders:
                holders[figure.identity].identity = Identity(self._number())
            is_known = figure.identity.looks >= KNOWN_LOOKS
            if figure in learners and (not is_known or likeness[row, column] > LEARN_ABOVE):
                figure.identity.learn(camera_id, _outfits(figure)[camera_id])
            figure.identity.step = figure.time_s, *figure.motion[:2].tolist()

    def _rivals(self, figures: Sequence[Figure]) -> list[Identity]:
        near = self._departed.near([figure.motion[:2].tolist() for figure in figures])
        return sorted(near, key=lambda each: -each.step[0])[:MAX_RIVALS]

    def _gains(
        self, figures: Sequence[Figure], identities: list[Identity], likeness: Floats
    ) -> Floats:
        """A column for each identity, their own first; then one for each to be a stranger."""
        count = len(figures)
        steps = np.array([each.step for each in identities])
        now = np.array([(figure.time_s, *figure.motion[:2]) for figure in figures])
        walk_m = np.linalg.norm(now[:, None, 1:] - steps[:, 1:], axis=2)
        reach_m = (SLACK_M + MAX_SPEED_MPS * (now[:, :1] - steps[:, 0])).clip(max=MAX_WALK_M)
        reach_m[:, :count] = MIX_UP_M
        looks = np.array([each.looks for each in identities])
        known = looks >= KNOWN_LOOKS
        gains = likeness + SENIORITY * np.log1p(looks / KNOWN_LOOKS)
        own = np.where(known[:count], gains.diagonal() + LOYALTY, 0)
        gains[(walk_m > reach_m) | (~known & (np.arange(len(known)) < count))] = NEVER
        np.fill_diagonal(gains, own)
        return np.hstack([gains, np.where(np.eye(count), STRANGER, NEVER)])


def _outfits(figure: Figure) -> dict[str, Floats]:
    return {key: view.outfit for key, view in figure.views.items() if view.outfit is not None}


def _likeness(figures: Sequence[Figure], identities: Sequence[Identity]) -> Floats:
    """Above 0 for the same clothes. Each camera's recent looks are set beside its own memory."""
    total, weight = np.zeros((2, len(figures), len(identities)))
    seen = [_outfits(figure) for figure in figures]
    for camera_id in dict.fromkeys(key for each in seen for key in each):
        rows = [row for row, each in enumerate(seen) if camera_id in each]
        lately = np.array([seen[row][camera_id] for row in rows])
        unknown = np.zeros_like(lately[0])
        outfits = np.array(
            [each.outfits.get(camera_id, each.latest_outfit(unknown)) for each in identities]
        )
        here = np.array([camera_id in each.outfits for each in identities])
        trust = np.where(here, 1, 0.1) * outfits.any(axis=1)
        total[rows] += (lately @ outfits.T - SAME_CLOTHES + ELSEWHERE * ~here) * trust
        weight[rows] += trust
    return np.divide(total, weight, out=np.full_like(total, STRANGER), where=weight > 0)
