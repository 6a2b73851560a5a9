"""The heads that read the backbone's patch features. `training/` trains them."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from segue.analysis.backbone import TAPPED_LAYERS, WIDTH, attend
from segue.analysis.pose import LAYOUT_CHANNELS, POINT_COUNT

TAG_SIZE = 8
SAME_PERSON_DISTANCE = 2.0
_CHANNELS = 192
_DETAIL_CHANNELS = 32
_CELLS_PER_PATCH = 4
_TAGS_PER_PATCH = 3
_POINT_CELLS_PER_PATCH = 2


class Fields(NamedTuple):
    """Each is (batch, channels, rows, columns), at a resolution of its own."""

    masks: Tensor
    """Logits for a person and for a person's head."""
    tags: Tensor
    """Two places belong to one person when their tags lie within `SAME_PERSON_DISTANCE`."""
    points: Tensor
    """For each of COCO's body points: the logit that it is near, and the way to it across and down, in cells."""
    parts: Tensor
    """The features that the points are read from. They tell the parts of a body apart, whoever's it is."""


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
        self.edges = _edge_finder()
        self.refine = nn.ModuleList(
            nn.Sequential(nn.ReLU(), _convolution(_DETAIL_CHANNELS, reach)) for reach in (1, 2, 1)
        )
        self.masks = nn.Conv2d(_DETAIL_CHANNELS, 2, 1)
        self.pose_project = nn.Linear(WIDTH * len(TAPPED_LAYERS), _CHANNELS)
        self.pose = nn.Sequential(_Mixer(), _Mixer(), nn.LayerNorm(_CHANNELS))
        self.points = nn.Linear(_CHANNELS, 3 * POINT_COUNT * _POINT_CELLS_PER_PATCH**2)
        # Fitted after training, to the principal axes of `Fields.parts` on people.
        self.layout = nn.Conv2d(_CHANNELS, LAYOUT_CHANNELS, 1).requires_grad_(False)

    def forward(self, features: Tensor, pixels: Tensor) -> Fields:
        rows, columns = features.shape[1:3]
        axes = (torch.linspace(-1, 1, count, device=features.device) for count in (rows, columns))
        places = torch.stack(torch.meshgrid(*axes, indexing="ij"), dim=2).to(features.dtype)
        grid = self.trunk(self.project(features) + self.place(places))
        detail = _unfold_patches(self.detail(grid), _CELLS_PER_PATCH) + self.edges(_for_edges(pixels, features))
        for layer in self.refine:
            detail = detail + layer(detail)
        parts = self.pose(grid + self.pose_project(features))
        return Fields(
            self.masks(detail).float(),
            _unfold_patches(self.tags(grid), _TAGS_PER_PATCH).float(),
            _unfold_patches(self.points(parts), _POINT_CELLS_PER_PATCH).float(),
            parts.permute(0, 3, 1, 2),
        )


class ObjectHead(nn.Module):
    """Logits for whatever stands out from its background, people included.

    It is small, because few photos have their objects outlined, and it must carry over to objects that none shows.
    """

    def __init__(self) -> None:
        super().__init__()
        self.trunk = nn.Sequential(nn.Linear(WIDTH * len(TAPPED_LAYERS), _CHANNELS), _Mixer(), nn.LayerNorm(_CHANNELS))
        self.detail = nn.Linear(_CHANNELS, _DETAIL_CHANNELS * _CELLS_PER_PATCH**2)
        self.edges = _edge_finder()
        self.mask = nn.Sequential(
            nn.ReLU(), _convolution(_DETAIL_CHANNELS, 1), nn.ReLU(), nn.Conv2d(_DETAIL_CHANNELS, 1, 1)
        )

    def forward(self, features: Tensor, pixels: Tensor) -> Tensor:
        detail = _unfold_patches(self.detail(self.trunk(features)), _CELLS_PER_PATCH)
        return self.mask(detail + self.edges(_for_edges(pixels, features)))[:, 0].float()


def _edge_finder() -> nn.Module:
    return nn.Sequential(nn.Conv2d(3, 16, 4, stride=2, padding=1), nn.ReLU(), _convolution(16, 1))


def _for_edges(pixels: Tensor, features: Tensor) -> Tensor:
    size = [2 * _CELLS_PER_PATCH * count for count in features.shape[1:3]]
    return functional.interpolate(pixels.float(), size, mode="bilinear").to(pixels.dtype)


def _convolution(channels_in: int, reach: int) -> nn.Conv2d:
    return nn.Conv2d(channels_in, _DETAIL_CHANNELS, 3, padding=reach, dilation=reach)


def _unfold_patches(grid: Tensor, side: int) -> Tensor:
    """Spread each patch's channels over a square of `side` cells, keeping channels last in memory."""
    batch, rows, columns, _ = grid.shape
    cells = grid.view(batch, rows, columns, side, side, -1).transpose(2, 3)
    return cells.reshape(batch, rows * side, columns * side, -1).permute(0, 3, 1, 2)
