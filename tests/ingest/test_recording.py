import os
import shutil
from pathlib import Path

import pytest

from floorwatch_common.errors import UserError
from floorwatch_ingest.recording import Recording
from tests.ingest.clips import (
    B_FRAMES,
    FPS,
    H264,
    H265,
    MJPEG,
    clip,
    decoded,
    ffmpeg,
    frames_of,
    number_of,
    numbers_in,
)
from tests.ingest.servers import http_camera, jpeg, mjpeg


def assert_shows(path, numbers, at=None):
    """These pictures, at these times, counted in frames."""
    frames = frames_of(path)
    pictures = decoded(frames)
    assert [number_of(each.bgr()) for each in pictures] == list(numbers)
    expected = list(at or range(len(pictures)))
    assert [each.time_s * FPS for each in pictures] == pytest.approx(expected, abs=0.25)
    assert [frame.time_s for frame in frames] == sorted(frame.time_s for frame in frames)


def test_a_recording_gives_its_own_frames_and_then_an_end(tmp_path):
    path = clip(tmp_path / "a.mp4")
    with Recording(path, "hall") as recording:
        *frames, end = recording.frames()
        assert (recording.fps, recording.duration_s) == (25, 1.2)
    assert all(frame.data in path.read_bytes() for frame in frames)
    assert {frame.camera_id for frame in [*frames, end]} == {"hall"}
    assert (len(frames), end.end, end.time_s) == (30, True, 1.16)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((f"a.{kind}", B_FRAMES) for kind in ["mp4", "mkv", "ts", "avi", "flv", "h264"]),
        *((f"a.{kind}", H265) for kind in ["mp4", "ts", "hevc"]),
        *((f"a.{kind}", MJPEG) for kind in ["avi", "mjpeg"]),
        ("a.avi", "-c:v mpeg4 -bf 2"),
        ("a.mpg", "-c:v mpeg2video -bf 2"),
        ("a.webm", "-c:v libvpx-vp9 -deadline realtime"),
        ("a.wmv", "-c:v wmv2"),
        ("a.avi", "-c:v rawvideo"),
        ("a.mp4", f"{B_FRAMES} -movflags frag_keyframe+empty_moov"),
        ("wraps.ts", f"{B_FRAMES} -output_ts_offset 95441.8"),
        ("starts-late.mkv", f"{B_FRAMES} -output_ts_offset 500"),
        ("jumps.ts", rf"{H264} -bsf:v setts=ts=TS+gte(N\,15)*30/TB"),
        ("jumps.mkv", rf"{H264} -bsf:v setts=ts=TS+gte(N\,15)*3600/TB"),
        ("stuck.mkv", f"{H264} -bsf:v setts=ts=0"),
    ],
)
def test_every_picture_comes_at_its_time(tmp_path, name, options):
    assert_shows(clip(tmp_path / name, options), range(30))


def test_two_joined_files_of_different_sizes_play_as_one(tmp_path):
    first = clip(tmp_path / "a.ts", B_FRAMES, numbers=range(20))
    second = clip(tmp_path / "b.ts", B_FRAMES, numbers=range(20, 50), size_wh=(320, 240))
    (tmp_path / "c.ts").write_bytes(first.read_bytes() + second.read_bytes())
    assert_shows(tmp_path / "c.ts", range(50))


def test_a_varying_frame_rate_is_followed(tmp_path):
    options = rf"-vf select=lt(n\,10)+not(mod(n\,7)) -fps_mode vfr {B_FRAMES}"
    kept = [*range(10), *range(14, 60, 7)]
    assert_shows(clip(tmp_path / "a.mp4", options, numbers=range(60)), kept, at=kept)


def test_a_trimmed_mp4_starts_at_the_cut(tmp_path):
    clip(tmp_path / "a.mp4", B_FRAMES)
    assert_shows(ffmpeg("-ss 0.2 -i a.mp4 -c copy", tmp_path / "b.mp4"), range(5, 30))


def test_a_stream_saved_from_midway_starts_at_a_key_frame(tmp_path):
    clip(tmp_path / "a.ts")
    assert_shows(ffmpeg("-i a.ts -ss 0.2 -c copy -copyinkf", tmp_path / "b.ts"), range(10, 30))


@pytest.mark.parametrize("kind", ["mp4", "mkv"])
def test_sound_that_outlasts_the_video_is_not_a_fault(tmp_path, kind):
    clip(tmp_path / "a.mp4")
    both = ffmpeg("-i a.mp4 -f lavfi -i sine=d=4 -c:v copy -c:a aac", tmp_path / f"b.{kind}")
    assert_shows(both, range(30))


