"""Names for the cameras and output files that the user did not name."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import PurePath

from floorwatch_common.addresses import redact, split_credentials

_MAY_BE_A_TOKEN = re.compile(r"[A-Za-z0-9]{16,}")  # Some cameras take a path for a password.


def camera_id_of(source: str) -> str:
    """A file's stem, or an address's host and path. It holds no secret, and outlasts a password."""
    if "://" in source:
        host, _, path = redact(split_credentials(source)[0]).partition("://")[2].partition("/")
        name = f"{host}/{_MAY_BE_A_TOKEN.sub(_digest, path)}"
    else:
        name = PurePath(redact(source)).stem  # It may be an address with no scheme.
    return re.sub(r"[^\w.-]+", "-", name).strip("-") or "camera"


def _digest(token: re.Match[str]) -> str:
    return hashlib.sha256(token[0].encode()).hexdigest()[:6]


def unique(names: Sequence[str], taken: Iterable[str] = ()) -> list[str]:
    """The names, with -2, -3 and so on after each that is repeated or taken, in any case."""
    used = {name.casefold() for name in taken}
    wanted = {name.casefold() for name in names}
    given = []
    for name in names:
        if name.casefold() in used:
            numbered = (f"{name}-{number}" for number in count(2))
            unfree = used | wanted
            name = next(each for each in numbered if each.casefold() not in unfree)
        used.add(name.casefold())
        given.append(name)
    return given
