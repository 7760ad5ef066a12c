"""Cross-frame attention, of paper 003: what looks like something tracked lately is raised."""

import torch
from torch import Tensor, nn
from torch.nn import functional


def carried_over(now: Tensor, before: Tensor, heat: Tensor) -> Tensor:
    """Equation 6, averaged over the earlier frames: each cell takes the heat of those like it.

    `now` is batch, channel, row, column. `before` and `heat` are batch, frame, channel, cell and
    batch, frame, row, column. If `before` has one frame, it stands for them all.
    """
    likeness = now.flatten(2).transpose(1, 2)[:, None] @ before
    carried = likeness.softmax(-1) @ heat.flatten(2)[..., None]
    return carried.mean(1).reshape(now[:, :1].shape)


class CrossFrameAttention(nn.Module):
    """Cells are compared on the middle level only: the finest would cost 16 times as much."""

    LEVEL = 1

    def __init__(self, levels: int = 3) -> None:
        super().__init__()
        self.scales = nn.Parameter(torch.ones(levels))

    def forward(
        self, maps: list[Tensor], heat: Tensor, memory: Tensor | None
    ) -> tuple[list[Tensor], Tensor]:
        """Gives the raised maps, and the memory for the next frame.

        Lessons are single pictures, which come with no memory. The picture then stands in for its
        own past, a quarter of it forgotten so that no cell finds an exact copy of itself.
        """
        now = maps[self.LEVEL]
        newest = now.flatten(2)[:, None]
        if memory is None:
            memory = functional.dropout(newest.detach(), 0.25, self.training)
        else:  # Zeros stand for frames before the first.
            memory = memory.where(memory.abs().amax((2, 3), True) > 0, newest)
        heat = functional.max_pool2d(heat, int(heat.shape[-1]) // int(now.shape[-1]))
        weights = carried_over(now, memory, heat)
        raised = [
            level * (1 + self.scales[at] * _fitted(weights, level))  # Equation 7.
            for at, level in enumerate(maps)
        ]
        return raised, torch.cat([newest, memory[:, :-1]], 1)


def _fitted(weights: Tensor, level: Tensor) -> Tensor:
    fitted: Tensor = functional.interpolate(weights, level.shape[2:], mode="bilinear")
    return fitted
