import json
import shutil

import cv2

from floorwatch.evaluation import print_summary
from tests.cli.commands import floorwatch


def test_a_folder_is_scored_and_each_mistake_gets_a_strip_outside_it(fall, walk, tmp_path, capsys):
    footage = tmp_path / "footage"
    (footage / "ward").mkdir(parents=True)
    for name, clip in {"fall": fall, "unlabelled": fall, "walk": walk}.items():
        shutil.copy(clip.path, footage / "ward" / f"{name}.mp4")
    [truth] = [event for event in fall.scene.events if event.action == "falls"]
    (footage / "labels.csv").write_text(
        "file,label,start_s,end_s\n"
        f"ward\\fall.mp4,fall,{truth.start_s},{truth.end_s}\n"
        "ward/unlabelled.mp4,nofall\n"
        "ward/walk.mp4,fall,0:01,0:02\n"
        "ward/missing.mp4,fall,1,2\n"
    )
    before = set(footage.rglob("*"))

    run = floorwatch("eval", ".", "--json", cwd=footage)

    summary = json.loads(run.stdout)
    assert (summary["falls_found"], summary["falls"], summary["quiet_clips_alarmed"]) == (1, 2, 1)
    [miss], [false_alarm] = summary["misses"], summary["false_alarms"]
    assert (miss["file"], false_alarm["file"]) == ("ward/walk.mp4", "ward/unlabelled.mp4")
    assert cv2.imread(false_alarm["strip"]).shape == (240, 6 * 320, 3)
    assert cv2.imread(miss["strip"]).shape[0] == 240
    assert set(footage.rglob("*")) == before
    [problem] = run.stderr.splitlines()
    assert "missing.mp4" in problem
    assert run.returncode == 1

    print_summary(summary)
    printed = " ".join(capsys.readouterr().out.split())
    assert f"Missed fall: ward/walk.mp4, 0:01.0 to 0:02.0; see {miss['strip']}" in printed
    assert "Clips scored 3 of 4 Falls found 1 of 2" in printed


def test_strips_are_never_written_among_the_footage(tmp_path):
    (tmp_path / "labels.csv").write_text("file,label\na.mp4,nofall\n")
    run = floorwatch("eval", tmp_path, "--out", tmp_path / "strips")
    assert "is inside the footage folder" in run.stderr
    assert run.returncode == 1
