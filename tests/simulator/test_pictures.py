import av
import cv2
import numpy as np
import pytest

from floorwatch_common.errors import UserError
from floorwatch_simulator import Scene, demo_scene, random_scene


def walker(seed=0):
    scene = Scene(seed)
    scene.person().walks(3)
    return scene, scene.camera()


def test_the_calibration_agrees_with_opencv():
    camera = Scene().camera(at=(3, -2, 4), looks_at=(0, 1, 0), size_wh=(640, 360))
    points_m = np.array([(0, 1, 0), (1, 1, 1.7), (-1, 0.5, 0.2)])
    rotation, shift = cv2.Rodrigues(camera.extrinsics[:, :3])[0], camera.extrinsics[:, 3]
    pixels = cv2.projectPoints(points_m, rotation, shift, camera.intrinsics, None)[0][:, 0]
    assert camera.project(points_m) == pytest.approx(pixels / (640, 360))
    assert camera.project(points_m[0]) == pytest.approx((0.5, 0.5))


def test_the_seed_decides_the_picture_and_noise_changes_each_frame():
    first, again, other = (scene.picture(camera, 1) for scene, camera in map(walker, (1, 1, 2)))
    scene, camera = walker()
    noise = scene.picture(camera, 10).astype(int) - scene.picture(camera, 10.1)
    assert (first.shape, first.dtype) == ((360, 480, 3), np.uint8)
    assert np.array_equal(first, again)
    assert cv2.absdiff(first, other).mean() > 10
    assert 2 < noise.std() < 4


def test_the_truth_is_where_the_picture_shows_the_person():
    scene, camera = walker()
    (truth,) = scene.truth(camera, 1.5)
    body = scene.mask(camera, 1.5) == truth.person_id
    changed = cv2.absdiff(scene.picture(camera, 1.5), scene.picture(camera, -1)).max(2) > 15
    columns, rows = (truth.joints[5:] * camera.size_wh).astype(int).T
    assert (truth.action, truth.posture, truth.visible_share) == ("walks", "standing", 1)
    assert truth.visible_xyxy == pytest.approx(truth.xyxy, abs=0.005)
    assert body[rows, columns].all()
    assert changed[body].mean() > 0.9


def test_a_counter_hides_the_legs_and_then_the_fallen_body():
    scene = Scene()
    camera = scene.camera(at=(0, -4, 2), looks_at=(0, 0, 0.7))
    counter = scene.furniture("counter", at=(0, -0.7), facing_deg=90)
    scene.furniture("chair", at=(0, -9))
    scene.person(at=(-0.7, 0)).falls(0, lands="front")
    (standing,), (fallen,) = scene.truth(camera, 0), scene.truth(camera, 5)
    ((piece, box),) = scene.furniture_boxes(camera)
    assert 0.4 < standing.visible_share < 0.7
    assert (fallen.visible_share, fallen.visible_xyxy) == (0, None)
    assert piece == counter
    assert standing.visible_xyxy[3] == pytest.approx(box[1], abs=0.01)


def test_the_nearer_of_two_people_hides_the_other():
    scene = Scene()
    camera = scene.camera()
    scene.person(at=(1.5, -0.6), facing_deg=90)
    scene.person(at=(1.5, 0), facing_deg=90)
    near, far = scene.truth(camera, 0)
    assert near.visible_share == 1
    assert far.visible_share < 0.5


def test_people_come_and_go():
    scene = Scene()
    camera = scene.camera()
    scene.person(enters_s=2).waits(2).leaves()
    scene.person(at=(1.5, -8)).waits(9)
    assert [len(scene.truth(camera, time_s)) for time_s in (1, 3, 5)] == [0, 1, 0]


def test_furniture_added_after_a_picture_is_in_the_next():
    scene, camera = walker()
    scene.picture(camera, 0)
    scene.furniture("counter", at=(0, -0.7), facing_deg=90)
    assert scene.truth(camera, 0)[0].visible_share < 0.9


def test_video_is_h264_with_a_key_frame_every_two_seconds(tmp_path):
    scene, camera = walker()
    with av.open(scene.write_video(camera, tmp_path / "walk.mp4", fps=10)) as video:
        stream = video.streams.video[0]
        frames = list(video.decode(stream))
        assert (stream.codec_context.name, stream.codec_context.has_b_frames) == ("h264", False)
    assert [frame.time for frame in frames if frame.key_frame] == [0, 2]
    assert len(frames) == np.ceil(scene.duration_s * 10)
    assert cv2.absdiff(frames[15].to_ndarray(format="bgr24"), scene.picture(camera, 1.5)).mean() < 4


def test_the_demo_loops_and_its_fall_is_hidden_from_one_camera_of_three():
    scene = demo_scene()
    fall = next(event for event in scene.events if event.action == "falls")
    lobby, reception, lounge = (scene.truth(each, fall.end_s + 5)[0] for each in scene.cameras)
    assert all(scene.truth(c, 0) == scene.truth(c, scene.duration_s) == [] for c in scene.cameras)
    assert (fall.end_s < 8, lobby.posture) == (True, "lying")
    assert reception.visible_share < 0.1 < 0.9 < min(lobby.visible_share, lounge.visible_share)


@pytest.mark.parametrize("seed", range(8))
def test_a_random_camera_sees_the_whole_action(seed):
    def script(scene):
        scene.person(on=scene.furniture("sofa", at=(0, 0))).walks(2).falls(45 * seed)

    scene = random_scene(seed, script)
    (camera,) = scene.cameras
    truths = [scene.truth(camera, event.end_s)[0] for event in scene.events]
    assert 1.5 <= camera.at[2] <= 4.5
    assert all(truth.xyxy.min() > 0 and truth.xyxy.max() < 1 for truth in truths)
    assert min(truth.visible_share for truth in truths) > 0.45


def test_an_action_too_wide_for_one_camera_is_refused():
    with pytest.raises(UserError, match="No camera sees"):
        random_scene(0, lambda scene: scene.person().walks(40))
