"""One person's movements, end to end, and the pose at any moment."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from floorwatch_common.errors import UserError
from floorwatch_simulator.poses import Pose
from floorwatch_simulator.rhythms import Rhythm

Ease = Callable[[float], float]  # From the share of the time gone to the share of the way gone.
FADE_S = 0.35  # A rhythm takes this long to start and to stop.


def smoothly(share: float) -> float:
    return share * share * (3 - 2 * share)


def dropping(share: float) -> float:
    return float(share**1.7)


@dataclass(frozen=True)
class Move:
    action: str
    start_s: float
    end_s: float
    poses: list[Pose]
    ease: Ease
    rhythm: Rhythm | None

    def pose(self, time_s: float) -> Pose:
        first, last = self.poses[0], self.poses[-1]
        if time_s >= self.end_s:
            return last
        gone_s, left_s = time_s - self.start_s, self.end_s - time_s
        step, share = divmod(self.ease(gone_s / (gone_s + left_s)) * (len(self.poses) - 1), 1)
        before = self.poses[int(step)].values
        after = self.poses[min(int(step) + 1, len(self.poses) - 1)].values
        values = before + share * (after - before)
        if self.rhythm:
            values += self.rhythm(gone_s) * smoothly(min(gone_s, left_s, FADE_S) / FADE_S)
        steady = all(pose.posture == last.posture for pose in self.poses)
        return Pose(values, last.posture if steady else None, last.on if first.on else None)


class Timeline:
    def __init__(self, pose: Pose, start_s: float) -> None:
        self.moves = [Move("waits", start_s, start_s, [pose], smoothly, None)]

    @property
    def end_s(self) -> float:
        return self.moves[-1].end_s

    @property
    def last(self) -> Pose:
        return self.moves[-1].poses[-1]

    def add(
        self,
        action: str,
        for_s: float,
        *poses: Pose,
        ease: Ease = smoothly,
        rhythm: Rhythm | None = None,
    ) -> None:
        """Pass through the poses without stopping; with none, hold the last one."""
        if not 0 <= for_s < np.inf:
            raise UserError(f"Nobody {action.replace('_', ' ')} for {for_s:g} seconds")
        move = Move(
            action, self.end_s, self.end_s + float(for_s), [self.last, *poses], ease, rhythm
        )
        self.moves.append(move)

    def move_at(self, time_s: float) -> Move:
        return self.moves[bisect_right(self.moves, time_s, key=lambda move: move.start_s) - 1]
