import csv
import re
import time

import pytest
from playwright.sync_api import expect

from tests.console.room import a_plan, fill_in, press, submit

NOWHERE = "rtsp://camera.invalid/never-dialled"
MARKUP = "<img src=x onerror=alert(1)><b>&amp;"


def test_names_and_notes_stay_text_and_every_page_fits_a_phone(room, page):
    camera_id, square = f"{MARKUP} ?#%", [[0, 0], [1, 0], [1, 1]]
    camera = {"id": camera_id, "source": NOWHERE, "place": MARKUP, "pin": {"x": 0.5, "y": 0.5}}
    camera["zones"] = [{"name": MARKUP, "kind": "area", "polygon": square}]
    site = {"name": MARKUP, "schedules": [{"name": MARKUP, "periods": [{}]}]}
    room.api.patch("/site", json=site).raise_for_status()
    room.api.post("/site/cameras", json=camera).raise_for_status()
    room.api.put("/plan", content=a_plan()).raise_for_status()
    room.api.post("/tokens", json={"name": MARKUP, "role": "viewer"}).raise_for_status()
    room.films(camera_id)
    fall = room.sees(camera_id, reasons=[MARKUP])
    page.set_viewport_size({"width": 360, "height": 740})
    room.log_in(page, to=f"alarms/{fall.id}")

    fill_in(page, Note=f"note {MARKUP}")
    press(page, "Add note")
    expect(page.get_by_role("article")).to_contain_text(f"Noted by admin: note {MARKUP}")
    press(page, "Assign")
    fill_in(page, Who_is_going=MARKUP)
    submit(page, "Assign")
    expect(page.get_by_role("article")).to_contain_text(f"assigned to {MARKUP}")

    def check(navigation, name):
        link = navigation.get_by_role("link", name=name)
        link.click()
        expect(link).to_have_attribute("aria-current", "page")
        expect(page.locator("main:not([aria-busy])")).to_contain_text(MARKUP)
        assert page.locator("img[src=x]").count() == 0
        assert page.locator("main").evaluate("main => main.scrollWidth <= innerWidth"), name

    pages = page.get_by_role("navigation", name="Pages")
    for name in "Alarms", "Cameras", "Map", "Handover", "Dashboard", "History", "Set-up":
        check(pages, name)
    for name in "Floor plan", "Schedules", "Users", "Audit log", "Cameras":
        check(page.get_by_role("navigation", name="Set-up"), name)
    page.get_by_role("link", name="Zones and masks").last.click()
    expect(page.get_by_alt_text(camera_id)).to_have_js_property("naturalWidth", 320)


def test_history_filters_pages_and_exports_what_it_shows(room, page):
    for number in range(55):
        room.sees("hall", ago_s=100 + number, severity="SEVERITY_NOTICE", end_s=time.time())
    room.sees("stairs", type="INCIDENT_TYPE_COLLAPSE", end_s=time.time())
    new_year_s = 1_704_067_200
    room.sees("stairs", start_s=new_year_s - 60, end_s=new_year_s)
    room.log_in(page, "viewer", to="history")
    rows = page.locator("tbody tr")
    expect(rows).to_have_count(50)
    press(page, "Show more")
    expect(rows).to_have_count(57)

    page.get_by_label("Camera").select_option("East stairs")
    press(page, "Filter")
    expect(rows).to_have_text([re.compile("Collapse"), re.compile("Fall")])
    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    exported = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [row["type"] for row in exported] == ["collapse", "fall"]

    fill_in(page, From="2023-12-31", To="2023-12-31")
    press(page, "Filter")
    expect(rows).to_have_text([re.compile("31 Dec 2023, 23:59:00")])


def test_the_dashboard_counts_alarms_and_false_ones_by_camera(room, page):
    for camera_id, outcome in ("hall", "false"), ("hall", "real"), ("stairs", "real"):
        fall = room.sees(camera_id, ago_s=1200, end_s=time.time())
        room.api.post(f"/incidents/{fall.id}/resolve", json={"outcome": outcome})
    room.log_in(page, "viewer", to="dashboard")

    def rows(title):
        return page.locator("section", has=page.get_by_role("heading", name=title)).locator("tr")

    expect(rows("Hot spots")).to_have_text(["Ticket hall2", "East stairs1"])
    expect(rows("False alarms by camera")).to_have_text(["Ticket hall1 of 2"])
    expect(rows("Types")).to_have_text(["Fall3"])
    expect(page.locator(".figure", has_text="Time to acknowledge")).to_contain_text("20 min")


@pytest.mark.parametrize("name", ["missing.js", "..%2Fpages.py"])
def test_only_the_consoles_own_files_are_served(room, name):
    assert room.api.get(f"{room.desk.url}/console/main.js").status_code == 200
    assert room.api.get(f"{room.desk.url}/console/{name}").status_code == 404
