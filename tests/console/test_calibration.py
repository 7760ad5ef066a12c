import numpy as np
import pytest
from playwright.sync_api import expect

from floorwatch_simulator import Scene
from tests.console.room import a_plan, eventually, fill_in, press, submit
from tests.console.test_setup import click_at

CAMERA = Scene().camera(at=(10, 1, 3), looks_at=(10, 6, 0))
SPOTS_M = [(8.5, 4.5), (11.5, 4.5), (12.5, 9), (7.5, 9), (10.5, 6)]


def test_an_installer_adds_a_floor_anchors_it_and_calibrates_a_camera(room, page):
    room.films("hall")
    room.api.put("/plan", content=a_plan()).raise_for_status()
    room.log_in(page, to="setup/floors")
    press(page, "Add a floor")
    fill_in(page, **{"Name": "ground", "How wide is its plan, in metres?": "20"})
    submit(page)
    press(page, "Anchors")
    fill_in(page, Latitude_of_1="50", Longitude_of_1="8")
    fill_in(page, Latitude_of_2="49.999928", Longitude_of_2="8.000223")
    submit(page)
    expect(page.get_by_text("Anchored", exact=True)).to_be_visible()

    eventually(page, lambda: room.api.get("/cameras/hall/still").is_success)
    page.goto(f"{room.desk.url}/#/setup/calibration/hall")
    expect(page.get_by_text("Match at least 4 points")).to_be_visible()
    for x_m, y_m in SPOTS_M:
        click_at(
            page.get_by_alt_text("The picture of hall"), *CAMERA.project(np.array([x_m, y_m, 0]))
        )
        click_at(page.get_by_alt_text("Floor plan"), x_m / 20, 1 - y_m / 10)
    expect(page.get_by_text("The error is 0.0")).to_be_visible()
    expect(page.locator(".grid-line").first).to_be_attached()
    press(page, "Save")

    pin = eventually(page, lambda: room.desk.site.camera("hall").pin)
    assert (pin.x, pin.y) == pytest.approx((0.5, 0.9), abs=0.05)
    assert len(room.desk.site.camera("hall").calibration.points) == 5
