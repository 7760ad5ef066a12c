import json
import subprocess
import time
from hashlib import sha256
from io import BytesIO
from zipfile import ZipFile

import cv2
import numpy as np
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from floorwatch.pipeline import Pipeline
from floorwatch_common.v1.track_pb2 import BEHAVIOUR_DOWN, Evidence, Tracks
from floorwatch_ingest.clock import now_s
from floorwatch_media.sieve import VALID_S
from tests.media.room import eventually, opened
from tests.media.studio import BOX, RED_BAND, filmed, is_masked, numbers_of, pictures_in, site_with


def picture_of(jpeg):
    return cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)


def live(room, token, camera="hall"):
    address = f"{room.desk.url.replace('http', 'ws')}/api/v1/cameras/{camera}/live"
    return connect(address, additional_headers={"Authorization": f"Bearer {token}"}, max_queue=None)


def exported(room):
    return ZipFile(BytesIO(room.api.get("/incidents/a/export").content))


def test_a_clip_is_served_whole_or_in_ranges(room, film):
    clip = room.records(film[:100])
    whole = room.api.get("/incidents/a/clip")
    video, size = whole.content, clip["size_bytes"]
    assert (whole.headers["content-type"], whole.headers["accept-ranges"]) == ("video/mp4", "bytes")
    assert numbers_of(video) == list(range(100)) and sha256(video).hexdigest() == clip["sha256"]
    for asked, first, last in [
        ("0-1", 0, 1),
        ("100-", 100, size - 1),
        ("-7", size - 7, size - 1),
        ("5-99999999", 5, size - 1),
    ]:
        part = room.api.get("/incidents/a/clip", headers={"Range": f"bytes={asked}"})
        assert (part.status_code, part.content) == (206, video[first : last + 1])
        assert part.headers["content-range"] == f"bytes {first}-{last}/{size}"
    beyond = room.api.get("/incidents/a/clip", headers={"Range": f"bytes={size}-"})
    assert (beyond.status_code, beyond.headers["content-range"]) == (416, f"bytes */{size}")
    assert room.api.get("/incidents/a/clip", headers={"Range": "bytes=a-b"}).content == video


def test_a_clip_is_served_while_it_grows(room, film):
    room.films(film)
    room.raises()
    (clip,) = eventually(room.clips)
    early = room.api.get("/incidents/a/clip").content
    eventually(lambda: room.clips()[0]["size_bytes"] > len(early))
    assert clip["growing"] and room.api.get("/incidents/a/clip").content.startswith(early)
    assert numbers_of(early)[:10] == list(range(10))


def test_what_does_not_exist_is_a_problem_in_one_line(room):
    room.raises()
    eventually(lambda: room.clips() == [])
    paths = ["a/clip", "a/summary", "a/clip?name=../../token", "b/clips", "%2E%2E/export"]
    replies = [room.api.get(f"/incidents/{path}") for path in paths]
    replies += [room.api.get(f"/cameras/{name}/still") for name in ("hall", "attic")]
    replies += [room.api.put("/incidents/b/hold")]
    kinds = {(reply.status_code, reply.headers["content-type"]) for reply in replies}
    assert kinds == {(404, "application/problem+json")}


@pytest.mark.parametrize("sdp", ["", "hello", "v=0\r\nm=video\r\n", "v=0\r\ns=-\r\nt=0 0\r\n"])
def test_an_offer_that_is_none_is_refused(room, sdp):
    assert room.api.post("/cameras/hall/webrtc", json={"sdp": sdp}).status_code == 422


def test_viewers_look_operators_hold_and_export_and_it_is_all_audited(room, film):
    room.records(film[:100])
    looks = [f"/incidents/a/{what}" for what in ("clips", "clip", "summary")]
    looks.append("/cameras/hall/still")
    token = room.desk.accounts.create_token("wall", "viewer")
    with room.client(None) as stranger, room.client(token) as viewer:
        assert {stranger.get(path).status_code for path in looks} == {401}
        assert {viewer.get(path).status_code for path in looks} == {200}
        assert viewer.put("/incidents/a/hold").status_code == 403
        assert viewer.get("/incidents/a/export").status_code == 403
    with pytest.raises(InvalidStatus):
        live(room, "guess")
    with live(room, token) as socket:
        with pytest.raises(TimeoutError):
            socket.recv(0.5)  # The camera is silent, and its last pictures are not live.
        room.films(film)
        assert socket.recv(30)
    room.api.put("/incidents/a/hold")
    assert room.api.get("/incidents/a/clips").json()["held"]
    room.api.delete("/incidents/a/hold")
    assert not room.api.get("/incidents/a/clips").json()["held"]
    entries = room.api.get("/audit").json()["items"]
    watched = {each["detail"] for each in entries if each["actor"] == "token:wall"}
    assert watched == {"clip", "summary", "still", "live"}
    assert {"held", "released"} <= {each["action"] for each in entries}


