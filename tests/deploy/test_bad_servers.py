"""Answers that a real tritonserver cannot be made to give, from a gRPC server of the test's own."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
import numpy as np
import pytest
from tritonclient.grpc import service_pb2, service_pb2_grpc

from floorwatch_detector.inference.failover import Failover, Unavailable
from floorwatch_detector.inference.triton import Triton
from floorwatch_detector.networks.served import DINO
from tests.cli.commands import PATIENCE_S
from tests.rtsp import HOST

TOKENS = np.ones((1, *DINO.outputs["tokens"]), np.float32)


class Scripted(service_pb2_grpc.GRPCInferenceServiceServicer):
    """Gives each answer in turn, and then the last for ever. A status is a failure."""

    def __init__(self, answers):
        self._answers = list(answers)

    def ModelReady(self, request, context):
        return service_pb2.ModelReadyResponse(ready=True)

    def ModelInfer(self, request, context):
        answer = self._answers.pop(0) if self._answers[1:] else self._answers[0]
        if isinstance(answer, grpc.StatusCode):
            context.abort(answer, answer.name)
        reply = service_pb2.ModelInferResponse(raw_output_contents=[answer.tobytes()])
        reply.outputs.add(name="tokens", datatype="FP32", shape=answer.shape)
        return reply


@contextmanager
def triton_that_gives(*answers):
    server = grpc.server(ThreadPoolExecutor(2))
    service_pb2_grpc.add_GRPCInferenceServiceServicer_to_server(Scripted(answers), server)
    port = server.add_insecure_port(f"{HOST}:0")
    server.start()
    try:
        yield Triton(f"grpc://{HOST}:{port}?deadline_s={PATIENCE_S}")
    finally:
        server.stop(0)


def test_a_call_outlasts_a_replica_that_is_going_away():
    with triton_that_gives(*[grpc.StatusCode.UNAVAILABLE] * 2, TOKENS) as client:
        assert np.array_equal(client.infer(DINO, DINO.blank()), [TOKENS])


@pytest.mark.parametrize(
    "failures", [[grpc.StatusCode.UNAVAILABLE] * 3, [grpc.StatusCode.INVALID_ARGUMENT]]
)
def test_retries_are_few_and_only_for_what_may_pass(failures):
    with triton_that_gives(*failures, TOKENS) as client:
        with pytest.raises(Unavailable, match=failures[0].name):
            client.infer(DINO, DINO.blank())
        assert np.array_equal(client.infer(DINO, DINO.blank()), [TOKENS])


@pytest.mark.parametrize(
    ("answer", "cause"),
    [(TOKENS * np.nan, "not numbers"), (TOKENS[:0], "other outputs"), (TOKENS[:, 1:], "other")],
)
def test_a_wrong_answer_is_an_outage_and_never_an_empty_room(answer, cause):
    with triton_that_gives(answer) as client:
        failover = Failover(client)
        network = failover.network(DINO, on_processor=lambda: lambda _: "the processor's")
        assert network(DINO.blank()) == "the processor's"
        assert cause in failover.trouble
