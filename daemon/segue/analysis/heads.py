"""The silhouette and instance heads, which read the backbone's patch features. `training/` trains them."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from segue.analysis.backbone import TAPPED_LAYERS, WIDTH, attend

TAG_SIZE = 8
SAME_PERSON_DISTANCE = 2.0
_CHANNELS = 192
_DETAIL_CHANNELS = 32
_CELLS_PER_PATCH = 4
_TAGS_PER_PATCH = 3


class _Mixer(nn.Module):
    """Neighbouring patches settle an outline; distant ones settle whose arm this is."""

    def __init__(self) -> None:
        super().__init__()
        self.local = nn.Conv2d(_CHANNELS, _CHANNELS, 3, padding=1, groups=_CHANNELS)
        self.attention_norm = nn.LayerNorm(_CHANNELS)
        self.attention_in = nn.Linear(_CHANNELS, 3 * 96)
        self.attention_out = nn.Linear(96, _CHANNELS)
        self.feed = nn.Sequential(
            nn.LayerNorm(_CHANNELS), nn.Linear(_CHANNELS, 2 * _CHANNELS), nn.GELU(), nn.Linear(2 * _CHANNELS, _CHANNELS)
        )

    def forward(self, grid: Tensor) -> Tensor:
        grid = grid + self.local(grid.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        parts = self.attention_in(self.attention_norm(grid)).flatten(1, 2).unflatten(2, (3, 2, -1))
        mixed = attend(*parts.permute(2, 0, 3, 1, 4))
        grid = grid + self.attention_out(mixed.transpose(1, 2).flatten(2)).view_as(grid)
        return grid + self.feed(grid)


class PeopleHeads(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Linear(WIDTH * len(TAPPED_LAYERS), _CHANNELS)
        self.place = nn.Linear(2, _CHANNELS)
        self.trunk = nn.Sequential(_Mixer(), _Mixer(), _Mixer(), nn.LayerNorm(_CHANNELS))
        self.tags = nn.Linear(_CHANNELS, TAG_SIZE * _TAGS_PER_PATCH**2)
        self.detail = nn.Linear(_CHANNELS, _DETAIL_CHANNELS * _CELLS_PER_PATCH**2)
        self.edges = nn.Sequential(nn.Conv2d(3, 16, 4, stride=2, padding=1), nn.ReLU(), _convolution(16, 1))
        self.refine = nn.ModuleList(
            nn.Sequential(nn.ReLU(), _convolution(_DETAIL_CHANNELS, reach)) for reach in (1, 2, 1)
        )
        self.masks = nn.Conv2d(_DETAIL_CHANNELS, 2, 1)

    def forward(self, features: Tensor, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """Logits for a person and for a person's head, and a coarser field of tags.

        Two places belong to one person when their tags lie within `SAME_PERSON_DISTANCE`.
        """
        rows, columns = features.shape[1:3]
        axes = (torch.linspace(-1, 1, count, device=features.device) for count in (rows, columns))
        places = torch.stack(torch.meshgrid(*axes, indexing="ij"), dim=2).to(features.dtype)
        grid = self.trunk(self.project(features) + self.place(places))
        size = 2 * _CELLS_PER_PATCH * rows, 2 * _CELLS_PER_PATCH * columns
        small = functional.interpolate(pixels.float(), size, mode="bilinear").to(pixels.dtype)
        detail = _unfold_patches(self.detail(grid), _CELLS_PER_PATCH) + self.edges(small)
        for layer in self.refine:
            detail = detail + layer(detail)
        return self.masks(detail).float(), _unfold_patches(self.tags(grid), _TAGS_PER_PATCH).float()


def _convolution(channels_in: int, reach: int) -> nn.Conv2d:
    return nn.Conv2d(channels_in, _DETAIL_CHANNELS, 3, padding=reach, dilation=reach)


def _unfold_patches(grid: Tensor, side: int) -> Tensor:
    """Spread each patch's channels over a square of `side` cells, keeping channels last in memory."""
    batch, rows, columns, _ = grid.shape
    cells = grid.view(batch, rows, columns, side, side, -1).transpose(2, 3)
    return cells.reshape(batch, rows * side, columns * side, -1).permute(0, 3, 1, 2)
