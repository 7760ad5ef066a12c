"""The network of paper 003: YOLOX on DarkNet-53, with cross-frame attention and a Siamese twin."""

from functools import partial

from torch import Tensor, nn

from floorwatch_training.papers.blocks import C3, Pan, darknet53
from floorwatch_training.papers.cross_frame import CrossFrameAttention
from floorwatch_training.papers.pairs import moved_pairs
from floorwatch_training.papers.siamese import Siamese

DISPLACEMENT_WEIGHT = 1.0  # The second lambda of equation 13; the first is 1 too.


class YoloxCfa(nn.Module):
    """The last `history` planes of its input are heat maps of earlier tracks, newest first."""

    strides = (8, 16, 32)

    def __init__(self, inputs: int, width: float, history: int) -> None:
        super().__init__()
        self.history, self.picture_planes = history, inputs - history
        self.backbone, self.channels = darknet53(self.picture_planes, width)
        self.neck = Pan(self.channels, partial(C3, shortcut=False))
        self.attention = CrossFrameAttention() if history else None
        self.displacement = Siamese()

    def forward(self, x: Tensor) -> list[Tensor]:
        return self.remembering(x, None)[0]

    def remembering(self, x: Tensor, memory: Tensor | None) -> tuple[list[Tensor], Tensor | None]:
        """The maps, and what to pass as `memory` with the next frame."""
        maps = self.neck(self.backbone(x[:, : self.picture_planes]))
        if self.attention is None:
            return maps, None
        return self.attention.forward(maps, x[:, self.picture_planes :], memory)

    def extra_loss(self, x: Tensor, boxes: list[Tensor]) -> Tensor:
        if not any(map(len, boxes)):
            return x.new_zeros(())
        return DISPLACEMENT_WEIGHT * self.displacement.loss(*moved_pairs(x[:, :3], boxes))
