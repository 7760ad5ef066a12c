"""Pictures of people, and what each network makes of them."""

import numpy as np

from floorwatch_detector.networks import detr
from floorwatch_detector.networks.served import DETR, DINO


def inputs(served, picture):
    """What the detector hands this network."""
    if served is DETR:
        return detr.inputs(picture)
    return (picture[None] if served is DINO else picture[None] / np.float32(255),)
