"""The ways in which papers 000, 001 and 004 weigh channels and places."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from floorwatch_training.papers.blocks import Block, Chain, Conv, Residual

MIN_HIDDEN = 8


class ChannelWeights(Block):
    """A weight for each channel, from its mean and its maximum over the picture."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.mlp = _squeezing(channels)

    def forward(self, x: Tensor) -> Tensor:
        return (self.mlp(x.mean((2, 3), True)) + self.mlp(x.amax((2, 3), True))).sigmoid()


class Cbam(Block):
    """Weighs the channels, then the places. Paper 000, equations 5 to 9."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.channel_weights = ChannelWeights(channels)
        self.place_weights = Chain(nn.Conv2d(2, 1, 7, padding=3), nn.Sigmoid())

    def forward(self, x: Tensor) -> Tensor:
        x = x * self.channel_weights(x)
        return x * self.place_weights(torch.cat([x.mean(1, True), x.amax(1, True)], 1))


class CoordinateAttention(Block):
    """Weighs each channel's rows and columns. Paper 000, equations 3 and 4."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        hidden = max(MIN_HIDDEN, channels // 32)
        self.shared = Conv(channels, hidden, activation=nn.ReLU)
        self.rows, self.columns = (
            Chain(nn.Conv2d(hidden, channels, 1), nn.Sigmoid()) for _ in range(2)
        )

    def forward(self, x: Tensor) -> Tensor:
        strip = self.shared(torch.cat([x.mean(3, True), x.mean(2, True).transpose(2, 3)], 2))
        rows, columns = strip[:, :, : x.shape[2]], strip[:, :, x.shape[2] :]
        return x * self.rows(rows) * self.columns(columns).transpose(2, 3)


class Cafm(Block):
    """Adds to a map what a convolution sees nearby, and what attention across channels sees."""

    def __init__(self, channels: int, heads: int = 4) -> None:
        super().__init__()
        tripled = 3 * channels
        self.local = Chain(Conv(channels, channels), Conv(channels, channels, 3, groups=heads))
        self.qkv = Chain(
            nn.Conv2d(channels, tripled, 1, bias=False),
            nn.Conv2d(tripled, tripled, 3, padding=1, groups=tripled, bias=False),
        )
        self.sharpness = nn.Parameter(torch.ones(heads, 1, 1))
        self.out = Chain(nn.Conv2d(channels, channels, 1, bias=False))

    def forward(self, x: Tensor) -> Tensor:
        query, key, value = (
            part.reshape(x.shape[0], len(self.sharpness), -1, x.shape[2] * x.shape[3])
            for part in self.qkv(x).chunk(3, 1)
        )
        query, key = functional.normalize(query, dim=3), functional.normalize(key, dim=3)
        likeness = query @ key.transpose(2, 3)
        mixed = (likeness * self.sharpness).softmax(-1) @ value
        return x + self.local(x) + self.out(mixed.reshape(x.shape))


class Seam(Block):
    """Raises each channel by between 1 and e, so that what is partly hidden is never muted."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.mix = Chain(
            Residual(Conv(channels, channels, 3, groups=channels, activation=nn.GELU)),
            Conv(channels, channels, activation=nn.GELU),
        )
        self.mlp = _squeezing(channels)

    def forward(self, x: Tensor) -> Tensor:
        return x * self.mlp(self.mix(x).mean((2, 3), True)).sigmoid().exp()


def _squeezing(channels: int) -> Chain:
    hidden = max(MIN_HIDDEN, channels // 16)
    return Chain(nn.Conv2d(channels, hidden, 1), nn.ReLU(), nn.Conv2d(hidden, channels, 1))
