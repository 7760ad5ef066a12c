"""Log lines for people, or as JSON for a collector, by FLOORWATCH_LOG_FORMAT."""

import json
import logging
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from floorwatch_common.errors import UserError

VARIABLE = "FLOORWATCH_LOG_FORMAT"

log = logging.getLogger(__name__)


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        if record.exc_info:
            entry["exception"] = self.formatException(record.exc_info)
        return json.dumps(entry)


def as_json() -> bool:
    return _format() == "json"


def start() -> None:
    """Logs go to standard error."""
    logging.basicConfig(format="%(asctime)s  %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    if as_json():
        logging.root.handlers[0].setFormatter(JsonLines())
        logging.captureWarnings(True)
        threading.excepthook = lambda crash: log.error("a thread crashed", exc_info=crash.exc_value)
    elif _format() != "text":
        raise UserError(f"{VARIABLE} is {_format()}: give text or json")


@contextmanager
def crash_logged() -> Iterator[None]:
    """Typer puts a hook of its own in sys.excepthook."""
    try:
        yield
    except Exception as error:
        if isinstance(error, UserError) or not as_json():
            raise
        log.critical("crashed", exc_info=error)
        sys.exit(1)


def _format() -> str:
    return os.environ.get(VARIABLE, "").strip().lower() or "text"
