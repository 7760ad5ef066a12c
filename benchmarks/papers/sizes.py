"""Parameters and operations at full width, counted as the papers count them."""

import torch
from torch.utils.flop_counter import FlopCounterMode

from floorwatch_training.designs import DESIGNS
from floorwatch_training.network import Network

SIDE_PX = 640
CLASSES = 4  # The papers have 3 to 6.
PAPERS = {"lpcf-yolo": (2.09, 1.7), "yolo-sgcf": (3.26, 9.4)}  # The others give no figures.


def full_size(name: str) -> tuple[float, float]:
    """Millions of parameters, and GFLOPs for a colour picture: two for each multiply and add."""
    design = DESIGNS[name]
    with torch.device("meta"), FlopCounterMode(display=False) as counter:
        network = Network(design, 3, CLASSES, width=1).eval()
        network(torch.zeros(1, 3 + design.history, SIDE_PX, SIDE_PX))
    parameters = sum(each.numel() for each in network.parameters())
    return parameters / 1e6, counter.get_total_flops() / 1e9
