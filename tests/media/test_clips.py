import resource
import signal
from contextlib import contextmanager
from hashlib import sha256
from io import BytesIO

import av
import numpy as np
import pytest

from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_common.v1.health_pb2 import CAMERA_FAULT_MOVED
from floorwatch_common.v1.incident_pb2 import SEVERITY_NOTICE, SEVERITY_WARNING
from tests.ingest.clips import B_FRAMES, H264, H265, MJPEG, decoded
from tests.media.studio import Studio, complaints, filmed, numbers_of, pictures_in


def test_a_clip_runs_from_ten_seconds_before_until_the_person_is_up(studio, film):
    studio.films(film).runs(20).raises(start_s=18).runs(25).ends().runs(40)
    clip, video = studio.clip(), studio.video()
    assert numbers_of(video) == list(range(200, 676))
    assert (clip.start_s, clip.duration_s) == pytest.approx((8, 19.04))
    assert clip.sha256 == sha256(video).hexdigest()
    assert complaints(video) == ""


@pytest.mark.parametrize("name", ["a.mp4", "a.ts", "a.mkv"])
def test_the_cameras_own_frames_are_stored(studio, tmp_path, name):
    frames = filmed(tmp_path, f"{H264} -vf noise=alls=30:allf=t", seconds=1, name=name)
    studio.films(frames).runs(1).raises().ends().runs(14)
    stored, sent = pictures_in(studio.video()), decoded(frames)
    assert len(stored) == len(sent)
    assert all(np.array_equal(a, b.bgr()) for a, b in zip(stored, sent, strict=True))


def test_a_camera_fault_has_no_clip(studio, film):
    studio.films(film).runs(12).raises(fault=CAMERA_FAULT_MOVED).runs(14)
    assert studio.library.clips("a") == []


def test_it_plays_while_it_grows_and_no_picture_moves(studio, film):
    early = studio.films(film).runs(12).raises().runs(14).video()
    assert studio.clip().sha256 is None
    assert numbers_of(early) == list(range(50, 350))
    whole = studio.ends().runs(30).video()
    first_fragment = early.index(b"moof")
    assert whole[first_fragment : len(early)] == early[first_fragment:]


def test_a_finished_clip_is_sought_in_without_reading_it_all(studio, tmp_path):
    class Counted(BytesIO):
        count = 0

        def read(self, size):
            self.count += len(data := super().read(size))
            return data

    studio.films(filmed(tmp_path, f"{H264} -vf noise=alls=60:allf=t", seconds=30))
    video = studio.runs(10).raises().runs(28).ends().runs(41).video()
    with av.open(file := Counted(video)) as container:
        assert container.duration / 1e6 == pytest.approx(30, abs=0.1)
        container.seek(20_000_000)
        assert 18.5 < next(container.decode(video=0)).time <= 20
    assert file.count < len(video) / 2  # FFmpeg reads the first seconds to learn the format.


@pytest.mark.parametrize(
    "options", [H265, MJPEG, B_FRAMES, f"{H264} -pix_fmt yuv444p", "-c:v mpeg4 -q 3"]
)
def test_any_codec_becomes_one_that_browsers_play(studio, tmp_path, options):
    studio.films(filmed(tmp_path, options, seconds=16)).runs(12).raises().ends().runs(25)
    assert numbers_of(studio.video()) == list(range(50, 351))
    with av.open(BytesIO(studio.video())) as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt, codec.has_b_frames) == ("h264", "yuv420p", False)


def test_a_camera_on_its_side_is_stored_upright(studio, tmp_path):
    frames = filmed(tmp_path, f"{H264} -vf transpose=1", seconds=1)
    for frame in frames:
        frame.rotation_deg = 90
    studio.films(frames).runs(1).raises().ends().runs(14)
    assert numbers_of(studio.video()) == list(range(25))


def test_it_goes_on_through_an_outage_and_a_change_of_codec_and_size(studio, tmp_path):
    later = filmed(tmp_path, H265, seconds=4, first=100, size_wh=(320, 240))
    studio.films(filmed(tmp_path, seconds=4)).films(later, from_s=9)
    studio.runs(2).raises().runs(13).ends().runs(26)
    numbers = numbers_of(studio.video())
    assert sorted(set(numbers)) == list(range(max(numbers) + 1)) and max(numbers) >= 197
    assert studio.clip().duration_s == pytest.approx(13, abs=0.2)


