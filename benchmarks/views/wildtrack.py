"""WILDTRACK's boxes, spoilt and with no identities, fused into people on the floor."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from benchmarks import CORPUS
from benchmarks.views.scores import Moment, identity_scores
from floorwatch_common.calibration_files import read_files
from floorwatch_common.geometry import Floats, size_wh
from floorwatch_common.site import Site
from floorwatch_common.v1.track_pb2 import Tracks
from floorwatch_fusion.service import Fusion

FOLDER = CORPUS / "multiview" / "wildtrack"
CAMERAS = ["CVLab1", "CVLab2", "CVLab3", "CVLab4", "IDIAP1", "IDIAP2", "IDIAP3"]
SIZE_WH = (1920, 1080)
DROPPED, JITTER = 0.2, 0.05
MATCH_M = 1.0
ERROR_M = 0.1  # The corpus notes say that its feet project back within this.


def site() -> Site:
    cameras = []
    for name in CAMERAS:
        files = [FOLDER / f"intrinsic_zero/intr_{name}.xml", FOLDER / f"extrinsic/extr_{name}.xml"]
        given = {"floor": "square", "picture_px": SIZE_WH, "unit_m": 0.01, "error_m": ERROR_M}
        cameras.append(
            {"id": name, "source": name, "calibration": given | read_files(FOLDER, files)}
        )
    return Site(floors=[{"id": "square", "width_m": 12, "height_m": 36}], cameras=cameras)


def spoilt(xyxy: Floats, typical: Floats, false_box: bool, random: np.random.Generator) -> Floats:
    """A false box is one of this camera's from any time, moved to any column."""
    xyxy = xyxy[random.random(len(xyxy)) >= DROPPED]
    xyxy = xyxy + random.normal(0, JITTER, xyxy.shape) * np.tile(size_wh(xyxy), 2)
    if false_box:
        box = random.choice(typical)
        shift = random.uniform(0, SIZE_WH[0] - (box[2] - box[0])) - box[0]
        xyxy = np.vstack([xyxy, box + np.array([shift, 0, shift, 0])])
    xyxy = (random.permutation(xyxy) / (SIZE_WH * 2)).clip(0, 1)
    return xyxy[(size_wh(xyxy) > 0).all(axis=1)]


def moments(seed: int) -> Iterator[Moment]:
    """Every box is a new track. Each person is put where the frame's last message left them."""
    table = np.loadtxt(FOLDER / "boxes.csv", delimiter=",", skiprows=1)
    fusion, random, numbers, pictures = (
        Fusion(site()),
        np.random.default_rng(seed),
        count(1),
        count(),
    )
    typical = [table[table[:, 4] == view, 5:] for view in range(len(CAMERAS))]
    for time_s in np.unique(table[:, 0]):
        rows, places = table[table[:, 0] == time_s], {}
        for view, name in enumerate(CAMERAS):
            false_box = next(pictures) % 2 == 0
            xyxy = spoilt(rows[rows[:, 4] == view, 5:], typical[view], false_box, random)
            tracks = Tracks(camera_id=name, time_s=time_s, xyxy=xyxy.ravel())
            tracks.ids.extend(next(numbers) for _ in xyxy)
            tracks.born_s.extend([time_s] * len(xyxy))
            tracks.scores.extend([1] * len(xyxy))
            [people] = fusion.handle(tracks)
            placed = (person for person in people.people if person.HasField("position"))
            places |= {person.id: (person.position.x_m, person.position.y_m) for person in placed}
        ids, first = np.unique(rows[:, 1], return_index=True)
        apart_m = np.linalg.norm(
            rows[first, None, 2:4] - np.reshape([*places.values()], (-1, 2)), axis=2
        )
        yield ids, list(places), (1 - apart_m / (2 * MATCH_M)).clip(0)


def measure(seed: int = 0) -> dict[str, float]:
    return identity_scores(list(moments(seed)), min_similarity=0.5)
