"""The folder that holds a site's state, for its owner alone."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError

from floorwatch_alerts.database import open_sqlite
from floorwatch_common.errors import UserError

TOKEN_VARIABLE = "FLOORWATCH_TOKEN"
DATABASE, JOURNAL = "floorwatch.db", "journal"


@contextmanager
def using(folder: Path) -> Iterator[None]:
    """Makes the folder, and explains whatever goes wrong with it."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not any(folder.iterdir()):  # A folder that holds other things may be shared on purpose.
            folder.chmod(0o700)
        yield
    except Timeout:
        fix = "stop it, or set FLOORWATCH_DATA_DIR to another folder"
        raise UserError(f"another floorwatch is using {folder}; {fix}") from None
    except (OSError, DBAPIError) as error:
        cause = error.strerror if isinstance(error, OSError) else error.orig
        raise UserError(f"cannot use the data folder {folder}: {cause}") from None


def require_database(folder: Path) -> None:
    if not os.path.isfile(folder / DATABASE):  # noqa: PTH113 (Path's raises without permission)
        raise UserError(f"no database can be read in {folder}; is FLOORWATCH_DATA_DIR right?")


def lock(folder: Path) -> BaseFileLock:
    """Held by the floorwatch that runs in the folder."""
    return FileLock(folder / "lock", timeout=0, mode=0o600, thread_local=False)


@contextmanager
def database(folder: Path) -> Iterator[Engine]:
    engine = open_sqlite(folder / DATABASE)
    try:
        yield engine
    finally:
        engine.dispose()


def owner_token(folder: Path) -> tuple[str, Path | None]:
    """The token, and its file unless the environment gives it."""
    if token := os.environ.get(TOKEN_VARIABLE, "").strip():
        return token, None
    return kept_secret(folder / "token"), folder / "token"


def key(folder: Path) -> str:
    """It seals the passwords that are typed in the console."""
    return kept_secret(folder / "key")


def kept_secret(path: Path) -> str:
    """What the file holds. The first call makes it."""
    path.touch(mode=0o600)
    path.chmod(0o600)
    if not (secret := path.read_text(encoding="utf-8-sig", errors="replace").strip()):
        secret = secrets.token_hex(32)
        path.write_text(secret)
    return secret
