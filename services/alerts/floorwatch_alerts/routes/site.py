"""The site's settings as a whole."""

from fastapi import APIRouter, Response

from floorwatch_alerts.access import Admin, Caller, TheRoom
from floorwatch_alerts.room import Room
from floorwatch_alerts.routes import shapes
from floorwatch_alerts.routes.shapes import Json, RawBody
from floorwatch_common.errors import UserError
from floorwatch_common.site import Site
from floorwatch_common.site_file import as_site_file, read_settings
from floorwatch_common.watching import watched_types

router = APIRouter(prefix="/site", tags=["set-up"])


@router.get("")
def get_site(_: Admin, room: TheRoom) -> Json:
    """`version` and `site`, which follows /site/schema. Secrets read ***."""
    return _versioned(room)


@router.patch("", **shapes.takes_settings("Site"))
def change_site(
    settings: Json,
    caller: Admin,
    room: TheRoom,
    version: int | None = None,
) -> Json:
    """Replace the top-level settings given. *** keeps a secret. A stale `version` is refused."""
    room.edit_site(lambda current: current | settings, version)
    return _audited("changed_site", settings, caller, room)


@router.get("/schema")
def get_schema(_: Admin) -> Json:
    return Site.model_json_schema()


@router.get("/watching")
def get_watching(_: Admin, room: TheRoom) -> dict[str, list[str]]:
    """For each camera, the types that its profile, zones and switches have on now."""
    site = room.site
    return {camera.id: watched_types(site, camera, room.clock()) for camera in site.cameras}


@router.get("/export", **shapes.gives_file("application/yaml"))
def export_site(caller: Admin, room: TheRoom) -> Response:
    """A site file, with *** for each secret."""
    caller.did("exported_site")
    headers = shapes.attachment("site.yaml")
    return Response(as_site_file(room.site), headers=headers, media_type="application/yaml")


@router.post("/import", **shapes.takes("application/yaml"))
def import_site(caller: Admin, content: RawBody, room: TheRoom) -> Json:
    """Replace all the settings with a site file's."""
    if not (settings := read_settings("site file", content)):
        raise UserError("the site file holds no settings")
    room.edit_site(lambda _: settings, lacks_secrets=True)
    return _audited("imported_site", settings, caller, room)


def _audited(action: str, settings: Json, caller: Caller, room: Room) -> Json:
    caller.did(action, detail=f"version {room.versions.version}: {', '.join(settings)}")
    return _versioned(room)


def _versioned(room: Room) -> Json:
    return {"version": room.versions.version, "site": room.site.model_dump(mode="json")}
