"""Trying a calibration before it is saved with its camera."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import ConfigDict, Field

from floorwatch_alerts.access import Admin, TheRoom
from floorwatch_alerts.routes.shapes import Given, Json
from floorwatch_common.calibration import Calibration
from floorwatch_common.calibration_files import imported
from floorwatch_common.errors import UserError
from floorwatch_common.survey import Survey, survey

router = APIRouter(tags=["calibration"])


class Trial(Calibration):
    """A calibration that may yet be unusable."""

    model_config = ConfigDict(defer_build=False)  # Or FastAPI warns as it builds it.


class Files(Given):
    texts: Annotated[list[str], Field(min_length=1, max_length=5)]
    """The contents of each file."""


@router.post("/calibration/fit")
def fit(_: Admin, calibration: Trial, room: TheRoom) -> Survey:
    """Its error and a floor grid, or why it describes no floor. Nothing is saved."""
    if not (floor := room.site.floor(calibration.floor)):
        raise UserError(f"the site has no floor {calibration.floor!r}; add it first")
    return survey(calibration, floor)


@router.post("/calibration/import")
def read_files(_: Admin, files: Files) -> Json:
    """The numbers in a homography's file or in OpenCV's, as settings of a calibration."""
    return imported(files.texts)
