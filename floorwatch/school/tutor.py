"""The process that teaches one camera. Only it imports torch."""

import subprocess
import sys
from pathlib import Path

from pydantic import BaseModel

from floorwatch.school.locker import Locker
from floorwatch_common.site import OwnDetector

PROGRESS_FILE, LOG_FILE = "progress", "log"


class Brief(BaseModel):
    locker: Path
    cores: float  # That it may take.
    detector: OwnDetector | None
    steps: int | None


class Tutor:
    """It leaves a student in the locker, or fails and says why. Cut off, it can carry on later."""

    def __init__(self, locker: Locker, brief: Brief) -> None:
        self._work = locker.work
        self._work.mkdir(exist_ok=True)
        command = [sys.executable, "-P", "-m", "floorwatch_training.teaching"]
        with (self._work / LOG_FILE).open("wb") as log:
            self._process = subprocess.Popen(
                [*command, brief.model_dump_json()],
                stdin=subprocess.PIPE,  # It ends when this closes, even if we are killed.
                stdout=log,
                stderr=log,
                start_new_session=True,  # Linux then shares the cores between it and all of us.
            )

    @property
    def progress(self) -> float:
        try:
            return float((self._work / PROGRESS_FILE).read_text())
        except (OSError, ValueError):
            return 0

    @property
    def is_done(self) -> bool:
        return self._process.poll() is not None

    def failure(self) -> str:
        """Once it is done. Empty if it succeeded."""
        if (status := self._process.returncode) <= 0:
            return f"teaching was ended by signal {-status}" if status else ""
        lines = (self._work / LOG_FILE).read_text(errors="replace").strip().splitlines()
        return lines[-1][:200] if lines else f"teaching ended with status {status}"

    def dismiss(self) -> None:
        self._process.kill()
        self._process.communicate()
