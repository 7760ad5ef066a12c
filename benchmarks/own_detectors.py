"""Checks each layout of `OwnDetector` against the library that exports it.

    benchmarks/run own_detectors [PART_OF_A_NAME]

The networks are the libraries' own, with seeded random weights. Each library analyses two pictures
in torch, from its preprocessing to its NMS, and floorwatch must find the same in the ONNX export.
"""

import os
import sys
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

os.environ.update(
    HF_HUB_OFFLINE="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    ORT_DISABLE_TELEMETRY="1",
    YOLO_AUTOINSTALL="False",
    YOLO_CONFIG_DIR=sys.prefix,  # Leaves the user's own Ultralytics settings alone.
    YOLO_OFFLINE="True",
    YOLO_VERBOSE="False",
)

import cv2
import numpy as np
import torch
import transformers
import ultralytics
from PIL import Image
from scipy.optimize import linear_sum_assignment
from yolox.config import YoloxConfig
from yolox.data import ValTransform
from yolox.models import YoloxProcessor

from floorwatch_detector.detections import Detections, Kind
from floorwatch_detector.own import OwnDetector

KINDS = {0: Kind.PERSON, 13: Kind.BENCH, 56: Kind.CHAIR, 57: Kind.SOFA, 59: Kind.BED}
MIN_SCORE = 0.1
SIDE = 320
MAX_ERROR_PX = 0.5
MAX_SCORE_ERROR = 0.005

Library = Callable[[np.ndarray], Detections]


def blotches(width: int, height: int) -> np.ndarray:
    """A seeded picture with detail at every scale."""
    rng = np.random.default_rng(width)
    layers = [cv2.resize(rng.random((n, n, 3)), (width, height)) for n in (4, 16, 48, 128)]
    return (np.clip(sum(layers) / 2 - 0.5, 0, 1) * 255).astype(np.uint8)


PICTURES = [blotches(854, 480), blotches(187, 250)]


def enliven(network: torch.nn.Module, scorers: list[torch.nn.Module], white: float = 1) -> None:
    """Fresh weights score everything alike. Spread the scores, so that a few boxes stand out."""
    batch = np.stack([cv2.resize(picture, (SIDE, SIDE)) for picture in PICTURES])
    batch = torch.from_numpy(batch).permute(0, 3, 1, 2) * (white / 255)

    def fit_norm(norm, inputs):
        norm.running_mean.copy_(inputs[0].mean((0, 2, 3)))
        norm.running_var.fill_(inputs[0].var() * 1.5)  # Damped, or rounding errors grow unbounded.

    def fit_scorer(scorer, inputs, _):
        torch.nn.init.normal_(scorer.weight)
        scorer.bias.zero_()
        logits = scorer.forward(*inputs).movedim(1 if scorer.weight.ndim == 4 else -1, -1)
        logits = logits.flatten(0, -2)
        scorer.weight /= logits.std(0).mean()
        scorer.bias -= logits.mean(0) / logits.std(0).mean() + 6
        scorer.bias[[*KINDS, 2]] += 2.3  # And cars, which must be left out.

    norms = [part for part in network.modules() if isinstance(part, torch.nn.BatchNorm2d)]
    hooks = [norm.register_forward_pre_hook(fit_norm) for norm in norms]
    hooks += [scorer.register_forward_hook(fit_scorer) for scorer in scorers]
    with torch.no_grad():
        network.eval()(batch)
    for hook in hooks:
        hook.remove()


def wanted(picture: np.ndarray, xyxy, scores, classes) -> Detections:
    """A library's answer, cut to the picture and to the classes that floorwatch reports."""
    xyxy = np.array(xyxy).reshape(-1, 4).clip(0, np.tile(picture.shape[1::-1], 2))
    kinds = np.array([KINDS.get(int(number), -1) for number in classes])
    found = Detections(xyxy, np.array(scores), kinds)
    return found[(kinds >= 0) & (xyxy[:, 2:] > xyxy[:, :2]).all(axis=1)]


def by_ultralytics(architecture: str, path: Path, dynamic: bool = False) -> Library:
    is_detr = architecture.startswith("rtdetr")
    load = ultralytics.RTDETR if is_detr else ultralytics.YOLO
    model = load(f"{architecture}.yaml")
    head = model.model.model[-1]
    if is_detr:
        enliven(model.model, [head.dec_score_head[-1]])
    else:
        enliven(model.model, [branch[-1] for branch in head.cv3])
    torch.save({"model": model.model}, path.with_suffix(".pt"))
    model = load(str(path.with_suffix(".pt")))
    model.export(format="onnx", imgsz=SIDE, dynamic=dynamic)

    def detect(picture):
        options = {"imgsz": SIDE, "rect": dynamic, "conf": MIN_SCORE, "max_det": 3000}
        boxes = model.predict(picture, **options)[0].boxes.numpy()
        return wanted(picture, boxes.xyxy, boxes.conf, boxes.cls)

    return detect


