import pytest

from floorwatch.labels import Clip, Fall
from floorwatch.scoring import FalseAlarm, Miss, score

FALL = Clip("a.mp4", "fall", (Fall(10, 12),), duration_s=900)
QUIET = Clip("b.mp4", "nofall", duration_s=900)
LIE_DOWN = Clip("c.mp4", "liedown")


def alarm(kind, raised_s=5, severity="warning"):
    return {"type": kind, "raised_s": raised_s, "severity": severity}


def scored(clip, *incidents):
    return score([clip], {clip.file: incidents})


@pytest.mark.parametrize(("raised_s", "found"), [(8.9, 0), (9, 1), (15, 1), (15.1, 0)])
def test_an_alarm_counts_from_a_second_before_the_fall_to_three_after(raised_s, found):
    result = scored(FALL, alarm("collapse", raised_s))
    assert (result.falls_found, result.extras) == (found, 1 - found)


@pytest.mark.parametrize("incident", [alarm("fall", 12, "notice"), alarm("person_down", 12)])
def test_neither_a_notice_nor_person_down_finds_a_fall(incident):
    result = scored(FALL, incident)
    assert result.misses == [Miss("a.mp4", 10, 12)]
    assert result.as_json()["delay_median_s"] is None


def test_the_first_alarm_sets_the_delay_and_the_next_is_an_extra():
    result = scored(FALL, alarm("fall", 14), alarm("fall", 12.5), alarm("distress"))
    assert result.delay_median_s == 0.5
    assert result.false_alarms == [FalseAlarm("a.mp4", "fall", "fall", 14)]


def test_one_alarm_finds_only_one_of_two_falls():
    twice = Clip("a.mp4", "fall", (Fall(10, 12), Fall(13, 14)))
    assert scored(twice, alarm("fall", 13)).misses == [Miss("a.mp4", 13, 14)]
    assert scored(twice, alarm("fall", 13), alarm("fall", 16)).delays_s == [1, 2]


@pytest.mark.parametrize("kind", ["fall", "collapse", "person_down", "distress"])
def test_any_alarm_in_a_quiet_clip_is_false(kind):
    assert scored(QUIET, alarm(kind), alarm(kind)).quiet_clips_alarmed == 1
    assert scored(QUIET, alarm(kind, severity="notice")).quiet_clips_alarmed == 0


def test_lying_down_on_purpose_may_be_person_down_but_not_a_fall():
    assert scored(LIE_DOWN, alarm("person_down")).lie_downs_called_a_fall == 0
    assert scored(LIE_DOWN, alarm("collapse")).lie_downs_called_a_fall == 1


def test_the_rate_counts_every_false_alarm_over_all_the_footage():
    incidents = {"a.mp4": [alarm("fall", 12), alarm("fall", 60)], "b.mp4": [alarm("fall")] * 2}
    result = score([FALL, QUIET], incidents)
    assert (result.hours, result.false_alarms_per_hour) == (0.5, 6)
