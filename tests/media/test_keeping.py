import shutil
import socket
import subprocess
import time
from hashlib import sha256
from types import SimpleNamespace

import pytest
from pydantic import ValidationError

from floorwatch_common.storage_settings import LiveView, Storage
from floorwatch_common.v1.incident_pb2 import (
    OUTCOME_FALSE,
    OUTCOME_REAL,
    SEVERITY_NOTICE,
    Handling,
)
from floorwatch_media.shelf import StorageError
from tests.media.studio import Studio, numbers_of, pictures_in, site_with
from tests.rtsp import free_port

HOUR_S, DAY_S = 3600, 86400
KINDS = {
    "unreviewed": {},
    "real": {"handling": Handling(outcome=OUTCOME_REAL)},
    "real-notice": {"severity": SEVERITY_NOTICE, "handling": Handling(outcome=OUTCOME_REAL)},
    "false": {"handling": Handling(outcome=OUTCOME_FALSE)},
    "notice": {"severity": SEVERITY_NOTICE},
    "drill": {"drill": True},
}


class Bucket:
    """A real S3 server on loopback."""

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.settings = {"url": "s3://site/clips", "endpoint_url": f"http://127.0.0.1:{self.port}"}
        (folder / "site").mkdir(parents=True)

    def start(self):
        options = f"--addr 127.0.0.1:{self.port} --auth-key clerk,sesame --config /dev/null"
        self._server = subprocess.Popen(["rclone", "serve", "s3", *options.split(), self.folder])
        while True:
            with socket.socket() as probe:
                if not probe.connect_ex(("127.0.0.1", self.port)):
                    return
            assert self._server.poll() is None
            time.sleep(0.02)

    def stop(self):
        self._server.kill()
        self._server.wait()


@pytest.fixture
def bucket(tmp_path, monkeypatch):
    if not shutil.which("rclone"):
        pytest.skip("rclone must be on PATH, to serve S3")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "clerk")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "sesame")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    bucket = Bucket(tmp_path / "s3")
    bucket.start()
    yield bucket
    bucket.stop()


@pytest.fixture(params=["data folder", "named folder", "s3"])
def storage(request, tmp_path):
    if request.param == "s3":
        return request.getfixturevalue("bucket").settings
    return {"url": str(tmp_path / "on the NAS")} if request.param == "named folder" else {}


def record(studio, film, *ids):
    for id in ids:
        studio.films(film[:50], from_s=studio.now_s).runs(studio.now_s + 2)
        studio.raises(id, **KINDS.get(id, {})).ends(id).runs(studio.now_s + 30)
    studio.keeper.tick(studio.now_s)


def kept(studio, after_s):
    studio.keeper.tick(studio.now_s + after_s)
    return {id for id in studio.incidents if studio.library.clips(id)}


def test_each_kind_is_kept_for_its_time_and_a_held_one_for_good(studio, film, storage):
    studio.site = site_with(**storage)
    record(studio, film, *KINDS, "held")
    studio.library.hold("held")
    assert kept(studio, 71 * HOUR_S) == {*KINDS, "held"}
    assert kept(studio, 73 * HOUR_S) == {"unreviewed", "real", "real-notice", "held"}
    assert kept(studio, 29.9 * DAY_S) == {"unreviewed", "real", "real-notice", "held"}
    assert kept(studio, 30.1 * DAY_S) == kept(studio, 4000 * DAY_S) == {"held"}
    assert sorted(studio.erased) == sorted(KINDS) and studio.library.is_held("held")
    studio.library.release("held")
    assert kept(studio, 4001 * DAY_S) == set() and studio.keeper.faults == []


def test_finished_clips_move_to_the_store_and_are_read_from_there(studio, film, storage, tmp_path):
    studio.site = site_with(**storage)
    record(studio, film, "a")
    assert bool(list(tmp_path.glob("clips/*"))) == (not storage)
    assert numbers_of(studio.video()) == list(range(50))
    assert studio.clip().sha256 == sha256(studio.video()).hexdigest()
    with studio.library.open(studio.clip()) as file:
        file.seek(5000)
        assert file.read(100) == studio.video()[5000:5100]
    assert len(pictures_in(studio.renders.summary(studio.clip()).result().read_bytes())) == 25


