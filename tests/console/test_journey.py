"""The whole product, as it is installed: real models, a real RTSP server and a real browser."""

import re

import httpx
from playwright.sync_api import expect

from floorwatch_simulator import Scene
from tests.cli.commands import PATIENCE_S, Running
from tests.console.room import PASSWORD, fill_in, press, see_it_play, submit
from tests.rtsp import USER, RtspServer, needs_rtsp


def a_fall(path):
    scene = Scene(seed=1)
    camera = scene.camera("hall", at=(0, -3.8, 2.6), looks_at=(0, 0, 0.7), fov_deg=56)
    person = scene.person(at=(-3.9, -0.2)).walks(3.3).falls(15, lands="side")
    person.stirs(2).lies_still(4).stands_up().walks(to=(-4.4, -0.2))
    return scene.write_video(camera, path, fps=10)


@needs_rtsp
def test_from_the_first_login_to_a_resolved_fall(page, tmp_path):
    with RtspServer(password="p@ss#word") as server, Running("run", "--port", 0) as floorwatch:
        server.publish(a_fall(tmp_path / "fall.mp4"), "hall")
        page.goto(re.search(r"\S+/#/welcome/\S+", floorwatch.stderr)[0])
        fill_in(page, Name="admin", Password=PASSWORD)
        press(page, "Create account")
        page.get_by_role("link", name="Set up cameras").click()

        press(page, "Add a camera")
        fill_in(page, Name="hall", Address=server.url("hall"), Place="Ticket hall")
        fill_in(page, User_name=USER, Password="wrong")
        press(page, "Test")
        expect(page.get_by_role("dialog").get_by_role("status")).to_contain_text("password")
        fill_in(page, Password=server.password)
        press(page, "Test")
        expect(page.get_by_role("dialog").get_by_role("status")).to_contain_text("Works")
        submit(page)
        expect(page.get_by_text("1 of 1 watching")).to_be_visible()

        page.get_by_role("navigation", name="Pages").get_by_role("link", name="Cameras").click()
        see_it_play(page.get_by_label("Live picture of hall"))

        bar = page.get_by_role("region", name="Foremost alarm")
        expect(bar).to_contain_text("Fall, Ticket hall", timeout=PATIENCE_S * 1000)
        bar.get_by_role("link", name="Open").click()
        incident = page.get_by_role("article")
        press(incident, "Acknowledge")
        expect(incident).to_contain_text("Acknowledged by admin")
        see_it_play(incident.get_by_label("Clip", exact=True))

        address = page.url.replace("#/alarms", "api/v1/incidents")
        press(incident, "Resolve")
        page.get_by_label("Real").check()
        fill_in(page.get_by_role("dialog"), Note="Helped up, not hurt")
        press(page.get_by_role("dialog"), "Resolve")
        confirm, closed = page.get_by_role("checkbox"), page.locator("body:not(:has(dialog))")
        expect(confirm.or_(closed)).to_be_visible()
        if confirm.is_visible():  # The recording goes on, so they may be up or down by now.
            confirm.check()
            submit(page, "Resolve")
        stored = httpx.get(address, headers=floorwatch.headers, trust_env=False).json()
        assert (stored["outcome"], stored["resolved_by"]) == ("real", "admin")
        assert stored["notes"][0]["text"] == "Helped up, not hurt"
