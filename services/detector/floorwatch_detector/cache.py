"""Fetches the models from their makers, checks them, converts them once and keeps them."""

import hashlib
import os
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path
from rich.console import Console

from floorwatch_common.errors import UserError

WEIGHTS = Path(__file__).parent / "weights"

# A change to how a file is made needs a new name here, or old caches would go on being used.
DETR_FILE = "detr-r50-1.onnx"
DINO_FILE = "dinov2-small-1.onnx"
POSE_FILE = "blazepose-full-1.tflite"
FACE_FILE = "blazeface-full-1.tflite"
FOR_FALLS = (DETR_FILE, DINO_FILE, POSE_FILE)
EVERY_FILE = (*FOR_FALLS, FACE_FILE)

MEDIAPIPE = "mediapipe==0.10.21"
MEDIAPIPE_SHA256 = "05dc4a9e593655a79558d05d6227d31018c2537a4bd3362b51e230cf22aecfe3"


@dataclass(frozen=True)
class Checkpoint:
    repository: str
    revision: str
    sha256: str

    def download(self, folder: Path) -> Path:
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        from huggingface_hub import hf_hub_download

        try:
            path = hf_hub_download(
                self.repository,
                "model.safetensors",
                revision=self.revision,
                local_dir=folder / self.repository,
            )
        except Exception as error:  # Its failures share no narrower base.
            raise _unreachable(f"{self.repository} from huggingface.co", str(error)) from error
        return _checked(Path(path), self.sha256)


DETR = Checkpoint(
    "facebook/detr-resnet-50",
    "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    "830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81",
)
DINO = Checkpoint(
    "facebook/dinov2-small",
    "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
)


def fetch(folder: Path | None = None, names: Sequence[str] = FOR_FALLS) -> Path:
    """The folder of models, after filling in whichever of these it lacks."""
    folder = folder or Path(
        os.environ.get("FLOORWATCH_MODELS_DIR") or user_cache_path("floorwatch") / "models"
    )
    makers: dict[str, Callable[[Path], bytes]] = {
        DETR_FILE: lambda downloads: _converted("detr", DETR.download(downloads)),
        DINO_FILE: lambda downloads: _converted("dino", DINO.download(downloads)),
        POSE_FILE: partial(_from_mediapipe, "pose_landmark/pose_landmark_full"),
        FACE_FILE: partial(_from_mediapipe, "face_detection/face_detection_full_range_sparse"),
    }
    if all((folder / name).exists() for name in names):
        return folder
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            for name in names:
                if not (folder / name).exists():
                    _make(folder / name, makers[name])
    except OSError as error:
        raise UserError(f"cannot write the models to {folder}: {error.strerror}") from error
    return folder


@contextmanager
def compiled(name: str) -> Iterator[Path | None]:
    """Where this machine keeps a model once compiled, if it can. One process at a time has it."""
    folder = user_cache_path("floorwatch") / "compiled" / name
    with ExitStack() as held:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            held.enter_context(FileLock(folder / ".lock"))
        except OSError:
            yield None
        else:
            yield folder


def _make(path: Path, make: Callable[[Path], bytes]) -> None:
    Console(stderr=True).print(f"Fetching {path.name}, once", markup=False, highlight=False)
    downloads = path.with_suffix(".download")
    shutil.rmtree(downloads, ignore_errors=True)  # Neither client resumes after being killed.
    downloads.mkdir()
    draft, content = downloads / path.name, make(downloads)
    with draft.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())  # Or a power cut could leave an empty model under its real name.
    draft.replace(path)
    shutil.rmtree(downloads)


def _converted(name: str, checkpoint: Path) -> bytes:
    import numpy as np
    from safetensors.numpy import load_file

    from floorwatch_detector.networks import detr, dino
    from floorwatch_detector.networks.graph import Graph

    graph = Graph(load_file(checkpoint), np.load(WEIGHTS / f"{name}-ranges.npz"))
    outputs = {"detr": detr.build, "dino": dino.build}[name](graph)
    return bytes(graph.model(outputs).SerializeToString())


def _from_mediapipe(name: str, downloads: Path) -> bytes:
    """Google ships it inside a wheel, which pip fetches from the user's own index."""
    wanted = "--platform manylinux_2_28_x86_64 --python-version 3.11 --only-binary :all: --no-deps"
    command = [sys.executable, "-m", "pip", "download", MEDIAPIPE, *wanted.split()]
    pip = subprocess.run([*command, "--dest", downloads], capture_output=True, text=True)
    if pip.returncode:
        raise _unreachable(f"{MEDIAPIPE} with pip", pip.stderr.strip().rpartition("\n")[2])
    with zipfile.ZipFile(_checked(next(downloads.glob("*.whl")), MEDIAPIPE_SHA256)) as wheel:
        return wheel.read(f"mediapipe/modules/{name}.tflite")


def _checked(path: Path, sha256: str) -> Path:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    if digest != sha256:
        path.unlink()
        raise UserError(f"the download of {path.name} does not match its pinned hash; try again")
    return path


def _unreachable(what: str, cause: str) -> UserError:
    return UserError(
        f"cannot download {what}: {' '.join(cause.split())[:200]} (with no network, run "
        "`floorwatch models fetch --dir DIR` elsewhere and set FLOORWATCH_MODELS_DIR to a copy)"
    )
