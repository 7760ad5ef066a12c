"""Damaged files, and addresses that try to reach the server's own files."""

import pytest

from floorwatch.probe import probe
from floorwatch_common.site import Camera
from tests.alerts.shift import Shift
from tests.health.exports import export
from tests.health.mutation import mutated, read
from tests.ingest.clips import clip
from tests.ingest.servers import http_camera, send_file


@pytest.mark.parametrize("name", ["h264.mov", "h264.ts", "vp9.webm", "mpeg4.avi"])
def test_a_damaged_file_is_read_or_refused_in_one_line(tmp_path, capfd, name):
    whole = export(clip(tmp_path / "clean.mp4", numbers=range(10)), tmp_path / name).read_bytes()
    outcomes = set()
    for seed in range(15):
        (tmp_path / "damaged").write_bytes(mutated(whole, seed))
        outcomes.add(read(tmp_path / "damaged"))
    assert "read" in outcomes
    assert capfd.readouterr().err == ""


@pytest.fixture(scope="module")
def private(tmp_path_factory):
    """A video on the server, which no address may show."""
    return clip(tmp_path_factory.mktemp("server") / "private.ts")


def test_the_console_takes_no_address_of_a_file(data_dir, private):
    forms = "{0} file:{0} file://{0} FILE://{0} concat:{0}|{0} cache:{0} crypto:{0} async:{0}"
    forms += " subfile,,start,0,end,0,,:{0} hls+file://{0} /dev/v4l/../..{0} /dev/video0/../..{0}"
    with Shift(data_dir) as shift:
        shift.desk.probe = probe
        for source in forms.format(private).split():
            replies = [
                shift.api.post("/site/camera-test", json={"source": source}),
                shift.api.post("/site/cameras", json={"source": source}),
                shift.api.patch("/site/cameras/hall", json={"source": source}),
                shift.api.post("/site/camera-import?test=true", content=f'source\n"{source}"\n'),
            ]
            assert all("give an rtsp://" in reply.text for reply in replies), source


HLS = "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{}\n#EXT-X-ENDLIST\n"
CONCAT = "ffconcat version 1.0\nfile {}\n"


def trial(private, listing, name):
    """Of a camera that serves this playlist, and has the same video itself as /served.ts."""

    def answer(request):
        if request.path == "/served.ts":
            send_file(request, private.read_bytes())
        elif request.path == f"/{name}":
            send_file(request, listing.encode())
        else:
            request.send_error(404)

    with http_camera(answer) as camera:
        return probe(Camera(id="new", source=camera.url.replace("video", name)))


def test_a_playlist_can_name_its_own_servers_video(private):
    assert trial(private, HLS.format("served.ts"), "a.m3u8")["ok"]


@pytest.mark.parametrize(("listing", "name"), [(HLS, "a.m3u8"), (CONCAT, "a.ffconcat")])
def test_a_playlist_can_name_no_video_of_ours(private, listing, name):
    for form in ["{}", "file:{}", "file://{}", "concat:{}", "crypto+file://{}", "crypto:{}"]:
        assert not trial(private, listing.format(form.format(private)), name)["ok"], form


def test_a_redirect_to_a_file_is_not_followed(private):
    def redirect(request):
        request.send_response(302)
        request.send_header("Location", private.as_uri())
        request.end_headers()

    with http_camera(redirect) as camera:
        assert not probe(Camera(id="new", source=camera.url))["ok"]
        assert camera.requests == ["/video"]
