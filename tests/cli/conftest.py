from dataclasses import dataclass
from pathlib import Path

import pytest

from floorwatch_simulator import Scene

FPS = 15


@dataclass(frozen=True)
class Footage:
    path: Path
    scene: Scene


def filmed(scene, path):
    return Footage(scene.write_video(scene.camera(), path, FPS), scene)


@pytest.fixture(scope="session")
def models_dir():
    from floorwatch_detector.cache import fetch

    return fetch()


@pytest.fixture(scope="session")
def fall(tmp_path_factory, models_dir):
    """Somebody walks across the picture, falls, and stays down."""
    scene = Scene(seed=1)
    scene.person().waits(1).walks(2).falls(lands="side").lies_still(4)
    return filmed(scene, tmp_path_factory.mktemp("footage") / "fall.mp4")


@pytest.fixture(scope="session")
def walk(tmp_path_factory, models_dir):
    scene = Scene(seed=2)
    scene.person().walks(3)
    return filmed(scene, tmp_path_factory.mktemp("footage") / "walk.mp4")
