from contextlib import closing
from hashlib import sha256

import pytest

from floorwatch.pictures import Pictures
from floorwatch_alerts import delivery
from floorwatch_alerts.moving import move
from floorwatch_common.bus import Bus, Inbox
from floorwatch_common.errors import UserError
from tests.alerts.shift import Shift, fall, locked
from tests.cli.commands import floorwatch
from tests.cluster import servers
from tests.delivery.servers import SECRET, Receiver, eventually
from tests.store import released
from tests.store.replicas import KEY, Replicas, integrator


@pytest.fixture
def old(tmp_path):
    return released.unpack(tmp_path)


@pytest.fixture
def phone(monkeypatch):
    with closing(Receiver()) as receiver:
        monkeypatch.setenv("NURSE_CALL", f"http://{receiver.host}/hook")
        monkeypatch.setenv("NURSE_CALL_SECRET", SECRET)
        yield receiver


def test_a_data_folder_of_the_last_release_opens_whole(old, data_dir, phone):
    parts = delivery.attach, Pictures(Bus(), Inbox("pictures", lossy=True)).attach
    with Shift(data_dir, site=None, now_s=old["now_s"], parts=parts) as shift:
        released.assert_same_answers(shift.api, old["answers"])
        [clip] = shift.get("/incidents/filmed/clips")["items"]
        assert sha256(shift.api.get("/incidents/filmed/clip").content).hexdigest() == clip["sha256"]
        assert shift.api.get("/incidents/filmed/snapshot").content.startswith(b"\xff\xd8")
        assert shift.client(old["viewer_token"]).get("/plan").content.startswith(b"RIFF")
        assert shift.desk.site.camera("door").password == "s3cret"
        [owed] = eventually(phone.payloads)
        assert (owed["type"], owed["data"]["id"]) == ("incident.raised", "down")
        shift.browser("ann").post("/incidents/down/acknowledge").raise_for_status()


@pytest.mark.cluster
def test_it_moves_into_postgresql_with_one_command(old, phone, database_url, monkeypatch):
    monkeypatch.setenv("FLOORWATCH_DATABASE_URL", database_url)
    monkeypatch.setenv("FLOORWATCH_KEY", KEY)
    moved = floorwatch("database", "move")
    assert "5 incidents, 1 snapshot, 1 user" in moved.stdout, moved.stderr
    del old["answers"]["/incidents/filmed/clips"]  # Those are the media service's.

    with servers.kafka() as broker, closing(Replicas(broker, database_url)) as replicas:
        replica = replicas.start_with(None, clock=lambda: old["now_s"])
        released.assert_same_answers(replica.api, old["answers"])
        assert replica.desk.site.camera("door").password == "s3cret"
        assert replica.api.get("/incidents/filmed/snapshot").content.startswith(b"\xff\xd8")
        replica.post("/incidents/down/acknowledge")
        eventually(lambda: phone.types() == ["incident.raised", "incident.acknowledged"])
        assert replica.get("/audit")["items"][0]["action"] == "acknowledged"
        with integrator(broker) as reader:
            eventually(lambda: reader.events("down"))
            news = [each["type"] for each in reader.events() if "subject" in each]
    assert news == ["floorwatch.incident.acknowledged"]


@pytest.mark.cluster
def test_a_move_that_would_lose_something_is_refused(old, data_dir, database_url, tmp_path):
    with Shift(data_dir, site=None) as shift:
        with pytest.raises(UserError, match="another floorwatch is using"):
            move(data_dir, database_url, KEY)
        with locked(data_dir):
            shift.raises(fall())
            unstored = (data_dir / "journal").read_bytes()
    clean, key = ((data_dir / name).read_bytes() for name in ("journal", "key"))
    for journal, its_key, cause in (unstored, key, "stop cleanly"), (clean, b"lost", "not open"):
        (data_dir / "journal").write_bytes(journal)
        (data_dir / "key").write_bytes(its_key)
        with pytest.raises(UserError, match=cause):
            move(data_dir, database_url, KEY)
    (data_dir / "key").write_bytes(key)
    assert move(data_dir, database_url, KEY)["incidents"] == 6
    with pytest.raises(UserError, match="in use already"):
        move(data_dir, database_url, KEY)
