"""The client, against a real tritonserver."""

import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from urllib.parse import quote

import numpy as np
import pytest
from prometheus_client import REGISTRY

from floorwatch_common.errors import UserError
from floorwatch_detector import inference
from floorwatch_detector.inference.failover import Unavailable
from floorwatch_detector.inference.triton import Triton
from floorwatch_detector.networks.served import DINO, POSE
from tests.cli.commands import PATIENCE_S
from tests.cluster.servers import Cable, until
from tests.deploy.looks import as_released, assert_sees_as_released, glance
from tests.deploy.programs import output_of
from tests.deploy.triton import Server
from tests.rtsp import HOST

PASSWORD = "s3cret/with@signs"


def calls(backend):
    labels = {"model": DINO.name, "backend": backend}
    return REGISTRY.get_sample_value("floorwatch_inference_seconds_count", labels) or 0


def test_triton_sees_what_the_processor_sees(triton, models, monkeypatch):
    monkeypatch.setenv(inference.VARIABLE, triton.url)
    before = triton.inferences()
    assert_sees_as_released(partial(inference.load, models))
    assert (triton.inferences() - before, inference.trouble()) == (5, None)


def test_calls_from_many_cameras_share_batches_and_each_gets_its_own_answer(triton):
    client = Triton(triton.url)
    crops = np.random.default_rng(0).integers(256, size=(16, 1, 112, 112, 3), dtype=np.uint8)
    before = triton.statistics()[DINO.name].execution_count
    with ThreadPoolExecutor(len(crops)) as cameras:
        answers = list(cameras.map(partial(client.infer, DINO), crops))
    assert triton.statistics()[DINO.name].execution_count - before < len(crops)
    for crop, [tokens] in zip(crops, answers, strict=True):
        assert np.array_equal(tokens, as_released(DINO.file)(crop)[0])


def test_an_outage_is_shown_while_the_processor_stands_in(triton, models, monkeypatch):
    with Cable(HOST, triton.port) as cable:
        monkeypatch.setenv(
            inference.VARIABLE, triton.url.replace(str(triton.port), str(cable.port))
        )
        dino = inference.load(models, DINO.file)
        seen = glance(dino, "lying").scores

        cable.cut()
        assert f"Triton at {HOST}:{cable.port} is unavailable" in until(inference.trouble)
        before = calls("cpu")
        assert (glance(dino, "lying").scores, calls("cpu")) == (seen, before + 1)

        cable.mend()
        until(lambda: not inference.trouble())
        before = calls("triton")
        assert (glance(dino, "lying").scores, calls("triton")) == (seen, before + 1)


def test_a_server_that_hangs_is_given_up_at_the_deadline():
    with socket.create_server((HOST, 0)) as silent:
        client = Triton(f"grpc://{HOST}:{silent.getsockname()[1]}?deadline_s=0.2")
        with pytest.raises(Unavailable, match=r"(?i)deadline"):
            client.infer(DINO, DINO.blank())


@pytest.fixture(scope="module")
def guarded(triton, tmp_path_factory):
    """With TLS both ways and a password, and with BlazePose alone."""
    folder = tmp_path_factory.mktemp("guarded")
    shutil.copytree(triton.repository / POSE.name, folder / "repository" / POSE.name)
    pem, key = folder / "cert.pem", folder / "key.pem"
    request = f"req -x509 -newkey rsa:2048 -nodes -subj /CN=triton -addext subjectAltName=IP:{HOST}"
    output_of("openssl", *request.split(), "-out", pem, "-keyout", key)
    options = ["--grpc-use-ssl-mutual=true", f"--grpc-root-cert={pem}"]
    options += [f"--grpc-server-cert={pem}", f"--grpc-server-key={key}"]
    options += [f"--grpc-restricted-protocol=inference,health:password={PASSWORD}"]
    with Server(folder / "repository", options) as server:
        address = f"{HOST}:{server.port}?deadline_s={PATIENCE_S}"
        yield address, f"&ca={pem}", f"&cert={pem}&key={key}"


def test_tls_and_a_password_let_a_detector_in(guarded):
    client = Triton(f"grpcs://:{quote(PASSWORD, safe='')}@{''.join(guarded)}")
    assert client.infer(POSE, POSE.blank())[0].shape == (1, 195)
    with pytest.raises(Unavailable, match="has not loaded detr"):
        client.check()


def test_a_wrong_password_or_an_unknown_certificate_is_named(guarded):
    address, authority, own = guarded
    for url, cause in {
        f"grpcs://:guess@{address}{authority}{own}": "restricted",
        f"grpcs://:{quote(PASSWORD, safe='')}@{address}{own}": "(?i)certificate|handshake",
    }.items():
        with pytest.raises(Unavailable, match=cause) as refusal:
            Triton(url).infer(POSE, POSE.blank())
        assert "guess" not in str(refusal.value) and "s3cret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("http://:s3cret@127.0.0.1:8000", "give grpc://"),
        ("127.0.0.1:8001", "give grpc://"),
        ("cuda://first", "cuda://NUMBER"),
        ("grpc://", "no host"),
        ("grpc://:s3cret@127.0.0.1:port", "port"),
        ("grpc://127.0.0.1?deadline_s=soon", "deadline_s is soon"),
        ("grpc://127.0.0.1?ca=ca.pem", "with grpcs://"),
        ("grpcs://127.0.0.1?ca=absent.pem", "cannot read absent.pem"),
        ("grpcs://127.0.0.1?cert=cert.pem", "cert and key together"),
        ("grpc://:s3creté@127.0.0.1", "ASCII"),
    ],
)
def test_an_address_that_cannot_work_is_refused_at_the_start(models, monkeypatch, url, cause):
    monkeypatch.setenv(inference.VARIABLE, url)
    with pytest.raises(UserError, match=cause) as refusal:
        inference.load(models, DINO.file)
    assert "s3cret" not in str(refusal.value)
