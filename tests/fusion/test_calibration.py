import json

import cv2
import numpy as np
import pytest

from floorwatch_common.calibration import Calibration
from floorwatch_common.calibration_files import imported
from floorwatch_common.errors import UserError
from floorwatch_common.floors import Floor
from floorwatch_common.projection import Projection
from floorwatch_common.site_file import load_site, read_settings
from floorwatch_common.survey import survey
from tests.alerts.shift import Shift, fall
from tests.fusion.hall import CAMERAS, SITE, Body, Hall, fallen

CAMERA, FLOOR = CAMERAS["a"], Floor(id="ground", width_m=20, height_m=16, bottom_left_m=(-10, -8))
EXACT = SITE.camera("a").calibration
SPOTS_M = np.array([(-2, -1.5), (2, -1.5), (3, 4), (-3, 4), (0.5, 1)])
TO_FLOOR = np.linalg.inv((CAMERA.intrinsics @ CAMERA.extrinsics)[:, [0, 1, 3]])


def seen(spots_m):
    return CAMERA.project(np.insert(spots_m, 2, 0, axis=1))


def clicked(spots_m=SPOTS_M, on_plan_m=None):
    pairs = zip(seen(spots_m).tolist(), spots_m if on_plan_m is None else on_plan_m, strict=True)
    points = [{"picture": xy, "plan": FLOOR.on_plan(*spot)} for xy, spot in pairs]
    return Calibration(floor="ground", picture_px=CAMERA.size_wh, points=points)


def given(**numbers):
    return Calibration(floor="ground", picture_px=CAMERA.size_wh, **numbers)


@pytest.mark.parametrize(
    "calibration",
    [
        clicked(),
        EXACT,
        given(homography=(-3 * TO_FLOOR).tolist()),
        given(homography=(np.diag([100, -100, 1]) @ TO_FLOOR).tolist(), unit_m=0.01),
    ],
    ids=["clicked", "OpenCV", "homography", "top view in centimetres"],
)
def test_each_kind_finds_the_floor_and_the_lens(calibration):
    projection = Projection(calibration, FLOOR)
    assert projection.on_floor(projection.pixels(seen(SPOTS_M))) == pytest.approx(SPOTS_M, abs=0.01)
    assert projection.eye_m == pytest.approx(CAMERA.at, abs=0.1)


def test_lens_distortion_is_undone_and_bends_the_grid():
    distortion = np.array([-0.3, 0.1, 0.001, 0, 0])
    pose = np.array(EXACT.rvec), np.array(EXACT.tvec), CAMERA.intrinsics
    bent = cv2.projectPoints(np.insert(SPOTS_M, 2, 0, axis=1), *pose, distortion)[0][:, 0]
    projection = Projection(EXACT.model_copy(update={"distortion": distortion.tolist()}), FLOOR)
    xy = bent / CAMERA.size_wh
    assert projection.on_floor(projection.pixels(xy)) == pytest.approx(SPOTS_M, abs=0.01)
    assert projection.in_picture(SPOTS_M) == pytest.approx(xy)


def test_good_clicks_give_a_grid_of_whole_metres_and_the_pin():
    found, exact = survey(clicked(), FLOOR), Projection(EXACT, FLOOR)
    assert (found.ok, found.advice, found.error_m) == (True, None, pytest.approx(0, abs=0.01))
    assert (found.pin.x, found.pin.heading_deg) == pytest.approx((0.5, 0), abs=0.01)
    grid_m = exact.on_floor(exact.pixels(np.concatenate(found.grid)))
    assert np.abs(grid_m - grid_m.round()).min(axis=1).max() < 0.05


def test_a_careless_click_shows_in_the_error_and_four_points_cannot_tell():
    found = survey(clicked(on_plan_m=SPOTS_M + np.outer([0, 0, 0, 0, 1], (1, 0))), FLOOR)
    assert (found.error_m > 0.5, np.argmax(found.errors_m)) == (True, 4)
    assert "fifth" in survey(clicked(SPOTS_M[:4]), FLOOR).advice


@pytest.mark.parametrize(
    ("calibration", "problem"),
    [
        (clicked(SPOTS_M[:3]), "at least 4"),
        (clicked(np.array([(-2, 0), (0, 0.02), (2, 0), (0, 3)])), "one line"),
        (clicked(SPOTS_M[[0, 1, 2, 2]]), "one spot"),
        (clicked(SPOTS_M[:4], SPOTS_M[[0, 1, 3, 2]]), "cross over"),
        (clicked(SPOTS_M[:4], SPOTS_M[[1, 0, 3, 2]]), "other way"),
        (given(homography=[[1, 0, 0], [1, 0, 0], [0, 0, 1]]), "to a line"),
    ],
)
def test_degenerate_calibrations_are_told(calibration, problem):
    assert problem in survey(calibration, FLOOR).problem


