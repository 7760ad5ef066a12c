import ssl
import subprocess
import time
from base64 import b64encode
from contextlib import closing

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from floorwatch_common.v1.incident_pb2 import SEVERITY_CRITICAL
from tests.delivery.servers import SECRET, Receiver, eventually


def test_a_fall_is_told_from_start_to_finish_signed_and_in_order(room, receiver):
    room.open(receiver.webhook(), name="North station")
    fall = room.falls(pictured=True)
    room.sees(fall, severity=SEVERITY_CRITICAL)
    room.does("acknowledge", fall)
    room.sees(fall, end_s=time.time())
    room.does("resolve", fall, outcome="real")
    room.settled(fall)

    events = ["raised", "rose", "acknowledged", "ended", "resolved"]
    assert receiver.types() == [f"incident.{event}" for event in events]
    first, *_, last = receiver.payloads()
    assert (first["site"], first["title"]) == ("North station", "WARNING: fall at Hall")
    assert last["data"] == room.api.get(f"/incidents/{fall.id}").json()


def test_an_altered_body_fails_the_signature(room, receiver):
    room.open(receiver.webhook())
    room.settled(room.falls())
    (request,) = receiver.accepted
    with pytest.raises(WebhookVerificationError):
        Webhook(SECRET).verify(request.body.replace(b"Hall", b"Yard"), dict(request.headers))


def test_a_retry_keeps_its_id_and_body(room, receiver):
    receiver.answer = lambda _: 200 if receiver.requests else 503
    room.open(receiver.webhook())
    fall = room.falls()
    assert room.settled(fall) == [("raised", "sent")]
    (delivery,) = room.deliveries(fall)
    refused, taken = receiver.requests
    assert refused.headers["webhook-id"] == taken.headers["webhook-id"] == delivery["id"]
    assert refused.body == taken.body
    assert (delivery["attempts"], delivery["error"]) == (2, None)


def test_gone_ends_delivery_until_a_test_message_is_taken(room, receiver):
    receiver.answer = lambda _: 410
    room.open(receiver.webhook())
    assert room.settled(room.falls()) == room.settled(room.falls()) == [("raised", "abandoned")]
    assert len(receiver.requests) == 1
    assert "410" in room.error("Nurse call")

    receiver.answer = lambda _: 200
    assert room.tests("Nurse call") == {"sent": True, "error": None}
    assert room.settled(room.falls()) == [("raised", "sent")]
    assert receiver.types() == ["test", "incident.raised"]


def test_a_drill_has_a_type_of_its_own(room, receiver):
    room.open(receiver.webhook())
    room.api.post("/drills", json={"camera_id": "hall"}).raise_for_status()
    (payload,) = eventually(receiver.payloads)
    assert (payload["type"], payload["data"]["drill"]) == ("drill.raised", True)
    assert payload["title"].startswith("DRILL")


def test_a_password_in_the_address_needs_no_escaping(room, receiver):
    room.open(receiver.webhook(address=f"http://desk:p@ss/w#rd@{receiver.host}/hook"))
    assert room.tests("Nurse call")["sent"]
    login = b64encode(b"desk:p@ss/w#rd").decode()
    assert receiver.accepted[0].headers["Authorization"] == f"Basic {login}"


def test_a_certificate_must_be_trusted(room, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = (
        "openssl req -x509 -newkey ed25519 -nodes -subj /CN=t -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with closing(Receiver(tls)) as receiver:
        room.open(receiver.webhook(address=f"https://{receiver.host}/hook"))
        assert room.tests("Nurse call")["error"] == "its certificate is not trusted"
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert room.tests("Nurse call")["sent"]
        assert receiver.types() == ["test"]
