"""LPCF-YOLO, of paper 001: YOLOv8n with one more halving, partial convolutions and a lean neck."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from floorwatch_training.papers.attention import ChannelWeights
from floorwatch_training.papers.blocks import Block, Chain, Conv, Residual, Stages, widths


class PartialConv(Block):
    """Convolves one in `divisor` of the channels, and passes the others on untouched."""

    def __init__(self, channels: int, divisor: int) -> None:
        super().__init__()
        self.touched = max(1, channels // divisor)
        self.conv = nn.Conv2d(self.touched, self.touched, 3, padding=1, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([self.conv(x[:, : self.touched]), x[:, self.touched :]], 1)


class FpcF(Block):
    """Three branches: the input, a 1x1 of it, and FasterNet's blocks on an eighth of that."""

    def __init__(self, channels: int, depth: int = 1) -> None:
        super().__init__()
        self.first, self.merge = Conv(channels, channels), Conv(3 * channels, channels)
        self.faster = Chain(*(self._faster(channels) for _ in range(depth)))

    def forward(self, x: Tensor) -> Tensor:
        first = self.first(x)
        return self.merge(torch.cat([x, first, self.faster(first)], 1))

    @staticmethod
    def _faster(channels: int) -> Residual:
        return Residual(
            PartialConv(channels, 8),
            Conv(channels, 2 * channels),
            nn.Conv2d(2 * channels, channels, 1, bias=False),
        )


class SEmcp(Block):
    """A map, its mean then maximum, and its maximum then mean."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        half = channels // 2
        self.narrow, self.merge = Conv(channels, half), Conv(2 * half + half // 2, channels)
        self.mean_first, self.max_first = Conv(2 * half, half), Conv(2 * half, half // 2)
        self.mean, self.max = nn.AvgPool2d(5, 1, 2), nn.MaxPool2d(5, 1, 2)

    def forward(self, x: Tensor) -> Tensor:
        x = self.narrow(x)
        mean, most = self.mean(x), self.max(x)
        second = self.mean_first(torch.cat([mean, self.max(mean)], 1))
        third = self.max_first(torch.cat([most, self.mean(most)], 1))
        return self.merge(torch.cat([x, second, third], 1))


class ADown(Block):
    """Halves a smoothed map: half of the channels by convolution, half by their maxima."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        half = channels // 2
        self.strided, self.pooled = Conv(half, half, 3, 2), Conv(half, half)

    def forward(self, x: Tensor) -> Tensor:
        first, second = functional.avg_pool2d(x, 2, 1).chunk(2, 1)
        second = functional.max_pool2d(second, 3, 2, 1)
        return torch.cat([self.strided(first), self.pooled(second)], 1)


class Csppc(Block):
    """Half of the channels go through two partial convolutions, and half go round."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.split, self.merge = Conv(channels, channels), Conv(channels, channels)
        self.partial = Chain(PartialConv(channels // 2, 4), PartialConv(channels // 2, 4))

    def forward(self, x: Tensor) -> Tensor:
        through, around = self.split(x).chunk(2, 1)
        return self.merge(torch.cat([self.partial(through), around], 1))


class LHsfpn(nn.Module):
    """From the top down, the coarser map chooses which channels of the finer one to let in."""

    def __init__(self, channels: Sequence[int], outputs: int) -> None:
        super().__init__()
        self.select = nn.ModuleList(ChannelWeights(count) for count in channels)
        self.match = nn.ModuleList(Conv(count, outputs) for count in channels)
        self.enlarge = nn.ModuleList(
            nn.ConvTranspose2d(outputs, outputs, 3, 2, 1, 1) for _ in channels[1:]
        )
        self.screen = nn.ModuleList(ChannelWeights(outputs) for _ in channels[1:])
        self.fuse = nn.ModuleList(Csppc(outputs) for _ in channels[1:])

    def forward(self, maps: Sequence[Tensor]) -> list[Tensor]:
        levels = zip(maps, self.select, self.match, strict=True)
        maps = [match(x * select(x)) for x, select, match in levels]
        for level in reversed(range(len(maps) - 1)):
            high = self.enlarge[level](maps[level + 1])
            maps[level] = self.fuse[level](maps[level] * self.screen[level](high) + high)
        return maps


class LpcfYolo(Chain):
    strides = (16, 32, 64)

    def __init__(self, inputs: int, width: float) -> None:
        first, second, *levels = widths(width, 16, 32, 64, 128, 256)
        stem = Conv(inputs, first, 3, 2), Conv(first, second, 3, 2), ADown(second)
        stages = [
            Chain(Conv(before, after, 3, 2), FpcF(after, depth))
            for before, after, depth in zip([second, *levels], levels, (2, 2, 1), strict=False)
        ]
        stages[-1].append(SEmcp(levels[-1]))
        super().__init__(Stages([Chain(*stem), *stages]), LHsfpn(levels, levels[0]))
        self.channels = [levels[0]] * 3
