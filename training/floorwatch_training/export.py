"""Writes a trained network for the services, which run it without torch."""

import contextlib
import io
import logging
from pathlib import Path

import numpy as np
import onnx
import torch

from floorwatch_common.lessons import NETWORK_FILE
from floorwatch_detector.own import AUTHOR
from floorwatch_detector.planes import fitted, planes_of
from floorwatch_detector.runtime import openvino
from floorwatch_training.augment import earlier_tracks
from floorwatch_training.lesson import Lesson
from floorwatch_training.network import Network
from floorwatch_training.tracing import DISPLACEMENT_FILE, detector_graph, displacement_graph

FLOAT_FILE, WEIGHTS_FILE = "model.onnx", "weights.pt"
CALIBRATION_PICTURES = 24


def export(network: Network, lesson: Lesson, folder: Path) -> None:
    """The torch weights, an ONNX file in YOLOv8's layout, and OpenVINO's files in 8 bits."""
    folder.mkdir(parents=True, exist_ok=True)
    torch.save(network.state_dict(), folder / WEIGHTS_FILE)
    onnx.save(as_onnx(network, lesson), folder / FLOAT_FILE)
    if hasattr(network.body, "displacement"):
        onnx.save(displacement_graph(network.body.displacement), folder / DISPLACEMENT_FILE)
    model = _quantised(_taking_bytes(folder / FLOAT_FILE), lesson, network.design.history)
    (folder / NETWORK_FILE).with_suffix(".bin").unlink(missing_ok=True)  # It may be mapped.
    openvino.save_model(model, folder / NETWORK_FILE, compress_to_fp16=False)


def as_onnx(network: Network, lesson: Lesson) -> onnx.ModelProto:
    width, height = lesson.size_wh
    planes = torch.zeros(1, lesson.channels + network.design.history, height, width)
    model = detector_graph(network, planes)
    names = dict(enumerate(lesson.classes))
    notes = {"task": "detect", "imgsz": str([height, width]), "names": str(names), "author": AUTHOR}
    onnx.helper.set_model_props(model, notes)
    return model


def _taking_bytes(path: Path) -> openvino.Model:
    steps = openvino.preprocess.PrePostProcessor(openvino.Core().read_model(path))
    steps.input(0).tensor().set_element_type(openvino.Type.u8).set_layout(openvino.Layout("NHWC"))
    steps.input(0).model().set_layout(openvino.Layout("NCHW"))
    steps.input(0).preprocess().convert_element_type(openvino.Type.f32).scale(255)
    return steps.build()


def _quantised(model: openvino.Model, lesson: Lesson, history: int) -> openvino.Model:
    """Only layers with weights, and their sums: boxes and attention stay in float."""
    import nncf  # After the runtime, which turns off its reports of usage.

    nncf.set_log_level(logging.ERROR)
    random, inputs = np.random.default_rng(0), []
    memory = [np.zeros(list(port.shape), np.float32) for port in model.inputs[1:]]
    for index in random.permutation(len(lesson.taught))[:CALIBRATION_PICTURES]:
        each = lesson.taught[index]
        planes = planes_of(each.picture, each.background, earlier_tracks(each, history, random))
        inputs.append([fitted(planes, lesson.size_wh)[None], *memory])
    parameters = nncf.AdvancedQuantizationParameters(
        overflow_fix=nncf.OverflowFix.ENABLE,  # Or sums overflow on processors that lack VNNI.
        disable_bias_correction=True,
    )
    with contextlib.redirect_stdout(io.StringIO()):  # It draws progress bars of its own.
        return nncf.quantize(
            model,
            nncf.Dataset(inputs),
            subset_size=len(inputs),
            preset=nncf.QuantizationPreset.MIXED,
            ignored_scope=nncf.IgnoredScope(
                names=_decoding(model), types=["MatMul"], validate=False
            ),
            advanced_parameters=parameters,
        )


def _decoding(model: openvino.Model) -> list[str]:
    """The operations that follow the last convolutions."""
    names, pending = set(), list(model.get_results())
    while pending:
        node = pending.pop()
        if node.get_type_name() != "Convolution" and node.get_friendly_name() not in names:
            names.add(node.get_friendly_name())
            pending += [value.get_node() for value in node.input_values()]
    return sorted(names)
