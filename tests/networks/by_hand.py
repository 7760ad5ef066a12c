"""Blocks with weights simple enough to follow on paper."""

import math

import torch
from torch import nn


def plain(block):
    """Every weight is 1 and every bias 0; batch norm and SiLU or GELU pass values unchanged."""
    for parent in list(block.modules()):
        for name, child in parent.named_children():
            if isinstance(child, nn.BatchNorm2d | nn.SiLU | nn.GELU):
                setattr(parent, name, nn.Identity())
    for name, parameter in block.named_parameters():
        nn.init.constant_(parameter, 0 if "bias" in name else 1)
    return block.eval().requires_grad_(False)


def cell(*channels):
    """A map of one cell."""
    return torch.tensor(channels, dtype=torch.float32).reshape(1, -1, 1, 1)


def grid(*channels):
    return torch.tensor([channels], dtype=torch.float32)


def flat(tensor):
    return tensor.flatten().tolist()


def given_to(layer, block, x):
    """What `layer` receives when the block is run."""
    given = []
    layer.register_forward_pre_hook(lambda _, inputs: given.append(inputs[0]))
    block(x)
    return given[0]


def sigmoid(value):
    return 1 / (1 + math.exp(-value))
