"""All the clips. They are recorded in the data folder, and moved when the site names a store."""

import os
from collections.abc import Callable
from contextlib import suppress
from hashlib import file_digest
from io import BufferedIOBase
from pathlib import Path
from threading import RLock

from floorwatch_common.storage_settings import S3, Storage
from floorwatch_media.shelf import HELD, RECORD, VIDEO, Clip, Shelf, StorageError


class Library:
    """The files are the only record, holds included, so losing the database loses no clip."""

    def __init__(self, folder: Path, settings: Callable[[], Storage]) -> None:
        self.folder, self.settings = folder.resolve(), settings
        self.local = Shelf.in_folder(self.folder)
        self.recording: set[tuple[str, str]] = set()  # By incident and name.
        self.may_be_recorded_elsewhere: Callable[[str], bool] = lambda incident_id: False
        self.finished_bytes = 0  # Since the start. When it changes, there is work for the keeper.
        self._holding = RLock()

    def store(self) -> Shelf | None:
        """Where finished clips belong, unless that is here."""
        settings = self.settings()
        if settings.url and settings.url.startswith(S3):
            return Shelf.in_bucket(settings.url, settings.endpoint_url)
        folder = Path(settings.url or self.folder).expanduser().resolve()
        is_here = folder == self.folder or (
            folder.exists() and self.folder.exists() and folder.samefile(self.folder)
        )
        return None if is_here else Shelf.in_folder(folder)

    def shelves(self) -> list[Shelf]:
        return [self.local, store] if (store := self.store()) else [self.local]

    def clips(self, incident_id: str, everywhere: bool = False) -> list[Clip]:
        """Oldest first. An alarm that is still being recorded never waits for a distant store."""
        clips = self.local.clips(incident_id)
        if (everywhere or not clips) and (store := self.store()):
            clips = list({each.name: each for each in store.clips(incident_id) + clips}.values())
        return sorted(clips, key=lambda clip: clip.start_s)

    def open(self, clip: Clip, suffix: str = VIDEO) -> BufferedIOBase:
        try:
            return self.local.open(clip.incident_id, clip.name + suffix)
        except StorageError:
            if not (store := self.store()):
                raise
        return store.open(clip.incident_id, clip.name + suffix)

    def is_held(self, incident_id: str) -> bool:
        names = self.local.names(incident_id)
        if not names and (store := self.store()):
            names = store.names(incident_id)
        return HELD in names

    def hold(self, incident_id: str) -> None:
        with self._holding:
            self.file(incident_id, HELD).touch()
        self.finished_bytes += 1

    def release(self, incident_id: str) -> None:
        with self._holding:
            for shelf in reversed(self.shelves()):
                shelf.remove(incident_id, [HELD])

    def erase(self, incident_id: str, shelves: list[Shelf]) -> bool:
        """Unless it is held, or still being recorded."""
        with self._holding:
            names = {shelf: shelf.names(incident_id) for shelf in shelves}
            if self._is_recording(incident_id) or any(HELD in each for each in names.values()):
                return False
            for shelf in shelves:
                shelf.remove(incident_id, names[shelf])
            return True

    def file(self, incident_id: str, name: str) -> Path:
        """A place to write in the data folder."""
        path = Path(self.local.path(incident_id, name))
        self.folder.mkdir(mode=0o700, exist_ok=True)
        path.parent.mkdir(exist_ok=True)
        return path

    def record(self, clip: Clip) -> None:
        new = self.file(clip.incident_id, clip.name + ".new")
        new.write_text(clip.model_dump_json(), "utf-8")
        new.replace(new.with_suffix(RECORD))

    def seal(self, clip: Clip) -> None:
        """Finish a clip, as far as its record goes."""
        with self.file(clip.incident_id, clip.name + VIDEO).open("r+b") as video:
            size_bytes = video.truncate(min(clip.size_bytes, os.fstat(video.fileno()).st_size))
            os.fsync(video)
            digest = file_digest(video, "sha256").hexdigest()
        self.record(clip.model_copy(update={"sha256": digest, "size_bytes": size_bytes}))
        self.finished_bytes += size_bytes

    def put_away(self, incident_id: str) -> None:
        """Seal what a crash cut short, and move it all. Nothing is removed until all is there."""
        names = self.local.names(incident_id)
        if self._is_recording(incident_id):
            return
        for clip in self.local.clips(incident_id):
            if not clip.sha256 and clip.name + RECORD in names:
                with suppress(FileNotFoundError):
                    self.seal(clip)
        if store := self.store():
            files = [name for name in names if name != HELD]
            for name in sorted(files, key=lambda name: name.endswith(RECORD)):
                store.put(self.file(incident_id, name), incident_id)
            with self._holding:
                if HELD in self.local.names(incident_id):
                    store.put(self.file(incident_id, HELD), incident_id)
                self.local.remove(incident_id, [*files, HELD])

    def _is_recording(self, incident_id: str) -> bool:
        if any(each == incident_id for each, _ in self.recording.copy()):
            return True
        is_possible = self.may_be_recorded_elsewhere(incident_id)  # Replicas share the folder.
        return is_possible and not all(clip.sha256 for clip in self.local.clips(incident_id))
