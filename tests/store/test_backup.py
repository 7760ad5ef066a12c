import stat
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from floorwatch.backup import back_up, restore
from floorwatch_common.errors import UserError
from floorwatch_common.v1.incident_pb2 import Snapshot
from tests.alerts.shift import Shift, fall, locked
from tests.cli.commands import floorwatch


@pytest.fixture
def archive(tmp_path, data_dir):
    with Shift(data_dir) as shift:
        shift.raises(fall(1))
    keep(data_dir / "clips/i1/hall.mp4", b"video")
    back_up(data_dir, tmp_path / "site.zip")
    return tmp_path / "site.zip"


def keep(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def test_a_running_site_is_backed_up_and_restored_on_another_machine(
    data_dir, tmp_path, monkeypatch
):
    archive, elsewhere = tmp_path / "my backup.zip", tmp_path / "new/data"
    with Shift(data_dir) as shift, ThreadPoolExecutor(1) as shell:
        shift.raises(fall(0), Snapshot(incident_id="i0", jpeg=b"picture"))
        shift.post("/site/cameras", id="door", source="rtsp://admin:s3cret@cam.test/")
        shift.post("/incidents/i0/acknowledge")
        for name in "clips/i0/hall.mp4", "teaching/a/students/day/student.bin", "renders/x.mp4":
            keep(data_dir / name, b"kept")
        saving, number = shell.submit(floorwatch, "backup", archive), 0
        while not saving.done():
            shift.raises(fall(number := number + 1)).desk.writer.settle()
        assert saving.result().returncode == 0, saving.result().stderr
        token = shift.desk.owner_token

    monkeypatch.setenv("FLOORWATCH_DATA_DIR", str(elsewhere))
    assert floorwatch("restore", archive).returncode == 0
    files = [path for path in elsewhere.rglob("*") if path.is_file()]
    assert {stat.S_IMODE(path.stat().st_mode) for path in [archive, *files]} == {0o600}
    assert {path.name for path in files if path.read_bytes() == b"kept"} == {
        "hall.mp4",
        "student.bin",
    }
    with Shift(elsewhere, site=None) as shift:
        numbers = [incident.track_id for incident in shift.desk.open_incidents()]
        assert numbers == list(range(len(numbers)))
        assert shift.get("/incidents/i0")["state"] == "acknowledged"
        assert shift.desk.snapshot("i0") == b"picture"
        assert shift.desk.site.camera("door").password == "s3cret"
        assert shift.desk.owner_token == token


def test_what_the_database_has_yet_to_take_is_in_the_backup_too(data_dir, tmp_path):
    with Shift(data_dir) as shift, locked(data_dir):
        shift.raises(fall())
        back_up(data_dir, tmp_path / "site.zip", with_clips=False)
    restore(tmp_path / "site.zip", tmp_path / "other")
    with Shift(tmp_path / "other") as shift:
        assert shift.ids("/incidents") == ["i1"]


def test_restoring_over_a_site_must_be_meant_and_loses_nothing(data_dir, archive):
    with Shift(data_dir) as shift:
        shift.raises(fall(2))
        with pytest.raises(UserError, match="another floorwatch is using"):
            restore(archive, data_dir, replace=True)
    keep(data_dir / "clips/i2/hall.mp4", b"newer")
    with pytest.raises(UserError, match="--replace"):
        restore(archive, data_dir)
    aside = restore(archive, data_dir, replace=True)
    for folder, ids in (data_dir, ["i1"]), (aside, ["i2", "i1"]):
        with Shift(folder) as shift:
            assert shift.ids("/incidents") == ids
    assert (data_dir / "clips/i2/hall.mp4").read_bytes() == b"newer"


def test_a_bad_archive_is_named_and_changes_nothing(data_dir, archive, tmp_path):
    whole, before = archive.read_bytes(), (data_dir / "floorwatch.db").read_bytes()
    (tmp_path / "cut.zip").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "flipped.zip").write_bytes(whole.replace(b"video", b"vidEo"))
    for name, member in ("other.zip", "notes.txt"), ("garbage.zip", "floorwatch.db"):
        with zipfile.ZipFile(tmp_path / name, "w") as zipped:
            zipped.writestr(member, "not a database" * 100)
    causes = {
        "cut.zip": "damaged",
        "flipped.zip": "damaged",
        "other.zip": "not a backup",
        "garbage.zip": "not a database",
        "missing.zip": "no such file",
    }
    for name, cause in causes.items():
        with pytest.raises(UserError, match=f"{name}.*{cause}"):
            restore(tmp_path / name, data_dir, replace=True)
    assert (data_dir / "floorwatch.db").read_bytes() == before
    assert not list(data_dir.glob("*re*-*"))


def test_a_backup_overwrites_nothing_and_needs_a_site(data_dir, archive, tmp_path):
    with pytest.raises(UserError, match="exists already"):
        back_up(data_dir, archive)
    with pytest.raises(UserError, match="no such file or directory"):
        back_up(data_dir, tmp_path / "no/where.zip")
    with pytest.raises(UserError, match="FLOORWATCH_DATA_DIR"):
        back_up(tmp_path / "empty", tmp_path / "new.zip")
