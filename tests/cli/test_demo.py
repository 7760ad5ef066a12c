"""The demo's minute, filmed so that the load on the machine cannot change the result."""

import pytest

from floorwatch.demo import FPS
from floorwatch.scoring import ALARM_GRADES
from floorwatch_simulator import demo_scenes
from tests.cli.commands import floorwatch, json_lines

TYPES = {"falls": "fall", "faints": "collapse"}


@pytest.mark.parametrize("scene", demo_scenes(), ids=lambda scene: scene.cameras[0].name)
def test_each_camera_raises_one_alarm_which_turns_critical_and_ends_when_they_are_up(
    scene, tmp_path
):
    [down] = [event for event in scene.events if event.action in TYPES]
    up = next(
        event
        for event in scene.events
        if (event.person_id, event.action) == (down.person_id, "stands_up")
        and event.start_s > down.end_s
    )

    run = floorwatch(
        "analyze", scene.write_video(scene.cameras[0], tmp_path / "a.mp4", FPS), "--json"
    )

    [alarm] = [each for each in json_lines(run.stdout) if each["severity"] in ALARM_GRADES]
    assert (alarm["type"], alarm["severity"]) == (TYPES[down.action], "critical")
    assert down.start_s <= alarm["raised_s"] <= down.end_s + 3
    assert not alarm["open"]
    assert up.start_s <= alarm["end_s"] <= up.end_s + 5
