"""A data folder as one ZIP file, and back."""

import os
import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from floorwatch_alerts import data_folder
from floorwatch_alerts.data_folder import DATABASE, JOURNAL
from floorwatch_common.errors import UserError

OF_THE_DATABASE = f"{DATABASE}-wal", f"{DATABASE}-shm", JOURNAL, "key", DATABASE
STUDENTS, CLIPS = "teaching/*/students/**/*", "clips/*/*"


def back_up(folder: Path, archive: Path, with_clips: bool = True) -> None:
    """floorwatch may be running. The archive appears only once it is whole."""
    data_folder.require_database(folder)
    if archive.exists():
        raise UserError(f"{archive} exists already; name a new file")
    with (
        _explained(f"cannot back up {folder} to {archive}"),
        TemporaryDirectory(prefix=".backup-", dir=archive.parent) as scratch,
    ):
        draft, database = Path(scratch, "draft"), Path(scratch, DATABASE)
        draft.touch(mode=0o600)
        with ZipFile(draft, "w", strict_timestamps=False) as zipped:
            _add(zipped, folder, folder / JOURNAL, ZIP_DEFLATED)  # First: it empties into the next.
            _copy_database(folder / DATABASE, database)
            zipped.write(database, DATABASE, ZIP_DEFLATED, compresslevel=1)
            for path in _files(folder, with_clips):
                _add(zipped, folder, path)
        _sync(draft)
        draft.replace(archive)


def restore(archive: Path, folder: Path, replace: bool = False) -> Path | None:
    """Gives the folder in which the database that it replaced is kept. No clip is removed."""
    with data_folder.using(folder), data_folder.lock(folder):
        if (has_database := (folder / DATABASE).exists()) and not replace:
            raise UserError(f"{folder} has a database; add --replace to set that one aside")
        with TemporaryDirectory(prefix=".restore-", dir=folder) as scratch:
            _unpack(archive, unpacked := Path(scratch))
            aside = _set_aside(folder)
            for path in [*_files(unpacked, True), unpacked / JOURNAL, unpacked / DATABASE]:
                _put_in_place(path, folder / path.relative_to(unpacked))
    return aside if has_database else None


def _files(folder: Path, with_clips: bool) -> list[Path]:
    """A growing clip's record comes before its video, so it never claims more than is there."""
    patterns = "key", "token", STUDENTS, *[CLIPS] * with_clips
    found = (path for pattern in patterns for path in folder.glob(pattern) if path.is_file())
    return sorted(found, key=lambda path: path.suffix != ".json")


def _add(zipped: ZipFile, folder: Path, path: Path, compression: int | None = None) -> None:
    with suppress(FileNotFoundError):  # Its time was up, or it has moved to the clips' store.
        zipped.write(path, path.relative_to(folder), compression)


def _copy_database(source: Path, target: Path) -> None:
    """In one step, which sees one moment and holds up no writer."""
    with closing(sqlite3.connect(source)) as live, closing(sqlite3.connect(target)) as copy:
        live.backup(copy)
        if copy.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise UserError(f"{source} is damaged; keep the earlier backups")


def _unpack(archive: Path, folder: Path) -> None:
    with _explained(f"cannot restore {archive}"), ZipFile(archive) as zipped:
        if DATABASE not in zipped.namelist():
            raise UserError(f"{archive} is not a backup of floorwatch: it has no {DATABASE}")
        zipped.extractall(folder)
    try:
        with data_folder.database(folder):  # It is brought up to date, or refused.
            pass
    except UserError as error:
        raise UserError(str(error).replace(str(folder / DATABASE), str(archive))) from None


def _set_aside(folder: Path) -> Path:
    aside = folder / f"replaced-{time.time_ns() // 10**6}"
    for name in OF_THE_DATABASE:
        if (folder / name).exists():
            aside.mkdir(mode=0o700, exist_ok=True)
            (folder / name).replace(aside / name)
    return aside


def _put_in_place(path: Path, place: Path) -> None:
    """A file that is there already is as new as the backup's, or newer."""
    if path.exists() and not place.exists():
        for parent in reversed(place.parents):
            parent.mkdir(mode=0o700, exist_ok=True)
        path.chmod(0o600)
        _sync(path)
        path.replace(place)


def _sync(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file)


@contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"{what}: {(error.strerror or str(error)).lower()}") from None
    except sqlite3.Error as error:
        raise UserError(f"{what}: {error}") from None
    except (BadZipFile, zlib.error, EOFError, RuntimeError):  # The last, if it is encrypted.
        raise UserError(f"{what}: it is damaged, or not a backup of floorwatch") from None
