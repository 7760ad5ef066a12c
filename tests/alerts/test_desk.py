import logging
import socket
import stat
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from floorwatch_alerts.desk import Desk
from floorwatch_common.errors import UserError
from floorwatch_common.site import Camera, Site
from floorwatch_common.v1.incident_pb2 import Snapshot
from tests.alerts.scene import Scene
from tests.alerts.shift import NOON_S, eventually, fall, hear, locked

INCIDENTS = "/api/v1/incidents"


@pytest.fixture
def desk(data_dir):
    with Desk(data_dir, Site(), port=0) as desk:
        yield desk


def bearer(desk):
    return {"Authorization": f"Bearer {desk.token_path.read_text()}"}


def get(desk, path, headers=None, **params):
    headers = bearer(desk) if headers is None else headers
    return httpx.get(desk.url + path, headers=headers, params=params, verify=False, trust_env=False)


def ids(desk, **filters):
    return [item["id"] for item in get(desk, INCIDENTS, **filters).json()["items"]]


def listen(desk, query="", **options):
    options = options or {"additional_headers": bearer(desk)}
    return connect(desk.url.replace("http", "ws") + "/api/v1/ws" + query, proxy=None, **options)


def test_a_fall_reaches_the_websocket_and_then_its_snapshot(desk):
    warning, critical = Scene(now_s=NOON_S).shows("fall", for_s=31).messages
    with listen(desk) as websocket:
        for message in [warning, Snapshot(incident_id=warning.id, jpeg=b"picture"), critical]:
            desk.publish(message)
        heard = [hear(websocket) for _ in range(3)]
    assert [(each["revision"], each["severity"], each["has_snapshot"]) for each in heard] == [
        (1, "warning", False),
        (2, "warning", True),
        (3, "critical", True),
    ]
    assert heard[0]["raised_time"] == "2027-01-15T12:00:00.000+00:00"
    assert get(desk, f"{INCIDENTS}/{warning.id}").json().items() < heard[-1].items()
    picture = get(desk, f"{INCIDENTS}/{warning.id}/snapshot")
    assert (picture.content, picture.headers["content-type"]) == (b"picture", "image/jpeg")
    assert "floorwatch_incidents_open 1.0" in get(desk, "/metrics").text


def test_a_new_client_hears_what_is_open_and_a_replay_is_not_announced(desk):
    desk.publish(fall(1, end_s=NOON_S + 9))
    desk.publish(fall(2))
    with listen(desk) as websocket:
        desk.publish(fall(2))
        desk.publish(fall(3))
        assert [hear(websocket)["id"], hear(websocket)["id"]] == ["i2", "i3"]


def test_a_client_that_stops_reading_is_closed_and_holds_nobody_up(desk):
    deaf = socket.socket()
    deaf.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    deaf.connect(("127.0.0.1", httpx.URL(desk.url).port))
    stalls = {"sock": deaf, "max_queue": 1, "additional_headers": bearer(desk)}
    with listen(desk, **stalls) as slow, listen(desk) as keen:
        for revision in range(1, 2001):
            desk.publish(fall(revision=revision, place="x" * 20_000))
            assert hear(keen)["revision"] == revision
        assert eventually(lambda: "websocket_clients 1.0" in get(desk, "/metrics").text)
        heard = []
        with pytest.raises(ConnectionClosed):
            while True:
                heard.append(hear(slow)["revision"])
    assert heard == list(range(1, len(heard) + 1))
    assert len(heard) < 2000


@pytest.mark.parametrize("stored", [True, False])
def test_lists_are_filtered_and_paged_newest_first(data_dir, stored):
    history = [
        fall(1, end_s=NOON_S + 5),
        fall(2, camera_id="it's; --"),
        fall(3, type="INCIDENT_TYPE_COLLAPSE"),
        fall(4, severity="SEVERITY_CRITICAL", start_s=NOON_S + 3),
    ]
    with Desk(data_dir, Site(), port=0) as desk:
        for incident in history if stored else history[:1]:
            desk.publish(incident)
    with Desk(data_dir, Site(), port=0) as desk, locked(data_dir):
        for incident in [] if stored else history[1:]:
            desk.publish(incident)
        first = get(desk, INCIDENTS, limit=1).json()
        rest = get(desk, INCIDENTS, limit=3, cursor=first["next_cursor"]).json()
        assert [item["id"] for item in first["items"] + rest["items"]] == ["i4", "i3", "i2", "i1"]
        assert rest["next_cursor"] is None
        assert (ids(desk, open=False), ids(desk, open=True)) == (["i1"], ["i4", "i3", "i2"])
        assert ids(desk, camera_id="it's; --") == ["i2"]
        assert (ids(desk, type="collapse"), ids(desk, severity="critical")) == (["i3"], ["i4"])
        assert ids(desk, since="2027-01-15T13:00:02+01:00", until=NOON_S + 3) == ["i2"]


def test_when_the_database_cannot_be_written_it_warns_anyway_and_stores_later(data_dir, caplog):
    with Desk(data_dir, Site(), port=0) as desk, listen(desk) as websocket:
        with locked(data_dir):
            desk.publish(fall())
            desk.publish(Snapshot(incident_id="i1", jpeg=b"picture"))
            assert hear(websocket)["id"] == "i1"
            assert eventually(lambda: "cannot write to the database" in caplog.text)
            assert get(desk, f"{INCIDENTS}/i1/snapshot").content == b"picture"
        assert eventually(lambda: "has caught up" in caplog.text)
    with Desk(data_dir, Site(), port=0) as desk:
        assert get(desk, f"{INCIDENTS}/i1/snapshot").content == b"picture"


