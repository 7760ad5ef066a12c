"""Fits the outline head and the posture head to crops."""

from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from floorwatch_common.geometry import Floats
from floorwatch_detector.networks.dino import GRID, WIDTH
from floorwatch_detector.posture import CELLS, CELLS_A_PATCH, POSTURES, body_at, describe, outline

HIDDEN, EPOCHS, CROPS_A_BATCH, LEARNING_RATE = 128, 6, 16, 2e-3
REGULARISATION = 0.003  # scikit-learn's C: higher fits the known rooms better and others worse.


def fit(crops: Any) -> dict[str, Floats]:
    crops = crops[np.random.default_rng(0).permutation(len(crops))]
    heads = fit_outline(crops)
    return heads | fit_posture(descriptions(crops, heads), crops["labels"])


def fit_outline(crops: Any) -> dict[str, Floats]:
    """One hidden layer from a patch to its cells, by Adam. Unknown cells teach nothing."""
    random = np.random.default_rng(0)
    shapes = {"hidden": (WIDTH, HIDDEN), "outline": (HIDDEN, CELLS_A_PATCH**2)}
    heads = {name: random.normal(0, 0.02, shape).astype("f") for name, shape in shapes.items()}
    heads |= {f"{name}_bias": np.zeros(shape[1], "f") for name, shape in shapes.items()}
    moments = {name: np.zeros((2, *value.shape), "f") for name, value in heads.items()}
    order = np.concatenate([random.permutation(len(crops)) for _ in range(EPOCHS)])
    batches = np.array_split(order, len(order) // CROPS_A_BATCH)
    for step, rows in enumerate(batches, 1):
        rate = LEARNING_RATE * min(step / 100, 1 - step / len(batches))
        for name, gradient in _gradients(heads, crops[rows]).items():
            mean, square = moments[name]
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            heads[name] -= rate * (mean / (np.sqrt(square) + 1e-8) + 0.05 * heads[name])
    return heads


def _gradients(heads: dict[str, Floats], crops: Any) -> dict[str, Floats]:
    patches = crops["tokens"][:, 1:].reshape(-1, WIDTH).astype("f")
    by_patch = crops["cells"].reshape(-1, GRID, CELLS_A_PATCH, GRID, CELLS_A_PATCH).swapaxes(2, 3)
    wanted = by_patch.reshape(len(patches), -1).astype("f")
    hidden = np.maximum(patches @ heads["hidden"] + heads["hidden_bias"], 0)
    error = np.nan_to_num(expit(hidden @ heads["outline"] + heads["outline_bias"]) - wanted)
    hidden_error = error @ heads["outline"].T * (hidden > 0)
    return {
        "outline": hidden.T @ error,
        "outline_bias": error.sum(axis=0),
        "hidden": patches.T @ hidden_error,
        "hidden_bias": hidden_error.sum(axis=0),
    }


def descriptions(crops: Any, heads: dict[str, Floats]) -> Floats:
    """A crop with nobody in it borrows a body, so that the head learns to doubt an outline."""
    rows, last_body = [], np.ones((CELLS, CELLS), "f")
    for crop in crops:
        tokens = crop["tokens"].astype("f")
        body = body_at(outline(tokens, heads), crop["xyxy"])
        rows.append(describe(tokens, body if body.any() else last_body))
        last_body = body if body.any() else last_body
    return np.array(rows)


def fit_posture(described: Floats, labels: Floats) -> dict[str, Floats]:
    mean, spread = described.mean(axis=0), described.std(axis=0)
    spread[3 * WIDTH :] /= 4  # The few numbers of shape would drown among the rest.
    scaled = (described - mean) / spread
    weights, biases = np.zeros((len(mean), len(POSTURES))), np.zeros(len(POSTURES))
    for column, wanted in enumerate(labels.T):
        known = ~np.isnan(wanted)
        model = LogisticRegression(C=REGULARISATION, max_iter=300).fit(scaled[known], wanted[known])
        weights[:, column] = model.coef_[0] / spread
        biases[column] = model.intercept_[0] - mean @ weights[:, column]
    return {"posture": weights.astype("f"), "posture_bias": biases.astype("f")}
