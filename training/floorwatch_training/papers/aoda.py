"""MD-AODA, of paper 004: YOLOv5s with CAFM before its SPPF, and SEAM before its head."""

from functools import partial

from torch import Tensor, nn

from floorwatch_training.papers.attention import Cafm, Seam
from floorwatch_training.papers.blocks import C3, Chain, Conv, Focus, Pan, Sppf, Stages, widths


class MdAoda(nn.Module):
    strides = (8, 16, 32)

    def __init__(self, inputs: int, width: float) -> None:
        super().__init__()
        channels = widths(width, 32, 64, 128, 256, 512)
        stages = [
            Chain(Conv(before, after, 3, 2), C3(after, after, depth))
            for before, after, depth in zip(channels, channels[1:], (1, 2, 3, 1), strict=False)
        ]
        stages[-1].append(Cafm(channels[-1])).append(Sppf(channels[-1]))
        self.channels = channels[-3:]
        self.backbone = Stages([Focus(inputs, channels[0]), *stages])
        self.neck = Pan(self.channels, partial(C3, shortcut=False))
        self.seams = nn.ModuleList(Seam(count) for count in self.channels)

    def forward(self, x: Tensor) -> list[Tensor]:
        maps = self.neck(self.backbone(x))
        return [seam(level) for seam, level in zip(self.seams, maps, strict=True)]
