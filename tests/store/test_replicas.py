"""Two replicas with nothing amiss. The tests share them, since an election takes 3 s."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice
from pathlib import Path

import jsonschema_rs
import pytest

from floorwatch.cluster import topics
from floorwatch.cluster.kafka import Kafka
from floorwatch_common.v1.incident_pb2 import Resolution, Silence, Snapshot
from floorwatch_common.v1.track_pb2 import People
from tests.alerts.scene import person
from tests.cluster import servers
from tests.delivery.room import JPEG, a_fall
from tests.delivery.servers import Receiver, eventually
from tests.store.postgres import new_database
from tests.store.replicas import Replicas, hears, integrator

pytestmark = pytest.mark.cluster
ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def phone():
    with closing(Receiver()) as receiver:
        yield receiver


@pytest.fixture(scope="module")
def replicas(postgres_server):
    with (
        servers.kafka() as broker,
        closing(Replicas(broker, new_database(postgres_server))) as all_,
    ):
        yield all_


@pytest.fixture(scope="module")
def pair(replicas, phone):
    return replicas.pair(phone.webhook())


def told(phone, incident_id):
    return [each["type"] for each in phone.payloads() if each["data"].get("id") == incident_id]


@pytest.mark.parametrize("sees", [0, 1])
def test_every_console_sees_an_incident_and_any_can_answer_it(replicas, pair, phone, sees):
    seer, other = pair[sees], pair[1 - sees]
    consoles = [each.listen() for each in pair]
    seer.desk.publish(fall := a_fall())
    first, second = (hears(console, "raised") for console in consoles)
    assert first == second and first["id"] == fall.id
    assert other.post(f"/incidents/{fall.id}/acknowledge")["state"] == "acknowledged"
    assert hears(seer.listen(f"?cursor={first['cursor']}"), "acknowledged")["revision"] == 2
    seer.post(f"/incidents/{fall.id}/resolve", outcome="real", confirm=True)

    story = ["raised", "acknowledged", "resolved"]
    with integrator(replicas.broker) as reader:
        assert reader.story(fall.id, until="resolved") == story
    for each in pair:
        path = f"/incidents/{fall.id}/deliveries"
        eventually(lambda e=each, p=path: [d["state"] for d in e.get(p)["items"]] == ["sent"] * 3)
        timeline = each.get(f"/incidents/{fall.id}/timeline")["items"]
        assert [entry["action"] for entry in timeline] == story
    assert told(phone, fall.id) == [f"incident.{event}" for event in story]


def test_operators_who_act_at_once_on_different_replicas_lose_nothing(pair):
    drill = pair[1].post("/drills")

    def note(number):
        pair[number % 2].post(f"/incidents/{drill['id']}/notes", text=str(number))

    with ThreadPoolExecutor(6) as operators:
        list(operators.map(note, range(12)))
    notes = pair[0].get(f"/incidents/{drill['id']}")["notes"]
    assert sorted(int(each["text"]) for each in notes) == list(range(12))


def test_a_picture_a_silence_and_people_in_view_are_known_to_both(pair):
    leader, follower = pair
    resolutions = []
    leader.desk.subscribe(lambda m: isinstance(m, Resolution) and resolutions.append(m))
    follower.desk.publish(poster := a_fall())
    eventually(lambda: follower.desk.incident(poster.id))
    leader.desk.publish(Snapshot(incident_id=poster.id, jpeg=JPEG))
    eventually(lambda: follower.api.get(f"/incidents/{poster.id}/snapshot").content == JPEG)

    follower.desk.act(poster.id, "ann", lambda act: act.silence("", True), Silence(id="poster"))
    assert eventually(lambda: resolutions)[0].silenced
    leader.api.delete("/silences/poster").raise_for_status()
    eventually(lambda: not follower.desk.silences())

    def counts():
        follower.desk.publish(People(camera_id="yard", people=[person(1, {})]))
        return [each["people"] for each in leader.get("/cameras")["items"]]

    eventually(lambda: counts() == [0, 1])


def test_the_site_and_its_passwords_are_edited_through_either(pair):
    for number, each in enumerate(pair):
        each.post("/site/cameras", id=f"new{number}", source=f"rtsp://a:secret{number}@cam.test/")
    for each in pair:
        eventually(lambda each=each: len(each.desk.site.cameras) == 4)
        assert [camera.password for camera in each.desk.site.cameras[2:]] == ["secret0", "secret1"]
        assert "secret0" not in each.desk.site_document.json


def test_the_first_admins_link_and_login_work_on_either(pair):
    one, other = (each.client() for each in pair)
    admin = {"name": "ann", "password": "correct horse", "token": pair[0].desk.setup_token}
    other.post("/setup", json=admin).raise_for_status()
    assert one.post("/setup", json=admin | {"name": "eve"}).status_code == 403
    one.cookies = other.cookies
    assert one.get("/session").json()["name"] == "ann"


def test_a_follower_tests_a_recipient_and_shows_how_it_fares(pair, phone):
    follower = pair[1]
    assert follower.post("/recipients/test", name="Nurse call") == {"sent": True, "error": None}
    assert phone.types().count("test") == 1
    phone.answer = lambda body: 500 if b'"type": "test"' in body else 200
    assert "500" in follower.post("/recipients/test", name="Nurse call")["error"]
    eventually(lambda: "delivery" in follower.faults())


def test_integrators_get_what_the_schema_says_and_the_example_reads_it(replicas, pair):
    blind = a_fall(
        type="INCIDENT_TYPE_CAMERA_FAULT", fault="CAMERA_FAULT_COVERED", camera_ids=["hall"]
    )
    pair[1].desk.publish(blind)
    pair[1].desk.publish(fall := a_fall(place="Salle d'été"))
    drill = pair[0].post("/drills")
    schema = json.loads((ROOT / "docs/incidents.schema.json").read_text())
    validator = jsonschema_rs.validator_for(schema, validate_formats=True)
    kinds = {blind.id: "camera", fall.id: "incident", drill["id"]: "drill"}
    with integrator(replicas.broker) as reader:
        for incident_id, kind in kinds.items():
            [event] = eventually(lambda incident_id=incident_id: reader.events(incident_id))
            assert (event["type"], event["drill"]) == (f"floorwatch.{kind}.raised", kind == "drill")
        eventually(lambda: "floorwatch.heartbeat" in {each["type"] for each in reader.events()})
        for event, record in zip(reader.events(), reader.records, strict=True):
            validator.validate(event)
            assert record.key.decode() == event.get("subject", "heartbeat")
            assert dict(record.headers)["content-type"].startswith(b"application/cloudevents+json")
            assert not validator.is_valid(event | {"data": {}})

    example = [ROOT / "examples/read_incidents.py", replicas.broker.address, "--silent-s=1"]
    wanted = {"warning covered at Hall", "DRILL warning fall", "at Salle d'été", "is silent"}
    with subprocess.Popen([sys.executable, *example], stdout=subprocess.PIPE, text=True) as reading:
        try:
            for line in islice(reading.stdout, 100):
                if not (wanted := {words for words in wanted if words not in line}):
                    break
        finally:
            reading.kill()
    assert not wanted


def test_every_list_and_sum_can_be_read_from_postgresql(pair):
    replica = pair[1]
    replica.desk.tidy()
    paths = replica.get("/openapi.json")["paths"]
    plain = [path for path, methods in paths.items() if "get" in methods and "{" not in path]
    plain = [path.removeprefix("/api/v1") for path in plain if path.startswith("/api/v1")]
    filtered = (
        "/incidents?open=false&drill=false&camera_id=%00&since=0",
        "/audit?cursor=999999999999",
    )
    answers = {path: replica.api.get(path).status_code for path in (*plain, *filtered)}
    assert {path for path, status in answers.items() if status != 200} == {"/plan"}
    drill = replica.post("/drills")
    assert replica.get("/incidents?drill=true&limit=1")["items"][0]["id"] == drill["id"]


def test_a_line_that_is_malformed_is_skipped(replicas, pair):
    with Kafka(replicas.broker.url) as kafka:
        for value in b"\xff\xff", b"", b"\x12\x00", b"\x2a\x00":
            kafka.send(topics.DESK.name, "", value, lambda _: None)
    before = {each["id"] for each in pair[0].get("/incidents")["items"]}
    drill = pair[1].post("/drills")
    assert {each["id"] for each in pair[0].get("/incidents")["items"]} - before == {drill["id"]}
    assert pair[0].desk.incident("") is None
