"""Clips in a folder or an S3 bucket: a folder for each incident, and three files for each clip."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from hashlib import sha256
from io import BufferedIOBase
from pathlib import Path
from typing import Self, cast
from urllib.parse import quote, unquote

import fsspec
from pydantic import BaseModel, ValidationError

from floorwatch_common.errors import UserError
from floorwatch_common.storage_settings import S3
from floorwatch_media.masks import Masks

VIDEO, ANNOTATIONS, RECORD, HELD = ".mp4", ".annotations", ".json", "held"
BLOCK_BYTES = 1 << 20
_OURS = re.compile(r"(?P<start_ms>\d{1,15})-[0-9a-f]{8}\.(mp4|annotations|json|new)|held")
_BOTO = {
    "retries": {"total_max_attempts": 1},  # The keeper does the retrying.
    "defaults_mode": "standard",  # "auto" would ask a metadata service.
    "request_checksum_calculation": "when_required",  # Other makers' servers get these wrong.
    "response_checksum_validation": "when_required",
}
_S3_KEYS = "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"


class StorageError(UserError):
    """The folder or bucket cannot be used."""


class Clip(BaseModel):
    """The record of one camera's video of one incident."""

    incident_id: str
    camera_id: str
    start_s: float
    masks: Masks
    """Those that are painted on every one of its pictures."""
    duration_s: float = 0
    size_bytes: int = 0
    annotations_bytes: int = 0
    sha256: str | None = None
    """Given when it is finished."""

    @property
    def name(self) -> str:
        return f"{round(self.start_s * 1000)}-{sha256(self.camera_id.encode()).hexdigest()[:8]}"


@dataclass(frozen=True)
class Stored:
    """One file of ours."""

    name: str
    size_bytes: int
    start_s: float


class Shelf:
    """It touches no file that is not named like ours, so the folder may hold other things."""

    def __init__(self, files: fsspec.AbstractFileSystem, root: str, url: str) -> None:
        self._files, self._root, self.url = files, root, url

    @classmethod
    def in_folder(cls, folder: Path) -> Self:
        return cls(fsspec.filesystem("file"), folder.as_posix(), str(folder))

    @classmethod
    def in_bucket(cls, url: str, endpoint_url: str | None) -> Self:
        """The keys must be given: left to itself, boto asks a cloud's metadata service for them."""
        if not all(os.environ.get(name) for name in _S3_KEYS):
            raise StorageError(f"{url} needs {' and '.join(_S3_KEYS)}; export them before starting")
        try:
            files = fsspec.filesystem(
                "s3",
                key=os.environ[_S3_KEYS[0]],
                secret=os.environ[_S3_KEYS[1]],
                token=os.environ.get("AWS_SESSION_TOKEN"),
                endpoint_url=endpoint_url,
                use_listings_cache=False,
                config_kwargs=_BOTO,
            )
        except ImportError:
            raise StorageError(f"{url} needs s3fs; run: pip install 'floorwatch[s3]'") from None
        files.retries = 2
        return cls(files, url.removeprefix(S3), url)

    def contents(self) -> dict[str, list[Stored]]:
        """By incident."""
        contents = defaultdict(list)
        with self._reporting():
            for path, about in self._files.find(self._root, detail=True).items():
                folder, _, name = path.removeprefix(f"{self._root}/").partition("/")
                if ours := _OURS.fullmatch(name):
                    start_s = int(ours["start_ms"] or 0) / 1000
                    contents[unquote(folder)].append(Stored(name, about["size"], start_s))
        return contents

    def names(self, incident_id: str) -> list[str]:
        with self._reporting():
            paths = self._files.find(self.path(incident_id))
        return [name for path in paths if _OURS.fullmatch(name := path.rpartition("/")[2])]

    def clips(self, incident_id: str) -> list[Clip]:
        clips = []
        for name in self.names(incident_id):
            if name.endswith(RECORD):  # It may have just been moved, or lost to a power cut.
                with self._reporting(), suppress(FileNotFoundError, ValidationError):
                    record = self._files.cat_file(self.path(incident_id, name))
                    clips.append(Clip.model_validate_json(record))
        return clips

    def open(self, incident_id: str, name: str) -> BufferedIOBase:
        with self._reporting():
            file = self._files.open(self.path(incident_id, name), "rb", block_size=BLOCK_BYTES)
        return cast(BufferedIOBase, file)

    def put(self, source: Path, incident_id: str) -> None:
        with self._reporting():
            if not self.url.startswith(S3):  # In S3 that would make the bucket.
                Path(self._root).mkdir(mode=0o700, exist_ok=True)
                Path(self.path(incident_id)).mkdir(mode=0o700, exist_ok=True)
            self._files.put_file(str(source), self.path(incident_id, source.name))

    def remove(self, incident_id: str, names: list[str]) -> None:
        """Records go first, so that no clip is listed without its video."""
        with self._reporting():
            for name in sorted(names, key=lambda name: not name.endswith(RECORD)):
                with suppress(FileNotFoundError):
                    self._files.rm_file(self.path(incident_id, name))
        if not self.url.startswith(S3):
            with suppress(OSError):  # It is not empty.
                Path(self.path(incident_id)).rmdir()

    def path(self, incident_id: str, name: str = "") -> str:
        return f"{self._root}/{quote(incident_id, safe='').replace('.', '%2E')}/{name}"

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Each back end has errors of its own.
            cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
            raise StorageError(f"cannot use {self.url}: {cause.splitlines()[0]}") from error
