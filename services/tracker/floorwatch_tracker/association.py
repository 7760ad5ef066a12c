"""Which detection belongs to which track."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from floorwatch_common.geometry import Floats
from floorwatch_tracker.kalman import Rows


def best_pairs(gain: Floats) -> tuple[Rows, Rows]:
    """The rows and columns of the pairing that gains most. A pair that gains nothing stays apart."""
    rows, columns = linear_sum_assignment(np.maximum(gain, 0), maximize=True)
    paired = gain[rows, columns] > 0
    return rows[paired], columns[paired]
