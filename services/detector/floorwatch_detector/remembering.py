"""Lets a network carry what it likes from one picture to the next."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from floorwatch_common.geometry import Picture
from floorwatch_detector.runtime import Network


class Remembering:
    """For one camera. Outputs after the first come back as inputs after the first, from zeros."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._memory = [np.zeros(list(port.shape), np.float32) for port in network.inputs[1:]]

    def __call__(self, planes: Picture) -> list[NDArray[Any]]:
        found, *self._memory = self._network(planes, *self._memory)
        return [found]
