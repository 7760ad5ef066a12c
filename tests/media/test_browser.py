"""Real Chromium decodes what the server sends."""

import re
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import pytest
from aioice import stun
from playwright.sync_api import sync_playwright

from tests.ingest.clips import B_FRAMES, H264, H265
from tests.media.room import eventually
from tests.media.studio import RED_BAND, filmed

LOGIN = {"name": "night desk", "password": "correct horse"}
HIGH_PROFILE = "-c:v libx264 -preset veryfast -bf 0 -g 50"
FLAGS = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--allow-loopback-in-peer-connection",
    "--disable-features=WebRtcHideLocalIpsWithMdns",
]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium must be on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def page(browser, room):
    room.desk.accounts.add_user(LOGIN["name"], "viewer", LOGIN["password"])
    with browser.new_context(bypass_csp=True) as context:
        session = context.request.post(f"{room.desk.url}/api/v1/session", data=LOGIN).json()
        page = context.new_page()
        page.goto(f"{room.desk.url}/healthz")
        page.evaluate("token => window.csrf = token", session["csrf_token"])
        page.add_script_tag(path=Path(__file__).with_name("player.js"))
        yield page


def next_pictures(page, count, that="p.time_s"):
    page.evaluate("shown.length = 0")
    eventually(lambda: page.evaluate(f"shown.filter(p => {that}).length") >= count)
    return page.evaluate("shown.map(p => ({...p, person: p.time_s && personAt(p.time_s)}))")


def lag_of_overlays(pictures):
    """In pictures."""
    return median(each["number"] - each["person"] for each in pictures if each["person"])


@pytest.mark.parametrize("way", ["overWebrtc", "overWebsocket"])
@pytest.mark.parametrize("options", [HIGH_PROFILE, H265], ids=["H.264", "H.265"])
def test_live_video_is_in_step_with_overlays_and_takes_a_new_mask(
    page, room, tmp_path, way, options
):
    room.films(filmed(tmp_path, options, seconds=20))
    page.evaluate(f"{way}()")
    pictures = next_pictures(page, 15)
    assert lag_of_overlays(pictures) == 0 and not any(each["masked"] for each in pictures)
    room.masks(RED_BAND)
    next_pictures(page, 5, "p.masked")
    pictures = next_pictures(page, 15)
    assert lag_of_overlays(pictures) == 0 and all(each["masked"] for each in pictures)


def test_webrtc_uses_only_the_address_that_was_called_and_ends_with_the_login(page, room, film):
    room.films(film)
    page.evaluate("overWebrtc()")
    next_pictures(page, 3)
    answer = page.evaluate("peer.remoteDescription.sdp")
    candidates = re.findall(r"a=candidate:.* (\S+) \d+ typ (\w+)", answer)
    assert set(candidates) == {("127.0.0.1", "host")}
    room.api.delete(f"/users/{LOGIN['name']}").raise_for_status()
    eventually(lambda: page.evaluate("peer.sctp.transport.state") == "closed")


def test_only_a_stun_server_that_the_site_names_is_sent_anything(page, room):
    sdp = page.evaluate("""async () => {
        const peer = new RTCPeerConnection({ iceServers: [] });
        peer.addTransceiver("video", { direction: "recvonly" });
        return (await peer.createOffer()).sdp;
    }""")
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.settimeout(1)
        port = listener.getsockname()[1]
        offer = {"sdp": f"{sdp}a=candidate:1 1 udp 1 127.0.0.1 {port} typ host\r\n"}
        room.api.post("/cameras/hall/webrtc", json=offer).raise_for_status()
        with pytest.raises(TimeoutError):
            listener.recv(100)
        room.api.patch("/site", json={"live_view": {"stun": f"127.0.0.1:{port}"}})
        listener.settimeout(30)
        with ThreadPoolExecutor() as background:
            reply = background.submit(room.api.post, "/cameras/hall/webrtc", json=offer)
            request, sender = listener.recvfrom(100)
            found = stun.Message(
                stun.Method.BINDING, stun.Class.RESPONSE, stun.parse_message(request).transaction_id
            )
            found.attributes["XOR-MAPPED-ADDRESS"] = "127.0.0.1", port
            listener.sendto(bytes(found), sender)
        assert f"127.0.0.1 {port} typ srflx" in reply.result().json()["sdp"]


@pytest.mark.parametrize("options", [H264, B_FRAMES], ids=["passed through", "transcoded"])
def test_a_finished_clip_and_its_summary_play_from_where_they_are_sought(
    page, room, tmp_path, options
):
    clip = room.records(filmed(tmp_path, options, seconds=4))
    assert page.evaluate(f"play('{clip['url']}', 3.3)") == pytest.approx(4, abs=0.15)
    assert 80 < page.evaluate("shown.at(-1).number") < 100
    assert page.evaluate(f"play('{clip['summary_url']}', 3.5)") == pytest.approx(4, abs=0.2)


def test_a_growing_clip_plays_through_a_change_of_format(page, room, tmp_path):
    room.has_filmed(filmed(tmp_path, HIGH_PROFILE, seconds=1), ago_s=1.04)
    room.films(filmed(tmp_path, H265, seconds=20, first=100, size_wh=(320, 240)))
    room.raises()
    eventually(lambda: any(clip["duration_s"] > 2.5 for clip in room.clips() or []))
    assert page.evaluate("play('/api/v1/incidents/a/clip', 0)") > 2.4
    assert page.evaluate("shown.at(-1).number") > 110 and room.clips()[0]["growing"]
