"""Each block against its formula. With weights of 1, a convolution sums what it covers."""

from math import exp

import torch
from pytest import approx
from torch import nn

from floorwatch_training.papers.attention import Cafm, Cbam, CoordinateAttention, Seam
from floorwatch_training.papers.blocks import C3, C2f, Conv, Focus, Pan, Sppf, darknet53
from floorwatch_training.papers.lpcf import ADown, Csppc, FpcF, LHsfpn, PartialConv, SEmcp
from floorwatch_training.papers.sgcf import GhostConv, GsConv
from floorwatch_training.papers.swin import SwinBlock, SwinStage, WindowAttention
from tests.networks.by_hand import cell, flat, given_to, grid, plain, sigmoid


def test_a_convolution_ends_in_silu():
    conv = Conv(1, 1).eval()
    nn.init.constant_(conv[0].weight, 2)
    assert flat(conv(cell(-1))) == approx([-2 * sigmoid(-2)], rel=1e-4)


def test_focus_moves_four_pixels_into_four_channels():
    focus = plain(Focus(1, 1))
    assert given_to(focus[1], focus, grid([[1, 2], [3, 4]])).equal(cell(1, 2, 3, 4))


def test_c3_merges_a_bottleneck_with_a_way_round():
    assert flat(plain(C3(2, 2))(cell(1, 2))) == [(3 + 3) + 3] * 2
    assert flat(plain(C3(2, 2, shortcut=False))(cell(1, 2))) == [3 + 3] * 2


def test_c2f_merges_both_halves_and_every_bottleneck():
    assert flat(plain(C2f(2, 2, depth=2))(cell(1, 2))) == [3 + 3 + 6 + 12] * 2


def test_sppf_takes_maxima_over_5_9_and_13_cells():
    spike = grid([[1] + [0] * 7], [[0] * 8])
    assert flat(plain(Sppf(2))(spike)[0, 0]) == [4, 3, 3, 2, 2, 1, 1, 0]


def test_pan_sums_from_the_top_down_and_then_from_the_bottom_up():
    pan = plain(Pan([1, 1, 1], Conv, lambda _: nn.MaxPool2d(2)))
    maps = [
        torch.full((1, 1, side, side), value) for side, value in [(4, 1.0), (2, 10.0), (1, 1e2)]
    ]
    assert [level.mean().item() for level in pan(maps)] == [111, 111 + 110, 221 + 100]


def test_darknet_53_has_its_52_convolutions_and_40_6_million_parameters():
    with torch.device("meta"):
        backbone, channels = darknet53(3, 1)
    assert sum(isinstance(layer, nn.Conv2d) for layer in backbone.modules()) == 52
    assert sum(each.numel() for each in backbone.parameters()) == 40_584_928
    assert channels == [256, 512, 1024]


def test_a_partial_convolution_leaves_the_other_channels_alone():
    assert flat(plain(PartialConv(8, 4))(cell(*range(1, 9)))) == [3, 3, 3, 4, 5, 6, 7, 8]


def test_fpc_f_merges_three_branches():
    first = 8  # Its partial convolution has one channel, which it leaves at 8.
    faster = first + 16 * (8 * first)
    assert flat(plain(FpcF(8))(cell(*[1] * 8))) == [8 * (1 + first + faster)] * 8


def test_s_emcp_pools_in_both_orders():
    block = plain(SEmcp(4))
    mean = 100 / 25  # Of a window with one cell in it.
    second, third = 2 * mean + 2 * mean, 2 * 100 + 2 * mean
    merged = given_to(block.merge, block, cell(10, 20, 30, 40))
    assert flat(merged) == approx([100, 100, second, second, third])


def test_adown_convolves_one_half_of_a_smoothed_map_and_pools_the_other():
    x = grid([[0, 4, 8], [4, 8, 12], [8, 12, 16]], [[0, 0, 0], [0, 4, 0], [0, 0, 8]])
    assert flat(plain(ADown(2))(x)) == [4 + 8 + 8 + 12, max(1, 1, 1, 3)]


def test_csppc_convolves_a_quarter_of_one_half_twice():
    block = plain(Csppc(16))
    assert flat(given_to(block.merge, block, cell(*[1] * 16))) == [64] * 2 + [16] * 14


def test_in_l_hsfpn_the_coarser_map_screens_the_finer():
    neck = plain(LHsfpn([1, 1], 2))
    fine, coarse = (value * sigmoid(8 * value + 8 * value) for value in (0.02, 0.01))
    high = 2 * coarse
    screen = sigmoid(2 * 8 * (2 * high))  # Mean and maximum; 8 hidden units; two channels.
    fused = given_to(neck.fuse[0], neck, [torch.full((1, 1, 2, 2), 0.02), cell(0.01)])
    assert flat(fused) == approx([fine * screen + high] * 8)