def test_key_frames_minutes_apart_still_give_the_fall(studio, tmp_path):
    frames = filmed(tmp_path, f"{H264} -g 9000 -sc_threshold 0", seconds=80, first=-1000)
    studio.films(frames).runs(72).raises().runs(75).ends().runs(90)
    numbers = numbers_of(studio.video())
    assert 500 <= numbers[0] <= 550 and numbers == list(range(numbers[0], 926))


def test_footage_from_before_an_outage_is_not_taken_for_the_lead(studio, film):
    studio.films(film[:50]).films(film[50:200], from_s=500).runs(505).raises().ends().runs(520)
    assert numbers_of(studio.video())[0] == 50


def test_damaged_frames_stop_nothing(studio, film):
    random = np.random.default_rng(0)
    frames = [Frame.FromString(frame.SerializeToString()) for frame in film[:300]]
    for frame in frames[:200:7]:
        frame.data = frame.data[: random.integers(8)] + random.bytes(random.integers(40))
    studio.films(frames).runs(1).raises().runs(12).ends().runs(25)
    assert numbers_of(studio.video())[-50:] == list(range(250, 300))


def test_every_camera_that_saw_the_person_gives_a_clip(studio, film):
    studio.films(film).films(film, "yard").films(film, "roof").films(film, "lift")
    studio.runs(15).sees(cameras=["yard"]).sees(person=2, cameras=["roof"])
    studio.runs(20).raises().runs(22).sees(cameras=["hall", "lift"]).runs(24).ends().runs(40)
    clips = studio.library.clips("a")
    assert {clip.camera_id for clip in clips} == {"hall", "yard", "lift"}
    assert all(numbers_of(studio.video(clip=clip)) == list(range(250, 651)) for clip in clips)


def test_it_is_capped_at_five_minutes(studio, film):
    for lap in range(9):
        studio.films(film, from_s=40 * lap)
    studio.runs(20).raises().runs(330).changes(confidence=1).runs(350)
    assert 299.9 < studio.clip().duration_s <= 300 and studio.clip().sha256


def test_a_fall_after_a_long_notice_is_not_lost_to_the_cap(studio, film):
    for lap in range(9):
        studio.films(film, from_s=40 * lap)
    studio.runs(1).raises(severity=SEVERITY_NOTICE).runs(298)
    studio.changes(severity=SEVERITY_WARNING, raised_s=298).runs(320).ends().runs(340)
    fall = studio.library.clips("a")[-1]
    assert (fall.start_s, fall.duration_s) == pytest.approx((288, 34), abs=0.1)


def test_an_incident_that_reopens_keeps_one_unbroken_clip(studio, film):
    studio.films(film).runs(10).raises().runs(12).ends().runs(21).changes(end_s=None)
    studio.runs(24).ends().runs(40)
    assert numbers_of(studio.video()) == list(range(651))


def test_resolving_it_later_records_nothing_more(studio, film):
    clip = studio.films(film).runs(2).raises().ends().runs(20).clip()
    assert studio.changes(confidence=1).runs(40).clip() == clip


def test_a_dead_camera_gives_no_clip_of_long_ago(studio, film):
    assert studio.films(film[:50]).runs(60).raises().ends().runs(80).library.clips("a") == []


def test_stopping_finishes_the_clip(studio, film):
    studio.films(film).runs(12).raises().recorder.close()
    assert studio.clip().sha256 and numbers_of(studio.video()) == list(range(50, 301))


def test_after_a_crash_what_was_written_is_kept_and_sealed(studio, film, tmp_path):
    studio.films(film).runs(12).raises().runs(15)
    with next(tmp_path.glob("clips/a/*.mp4")).open("ab") as video:
        video.write(b"half a fragment")
    restarted = Studio(tmp_path)
    restarted.keeper.tick(20)
    assert restarted.clip().sha256 == sha256(studio.video()).hexdigest()
    assert numbers_of(restarted.video())[-1] > 360


@contextmanager
def no_room():
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.getsignal(signal.SIGXFSZ)
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (9000, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


def test_a_disk_that_refuses_for_a_while_is_a_fault_and_loses_nothing(studio, film):
    studio.films(film).runs(12).raises()
    with no_room():
        fault = studio.runs(20).recorder.fault
    assert "Clips cannot be written" in fault
    assert studio.ends().runs(40).recorder.fault is None
    assert numbers_of(studio.video()) == list(range(50, 551))
