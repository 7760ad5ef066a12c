"""Examples for the Siamese predictor, made from single labelled pictures."""

import torch
from torch import Tensor
from torch.nn import functional

from floorwatch_detector.learned_displacement import BOX_PX, SEARCH_PX, TEMPLATE_PX

PAIRS = 16
MAX_SHIFT = 0.8  # In widths and heights of the box.


def moved_pairs(pictures: Tensor, boxes: list[Tensor]) -> tuple[Tensor, Tensor, Tensor]:
    """Templates, search areas in which each has moved and changed, and where it is in them."""
    owners = torch.cat([torch.full((len(each),), at) for at, each in enumerate(boxes)])
    chosen = torch.randint(len(owners), (PAIRS,))
    xyxy, pictures = torch.cat(boxes)[chosen].to(pictures), pictures[owners[chosen]]
    centre, size = (xyxy[:, :2] + xyxy[:, 2:]) / 2, xyxy[:, 2:] - xyxy[:, :2]
    shift = (0.35 * torch.randn_like(size)).clamp(-MAX_SHIFT, MAX_SHIFT)
    growth = (0.1 * torch.randn_like(size)).clamp(-0.25, 0.25).exp()
    search = _cut(pictures, centre - shift * size / growth, size / growth, SEARCH_PX)
    template = _cut(pictures, centre, size, TEMPLATE_PX, slant=0.15)
    light = 1 + 0.05 * torch.randn_like(template[..., :1, :1])
    template = template * light + 0.02 * torch.randn_like(template)
    return template, search, torch.cat([shift - growth / 2, shift + growth / 2], 1)


def _cut(pictures: Tensor, centre: Tensor, size: Tensor, side_px: int, slant: float = 0) -> Tensor:
    picture_wh = pictures.new_tensor(pictures.shape[:1:-1])
    reach = torch.diag_embed(size * side_px / BOX_PX / picture_wh)
    reach[:, 0, 1] = slant * reach[:, 0, 0] * torch.randn_like(reach[:, 0, 0])
    affine = torch.cat([reach, (2 * centre / picture_wh - 1)[..., None]], 2)
    grid = functional.affine_grid(affine, [len(size), 1, side_px, side_px], align_corners=False)
    return functional.grid_sample(pictures, grid, padding_mode="border", align_corners=False)
