"""YOLO11n-pose at 640 with BoT-SORT, on OpenVINO, as Ultralytics runs it. It is only timed.

It is built from its architecture file, with no trained weights, so it finds nobody: its tracker is
fed the true boxes. Its time thus lacks the suppression of duplicates and the scaling of joints.
"""

import os
import time
from pathlib import Path

import cv2
import numpy as np

from benchmarks.taught.pets import Rows
from floorwatch_detector.runtime import Network

os.environ["YOLO_OFFLINE"], os.environ["YOLO_VERBOSE"] = "True", "False"
INPUT_HW = 480, 640  # The least that holds a 4:3 picture at 640.


def exported(work: Path) -> Path:
    import openvino
    import torch
    from ultralytics import YOLO

    path = work / "yolo11n-pose.xml"
    if not path.exists():
        model = YOLO("yolo11n-pose.yaml").model.fuse().eval()
        model.model[-1].export, model.model[-1].format = True, "openvino"
        example = torch.zeros(1, 3, *INPUT_HW)
        model(example)
        traced = torch.jit.trace(model, example, strict=False, check_trace=False)
        openvino.save_model(openvino.convert_model(traced, input=[example.shape]), path, False)
    return path


def cpu_s(video: Path, boxes: Rows, work: Path, camera_motion: bool) -> float:
    """BoT-SORT follows the camera's motion by default, which a fixed camera can do without."""
    from ultralytics.data.augment import LetterBox
    from ultralytics.engine.results import Boxes
    from ultralytics.trackers.bot_sort import BOTSORT
    from ultralytics.utils import ROOT, YAML, IterableSimpleNamespace

    settings = YAML.load(ROOT / "cfg/trackers/botsort.yaml")
    settings |= {} if camera_motion else {"gmc_method": "none"}
    network, tracker = Network(exported(work)), BOTSORT(IterableSimpleNamespace(**settings))
    letterbox = LetterBox(INPUT_HW)
    capture = cv2.VideoCapture(str(video), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    start_s = time.process_time()
    for rows in boxes.values():
        picture = capture.read()[1]
        network(cv2.dnn.blobFromImage(letterbox(image=picture), 1 / 255, swapRB=True))
        found = np.column_stack([rows[:, 1:], np.tile((0.9, 0), (len(rows), 1))])
        tracker.update(Boxes(found, picture.shape[:2]), picture)
    return time.process_time() - start_s
