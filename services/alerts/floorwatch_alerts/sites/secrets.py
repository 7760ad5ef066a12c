"""The secrets in a site's settings: finding them, putting them back, and keeping them encrypted."""

import base64
import json
from collections.abc import Callable
from hashlib import sha256
from typing import TYPE_CHECKING, NamedTuple

from floorwatch_alerts.sites.trees import Json, Path, leaves, with_leaves
from floorwatch_common.site import Site

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

_MARK = "\uffff secret "


class Held(NamedTuple):
    shown: str
    value: str
    overrides: str | None = None  # The site file's own value, as a digest, when this was typed.


Secrets = dict[Path, Held]
Key = Callable[[], str]  # Called only if there is a secret to keep.


def secrets_of(site: Site) -> Secrets:
    """Every setting that could hold a secret."""
    shown = dict(leaves(site.model_dump(mode="json")))
    marked = leaves(site.model_dump(mode="json", context={"reveal": _MARK.__add__}))
    return {
        path: Held(shown[path], value.removeprefix(_MARK))
        for path, value in marked
        if path in shown and value == _MARK + str(value).removeprefix(_MARK) != shown[path]
    }


def put_back(settings: Json, secrets: Secrets) -> Json:
    """The settings, with its value for each secret that still reads as it was shown."""
    given = dict(leaves(settings))
    values = {path: held.value for path, held in secrets.items() if given.get(path) == held.shown}
    restored: Json = with_leaves(settings, values)
    return restored


def digest(held: Held | None) -> str | None:
    return sha256(held.value.encode()).hexdigest() if held else None


def seal(secrets: Secrets, key: Key) -> bytes | None:
    return _cipher(key).encrypt(json.dumps([*secrets.items()]).encode()) if secrets else None


def unseal(sealed: bytes, key: Key) -> Secrets | None:
    """None if the key is not the one that sealed them."""
    from cryptography.fernet import InvalidToken

    try:
        items = json.loads(_cipher(key).decrypt(sealed))
    except InvalidToken:
        return None
    return {tuple(path): Held(*held) for path, held in items}


def _cipher(key: Key) -> "Fernet":
    from cryptography.fernet import Fernet  # Slow to import, and many sites never need it.

    return Fernet(base64.urlsafe_b64encode(sha256(key().encode()).digest()))
