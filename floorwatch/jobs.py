"""Recordings to analyse, the files that each one writes, and what came of it."""

import traceback
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from floorwatch_common.errors import UserError
from floorwatch_common.names import unique


@dataclass(frozen=True)
class Job:
    source: str  # As the user gave it.
    mot: Path | None = None
    render: Path | None = None


@dataclass
class Outcome:
    """A file that breaks off has both a failure and the incidents before it."""

    source: str
    duration_s: float = 0.0
    incidents: list[dict[str, Any]] = field(default_factory=list)
    failure: str | None = None


def cause(job: Job, error: Exception) -> str:
    """One line that names the file."""
    if isinstance(error, UserError):
        return str(error)
    where = traceback.extract_tb(error.__traceback__)[-1]
    return f"{job.source}: analysis failed at {Path(where.filename).name}:{where.lineno}: {error!r}"


def plan(
    sources: Sequence[str], mot_dir: Path | None, render_dir: Path | None, stems: Sequence[str] = ()
) -> list[Job]:
    """No output takes the name of another, or of an input."""
    stems = stems or [Path(source).stem for source in sources]
    mots = _outputs(mot_dir, stems, ".txt", sources)
    if render_dir and _holds_any(render_dir, sources):  # It may hold other footage too.
        stems = [f"{stem}.floorwatch" for stem in stems]
    renders = _outputs(render_dir, stems, ".mp4", sources)
    return [Job(*each) for each in zip(sources, mots, renders, strict=True)]


def make_folder(folder: Path, mode: int = 0o777) -> None:
    """Find out before the work, not after it, that its results cannot be written."""
    try:
        folder.mkdir(mode, parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except FileExistsError:
        raise UserError(f"cannot write in {folder}: it is a file, not a folder") from None
    except OSError as error:
        raise UserError(f"cannot write in {folder}: {error.strerror}") from None


def _outputs(
    folder: Path | None, stems: Sequence[str], suffix: str, sources: Sequence[str]
) -> Sequence[Path | None]:
    if folder is None:
        return [None] * len(stems)
    make_folder(folder)
    inputs = {_identity(Path(source)) for source in sources} - {None}
    alike = (path for path in folder.iterdir() if path.suffix.casefold() == suffix)
    taken = [path.stem for path in alike if _identity(path) in inputs]
    return [folder / f"{stem}{suffix}" for stem in unique(stems, taken)]


def _holds_any(folder: Path, sources: Sequence[str]) -> bool:
    return _identity(folder) in {_identity(Path(source).parent) for source in sources} - {None}


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for every name and link of one file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
