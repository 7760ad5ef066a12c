import cv2
import pytest
from pytest import approx
from sqlalchemy import select

from floorwatch.verdicts import export_verdicts
from floorwatch_alerts import data_folder, store
from floorwatch_alerts.database import writing
from floorwatch_alerts.postgresql import migrated
from floorwatch_alerts.sites.versions import Versions
from floorwatch_alerts.tables import audit
from floorwatch_common.errors import UserError
from floorwatch_common.v1.incident_pb2 import (
    INCIDENT_TYPE_COLLAPSE,
    OUTCOME_DRILL,
    OUTCOME_FALSE,
    OUTCOME_REAL,
)
from floorwatch_training.sets import read_set
from tests.ingest.clips import FPS, number_of
from tests.media.studio import BOX, RED_BAND, Studio, filmed, is_masked, site_with
from tests.store.postgres import postgres

OUTCOMES = {"fell": OUTCOME_REAL, "coat": OUTCOME_FALSE, "drill": OUTCOME_DRILL, "unread": 0}


@pytest.fixture
def studio(data_dir, tmp_path):
    """Four incidents at 2 s, which change at 4 s and are then judged."""
    data_dir.mkdir()
    studio = Studio(data_dir).films(filmed(tmp_path, seconds=8)).runs(2)
    for name in OUTCOMES:
        studio.raises(name)
    studio.runs(4).changes("fell", type=INCIDENT_TYPE_COLLAPSE).runs(5)
    for name, outcome in OUTCOMES.items():
        studio.ends(name).incidents[name].handling.outcome = outcome
    studio.runs(25).renders.close()
    with data_folder.database(data_dir) as engine, writing(engine) as connection:
        for incident in studio.incidents.values():
            store.save(connection, incident)
    return studio


def draw_mask(data_dir, polygon):
    with data_folder.database(data_dir) as engine:
        Versions(engine, data_dir / "key", site_with(polygon))


def test_verdicts_become_a_set_that_train_reads_under_the_masks_of_today(studio, data_dir):
    draw_mask(data_dir, RED_BAND)
    out = data_dir.parent / "set"
    assert export_verdicts(data_dir, out) == {"real": 1, "false": 1}
    found = read_set(out)
    false, *real = sorted(found.taught + found.held_out, key=lambda entry: entry.path.name)
    assert found.names == ("collapse",) and not len(false.xyxy)
    assert [entry.xyxy[0] for entry in real] == [approx(BOX, abs=1e-4)] * 2
    pictures = [cv2.imread(entry.path) for entry in (false, *real)]
    assert [number_of(each) / FPS for each in pictures] == [2, 2, 4]
    assert all(map(is_masked, pictures)) and out.stat().st_mode & 0o077 == 0
    with data_folder.database(data_dir) as engine, engine.connect() as connection:
        logged = connection.execute(select(audit.c.action, audit.c.incident_id)).all()
    assert logged == [("exported", "fell"), ("exported", "coat")]


def test_what_happened_behind_a_mask_is_left_out(studio, data_dir, tmp_path):
    draw_mask(data_dir, [(0.5, 0), (1, 0), (1, 1), (0.5, 1)])
    assert export_verdicts(data_dir, tmp_path / "set") == {"without pictures": 2}
    assert not list(tmp_path.rglob("*.jpg"))


def test_an_erased_clip_is_counted_and_an_earlier_export_is_kept(studio, data_dir, tmp_path):
    studio.library.erase("coat", studio.library.shelves())
    assert export_verdicts(data_dir, tmp_path / "set") == {"real": 1, "without pictures": 1}
    with pytest.raises(UserError, match="not an empty folder"):
        export_verdicts(data_dir, tmp_path / "set")


@pytest.mark.cluster
def test_a_clusters_verdicts_come_from_its_database(studio, data_dir, tmp_path):
    with postgres() as url:
        with migrated(url) as engine, writing(engine) as connection:
            store.save(connection, studio.incidents["fell"])
        assert export_verdicts(data_dir, tmp_path / "set", url) == {"real": 1}


def test_with_no_site_nothing_is_made(data_dir, tmp_path):
    with pytest.raises(UserError, match="holds no site"):
        export_verdicts(data_dir, tmp_path / "set")
    assert not list(tmp_path.iterdir())
