"""Gives people their own numbers back: after a gap between cameras, or a mix-up in a crowd.

It goes by their clothes, and by whether they could have walked there in the time.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from floorwatch_common.geometry import Floats
from floorwatch_fusion.figures import Figure, Identity, Witness, blended
from floorwatch_fusion.grid import Grid
from floorwatch_fusion.sightings import Sightings

MAX_WALK_M = 30.0
MAX_SPEED_MPS, SLACK_M = 2.0, 4.0
MIX_UP_M = 6.0  # Two who are further apart than this were not mistaken for each other just now.
SAME_CLOTHES = 0.8  # A cosine. Lower it and strangers in dark coats take each other's numbers.
ELSEWHERE = 0.04  # Other cameras see colours differently, so a poor likeness there counts less.
LOYALTY = 0.03  # For someone's present number. Lower it and people in uniform swap.
STRANGER = -0.08  # Someone who is less like their own past than this is somebody else.
KNOWN_LOOKS = 48  # Until then a number is provisional, and looking like oneself proves nothing.
SENIORITY = 0.02  # For the longer known, so that a double gives way.
LEARN_ABOVE = 0.04
MIN_LOOKS = 4  # To be worth remembering.
MIN_QUALITY, LEARN_QUALITY = 0.3, 0.75  # Lower them and a neighbour's coat is taken for theirs.
LATELY_SHARE = 0.5  # Of each new, clear look, in a track's outfit.
MAX_RIVALS = 40
NEVER = -9.0


class Recognition:
    def __init__(self, number: Callable[[], int]) -> None:
        self._number = number
        self._departed: Grid[Identity] = Grid(MAX_WALK_M / 2)

    def part_with(self, figure: Figure) -> None:
        if figure.confirmed:
            figure.identity.step = figure.step
            self._departed.put(figure.identity, *figure.step[1:])

    def reclaimed(self, identity: Identity | None) -> Identity:
        """That one if it is still free, or else a new one."""
        if identity is None or identity not in self._departed:
            return Identity(self._number())
        self._departed.remove(identity)
        return identity

    def forget(self, before_s: float) -> None:
        for identity in [each for each in self._departed if each.step[0] < before_s]:
            self._departed.remove(identity)

    def review(self, witnesses: Sequence[Witness], seen: Sightings, lost: Sequence[Figure]) -> None:
        """Take in one camera's new looks at its tracks. Anyone in trouble keeps their number."""
        clear = np.flatnonzero(seen.outfits.any(axis=1) & (seen.quality > MIN_QUALITY)).tolist()
        for row in clear:
            share = LATELY_SHARE * witnesses[row].quality ** 2
            witnesses[row].outfit = blended(witnesses[row].outfit, seen.outfits[row], share)
        figures = [w.figure for w in witnesses if w.figure and not w.figure.is_troubled]
        if not clear or not (figures := [each for each in figures if _outfits(each)]):
            return
        likeness = self._renumber(figures, [each for each in lost if not each.is_troubled])
        for witness in (witnesses[row] for row in clear if seen.quality[row] > LEARN_QUALITY):
            if (figure := witness.figure) in likeness and figure and witness.outfit is not None:
                is_known = figure.identity.looks >= KNOWN_LOOKS
                if not is_known or likeness[figure] > LEARN_ABOVE:
                    figure.identity.learn(witness.camera_id, witness.outfit)

    def _renumber(self, figures: list[Figure], lost: list[Figure]) -> dict[Figure, float]:
        """Gives how like their identity each now looks."""
        holders = {each.identity: each for each in lost}
        for figure in [*figures, *lost]:
            figure.identity.step = figure.step
        identities = [*(each.identity for each in figures), *holders, *self._rivals(figures)]
        likeness = np.pad(_likeness(figures, identities), [(0, 0), (0, len(figures))])
        gains = self._gains(figures, identities, likeness[:, : len(identities)])
        chosen = linear_sum_assignment(gains, maximize=True)[1].tolist()
        for row, (figure, column) in enumerate(zip(figures, chosen, strict=True)):
            if row not in chosen and identities[row].looks >= KNOWN_LOOKS:
                self.part_with(figure)
            identity = identities[column] if column < len(identities) else None
            if identity in holders and identity:
                holders[identity].identity = Identity(self._number())
            is_held = identity and column < len(figures) + len(holders)
            figure.identity = identity if identity and is_held else self.reclaimed(identity)
        return dict(zip(figures, likeness[range(len(figures)), chosen].tolist(), strict=True))

    def _rivals(self, figures: Sequence[Figure]) -> list[Identity]:
        near = self._departed.near([figure.step[1:] for figure in figures])
        dressed = (each for each in near if each.looks >= MIN_LOOKS)
        return sorted(dressed, key=lambda each: -each.step[0])[:MAX_RIVALS]

    def _gains(
        self, figures: Sequence[Figure], identities: list[Identity], likeness: Floats
    ) -> Floats:
        """A column for each identity, their own first; then one for each to be a stranger."""
        count = len(figures)
        steps = np.array([each.step for each in identities])
        now = np.array([figure.step for figure in figures])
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
        outfits = np.array([each.outfit_for(camera_id, unknown) for each in identities])
        here = np.array([camera_id in each.outfits for each in identities])
        trust = np.where(here, 1, 0.1) * outfits.any(axis=1)
        total[rows] += (lately @ outfits.T - SAME_CLOTHES + ELSEWHERE * ~here) * trust
        weight[rows] += trust
    return np.divide(total, weight, out=np.full_like(total, STRANGER), where=weight > 0)
