"""A short version of benchmarks/premises.py, through the real models."""

import pytest

from benchmarks.premises import TRIALS, staged
from floorwatch.analysis import analyze
from floorwatch_alerts.json import as_json
from floorwatch_detector.cache import fetch
from floorwatch_detector.models import Models

CHOSEN = ("climbs", "gate", "cycles", "walkway: runs", "wheelchair", "surrounded")


@pytest.fixture(scope="module")
def models():
    return Models(fetch())


@pytest.mark.parametrize(
    "trial",
    [each for each in TRIALS if any(word in each.name for word in CHOSEN)],
    ids=lambda t: t.name,
)
def test_a_story_is_told_as_it_should_be(trial, models, tmp_path):
    video, site = staged(trial, 3, tmp_path)
    incidents = [as_json(each) for each in analyze(video, models, site)]
    assert trial.is_met(incidents), incidents
    assert all(each["open"] for each in incidents if each["type"] == "fall"), "nobody gets up"
