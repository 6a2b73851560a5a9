"""The silhouette and instance heads, which read the backbone's patch features. `training/` trains them."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from segue.analysis.backbone import TAPPED_LAYERS, WIDTH

TAG_SIZE = 8
TAGS_PER_PATCH = 3
SAME_PERSON_DISTANCE = 2.0
_CHANNELS = 192
_DETAIL_CHANNELS = 8
_DETAIL_PER_PATCH = 7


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
        mixed = functional.scaled_dot_product_attention(*parts.permute(2, 0, 3, 1, 4))
        grid = grid + self.attention_out(mixed.transpose(1, 2).flatten(2)).view_as(grid)
        return grid + self.feed(grid)


class PeopleHeads(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Linear(WIDTH * len(TAPPED_LAYERS), _CHANNELS)
        self.place = nn.Linear(2, _CHANNELS)
        self.trunk = nn.Sequential(_Mixer(), _Mixer(), _Mixer(), nn.LayerNorm(_CHANNELS))
        self.tags = nn.Linear(_CHANNELS, TAG_SIZE * TAGS_PER_PATCH**2)
        self.detail = nn.Linear(_CHANNELS, _DETAIL_CHANNELS * _DETAIL_PER_PATCH**2)
        self.edges = nn.Conv2d(3, _DETAIL_CHANNELS, 4, stride=2, padding=1)
        self.outline = nn.Sequential(
            nn.Conv2d(2 * _DETAIL_CHANNELS, 16, 3, padding=1), nn.ReLU(), nn.Conv2d(16, 1, 3, padding=1)
        )

    def forward(self, features: Tensor, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """Person logits at half the pixels' size, and a coarser field of tags.

        Two places belong to one person when their tags lie within `SAME_PERSON_DISTANCE`.
        """
        axes = (torch.linspace(-1, 1, count, device=features.device) for count in features.shape[1:3])
        places = torch.stack(torch.meshgrid(*axes, indexing="ij"), dim=2).to(features.dtype)
        grid = self.trunk(self.project(features) + self.place(places))
        detail = _unfold_patches(self.detail(grid), _DETAIL_PER_PATCH)
        logits = detail[:, :1] + self.outline(torch.cat([detail, self.edges(pixels).relu()], dim=1))
        tags = _unfold_patches(self.tags(grid), TAGS_PER_PATCH)
        return logits.float(), tags.float()


def _unfold_patches(grid: Tensor, side: int) -> Tensor:
    """Spread each patch's channels over a square of `side` cells, keeping channels last in memory."""
    batch, rows, columns, _ = grid.shape
    cells = grid.view(batch, rows, columns, side, side, -1).transpose(2, 3)
    return cells.reshape(batch, rows * side, columns * side, -1).permute(0, 3, 1, 2)
