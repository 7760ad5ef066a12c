"""Teaching through real servers: the cluster, a browser, and a camera."""

import pytest
from playwright.sync_api import expect

from floorwatch.cluster.kafka import Kafka
from floorwatch_common.site import Camera
from floorwatch_common.v1.teaching_pb2 import Sample, Schooling, Standing
from floorwatch_training.teaching.sources import runs_from
from tests.cluster.cluster import Cluster
from tests.console.conftest import browser, page, room  # noqa: F401
from tests.rtsp import RtspServer, needs_rtsp
from tests.teaching.hall import CAMERA, busy, hall
from tests.teaching.test_school import WHITE


@pytest.mark.cluster
def test_the_teacher_service_collects_over_kafka_and_operators_see_it(tmp_path):
    with Cluster(tmp_path) as cluster:
        cluster.open(["alerts", "console", "teacher"])
        camera = {"id": CAMERA, "source": "rtsp://camera.invalid/never-dialled"}
        cluster.api.post("/site/cameras", json=camera).raise_for_status()
        detector = cluster.enter_context(Kafka(cluster.broker.url))

        def is_collecting():
            detector.publish(Standing(camera_id=CAMERA, people=1))
            for time_s in range(4):
                detector.publish(Sample(camera_id=CAMERA, time_s=time_s, jpeg=WHITE))
            [shown] = cluster.get("/cameras")["items"]
            return shown["teaching"] and shown["teaching"]["state"] == "collecting"

        cluster.until(is_collecting, "collecting")
        assert cluster.remove(cluster["teacher"]) == 0


def test_the_console_shows_how_far_a_camera_has_got(room, page):  # noqa: F811
    room.log_in(page, to="setup/cameras")
    expect(page.get_by_role("columnheader", name="Teaching")).to_be_visible()
    room.desk.publish(
        Schooling(camera_id="hall", state="learning", progress=0.4, cause="it is dark")
    )
    expect(page.get_by_role("row").filter(has_text="Learning, 40%")).to_contain_text("it is dark")


@needs_rtsp
def test_pictures_are_taken_from_a_live_camera_behind_its_masks(tmp_path):
    scene = busy(hall(), for_s=1)
    video = scene.write_video(scene.cameras[0], tmp_path / "hall.mp4", fps=8)
    with RtspServer("secret") as server:
        masks = [{"polygon": [(0, 0), (1, 0), (1, 0.5), (0, 0.5)]}]
        camera = Camera(id=CAMERA, source=server.publish(video, "hall"), masks=masks)
        [_, picture], *_ = next(runs_from(camera, duration_s=30))
    assert picture[:120].std() == 0 < picture[130:].std()