def test_live_video_ends_with_the_login(room, film):
    room.films(film)
    made = room.api.post("/tokens", json={"name": "wall", "role": "viewer"}).json()
    with live(room, made["token"]) as socket, pytest.raises(ConnectionClosed) as closed:
        room.api.delete(f"/tokens/{made['id']}")
        eventually(lambda: not socket.recv(30))
    assert closed.value.rcvd.code == 4401


def test_the_export_has_the_whole_story_and_its_hashes_check(room, film, tmp_path):
    clip = room.records(film[:100])
    room.api.get("/incidents/a/clip")
    room.api.post("/incidents/a/notes", json={"text": "Ambulance appelée"})
    exported(room).extractall(folder := tmp_path / "export")
    checked = subprocess.run(["sha256sum", "-c", "SHA256SUMS"], cwd=folder, capture_output=True)
    assert checked.returncode == 0 and checked.stdout.count(b"OK") == 7
    read = {path.stem: json.loads(path.read_bytes()) for path in folder.glob("*.json")}
    (listed,) = read["clips"]
    assert listed["sha256"] == clip["sha256"] and listed["intact"] is True
    assert numbers_of((folder / listed["file"]).read_bytes()) == list(range(100))
    assert [each["action"] for each in read["viewers"]] == ["watched", "exported"]
    assert "Ambulance appelée" in [each["detail"] for each in read["timeline"]]
    assert (read["incident"]["id"], read["deliveries"]) == ("a", [])

    stored = next(room.desk.data_dir.glob("clips/a/*.mp4"))
    stored.write_bytes(stored.read_bytes()[:-1] + b"?")
    assert json.loads(exported(room).read("clips.json"))[0]["intact"] is False


def test_a_mask_drawn_while_running_covers_every_picture_at_once(room, film):
    room.records(film[:100])
    before = eventually(lambda: (r := room.api.get("/incidents/a/snapshot")).is_success and r)
    assert not is_masked(picture_of(before.content))
    room.api.get("/incidents/a/summary")
    room.masks(RED_BAND)
    export = exported(room)
    (listed,) = json.loads(export.read("clips.json"))
    jpegs = [room.api.get(p).content for p in ("/incidents/a/snapshot", "/cameras/hall/still")]
    pictures = [
        *map(picture_of, [*jpegs, export.read("snapshot.jpg")]),
        *pictures_in(export.read(listed["file"])),
        *pictures_in(room.api.get("/incidents/a/clip").content),
        *(each[:, :160] for each in pictures_in(room.api.get("/incidents/a/summary").content)),
    ]
    assert len(pictures) > 240 and all(map(is_masked, pictures))
    assert listed["masked_since"] and listed["intact"]


def test_an_operator_silences_a_mannequin_and_undoes_it(room, tmp_path):
    alerts = Pipeline(room.bus, room.desk).alerts(room.pictures.sieve)
    alerts.start()
    lying = Evidence(behaviour=BEHAVIOUR_DOWN, track_id=1, since_s=now_s() - 60)
    mannequin = Tracks(ids=[1], born_s=[0], xyxy=BOX, scores=[1], evidence=[lying])
    room.films(filmed(tmp_path, seconds=1, first=0b1010101010)[:1], tracks=mannequin)

    def alarms():
        return room.api.get("/incidents?open=true").json()["items"]

    (alarm,) = eventually(alarms)
    address = f"/incidents/{alarm['id']}/silence"
    silence = eventually(lambda: room.api.post(address, json={"confirm": True}).json().get("id"))
    time.sleep(VALID_S + 1)
    assert alarms() == []
    room.api.delete(f"/silences/{silence}").raise_for_status()
    assert eventually(alarms)[0]["id"] != alarm["id"]
    alerts.finish()


def test_the_snapshot_is_erased_with_the_clip(room, film):
    room.records(film[:100])
    eventually(lambda: room.api.get("/incidents/a/snapshot").is_success)
    room.api.patch("/site", json={"storage": {"keep_days": 1e-6}}).raise_for_status()
    eventually(lambda: room.api.get("/incidents/a/snapshot").status_code == 404)
    assert room.api.get("/incidents/a/clip").status_code == 404


def test_a_store_that_cannot_be_used_is_shown_and_the_clip_still_plays(data_dir, tmp_path, film):
    with opened(data_dir, site_with(url=str(tmp_path / "unmounted" / "clips"))) as room:
        room.records(film[:100])
        faults = eventually(
            lambda: [f for f in room.api.get("/status").json()["faults"] if f["kind"] == "storage"]
        )
        assert "unmounted" in faults[0]["message"]
        assert numbers_of(room.api.get("/incidents/a/clip").content) == list(range(100))
