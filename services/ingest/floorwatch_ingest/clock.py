"""The one clock that live frames and ticks share."""

import time

_STARTED_S = time.time() - time.monotonic()


def now_s() -> float:
    """Unix time that never runs backwards, whatever is done to the system's clock."""
    return _STARTED_S + time.monotonic()
