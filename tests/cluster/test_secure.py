"""TLS and passwords on the way to Kafka and Redis."""

import asyncio
import ssl
import struct
import subprocess
import threading
from contextlib import contextmanager, suppress

import pytest

from floorwatch.cluster import kafka as connection
from floorwatch.cluster import topics
from floorwatch.cluster.kafka import Kafka
from floorwatch.cluster.readers import Share
from floorwatch_common.redis_state import RedisState
from floorwatch_common.v1.track_pb2 import Tracks
from tests.cluster import servers
from tests.cluster.servers import Cable, until
from tests.rtsp import HOST, free_port
from tests.store.postgres import CERTIFICATE

pytestmark = pytest.mark.cluster

HANDSHAKE, AUTHENTICATE, VERSIONS = 17, 36, 18  # Kafka's numbers for these requests.
REFUSED = 58


@pytest.fixture(scope="module")
def pem(tmp_path_factory):
    """A certificate and its key."""
    files = [tmp_path_factory.mktemp("tls") / name for name in ("certificate", "key")]
    more = ["-addext", f"subjectAltName=IP:{HOST}", "-out", files[0], "-keyout", files[1]]
    subprocess.run(["openssl", *CERTIFICATE.split(), *more], check=True, capture_output=True)
    return files


async def sized(reader):
    return await reader.readexactly(*struct.unpack("!i", await reader.readexactly(4)))


async def admit(near, back, server):
    """Tansu has no TLS that starts, and no way to make a first user. This stands in for both."""
    far, onward = await asyncio.open_connection(*server)
    with suppress(OSError, EOFError):
        is_known = False
        while request := await sized(near):
            if (kind := struct.unpack_from("!h", request)[0]) == HANDSHAKE:
                answer = request[4:8] + struct.pack("!hih5s", 0, 1, 5, b"PLAIN")
            elif kind == AUTHENTICATE:
                is_known = request.endswith(b"\0watch\0p@ss")
                answer = request[4:8] + struct.pack("!hhiq", 0 if is_known else REFUSED, -1, 0, 0)
            elif is_known or kind == VERSIONS:
                onward.write(struct.pack("!i", len(request)) + request)
                answer = await sized(far)
            else:
                break
            back.write(struct.pack("!i", len(answer)) + answer)
    back.close()
    onward.close()


@contextmanager
def guarding(door, pem):
    context, loop = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), asyncio.new_event_loop()
    context.load_cert_chain(*pem)
    server = loop.run_until_complete(
        asyncio.start_server(lambda *ends: admit(*ends, door.server), HOST, door.port, ssl=context)
    )
    threading.Thread(target=loop.run_forever, daemon=True).start()
    yield
    loop.call_soon_threadsafe(server.close)


@pytest.fixture(scope="module")
def guarded(pem):
    door = Cable(HOST, 0)
    with servers.kafka(door) as broker, guarding(door, pem):
        yield f"{broker.address}?{broker.options}&sasl.mechanism=PLAIN"


def test_messages_pass_over_tls_with_a_login(guarded, pem):
    heard = []
    with Kafka(f"kafkas://watch:p%40ss@{guarded}&ssl.ca.location={pem[0]}") as kafka:
        until(lambda: kafka.make_topics(1))
        kafka.publish(Tracks(camera_id="hall"))
        share = Share(kafka, "fusion", topics.TRACKS, heard.append)
        share.start()
        assert until(lambda: heard) == [Tracks(camera_id="hall")]
        share.finish()


@pytest.mark.parametrize(
    ("password", "is_trusted", "cause"),
    [("hunter2", True, "authentication"), ("p%40ss", False, "certificate")],
)
def test_a_wrong_password_or_an_unknown_certificate_is_named(
    guarded, pem, monkeypatch, password, is_trusted, cause
):
    monkeypatch.setattr(connection, "ASK_S", 0.5)
    trust = f"&ssl.ca.location={pem[0]}" * is_trusted
    with Kafka(f"kafkas://watch:{password}@{guarded}{trust}") as kafka:
        until(lambda: kafka.make_topics(1) or cause in kafka.trouble)
        assert cause in kafka.trouble
        assert password not in kafka.trouble


def test_redis_is_reached_over_tls_with_a_password(pem):
    port = free_port()
    tls = ["--tls-port", port, "--tls-cert-file", pem[0], "--tls-key-file", pem[1]]
    rest = ["--tls-auth-clients", "no", "--port", 0, "--bind", HOST, "--requirepass", "p@ss/word"]
    trusted = f"{HOST}:{port}/0?ssl_ca_certs={pem[0]}"
    with servers.running([servers.program("redis-server"), *tls, *rest, "--save", ""], port):
        with RedisState(f"rediss://:p%40ss%2Fword@{trusted}") as state:
            state.put("key", b"value", 600)
            until(lambda: RedisState(f"rediss://:p@ss/word@{trusted}").get("key") == b"value")
        for url in f"rediss://:wrong@{trusted}", f"rediss://:p@ss/word@{HOST}:{port}/0":
            refused = RedisState(url)
            assert (refused.get("key"), refused.is_failing) == (None, True)
