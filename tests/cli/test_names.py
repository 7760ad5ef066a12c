from pathlib import Path

import pytest

from floorwatch.jobs import plan
from floorwatch_common.errors import UserError
from floorwatch_common.names import camera_id_of, unique


@pytest.mark.parametrize(
    ("source", "camera_id"),
    [
        ("clips/Ward 3.mp4", "Ward-3"),
        ("/dev/video0", "video0"),
        ("admin:hunter2@camera", "admin-camera"),
        ("rtsp://10.0.0.5:554/hall", "10.0.0.5-554-hall"),
        ("rtsp://admin:p@ss#/1@10.0.0.5:554/hall", "10.0.0.5-554-hall"),
        ("http://cam.local/video?channel=2&pwd=hunter2", "cam.local-video-channel-2-pwd"),
    ],
)
def test_a_camera_is_named_after_its_source_without_secrets(source, camera_id):
    assert camera_id_of(source) == camera_id


def test_a_path_that_is_itself_the_password_is_not_shown_but_still_tells_cameras_apart():
    one, other = (camera_id_of(f"rtsps://nvr:7441/x7Kq2LmP9sT4vB1{end}") for end in "ab")
    assert one != other
    assert "x7Kq" not in one


def test_a_repeated_name_is_numbered_without_taking_anothers():
    assert unique(["a", "A", "a-2", "b"], taken=["B"]) == ["a", "A-3", "a-2", "b-2"]


def test_two_inputs_with_one_stem_get_their_own_outputs(tmp_path):
    jobs = plan(["monday/01.mp4", "tuesday/01.avi"], tmp_path / "mot", tmp_path / "video")
    assert [job.mot.name for job in jobs] == ["01.txt", "01-2.txt"]
    assert [job.render.name for job in jobs] == ["01.mp4", "01-2.mp4"]


def test_rendering_beside_the_footage_overwrites_none_of_it(tmp_path):
    footage = [tmp_path / name for name in ("a.avi", "a.floorwatch.mp4", "a.mp4")]
    for path in footage:
        path.touch()
    jobs = plan([str(path) for path in footage[:2]], None, tmp_path)
    assert not any(job.render.exists() for job in jobs)


def test_rendering_does_not_overwrite_an_input_reached_by_a_link(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "a.mp4").touch()
    (tmp_path / "a.mp4").symlink_to(Path("out", "a.mp4"))
    [job] = plan([str(tmp_path / "a.mp4")], None, tmp_path / "out")
    assert not job.render.exists()


def test_an_output_folder_that_is_a_file_is_refused_before_any_work(tmp_path):
    (tmp_path / "out").touch()
    with pytest.raises(UserError, match="it is a file, not a folder"):
        plan(["a.mp4"], tmp_path / "out", None)
