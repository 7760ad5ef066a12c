"""Adding, changing and testing cameras."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from fastapi import APIRouter
from typing_extensions import TypedDict

from floorwatch_alerts.access import Admin, TheRoom
from floorwatch_alerts.problems import Conflict, Missing
from floorwatch_alerts.room import Room
from floorwatch_alerts.routes import shapes
from floorwatch_alerts.routes.shapes import Json, RawBody
from floorwatch_alerts.sites.camera_list import read_cameras
from floorwatch_alerts.sites.edits import MAX_CAMERAS, edited
from floorwatch_common.addresses import HIDDEN, split_credentials
from floorwatch_common.errors import UserError
from floorwatch_common.names import camera_id_of, unique
from floorwatch_common.site import Camera, Site

TESTS_AT_ONCE = 16
TAKES_CAMERA = shapes.takes_settings("CameraChange")

router = APIRouter(prefix="/site", tags=["set-up"])


class Trial(TypedDict, total=False):
    id: str
    ok: bool
    cause: str | None
    codec: str
    width: int
    height: int


@router.post("/cameras", status_code=201, **TAKES_CAMERA)
def add_camera(settings: Json, caller: Admin, room: TheRoom) -> Json:
    """Without an id, it is named after its address."""
    site = room.edit_site(_adding([settings]))
    caller.did("added_camera", camera_id=site.cameras[-1].id)
    return site.cameras[-1].model_dump(mode="json")


@router.get("/cameras/{camera_id:path}")
def get_camera(camera_id: str, _: Admin, room: TheRoom) -> Json:
    cameras = room.site.model_dump(mode="json")["cameras"]
    found: Json = cameras[_index(camera_id, cameras)]
    return found


@router.patch("/cameras/{camera_id:path}", **TAKES_CAMERA)
def change_camera(camera_id: str, settings: Json, caller: Admin, room: TheRoom) -> Json:
    """Replace the settings given. *** keeps a secret."""

    def change(site: Json) -> Json:
        index = _index(camera_id, site["cameras"])
        if settings.get("id", camera_id) != camera_id:
            raise UserError("id: incidents refer to it, so it cannot change; add another camera")
        site["cameras"][index] = _changed(site["cameras"][index], settings)
        return site

    site = room.edit_site(change)
    caller.did("changed_camera", camera_id=camera_id, detail=", ".join(settings))
    return site.camera(camera_id).model_dump(mode="json")


@router.delete("/cameras/{camera_id:path}", status_code=204)
def remove_camera(camera_id: str, caller: Admin, room: TheRoom) -> None:
    """Its incidents stay."""

    def remove(site: Json) -> Json:
        del site["cameras"][_index(camera_id, site["cameras"])]
        return site

    room.edit_site(remove)
    caller.did("removed_camera", camera_id=camera_id)


@router.post("/camera-test", response_model=Trial, **TAKES_CAMERA)
def test_camera(settings: Json, caller: Admin, room: TheRoom) -> Json:
    """Connect, and decode a picture. With a camera's id, its other settings are used too."""
    site = room.site.model_dump(mode="json")
    known: Json = next((each for each in site["cameras"] if each["id"] == settings.get("id")), {})
    site["cameras"] = [_changed(known, settings) | {"id": known.get("id", "new camera")}]
    [camera] = edited(room.site, site).cameras
    caller.did("tested_camera", detail=camera.model_dump()["source"])
    return room.probe(camera)


@router.post("/camera-import", **shapes.takes("text/csv"))
def import_cameras(caller: Admin, content: RawBody, room: TheRoom, test: bool = False) -> Json:
    """Add all the cameras of a CSV file, or none. With `test`, only connect to each."""
    rows = read_cameras(content)
    _check_each(rows, room)
    add = _adding(list(rows.values()))
    if test:
        cameras = edited(room.site, add(room.site.model_dump(mode="json"))).cameras[-len(rows) :]
        caller.did("tested_camera", detail=f"a list of {len(rows)}")
        return {"items": _trials(cameras, room)}
    cameras = room.edit_site(add).cameras[-len(rows) :]
    for camera in cameras:
        caller.did("added_camera", camera_id=camera.id)
    return {"items": [camera.model_dump(mode="json") for camera in cameras]}


def _adding(new: list[Json]) -> Callable[[Json], Json]:
    def add(site: Json) -> Json:
        taken = [camera["id"] for camera in site["cameras"]]
        if clashes := [each["id"] for each in new if each.get("id") in taken]:
            raise Conflict(f"There is already a camera with the id {clashes[0]}.")
        taken += [str(each["id"]) for each in new if each.get("id")]
        unnamed = [camera_id_of(str(each.get("source")))[:90] for each in new if not each.get("id")]
        ids = iter(unique(unnamed, taken))
        site["cameras"] += [
            _changed({}, each) | {"id": each.get("id") or next(ids)} for each in new
        ]
        return site

    return add


def _changed(camera: Json, settings: Json) -> Json:
    """A login inside a new address replaces the one that was kept."""
    changed = camera | settings
    if isinstance(source := settings.get("source"), str):
        changed["source"] = source.strip()
        if any(split_credentials(source.strip())[1:]):
            for name in ("username", "password"):
                if changed.get(name) in (HIDDEN, camera.get(name)):
                    changed[name] = None
    return changed


def _check_each(rows: dict[int, Json], room: Room) -> None:
    """So that a mistake is given with its line."""
    if len(rows) > MAX_CAMERAS:
        raise UserError(f"the list has {len(rows)} cameras; a site takes {MAX_CAMERAS} at most")
    empty = Site(schedules=room.site.schedules)
    for line, settings in rows.items():
        try:
            edited(empty, _adding([settings])(empty.model_dump(mode="json")))
        except UserError as error:
            raise UserError(f"line {line}: {error}") from None


def _trials(cameras: list[Camera], room: Room) -> list[Json]:
    with ThreadPoolExecutor(TESTS_AT_ONCE) as threads:
        return list(threads.map(lambda camera: {"id": camera.id} | room.probe(camera), cameras))


def _index(camera_id: str, cameras: list[Json]) -> int:
    for index, camera in enumerate(cameras):
        if camera["id"] == camera_id:
            return index
    raise Missing("There is no camera with that id.")
