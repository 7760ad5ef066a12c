"""YOLO-SGCF, of paper 000: YOLOv8n with a Swin stage, attention, and cheap convolutions."""

import torch
from torch import Tensor, nn

from floorwatch_training.papers.attention import Cbam, CoordinateAttention
from floorwatch_training.papers.blocks import Block, C2f, Chain, Conv, Pan, Sppf, Stages, widths
from floorwatch_training.papers.swin import SwinStage


class GhostConv(Block):
    """Half of the channels are convolved, and each casts a depthwise ghost."""

    def __init__(self, inputs: int, outputs: int, kernel: int = 1, stride: int = 1) -> None:
        super().__init__()
        half = outputs // 2
        self.intrinsic = Conv(inputs, half, kernel, stride)
        self.ghost = Conv(half, half, 5, groups=half)

    def forward(self, x: Tensor) -> Tensor:
        x = self.intrinsic(x)
        return torch.cat([x, self.ghost(x)], 1)


class GsConv(GhostConv):
    """The same, with the two halves shuffled together."""

    def forward(self, x: Tensor) -> Tensor:
        x = self.intrinsic(x)
        return torch.stack([x, self.ghost(x)], 2).flatten(1, 2)


class YoloSgcf(Chain):
    strides = (8, 16, 32)

    def __init__(self, inputs: int, width: float) -> None:
        first, second, fine, middle, coarse = widths(width, 16, 32, 64, 128, 256)
        backbone = [
            Chain(Conv(inputs, first, 3, 2), Conv(first, second, 3, 2), C2f(second, second)),
            _stage(second, fine, C2f(fine, fine, 2)),
            _stage(fine, middle, C2f(middle, middle, 2)),
            _stage(middle, coarse, SwinStage(coarse, pairs=2), Sppf(coarse)),
        ]
        self.channels = [fine, middle, coarse]
        neck = Pan(self.channels, _fuse, lambda count: GsConv(count, count, 3, 2), narrowing=False)
        super().__init__(Stages(backbone), neck)


def _stage(inputs: int, outputs: int, *blocks: nn.Module) -> Chain:
    return Chain(Conv(inputs, outputs, 3, 2), *blocks, CoordinateAttention(outputs))


def _fuse(inputs: int, outputs: int) -> Chain:
    return Chain(GhostConv(inputs, outputs), C2f(outputs, outputs, shortcut=False), Cbam(outputs))
