"""Where a site's state is kept."""

import os
from pathlib import Path

import platformdirs


def data_dir() -> Path:
    named = os.environ.get("FLOORWATCH_DATA_DIR")
    return Path(named).expanduser() if named else platformdirs.user_data_path("floorwatch")
