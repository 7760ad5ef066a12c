"""Muon for the weights of layers and AdamW for the rest, since training time is short."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

MOMENTUM = 0.9
WEIGHT_DECAY = 0.03
NEWTON_SCHULZ = 3.4445, -4.775, 2.0315
MIN_OUTPUTS = 8  # Fewer, as in the head's last layers, and there is little to even out.


def optimisers(network: nn.Module) -> list[torch.optim.Optimizer]:
    def is_layer(weight: Tensor) -> bool:
        return weight.ndim > 1 and len(weight) >= MIN_OUTPUTS

    rest = [each for each in network.parameters() if not is_layer(each)]
    return [
        Muon(filter(is_layer, network.parameters())),
        torch.optim.AdamW(rest, betas=(MOMENTUM, 0.99), weight_decay=0, fused=True),
    ]


class Muon(torch.optim.Optimizer):
    """Steps equally far in every direction of a layer's gradient.

    torch's own takes no convolutions, and works in bfloat16, which most processors lack.
    """

    def __init__(self, weights: Iterable[Tensor]) -> None:
        super().__init__(weights, {"lr": 0.0})

    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        with torch.no_grad():
            for weight in (each for each in group["params"] if each.grad is not None):
                speed = self.state[weight].setdefault("speed", torch.zeros_like(weight))
                speed.lerp_(weight.grad, 1 - MOMENTUM)
                update = _orthogonal(weight.grad.lerp(speed, MOMENTUM).flatten(1))
                as_adam = 0.2 * max(update.shape) ** 0.5
                weight.mul_(1 - group["lr"] * WEIGHT_DECAY)
                weight.sub_(update.reshape(weight.shape), alpha=group["lr"] * as_adam)


def _orthogonal(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    a, b, c = NEWTON_SCHULZ
    x: Tensor = matrix / (torch.linalg.norm(matrix) + 1e-7)
    for _ in range(4):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x
