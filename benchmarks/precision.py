"""Whether the half-precision networks of the GPU back ends see what the processor's see.

benchmarks/run precision            on photos
benchmarks/run precision CLIP...    the alarms that each gives in these recordings

They run on ONNX Runtime's CPU provider, which rounds weights to half precision but does most sums
in single. So the largest value inside each network is also compared with half precision's limit.
"""

import os
import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np
import onnx
from onnx import helper

from benchmarks import CORPUS
from floorwatch.batch import analyze_all
from floorwatch.jobs import plan
from floorwatch_common.geometry import iou
from floorwatch_common.site import Site
from floorwatch_detector import cache, inference
from floorwatch_detector.crop import resized
from floorwatch_detector.detections import Kind
from floorwatch_detector.inference.cuda import Sessions, onnxruntime
from floorwatch_detector.networks.detr import Detr
from floorwatch_detector.networks.portable import portable
from floorwatch_detector.networks.served import DETR, DINO, INPUT, SERVED, Served
from floorwatch_detector.posture import Postures
from floorwatch_detector.runtime import Network
from floorwatch_training.photos import labelled
from floorwatch_training.ranges import PHOTO_COUNT

SURE = 0.9


def on_recordings(files: list[str], half: Sessions) -> None:
    def alarms() -> list[list[str]]:
        return [
            [
                f"{x['type']} {x['raised_s']:.1f}"
                for x in done.incidents
                if x["severity"] != "notice"
            ]
            for done in analyze_all(plan(files, None, None), Site(), processes=1)
        ]

    in_8_bits = alarms()
    os.environ[inference.VARIABLE] = "cuda://0"
    with patch("floorwatch_detector.inference.cuda.on_gpu", return_value=half):
        for file, first, second in zip(files, in_8_bits, alarms(), strict=True):
            print(f"{Path(file).name}: processor {first}, half precision {second}")
    assert not inference.trouble()


def on_photos(folder: Path, half: Sessions) -> None:
    photos = [each for each in list(labelled(CORPUS / "coco-val"))[PHOTO_COUNT:] if len(each[1])]
    teachers = Detr(Network(folder / DETR.file)), Detr(lambda x, _: half.infer(DETR, x))
    heads = np.load(cache.WEIGHTS / "posture.npz")
    dinos = Network(folder / DINO.file), lambda x: half.infer(DINO, x)
    readers = [Postures(dino, heads) for dino in dinos]
    overlaps, apart = [], []
    for photo, people, _ in photos:
        first, second = (teacher.detect(resized(photo, 320, 256)) for teacher in teachers)
        sure = first[(first.kinds == Kind.PERSON) & (first.scores > SURE)].xyxy
        found = second[(second.kinds == Kind.PERSON) & (second.scores > 0.5)].xyxy
        overlaps += iou(sure, found).max(axis=1, initial=0).tolist()
        for xyxy in people[:2]:
            scores = [[*x.glance(photo, xyxy, np.empty((0, 4))).scores.values()] for x in readers]
            apart.append(np.abs(np.subtract(*scores)).max())
    print(f"{len(photos)} photos; of {len(overlaps)} people that the processor is sure of,")
    print(f"  {sum(np.greater(overlaps, 0.5))} are found, median IoU {np.median(overlaps):.2f}")
    print(f"{len(apart)} crops; the posture score that differs most does so by")
    print(f"  median {np.median(apart):.3f}, 95th percentile {np.quantile(apart, 0.95):.3f}")
    for served in SERVED.values():
        pictures = [resized(photo, *served.blank().shape[2:0:-1]) for photo, _, _ in photos[:4]]
        print(f"{served.name}: largest value {_largest(folder, served, pictures):,.0f} of 65,504")


def _largest(folder: Path, served: Served, pictures: list[np.ndarray]) -> float:
    model = portable(folder, served, "float")
    layers = ("Conv", "MatMul", "Add", "Mul")
    for x in [node.output[0] for node in model.graph.node if node.op_type in layers]:
        model.graph.node.extend(
            [
                helper.make_node("Abs", [x], [f"{x} size"]),
                helper.make_node("ReduceMax", [f"{x} size"], [f"{x} max"], keepdims=0),
            ]
        )
        model.graph.output.append(onnx.ValueInfoProto(name=f"{x} max"))
    session = onnxruntime.InferenceSession(model.SerializeToString())
    peaks = (session.run(None, {INPUT: x[None]})[len(served.outputs) :] for x in pictures)
    return float(max(map(max, peaks)))


if __name__ == "__main__":
    sessions = Sessions(cache.fetch(), "CPUExecutionProvider", {}, deadline_s=600)
    if sys.argv[1:]:
        on_recordings(sys.argv[1:], sessions)
    else:
        on_photos(cache.fetch(), sessions)
