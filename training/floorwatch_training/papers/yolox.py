"""The network of paper 003: YOLOX on DarkNet-53, with cross-frame attention and a Siamese twin."""

from functools import partial

from torch import Tensor, nn

from floorwatch_training.papers.blocks import C3, Chain, Pan, darknet53
from floorwatch_training.papers.cross_frame import CrossFrameAttention
from floorwatch_training.papers.pairs import moved_pairs
from floorwatch_training.papers.siamese import Siamese

DISPLACEMENT_WEIGHT = 1.0  # The second lambda of equation 13; the first is 1 too.


class Yolox(nn.Module):
    strides = (8, 16, 32)

    def __init__(self, inputs: int, width: float) -> None:
        super().__init__()
        backbone, self.channels = darknet53(inputs, width)
        self.pyramid = Chain(backbone, Pan(self.channels, partial(C3, shortcut=False)))
        self.displacement = Siamese()

    def forward(self, x: Tensor) -> list[Tensor]:
        return list(self.pyramid(x))

    def extra_loss(self, x: Tensor, boxes: list[Tensor]) -> Tensor:
        """With the head's loss, this makes the joint loss."""
        if not any(map(len, boxes)):
            return x.new_zeros(())
        grey = x[:, :3].mean(1, keepdim=True)
        return DISPLACEMENT_WEIGHT * self.displacement.loss(*moved_pairs(grey, boxes))


class YoloxCfa(Yolox):
    """The last `history` planes of its input are heat maps of earlier tracks, newest first."""

    def __init__(self, inputs: int, width: float, history: int) -> None:
        super().__init__(inputs - history, width)
        self.history, self.attention = history, CrossFrameAttention()

    def forward(self, x: Tensor) -> list[Tensor]:
        return self.remembering(x, None)[0]

    def remembering(self, x: Tensor, memory: Tensor | None) -> tuple[list[Tensor], Tensor]:
        """The maps, and what to pass as `memory` with the next frame."""
        maps = super().forward(x[:, : -self.history])
        return self.attention.forward(maps, x[:, -self.history :], memory)

    def blank_memory(self, x: Tensor) -> Tensor:
        level = self.attention.LEVEL
        cells = x[0, 0].numel() // self.strides[level] ** 2
        return x.new_zeros(len(x), self.history, self.channels[level], cells)
