"""Fits the heads that floorwatch_detector.linear runs."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from floorwatch_common.geometry import Floats


def fit(
    described: Floats, labels: Floats, regularisation: float, emphasis: Floats | None = None
) -> dict[str, Floats]:
    """A regression for each column of labels, with both classes weighed alike. NaN is unknown."""
    mean, spread = described.mean(axis=0), described.std(axis=0) + 1e-6
    scaled, models = (described - mean) / spread, []
    for wanted in labels.T:
        known = ~np.isnan(wanted)
        model = LogisticRegression(C=regularisation, class_weight="balanced", max_iter=500)
        weights = None if emphasis is None else emphasis[known]
        models.append(model.fit(scaled[known], wanted[known], weights))
    weights = np.stack([model.coef_[0] / spread for model in models], axis=1)
    bias = np.array([model.intercept_[0] for model in models]) - mean @ weights
    return {"weights": weights.astype("f"), "bias": bias.astype("f")}
