"""Moves finished clips to the store, and erases them by age and by size."""

import logging
import math
import shutil
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from floorwatch_common.runner import Service
from floorwatch_common.storage_settings import S3, Storage
from floorwatch_common.v1 import incident_pb2
from floorwatch_common.v1.incident_pb2 import Incident
from floorwatch_media.library import Library
from floorwatch_media.shelf import HELD, Shelf, StorageError

log = logging.getLogger(__name__)

CHECK_S = 2.0
RETRY_S = 10.0
SWEEP_S = 600.0
SPARE_BYTES, SPARE_SHARE = 500e6, 0.05  # The less of these is kept free on a disk, for alarms.


@dataclass
class _Folder:
    size_bytes: int = 0
    start_s: float = 0  # Of its newest clip.
    held: bool = False


class Keeper(Service):
    """`incident` looks one up; `erased` hears of each whose clips have gone."""

    def __init__(
        self,
        library: Library,
        incident: Callable[[str], Incident | None],
        erased: Callable[[str], None],
    ) -> None:
        self.faults: list[str] = []
        self._library, self._incident, self._erased = library, incident, erased
        self._checked_s = self._swept_s = -math.inf
        self._swept_with: Storage | None = None
        self._finished_bytes = 0  # As the library had it at the last check.
        self._room_bytes = 0.0  # Under the site's limit.

    def tick(self, now_s: float) -> tuple[()]:
        if now_s - self._checked_s >= (RETRY_S if self.faults else CHECK_S):
            self._checked_s = now_s
            faults = self._check(now_s)
            for fault in set(faults) - set(self.faults):
                log.error(fault)
            self.faults = faults
        return ()

    def _check(self, now_s: float) -> list[str]:
        library, settings = self._library, self._library.settings()
        added_bytes = library.finished_bytes - self._finished_bytes
        self._finished_bytes += added_bytes
        self._room_bytes -= added_bytes
        is_full = _lacks_space(library.local)
        is_due = now_s - self._swept_s >= SWEEP_S or settings != self._swept_with
        is_due = is_due or bool(self.faults) or self._room_bytes < 0 or is_full
        causes = [_attempt(self._put_away)] if is_due or added_bytes else []
        if is_due:
            self._swept_s, self._swept_with = now_s, settings
            causes.append(_attempt(lambda: self._sweep(library.shelves(), settings, now_s)))
            if causes[-1]:  # What waits here for the store must not fill the disk, or outstay.
                causes.append(_attempt(lambda: self._sweep([library.local], settings, now_s)))
        return self._shortages(is_full) + [f"Clips: {c}." for c in dict.fromkeys(causes) if c][:1]

    def _put_away(self) -> None:
        for incident_id in self._library.local.contents():
            self._library.put_away(incident_id)

    def _sweep(self, shelves: list[Shelf], settings: Storage, now_s: float) -> None:
        """When room is short, the oldest minor incidents go first, and then the oldest others."""
        contents = {shelf: shelf.contents() for shelf in shelves}
        folders: dict[str, _Folder] = defaultdict(_Folder)
        for incident_id, files in (item for each in contents.values() for item in each.items()):
            folder = folders[incident_id]
            folder.size_bytes += sum(file.size_bytes for file in files)
            folder.start_s = max(folder.start_s, *(file.start_s for file in files))
            folder.held |= any(file.name == HELD for file in files)
        self._room_bytes = settings.max_gb * 1e9 - sum(f.size_bytes for f in folders.values())
        minor = {key: _is_minor(self._incident(key)) for key, f in folders.items() if not f.held}
        for key in sorted(minor, key=lambda key: (not minor[key], folders[key].start_s)):
            keep_s = settings.keep_false_hours * 3600 if minor[key] else settings.keep_days * 86400
            is_in_the_way = self._room_bytes < 0 or any(
                key in contents[shelf] and _lacks_space(shelf) for shelf in shelves
            )
            must_go = is_in_the_way or now_s - folders[key].start_s > keep_s
            if must_go and self._library.erase(key, shelves):
                self._room_bytes += folders[key].size_bytes
                self._erased(key)

    def _shortages(self, is_full: bool) -> list[str]:
        shortages = []
        if is_full:
            shortages.append("The disk is nearly full, so clips are erased early. Free some space.")
        if self._room_bytes < 0:
            shortages.append("Held and growing clips take more than storage.max_gb. Raise it.")
        return shortages


def _attempt(work: Callable[[], None]) -> str | None:
    try:
        work()
    except (StorageError, OSError) as error:
        return str(error).rstrip(".")
    return None


def _is_minor(incident: Incident | None) -> bool:
    """One that the database does not know is kept like an alarm that nobody has reviewed."""
    if not incident or incident.handling.outcome == incident_pb2.OUTCOME_REAL:
        return False
    is_notice = incident.severity < incident_pb2.SEVERITY_WARNING
    return is_notice or incident.drill or bool(incident.handling.outcome)


def _lacks_space(shelf: Shelf) -> bool:
    if shelf.url.startswith(S3):
        return False
    try:
        disk = shutil.disk_usage(shelf.url)
    except OSError:  # No clip has been put there yet.
        return False
    return disk.free < min(SPARE_BYTES, SPARE_SHARE * disk.total)
