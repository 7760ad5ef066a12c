"""Accuracy on real footage, with default settings. Raise the floors when floorwatch gets better."""

from itertools import groupby
from operator import attrgetter

import pytest

from benchmarks import degraded
from floorwatch.labels import read_labels
from floorwatch.scoring import score
from tests.cli.commands import floorwatch, json_lines

EVERY = 10  # Of the clips of each scene and label, by name, so no result chooses the sample.


def sample(clips):
    kind = attrgetter("scene", "label")
    ordered = sorted(clips, key=attrgetter("scene", "label", "file"))
    return [clip for _, alike in groupby(ordered, kind) for clip in list(alike)[::EVERY]]


@pytest.fixture(scope="module")
def total(corpus):
    clips = sample(read_labels(corpus / "falls" / "labels.csv"))
    run = floorwatch("analyze", "--json", *(clip.file for clip in clips), cwd=corpus / "falls")
    assert run.returncode == 0, run.stderr
    incidents = {clip.file: [] for clip in clips}
    for incident in json_lines(run.stdout):
        incidents[incident["source"]].append(incident)
    return score(clips, incidents)


def test_the_sample_is_the_one_that_the_floors_were_set_on(total):
    assert (total.falls, total.quiet_clips, total.lie_downs) == (16, 7, 6)


def test_falls_are_found(total):
    assert total.falls_found >= 15, total.misses


def test_alarms_come_soon_after_the_landing(total):
    assert total.delay_median_s <= 0.5
    assert total.delay_p95_s <= 2


def test_ordinary_life_raises_no_alarm(total):
    assert total.quiet_clips_alarmed <= 1, total.false_alarms


def test_one_fall_is_one_alarm(total):
    assert total.extras <= 1, total.false_alarms


def test_lying_down_on_purpose_is_seldom_called_a_fall(total):
    assert total.lie_downs_called_a_fall <= 2, total.false_alarms


@pytest.mark.parametrize("way", degraded.WAYS)
def test_a_fall_is_found_by_a_worse_camera_too(corpus, tmp_path, way):
    clip = next(clip for clip in sample(read_labels(corpus / "falls" / "labels.csv")) if clip.falls)
    degraded.write(clip, tmp_path / "worse.mp4", **degraded.WAYS[way])
    incidents = json_lines(floorwatch("analyze", "--json", tmp_path / "worse.mp4").stdout)
    assert score([clip], {clip.file: incidents}).falls_found == 1
