"""A camera's tracking services as bytes in Redis, so that a replacement carries on."""

import logging
import pickle
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import Any

import floorwatch_tracker
from floorwatch.cluster.replica import LINK_UP, Replica
from floorwatch_alerts.faults import Fault
from floorwatch_common.redis_state import RedisState
from floorwatch_common.runner import Service
from floorwatch_common.site import Site

log = logging.getLogger(__name__)

# Whoever can write to Redis must not be able to run code here, so only data is ever built.
OWN_PACKAGES = "floorwatch_tracker.", "floorwatch_common."
PLAIN = {
    "builtins": {"bool", "dict", "float", "frozenset", "int", "list", "set", "tuple"},
    "collections": {"Counter", "OrderedDict", "defaultdict", "deque"},
    "datetime": {"time", "timedelta"},
    "numpy": {"dtype", "ndarray"},
    "numpy._core.multiarray": {"_reconstruct", "scalar"},
    "numpy._core.numeric": {"_frombuffer"},
}
REDIS_AWAY = "Redis cannot be used. Watching goes on, but a replacement would start afresh."


def state_of(replica: Replica) -> RedisState:
    """Open until the replica stops. Operators hear while it is away."""
    state = replica.opened.enter_context(RedisState(replica.settings.redis_url))
    replica.report_faults(lambda: [Fault("redis", REDIS_AWAY)] if state.is_failing else [])
    LINK_UP.labels("redis").set_function(lambda: not state.is_failing)
    return state


def key_of(camera_id: str) -> str:
    return f"tracker:{_edition()}:{camera_id}"


def kept(time_s: float, services: Sequence[Service]) -> bytes:
    _Pickler(file := BytesIO(), pickle.HIGHEST_PROTOCOL).dump((time_s, services))
    return file.getvalue()


def restored(data: bytes, site: Site) -> tuple[float, Sequence[Service]] | None:
    """The time of their last step, and the services. None if the bytes are not such."""
    try:
        time_s, services = _Unpickler(data, site).load()
        if all(isinstance(service, Service) for service in services):
            return float(time_s), services
    except Exception as error:  # Damaged bytes can raise anything.
        log.warning("a tracker's state in Redis cannot be used: %s", error)
    return None


@cache
def _edition() -> str:
    """Another version's objects may lack what this one's have, so it starts afresh."""
    sources = sorted(Path(floorwatch_tracker.__file__).parent.rglob("*.py"))
    return sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:12]


class _Pickler(pickle.Pickler):
    def reducer_override(self, thing: Any) -> Any:
        return (_the_site, ()) if isinstance(thing, Site) else NotImplemented


def _the_site() -> None:
    """Stands for the whole site, which is large, and which the replacement has."""


class _Unpickler(pickle.Unpickler):
    def __init__(self, data: bytes, site: Site) -> None:
        super().__init__(BytesIO(data))
        self._site = site

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == (__name__, _the_site.__name__):
            return lambda: self._site
        if name in PLAIN.get(module, ()):
            return super().find_class(module, name)
        if module.startswith(OWN_PACKAGES):
            found = super().find_class(module, name)
            if isinstance(found, type) and found.__module__.startswith(OWN_PACKAGES):
                return found
        raise pickle.UnpicklingError(f"{module}.{name} is not plain data")
