"""The disk, the clock, and the servers that the environment or the site names."""

import ctypes
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path

from floorwatch.doctor import Finding, graded
from floorwatch_common.errors import UserError
from floorwatch_common.site import Site
from floorwatch_common.storage_settings import S3

GB = 1e9
MIN_FREE_GB = 1.0
EARLIEST_YEAR = 2026  # A machine with no battery starts in 1970, or when it was built.
PATIENCE_S = 5.0
_UNSYNCHRONISED = 5  # TIME_ERROR, in adjtimex(2).


def disks(data_dir: Path, site: Site) -> Iterator[Finding]:
    url, clips_gb = site.storage.url, site.storage.max_gb
    yield _disk("disk", data_dir, 0 if url else clips_gb)
    if url and url.startswith(S3):
        yield _reached("clips", _ask_bucket, site)
    elif url:
        yield _disk("clips", Path(url).expanduser(), clips_gb)


def _disk(check: str, folder: Path, clips_gb: float) -> Finding:
    try:
        existing = next(each for each in (folder, *folder.absolute().parents) if each.exists())
        tempfile.TemporaryFile(dir=existing).close()
        free_gb = shutil.disk_usage(existing).free / GB
    except OSError as error:
        return Finding(check, "fail", f"cannot write to {folder}: {str(error.strerror).lower()}")
    seen, is_full = f"{free_gb:.1f} GB free for {folder}", free_gb < MIN_FREE_GB
    advice = "make room" if is_full else f"clips may take {clips_gb:g} GB: see storage.max_gb"
    return graded(check, seen, advice, warn=free_gb < clips_gb, fail=is_full)


def clock() -> Finding:
    now = datetime.fromtimestamp(time.time(), UTC)
    seen = f"{now:%Y-%m-%d %H:%M:%S} UTC"
    if now.year < EARLIEST_YEAR:
        return Finding("clock", "fail", f"{seen}; set the clock")
    advice = "no time server keeps it right, so times and schedules will drift"
    return graded("clock", seen, advice, warn=_is_adrift())


def _is_adrift() -> bool:
    """Only Linux says. With every field zero, the call changes nothing."""
    if str(sys.platform) != "linux":
        return False
    return bool(ctypes.CDLL(None).adjtimex(ctypes.create_string_buffer(512)) == _UNSYNCHRONISED)


def back_ends() -> Iterator[Finding]:
    """Those of a cluster. None is asked unless its variable is set."""
    asks = {"kafka": _ask_kafka, "redis": _ask_redis, "database": _ask_postgresql}
    for name, ask in asks.items():
        if url := os.environ.get(f"FLOORWATCH_{name.upper()}_URL", "").strip():
            yield _reached(name, ask, url)


def _reached(check: str, ask: Callable[..., object], *arguments: object) -> Finding:
    try:
        ask(*arguments)
    except ModuleNotFoundError as missing:
        return Finding(check, "fail", f"{missing.name} is not installed; add the extra [cluster]")
    except UserError as error:
        return Finding(check, "fail", str(error))
    return Finding(check, "ok", "it answers")


def _ask_kafka(url: str) -> None:
    from confluent_kafka import KafkaException
    from confluent_kafka.admin import AdminClient

    from floorwatch.cluster.kafka import config_of

    try:
        AdminClient(config_of(url)).list_topics(timeout=PATIENCE_S)
    except KafkaException as error:
        raise UserError(f"cannot reach Kafka: {error.args[0].str()}") from None


def _ask_redis(url: str) -> None:
    from floorwatch_common.redis_state import RedisState

    with RedisState(url) as state:
        pass
    if state.is_failing:
        raise UserError("cannot reach Redis; check its address and password")


def _ask_postgresql(url: str) -> None:
    from floorwatch_alerts.postgresql import connected

    with connected(url):
        pass


def _ask_bucket(site: Site) -> None:
    from floorwatch_media.shelf import Shelf

    Shelf.in_bucket(str(site.storage.url), site.storage.endpoint_url).names("doctor")
