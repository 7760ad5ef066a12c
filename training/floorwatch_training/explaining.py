"""Grad-CAM: the parts of a picture that speak for one detection."""

import pickle
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from floorwatch_common.errors import UserError
from floorwatch_common.geometry import Floats, Picture, iou
from floorwatch_common.lessons import CARD_FILE as STUDENT_CARD_FILE
from floorwatch_detector.crop import resized
from floorwatch_detector.detections import Detections
from floorwatch_detector.planes import fitted, planes_of
from floorwatch_detector.student import DUPLICATE_IOU, Student, people_in
from floorwatch_training.designs import design_named
from floorwatch_training.export import WEIGHTS_FILE
from floorwatch_training.network import Network
from floorwatch_training.own_classes import CARD_FILE, EVEN_SCORE, Trained, in_torch

WHITE = (255, 255, 255)
MAX_OPACITY = 0.6


@dataclass(frozen=True)
class Explainer:
    network: Network
    card: Trained
    background: Picture | None
    threshold: float

    @classmethod
    def load(cls, folder: Path) -> "Explainer":
        """From the folder that `train` or `teach` wrote."""
        is_trained = (folder / CARD_FILE).exists()
        if not (folder / WEIGHTS_FILE).exists():
            advice = "name the folder that `floorwatch train` or `floorwatch teach` wrote"
            raise UserError(f"{folder} holds no {WEIGHTS_FILE}: {advice}")
        student = None if is_trained else Student.load(folder)
        try:
            written = (folder / (CARD_FILE if is_trained else STUDENT_CARD_FILE)).read_bytes()
            card = Trained.model_validate_json(written)
            design = design_named(card.network)
            network = Network(design, 4 if student else 3, len(card.classes), card.width).eval()
            network.load_state_dict(torch.load(folder / WEIGHTS_FILE, weights_only=True))
        except (OSError, ValueError, RuntimeError, EOFError, pickle.UnpicklingError):
            raise UserError(f"the network in {folder} is damaged: train it again") from None
        if student:
            return cls(network, card, student.background, student.card.threshold)
        return cls(network, card, None, EVEN_SCORE)

    def detections(self, picture: Picture) -> Detections:
        """The surest first, in pixels of the picture."""
        planes, scale = self._planes(picture)
        found = people_in(planes, in_torch(self.network))
        found = found[found.scores >= self.threshold]
        return Detections(found.xyxy / scale, found.scores, found.kinds)

    def heat(self, picture: Picture, xyxy: Floats, kind: int, layer: int | None = None) -> Floats:
        """From 0 to 1, for each pixel. `layer` counts convolutions from 1; by default the map is
        the one from which the head found the box."""
        planes, scale = self._planes(picture)
        maps, convolved = self._run(planes)
        boxes, logits = self.network.head(maps)
        overlap = iou(boxes[0].detach().numpy(), (xyxy * scale)[None])[:, 0]
        is_same = torch.from_numpy(overlap >= min(DUPLICATE_IOU, overlap.max()))
        cell = logits[0, :, kind].masked_fill(~is_same, -torch.inf).argmax()
        stride = int(self.network.head.cells(maps)[cell, 2])
        if layer is not None and not 1 <= layer <= len(convolved):
            raise UserError(f"--layer {layer}: this network has layers 1 to {len(convolved)}")
        chosen = convolved[layer - 1] if layer else maps[self.network.head.strides.index(stride)]
        heat = cv2.resize(grad_cam(chosen, logits[0, cell, kind]), self.card.size_wh)
        width, height = np.round(picture.shape[1::-1] * scale[:2]).astype(int)
        return np.asarray(cv2.resize(heat[:height, :width], picture.shape[1::-1]), float)

    def _planes(self, picture: Picture) -> tuple[Picture, Floats]:
        """A student sees the picture stretched to its size; a trained detector, fitted into it."""
        size = np.array(self.card.size_wh)
        if self.background is None:
            shape = np.array(picture.shape[1::-1])
            size = np.maximum(shape * (size / shape).min(), 1).astype(int)
        no_tracks = [np.empty((0, 4))] * self.network.design.history
        planes = planes_of(resized(picture, *size), self.background, no_tracks)
        return fitted(planes, self.card.size_wh), np.tile(size / picture.shape[1::-1], 2)

    def _run(self, planes: Picture) -> tuple[list[Tensor], list[Tensor]]:
        """The body's maps, and the output of each of its convolutions that is still a map."""
        convolved: list[Tensor] = []
        hooks = [
            layer.register_forward_hook(lambda _, __, output: convolved.append(output))
            for layer in self.network.body.modules()
            if isinstance(layer, nn.Conv2d)
        ]
        maps = self.network.body(torch.from_numpy(planes)[None].permute(0, 3, 1, 2) / 255)
        for hook in hooks:
            hook.remove()
        return maps, [each for each in convolved if min(each.shape[2:]) > 1]


def grad_cam(features: Tensor, score: Tensor) -> Floats:
    """Each channel, weighed by its mean gradient; summed, cut at 0, and scaled to reach 1."""
    (gradient,) = torch.autograd.grad(score, features, materialize_grads=True)
    heat = (gradient.mean((2, 3), True) * features.detach()).sum(1)[0].relu()
    return np.asarray(heat / heat.max().clamp(min=1e-20))


def drawn(picture: Picture, heat: Floats, xyxy: Floats) -> Picture:
    """Red where the heat is greatest, and the box in white."""
    colours = cv2.applyColorMap((255 * heat).astype(np.uint8), cv2.COLORMAP_JET)
    opacity = (MAX_OPACITY * (0.3 + 0.7 * heat)).astype(np.float32)
    shown = cv2.blendLinear(colours, picture, opacity, 1 - opacity)
    left, top, right, bottom = xyxy.round().astype(int).tolist()
    return cv2.rectangle(shown, (left, top), (right, bottom), WHITE, 1 + len(picture) // 500)
