"""Losses for pairs of boxes, each a row of left, top, right, bottom. One value a pair."""

import math

import torch
from torch import Tensor, nn

TINY = 1e-7


def iou(found: Tensor, true: Tensor) -> Tensor:
    shared = found[:, 2:].minimum(true[:, 2:]) - found[:, :2].maximum(true[:, :2])
    area = shared.clamp(min=0).prod(1)
    return area / (_size(found).prod(1) + _size(true).prod(1) - area + TINY)


def iou_loss(found: Tensor, true: Tensor) -> Tensor:
    """Paper 003, equation 11."""
    return 1 - iou(found, true)


def ciou_loss(found: Tensor, true: Tensor) -> Tensor:
    """Paper 004, equations 5 to 7, with the distances squared."""
    missed = iou_loss(found, true)
    shape = 4 / math.pi**2 * (_slope(true) - _slope(found)) ** 2
    weight = (shape / (missed + shape + TINY)).detach()
    return missed + _offset(found, true) / _hull(found, true).square().sum(1) + weight * shape


def focal_eiou_loss(found: Tensor, true: Tensor, gamma: float = 0.5) -> Tensor:
    """Paper 000, equations 12 and 13."""
    overlap, hull = iou(found, true), _hull(found, true).square()
    sides = ((_size(found) - _size(true)).square() / hull).sum(1)
    return overlap.detach() ** gamma * (1 - overlap + _offset(found, true) / hull.sum(1) + sides)


class WiseIou(nn.Module):
    """WIoU v3 of paper 001, equation 1: boxes of ordinary quality teach the most."""

    ALPHA, DELTA = 1.8, 3
    MOMENTUM = 0.05  # Lessons last hundreds of steps, so the mean has to follow quickly.
    usual: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("usual", torch.tensor(1.0))

    def forward(self, found: Tensor, true: Tensor) -> Tensor:
        missed = iou_loss(found, true)
        distance = _offset(found, true) / _hull(found, true).square().sum(1).detach()
        outlier = missed.detach() / self.usual
        gain = outlier / (self.DELTA * self.ALPHA ** (outlier - self.DELTA))
        if self.training and len(missed):
            self.usual.lerp_(missed.detach().mean(), self.MOMENTUM)
        loss: Tensor = gain * distance.exp() * missed
        return loss


def _size(xyxy: Tensor) -> Tensor:
    return xyxy[:, 2:] - xyxy[:, :2]


def _slope(xyxy: Tensor) -> Tensor:
    return torch.atan2(*_size(xyxy).unbind(1))


def _hull(found: Tensor, true: Tensor) -> Tensor:
    """The size of the smallest box round both."""
    return found[:, 2:].maximum(true[:, 2:]) - found[:, :2].minimum(true[:, :2]) + TINY


def _offset(found: Tensor, true: Tensor) -> Tensor:
    """The squared distance between the centres."""
    apart = found - true
    return ((apart[:, :2] + apart[:, 2:]) / 2).square().sum(1)
