"""A very small network that sees what was laid over a picture, clapperboards and credits."""

from torch import Tensor, nn
from torch.nn import functional

STRIDE = 16


def _layer(inputs: int, outputs: int, stride: int = 1, dilation: int = 1, size: int = 3) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, stride, dilation, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class OverlayNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(_layer(3, 16, 2, size=4), _layer(16, 16, 2))
        self.middle = nn.Sequential(_layer(16, 32, 2), _layer(32, 32))
        self.coarse = _layer(32, 48, 2)
        self.context = nn.ModuleList(_layer(48, 48, dilation=dilation) for dilation in (1, 2, 3))
        self.from_coarse, self.from_middle = nn.Conv2d(48, 32, 1), nn.Conv2d(32, 16, 1)
        self.merge_middle, self.merge_fine = _layer(32, 32), _layer(16, 16)
        self.burn_in = nn.Conv2d(16, 4, 1)
        self.clapperboard, self.credits = nn.Conv2d(48, 1, 1), nn.Conv2d(48, 1, 1)

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """From (batch, height, width, 3) bytes, logits: burn-ins at half size, and the other two at a sixteenth."""
        fine = self.fine(pictures.permute(0, 3, 1, 2).float() / 64 - 1.75)
        middle = self.middle(fine)
        coarse = self.coarse(middle)
        for layer in self.context:
            coarse = coarse + layer(coarse)
        middle = self.merge_middle(middle + functional.interpolate(self.from_coarse(coarse), scale_factor=2))
        fine = self.merge_fine(fine + functional.interpolate(self.from_middle(middle), scale_factor=2))
        burn_ins = functional.pixel_shuffle(self.burn_in(fine), 2)
        return burn_ins[:, 0], self.clapperboard(coarse)[:, 0], self.credits(coarse)[:, 0]
