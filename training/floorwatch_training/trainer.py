"""The one trainer. A seed gives one result on one machine, however often the work is cut off."""

import hashlib
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from floorwatch_common.errors import UserError
from floorwatch_common.geometry import Floats
from floorwatch_detector.planes import planes_of
from floorwatch_training import head
from floorwatch_training.augment import Augmenter, earlier_tracks
from floorwatch_training.lesson import Labelled, Lesson
from floorwatch_training.network import Design, Network
from floorwatch_training.optimiser import optimisers

SAVE_EVERY = 100  # Steps.
WARM_UP = 0.03  # Of the steps.
MAX_GRADIENT = 10.0


@dataclass(frozen=True)
class Course:
    """With no width or steps, the design's own."""

    design: Design
    width: float | None = None
    steps: int | None = None
    seed: int = 0
    device: str = "cpu"

    @property
    def length(self) -> int:
        return self.steps or self.design.steps


def train(
    lesson: Lesson,
    course: Course,
    checkpoint: Path | None = None,
    advance: Callable[[], object] = lambda: None,
) -> Network:
    """Carries on from a checkpoint of the same lesson and course. `advance` hears of each step."""
    device, design = device_named(course.device), course.design
    torch.manual_seed(course.seed)
    torch.set_flush_denormal(True)
    network = Network(design, lesson.channels, len(lesson.classes), course.width)
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    box_loss, steppers = design.box_loss(), optimisers(network)
    parts = [
        network,
        *steppers,
        *([box_loss.to(device)] if isinstance(box_loss, nn.Module) else []),
    ]
    saved = _Checkpoint(checkpoint, _fingerprint(lesson, course, network), parts)
    augmenter, done = Augmenter(lesson, max(32, *network.head.strides)), saved.restore()
    for step in range(course.length):
        if step >= done:
            random = np.random.default_rng([course.seed, step])
            torch.default_generator.manual_seed(int(random.integers(2**32)))
            examples = [augmenter.example(random) for _ in range(design.batch)]
            _loss(network, box_loss, examples, random, device).backward()  # type: ignore[no-untyped-call]
            nn.utils.clip_grad_norm_(network.parameters(), MAX_GRADIENT)
            for stepper in steppers:
                stepper.param_groups[0]["lr"] = design.learning_rate * _pace(step / course.length)
                stepper.step()
                stepper.zero_grad()
            if (step + 1) % SAVE_EVERY == 0 or step + 1 == course.length:
                saved.save(step + 1)
        advance()
    return network.cpu().eval()


def device_named(name: str) -> torch.device:
    kind, _, number = name.lower().partition(":")
    if kind not in ("cpu", "cuda") or not (number or "0").isdecimal():
        raise UserError(f"there is no device {name!r}: use cpu, cuda or cuda:N")
    if kind == "cuda" and int(number or 0) >= torch.cuda.device_count():
        raise UserError(f"torch finds no device {name}: use cpu, or install its CUDA build")
    return torch.device(name.lower())


def _pace(progress: float) -> float:
    return min(0.1 + progress / WARM_UP, 1) * (1 + math.cos(math.pi * progress**1.5)) / 2


def _loss(
    network: Network,
    box_loss: head.BoxLoss,
    examples: list[Labelled],
    random: np.random.Generator,
    device: torch.device,
) -> Tensor:
    history = network.design.history
    stacked = np.stack(
        [
            planes_of(each.picture, each.background, earlier_tracks(each, history, random))
            for each in examples
        ]
    )
    planes = torch.from_numpy(stacked).to(device).permute(0, 3, 1, 2).float().div_(255)
    maps = network.body(planes)
    xyxy, logits = network.head(maps)
    total = head.loss(xyxy, logits, network.head.cells(maps), _targets(examples, device), box_loss)
    if hasattr(network.body, "extra_loss"):
        boxes = [torch.tensor(each.xyxy, dtype=torch.float32, device=device) for each in examples]
        total = total + network.body.extra_loss(planes, boxes)
    return total


def _targets(examples: list[Labelled], device: torch.device) -> head.Targets:
    most = max(1, *(len(each.xyxy) + len(each.doubtful) for each in examples))
    xyxy: Floats = np.zeros((len(examples), most, 4), np.float32)
    classes = np.full((len(examples), most), head.PADDING)
    for row, each in enumerate(examples):
        count = len(each.xyxy) + len(each.doubtful)
        xyxy[row, :count] = np.concatenate([each.xyxy, each.doubtful])
        classes[row, :count] = [*each.classes, *[head.DOUBTFUL] * len(each.doubtful)]
    return head.Targets(torch.from_numpy(xyxy).to(device), torch.from_numpy(classes).to(device))


def _fingerprint(lesson: Lesson, course: Course, network: Network) -> str:
    settings = network, course.length, course.seed, lesson.classes, len(lesson.taught)
    digest = hashlib.sha256(repr(settings).encode())
    for index in range(0, len(lesson.taught), max(len(lesson.taught) // 16, 1)):
        each = lesson.taught[index]
        digest.update(each.picture.tobytes() + each.xyxy.tobytes())
    return digest.hexdigest()


@dataclass(frozen=True)
class _Checkpoint:
    path: Path | None
    fingerprint: str
    parts: list[Any]

    def restore(self) -> int:
        """How many steps are done."""
        if not self.path or not self.path.exists():
            return 0
        saved = torch.load(self.path, map_location="cpu")
        if saved["fingerprint"] != self.fingerprint:
            return 0
        for part, state in zip(self.parts, saved["states"], strict=True):
            part.load_state_dict(state)
        return int(saved["done"])

    def save(self, done: int) -> None:
        if self.path:
            states = [part.state_dict() for part in self.parts]
            draft = self.path.with_suffix(".draft")
            torch.save({"fingerprint": self.fingerprint, "done": done, "states": states}, draft)
            draft.replace(self.path)
