"""Work that is done again and again, in a thread of its own."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

log = logging.getLogger(__name__)


@contextmanager
def every(interval_s: float, work: Callable[[], object], name: str) -> Iterator[None]:
    def repeat() -> None:
        while not stop.wait(interval_s):
            try:
                work()
            except Exception:
                log.exception("%s failed, and will be run again", name)

    stop, thread = Event(), Thread(target=repeat, name=name, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
