"""Privacy masks: the parts of a camera's picture that nobody is shown."""

from collections.abc import Callable

import cv2
import numpy as np

from floorwatch_common.geometry import Picture
from floorwatch_common.site import Site
from floorwatch_common.v1.track_pb2 import People, Person

Polygon = tuple[tuple[float, float], ...]
Masks = frozenset[Polygon]

GREY = (48, 48, 48)
MARGIN_PX = 2  # Scaling smears a pixel into its neighbours.
JPEG_QUALITY = 85


class Privacy:
    """The masks in force at this moment. A camera that is removed keeps those that it had."""

    def __init__(self, site: Callable[[], Site]) -> None:
        self._site = site
        self._known: tuple[Site | None, dict[str, Masks]] = None, {}

    def masks(self, camera_id: str) -> Masks:
        (read, masks), site = self._known, self._site()
        if site is not read:
            masks = masks | {
                camera.id: frozenset(tuple(mask.polygon) for mask in camera.masks)
                for camera in site.cameras
            }
            self._known = site, masks
        return masks.get(camera_id, frozenset())

    def masked_jpeg(self, camera_id: str, jpeg: bytes) -> bytes:
        """For a picture that may have been taken before a mask was drawn."""
        if not (masks := self.masks(camera_id)):
            return jpeg
        picture = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
        return b"" if picture is None else as_jpeg(painted(picture, masks))


def painted(picture: Picture, masks: Masks) -> Picture:
    """The same array, with the masks filled in."""
    for polygon in masks:
        corners = np.rint(np.array(polygon) * picture.shape[1::-1]).astype(np.int32)
        cv2.fillPoly(picture, [corners], GREY)
        cv2.polylines(picture, [corners], True, GREY, 2 * MARGIN_PX)
    return picture


def as_jpeg(picture: Picture) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()


def discreet(step: People, masks: Masks) -> People:
    """Only this camera's views, less the joints behind a mask: a skeleton is a picture too."""
    people = [
        Person(id=person.id, views=[view], evidence=person.evidence)
        for person in step.people
        for view in person.views
        if view.camera_id == step.camera_id
    ]
    for polygon in masks:
        outline = np.array(polygon, np.float32)
        for xyv in (person.views[0].xyv for person in people):
            for at in range(0, len(xyv), 3):
                if cv2.pointPolygonTest(outline, (xyv[at], xyv[at + 1]), False) >= 0:
                    xyv[at : at + 3] = 0, 0, 0
    return People(camera_id=step.camera_id, time_s=step.time_s, people=people)
