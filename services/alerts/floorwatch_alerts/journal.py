"""What is about to be announced is noted here first, so that the database can lag behind."""

import os
import struct
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import Protocol
from zlib import crc32

from floorwatch_alerts.writer import Writer
from floorwatch_common.v1.journal_pb2 import Line

RESERVED_BYTES = 2**20  # About 2,000 changes can still be noted once the disk is full.
HEADER = struct.Struct("<II")  # A line's length and checksum.
END = HEADER.pack(0, 0)


class Journal(Protocol):
    def noting(self, line: Line) -> AbstractContextManager[object]:
        """Never fails. Inside the block, hand the writer whatever stores the line."""


class FileJournal:
    """Holds what the writer has yet to commit. It outlasts a kill, but is not synced to disk.

    Call `make_room` first.
    """

    def __init__(self, path: Path, writer: Writer) -> None:
        self.left = lines_in(path)  # By the last run. Hear each again, then call `recovered`.
        self._file = path.open("r+b", buffering=0)
        self._writer, self._lock = writer, Lock()
        self._end = _size_of(self.left)
        self._unstored = 1  # Those that were left count as one.
        with suppress(OSError):
            self._file.write(bytes(max(RESERVED_BYTES - self._file.seek(0, os.SEEK_END), 0)))

    def recovered(self) -> None:
        self.left = []
        self._writer.after(self._stored)

    @contextmanager
    def noting(self, line: Line) -> Iterator[None]:
        data = line.SerializeToString()
        with self._lock:
            self._unstored += 1
            self._append(HEADER.pack(len(data), crc32(data)) + data)
        try:
            yield
        finally:
            self._writer.after(self._stored)

    def close(self) -> None:
        self._file.close()

    def _stored(self) -> None:
        with self._lock:
            self._unstored -= 1
            if not self._unstored:
                self._end = 0
                self._append(b"")

    def _append(self, data: bytes) -> None:
        """A warning goes out even if it cannot be noted. The desk shows the disk's faults."""
        with suppress(OSError, ValueError):  # ValueError once it is closed.
            self._file.seek(self._end)
            if self._file.write(data + END) == len(data + END):
                self._end += len(data)


def make_room(path: Path) -> None:
    """Makes the file, or gives back its reserve: on a full disk, SQLite needs some to open."""
    path.touch(mode=0o600)
    os.truncate(path, _size_of(lines_in(path)))


def _size_of(lines: list[Line]) -> int:
    return sum(HEADER.size + line.ByteSize() for line in lines)


def lines_in(path: Path) -> list[Line]:
    """Up to the end, or to one that was cut short."""
    lines = []
    with path.open("rb") as file:
        while len(header := file.read(HEADER.size)) == HEADER.size and header != END:
            length, checksum = HEADER.unpack(header)
            if crc32(data := file.read(min(length, RESERVED_BYTES))) != checksum:
                break
            lines.append(Line.FromString(data))
    return lines
