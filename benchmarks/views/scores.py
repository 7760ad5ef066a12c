"""Identity scores, by TrackEval."""

from collections.abc import Sequence

import numpy as np
from trackeval.metrics import CLEAR, Identity

from floorwatch_common.geometry import Floats

Moment = tuple[Sequence[int], Sequence[int], Floats]  # True ids, ours, and how alike each pair is.


def identity_scores(moments: Sequence[Moment], min_similarity: float) -> dict[str, float]:
    """IDF1, MOTA, recall and precision in per cent, and the number of switches."""
    data = {"num_timesteps": len(moments), "similarity_scores": [each[2] for each in moments]}
    for name, column in (("gt", 0), ("tracker", 1)):
        known = np.unique([each for moment in moments for each in moment[column]])
        data[f"{name}_ids"] = [np.searchsorted(known, moment[column]) for moment in moments]
        data[f"num_{name}_ids"] = len(known)
        data[f"num_{name}_dets"] = sum(len(moment[column]) for moment in moments)
    settings = {"THRESHOLD": min_similarity, "PRINT_CONFIG": False}
    found = Identity(settings).eval_sequence(data) | CLEAR(settings).eval_sequence(data)
    shares = {"IDF1": "IDF1", "MOTA": "MOTA", "recall": "CLR_Re", "precision": "CLR_Pr"}
    return {name: 100 * found[key] for name, key in shares.items()} | {"switches": found["IDSW"]}
