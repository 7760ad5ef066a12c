"""The networks that can be taught or trained, by name."""

from functools import partial

from floorwatch_common.errors import UserError
from floorwatch_training.network import Design
from floorwatch_training.papers.aoda import MdAoda
from floorwatch_training.papers.box_losses import WiseIou, ciou_loss, focal_eiou_loss, iou_loss
from floorwatch_training.papers.lpcf import LpcfYolo
from floorwatch_training.papers.sgcf import YoloSgcf
from floorwatch_training.papers.spiking import SpikingYolov3
from floorwatch_training.papers.yolox import Yolox, YoloxCfa
from floorwatch_training.small import Small
from floorwatch_training.trainer import Course, device_named

MIN_WIDTH, MAX_WIDTH = 1 / 32, 4


def _yolox(history: int) -> Design:
    body = partial(YoloxCfa, history=history) if history else Yolox
    return Design(body, 0.0625, lambda: iou_loss, head_depth=2, head_width=256, history=history)


def _spiking(time_steps: int) -> Design:
    return Design(partial(SpikingYolov3, time_steps=time_steps), 0.0625)


DEFAULT = "small"
DESIGNS: dict[str, Design] = {
    DEFAULT: Design(Small),
    "lpcf-yolo": Design(LpcfYolo, 0.5, WiseIou, head_depth=2, head_width=64),
    "yolo-sgcf": Design(YoloSgcf, 0.375, lambda: focal_eiou_loss, head_depth=2, head_width=64),
    "md-aoda": Design(MdAoda, 0.1875, lambda: ciou_loss),
    "yolox-cfa": _yolox(history=5),
    "yolox-cfa-3": _yolox(history=3),
    "yolox-cfa-7": _yolox(history=7),
    "yolox": _yolox(history=0),
    "spiking-yolov3": _spiking(time_steps=4),
    "spiking-yolov3-2": _spiking(time_steps=2),
    "spiking-yolov3-8": _spiking(time_steps=8),
}


def design_named(name: str) -> Design:
    if name.lower() not in DESIGNS:
        raise UserError(f"there is no network {name!r}: use one of {', '.join(DESIGNS)}")
    return DESIGNS[name.lower()]


def course_named(
    name: str, width: float | None, steps: int | None, seed: int = 0, device: str = "cpu"
) -> Course:
    """From a command's options, which are checked before any work is done."""
    if width is not None and not MIN_WIDTH <= width <= MAX_WIDTH:
        raise UserError(f"--width {width:g}: give a number from {MIN_WIDTH:g} to {MAX_WIDTH}")
    device_named(device)
    return Course(design_named(name), width, steps, seed, device)
