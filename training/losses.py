"""What the heads are trained to lessen."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from segue.analysis.backbone import PATCH
from segue.analysis.heads import SAME_PERSON_DISTANCE, Fields
from segue.analysis.pose import POINT_COUNT
from segue.arrays import Floats
from training.augment import OBJECT, OBJECT_UNKNOWN, POSE_UNKNOWN
from training.photos import CROWD, HEAD, HEAD_UNKNOWN, OWNER

TAG_SAMPLES = 128
POINT_CELL = PATCH // 2
_FACE_POINTS = 5


def people_losses(fields: Fields, batch: dict[str, Tensor]) -> Tensor:
    """For silhouettes, heads, tags and points."""
    labels = batch["labels"]
    return torch.stack(
        [
            mask_loss(fields.masks[:, 0], labels > 0, labels == CROWD),
            0.25 * mask_loss(fields.masks[:, 1], labels & HEAD > 0, labels & HEAD_UNKNOWN > 0),
            0.6 * tag_loss(fields.tags, labels),
            0.4 * point_loss(fields.points, batch["points"], batch["flags"] & POSE_UNKNOWN > 0),
        ]
    )


def object_loss(logits: Tensor, batch: dict[str, Tensor]) -> Tensor:
    return mask_loss(logits, batch["flags"] & OBJECT > 0, batch["flags"] & OBJECT_UNKNOWN > 0)


def mask_loss(logits: Tensor, wanted: Tensor, unknown: Tensor) -> Tensor:
    """Cross-entropy plus one minus the soft IoU."""
    masks = functional.interpolate(torch.stack([wanted, unknown], dim=1).float(), logits.shape[1:], mode="area")
    known = (masks[:, 1] == 0).float()
    target, chance = masks[:, 0] * known, logits.sigmoid() * known
    entropy = functional.binary_cross_entropy_with_logits(logits, target, known)
    # Minimum and maximum, so that a cell half covered is best answered by a half, and the outline falls within it.
    shared, either = torch.minimum(chance, target).sum((1, 2)), torch.maximum(chance, target).sum((1, 2))
    slack = 0.004 * target[0].numel()
    return entropy + (1 - (shared + slack) / (either + slack)).mean()


def tag_loss(tags: Tensor, labels: Tensor) -> Tensor:
    """Whether two sampled places are one person, judged by the distance between their tags."""
    owners = (
        functional.interpolate((labels & OWNER)[:, None].float(), tags.shape[2:], mode="nearest-exact")
        .flatten(1)
        .long()
    )
    outlined = (owners > 0) & (owners != CROWD & OWNER)
    areas = torch.zeros(len(owners), OWNER + 1, device=tags.device).scatter_add_(1, owners, outlined.float())
    # Small people are sampled more than their area asks, or they would always be merged with a neighbour.
    picks = torch.multinomial(outlined / areas.gather(1, owners).clamp(min=12).sqrt() + 1e-9, TAG_SAMPLES, True)
    owners, outlined = owners.gather(1, picks), outlined.gather(1, picks)
    picked = tags.flatten(2).gather(2, picks[:, None].expand(-1, tags.shape[1], -1))
    lengths = picked.square().sum(1)
    distances = (lengths[:, :, None] + lengths[:, None] - 2 * picked.transpose(1, 2) @ picked).clamp(min=1e-4).sqrt()
    same = owners[:, :, None] == owners[:, None]
    weights = (outlined[:, :, None] & outlined[:, None]) * torch.where(same, 1.0, 1.5)
    return functional.binary_cross_entropy_with_logits(2.5 * (SAME_PERSON_DISTANCE - distances), same.float(), weights)


def point_targets(points: Floats, size: tuple[int, int]) -> Floats:
    """As `Fields.points`, with nearness from 0 to 1. A point's reach grows with its person, as its doubt does."""
    down, across = np.mgrid[: size[1] // POINT_CELL, : size[0] // POINT_CELL] + 0.5
    targets = np.zeros((3, POINT_COUNT, *down.shape), np.float32)
    for person in points[points[..., 2].any(axis=1)]:
        x, y = person[:, :2].T[..., None, None] / POINT_CELL
        seen = person[:, 2] > 0
        extent = np.ptp(person[seen, :2], axis=0).max() / POINT_CELL
        reach = np.clip(extent * np.where(np.arange(POINT_COUNT) < _FACE_POINTS, 0.04, 0.06), 0.9, 2)[:, None, None]
        nearness = np.exp(-((x - across) ** 2 + (y - down) ** 2) / (2 * reach**2)) * seen[:, None, None]
        targets = np.where(nearness > targets[0], np.stack([nearness, x - across, y - down]), targets)
    return targets.reshape(-1, *down.shape).astype(np.float16)


def point_loss(found: Tensor, targets: Tensor, unknown: Tensor) -> Tensor:
    logits, wanted = found[:, :POINT_COUNT], targets[:, :POINT_COUNT].float()
    known = functional.adaptive_max_pool2d(unknown[:, None].float(), logits.shape[2:]) == 0
    # Nearly every cell is an easy no, and would drown the rest.
    weights = (known | (wanted > 0.1)) * ((logits.detach().sigmoid() - wanted).abs() + 0.02)
    entropy = functional.binary_cross_entropy_with_logits(logits, wanted, weights, reduction="sum")
    near = (wanted * (wanted > 0.3)).repeat(1, 2, 1, 1)
    astray = (near * (found[:, POINT_COUNT:] - targets[:, POINT_COUNT:]).abs()).sum() / (near.sum() + 1)
    return entropy / (wanted.sum() + 50) + 0.6 * astray
