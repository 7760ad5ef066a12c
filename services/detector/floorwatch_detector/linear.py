"""Logistic regressions, which is all that most of the shipped heads are."""

from collections.abc import Mapping

import numpy as np

from floorwatch_common.geometry import Floats


def chances(described: Floats, head: Mapping[str, Floats]) -> Floats:
    return sigmoid(described @ head["weights"] + head["bias"])


def sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(logits / 2)
