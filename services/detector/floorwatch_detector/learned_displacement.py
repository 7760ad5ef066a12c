"""Carries a track's box from one step to the next with a trained network, in place of flow."""

from pathlib import Path

import cv2
import numpy as np

from floorwatch_common.errors import UserError
from floorwatch_common.geometry import Floats, Picture, centre_xy, size_wh
from floorwatch_detector.runtime import Network

# Both crops are centred on the last box, and stretched so that it is BOX_PX each way.
BOX_PX, TEMPLATE_PX, SEARCH_PX = 16, 20, 52


class LearnedDisplacement:
    """The network takes the two crops, and gives a box in widths and heights of the last one."""

    def __init__(self, path: Path) -> None:
        try:
            self._network = Network(path)
            ports = *self._network.inputs, *self._network.outputs
            shapes = [list(port.shape) for port in ports]
        except RuntimeError:
            shapes = []
        if shapes != [[1, 1, TEMPLATE_PX, TEMPLATE_PX], [1, 1, SEARCH_PX, SEARCH_PX], [1, 4]]:
            advice = "name the displacement.onnx that `floorwatch teach --network yolox-cfa` wrote"
            raise UserError(f"{path} is not a displacement predictor: {advice}")

    def shift_xy(self, last: Picture, now: Picture, xyxy: Floats) -> Floats:
        """How far the box's content went between two grey pictures, in pixels."""
        (moved,) = self._network(_crop(last, xyxy, TEMPLATE_PX), _crop(now, xyxy, SEARCH_PX))
        return centre_xy(moved[0]) * size_wh(xyxy)


def _crop(grey: Picture, xyxy: Floats, side_px: int) -> Floats:
    step = size_wh(xyxy) / BOX_PX
    matrix = np.column_stack([np.diag(step), centre_xy(xyxy) - step * (side_px - 1) / 2 - 0.5])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    crop = cv2.warpAffine(grey, matrix, (side_px, side_px), None, flags, cv2.BORDER_REPLICATE)
    return crop[None, None] / np.float32(255)
