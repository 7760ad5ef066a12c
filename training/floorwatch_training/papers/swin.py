"""The Swin stage of paper 000: self-attention in windows, then in shifted windows."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from floorwatch_training.papers.blocks import Block, Chain, Conv

HEAD_CHANNELS = 32
BARRED = -100.0


class WindowAttention(Block):
    """On maps with their channels last.

    Windows are shifted by padding the top and left, and padding is never attended to. That gives
    the same windows as rolling the map and masking, at any size.
    """

    def __init__(self, channels: int, window: int, shift: int) -> None:
        super().__init__()
        self.window, self.shift = window, shift
        self.heads = max(1, channels // HEAD_CHANNELS)
        while channels % self.heads:
            self.heads -= 1
        self.qkv, self.out = nn.Linear(channels, 3 * channels), nn.Linear(channels, channels)
        self.bias_by_offset = nn.Parameter(torch.zeros(self.heads, (2 * window - 1) ** 2))

    def forward(self, x: Tensor) -> Tensor:
        height, width = map(int, x.shape[1:3])
        windows = self._windows(self.qkv(x))
        query, key, value = (
            torch.unflatten(part, 3, (self.heads, -1)).transpose(-2, -3)
            for part in windows.chunk(3, -1)
        )
        padding = 1 - self._windows(torch.ones_like(x[:1, ..., :1])).transpose(-1, -2)[..., None, :]
        scores = query @ key.transpose(-1, -2) / int(key.shape[-1]) ** 0.5
        mixed = (scores + self._bias() + BARRED * padding).softmax(-1) @ value
        rows = -(-(height + self.shift) // self.window)
        mixed = mixed.transpose(-2, -3).reshape(
            x.shape[0], rows, -1, self.window, self.window, x.shape[-1]
        )
        whole = mixed.transpose(2, 3).flatten(3, 4).flatten(1, 2)
        out: Tensor = self.out(whole[:, self.shift :, self.shift :][:, :height, :width])
        return out

    def _windows(self, x: Tensor) -> Tensor:
        """As batch, window, cell, channel."""
        side, shift = self.window, self.shift
        below, right = (-(int(length) + shift) % side for length in x.shape[1:3])
        x = functional.pad(x, (0, 0, shift, right, shift, below))
        batch, height, width, channels = x.shape
        x = x.reshape(batch, height // side, side, width // side, side, channels)
        return x.transpose(2, 3).reshape(batch, -1, side * side, channels)

    def _bias(self) -> Tensor:
        span, cell = 2 * self.window - 1, torch.arange(self.window**2)
        place = cell // self.window * span + cell % self.window
        return self.bias_by_offset[:, place[:, None] - place + span**2 // 2]


class SwinBlock(Block):
    def __init__(self, channels: int, window: int, shift: int) -> None:
        super().__init__()
        self.attend = Chain(nn.LayerNorm(channels), WindowAttention(channels, window, shift))
        self.mlp = Chain(
            nn.LayerNorm(channels),
            nn.Linear(channels, 4 * channels),
            nn.GELU(),
            nn.Linear(4 * channels, channels),
        )

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.attend(x)
        return x + self.mlp(x)


class SwinStage(Block):
    """In place of a C2f. As there, half of the channels go round."""

    def __init__(self, channels: int, window: int = 4, pairs: int = 1) -> None:
        super().__init__()
        half = channels // 2
        self.split, self.merge = Conv(channels, channels), Conv(channels, channels)
        self.blocks = Chain(*(SwinBlock(half, window, by) for by in (0, window // 2) * pairs))

    def forward(self, x: Tensor) -> Tensor:
        through, around = self.split(x).chunk(2, 1)
        through = self.blocks(through.permute(0, 2, 3, 1)).permute(0, 3, 1, 2)
        return self.merge(torch.cat([through, around], 1))
