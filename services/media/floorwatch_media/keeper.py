"""Moves finished clips to the store, and erases them by age and by size."""

import logging
import math
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from floorwatch_common.runner import Service
from floorwatch_common.storage_settings import S3, Storage
from floorwatch_common.v1.incident_pb2 import OUTCOME_REAL, SEVERITY_WARNING, Incident
from floorwatch_media.library import Library
from floorwatch_media.shelf import HELD, Shelf, StorageError

log = logging.getLogger(__name__)

CHECK_S = 2.0
RETRY_S = 10.0
SWEEP_S = 600.0
SPARE_BYTES, SPARE_SHARE = 500e6, 0.05  # The less of these is kept free on a disk, for alarms.


@dataclass
class _Folder:
    """All that is kept of one incident."""

    shelves: list[Shelf] = field(default_factory=list)
    size_bytes: int = 0
    start_s: float = 0  # Of its newest clip or, if it has none, of the incident.
    held: bool = False
    is_minor: bool = False  # One that the database does not know is kept like an unreviewed alarm.

    @property
    def rank(self) -> tuple[bool, float]:
        return not self.is_minor, self.start_s

    def describe(self, incident: Incident | None) -> None:
        if incident:
            outcome = incident.handling.outcome
            is_minor = bool(outcome) or incident.drill or incident.severity < SEVERITY_WARNING
            self.is_minor = is_minor and outcome != OUTCOME_REAL
            self.start_s = self.start_s or incident.raised_s

    def has_expired(self, settings: Storage, now_s: float) -> bool:
        keep_hours = settings.keep_false_hours if self.is_minor else settings.keep_days * 24
        return now_s - self.start_s > keep_hours * 3600


class Keeper(Service):
    """`incident` looks one up, `pictured` lists those with a snapshot, and `erased` hears of each
    whose time is up.
    """

    def __init__(
        self,
        library: Library,
        incident: Callable[[str], Incident | None],
        pictured: Callable[[], Iterable[str]],
        erased: Callable[[str], None],
    ) -> None:
        self.faults: list[str] = []
        self._library, self._incident = library, incident
        self._pictured, self._erased = pictured, erased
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
        added_bytes = self._library.finished_bytes - self._finished_bytes
        self._finished_bytes += added_bytes
        self._room_bytes -= added_bytes
        is_full = _lacks_space(self._library.local)
        is_due = is_full or self._room_bytes < 0 or self._is_time_to_sweep(now_s)
        not_moved = _attempt(self._put_away) if is_due or added_bytes else None
        not_swept = self._sweep_all(now_s) if is_due else None
        cause = not_moved or not_swept
        return self._shortages(is_full) + ([f"Clips: {cause}."] if cause else [])

    def _is_time_to_sweep(self, now_s: float) -> bool:
        is_changed = self._library.settings() != self._swept_with
        return is_changed or bool(self.faults) or now_s - self._swept_s >= SWEEP_S

    def _sweep_all(self, now_s: float) -> str | None:
        library = self._library
        self._swept_s, self._swept_with = now_s, library.settings()
        cause = _attempt(lambda: self._sweep(library.shelves(), self._pictured(), now_s))
        if cause:  # What waits here for the store must not fill the disk, or outstay its time.
            _attempt(lambda: self._sweep([library.local], [], now_s))
        return cause

    def _put_away(self) -> None:
        for incident_id in self._library.local.contents():
            self._library.put_away(incident_id)

    def _sweep(self, shelves: list[Shelf], pictured: Iterable[str], now_s: float) -> None:
        """When room is short, the oldest minor incidents go first, and then the oldest others."""
        settings, folders = self._library.settings(), _folders(shelves)
        self._room_bytes = settings.max_gb * 1e9 - sum(f.size_bytes for f in folders.values())
        for incident_id in {*folders, *pictured}:
            folders[incident_id].describe(self._incident(incident_id))
        for incident_id, folder in sorted(folders.items(), key=lambda item: item[1].rank):
            is_in_the_way = any(self._room_bytes < 0 or _lacks_space(s) for s in folder.shelves)
            must_go = not folder.held and (is_in_the_way or folder.has_expired(settings, now_s))
            if must_go and self._library.erase(incident_id, shelves):
                self._room_bytes += folder.size_bytes
                self._erased(incident_id)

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


def _folders(shelves: list[Shelf]) -> defaultdict[str, _Folder]:
    folders = defaultdict[str, _Folder](_Folder)
    for shelf in shelves:
        for incident_id, files in shelf.contents().items():
            folder = folders[incident_id]
            folder.shelves.append(shelf)
            folder.size_bytes += sum(file.size_bytes for file in files)
            folder.start_s = max(folder.start_s, *(file.start_s for file in files))
            folder.held |= any(file.name == HELD for file in files)
    return folders


def _lacks_space(shelf: Shelf) -> bool:
    if shelf.url.startswith(S3):
        return False
    try:
        disk = shutil.disk_usage(shelf.url)
    except OSError:  # No clip has been put there yet.
        return False
    return disk.free < min(SPARE_BYTES, SPARE_SHARE * disk.total)
