import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.console.room import PASSWORD, a_plan, eventually, fill_in, press, submit


@pytest.fixture
def outsider():
    """Another server. It has every PNG picture and nothing else, and refuses every POST."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            self.send_response(200 if self.path.endswith(".png") else 404)
            self.end_headers()
            self.wfile.write(a_plan())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def upload(page, button, name, content):
    with page.expect_file_chooser() as chooser:
        press(page, button)
    chooser.value.set_files({"name": name, "mimeType": "", "buffer": content})


def click_at(picture, x, y):
    box = picture.bounding_box()
    picture.click(position={"x": x * box["width"], "y": y * box["height"]})


def saved(page, within=None):
    with page.expect_response(lambda response: response.request.method == "PATCH") as answer:
        press(within or page, "Save")
    assert answer.value.ok, answer.value.text()


def section(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title, exact=True))


def test_a_zone_is_drawn_with_the_mouse_and_a_mask_with_the_keyboard(room, page):
    room.films("hall")
    room.log_in(page, to="setup/zones/hall")
    picture = page.get_by_alt_text("The picture of hall")
    expect(picture).to_have_js_property("naturalWidth", 320)
    press(page, "New zone")
    page.keyboard.type("Tracks")
    page.get_by_label("Kind").select_option("dangerous")
    corners = [(0.1, 0.7), (0.9, 0.7), (0.5, 0.9)]
    for corner in corners[:2]:
        click_at(picture, *corner)
    press(page, "Save")
    expect(page.get_by_text("Give Tracks (dangerous) three corners")).to_be_visible()
    click_at(picture, *corners[2])

    press(page, "New privacy mask")
    for _ in range(4):
        page.get_by_role("button", name="Add a corner").press("Enter")
    page.get_by_role("button", name="Corner 1").press("ArrowLeft")
    page.get_by_role("button", name="Corner 4").press("Delete")
    saved(page)
    [zone], [mask] = room.desk.site.cameras[0].zones, room.desk.site.cameras[0].masks
    assert (zone.name, zone.kind) == ("Tracks", "dangerous")
    assert zone.polygon == [pytest.approx(corner, abs=0.01) for corner in corners]
    assert mask.polygon == [(0.39, 0.4), (0.6, 0.4), (0.6, 0.6)]


def test_a_camera_placed_on_the_plan_shows_its_people_and_its_alarm_there(room, page):
    room.films("hall")
    room.log_in(page, to="setup/plan")
    upload(page, "Upload a plan", "floor.png", a_plan())
    press(page, "Place hall")
    plan = page.get_by_alt_text("Floor plan")
    expect(plan).to_have_class("paper")
    box = plan.bounding_box()
    for handle, x in ("Position of hall", 0.2), ("Aim of hall", 0.7):
        page.get_by_label(handle).hover()
        page.mouse.down()
        page.mouse.move(box["x"] + x * box["width"], box["y"] + box["height"] / 2)
        page.mouse.up()
    saved(page)
    pin = room.desk.site.cameras[0].pin
    assert (pin.x, pin.y, pin.reach) == pytest.approx((0.2, 0.5, 0.5), abs=0.01)
    assert pin.heading_deg == 90

    page.get_by_role("link", name="Map").click()
    room.sees("hall")
    expect(page.get_by_role("img", name="Person")).to_be_visible()
    page.locator(".board").get_by_title("Fall, Ticket hall").click()
    expect(page.get_by_role("article")).to_contain_text("Fall · Ticket hall")


def test_tiles_come_only_from_the_server_that_the_site_names(room, page, outsider):
    room.log_in(page, to="setup/site")
    load = "src => Object.assign(new Image(), {src}).decode().then(() => true, () => false)"
    assert not page.evaluate(load, f"{outsider.url}/early.png")
    tiles = f"{outsider.url}/{{z}}/{{x}}/{{y}}.png"
    fill_in(page, Latitude="51.5007", Longitude="-0.1246", Tile_server=tiles, Its_credit="Ours")
    saved(page, section(page, "Geographic map"))
    page.get_by_role("link", name="Map").click()
    assert outsider.asked == []
    press(page, "Reload")
    eventually(page, lambda: "/17/65490/43589.png" in outsider.asked)  # Westminster.
    press(page, "Zoom out")
    eventually(page, lambda: "/16/32745/21794.png" in outsider.asked)


def test_a_recipient_on_a_schedule_who_cannot_be_reached_is_shown_loudly(room, page, outsider):
    room.log_in(page, to="setup/schedules")
    press(page, "Add a schedule")
    fill_in(page, Name="All day", From="06:00", To="06:00")
    submit(page)
    expect(page.get_by_role("row", name="All day")).to_contain_text("Every day, 06:00 to 06:00")

    page.get_by_role("link", name="Recipients").click()
    press(page, "Add a recipient")
    page.get_by_label("Channel").select_option("Webhook")
    fill_in(page, Name="Pager", Address=f"{outsider.url}/hook")
    page.get_by_label("On duty").select_option("All day")
    page.get_by_label("Ticket hall").check()
    secret = page.get_by_label("Signing secret").input_value()
    submit(page)
    press(page, "Edit Pager")
    expect(page.get_by_label("Signing secret")).to_have_value("***")
    page.get_by_label("Fall").check()
    submit(page)
    [pager] = room.desk.site.recipients
    assert (pager.secret, pager.schedule) == (secret, "All day")
    assert (pager.areas, pager.types) == (["Ticket hall"], ["fall"])

    press(page, "Send a drill")
    submit(page, "Send")
    expect(page.locator(".headline")).to_contain_text("Drill")
    expect(page.get_by_text("No recipient can be reached.")).to_be_visible()
    expect(section(page, "Who was told").last).to_contain_text("501")


def test_cameras_come_from_a_spreadsheet_and_keep_their_passwords(room, page, outsider):
    room.log_in(page, to="setup")
    upload(page, "Add many from CSV", "empty.csv", b"name,place\r\n")
    expect(page.get_by_role("dialog")).to_contain_text("source")
    press(page, "Close")
    sheet = f"id;source;username;password;place\r\ncafé;{outsider.url}/missing;me;p@ss;Café\r\n"
    upload(page, "Add many from CSV", "cameras.csv", sheet.encode("utf-8-sig"))
    expect(page.get_by_role("dialog").get_by_role("row", name="café")).to_contain_text("Fails")
    submit(page, "Add 1 camera")

    press(page, "Edit café")
    fill_in(page, Place="Terrace")
    submit(page)
    added = room.desk.site.camera("café")
    assert (added.place, added.password) == ("Terrace", "p@ss")
    press(page, "Remove stairs")
    submit(page, "Remove")
    assert [camera.id for camera in room.desk.site.cameras] == ["hall", "café"]


def test_the_site_file_goes_out_and_comes_back_changed(room, page):
    room.log_in(page, to="setup/site")
    page.get_by_label("Escalate, seconds").fill("45")
    saved(page, section(page, "Sounding and escalation"))
    with page.expect_download() as download:
        page.get_by_role("link", name="Export").click()
    exported = download.value.path().read_bytes()
    assert b"escalate_s: 45" in exported

    upload(page, "Import", "site.yaml", exported.replace(b"North station", b"South station"))
    submit(page, "Import")
    expect(page.get_by_role("banner")).to_contain_text("South station")

    room.api.patch("/site", json={"timezone": "Europe/Paris"}).raise_for_status()
    press(section(page, "Site"), "Save")
    expect(section(page, "Site").get_by_role("alert")).not_to_be_empty()
    assert room.desk.site.timezone == "Europe/Paris"


def test_users_are_added_changed_and_removed(room, page):
    def roles():
        return {user["name"]: user["role"] for user in room.api.get("/users").json()["items"]}

    room.log_in(page, to="setup/users")
    press(page, "Add a user")
    fill_in(page, Name="night desk", Password=PASSWORD)
    submit(page)
    press(page, "Edit night desk")
    page.get_by_label("Role").select_option("viewer")
    submit(page)
    assert roles() == {"admin": "admin", "night desk": "viewer"}
    press(page, "Remove night desk")
    submit(page, "Remove")
    assert roles() == {"admin": "admin"}