@pytest.mark.parametrize("suffix", ["xml", "yaml", "json"])
def test_a_site_file_imports_what_opencv_wrote(tmp_path, suffix):
    storage = cv2.FileStorage(str(tmp_path / f"a.{suffix}"), cv2.FILE_STORAGE_WRITE)
    storage.write("cameraMatrix", CAMERA.intrinsics)
    storage.write("R", CAMERA.extrinsics[:, :3].copy())
    storage.write("tvec", CAMERA.extrinsics[:, 3].copy())
    storage.release()
    calibration = {"floor": "ground", "picture_px": CAMERA.size_wh, "files": f"a.{suffix}"}
    cameras = [{"id": "a", "source": "a.mp4", "calibration": calibration}]
    text = json.dumps({"floors": [FLOOR.model_dump()], "cameras": cameras})
    (tmp_path / "site.yaml").write_text(text)
    loaded = load_site(tmp_path / "site.yaml").cameras[0].calibration
    assert Projection(loaded, FLOOR).eye_m == pytest.approx(CAMERA.at)
    with pytest.raises(UserError, match="files cannot be read from here"):
        read_settings("the upload", text.encode())


@pytest.mark.parametrize(
    "text",
    ["1 2 3\n4 5 6\n7 8 9", "\ufeff1,2,3\r\n4,5,6\r\n7,8,9\r\n", "# H\n[[1,2,3],[4,5,6],[7,8,9]]"],
)
def test_nine_numbers_are_a_homography_however_they_are_saved(text):
    assert imported([text]) == {"homography": [[1, 2, 3], [4, 5, 6], [7, 8, 9]]}


@pytest.mark.parametrize(
    "text", ["", "hello", "1,5;2,5;3\n4;5;6\n7;8;9", "<a>", "nan " * 9, "[" * 9999]
)
def test_anything_else_is_refused(text):
    with pytest.raises(UserError):
        imported([text])


def test_anchors_give_latitude_and_longitude_on_a_plan_that_is_not_north_up():
    anchors = [
        {"plan": (0, 1), "latitude": 60, "longitude": 10},
        {"plan": (1, 1), "latitude": 60 + 100 / 111_412, "longitude": 10},
    ]
    floor = Floor(id="ground", width_m=100, height_m=100, anchors=anchors)
    assert floor.on_earth(0, 100) == pytest.approx((60, 10 - 100 / 55_800), abs=1e-6)
    with pytest.raises(ValueError, match="10 m apart on the plan but 100 m on the Earth"):
        Floor(id="ground", width_m=10, height_m=10, anchors=anchors)


def test_a_calibration_is_tried_and_saved_through_the_api(data_dir):
    with Shift(data_dir) as shift:
        good, bad = (clicked(spots).model_dump(mode="json") for spots in (SPOTS_M, SPOTS_M[:3]))
        assert "add it first" in shift.api.post("/calibration/fit", json=good).json()["detail"]
        shift.patch("/site", floors=[FLOOR.model_dump()])
        assert [shift.post("/calibration/fit", **each)["ok"] for each in (good, bad)] == [
            True,
            False,
        ]
        assert "at least 4" in shift.api.patch("/site/cameras/hall", json={"calibration": bad}).text
        assert shift.patch("/site/cameras/hall", calibration=good)["calibration"] == good
        assert "not among the floors" in shift.api.patch("/site", json={"floors": []}).text


def test_each_floor_has_its_own_map_with_each_person_once(data_dir):
    upper = Floor(id="upper", width_m=5, height_m=5)
    hall = Hall().shows(1, a=Body(), b=Body()).shows(1, a=fallen(1), b=fallen(1))
    with Shift(data_dir, SITE.model_copy(update={"floors": [*SITE.floors, upper]})) as shift:
        plan = cv2.imencode(".png", np.zeros((20, 30), np.uint8))[1].tobytes()
        shift.api.put("/plan?floor=upper", content=plan).raise_for_status()
        shift.raises(*hall.messages[-2:], fall(camera_id="a", position=hall.incidents[0].position))
        ground, above = shift.get("/map"), shift.get("/map?floor=upper")
        assert shift.api.get(shift.desk.url + above["plan"]["url"]).is_success
    middle = pytest.approx(SITE.floors[0].on_plan(0, 0), abs=0.03)
    assert [each["plan_xy"] for each in ground["people"] + ground["incidents"]] == [middle, middle]
    assert (ground["plan"], above["cameras"], above["incidents"]) == (None, [], [])
