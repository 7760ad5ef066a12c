"""What operators marked real or false, as a YOLO set that `floorwatch train` reads."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from itertools import islice
from pathlib import Path

import numpy as np
from ruamel.yaml import YAML
from sqlalchemy import Engine, select

from floorwatch import terminal
from floorwatch_alerts import data_folder
from floorwatch_alerts.audit import SYSTEM, Entry
from floorwatch_alerts.database import writing
from floorwatch_alerts.names import OUTCOMES, TYPES
from floorwatch_alerts.search import Search
from floorwatch_alerts.store import Store
from floorwatch_alerts.tables import sites
from floorwatch_common.errors import UserError
from floorwatch_common.geometry import Floats, Picture, centre_xy, size_wh
from floorwatch_common.site import Site
from floorwatch_common.v1.incident_pb2 import OUTCOME_FALSE, OUTCOME_REAL, Incident
from floorwatch_common.v1.media_pb2 import Annotations
from floorwatch_detector.crop import inside
from floorwatch_media.library import Library
from floorwatch_media.masks import Masks, Privacy, as_jpeg, painted
from floorwatch_media.renders import decoded_clip
from floorwatch_media.shelf import ANNOTATIONS, Clip, StorageError
from floorwatch_media.transcoding import MAX_SIDE

PICTURES_AN_INCIDENT = 4
APART_S = 1.0
HOLD_OUT_ONE_IN = 5  # Incidents, not pictures: those of one incident are nearly the same.
MAX_MASKED_SHARE = 0.5


def export_verdicts(folder: Path, out: Path, database_url: str = "") -> Counter[str]:
    """Gives how many incidents were "real", "false" or "without pictures"."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise UserError(f"{out} is not an empty folder; name a new one with --out")
    with _database(folder, database_url) as engine:
        site, store = _stored_site(engine), Store(engine)
        real, false = (store.find(Search(outcome=each)) for each in (OUTCOME_REAL, OUTCOME_FALSE))
        judged = [each for each in real + false if each.xyxy and not each.drill]
        if not judged:
            raise UserError("no incident has been resolved as real or false yet")
        with writing(engine) as connection:
            for incident in judged:
                Entry(time.time(), SYSTEM, "exported", incident.id, detail="labels").save(
                    connection
                )
    try:
        return _write_set(judged, Library(folder / "clips", lambda: site.storage), site, out)
    except OSError as error:
        raise UserError(f"cannot write {out}: {error.strerror}") from None


@contextmanager
def _database(folder: Path, url: str) -> Iterator[Engine]:
    if url:
        from floorwatch_alerts.postgresql import connected  # Its driver is an extra.

        with connected(url) as engine:
            yield engine
    elif (folder / "floorwatch.db").exists():
        with data_folder.using(folder), data_folder.database(folder) as engine:
            yield engine
    else:
        raise UserError(f"{folder} holds no site; set FLOORWATCH_DATA_DIR to its data folder")


def _stored_site(engine: Engine) -> Site:
    with engine.connect() as connection:
        newest = connection.scalar(select(sites.c.json).order_by(sites.c.version.desc()).limit(1))
    return Site.model_validate_json(newest or "{}")


def _write_set(judged: list[Incident], library: Library, site: Site, out: Path) -> Counter[str]:
    """A real incident's box is labelled with its type. A false one's pictures have no box."""
    out.mkdir(mode=0o700, parents=True, exist_ok=True)
    privacy, names, counts = Privacy(lambda: site), list[str](), Counter[str]()
    for incident in judged:
        masks, verdict = privacy.masks(incident.camera_id), OUTCOMES[incident.handling.outcome]
        pictures = _pictures(incident, library, masks)
        counts[verdict if pictures else "without pictures"] += 1
        if pictures and verdict == "real" and TYPES[incident.type] not in names:
            names.append(TYPES[incident.type])
        split = "train" if counts[verdict] % HOLD_OUT_ONE_IN else "val"
        for number, (picture, xyxy) in enumerate(pictures):
            stem = f"{verdict}-{sha256(incident.id.encode()).hexdigest()[:12]}-{number}"
            row = _row(names.index(TYPES[incident.type]), xyxy) if verdict == "real" else ""
            _write(out / "images" / split / f"{stem}.jpg", as_jpeg(picture))
            _write(out / "labels" / split / f"{stem}.txt", row.encode())
    splits = {
        name: f"images/{name}" for name in ("train", "val") if (out / "images" / name).exists()
    }
    YAML().dump(splits | {"names": names}, out / "data.yaml")
    return counts


def _pictures(incident: Incident, library: Library, masks: Masks) -> list[tuple[Picture, Floats]]:
    try:
        clips = [c for c in library.clips(incident.id, True) if c.camera_id == incident.camera_id]
        found = (each for clip in clips for each in _seen(clip, library, masks | clip.masks))
        return list(islice(found, PICTURES_AN_INCIDENT))
    except StorageError as error:
        terminal.complain(f"incident {incident.id} is left out: {error}")
        return []


def _seen(clip: Clip, library: Library, masks: Masks) -> Iterator[tuple[Picture, Floats]]:
    """The pictures of the moments at which the incident changed, with its box at each."""
    with library.open(clip, ANNOTATIONS) as file:
        revisions = Annotations.FromString(file.read(clip.annotations_bytes)).revisions
    waiting = [each for each in revisions if each.xyxy and not each.HasField("end_s")]
    with library.open(clip) as video:
        for decoded in decoded_clip(video):
            if not waiting:
                return
            if (now_s := clip.start_s + decoded.time_s) >= waiting[0].updated_s - 1e-3:
                xyxy, picture = np.clip(waiting[0].xyxy, 0, 1), decoded.bgr(MAX_SIDE)
                if now_s - waiting[0].updated_s < APART_S and not _is_hidden(xyxy, masks):
                    yield painted(picture, masks), xyxy
                waiting = [each for each in waiting if each.updated_s >= now_s + APART_S]


def _is_hidden(xyxy: Floats, masks: Masks) -> bool:
    covered = painted(np.zeros((500, 500), np.uint8), masks) > 0
    return bool(inside(covered, xyxy * len(covered)).mean() > MAX_MASKED_SHARE)


def _row(kind: int, xyxy: Floats) -> str:
    return f"{kind} {' '.join(f'{each:.5f}' for each in (*centre_xy(xyxy), *size_wh(xyxy)))}\n"


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
