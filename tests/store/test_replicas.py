"""Two replicas with nothing amiss. The tests share them, since an election takes 3 s."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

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


def test_a_line_that_is_malformed_is_skipped(replicas, pair):
    with Kafka(replicas.broker.url) as kafka:
        for value in b"\xff\xff", b"", b"\x12\x00", b"\x2a\x00":
            kafka.send(topics.DESK.name, "", value, lambda _: None)
    before = {each["id"] for each in pair[0].get("/incidents")["items"]}
    drill = pair[1].post("/drills")
    assert {each["id"] for each in pair[0].get("/incidents")["items"]} - before == {drill["id"]}
    assert pair[0].desk.incident("") is None
