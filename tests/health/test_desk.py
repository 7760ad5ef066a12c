"""Camera faults in the control room: the queue, uptime, the map, phones and the heartbeat."""

import logging

import pytest
from pydantic import ValidationError

from floorwatch import stages
from floorwatch_alerts.delivery.message import Message
from floorwatch_alerts.delivery.routing import Router
from floorwatch_alerts.health.heartbeat import Heart
from floorwatch_common.errors import UserError
from floorwatch_common.site import Site
from tests.alerts.shift import NOON_S, Shift, eventually, fall
from tests.health.watchkeeping import Watch, site_of
from tests.ingest.servers import http_camera, send_file


@pytest.fixture
def room(data_dir):
    """The desk, and a watch over its two cameras."""
    with Shift(data_dir, site_of(2)) as shift:

        def hear(message):
            shift.scene.now_s = watch.now_s
            shift.desk.publish(message)
            shift.desk.tick()

        watch = Watch(shift.desk.site, hear=hear)
        yield shift, watch


def test_a_fault_sounds_but_a_person_who_is_down_comes_first(room):
    shift, watch = room
    watch.sees(10, silent=["c1"])
    shift.raises(fall(camera_id="c0", start_s=NOON_S + 10))
    person, camera = shift.get("/queue")["items"]
    assert (person["type"], camera["fault"], camera["soundings"]) == ("fall", "signal_lost", 1)
    assert shift.ids("/incidents?type=camera_fault") == [camera["id"]]
    assert shift.post(f"/incidents/{camera['id']}/resolve", outcome="real")["state"] == "resolved"


def test_a_covered_camera_is_shown_as_unwatched_and_loses_uptime(room):
    shift, watch = room
    watch.sees(30).sees(18, silent=["c1"]).sees(12, covered=True)
    [first, _] = shift.get("/map")["cameras"]
    assert (first["state"], first["cause"][:21]) == ("down", "the camera is covered")
    shift.desk.tidy()
    uptime = [(each["up_s"], each["down_s"]) for each in shift.get("/dashboard")["uptime"]]
    assert uptime == [pytest.approx(each, abs=1) for each in [(48, 12), (38, 22)]]


def test_the_map_has_the_floor_that_a_calibrated_camera_sees(data_dir):
    corners = [
        ((0, 1), (0.4, 0.9)),
        ((1, 1), (0.6, 0.9)),
        ((1, 0.5), (0.9, 0.1)),
        ((0, 0.5), (0.1, 0.1)),
    ]
    points = [{"picture": picture, "plan": plan} for picture, plan in corners]
    calibration = {"floor": "ground", "picture_px": (640, 480), "points": points}
    cameras = [{"id": "hall", "source": "0", "calibration": calibration}]
    site = Site(cameras=cameras, floors=[{"id": "ground", "width_m": 10, "height_m": 10}])
    with Shift(data_dir, site) as shift:
        *far, right, left = shift.get("/map")["footprints"]["hall"]
    assert [*left, *right] == pytest.approx([0.4, 0.9, 0.6, 0.9], abs=0.01)
    assert all(y < 0.1 for _, y in far)


def test_an_outage_is_told_to_the_staff_of_each_area_in_it():
    cameras = [{"id": name, "source": "0", "area": name} for name in ("east", "west", "north")]
    staff = [
        {"name": each["id"], "address": "json://x.test", "areas": [each["id"]]} for each in cameras
    ]
    site, router = Site(cameras=cameras, recipients=staff), Router()
    watch = Watch(site).sees(10, silent=["east", "west"])
    told = router.route(site, "raised", watch.incidents()[0], NOON_S)
    told += router.route(site, "ended", watch.sees(5).incidents()[0], NOON_S)[:1]
    assert [(each.recipient, Message(each, site, "", NOON_S).title) for each in told] == [
        ("east", "WARNING: camera fault at 2 cameras"),
        ("west", "WARNING: camera fault at 2 cameras"),
        ("east", "Over: camera fault at 2 cameras"),
    ]


def test_the_heartbeat_beats_with_the_ticks_and_only_if_it_is_named(monkeypatch):
    assert not any(isinstance(each, Heart) for each in stages.overseeing(Site(), []))
    with http_camera(lambda request: send_file(request, b"OK")) as monitor:
        monkeypatch.setenv("MONITOR", monitor.url)
        *_, heart = stages.overseeing(Site(heartbeat={"url": "${MONITOR}"}), [])
        for now_s, calls in [(0, 1), (59, 1), (60, 2)]:
            assert eventually(lambda: heart.tick(now_s) or len(monitor.requests) == calls)  # noqa: B023


def test_the_heartbeats_address_is_a_secret_that_only_the_server_can_set(data_dir, caplog):
    with http_camera(lambda request: request.send_error(404)) as monitor:
        site = Site(heartbeat={"url": f"{monitor.url}/5ecret"})
        with caplog.at_level(logging.WARNING):
            Heart(site.heartbeat).tick(0)
            assert eventually(lambda: "HTTP 404" in caplog.text)
        with Shift(data_dir, site) as shift:
            assert "5ecret" not in shift.api.get("/site").text + caplog.text
            shift.desk.edit_site(lambda settings: settings | {"name": "Depot"})
            assert shift.desk.site.heartbeat == site.heartbeat
            with pytest.raises(UserError, match="only a site file"):
                shift.desk.edit_site(lambda each: each | {"heartbeat": {"url": monitor.url}})


@pytest.mark.parametrize("url", ["file:///tmp/beat", "monitor.test/beat", "https://x.test/${KEY}"])
def test_a_heartbeat_needs_a_whole_web_address(url):
    with pytest.raises(ValidationError):
        Site(heartbeat={"url": url})
