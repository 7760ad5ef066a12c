"""How footage is sampled for teaching, and the files that a student is made of."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from floorwatch_common.errors import UserError

PICTURES = 160  # The teacher takes a third of a second over each.
RUN = 4  # Pictures that follow each other, so that labels can be checked along tracks.
APART_S = 0.24
SIDE_PX = 960

CARD_FILE, NETWORK_FILE, BACKGROUND_FILE = "student.json", "student.xml", "background.jpg"
STUDENT_FILES = (CARD_FILE, NETWORK_FILE, "student.bin", BACKGROUND_FILE)


def student_files(folder: Path) -> dict[str, bytes]:
    try:
        return {name: (folder / name).read_bytes() for name in STUDENT_FILES}
    except OSError as error:
        cause = f"{Path(error.filename).name}: {str(error.strerror).lower()}"
        advice = "name the folder that `floorwatch teach` wrote"
        raise UserError(f"{folder} holds no student ({cause}): {advice}") from None


def version_of(files: Mapping[str, bytes]) -> str:
    return hashlib.sha256(b"".join(files[name] for name in STUDENT_FILES)).hexdigest()[:12]
