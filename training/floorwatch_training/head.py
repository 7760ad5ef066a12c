"""The one head: a box and a score for each class at every cell of every level, and its loss."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

BoxLoss = Callable[[Tensor, Tensor], Tensor]

USUAL_CELLS = 4  # A box starts out this many cells across.
MAX_CELLS = 8  # A box that is more cells across belongs to a coarser level, if there is one.
FIRST_SCORE = 0.01
CENTRE_SHARE = 0.22  # Cells this near a box's centre, in its widths and heights, learn it.
BOX_WEIGHT = 2.0


def convolution(
    before: int, after: int, kernel: int = 3, stride: int = 1, dilation: int = 1
) -> nn.Sequential:
    padding = dilation * (kernel - 1) // 2 if kernel > stride else 0
    layer = nn.Conv2d(before, after, kernel, stride, padding, dilation, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


class Head(nn.Module):
    """Anchor-free. Boxes and classes each have a branch of `depth` convolutions."""

    def __init__(
        self, channels: Sequence[int], strides: Sequence[int], classes: int, depth: int, width: int
    ) -> None:
        super().__init__()
        self.strides = tuple(strides)
        self.boxes = nn.ModuleList(_branch(each, width, depth, 4, 0) for each in channels)
        first_logit = math.log(FIRST_SCORE / (1 - FIRST_SCORE))
        self.classes = nn.ModuleList(
            _branch(each, width, depth, classes, first_logit) for each in channels
        )

    def forward(self, maps: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        """Boxes in pixels, [pictures, cells, 4], and logits, [pictures, cells, classes]."""
        raw, logits = (
            torch.cat([branch(x).flatten(2) for branch, x in zip(each, maps, strict=True)], 2)
            for each in (self.boxes, self.classes)
        )
        raw, logits, cells = raw.transpose(1, 2), logits.transpose(1, 2), self.cells(maps)
        centre = cells[:, :2] + raw[..., :2] * cells[:, 2:]
        half = raw[..., 2:].clamp(max=5).exp() * (cells[:, 2:] * USUAL_CELLS / 2)
        return torch.cat([centre - half, centre + half], -1), logits

    def cells(self, maps: Sequence[Tensor]) -> Tensor:
        """A row for each cell: the x and y of its centre, and its stride."""
        rows = []
        for level, stride in zip(maps, self.strides, strict=True):
            centres = ((torch.arange(int(side)) + 0.5) * stride for side in level.shape[2:])
            y, x = torch.meshgrid(*centres, indexing="ij")
            rows.append(torch.stack([x, y, torch.full_like(x, stride)], -1).reshape(-1, 3))
        return torch.cat(rows).to(maps[0].device)


def _branch(channels: int, width: int, depth: int, outputs: int, bias: float) -> nn.Sequential:
    widths = [channels, *[width or channels] * depth]
    last = nn.Conv2d(widths[-1], outputs, 1)
    nn.init.normal_(last.weight, std=0.01)
    last.bias = nn.Parameter(torch.full((outputs,), float(bias)))
    return nn.Sequential(*map(convolution, widths[:-1], widths[1:]), last)


@dataclass(frozen=True)
class Targets:
    """Each picture's boxes, padded to one count."""

    xyxy: Tensor
    classes: Tensor  # DOUBTFUL or PADDING where the box is no example of a class.


DOUBTFUL, PADDING = -1, -2


def loss(
    xyxy: Tensor, logits: Tensor, cells: Tensor, targets: Targets, box_loss: BoxLoss
) -> Tensor:
    """The cells at a box's centre learn it, and learn to score how well they do so."""
    distances = _distances(cells, targets.xyxy)
    taught = (targets.classes >= 0)[:, None] & _on_their_level(cells, targets.xyxy)
    distance, nearest = distances.masked_fill(~taught, math.inf).min(-1)
    picture, cell = positive = torch.where(distance < 1)
    box = nearest[positive]
    found, true = xyxy[positive], targets.xyxy[picture, box]
    centrality = 1 - 0.4 * distance[positive]
    wanted = torch.zeros_like(logits)
    quality = _overlaps(found.detach(), true)[0].clamp(min=0.2)
    wanted[picture, cell, targets.classes[picture, box]] = quality * centrality
    excused = ((distances < 4) & (targets.classes == DOUBTFUL)[:, None]).any(-1) & (distance >= 1)
    errors = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none")
    errors = errors * (logits.sigmoid() - wanted).square() * ~excused[..., None]
    misplaced = (box_loss(found, true) * centrality).sum() if len(found) else xyxy.sum() * 0
    return (2 * errors.sum() + BOX_WEIGHT * misplaced) / centrality.sum().clamp(min=len(xyxy))


class GeneralisedIou(nn.Module):
    def forward(self, found: Tensor, true: Tensor) -> Tensor:
        overlap, union = _overlaps(found, true)
        hull = (found[:, 2:].maximum(true[:, 2:]) - found[:, :2].minimum(true[:, :2])).prod(1)
        return 2 - overlap - union / hull


def _overlaps(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    """Of each pair of rows: the intersection over the union, and the union."""
    shared = (a[:, 2:].minimum(b[:, 2:]) - a[:, :2].maximum(b[:, :2])).clamp(min=0).prod(1)
    union = (a[:, 2:] - a[:, :2]).prod(1) + (b[:, 2:] - b[:, :2]).prod(1) - shared
    return shared / union, union


def _distances(cells: Tensor, xyxy: Tensor) -> Tensor:
    """[pictures, cells, boxes]: below 1 where the cell is at the box's centre."""
    left, top, right, bottom = xyxy[:, None].unbind(-1)
    x, y, stride = cells[:, None].unbind(-1)
    across, down = (
        (at - (low + high) / 2) / (CENTRE_SHARE * (high - low)).maximum(0.75 * stride)
        for at, low, high in ((x, left, right), (y, top, bottom))
    )
    return across.square() + down.square()


def _on_their_level(cells: Tensor, xyxy: Tensor) -> Tensor:
    strides = torch.unique(cells[:, 2])
    size = (xyxy[..., 2:] - xyxy[..., :2]).prod(-1).sqrt()
    level = torch.bucketize(size, MAX_CELLS * strides).clamp(max=len(strides) - 1)
    return cells[:, 2:].eq(strides[level][:, None])
