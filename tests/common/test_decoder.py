import numpy as np
import pytest

from floorwatch_common.decoder import Decoder
from floorwatch_common.v1.frame_pb2 import Frame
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
    numbered,
    numbers_in,
)


def test_a_decoder_started_midway_waits_for_a_key_frame(tmp_path):
    frames = frames_of(clip(tmp_path / "parameter-sets-out-of-band.mp4"))
    assert numbers_in(frames[3:]) == list(range(10, 30))


def test_the_end_gives_up_the_pictures_held_for_reordering(tmp_path):
    frames = frames_of(clip(tmp_path / "a.mp4", B_FRAMES))
    assert len(numbers_in(frames[:-1])) < 30
    assert numbers_in(frames) == list(range(30))


def test_codec_and_size_may_change(tmp_path):
    parts = [(B_FRAMES, (160, 96)), (B_FRAMES, (320, 240)), (H265, (160, 96)), (MJPEG, (200, 100))]
    frames = []
    for options, size_wh in parts:
        frames += frames_of(clip(tmp_path / "a.mkv", options, size_wh=size_wh))[:-1]
    assert numbers_in(frames) == list(range(30)) * 4
    assert [each.size_wh for each in decoded(frames)[::30]] == [size_wh for _, size_wh in parts]


def test_a_new_connection_does_not_lean_on_the_old_ones_pictures(tmp_path):
    frames = frames_of(clip(tmp_path / "a.mp4"))
    for frame in frames[5:]:
        frame.connection = 1
    assert numbers_in(frames) == [*range(5), *range(10, 30)]


@pytest.mark.parametrize("options", [H264, B_FRAMES, H265])
def test_pictures_keep_their_times_after_frames_are_dropped(tmp_path, options):
    frames = frames_of(clip(tmp_path / "a.mp4", options, numbers=range(60)))
    resume = [i for i, frame in enumerate(frames) if frame.key][2]
    last = decoded(frames[:5] + frames[resume:])[-25:]
    assert [each.time_s * FPS for each in last] == pytest.approx(list(range(35, 60)))
    assert [number_of(each.bgr()) for each in last] == list(range(35, 60))


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_the_rotation_flag_turns_it_as_ffmpeg_does(tmp_path, degrees):
    clip(tmp_path / "a.mp4")
    flagged = ffmpeg(f"-i a.mp4 -c copy -metadata:s:v rotate={degrees}", tmp_path / "b.mp4")
    ours = decoded(frames_of(flagged))[5]
    theirs = decoded(frames_of(ffmpeg(f"-i b.mp4 {H264}", tmp_path / "c.ts")))[5]
    assert ours.size_wh == theirs.size_wh == ((160, 96) if degrees == 180 else (96, 160))
    assert np.abs(ours.bgr(80).astype(int) - theirs.bgr(80)).mean() < 5


@pytest.mark.parametrize("options", [f"-vf setsar=2 {H264}", "-c copy -aspect 320:96"])
def test_wide_pixels_are_made_square(tmp_path, options):
    clip(tmp_path / "a.mp4")
    first = decoded(frames_of(ffmpeg(f"-i a.mp4 {options}", tmp_path / "b.mp4")))[0]
    assert first.size_wh == (320, 96)
    assert first.bgr().shape == (96, 320, 3)


@pytest.mark.parametrize("options", [H264, MJPEG, f"{H264} -pix_fmt yuv422p10le", "-c:v ffv1"])
def test_colours_are_true_and_pictures_shrink_but_never_grow(tmp_path, options):
    fifth = decoded(frames_of(clip(tmp_path / "a.mkv", options)))[5]
    assert fifth.bgr(1000)[-1, 0] == pytest.approx(numbered(5)[-1, 0], abs=6)
    assert fifth.bgr(1000).shape == (96, 160, 3)
    assert fifth.bgr(50).shape == (30, 50, 3)
    assert fifth.bgr(50).flags.c_contiguous


def test_a_damaged_picture_is_left_out(tmp_path):
    frames = frames_of(clip(tmp_path / "a.mp4", f"{H264} -bsf:v h264_mp4toannexb -f mpegts"))
    frames[20].data = frames[20].data[:-40]
    times = [round(each.time_s * FPS) for each in decoded(frames)]
    assert times == [*range(20), *range(21, 30)]


@pytest.mark.parametrize("options", [B_FRAMES, H265, MJPEG])
def test_noise_does_not_stop_it(tmp_path, options):
    frames = frames_of(clip(tmp_path / "a.mkv", options, numbers=range(60)))
    random = np.random.default_rng(0)
    for frame in frames[:30]:
        data = np.frombuffer(frame.data, np.uint8).copy()
        data[random.integers(len(data), size=3)] = random.integers(256, size=3)
        frame.data = data.tobytes()
    assert numbers_in(frames)[-15:] == list(range(45, 60))


def test_an_end_alone_gives_nothing():
    assert Decoder().decode(Frame(end=True)) == []
