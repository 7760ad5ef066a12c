"""What works across frames or time steps: attention, the Siamese predictor and spikes."""

from math import cos, exp, log, pi, sqrt

import pytest
import torch
from pytest import approx
from torch import nn

from floorwatch_training.papers import siamese
from floorwatch_training.papers.cross_frame import CrossFrameAttention, carried_over
from floorwatch_training.papers.pairs import moved_pairs
from floorwatch_training.papers.spiking import Neurons, SpikingYolov3, counting_spikes
from tests.networks.by_hand import cell, flat, grid, sigmoid


def test_heat_follows_what_looks_the_same_and_not_the_place():
    before, now = grid([[2, 0]], [[0, 1]]).flatten(2)[:, None], grid([[0, 2]], [[1, 0]])
    heat = grid([[1, 0]])
    assert flat(carried_over(now, before, heat)) == approx([sigmoid(0 - 1), sigmoid(4 - 0)])


def test_maps_are_raised_by_the_mean_over_the_frames_remembered():
    attention = CrossFrameAttention().requires_grad_(False)
    attention.scales.copy_(torch.tensor([1, 2, 4]))
    memory = torch.tensor([7.0, 8]).reshape(1, 2, 1, 1)
    maps, memory = attention([cell(1), cell(3), cell(5)], cell(1, 0.5), memory)
    assert [level.item() for level in maps] == [1 + 0.75, 3 + 2 * 0.75 * 3, 5 + 4 * 0.75 * 5]
    assert flat(memory) == [3, 7]


def test_correlation_keeps_channels_and_people_apart():
    search = torch.cat([grid([[1, 2, 3]], [[4, 5, 6]]), grid([[1, 0, 0]], [[0, 0, 1]])])
    template = torch.cat([grid([[1, 1]], [[1, -1]]), grid([[2, 3]], [[4, 5]])])
    assert flat(siamese.correlated(search, template)) == [3, 5, -1, -1, 2, 0, 0, 5]


def test_centre_ness():
    ltrb = torch.tensor([[2.0, 5, 2, 5], [1, 6, 4, 2]])
    assert flat(siamese.centreness(ltrb)) == approx([1, sqrt(1 / 4 * 2 / 6)])


def test_the_window_falls_from_the_centre():
    window = siamese.cosine_window(5)
    assert flat(window[2]) == approx([0, 0.5, 1, 0.5, 0], abs=1e-6)
    assert (window[1, 1], window[0, 0]) == approx((0.5 + 0.5 * cos(pi * sqrt(0.5)), 0))


def test_a_change_of_shape_or_size_is_penalised_either_way():
    growth = torch.tensor([[1, 1], [2, 2], [0.5, 0.5], [4, 1]])
    expected = [1, exp(-0.1 * (2 - 1)), exp(-0.1 * (2 - 1)), exp(-0.1 * (4 * 2 - 1))]
    assert flat(siamese.scale_penalty(growth)) == approx(expected)


def test_confidence_blends_what_is_seen_with_the_window():
    blended = siamese.confidence(*map(torch.tensor, (0.8, 0.5, [2.0, 2.0], 0.25)))
    assert blended.item() == approx(0.8 * 0.5 * exp(-0.1) * 0.7 + 0.25 * 0.3)


def test_the_displacement_loss_sums_class_box_and_centre_ness():
    predictor = siamese.Siamese().requires_grad_(False)
    nn.init.zeros_(predictor.branches[0].weight)
    predictor.branches[0].bias.copy_(torch.tensor([1.0, 2, 0, 0, 0, 0]))
    crops = torch.rand(1, 1, 20, 20), torch.rand(1, 1, 52, 52)
    # Only the centre of 81 cells is foreground. It proposes 1 by 1, and the truth is 0.8 by 0.8.
    classes = -(log(sigmoid(1)) + 80 * log(sigmoid(-1))) / 81
    loss = predictor.loss(*crops, torch.tensor([[-0.4, -0.4, 0.4, 0.4]]))
    assert loss.item() == approx(classes + (1 - 0.64) - log(sigmoid(2)))


def test_examples_say_where_the_template_is_in_the_search_area():
    picture = torch.zeros(1, 1, 200, 200)
    picture[..., 70:130, 90:110] = 1
    _, search, xyxy = moved_pairs(picture, [torch.tensor([[90.0, 70, 110, 130]])])
    for area, box in zip(search[:, 0], xyxy * 16 + 26, strict=True):
        rows, columns = torch.where(area > 0.5)
        lit = [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
        assert flat(torch.stack(lit)) == approx(flat(box), abs=0.8)


def test_a_neuron_integrates_fires_and_keeps_the_remainder():
    # From 1.5, by 1.25 a step: 2.75, 4 (fires, leaving 1), 2.25, 3.5 (fires).
    assert [each.item() for each in Neurons(4).spike_train(cell(1.25))] == [0, 1, 0, 1]
    assert Neurons(4).eval()(cell(1.25)).item() == 2 / 4 * 3


@pytest.mark.parametrize("time_steps", [1, 2, 4, 7, 16])
def test_the_closed_form_is_the_spike_train_counted(time_steps):
    neurons, currents = Neurons(time_steps).eval(), 3 * torch.randn(1000, dtype=torch.float64)
    spikes = sum(neurons.spike_train(currents))
    assert flat(neurons(currents)) == approx(flat(spikes * 3 / time_steps))


def test_gradients_pass_through_neurons_that_are_neither_silent_nor_saturated():
    currents = cell(-1, 1.25, 4).requires_grad_()
    Neurons(4)(currents).sum().backward()
    assert flat(currents.grad) == [0, 1, 0]


def test_spikes_are_counted_for_any_number_of_time_steps():
    neurons = Neurons(4).eval()
    with counting_spikes(neurons, 8) as spikes:
        neurons(cell(-1, 1.25, 4))
    assert (spikes.fired, spikes.chances, neurons.time_steps) == (0 + 3 + 8, 24, 4)


def test_spiking_yolov3_has_no_other_activation():
    layers = [type(layer) for layer in SpikingYolov3(3, 1 / 16).modules()]
    assert layers.count(Neurons) == layers.count(nn.Conv2d) == 72 and nn.SiLU not in layers
