"""A user trains a detector for poles and steel, explains it, and watches with it."""

import shutil

import av
import cv2
import numpy as np
import pytest
import torch
from pytest import approx
from typer.testing import CliRunner

from floorwatch.analysis import analyze
from floorwatch.cli import app
from floorwatch_alerts.names import TYPES
from floorwatch_common.errors import UserError
from floorwatch_common.geometry import iou
from floorwatch_common.site import OwnDetector as OwnSettings
from floorwatch_common.site_file import load_site
from floorwatch_detector.cache import fetch
from floorwatch_detector.models import Models
from floorwatch_detector.networks.detr import Detr
from floorwatch_detector.own import OwnDetector
from floorwatch_training import trainer
from floorwatch_training.explaining import Explainer, grad_cam
from tests.networks.sets import NAMES, drawn, save_coco, save_picture, ultralytics, write


def floorwatch(*arguments):
    result = CliRunner().invoke(app, [str(each) for each in arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def train(labelled, out, steps, *more):
    return floorwatch("train", labelled, "--out", out, "--size", 128, "--steps", steps, *more)


@pytest.fixture(autouse=True, scope="module")
def _on_one_core():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("floorwatch_training.own_training.MAX_THREADS", 1)
        yield


@pytest.fixture(scope="module")
def poles(tmp_path_factory):
    folder = tmp_path_factory.mktemp("poles")
    told = train(ultralytics(folder / "set", range(16), range(100, 106)), folder, 80)
    assert "16 trained on, 6 held out" in told and "Beware" not in told
    return folder


def test_the_detector_finds_its_classes_in_a_new_and_larger_picture(poles):
    picture, boxes = drawn(500)
    detector = OwnDetector(poles / "model.onnx", "yolov8")
    found = detector.things(cv2.resize(picture, None, fx=3, fy=3))
    true = 3 * np.array([[x, y, x + w, y + h] for x, y, w, h in boxes])
    for kind, name in enumerate(NAMES):
        best = found[found.kinds == kind][:1]
        assert detector.thing_names[kind] == name and best.scores[0] > 0.5
        assert iou(best.xyxy, true[[kind]]).item() > 0.6
    assert "Class steel" in (poles / "report.html").read_text()


def test_a_detector_with_no_people_never_replaces_the_one_that_finds_them(poles):
    models = Models(fetch(), OwnSettings(path=poles / "model.onnx", layout="yolov8"))
    assert isinstance(models.teacher, Detr)
    assert [tuple(each.thing_names.values()) for each in models.object_detectors] == [NAMES]


def test_its_classes_raise_incidents(poles, tmp_path):
    with av.open(tmp_path / "yard.mp4", "w") as video:
        stream = video.add_stream("libx264", 2, width=128, height=96)
        for picture in [av.VideoFrame.from_ndarray(drawn(500)[0], "bgr24") for _ in range(8)]:
            video.mux(stream.encode(picture))
        video.mux(stream.encode())
    settings = "object_detectors: [{path: model.onnx}]\n"
    settings += "behaviours: {oversized_object: {classes: [pole]}}"
    site, models = load_site(write(poles / "site.yaml", settings)), Models(fetch())
    models.add_own(site)
    incidents = analyze(tmp_path / "yard.mp4", models, site)
    told = {TYPES[each.type]: " ".join(each.reasons) for each in incidents}
    assert len(incidents) == 2 and "pole" in told["oversized_object"]
    assert "steel" in told["own_class"]


def test_one_seed_gives_one_detector_however_it_is_interrupted(tmp_path, monkeypatch):
    labelled = save_coco(tmp_path / "set/result.json", tmp_path / "set", range(4))
    train(labelled, tmp_path / "whole", 4)
    monkeypatch.setattr(trainer, "SAVE_EVERY", 2)
    real, steps = torch.nn.utils.clip_grad_norm_, []

    def interrupted_once(*arguments):
        steps.append(real(*arguments))
        if len(steps) == 3:
            raise InterruptedError(0, "interrupted")

    monkeypatch.setattr(torch.nn.utils, "clip_grad_norm_", interrupted_once)
    with pytest.raises(UserError, match="interrupted"):
        train(labelled, tmp_path / "cut", 4)
    train(labelled, tmp_path / "cut", 4)
    assert len(steps) == 3 + 2
    train(labelled, tmp_path / "cut", 4, "--seed", 1)
    whole, resumed, other = (
        (tmp_path / name).read_bytes()
        for name in ("whole/model.onnx", "cut/previous.onnx", "cut/model.onnx")
    )
    assert whole == resumed != other


def test_a_network_of_the_papers_trains_with_its_joint_loss(tmp_path):
    told = train(ultralytics(tmp_path / "set"), tmp_path, 2, "--network", "YOLOX-CFA")
    assert "trained as yolox" in told and "Beware" in told
    weights = torch.load(tmp_path / "weights.pt")
    assert weights["body.displacement.mix.0.bias"].abs().sum() > 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--network", "yolo99"], "use one of small, lpcf-yolo"),
        (["--width", "nan"], "--width nan"),
        (["--device", "cuda:99"], "no device cuda:99"),
        ([], "1.jpg is not a picture"),
    ],
)
def test_a_mistake_stops_it_before_any_training(options, cause, tmp_path):
    write(ultralytics(tmp_path / "set") / "images/train/1.jpg", "half a download")
    with pytest.raises(UserError, match=cause):
        train(tmp_path / "set", tmp_path / "out", 10**6, *options)


def test_grad_cam_weighs_each_channel_by_its_mean_gradient():
    features = torch.tensor([[[[4.0, 2, 0]], [[1, 1, 3]]]], requires_grad=True)
    score = 6 * features[0, 0, 0, 0] - 3 * features[0, 1, 0, 2]  # Weights of 2 and -1.
    assert grad_cam(features, score)[0] == approx([7 / 7, 3 / 7, 0])


def test_the_heat_of_each_class_is_on_its_own_object(poles):
    picture, explainer = cv2.resize(drawn(500)[0], None, fx=2, fy=2), Explainer.load(poles)
    found = explainer.detections(picture)
    assert set(found.kinds) == {0, 1}
    for xyxy, kind in zip(found.xyxy, found.kinds, strict=True):
        heat = explainer.heat(picture, xyxy, kind)
        y, x = np.unravel_index(heat.argmax(), heat.shape)
        left, top, width, height = 2 * np.array(drawn(500)[1][kind])
        assert left <= x <= left + width and top <= y <= top + height


def test_explain_lists_the_detections_and_draws_one(poles, tmp_path):
    save_picture(source := tmp_path / "yard.png", 500)
    out = tmp_path / "why.png"
    told = floorwatch("explain", poles, source, "--out", out, "--detection", 2, "--layer", 3)
    assert "pole" in told and "steel" in told and cv2.imread(out).shape == (96, 128, 3)
    for option, cause in ("--detection", "no number 99"), ("--layer", "has layers 1 to"):
        with pytest.raises(UserError, match=cause):
            floorwatch("explain", poles, source, "--out", out, option, 99)
    write(shutil.copytree(poles, tmp_path / "copy") / "weights.pt", "cut short")
    with pytest.raises(UserError, match="is damaged"):
        floorwatch("explain", tmp_path / "copy", source)
