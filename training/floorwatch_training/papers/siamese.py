"""The Siamese displacement predictor of paper 003: where did this box's content go?"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from floorwatch_detector.learned_displacement import BOX_PX, SEARCH_PX, TEMPLATE_PX
from floorwatch_training.papers.blocks import Chain, Conv
from floorwatch_training.papers.box_losses import iou_loss

STRIDE = 4
CELLS = (SEARCH_PX - TEMPLATE_PX) // STRIDE + 1
WINDOW_SHARE = 0.3  # The paper's lambda. Raise it and fast movers are left behind.
SCALE_STRICTNESS = 0.1  # Its j.


def correlated(search: Tensor, template: Tensor) -> Tensor:
    """Each channel of each template, slid over the same channel of its search area."""
    kernels = template.flatten(0, 1)[:, None]
    found = functional.conv2d(search.flatten(0, 1)[None], kernels, groups=int(kernels.shape[0]))
    return found.reshape(*search.shape[:2], *found.shape[2:])


def centreness(ltrb: Tensor) -> Tensor:
    """Equation 1, from a point's distances to the left, top, right and bottom of its box."""
    before, after = ltrb[..., :2], ltrb[..., 2:]
    return (before.minimum(after) / before.maximum(after)).prod(-1).sqrt()


def cosine_window(cells: int) -> Tensor:
    """Equation 2, turned to be 1 at the centre and 0 from the edge on."""
    across = torch.linspace(-1, 1, cells)
    return 0.5 + 0.5 * (math.pi * torch.hypot(across[:, None], across).clamp(max=1)).cos()


def scale_penalty(growth_wh: Tensor, strictness: float = SCALE_STRICTNESS) -> Tensor:
    """Equation 3, turned to be 1 for a box that kept its shape and size, and less otherwise."""
    across, down = growth_wh.log().unbind(-1)
    change = ((across - down).abs() + (across + down).abs() / 2).exp()
    return (-strictness * (change - 1)).exp()


def confidence(foreground: Tensor, central: Tensor, growth_wh: Tensor, window: Tensor) -> Tensor:
    """Equation 4."""
    seen = foreground * central * scale_penalty(growth_wh)
    return seen * (1 - WINDOW_SHARE) + window * WINDOW_SHARE


class Siamese(nn.Module):
    """Takes grey crops from 0 to 1. Its boxes are in widths and heights of the last box."""

    points: Tensor
    window: Tensor

    def __init__(self, channels: int = 24) -> None:
        super().__init__()
        self.twin = Chain(
            Conv(1, channels // 2, 3, 2),
            Conv(channels // 2, channels, 3, 2),
            Conv(channels, channels, 3, activation=nn.Identity),
        )
        self.mix = Chain(nn.BatchNorm2d(channels), Conv(channels, channels, 3))
        self.branches = Chain(nn.Conv2d(channels, 6, 3, padding=1))  # Class, centre-ness and box.
        across = (torch.arange(CELLS) - CELLS // 2) * STRIDE / BOX_PX
        points = torch.cartesian_prod(across, across).flip(1).repeat(1, 2)
        self.register_buffer("points", points, persistent=False)
        self.register_buffer("window", cosine_window(CELLS).flatten(), persistent=False)

    def forward(self, template: Tensor, search: Tensor) -> Tensor:
        """The likeliest box, measured from the centre of the last."""
        foreground, central, xyxy = self._cells(template, search)
        growth_wh = xyxy[..., 2:] - xyxy[..., :2]
        best = confidence(foreground.sigmoid(), central.sigmoid(), growth_wh, self.window).argmax(1)
        return xyxy.gather(1, best[:, None, None].expand(-1, 1, 4))[:, 0]

    def loss(self, template: Tensor, search: Tensor, true_xyxy: Tensor) -> Tensor:
        """Equation 12. Foreground is the middle of the box: half its width and half its height."""
        foreground, central, xyxy = self._cells(template, search)
        true = true_xyxy[:, None].expand_as(xyxy)
        ltrb = (true - self.points) * _outwards(true)
        inner = (ltrb >= (ltrb[..., :2] + ltrb[..., 2:]).repeat(1, 1, 2) / 4).all(-1)
        entropy = functional.binary_cross_entropy_with_logits
        return (
            entropy(foreground, inner.float())
            + iou_loss(xyxy[inner], true[inner]).mean()
            + entropy(central[inner], centreness(ltrb[inner]))
        )

    def _cells(self, template: Tensor, search: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        response = correlated(self.twin(search), self.twin(template))
        cells = self.branches(self.mix(response)).flatten(2).transpose(1, 2)
        ltrb = cells[..., 2:].sigmoid() * _outwards(cells)
        return cells[..., 0], cells[..., 1], self.points + ltrb


def _outwards(like: Tensor) -> Tensor:
    return like.new_tensor([-1, -1, 1, 1])
