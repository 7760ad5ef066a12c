"""What operators see of a camera that cannot see."""

import time

from playwright.sync_api import expect

from floorwatch_common.v1.health_pb2 import Vitals
from floorwatch_common.v1.track_pb2 import People
from tests.console.room import a_plan, eventually, press


def test_a_covered_camera_is_an_alarm_a_shaded_area_and_lost_uptime(room, page):
    room.api.put("/plan", content=a_plan()).raise_for_status()
    for name, x in [("hall", 0.4), ("stairs", 0.55)]:
        pin = {"x": x, "y": 0.9, "reach": 0.35}
        room.api.patch(f"/site/cameras/{name}", json={"pin": pin}).raise_for_status()
    room.films("hall")
    room.films("stairs")
    room.desk.publish(People(camera_id="stairs", time_s=time.time(), vitals=Vitals(covered=True)))
    fault = {"type": "INCIDENT_TYPE_CAMERA_FAULT", "fault": "CAMERA_FAULT_COVERED"}
    room.sees("stairs", **fault, camera_ids=["stairs"], down_s=None, xyxy=[])
    room.log_in(page, "operator")
    expect(page.get_by_role("heading", name="Camera covered · East stairs")).to_be_visible()
    press(page, "Resolve")
    expect(page.get_by_text("has not been seen to get up")).to_be_hidden()
    page.keyboard.press("Escape")

    page.get_by_role("link", name="Map", exact=True).click()
    expect(page.get_by_role("img", name="Unwatched area")).to_be_visible()

    eventually(
        page, lambda: room.desk.tidy() or room.api.get("/dashboard").json()["uptime"][1]["down_s"]
    )
    page.get_by_role("link", name="Dashboard").click()
    expect(page.get_by_role("row", name="East stairs").last).to_contain_text("blind for")
