"""Sends files, whole or a range of them, without taking a thread from the rest of the API."""

import asyncio
import re
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from io import BufferedIOBase
from typing import TypeVar

from fastapi import HTTPException
from fastapi.responses import StreamingResponse

from floorwatch_common.errors import UserError

CHUNK_BYTES = 1 << 18
NOT_CACHED = {"Cache-Control": "no-store"}

Result = TypeVar("Result")


class Downloads(ThreadPoolExecutor):
    async def run(self, work: Callable[[], Result]) -> Result:
        try:
            return await asyncio.wrap_future(self.submit(work))
        except UserError as error:
            raise HTTPException(503, str(error)) from None
        except OSError as error:
            raise HTTPException(503, f"Cannot use the data folder: {error.strerror}.") from None

    def response(
        self, file: BufferedIOBase, size_bytes: int, wanted: str | None, headers: dict[str, str]
    ) -> StreamingResponse:
        """It closes the file. `wanted` is the Range header."""
        headers = headers | NOT_CACHED
        if (part := _part(wanted or "", size_bytes)) is None:
            part, status = range(size_bytes), 200
        elif part:
            headers["Content-Range"], status = f"bytes {part[0]}-{part[-1]}/{size_bytes}", 206
        else:
            file.close()
            extent = {"Content-Range": f"bytes */{size_bytes}"}
            raise HTTPException(416, f"The file has {size_bytes} bytes.", extent)
        headers["Content-Length"] = str(len(part))
        return StreamingResponse(self._chunks(file, part), status, headers)

    async def _chunks(self, file: BufferedIOBase, part: range) -> AsyncIterator[bytes]:
        with file:
            file.seek(part.start)
            for start in part[::CHUNK_BYTES]:
                size_bytes = min(CHUNK_BYTES, part.stop - start)
                yield await asyncio.wrap_future(self.submit(file.read, size_bytes))


def _part(wanted: str, size_bytes: int) -> range | None:
    """None for anything but one well-formed range: RFC 9110 lets a server ignore the rest."""
    if not (asked := re.fullmatch(r"(?ai)bytes=(?:(\d{1,20})-(\d{0,20})|-(\d{1,20}))", wanted)):
        return None
    first, last, suffix = asked.groups()
    if suffix:
        return range(max(size_bytes - int(suffix), 0), size_bytes)
    return range(size_bytes)[int(first) : int(last) + 1 if last else None]
