"""The blocks that the YOLO families share."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

Activation = Callable[[], nn.Module]


class Block(nn.Module):
    """From one feature map to another."""

    __call__: Callable[..., Tensor]


class Chain(nn.Sequential):
    __call__: Callable[..., Tensor]


class Conv(Chain):
    """Convolution, batch norm and activation: the papers' CBS."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        kernel: int = 1,
        stride: int = 1,
        groups: int = 1,
        activation: Activation = nn.SiLU,
    ) -> None:
        super().__init__(
            nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False),
            nn.BatchNorm2d(outputs),
            activation(),
        )


class Residual(Chain):
    def forward(self, input: Tensor) -> Tensor:
        changed = input
        for layer in self:
            changed = layer(changed)
        return input + changed


class C3(Block):
    """YOLOv5's cross-stage partial block: half of the channels go round the bottlenecks."""

    def __init__(self, inputs: int, outputs: int, depth: int = 1, shortcut: bool = True) -> None:
        super().__init__()
        half, joined = outputs // 2, Residual if shortcut else Chain
        bottlenecks = [joined(Conv(half, half), Conv(half, half, 3)) for _ in range(depth)]
        self.through, self.round = Chain(Conv(inputs, half), *bottlenecks), Conv(inputs, half)
        self.merge = Conv(2 * half, outputs)

    def forward(self, x: Tensor) -> Tensor:
        return self.merge(torch.cat([self.through(x), self.round(x)], 1))


class C2f(Block):
    """YOLOv8's block: the output of every bottleneck goes into the merge."""

    def __init__(self, inputs: int, outputs: int, depth: int = 1, shortcut: bool = True) -> None:
        super().__init__()
        half, joined = outputs // 2, Residual if shortcut else Chain
        self.split = Conv(inputs, 2 * half)
        self.bottlenecks = nn.ModuleList(
            joined(Conv(half, half, 3), Conv(half, half, 3)) for _ in range(depth)
        )
        self.merge = Conv((2 + depth) * half, outputs)

    def forward(self, x: Tensor) -> Tensor:
        parts = list(self.split(x).chunk(2, 1))
        for bottleneck in self.bottlenecks:
            parts.append(bottleneck(parts[-1]))
        return self.merge(torch.cat(parts, 1))


class Sppf(Block):
    """Maxima over 5, 9 and 13 cells, as three poolings in a row."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.narrow, self.merge = Conv(channels, channels // 2), Conv(2 * channels, channels)

    def forward(self, x: Tensor) -> Tensor:
        parts = [self.narrow(x)]
        for _ in range(3):
            parts.append(functional.max_pool2d(parts[-1], 5, 1, 2))
        return self.merge(torch.cat(parts, 1))


class Focus(Chain):
    """Moves each square of four pixels into the channels, so that halving loses nothing."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(nn.PixelUnshuffle(2), Conv(4 * inputs, outputs, 3))


class Stages(nn.ModuleList):
    """A backbone. It gives what its last three stages make, finest first."""

    def forward(self, x: Tensor) -> list[Tensor]:
        maps = [x]
        for stage in self:
            maps.append(stage(maps[-1]))
        return maps[-3:]


class Pan(nn.Module):
    """A feature pyramid from the top down, then path aggregation from the bottom up."""

    def __init__(
        self,
        channels: Sequence[int],
        fuse: Callable[[int, int], nn.Module],
        halve: Callable[[int], nn.Module] = lambda channels: Conv(channels, channels, 3, 2),
        narrowing: bool = True,
    ) -> None:
        """With `narrowing`, as before YOLOv8, a map is narrowed before it is sent down."""
        super().__init__()
        fine, middle, coarse = channels
        top, below = (middle, fine) if narrowing else (coarse, middle)
        self.narrow_top = Conv(coarse, top) if narrowing else Chain()
        self.narrow_below = Conv(middle, below) if narrowing else Chain()
        self.down_middle, self.down_fine = fuse(top + middle, middle), fuse(below + fine, fine)
        self.halve_fine, self.halve_middle = halve(fine), halve(middle)
        self.up_middle, self.up_coarse = fuse(fine + below, middle), fuse(middle + top, coarse)

    def forward(self, maps: Sequence[Tensor]) -> list[Tensor]:
        fine, middle, coarse = maps
        top = self.narrow_top(coarse)
        below = self.narrow_below(self.down_middle(torch.cat([doubled(top), middle], 1)))
        fine = self.down_fine(torch.cat([doubled(below), fine], 1))
        middle = self.up_middle(torch.cat([self.halve_fine(fine), below], 1))
        return [fine, middle, self.up_coarse(torch.cat([self.halve_middle(middle), top], 1))]


def darknet53(inputs: int, width: float, **conv: Any) -> tuple[Stages, list[int]]:
    """The backbone, and the channels of its three maps."""
    channels = widths(width, 32, 64, 128, 256, 512, 1024)
    stages = Stages([Conv(inputs, channels[0], 3, **conv)])
    for before, after, depth in zip(channels, channels[1:], (1, 2, 8, 8, 4), strict=False):
        residuals = [
            Residual(Conv(after, before, **conv), Conv(before, after, 3, **conv))
            for _ in range(depth)
        ]
        stages.append(Chain(Conv(before, after, 3, 2, **conv), *map(_quiet, residuals)))
    return stages, channels[-3:]


def _quiet(residual: Residual) -> Residual:
    """Starts near the identity, without which 23 in a row learn little in a few hundred steps."""
    *_, last = (layer for layer in residual.modules() if isinstance(layer, nn.BatchNorm2d))
    nn.init.constant_(last.weight, 0.2)
    return residual


def doubled(x: Tensor) -> Tensor:
    return functional.interpolate(x, scale_factor=2.0)


def widths(width: float, *channels: int) -> list[int]:
    """In multiples of 8, which vector units want and every block can divide."""
    return [max(8, round(width * count / 8) * 8) for count in channels]