def test_leaving_stores_everything_from_every_thread(data_dir):
    with Desk(data_dir, Site(), port=0) as desk, ThreadPoolExecutor(4) as threads:
        list(threads.map(desk.publish, map(fall, range(50))))
    with Desk(data_dir, Site(), port=0) as desk:
        assert [incident.track_id for incident in desk.open_incidents()] == list(range(50))


def test_someone_down_across_a_restart_is_one_incident(data_dir):
    with Desk(data_dir, Site(), port=0) as desk:
        (warning,) = Scene(now_s=NOON_S).shows("fall").messages
        desk.publish(warning)
        desk.publish(Snapshot(incident_id=warning.id, jpeg=b"picture"))
    with Desk(data_dir, Site(), port=0) as desk:
        scene = Scene(open_incidents=desk.open_incidents(), now_s=NOON_S + 60)
        for change in scene.shows("down", track=5).shows("up", track=5).messages:
            desk.publish(change)
        (item,) = get(desk, INCIDENTS).json()["items"]
    assert (item["id"], item["severity"], item["open"]) == (warning.id, "critical", False)
    assert item["has_snapshot"]


@pytest.mark.parametrize(
    "path", [INCIDENTS, f"{INCIDENTS}/i1", f"{INCIDENTS}/i1/snapshot", "/metrics"]
)
def test_everything_private_needs_the_token(desk, path):
    for headers in [{}, {"Authorization": "Bearer wrong"}, {"Authorization": b"Bearer caf\xe9"}]:
        reply = get(desk, path, headers)
        assert (reply.status_code, reply.headers["www-authenticate"]) == (401, "Bearer")
    assert get(desk, path, {}, token=desk.token_path.read_text()).status_code == 401


def test_a_browser_shows_the_token_in_its_own_ways_and_none_is_logged(desk, caplog):
    caplog.set_level(logging.DEBUG)
    token = desk.token_path.read_text()
    desk.publish(fall())
    with listen(desk, subprotocols=["bearer", token]) as websocket:
        assert (websocket.subprotocol, hear(websocket)["id"]) == ("bearer", "i1")
    with listen(desk, f"?token={token}", additional_headers={}) as websocket:
        assert hear(websocket)["id"] == "i1"
    with pytest.raises(InvalidStatus, match="401"), listen(desk, f"?token={token}x", origin=None):
        pass
    by_the_server = [record for record in caplog.records if record.name != "websockets.client"]
    assert not [r for r in by_the_server if token in r.getMessage() or r.levelno >= logging.ERROR]


def test_the_token_is_made_once_unless_the_environment_gives_it(data_dir, monkeypatch):
    with Desk(data_dir, Site(), port=0) as desk:
        made = bearer(desk)
    with Desk(data_dir, Site(), port=0) as desk:
        assert get(desk, INCIDENTS, made).status_code == 200
    monkeypatch.setenv("FLOORWATCH_TOKEN", "my own")
    with Desk(data_dir, Site(), port=0) as desk:
        assert get(desk, INCIDENTS, made).status_code == 401
        assert get(desk, INCIDENTS, {"Authorization": "Bearer my own"}).status_code == 200


@pytest.mark.parametrize(
    ("path", "params", "status", "names"),
    [
        (f"{INCIDENTS}/none", {}, 404, "no incident"),
        (f"{INCIDENTS}/none/snapshot", {}, 404, "no snapshot"),
        ("/docs", {}, 404, "Not Found"),
        (INCIDENTS, {"limit": 0}, 422, "limit"),
        (INCIDENTS, {"cursor": "nan_x"}, 422, "cursor"),
        (INCIDENTS, {"severity": "high"}, 422, "critical"),
        (INCIDENTS, {"camera": "hall"}, 422, "camera"),
        (INCIDENTS, {"since": "2027-01-15T12:00"}, 422, "timezone"),
    ],
)
def test_errors_are_problems_that_name_the_cause(desk, path, params, status, names):
    reply = get(desk, path, **params)
    assert reply.headers["content-type"] == "application/problem+json"
    assert (reply.status_code, reply.json()["status"]) == (status, status)
    assert names in reply.json()["detail"]


def test_the_api_describes_itself(desk):
    assert INCIDENTS in get(desk, "/api/v1/openapi.json").json()["paths"]


def test_health_needs_no_token(data_dir):
    answers = iter([True, False])
    with Desk(data_dir, Site(), port=0, healthy=lambda: next(answers)) as desk:
        assert [get(desk, "/healthz", {}).status_code for _ in range(2)] == [200, 503]


def test_the_data_is_private_and_holds_no_password(data_dir):
    data_dir.mkdir(mode=0o755)
    site = Site(cameras=[Camera(id="hall", source="rtsp://admin:hunter2@camera.test/live")])
    with Desk(data_dir, site, port=0):
        files = list(data_dir.iterdir())
        assert {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}
        assert stat.S_IMODE(data_dir.stat().st_mode) == 0o700
        stored = b"".join(path.read_bytes() for path in files)
    assert b"camera.test" in stored
    assert b"hunter2" not in stored


def test_a_port_or_folder_in_use_is_explained(desk, data_dir, tmp_path):
    port = httpx.URL(desk.url).port
    with pytest.raises(UserError, match=f"port {port}.*in use"), Desk(tmp_path / "b", Site(), port):
        pass
    with pytest.raises(UserError, match="another floorwatch"), Desk(data_dir, Site(), port=0):
        pass
    with Desk(tmp_path / "b", Site(), port=0) as second:
        assert ids(second) == []


def test_a_data_folder_that_is_a_file_is_explained(data_dir):
    data_dir.touch()
    with pytest.raises(UserError, match="cannot use the data"), Desk(data_dir, Site(), port=0):
        pass
