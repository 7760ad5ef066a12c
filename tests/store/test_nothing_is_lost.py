import shutil

from sqlalchemy import event

from benchmarks.kills import FAILURES, kill
from floorwatch_alerts.journal import HEADER, RESERVED_BYTES, lines_in
from floorwatch_common.v1.incident_pb2 import Silence, Snapshot
from tests.alerts.shift import Shift, eventually, fall, hear, locked
from tests.delivery.room import JPEG


def killed(data_dir, tmp_path):
    """The folder as a kill at this moment would leave it."""
    return shutil.copytree(data_dir, tmp_path / "killed", ignore=shutil.ignore_patterns("*-shm"))


def test_kills_lose_nothing_and_double_nothing():
    totals = kill(3)
    assert (totals["kills"], totals["alarms"]) == (3, 3)
    assert {name: totals[name] for name in FAILURES if totals[name]} == {}


def test_what_was_told_but_not_yet_stored_is_found_after_a_kill(data_dir, tmp_path):
    with Shift(data_dir) as shift, locked(data_dir):
        shift.raises(fall(1), fall(2))
        shift.desk.feed.act("i1", "ann", lambda act: act.note("On my way"))
        shift.desk.feed.act("i2", "ann", lambda act: act.silence("", True), Silence(id="poster"))
        told, folder = shift.get("/incidents"), killed(data_dir, tmp_path)
    for _ in range(2):
        with Shift(folder) as shift:
            assert shift.get("/incidents") == told
            assert shift.ids("/silences") == ["poster"]
            timeline = shift.get("/incidents/i1/timeline")["items"]
            assert [entry["detail"] for entry in timeline] == ["warning fall", "On my way"]
        assert lines_in(folder / "journal") == []


def test_a_line_that_the_kill_cut_short_spoils_no_other(data_dir, tmp_path):
    with Shift(data_dir) as shift:
        shift.desk.writer.settle()
        with locked(data_dir):
            shift.raises(fall(1), fall(2))
            journal = killed(data_dir, tmp_path) / "journal"
    first = HEADER.size + lines_in(journal)[0].ByteSize()
    journal.write_bytes(journal.read_bytes()[: first + 20])
    with Shift(journal.parent) as shift:
        assert shift.raises(fall(3)).ids("/incidents") == ["i3", "i1"]


def test_on_a_full_disk_alarms_go_out_the_fault_is_shown_and_all_is_stored_later(data_dir):
    def fill(connection, *_):
        connection.execute(f"PRAGMA max_page_count = {1 if is_full else 2**30}")

    with Shift(data_dir) as shift, shift.listen() as websocket:
        is_full = True
        event.listen(shift.desk.engine, "checkout", fill)
        shift.raises(fall(1), Snapshot(incident_id="i1", jpeg=JPEG))
        assert eventually(lambda: "disk is full" in str(shift.get("/status")["faults"]))
        shift.raises(fall(2)).post("/incidents/i2/acknowledge")
        heard = [hear(websocket)["event"] for _ in range(4)]
        assert heard == ["raised", "pictured", "raised", "acknowledged"]
        assert (data_dir / "journal").stat().st_size == RESERVED_BYTES  # It needed no new room.
        is_full = False
        assert eventually(lambda: not shift.get("/status")["faults"])
    with Shift(data_dir) as shift:
        assert shift.ids("/incidents?state=acknowledged") == ["i2"]
        assert shift.desk.snapshot("i1") == JPEG


def test_a_database_that_is_deleted_while_it_runs_is_a_fault_and_is_made_anew(data_dir):
    with Shift(data_dir) as shift, shift.listen() as websocket:
        shift.raises(fall(1)).desk.writer.settle()
        (data_dir / "floorwatch.db").unlink()
        assert "has gone" in shift.get("/status")["faults"][0]["message"]
        shift.raises(fall(2))
        assert [hear(websocket)["id"] for _ in range(2)] == ["i1", "i2"]
    with Shift(data_dir) as shift:
        assert shift.raises(fall(3)).ids("/queue")[-1] == "i3"
        assert shift.get("/status")["faults"] == []
