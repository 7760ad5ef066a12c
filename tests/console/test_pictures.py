import statistics

import pytest
from playwright.sync_api import expect

from tests.console.room import eventually, press, see_it_play

# How far the overlay's box is from the white square beneath it, in fractions of the picture.
OFFSET = """(screen) => new Promise((measured) => {
    const [video, canvas] = ["video", "canvas"].map((tag) => screen.querySelector(tag));
    const { width, height } = canvas;
    const leftEdge = (source) => {
      const pen = new OffscreenCanvas(width, height).getContext("2d");
      pen.drawImage(source, 0, 0, width, height);
      const row = pen.getImageData(0, height / 2, width, 1).data;
      return row.findIndex((value, index) => index % 4 === 2 && value > 150) / 4 / width;
    };
    video.requestVideoFrameCallback(() => {
      const [square, box] = [video, canvas].map(leftEdge);
      measured(box < 0 ? null : Math.abs(box - square));
    });
})"""
ONE_PICTURE = 9 / 320  # The square's step.


@pytest.mark.parametrize("transport", ["webrtc", "fragments"])
def test_the_wall_decodes_live_video_with_overlays_in_step(room, page, transport):
    if transport == "fragments":
        page.route("**/webrtc", lambda request: request.abort())
    else:
        page.route_web_socket("**/live", lambda socket: socket.close())
    camera = room.films("hall")
    room.log_in(page, "viewer", to="cameras/hall")
    screen = page.locator(".live")
    see_it_play(screen.locator("video"))
    expect(screen).to_have_attribute("data-transport", transport)

    offsets = []
    eventually(page, lambda: offsets.extend({screen.evaluate(OFFSET)} - {None}) or offsets[10:])
    assert statistics.median(offsets) < 1.5 * ONE_PICTURE

    camera.set()
    expect(screen.get_by_text("No live picture")).to_be_visible()


def test_an_alarm_plays_its_growing_clip_which_can_be_held_and_exported(room, page):
    room.films("hall")
    room.log_in(page, "operator")
    expect(page.get_by_text("No alarms")).to_be_visible()
    fall = room.sees("hall", ago_s=0)
    clip = page.get_by_label("Clip", exact=True)
    see_it_play(clip, pictures=3)
    first_s = clip.evaluate("clip => clip.duration || 0")
    eventually(page, lambda: clip.evaluate("clip => clip.duration || 0") > first_s)
    snapshot = page.get_by_role("article").get_by_alt_text("Snapshot: Fall, Ticket hall")
    expect(snapshot).to_have_js_property("naturalWidth", 320)

    press(page, "Hold for good")
    expect(page.get_by_role("button", name="Held for good")).to_be_visible()
    assert room.api.get(f"/incidents/{fall.id}/clips").json()["held"]
    with page.expect_download() as download:
        page.get_by_role("link", name="Export").click()
    assert download.value.path().read_bytes().startswith(b"PK")

    press(page, "Summary")
    eventually(page, lambda: clip.evaluate("clip => clip.videoWidth > 2 * clip.videoHeight"))


def test_a_silenced_object_is_on_the_handover_page_until_that_is_undone(room, page):
    room.films("hall")
    room.log_in(page, "operator")
    expect(page.get_by_text("No alarms")).to_be_visible()
    room.desk.look_of = lambda incident: (incident.xyxy, b"its look")
    room.sees("hall", type="INCIDENT_TYPE_PERSON_DOWN")
    press(page, "Not a person")
    page.get_by_label("What is it?").fill("First-aid dummy")
    press(page, "Silence")
    expect(page.get_by_text("No alarms")).to_be_visible()

    page.get_by_role("link", name="Handover").click()
    expect(page.get_by_role("row", name="First-aid dummy")).to_contain_text("by operator")
    expect(page.get_by_role("row", name="East stairs")).to_contain_text("No picture")
    press(page, "Stop silencing")
    expect(page.get_by_text("No object is silenced.")).to_be_visible()