def by_yolox(path: Path, decoded: bool = False) -> Library:
    config = YoloxConfig.get_named_config("yolox_tiny")
    network, processor = config.get_model(), YoloxProcessor(config)
    for objectness in network.head.obj_preds:
        torch.nn.init.constant_(objectness.bias, 1)
    for box in network.head.reg_preds:
        torch.nn.init.constant_(box.bias, 2)  # Boxes wide enough to overlap, so that NMS matters.
    enliven(network, network.head.cls_preds, white=255)
    network.head.decode_in_inference = decoded
    export(network, path, config.test_size, ["output"])
    network.head.decode_in_inference = True

    def detect(picture):
        pixels, _ = ValTransform()(picture, None, config.test_size)
        outputs = network(torch.from_numpy(pixels)[None])
        found = processor.postprocess([Image.fromarray(picture)], outputs, MIN_SCORE)[0]
        return wanted(picture, found["bboxes"], found["scores"], found["labels"])

    return detect


def by_transformers(config: Callable, path: Path) -> Library:
    settings = config(num_labels=80, decoder_layers=2, freeze_backbone_batch_norms=False)
    network = transformers.AutoModelForObjectDetection.from_config(settings)
    processor = transformers.RTDetrImageProcessorPil(size={"height": SIDE, "width": SIDE})
    enliven(network, [network.model.decoder.class_embed[-1]])
    export(network, path, (SIDE, SIDE), ["logits", "pred_boxes"])

    def detect(picture):
        image = Image.fromarray(picture[..., ::-1])
        outputs = network(**processor(images=image, return_tensors="pt"))
        found = processor.post_process_object_detection(outputs, MIN_SCORE, [picture.shape[:2]])[0]
        return wanted(picture, *(found[name].numpy() for name in ("boxes", "scores", "labels")))

    return detect


def export(network: torch.nn.Module, path: Path, size_hw: tuple, names: list[str]) -> None:
    example = (torch.rand(1, 3, *size_hw),)
    torch.onnx.export(network.eval(), example, path, output_names=names, dynamo=False)


CASES = {
    "yolov8 by Ultralytics": partial(by_ultralytics, "yolov8n"),
    "yolo11 by Ultralytics": partial(by_ultralytics, "yolo11n"),
    "yolo11 by Ultralytics, dynamic": partial(by_ultralytics, "yolo11n", dynamic=True),
    "yolox by pixeltable-yolox": by_yolox,
    "yolox by pixeltable-yolox, decoded": partial(by_yolox, decoded=True),
    "rt-detr by Ultralytics": partial(by_ultralytics, "rtdetr-l"),
    "rt-detr by transformers": partial(by_transformers, transformers.RTDetrConfig),
    "d-fine by transformers": partial(by_transformers, transformers.DFineConfig),
}


def errors(ours: Detections, theirs: Detections) -> np.ndarray:
    """Pairs the boxes off. A row for each pair that agrees: its error in pixels and in score."""
    px = np.abs(ours.xyxy[:, None] - theirs.xyxy).max(axis=2)
    score = np.abs(ours.scores[:, None] - theirs.scores)
    agree = (px < MAX_ERROR_PX) & (score < MAX_SCORE_ERROR) & (ours.kinds[:, None] == theirs.kinds)
    pairs = linear_sum_assignment(np.where(agree, px + score, 1e6))
    return np.column_stack([px[pairs], score[pairs]])[agree[pairs]]


def check(name: str, path: Path) -> bool:
    torch.manual_seed(0)
    library = CASES[name](path)
    detector = OwnDetector(path, layout=name.split()[0])
    theirs = [library(picture) for picture in PICTURES]
    ours = [detector.detect(picture) for picture in PICTURES]
    swapped = [detector.detect(picture[..., ::-1].copy()) for picture in PICTURES]
    agreed = np.concatenate([*map(errors, ours, theirs)])
    control = len(np.concatenate([*map(errors, swapped, theirs)]))
    expected, found = sum(map(len, theirs)), sum(map(len, ours))
    px, score = agreed.max(axis=0, initial=0)
    passed = all(map(len, theirs)) and control < len(agreed) == expected == found
    print(
        f"{'ok  ' if passed else 'FAIL'} {name}: library {expected} boxes, floorwatch {found}, "
        f"{len(agreed)} agree within {px:.3f} px and {score:.5f} of score "
        f"({control} with red and blue swapped)",
        flush=True,
    )
    return passed


def main(part: str = "") -> None:
    warnings.simplefilter("ignore")  # Tracing warns at every branch.
    torch.set_grad_enabled(False)
    ultralytics.settings.update(sync=False)
    names = [name for name in CASES if part in name]
    with tempfile.TemporaryDirectory() as folder:
        results = [check(name, Path(folder, f"{n}.onnx")) for n, name in enumerate(names)]
    sys.exit(0 if results and all(results) else 1)


if __name__ == "__main__":
    main(*sys.argv[1:])
