import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from floorwatch_alerts.delivery.outbox import stored
from floorwatch_common.v1.incident_pb2 import SEVERITY_CRITICAL, Incident
from tests.delivery.servers import eventually

DOOMED = """
import json, sys, pathlib
from tests.delivery.room import Room
room = Room(pathlib.Path(sys.argv[1]))
room.open(*json.loads(sys.argv[2]))
room.falls(id="owed", pictured=True)
sys.stdin.read()
"""


def rows(data_dir, query):
    with closing(sqlite3.connect(data_dir / "floorwatch.db")) as database:
        return database.execute(query).fetchall()


def test_a_recipient_that_hangs_delays_no_other(room, receiver, another):
    receiver.awake.clear()
    hung_phone = {"name": "Phone", "address": f"json://{receiver.host}/?rto=60", "snapshot": False}
    room.open(hung_phone, another.webhook())
    room.falls()
    eventually(lambda: receiver.requests)
    for _ in range(9):
        room.falls()
    eventually(lambda: len(another.accepted) == 10)
    assert (len(receiver.requests), room.recipient("Phone")["waiting"]) == (1, 10)
    receiver.awake.set()


def test_failures_are_shown_until_they_end(room, receiver, mail):
    room.open(receiver.webhook(), mail.recipient(snapshot=False))
    assert (room.faults(), room.recipient("Nurse")["state"]) == ([], "untried")

    mail.close()
    fall = room.falls()
    assert room.error("Nurse") == "connection refused"
    assert (room.api.get("/recipients").json()["reach"], room.faults()) == ("some", ["delivery"])

    receiver.answer = lambda _: 500
    room.does("acknowledge", fall)
    assert room.error("Nurse call") == "it answered HTTP 500"
    assert "no_recipient" in room.faults()

    receiver.answer = lambda _: 200
    mail.start()
    assert {state for _, state in room.settled(fall)} == {"sent"}
    assert sorted(mail.subjects()) == ["Acknowledged: fall at Hall", "WARNING: fall at Hall"]
    assert (room.api.get("/recipients").json()["reach"], room.faults()) == ("all", [])


def test_a_site_with_no_recipients_has_no_fault(room):
    room.open()
    assert room.deliveries(room.falls()) == room.faults() == []
    assert room.api.get("/recipients").json() == {"reach": "nobody_named", "items": []}


def test_an_unset_variable_is_shown_before_any_alarm(room):
    room.open({"name": "Nurse", "address": "${NO_SUCH_ADDRESS}"})
    assert "NO_SUCH_ADDRESS is not set" in room.error("Nurse")
    assert "no_recipient" in room.faults()


def test_a_message_that_is_always_refused_holds_back_nothing(room, receiver):
    receiver.answer = lambda body: 400 if b"incident.noted" in body else 200
    room.open(receiver.webhook())
    fall = room.falls()
    room.does("notes", fall, text="on my way")
    room.sees(fall, severity=SEVERITY_CRITICAL)
    eventually(lambda: receiver.types() == ["incident.raised", "incident.rose"])


def test_a_warning_goes_out_while_the_database_cannot_be_written(room, receiver, data_dir):
    room.open(receiver.webhook())
    room.api.get("/recipients").raise_for_status()
    with closing(sqlite3.connect(data_dir / "floorwatch.db")) as rival:
        rival.execute("BEGIN IMMEDIATE")
        fall = room.falls()
        assert room.settled(fall) == [("raised", "sent")]
        assert stored(room.desk.engine, fall.id) == []
    eventually(lambda: stored(room.desk.engine, fall.id) == room.deliveries(fall))
    assert receiver.types() == ["incident.raised"]


def test_what_is_owed_is_stored_in_the_incidents_own_transaction(room, receiver):
    receiver.awake.clear()
    room.open(receiver.webhook())
    inside = []
    look = "SELECT incident_id, state FROM deliveries"
    room.desk.in_transaction(lambda connection, _: inside.extend(connection.exec_driver_sql(look)))
    fall = room.falls()
    assert eventually(lambda: inside) == [(fall.id, "waiting")]
    receiver.awake.set()


def test_a_restart_sends_nothing_twice_and_remembers_who_was_told(room, receiver):
    room.open(receiver.webhook())
    room.settled(fall := room.falls())
    room.close()
    room.open(receiver.webhook())
    room.does("acknowledge", fall)
    room.settled(fall)
    assert receiver.types() == ["incident.raised", "incident.acknowledged"]


def test_what_was_owed_is_delivered_after_sigkill(room, receiver, mail, broker, data_dir):
    receiver.answer = lambda _: 503
    mail.close()
    broker.start()
    heard = broker.listen()
    recipients = [receiver.webhook(), mail.recipient(), broker.recipient()]
    command = [sys.executable, "-c", DOOMED, data_dir, json.dumps(recipients)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, cwd=Path(__file__).parents[2]) as doomed:
        try:
            heard.shows("floorwatch/status", b"online")
            eventually(lambda: receiver.requests and rows(data_dir, "SELECT 1 FROM snapshots"))
        finally:
            doomed.kill()
    heard.shows("floorwatch/status", b"offline")

    receiver.answer = lambda _: 200
    mail.start()
    room.open(*recipients)
    room.settled(Incident(id="owed"))
    assert receiver.types() == ["incident.raised"]
    assert len({request.headers["webhook-id"] for request in receiver.requests}) == 1
    assert mail.subjects()[0] == "WARNING: fall at Hall"
    heard.shows("floorwatch/status", b"online")
    assert heard.now()["floorwatch/alarm"] == b"ON"


def test_correcting_an_address_sends_what_was_owed(room, receiver, another):
    another.answer = lambda _: 404
    room.open(another.webhook())
    fall = room.falls()
    room.error("Nurse call")
    room.api.patch("/site", json={"recipients": [receiver.webhook()]}).raise_for_status()
    assert room.settled(fall) == [("raised", "sent")]
    assert receiver.types() == ["incident.raised"]


@pytest.mark.parametrize("with_a_restart", [False, True])
def test_a_recipient_that_is_removed_is_owed_nothing(room, receiver, with_a_restart):
    receiver.answer = lambda _: 503
    room.open(receiver.webhook())
    fall = room.falls()
    room.error("Nurse call")
    if with_a_restart:
        room.close()
        room.open()
    else:
        room.api.patch("/site", json={"recipients": []}).raise_for_status()
    assert room.settled(fall) == [("raised", "abandoned")]
    assert room.faults() == []
