"""Spiking YOLOv3, of paper 002: every activation is an integrate-and-fire neuron."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor, nn

from floorwatch_training.papers.blocks import Block, Chain, Conv, darknet53, doubled

THRESHOLD = 3.0  # In deviations of a batch-normalised current, so that few neurons saturate.


class Neurons(Block):
    """Each adds its current to its potential at every time step, and fires at the threshold.

    A potential starts at half the threshold, and a spike takes the threshold off it. A layer's
    current is the mean of what the layer before sent, so the number of spikes has a closed form.
    That is what runs: the same result as `spike_train`, at the cost of one time step.
    """

    def __init__(self, time_steps: int) -> None:
        super().__init__()
        self.time_steps = time_steps

    def forward(self, current: Tensor) -> Tensor:
        """The rate of firing, times the threshold. Gradients pass as if it were not rounded."""
        smooth = nn.functional.hardtanh(current, 0, THRESHOLD)
        spike = THRESHOLD / self.time_steps
        fired = smooth.detach().div(spike).add_(0.5).floor_().mul_(spike)
        return smooth + (fired - smooth.detach()) if smooth.requires_grad else fired

    def spike_train(self, current: Tensor) -> Iterator[Tensor]:
        """Who fires, at each time step."""
        potential = torch.full_like(current, THRESHOLD / 2)
        for _ in range(self.time_steps):
            potential = potential + current
            yield (fired := potential >= THRESHOLD)
            potential = potential - THRESHOLD * fired


class SpikingYolov3(nn.Module):
    strides = (8, 16, 32)

    def __init__(self, inputs: int, width: float, time_steps: int = 4) -> None:
        super().__init__()
        neurons = partial(Neurons, time_steps)
        conv = partial(Conv, activation=neurons)

        def five(inputs: int, wide: int) -> Chain:
            pairs = [Chain(conv(wide // 2, wide, 3), conv(wide, wide // 2)) for _ in range(2)]
            return Chain(conv(inputs, wide // 2), *pairs)

        self.backbone, self.channels = darknet53(inputs, width, activation=neurons)
        from_above = [*(count // 4 for count in self.channels[1:]), 0]
        self.fuse = nn.ModuleList(
            five(count + more, count) for count, more in zip(self.channels, from_above, strict=True)
        )
        self.narrow = nn.ModuleList(conv(count // 2, count // 4) for count in self.channels[1:])
        self.widen = nn.ModuleList(conv(count // 2, count, 3) for count in self.channels)

    def forward(self, x: Tensor) -> list[Tensor]:
        *finer, coarse = self.backbone(x)
        maps = [self.fuse[-1](coarse)]
        for level in reversed(range(len(finer))):
            above = doubled(self.narrow[level](maps[0]))
            maps.insert(0, self.fuse[level](torch.cat([above, finer[level]], 1)))
        return [widen(level) for widen, level in zip(self.widen, maps, strict=True)]


@dataclass
class Spikes:
    fired: int = 0
    chances: int = 0  # Neurons times time steps.


@contextmanager
def counting_spikes(network: nn.Module, time_steps: int) -> Iterator[Spikes]:
    """Meanwhile the network runs for this many time steps, whatever it was trained for."""
    spikes = Spikes()

    def count(neurons: nn.Module, currents: tuple[Tensor], rates: Tensor) -> None:
        spikes.fired += int((rates * time_steps / THRESHOLD).round().sum(dtype=torch.float64))
        spikes.chances += rates.numel() * time_steps

    trained = {each: each.time_steps for each in network.modules() if isinstance(each, Neurons)}
    hooks = [neurons.register_forward_hook(count) for neurons in trained]
    for neurons in trained:
        neurons.time_steps = time_steps
    try:
        yield spikes
    finally:
        for hook, (neurons, before) in zip(hooks, trained.items(), strict=True):
            hook.remove()
            neurons.time_steps = before
