"""One camera of benchmarks/encounters.py for some of its checks, and the heads on real footage."""

import numpy as np
import pytest

from benchmarks.encounters import CHECKS, incidents_of
from floorwatch_detector import cache
from floorwatch_detector.models import Models
from floorwatch_detector.scuffles import forest_logit
from floorwatch_training import fights, photos

BY_NAME = {check.name: check for check in CHECKS}
SEED = 0


@pytest.mark.parametrize(
    "name",
    [
        "fight-anywhere",
        "hug-anywhere",
        "phones_at_the_ear-at_a_station",
        "carries_a_pole-on_a_bus",
        "boards_bare-on_a_bus",
        "boards_masked-on_a_bus",
    ],
)
def test_a_story_raises_what_it_should_and_nothing_else(name, models, tmp_path):
    incidents = incidents_of(BY_NAME[name], SEED, tmp_path, models)
    assert BY_NAME[name].is_met(incidents), incidents


def test_faces_that_the_head_was_not_fitted_to_are_told_apart(models, corpus):
    faces, bare, masked = models.readers.faces(wait=True), [], []
    for photo, bare_xyxy, masked_xyxy in photos.labelled(corpus / "masks" / "valid"):
        bare += [faces.judge(photo, xyxy)[1] > 0.5 for xyxy in bare_xyxy[:2]]
        masked += [faces.judge(photo, xyxy)[1] < 0.5 for xyxy in masked_xyxy[:1]]
    assert (np.mean(bare) + np.mean(masked)) / 2 > 0.9


def test_offline_with_no_face_model_only_masks_go_unwatched(tmp_path, monkeypatch, caplog):
    for name in cache.FOR_FALLS:
        (tmp_path / name).symlink_to(cache.fetch() / name)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    assert Models(tmp_path).readers.faces(wait=True) is None
    assert "no_mask is off" in caplog.text


def test_the_fitted_forest_tells_what_it_was_shown():
    random = np.random.default_rng(0)
    looks = np.zeros(200, fights.LOOK)
    looks["motion"], looks["bodies"] = (random.random(looks[n].shape) for n in ("motion", "bodies"))
    looks["fight"] = looks["motion"][:, 3] > 0.5
    heads = fights.fit(looks)
    calm, violent = np.full((2, fights.MEASURES), 0.5)
    calm[3], violent[3] = 0.1, 0.9
    assert forest_logit(calm, heads) < -1 < 1 < forest_logit(violent, heads)
