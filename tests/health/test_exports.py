"""Whatever a recorder or a phone exports, the detector gets the same pictures at the same times."""

import cv2
import numpy as np
import pytest

from floorwatch_common.errors import UserError
from floorwatch_common.pixels import MAX_PIXELS
from floorwatch_ingest.recording import Recording
from floorwatch_simulator import Scene
from tests.health.exports import EXPORTS, X264, export
from tests.ingest.clips import clip, decoded, ffmpeg, frames_of, numbered, numbers_in

SIZE_WH = 192, 144
MAX_LEVELS = 22


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    scene = Scene(seed=2)
    scene.person().walks(0.8)
    camera = scene.camera(at=(0.6, -2.6, 2), looks_at=(0.6, 0, 0.8), size_wh=SIZE_WH)
    return scene.write_video(camera, tmp_path_factory.mktemp("exports") / "clean.mp4", fps=15)


def worst_patch(picture, original, grey=False):
    """In levels. A whole picture's mean would hide a walker who is in the wrong place."""
    pair = [cv2.resize(picture, SIZE_WH), original]
    if grey:
        pair = [cv2.cvtColor(each, cv2.COLOR_BGR2GRAY) for each in pair]
    return int(cv2.absdiff(*(cv2.blur(each, (12, 12)) for each in pair)).max())


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_the_pictures_of_the_clean_file(clean, tmp_path, name):
    originals, shown = decoded(frames_of(clean)), decoded(frames_of(export(clean, tmp_path / name)))
    assert [each.time_s for each in shown] == pytest.approx([o.time_s for o in originals], abs=0.01)
    assert np.divide(*shown[0].size_wh) == pytest.approx(np.divide(*SIZE_WH), rel=0.01)
    for each, original in zip(shown, originals, strict=True):
        assert worst_patch(each.bgr(), original.bgr(), grey="grey" in name) < MAX_LEVELS
    assert worst_patch(originals[6].bgr(), originals[7].bgr()) > 2 * MAX_LEVELS


@pytest.mark.parametrize("name", ["h264.mkv", "h264.ts", "h264.flv", "fragmented.mp4", "raw.h264"])
def test_an_export_that_is_cut_short_gives_its_beginning(tmp_path, name):
    whole = export(clip(tmp_path / "clean.mp4", numbers=range(100)), tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(whole[: len(whole) * 3 // 4])
    frames = []
    try:
        with Recording(tmp_path / name, "hall") as recording:
            frames.extend(recording.frames())
    except UserError as error:
        assert "cut short" in str(error)
    assert numbers_in(frames)[:40] == list(range(40))


@pytest.mark.parametrize("turn_deg", [90, 180, 270])
@pytest.mark.parametrize("name", ["h264.mov", "mirrored.mp4"])
def test_a_cameras_setting_turns_the_picture_clockwise(tmp_path, name, turn_deg):
    path = export(clip(tmp_path / "clean.mp4", numbers=[5, 5, 5]), tmp_path / name)
    with Recording(path, "hall", turn_deg) as recording:
        picture = decoded(recording.frames())[0].bgr()
    assert cv2.absdiff(picture, np.rot90(numbered(5), -turn_deg // 90).copy()).mean() < 10


@pytest.mark.parametrize(("name", "codec"), [("vast.ts", X264), ("vast.avi", "-c:v mjpeg")])
def test_a_picture_over_the_limit_is_refused(tmp_path, name, codec):
    assert 7680 * 4320 < MAX_PIXELS < 8000 * 5008
    path = ffmpeg(f"-f lavfi -i color=gray:8000x5008:1:d=2 {codec} -threads 1", tmp_path / name)
    with pytest.raises(UserError, match="over the limit of 40 megapixels"):
        frames_of(path)
