"""Settings that come through the API. They reach no file, variable or secret of the server."""

import re
from typing import Any

from floorwatch_alerts.sites.secrets import Held, Secrets, put_back, secrets_of
from floorwatch_alerts.sites.trees import Json, Path, leaves
from floorwatch_common.addresses import HIDDEN, split_credentials
from floorwatch_common.errors import UserError
from floorwatch_common.settings import VARIABLE
from floorwatch_common.site import Site
from floorwatch_common.site_file import past_limits, validated

SERVER_ONLY: tuple[Path, ...] = (
    ("detector",),
    ("teaching", "student"),
    ("object_detectors",),
    ("displacement",),
    ("heartbeat",),
    ("storage", "url"),
    ("storage", "endpoint_url"),
)
DESTINATIONS = ("source", "address", "proxy")  # These say where their neighbours are sent.
MAX_CAMERAS = 1000

_CAMERA = re.compile(r"(?i:rtsps?|https?)://[^\x00-\x1f]+|[0-9]{1,3}|/dev/video[0-9]+")
_CAMERA_ID = re.compile(r"(?!\.+$)[^\x00-\x1f/\\]{1,100}")
_SERVER = re.compile(r"[^/?#]*(//[^/?#]*)?")


def edited(old: Site, settings: Json, lacks_secrets: bool = False) -> Site:
    """The site that the settings describe. One exported elsewhere `lacks_secrets`."""
    before = secrets_of(old)
    settings = _with_server_only(settings, old.model_dump(mode="json"))
    new = validated(put_back(settings, before))
    for _, cause in past_limits(new):
        raise UserError(cause)
    _check_server_only(new, old)
    _check_cameras(new, old)
    after, given = secrets_of(new), dict(leaves(settings))
    for path, held in after.items():
        is_kept = path in before and held.value == before[path].value
        is_in_place = is_kept and _destination(after, path) == _destination(before, path)
        if _is_reference(path, held) and not is_in_place:
            fix = "type the value itself, or name the variable in a site file on the server"
            raise UserError(f"{_name(path)}: the API reads no ${{VARIABLE}}; {fix}")
        was_hidden = is_kept and given.get(path) == before[path].shown != held.value
        if was_hidden and not (is_in_place and held.shown == before[path].shown):
            raise UserError(
                f"{_name(path)}: enter it again, since the address or login has changed"
            )
        if HIDDEN in held.value and not (is_kept or lacks_secrets):
            raise UserError(f"{_name(path)}: {HIDDEN} stands for a secret; enter the secret itself")
    return new


def _with_server_only(settings: Json, current: Json) -> Json:
    """Leaving one out keeps it."""
    settings = dict(settings)
    for name, *inner in (path for path in SERVER_ONLY if path[0] in current):
        if not inner:
            settings.setdefault(name, current[name])
        elif isinstance(given := settings.get(name, {}), dict):
            settings[name] = {inner[0]: current[name][inner[0]]} | given
    return settings


def _check_server_only(new: Site, old: Site) -> None:
    for path in SERVER_ONLY:
        if _at(new, path) != _at(old, path):
            raise UserError(f"{_name(path)}: only a site file on the server can change this")


def _check_cameras(new: Site, old: Site) -> None:
    sources = {camera.id: camera.source for camera in old.cameras}
    if len(new.cameras) > max(MAX_CAMERAS, len(old.cameras)):
        raise UserError(f"cameras: a site takes {MAX_CAMERAS} at most")
    for camera in new.cameras:
        if camera.id not in sources and not _CAMERA_ID.fullmatch(camera.id):
            raise UserError("id: a camera's id is up to 100 characters, without / or \\")
        if camera.source != sources.get(camera.id) and not _CAMERA.fullmatch(camera.source):
            kinds = "an rtsp://, rtsps://, http:// or https:// address, or a device: /dev/video0"
            raise UserError(f"{_name(('cameras', camera.id, 'source'))}: give {kinds}")


def _is_reference(path: Path, held: Held) -> bool:
    find = VARIABLE.search if path[-1] in ("source", "username") else VARIABLE.fullmatch
    return bool(find(held.value))


def _destination(secrets: Secrets, path: Path) -> list[str]:
    """The scheme, host and port that the secret at this path is sent to."""
    neighbours = filter(None, (secrets.get((*path[:-1], name)) for name in DESTINATIONS))
    servers = (_SERVER.match(split_credentials(held.value)[0]) for held in neighbours)
    return [server[0].lower() for server in servers if server]


def _at(settings: Any, path: Path) -> Any:
    return _at(getattr(settings, path[0], None), path[1:]) if path else settings


def _name(path: Path) -> str:
    return ", ".join(path)
