"""Each loss on one pair of boxes, worked by hand.

Found is 2 by 2 and true is 4 by 2. They share 1 of 11, their hull is 5 by 3, and their centres are
(1, 1) and (3, 2): 5 apart when squared, against the hull's squared diagonal of 34.
"""

from math import atan, exp, pi

import pytest
import torch
from pytest import approx

from floorwatch_training.papers.box_losses import WiseIou, ciou_loss, focal_eiou_loss, iou_loss

FOUND, TRUE = torch.tensor([[0.0, 0, 2, 2]]), torch.tensor([[1.0, 1, 5, 3]])


def test_iou():
    assert iou_loss(FOUND, TRUE).item() == approx(10 / 11)


def test_ciou_adds_the_distance_and_the_difference_of_shape():
    v = 4 / pi**2 * (atan(2) - atan(1)) ** 2
    assert ciou_loss(FOUND, TRUE).item() == approx(10 / 11 + 5 / 34 + v / (10 / 11 + v) * v)


def test_focal_eiou_adds_each_side_and_is_weighed_by_the_overlap():
    eiou = 10 / 11 + 5 / 34 + 2**2 / 5**2 + 0 / 3**2
    assert focal_eiou_loss(FOUND, TRUE).item() == approx((1 / 11) ** 0.5 * eiou)


def test_wise_iou_weighs_a_box_by_how_unusual_it_is():
    loss, first_version = WiseIou(), exp(5 / 34) * 10 / 11
    for usual in 1, 0.95 + 0.05 * 10 / 11:
        beta = 10 / 11 / usual
        assert loss(FOUND, TRUE).item() == approx(beta / (3 * 1.8 ** (beta - 3)) * first_version)


def test_wise_iou_learns_most_from_ordinary_boxes():
    loss = WiseIou().eval()
    gains = []
    for beta in 0.2, 1.7, 8:
        loss.usual.fill_(10 / 11 / beta)
        gains.append(loss(FOUND, TRUE).item())
    assert gains[0] < gains[1] > gains[2]


@pytest.mark.parametrize("loss", [iou_loss, ciou_loss, focal_eiou_loss, WiseIou()])
def test_a_perfect_box_costs_nothing_and_odd_ones_leave_the_gradient_finite(loss):
    found = torch.tensor([[1.0, 1, 5, 3], [9, 9, 12, 12], [2, 2, 2.001, 2.001]], requires_grad=True)
    losses = loss(found, TRUE.expand(3, 4))
    losses.sum().backward()
    assert losses[0].item() == approx(0, abs=1e-6) and found.grad.isfinite().all()
    assert loss(found[:0], TRUE[:0]).shape == (0,)