def test_ghosts_are_depthwise_and_gsconv_shuffles_them_in():
    for kind, expected in (GhostConv, [3, 3, 6, 9]), (GsConv, [3, 6, 3, 9]):
        block = plain(kind(2, 4))
        block.ghost[0].weight *= torch.tensor([2, 3]).reshape(2, 1, 1, 1)
        assert flat(block(cell(1, 2))) == expected


def test_coordinate_attention_weighs_each_cell_by_its_row_and_its_column():
    x, rows, columns = [[0.0, 0.1], [0.2, 0.5]], [0.05, 0.35], [0.1, 0.3]
    expected = [
        x[r][c] * sigmoid(8 * rows[r]) * sigmoid(8 * columns[c]) for r in (0, 1) for c in (0, 1)
    ]
    assert flat(plain(CoordinateAttention(1))(grid(x))) == approx(expected)


def test_cbam_weighs_channels_and_then_places():
    channel = sigmoid(8 * (0.02 + 0.03) + 8 * (0.03 + 0.06))  # The means, then the maxima.
    place = sigmoid(channel * ((0.005 + 0.045) + (0.01 + 0.06)))
    weighed = plain(Cbam(2))(grid([[0.01, 0.03]], [[0, 0.06]]))
    assert flat(weighed) == approx([channel * place * each for each in (0.01, 0.03, 0, 0.06)])


def test_cafm_adds_a_local_branch_and_attention_between_channels():
    block = plain(Cafm(2, heads=1))
    block.qkv[0].weight.copy_(torch.eye(2).repeat(3, 1)[..., None, None])
    block.out[0].weight.copy_(torch.eye(2)[..., None, None])
    same, other = sigmoid(2), sigmoid(-2)  # The softmax of cosines of 1 and -1.
    local = 2 * (3 - 1)
    expected = [3 + local + 3 * same - other, -1 + local + 3 * other - same]
    assert flat(block(cell(3, -1))) == approx(expected)


def test_seam_raises_channels_by_e_to_a_sigmoid():
    mixed = 2 * 0.01 + 2 * 0.02
    gain = exp(sigmoid(8 * 2 * mixed))
    assert flat(plain(Seam(2))(cell(0.01, 0.02))) == approx([0.01 * gain, 0.02 * gain])


def test_window_attention_is_a_softmax_of_products_plus_a_bias_for_the_offset():
    attention = plain(WindowAttention(1, window=2, shift=0))
    attention.bias_by_offset[0, 3] = 0.5  # For the cell to the right of the one that asks.
    x = torch.tensor([1.0, 2, 7]).reshape(1, 1, 3, 1)
    expected = [1 + sigmoid(1 * 2 + 0.5 - 1 * 1), 1 + sigmoid(2 * 2 - 2 * 1), 7]
    assert flat(attention(x)) == approx(expected)


def test_shifted_windows_join_cells_that_plain_ones_keep_apart():
    x = torch.arange(16.0).reshape(1, 4, 4, 1)
    means = {}
    for shift in 0, 1:
        attention = plain(WindowAttention(1, window=2, shift=shift))
        attention.qkv.weight[0] = 0  # Every cell of a window then counts the same.
        means[shift] = flat(attention(x)[0, 1])
    assert means == {0: [2.5, 2.5, 4.5, 4.5], 1: [(4 + 8) / 2, 7.5, 7.5, (7 + 11) / 2]}


def test_a_swin_block_adds_attention_and_then_a_perceptron_each_after_layer_norm():
    block = plain(SwinBlock(2, window=2, shift=0))
    block.attend[0].bias += 1  # (0, 2) is normalised to (-1, 1), so this gives (0, 2).
    block.mlp[0].bias += 0.5
    attended, perceived = 2 * 2, 8 * 1
    found = block(torch.tensor([0.0, 2]).reshape(1, 1, 1, 2))
    assert flat(found) == approx([attended + perceived, 2 + attended + perceived], rel=1e-4)


def test_a_swin_stage_sees_further_than_one_window():
    x = torch.randn(1, 16, 1, 12, requires_grad=True)
    SwinStage(16, window=4).eval()(x)[..., 3].sum().backward()
    assert flat(x.grad.abs().sum(1) > 0) == [True] * 8 + [False] * 4
