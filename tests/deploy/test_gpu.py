"""All of the GPU back ends that can run without a GPU."""

import threading

import numpy as np
import onnx
import pytest
from google.protobuf import text_format
from tritonclient.grpc import model_config_pb2 as schema

from floorwatch_common.errors import UserError
from floorwatch_detector import inference
from floorwatch_detector.inference.batcher import Batcher
from floorwatch_detector.inference.cuda import Sessions, onnxruntime
from floorwatch_detector.inference.failover import Failover
from floorwatch_detector.inference.repository import config
from floorwatch_detector.networks.served import ANY, DETR, SERVED
from tests.cli.commands import PATIENCE_S, floorwatch
from tests.cluster.servers import until
from tests.deploy.looks import POSTURES, assert_sees_as_released, someone


@pytest.fixture(scope="module")
def half(models):
    return Sessions(models, "CPUExecutionProvider", {}, PATIENCE_S)


def test_half_precision_sees_what_the_processor_sees(half):
    failover = Failover(half)
    assert_sees_as_released(lambda name: failover.network(SERVED[name], on_processor=pytest.fail))


def test_the_repository_for_gpus_matches_tritons_schema_and_takes_batches(tmp_path):
    run = floorwatch("models", "export-triton", tmp_path / "repository")
    assert run.returncode == 0, run.stderr
    for served in SERVED.values():
        folder = tmp_path / "repository" / served.name
        settings = text_format.Parse((folder / "config.pbtxt").read_text(), schema.ModelConfig())
        assert (settings.name, settings.backend) == (folder.name, "onnxruntime")
        assert settings.HasField("dynamic_batching") and settings.max_batch_size > 1
        assert settings.input[0].data_type == schema.TYPE_UINT8

        onnx.checker.check_model(folder / "1/model.onnx")
        session = onnxruntime.InferenceSession(folder / "1/model.onnx")
        for declared, port in zip(
            [*settings.input, *settings.output],
            [*session.get_inputs(), *session.get_outputs()],
            strict=True,
        ):
            sides = [side if isinstance(side, int) else ANY for side in port.shape]
            assert (port.name, sides) == (declared.name, [ANY, *declared.dims])

        size_wh = (128, 96) if served is DETR else served.size_hw
        pictures = np.stack([someone(posture, size_wh)[0] for posture in POSTURES])
        together = session.run(None, {"picture": pictures})[0]
        alone = [session.run(None, {"picture": picture[None]})[0][0] for picture in pictures]
        assert np.allclose(together, alone, atol=0.02) and not np.allclose(*alone, atol=0.02)


def test_tensorrt_is_asked_for_half_precision_and_one_engine_for_every_size():
    settings = text_format.Parse(config(DETR, "tensorrt"), schema.ModelConfig())
    [tensorrt] = settings.optimization.execution_accelerators.gpu_execution_accelerator
    assert (tensorrt.name, tensorrt.parameters["precision_mode"]) == ("tensorrt", "FP16")
    assert tensorrt.parameters["trt_profile_min_shapes"] == "picture:1x32x32x3"
    assert tensorrt.parameters["trt_profile_max_shapes"] == "picture:16x1024x1024x3"


def test_a_repository_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    run = floorwatch("models", "export-triton", tmp_path / "file")
    assert run.returncode == 1 and f"cannot write the repository to {tmp_path}" in run.stderr


def test_calls_that_come_while_the_gpu_is_busy_are_batched_by_size_oldest_first():
    busy, free, batches = threading.Event(), threading.Event(), []

    def run(pictures):
        busy.set()
        free.wait(PATIENCE_S)
        batches.append(sorted(pictures[:, 0]))
        return [pictures * 10]

    batcher = Batcher(run, max_batch=3)
    answers = [batcher.submit(np.array([[0]]))]
    busy.wait(PATIENCE_S)
    answers += [batcher.submit(np.full((1, 2 if n == 2 else 1), n)) for n in range(1, 6)]
    free.set()
    assert [answer.result(PATIENCE_S)[0][0, 0] for answer in answers] == [0, 10, 20, 30, 40, 50]
    assert batches == [[0], [1, 3, 4], [2], [5]]


def test_a_batch_that_fails_is_answered_by_the_processor(half):
    failover = Failover(half)
    network = failover.network(DETR, on_processor=lambda: lambda *_: ["the processor's"])
    assert network(np.zeros((1, 32, 32, 4), np.uint8)) == ["the processor's"]
    until(lambda: not failover.trouble)
    assert network(np.zeros((1, 32, 32, 3), np.uint8))[0].shape == (1, 100, 92)


def test_asking_for_a_gpu_without_cuda_says_what_to_install(models, monkeypatch):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CPUExecutionProvider"])
    monkeypatch.setenv(inference.VARIABLE, "cuda://0")
    with pytest.raises(UserError, match=r"extra \[gpu\]"):
        inference.load(models, DETR.file)
