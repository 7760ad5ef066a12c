"""The settings that tie a camera's picture to a floor."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from floorwatch_common.floors import Number
from floorwatch_common.settings import Fraction, Settings, Text

MAX_POINTS = 200
DISTORTION_LENGTHS = (0, 4, 5, 8, 12, 14)

Three = Annotated[list[Number], Field(min_length=3, max_length=3)]
Matrix = Annotated[list[Three], Field(min_length=3, max_length=3)]
Pixels = Annotated[int, Field(ge=16, le=32_768)]


class Match(Settings):
    """One spot on the floor, in the picture and on the plan."""

    picture: tuple[Fraction, Fraction]
    """[x, y] in fractions of the upright picture; [0, 0] is top left."""
    plan: tuple[Fraction, Fraction]
    """[x, y] in fractions of the plan; [0, 0] is top left."""


class Calibration(Settings):
    """Give one of: points; a homography; a camera_matrix with rvec and tvec."""

    floor: Text
    """The id of the floor that the camera sees."""
    picture_px: tuple[Pixels, Pixels]
    """The width and height of the upright picture that was calibrated."""
    points: Annotated[list[Match], Field(max_length=MAX_POINTS)] = []
    """Four or more, spread over the floor."""
    homography: Matrix | None = None
    """Three rows that take a pixel to the floor."""
    camera_matrix: Matrix | None = None
    """OpenCV's intrinsics, as three rows."""
    distortion: list[Number] = []
    """OpenCV's k1, k2, p1, p2, k3 and so on. It needs the camera_matrix."""
    rvec: Three | None = None
    """OpenCV's rotation vector, from a world whose floor is z = 0."""
    tvec: Three | None = None
    """OpenCV's translation vector."""
    unit_m: Annotated[float, Field(ge=1e-6, le=1000)] = 1
    """The unit of the homography's floor, or of tvec: 0.01 for centimetres."""
    error_m: Annotated[float, Field(ge=0.01, le=5)] = 0.2
    """How far this camera may misplace someone's feet. Raise it if one person is often taken
    for two; lower it if neighbours are taken for one."""

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        posed = self.rvec is not None or self.tvec is not None
        if sum([bool(self.points), self.homography is not None, posed]) > 1:
            raise ValueError("give only one of points, homography, or rvec and tvec")
        if posed and not (self.rvec and self.tvec and self.camera_matrix):
            raise ValueError("camera_matrix, rvec and tvec go together; give all three")
        if self.distortion and not self.camera_matrix:
            raise ValueError("distortion needs the camera_matrix")
        if len(self.distortion) not in DISTORTION_LENGTHS:
            raise ValueError("distortion has 4, 5, 8, 12 or 14 numbers, as in OpenCV")
        if self.camera_matrix and min(self.camera_matrix[0][0], self.camera_matrix[1][1]) < 1:
            raise ValueError("camera_matrix needs its focal lengths, in pixels, on its diagonal")
        return self
