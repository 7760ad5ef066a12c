"""Replicas that lose PostgreSQL, the journal, or each other."""

from contextlib import closing
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import ConnectionClosed

from floorwatch_alerts.delivery.outbox import stored
from floorwatch_alerts.postgresql import connected
from floorwatch_alerts.store import Store
from floorwatch_common.v1.incident_pb2 import SEVERITY_CRITICAL, Incident, Snapshot
from tests.alerts.shift import PASSWORD
from tests.cluster import servers
from tests.delivery.room import JPEG, a_fall
from tests.delivery.servers import PATIENCE_S, Receiver, eventually
from tests.store.gag import Gag
from tests.store.replicas import Replicas, hears, integrator

pytestmark = pytest.mark.cluster


@pytest.fixture
def phone():
    with closing(Receiver()) as receiver:
        yield receiver


@pytest.fixture
def gag(database_url):
    with closing(Gag(urlsplit(database_url).port)) as gag:
        yield gag


@pytest.fixture
def replicas(database_url, gag):
    url = database_url.replace(f":{urlsplit(database_url).port}/", f":{gag.port}/")
    with servers.kafka() as broker, closing(Replicas(broker, url)) as replicas:
        yield replicas


def test_with_postgresql_silent_alarms_go_out_and_are_stored_later(
    replicas, gag, phone, database_url
):
    leader, follower = replicas.pair(phone.webhook())
    token = leader.post("/tokens", name="wall", role="viewer")["token"]
    leader.post("/users", name="ann", role="operator", password=PASSWORD)
    login = leader.client().post("/session", json={"name": "ann", "password": PASSWORD})
    operator = follower.client({"X-CSRF-Token": login.json()["csrf_token"]})
    operator.cookies, wall = login.cookies, follower.client({"Authorization": f"Bearer {token}"})
    follower.desk.accounts.refresh()
    console = follower.listen()

    gag.hold()
    follower.desk.publish(fall := a_fall())
    assert hears(console, "raised")["id"] == fall.id
    eventually(lambda: phone.types() == ["incident.raised"])
    eventually(lambda: leader.faults() == follower.faults() == ["database"])
    assert [each["id"] for each in wall.get("/queue").json()["items"]] == [fall.id]
    operator.post(f"/incidents/{fall.id}/acknowledge").raise_for_status()
    assert operator.get("/incidents").status_code == 503
    with pytest.raises(ConnectionClosed, match="4410"):
        follower.listen("?cursor=1").recv(timeout=PATIENCE_S)
    assert hears(follower.listen(), "current")["id"] == fall.id

    for each in leader, follower:
        each.desk.publish(Snapshot(incident_id=fall.id, jpeg=JPEG))
    hears(console, "pictured")
    leader.close()  # All that it has not stored goes with it.
    eventually(lambda: follower.desk.leads)
    follower.post(f"/incidents/{fall.id}/resolve", outcome="real", confirm=True)

    gag.release()
    eventually(lambda: follower.faults() == [])
    with connected(database_url) as engine:
        eventually(lambda: Store(engine).incident(fall.id) == follower.desk.incident(fall.id))
        assert Store(engine).snapshot(fall.id) == JPEG
        eventually(lambda: all(each["state"] != "waiting" for each in stored(engine, fall.id)))
    actions = [entry["action"] for entry in follower.desk.timeline(fall.id)]
    assert actions == ["raised", "acknowledged", "resolved"]
    assert phone.types() == [f"incident.{action}" for action in actions]
    with integrator(replicas.broker) as reader:
        assert len(reader.story(fall.id, until="resolved")) == 4


def test_a_replica_that_starts_later_recovers_what_only_the_journal_has(replicas, gag, phone):
    first = replicas.start(phone.webhook())
    eventually(lambda: first.desk.leads)
    first.desk.publish(sent := a_fall())
    eventually(phone.types)
    gag.hold()
    phone.answer = lambda _: 503
    first.desk.publish(owed := a_fall())
    first.close()
    gag.release()

    phone.answer = lambda _: 200
    second = replicas.start(phone.webhook())
    assert [each.id for each in second.desk.open_incidents()] == [sent.id, owed.id]
    second.post(f"/incidents/{owed.id}/acknowledge")
    eventually(lambda: "incident.acknowledged" in phone.types())
    assert [each["data"]["id"] for each in phone.payloads()] == [sent.id, owed.id, owed.id]
    with integrator(replicas.broker) as reader:
        assert reader.story(owed.id, until="acknowledged") == ["raised", "acknowledged"]
        assert reader.story(sent.id, until="raised") == ["raised"]


def test_a_leader_that_is_cut_off_gives_way_and_what_was_done_there_counts(replicas, phone):
    old, new = replicas.pair(phone.webhook())
    old.desk.publish(answered := a_fall())
    old.desk.publish(worse := a_fall())
    eventually(lambda: [each["state"] for each in deliveries(new, worse)] == ["sent"])

    old.wire.cut()
    for each in answered, worse:
        old.post(f"/incidents/{each.id}/acknowledge")
    answered.MergeFrom(Incident(revision=2, place="Hall, door"))
    worse.MergeFrom(Incident(revision=2, severity=SEVERITY_CRITICAL))
    unheard = a_fall()
    for each in answered, worse, unheard:
        new.desk.publish(each)
    assert {each.id: each.revision for each in new.desk.open_incidents()}[unheard.id] == 1
    eventually(lambda: new.desk.leads and not old.desk.leads)
    assert "cluster" in old.faults()
    assert old.api.post(f"/incidents/{worse.id}/notes", json={"text": "x"}).status_code == 503

    old.wire.mend()
    eventually(lambda: new.get(f"/incidents/{answered.id}")["state"] == "acknowledged")
    eventually(lambda: old.get("/incidents") == new.get("/incidents"))
    shown = {each["id"]: (each["place"], each["state"]) for each in old.get("/incidents")["items"]}
    assert shown == {
        answered.id: ("Hall, door", "acknowledged"),
        worse.id: ("Hall", "unacknowledged"),
        unheard.id: ("Hall", "unacknowledged"),
    }
    eventually(lambda: unheard.id in [each["data"]["id"] for each in phone.payloads()])
    ids = [each["id"] for each in phone.payloads()]
    assert len(ids) == len(set(ids))


def deliveries(replica, incident):
    return replica.api.get(f"/incidents/{incident.id}/deliveries").json().get("items", [])