def test_over_the_size_limit_minor_clips_go_first_then_the_oldest(studio, film):
    record(studio, film, "held", "oldest", "newer", "false", "newest")
    studio.library.hold("held")
    each_gb = studio.clip("held").size_bytes / 1e9
    studio.site = site_with(max_gb=4.5 * each_gb)
    assert kept(studio, 20) == {"held", "oldest", "newer", "newest"}
    studio.site = site_with(max_gb=3.5 * each_gb)
    assert kept(studio, 40) == {"held", "newer", "newest"}
    studio.site = site_with(max_gb=0.5 * each_gb)
    assert kept(studio, 60) == {"held"} and "max_gb" in studio.keeper.faults[0]


def test_on_a_full_disk_the_oldest_clips_make_room(studio, film, tmp_path, monkeypatch):
    def small_disk(_):
        used = sum(path.stat().st_size for path in tmp_path.glob("clips/*/*.mp4"))
        return SimpleNamespace(total=total, free=total - used)

    record(studio, film, "oldest", "newer", "newest")
    total = 3.05 * studio.clip("oldest").size_bytes
    monkeypatch.setattr(shutil, "disk_usage", small_disk)
    assert kept(studio, 3) == {"newer", "newest"}
    assert "nearly full" in studio.keeper.faults[0]


def test_a_snapshot_with_no_clip_is_erased_at_the_same_age(studio):
    studio.raises("a").raises("held").pictured.extend(["a", "held"])
    studio.library.hold("held")
    studio.keeper.tick(29 * DAY_S)
    assert studio.erased == []
    studio.keeper.tick(31 * DAY_S)
    assert studio.erased == ["a"]


def test_a_clip_that_is_growing_is_neither_erased_nor_moved(studio, film, tmp_path):
    studio.site = site_with(url=str(tmp_path / "store"), max_gb=1e-9)
    studio.films(film).runs(2).raises().runs(4)
    assert kept(studio, 0) == {"a"} and not (tmp_path / "store").exists()


def test_losing_the_database_loses_no_clip_and_no_hold(studio, film, tmp_path):
    record(studio, film, "false", "held")
    studio.library.hold("held")
    new = Studio(tmp_path)
    new.keeper.tick(10 * DAY_S)
    assert new.library.clips("false")
    new.keeper.tick(400 * DAY_S)
    assert new.library.clips("held") and not new.library.clips("false")


def test_other_files_in_the_folder_are_left_alone(studio, film, tmp_path):
    others = [tmp_path / "store" / name for name in ("a/wedding.mp4", "b/1.json", "held")]
    for path in others:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    studio.site = site_with(url=str(tmp_path / "store"))
    record(studio, film, "a")
    assert kept(studio, 99 * DAY_S) == set() and all(path.exists() for path in others)


def test_naming_the_data_folders_own_clips_loses_nothing(studio, film, tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "clips")
    studio.site = site_with(url=str(tmp_path / "link"))
    record(studio, film, "a")
    assert kept(studio, 700) == {"a"} and studio.keeper.faults == []


def test_while_s3_is_away_clips_wait_here_and_play(studio, film, bucket):
    studio.site = site_with(**bucket.settings)
    bucket.stop()
    record(studio, film, "a")
    assert "cannot use s3://site/clips" in studio.keeper.faults[0]
    assert numbers_of(studio.video()) == list(range(50))
    bucket.start()
    assert kept(studio, 11) == {"a"} and studio.keeper.faults == []
    assert len(list(bucket.folder.glob("site/clips/a/*"))) == 3


def test_wrong_or_missing_keys_are_named_and_not_shown(studio, film, bucket, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "barley")
    studio.site = site_with(**bucket.settings)
    record(studio, film, "a")
    (fault,) = studio.keeper.faults
    assert "barley" not in fault and studio.clip().sha256
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    with pytest.raises(StorageError, match="needs AWS_ACCESS_KEY_ID"):
        studio.library.clips("another")


@pytest.mark.parametrize(
    "settings",
    [
        {"url": "clips"},
        {"url": "ftp://host/clips"},
        {"url": "s3://"},
        {"url": "s3://key:secret@bucket"},
        {"url": "/srv/clips", "endpoint_url": "http://127.0.0.1:9000"},
        {"url": "s3://bucket", "endpoint_url": "http://me:secret@127.0.0.1"},
        {"keep_days": 0},
    ],
)
def test_storage_that_cannot_be_meant_is_refused(settings):
    with pytest.raises(ValidationError) as refusal:
        Storage(**settings)
    assert "secret" not in str(refusal.value)


def test_settings_are_read_as_people_type_them():
    assert Storage(url=" S3://bucket/clips/ ").url == "s3://bucket/clips"
    assert LiveView(stun="stun:127.0.0.1:3478 ").stun == "127.0.0.1:3478"
