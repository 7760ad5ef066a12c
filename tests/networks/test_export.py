"""Each network's size beside its paper's, and its exported file beside the torch original."""

import numpy as np
import pytest
import torch
from pytest import approx
from torch import nn

from benchmarks.papers.sizes import PAPERS, full_size
from floorwatch_common.errors import UserError
from floorwatch_detector.learned_displacement import LearnedDisplacement
from floorwatch_detector.remembering import Remembering
from floorwatch_detector.runtime import Network as Exported
from floorwatch_training.designs import DESIGNS
from floorwatch_training.network import Network
from floorwatch_training.papers.siamese import Siamese
from floorwatch_training.tracing import detector_graph, displacement_graph


def lively(name):
    """Untrained, but with batch norms and a head that let the picture through to the output."""
    network = Network(DESIGNS[name], 4, classes=2, width=1 / 16)
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.momentum = 1
    with torch.no_grad():
        for branch in *network.head.boxes, *network.head.classes:
            branch[-1].weight *= 10
        network(torch.cat([planes_for(network) for _ in range(4)]))
    return network.eval().requires_grad_(False)


def planes_for(network):
    return torch.rand(1, 4 + network.design.history, 128, 192)


def saved(graph, folder):
    (folder / "model.onnx").write_bytes(graph.SerializeToString())
    return folder / "model.onnx"


@pytest.mark.parametrize("name", PAPERS)
def test_at_full_width_it_is_within_15_percent_of_its_paper(name):
    assert full_size(name) == approx(PAPERS[name], rel=0.15)


@pytest.mark.parametrize("name", ["lpcf-yolo", "yolo-sgcf", "md-aoda", "spiking-yolov3"])
def test_the_exported_network_agrees_with_torch(name, tmp_path):
    network = lively(name)
    exported = Exported(saved(detector_graph(network, planes_for(network)), tmp_path))
    planes = planes_for(network)
    wanted = network(planes).numpy()
    assert not np.allclose(wanted, network(planes_for(network)), rtol=0.01)
    np.testing.assert_allclose(exported(planes.numpy())[0], wanted, rtol=2e-3, atol=1e-4)


def test_exported_cross_frame_attention_agrees_with_torch_from_frame_to_frame(tmp_path):
    network = lively("yolox-cfa-3")
    path = saved(detector_graph(network, planes_for(network)), tmp_path)
    exported, memory = Remembering(Exported(path)), network.body.blank_memory(planes_for(network))
    for frame in range(4):
        planes = planes_for(network)
        planes[:, 4:, :64] = 0
        maps, memory = network.body.remembering(planes, memory)
        wanted = network.table(maps).numpy()
        np.testing.assert_allclose(exported(planes.numpy())[0], wanted, rtol=2e-3, atol=1e-4)
        assert np.allclose(wanted, network(planes), rtol=2e-3, atol=1e-4) == (frame == 0)


def test_the_exported_predictor_agrees_with_torch(tmp_path):
    predictor = Siamese().eval().requires_grad_(False)
    path = saved(displacement_graph(predictor), tmp_path)
    last, now = np.random.default_rng(0).integers(256, size=(2, 52, 52), dtype=np.uint8)
    crops = (torch.from_numpy(each)[None, None] / 255 for each in (last[16:36, 16:36], now))
    left, top, right, bottom = 16 * predictor(*crops)[0].numpy()
    shift_xy = LearnedDisplacement(path).shift_xy(last, now, np.array([18.0, 18, 34, 34]))
    assert shift_xy == approx([(left + right) / 2, (top + bottom) / 2], abs=1e-4)


def test_another_file_is_not_taken_for_a_predictor(tmp_path):
    (tmp_path / "notes.onnx").write_text("not a network")
    for name in "notes.onnx", "missing.onnx":
        with pytest.raises(UserError, match="is not a displacement predictor"):
            LearnedDisplacement(tmp_path / name)
