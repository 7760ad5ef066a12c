"""Ends the process without taking the interpreter apart.

A thread that still waits for a silent camera is inside FFmpeg, which calls back into Python. Once
the interpreter has gone, that call crashes the process.
"""

import atexit
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def promptly() -> Iterator[None]:
    """Exit hooks that are registered within it still run, and the exit status is kept."""
    status = 1

    @atexit.register
    def leave() -> None:
        for stream in sys.stdout, sys.stderr:
            with suppress(OSError, ValueError):
                stream.flush()
        os._exit(status)

    try:
        yield
    except SystemExit as asked:
        status = asked.code if isinstance(asked.code, int) else int(bool(asked.code))
        raise
    status = 0
