"""A detector: any body, under the one head."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from floorwatch_training.head import BoxLoss, GeneralisedIou, Head


@dataclass(frozen=True)
class Design:
    """A kind of network, and how it is best trained.

    `body(in_channels, width)` makes a module that gives feature maps, finest first, and lists their
    `channels` and `strides`. If it has `extra_loss(planes, boxes)`, that is added to the loss.
    """

    body: Callable[[int, float], Any]
    width: float = 1.0
    box_loss: Callable[[], BoxLoss] = GeneralisedIou
    steps: int = 1500
    learning_rate: float = 6e-3
    head_depth: int = 0
    head_width: int = 0  # At a width of 1. With 0, each level keeps its own.
    history: int = 0  # Its last planes are heat maps of the tracks at this many earlier steps.
    batch: int = 8


class Network(nn.Module):
    """`in_channels` does not count the design's heat maps."""

    def __init__(
        self, design: Design, in_channels: int, classes: int, width: float | None = None
    ) -> None:
        super().__init__()
        self.design, self.width = design, width or design.width
        self.body = design.body(in_channels + design.history, self.width)
        head_width = round(design.head_width * self.width)
        self.head = Head(
            self.body.channels, self.body.strides, classes, design.head_depth, head_width
        )

    def forward(self, planes: Tensor) -> Tensor:
        return self.table(self.body(planes))

    def table(self, maps: list[Tensor]) -> Tensor:
        """As YOLOv8 lays it out: a column for each cell, of centre, size and class scores."""
        xyxy, logits = self.head(maps)
        near, far = xyxy[..., :2], xyxy[..., 2:]
        return torch.cat([(near + far) / 2, far - near, logits.sigmoid()], -1).transpose(1, 2)
