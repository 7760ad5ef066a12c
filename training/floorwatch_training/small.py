"""The default student: plain convolutions, which run best in 8 bits, and one fine feature map."""

from torch import Tensor, nn
from torch.nn import functional

from floorwatch_training.head import convolution


class Small(nn.Module):
    strides = (8,)

    def __init__(self, in_channels: int, width: float) -> None:
        super().__init__()
        stem, fine, middle, coarse = (
            max(8, round(each * width / 8) * 8) for each in (16, 32, 48, 64)
        )
        self.channels = (fine,)
        self.fine = nn.Sequential(
            convolution(in_channels, stem, kernel=4, stride=4),
            convolution(stem, fine, stride=2),
            convolution(fine, fine),
        )
        self.middle = nn.Sequential(
            convolution(fine, middle, stride=2), convolution(middle, middle)
        )
        self.coarse = nn.Sequential(
            convolution(middle, coarse, stride=2),
            convolution(coarse, coarse),
            convolution(coarse, middle, kernel=1),
        )
        self.down = nn.Sequential(convolution(middle, middle), convolution(middle, fine, kernel=1))
        self.out = convolution(fine, fine)

    def forward(self, planes: Tensor) -> list[Tensor]:
        fine = self.fine(planes)
        middle = self.middle(fine)
        middle = self.down(middle + functional.interpolate(self.coarse(middle), scale_factor=2))
        return [self.out(fine + functional.interpolate(middle, scale_factor=2))]
