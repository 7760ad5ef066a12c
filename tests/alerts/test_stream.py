from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets.exceptions import ConnectionClosed

from floorwatch_alerts.faults import Fault
from tests.alerts.shift import NOON_S, Shift, fall, hear, locked


def closed_with(websocket):
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            hear(websocket)
    return closed.value.rcvd.code


def test_a_client_that_comes_back_misses_nothing_stored_or_not_even_after_a_restart(data_dir):
    with Shift(data_dir) as shift:
        with shift.raises(fall(1)).listen() as websocket:
            cursor = hear(websocket)["cursor"]
        shift.raises(fall(2), fall(2, revision=2, end_s=NOON_S + 3))
        shift.post("/incidents/i2/resolve", outcome="false")
    with (
        Shift(data_dir, now_s=NOON_S - 60) as shift,  # The clock was set back.
        locked(data_dir),
        shift.raises(fall(3)).listen(f"?cursor={cursor}") as websocket,
    ):
        shift.raises(fall(4))
        heard = [hear(websocket) for _ in range(5)]
    assert [(each["id"], each["event"]) for each in heard] == [
        ("i2", "raised"),
        ("i2", "ended"),
        ("i2", "resolved"),
        ("i3", "raised"),
        ("i4", "raised"),
    ]


def test_reconnecting_again_and_again_amid_changes_gives_each_once_in_commit_order(shift):
    committed, heard, cursor = [], [], 0
    shift.desk.in_transaction(lambda _, change: committed.append(change.incident.id))
    with ThreadPoolExecutor(4) as threads:
        threads.map(shift.raises, map(fall, range(300)))
        while len(heard) < 300:
            with shift.listen(f"?cursor={cursor}", max_queue=None) as websocket:
                heard += [hear(websocket) for _ in range(30)]
            cursor = heard[-1]["cursor"]
    shift.get("/audit")
    assert [each["id"] for each in heard] == committed
    assert len(set(committed)) == 300


def test_the_cursor_comes_only_once_every_open_incident_has(shift):
    with shift.raises(fall(1), fall(2)).listen() as websocket:
        assert [hear(websocket)["cursor"] is None for _ in range(2)] == [True, False]


def test_a_cursor_that_cannot_be_resumed_from_is_refused(shift, monkeypatch):
    monkeypatch.setattr("floorwatch_alerts.store.KEEP_CHANGES", 2)
    shift.raises(fall(1), fall(2), fall(3)).desk.tidy()
    shift.get("/audit")
    for cursor in (0, 2**62):
        with shift.listen(f"?cursor={cursor}") as websocket:
            assert closed_with(websocket) == 4410
    assert len(shift.desk.ledger.changes_after(0, limit=9)) == 2


def test_heartbeats_carry_the_cursor_and_the_faults(shift):
    with shift.listen("?heartbeat=true") as websocket:
        assert hear(websocket)["faults"] == []
        shift.desk.report_faults(lambda: [Fault("storage", "full")])
        shift.raises(fall())
        change = next(each for each in iter(lambda: hear(websocket), None) if "id" in each)
        beat = hear(websocket)
    assert (beat["event"], beat["cursor"]) == ("heartbeat", change["cursor"])
    assert beat["faults"] == [{"kind": "storage", "message": "full"}]


def test_a_revoked_token_closes_its_websocket(shift):
    made = shift.post("/tokens", name="wall", role="viewer")
    with shift.listen(headers={"Authorization": f"Bearer {made['token']}"}) as websocket:
        shift.api.delete(f"/tokens/{made['id']}")
        assert closed_with(websocket) == 4401
