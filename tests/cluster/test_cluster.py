"""One cluster, of real servers and a process for each replica, goes through these in order."""

import io
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import av
import httpx
import pytest
from kafka import KafkaProducer
from websockets import InvalidStatus

from floorwatch.cluster import topics
from floorwatch_simulator import Scene
from tests.cluster.cluster import SERVICES, Cluster, Integrator
from tests.cluster.drill import FPS, HEALTH, Drill, film
from tests.cluster.parity import analysed, differences, replayed
from tests.deploy.triton import serving
from tests.rtsp import RtspServer, needs_rtsp

pytestmark = [pytest.mark.cluster, needs_rtsp]

LYING = "lying"  # The camera whose person stays on the floor through everything.


@pytest.fixture(scope="module")
def drill(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    with ExitStack() as opened:
        cluster = opened.enter_context(Cluster(folder, opened.enter_context(serving()))).open()
        cluster.settle()
        integrator = opened.enter_context(Integrator(cluster))
        yield Drill(cluster, integrator, opened.enter_context(RtspServer("p@ss")), film(folder))


@pytest.fixture(scope="module")
def cluster(drill):
    return drill.cluster


@pytest.fixture(scope="module")
def lying(drill):
    quick = {"grades": {"down_warning_s": 2}}  # For those who fall unseen.
    drill.cluster.api.patch("/site", json=quick).raise_for_status()
    drill.begin_a_fall(LYING)
    return drill.alarm_on(LYING)


def test_recordings_give_the_same_incidents_as_in_one_process(cluster):
    scenes = {"falls": Scene(seed=1), "walks": Scene(seed=3)}
    scenes["falls"].person().walks(1.5).falls(lands="side").lies_still(12)
    scenes["walks"].person().walks(3)
    paths = [s.write_video(s.camera(), cluster.folder / f"{n}.mp4", FPS) for n, s in scenes.items()]
    with ThreadPoolExecutor() as beside:
        replaying, embedded = beside.submit(replayed, cluster, paths), analysed(paths)
    assert [(each["type"], each["severity"]) for each in embedded] == [("fall", "critical")]
    assert differences(embedded, replaying.result()) == []
    inferences = "floorwatch_inference_seconds_count"
    assert cluster["detector"].metric(inferences, 'backend="triton"') > 0
    assert cluster["detector"].metric(inferences, 'backend="cpu"') == 0


def test_pictures_come_through_the_console(cluster, lying):
    incident = f"/incidents/{lying['id']}"
    cluster.until(lambda: cluster.get(incident)["has_snapshot"], "the snapshot")
    cluster.until(lambda: cluster.get(f"{incident}/clips")["items"], "the clip")
    for path in f"{incident}/snapshot", f"/cameras/{LYING}/still":
        assert cluster.api.get(path).content.startswith(b"\xff\xd8")
    with cluster.websocket(f"/cameras/{LYING}/live") as live:
        fragments = (item for item in live if isinstance(item, bytes))
        seen = b"".join(next(fragments) for _ in range(3))
    for video in cluster.api.get(f"{incident}/clip").content, seen:
        with av.open(io.BytesIO(video)) as opened:
            assert next(opened.decode(video=0)).width > 0
    assert cluster.api.get(f"{incident}/clip", headers={"Range": "bytes=0-9"}).status_code == 206
    assert "floorwatch" in cluster.api.get(f"{cluster.url}/").text

    def watchings():
        return [e for e in cluster.get(f"{incident}/timeline")["items"] if e["action"] == "watched"]

    cluster.until(watchings, "the audit of the viewing")


def test_one_login_serves_for_alerts_and_media_and_none_for_neither(cluster, lying):
    login = {"name": "ann", "password": "a long enough password"}
    cluster.api.post("/users", json=login | {"role": "viewer"}).raise_for_status()
    paths = "/incidents", f"/cameras/{LYING}/still"
    with httpx.Client(base_url=f"{cluster.url}/api/v1", trust_env=False, timeout=60) as browser:
        browser.post("/session", json=login).raise_for_status()
        assert [browser.get(path).status_code for path in paths] == [200, 200]
        cookie = {"Cookie": f"floorwatch={browser.cookies['floorwatch']}"}
        browser.cookies.clear()
        assert [browser.get(path).status_code for path in paths] == [401, 401]
    with cluster.websocket("/ws", additional_headers=cookie, origin=cluster.url) as alarms:
        assert any(lying["id"] in message for message in alarms)
    with pytest.raises(InvalidStatus, match="403"):
        cluster.websocket("/ws", additional_headers=cookie, origin="http://other.example").recv()


def test_ingest_tries_a_camera_and_media_judges_an_object(cluster, lying):
    assert cluster.api.post("/site/camera-test", json={"id": LYING}).json()["codec"] == "h264"
    wrong = cluster.api.post("/site/camera-test", json={"id": LYING, "password": "wrong"}).json()
    assert "password" in wrong["cause"]
    refusal = cluster.api.post(f"/incidents/{lying['id']}/silence", json={"confirm": True})
    assert "seen to move" in refusal.json()["detail"]


def test_teaching_conduct_and_camera_faults_work_as_in_one_process(cluster, drill, lying):
    scene, teacher = Scene(seed=3), cluster.add("teacher")
    scene.person().walks(3)
    clip = scene.write_video(scene.camera(), cluster.folder / "lawn.mp4", FPS)
    lawn = {"name": "lawn", "kind": "restricted", "polygon": [[0, 0], [1, 0], [1, 1], [0, 1]]}
    busy = {"source": drill.rtsp.publish(clip, "lawn"), "zones": [lawn], "profile": "care"}
    for camera in {"id": "lawn", **busy}, {"id": "dead", "source": drill.rtsp.url("dead")}:
        cluster.api.post("/site/cameras", json=camera).raise_for_status()

    def shown(camera_id):
        return next(each for each in cluster.get("/cameras")["items"] if each["id"] == camera_id)

    def types():
        return {(each["camera_id"], each["type"]) for each in cluster.get("/incidents")["items"]}

    cluster.until(lambda: (shown("lawn")["teaching"] or {}).get("progress"), "the first samples")
    cluster.until(
        lambda: {("lawn", "restricted_zone"), ("dead", "camera_fault")} <= types(), "both"
    )
    cluster.until(lambda: "password" in shown("dead")["cause"], "the cause")
    for camera_id in "lawn", "dead":
        drill.switch_off(camera_id)
    assert cluster.remove(teacher) == 0


def test_malformed_messages_are_counted_and_skipped(cluster, drill, lying):
    readers = {"detector": topics.FRAMES, "tracker": topics.OBSERVATIONS}
    readers |= {"fusion": topics.TRACKS, "alerts": topics.PEOPLE, "console": topics.LATEST}
    producer = KafkaProducer(bootstrap_servers=cluster.broker.address)
    for topic in readers.values():
        kind = topic.kinds[0].DESCRIPTOR.full_name.encode()
        producer.send(topic.name, b"\xff\xff not Protobuf", b"key", [("type", kind)]).get(60)
    producer.close()
    counted = "floorwatch_malformed_messages_total"
    cluster.until(
        lambda: all(cluster[k].metric(counted, t.name) for k, t in readers.items()), "the count"
    )
    assert "cluster" not in cluster.faults()


@pytest.mark.parametrize("services", ["tracker ingest console", "fusion media alerts"])
def test_a_fall_is_told_once_while_services_are_killed_in_turn(drill, lying, services):
    assert drill.kill(*services.split()).incident["open"]
    assert drill.mistakes() == []


def test_a_dead_detector_is_shown_and_its_replacement_finds_who_fell_meanwhile(
    cluster, drill, lying
):
    drill.begin_a_fall("unwatched")
    cluster["detector"].stop(signal.SIGKILL)
    killed_s = time.time()
    cluster.until(lambda: "detector" in cluster.faults(), "the fault")
    cluster["detector"].start()
    assert drill.outcome("unwatched", killed_s).incident["open"]
    cluster.until(lambda: drill.gaps(LYING, since_s=killed_s - 10), "the record of the gap")
    assert drill.mistakes() == []


@pytest.mark.parametrize("links", ["kafka", "redis postgresql triton"])
def test_a_fall_is_told_once_and_the_outage_shown_when_links_are_cut(drill, lying, links):
    assert drill.cut(*links.split()).incident["open"]
    assert drill.mistakes() == []


def test_new_replicas_take_cameras_and_the_first_can_leave(cluster, drill, lying):
    first = [cluster[service] for service in SERVICES if service != "console"]
    second = [cluster.add(replica.service) for replica in first]
    cluster.until(lambda: all(each.is_ready() for each in second), "their start")
    held = "floorwatch_cameras_held"
    cluster.until(lambda: all(each.metric(held) for each in first + second), "the sharing")
    drill.begin_a_fall("shared")
    assert [cluster.remove(replica) for replica in first] == [0] * len(first)
    drill.alarm_on("shared")
    cluster.settle()
    cluster.until(lambda: cluster.api.get(f"/cameras/{LYING}/still").is_success, "a picture")


def test_through_all_that_each_fall_was_one_incident_with_one_clock(cluster, drill, lying):
    assert drill.mistakes() == []
    [now] = drill.stored(LYING)
    assert now["type"] in HEALTH
    assert (now["id"], now["down_s"], now["open"]) == (lying["id"], lying["down_s"], True)
    assert now["severity"] == "critical"
    for log in cluster.folder.glob("*.log"):
        assert not [each for each in ("p@ss", "p%40ss", "s3cret") if each in log.read_text()]


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_only_the_detector_has_loaded_an_inference_library(cluster):
    for replica in cluster.replicas:
        mapped = Path(f"/proc/{replica.process.pid}/maps").read_text()
        assert ("openvino" in mapped) == (replica.service == "detector")
        assert "libtorch" not in mapped