@pytest.mark.parametrize("name", ["12:30.mp4", "concat:a", "%03d.jpg", "-y.mp4", "走廊 é.txt"])
def test_a_name_is_only_a_name(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    shutil.copy(clip(tmp_path / "a.mp4"), name)
    assert_shows(name, range(30))


@pytest.mark.parametrize("kind", [str, Path])
def test_a_cameras_address_is_no_file_and_keeps_its_secrets(kind):
    with pytest.raises(UserError, match="no such file") as raised:
        Recording(kind("rtsp://u:s3cret@cam/live?token=s3cret"), "hall")
    assert "s3cret" not in str(raised.value)


def with_cover_art(path):
    path.with_name("cover.jpg").write_bytes(jpeg(0))
    ffmpeg("-f lavfi -i sine=d=1 -i cover.jpg -map 0 -map 1 -c:v copy -f mp3", path)


def cut(path, options, size):
    path.write_bytes(clip(path, options).read_bytes()[:size])


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "no such file"),
        (Path.touch, "empty"),
        (Path.mkdir, "folder"),
        (os.mkfifo, "pipe"),
        (lambda path: path.symlink_to(path), "symbolic links"),
        (lambda path: path.write_text("Minutes of the meeting\n" * 500), "not a video"),
        (lambda path: cut(path, f"{H264} -f mp4", 1500), "cut short"),
        (lambda path: cut(path, f"{H264} -movflags faststart -f mp4", 1200), "cut short"),
        (lambda path: ffmpeg("-f lavfi -i sine=d=1 -f wav", path), "sound but no video"),
        (with_cover_art, "sound but no video"),
        (lambda path: path.write_bytes(jpeg(0)), "still picture"),
        (lambda path: path.write_bytes(jpeg(0) + jpeg(1)), "still picture"),
        (lambda path: clip(path, "-c:v png -pix_fmt rgb24 -f image2", numbers=[0]), "still"),
    ],
)
def test_what_is_not_a_video_gets_one_line(tmp_path, make, cause):
    path = tmp_path / "input.txt"
    make(path)
    with pytest.raises(UserError) as raised:
        Recording(path, "hall")
    name, said = str(raised.value).split(": ", 1)
    assert (name, cause in said, "\n" in said) == (str(path), True, False)


@pytest.mark.parametrize(
    "playlist",
    [
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}.ts\n#EXT-X-ENDLIST\n",
        "ffconcat version 1.0\nfile {url}\n",
        "ffconcat version 1.0\nfile a.mp4\n",
    ],
)
def test_a_playlist_opens_nothing_else(tmp_path, monkeypatch, playlist):
    monkeypatch.chdir(clip(tmp_path / "a.mp4").parent)
    with http_camera(mjpeg) as server:
        Path("list.m3u8").write_text(playlist.format(url=server.url))
        with pytest.raises(UserError, match="not a video"):
            Recording("list.m3u8", "hall")
    assert server.requests == []


@pytest.mark.parametrize("kind", ["mp4 -movflags faststart", "matroska", "avi"])
def test_a_file_that_breaks_off_gives_what_it_has_and_then_says_so(tmp_path, kind):
    path = clip(tmp_path / "a", f"{H264} -f {kind}", numbers=range(200))
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    frames = []
    with Recording(path, "hall") as recording, pytest.raises(UserError, match="breaks off at"):
        for frame in recording.frames():
            frames.append(frame)
    assert frames[-1].end
    assert numbers_in(frames)[:50] == list(range(50))


def test_a_file_with_no_picture_to_be_had_does_not_pass_for_a_quiet_one(tmp_path):
    key = "0" * 32
    locked = f"-encryption_scheme cenc-aes-ctr -encryption_key {key} -encryption_kid {key}"
    with pytest.raises(UserError, match="damaged or encrypted"):
        frames_of(clip(tmp_path / "a.mp4", f"{H264} {locked}"))


def test_a_stream_that_begins_midway_is_ignored(tmp_path):
    first = clip(tmp_path / "a.ts", numbers=range(300)).read_bytes()
    sound = ffmpeg("-f lavfi -i sine=d=1 -mpegts_start_pid 300", tmp_path / "b.ts").read_bytes()
    (tmp_path / "c.ts").write_bytes(first + sound)
    assert numbers_in(frames_of(tmp_path / "c.ts")) == list(range(300))
