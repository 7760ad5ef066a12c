"""A scene as a site: its floor plan, and its cameras' calibrations."""

import cv2
import numpy as np

from floorwatch_common.calibration import Calibration
from floorwatch_common.floors import Floor
from floorwatch_common.geometry import Picture
from floorwatch_common.site import Camera as SiteCamera
from floorwatch_common.site import Site
from floorwatch_common.survey import survey
from floorwatch_simulator.camera import Camera
from floorwatch_simulator.scene import Scene

FLOOR_ID, SIMULATED = "ground", "simulated"
MARGIN_M = 0.6
PLAN_WIDTH_PX = 1200
PAPER, TILE, WALL, FURNITURE = (246, 244, 240), (226, 223, 218), (90, 84, 78), (176, 190, 205)


def site_of(scene: Scene) -> Site:
    """Every camera is calibrated exactly, on one floor that holds all that happens."""
    floor = floor_of(scene)
    cameras = []
    for camera in scene.cameras:
        calibration = _calibration(camera)
        pin = survey(calibration, floor).pin
        cameras.append(
            SiteCamera(
                id=camera.name,
                source=SIMULATED,
                place=camera.name.title(),
                calibration=calibration,
                pin=pin,
            )
        )
    return Site(floors=[floor], cameras=cameras)


def floor_of(scene: Scene) -> Floor:
    places = [camera.at[:2] for camera in scene.cameras] + [each.at for each in scene.furnishings]
    poses = (move.poses[-1] for person in scene.people for move in person.timeline.moves)
    places += [(pose["x"], pose["y"]) for pose in poses]
    low_m = np.min(places, axis=0) - MARGIN_M
    width_m, height_m = np.max(places, axis=0) + MARGIN_M - low_m
    return Floor(id=FLOOR_ID, width_m=width_m, height_m=height_m, bottom_left_m=tuple(low_m))


def plan_of(scene: Scene) -> Picture:
    """The floor from above, in squares of a metre, with its furniture."""
    floor = floor_of(scene)
    size = np.array([1, floor.height_m / floor.width_m]) * PLAN_WIDTH_PX
    plan: Picture = np.full((round(size[1]), PLAN_WIDTH_PX, 3), PAPER, np.uint8)
    metre_px = PLAN_WIDTH_PX / floor.width_m
    plan[np.arange(0, len(plan) - 1, metre_px).astype(int)] = TILE
    plan[:, np.arange(0, PLAN_WIDTH_PX - 1, metre_px).astype(int)] = TILE
    for piece in scene.furnishings:
        corners = [floor.on_plan(x, y) for x, y, _ in piece.corners_m.reshape(-1, 3)]
        outline = cv2.convexHull((corners * size).astype(np.int32))
        cv2.fillConvexPoly(plan, outline, FURNITURE, cv2.LINE_AA)
        cv2.polylines(plan, [outline], True, WALL, 2, cv2.LINE_AA)
    cv2.rectangle(plan, (0, 0), (PLAN_WIDTH_PX - 1, len(plan) - 1), WALL, 16)
    return plan


def _calibration(camera: Camera) -> Calibration:
    return Calibration(
        floor=FLOOR_ID,
        picture_px=camera.size_wh,
        camera_matrix=camera.intrinsics.tolist(),
        rvec=cv2.Rodrigues(camera.extrinsics[:, :3])[0].ravel().tolist(),
        tvec=camera.extrinsics[:, 3].tolist(),
    )
