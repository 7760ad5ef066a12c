"""The demo's site, filmed so that the load on the machine cannot change the result."""

import numpy as np

from floorwatch.demo import FPS
from floorwatch.scoring import ALARM_GRADES
from floorwatch_common.site_file import as_site_file
from floorwatch_simulator import demo_scene, site_of
from tests.cli.commands import floorwatch, json_lines

TYPES = {"falls": "fall", "faints": "collapse"}


def filmed(scene, folder):
    site = site_of(scene)
    cameras = [each.model_copy(update={"source": f"{each.id}.mp4"}) for each in site.cameras]
    for camera in scene.cameras:
        scene.write_video(camera, folder / f"{camera.name}.mp4", FPS)
    (folder / "site.yaml").write_text(as_site_file(site.model_copy(update={"cameras": cameras})))
    return folder / "site.yaml"


def test_three_cameras_raise_one_alarm_for_each_person_who_goes_down(tmp_path):
    scene = demo_scene()

    run = floorwatch("analyze", "--site", filmed(scene, tmp_path), "--json", "--mot", tmp_path)

    alarms = [each for each in json_lines(run.stdout) if each["severity"] in ALARM_GRADES]
    downs = [event for event in scene.events if event.action in TYPES]
    for alarm, down in zip(sorted(alarms, key=lambda each: each["raised_s"]), downs, strict=True):
        own = scene.people[down.person_id - 1].events
        up = next(each for each in own if each.action == "stands_up" and each.start_s > down.end_s)
        assert (alarm["type"], alarm["severity"]) == (TYPES[down.action], "critical")
        assert down.start_s <= alarm["raised_s"] <= down.end_s + 3
        assert up.start_s <= alarm["end_s"] <= up.end_s + 5
        assert len(alarm["views"]) >= 2
        for name in ("lobby", "lounge"):
            rows = np.loadtxt(tmp_path / f"{name}.txt", delimiter=",")
            assert rows[rows[:, 0] == round((down.end_s + 5) * FPS), 1] == [alarm["person_id"]]


def test_a_site_of_live_cameras_is_not_for_analyze(tmp_path):
    (tmp_path / "site.yaml").write_text("cameras: [{id: hall, source: 'rtsp://127.0.0.1:1/a'}]")
    run = floorwatch("analyze", "--site", tmp_path / "site.yaml")
    assert (run.returncode, "camera hall is live" in run.stderr) == (1, True)
