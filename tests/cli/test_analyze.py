import os
import shutil
import signal
import time
from subprocess import PIPE
from types import SimpleNamespace

import av
import numpy as np
import psutil
import pytest

from floorwatch_common.geometry import iou
from tests.cli.commands import FLOORWATCH, PATIENCE_S, floorwatch, json_lines
from tests.cli.conftest import FPS


@pytest.fixture(scope="module")
def batch(fall, walk, tmp_path_factory):
    """One run over two good files that share a stem, and two bad ones."""
    folder = tmp_path_factory.mktemp("batch")
    (folder / "other").mkdir()
    shutil.copy(fall.path, folder / "[hall].mp4")
    shutil.copy(walk.path, folder / "other" / "[hall].mp4")
    (folder / "notes.mp4").write_text("Not a video.")
    inputs = ["notes.mp4", "./[hall].mp4", "missing.mp4", "other/[hall].mp4"]
    options = ["--json", "--jobs", 2, "--mot", "mot", "--render", "."]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FLOORWATCH_DATA_DIR", str(folder / "data"))
        run = floorwatch("analyze", *inputs, *options, cwd=folder)
    return SimpleNamespace(folder=folder, run=run, incidents=json_lines(run.stdout))


def pictures(path):
    with av.open(path) as video:
        return np.array([frame.to_ndarray(format="bgr24") for frame in video.decode(video=0)])


def test_a_fall_is_one_json_line_and_a_walk_is_none(batch, fall):
    [incident] = batch.incidents
    [truth] = [event for event in fall.scene.events if event.action == "falls"]
    assert (incident["source"], incident["type"]) == ("./[hall].mp4", "fall")
    assert incident["severity"] == "warning"
    assert truth.start_s - 1 <= incident["start_s"] <= incident["raised_s"] <= truth.end_s + 3
    assert incident["open"]
    assert incident["end_s"] == pytest.approx(fall.scene.duration_s, abs=1.01 / FPS)


def test_each_bad_input_gets_one_line_and_the_exit_is_not_zero(batch):
    not_video, missing = batch.run.stderr.splitlines()
    assert "notes.mp4: not a video" in not_video
    assert "missing.mp4: no such file" in missing
    assert batch.run.returncode == 1


def test_nothing_is_written_to_the_data_folder(batch):
    assert not (batch.folder / "data").exists()


def test_mot_rows_follow_the_person_through_every_frame(batch, fall):
    rows = np.loadtxt(batch.folder / "mot" / "[hall].txt", delimiter=",")
    rows = rows[rows[:, 1] == batch.incidents[0]["person_id"]]
    first, frames = int(rows[0, 0]), len(pictures(fall.path))
    assert 1 <= first <= 2 * FPS
    assert rows[:, 0].tolist() == list(range(first, frames + 1))

    [camera] = fall.scene.cameras
    left, top, width, height = rows[2 * FPS - first + 1, 2:6]
    [truth] = fall.scene.truth(camera, 2.0)
    true_px = np.multiply(truth.xyxy, camera.size_wh * 2)
    assert iou(np.array([[left, top, left + width, top + height]]), true_px[None]).item() > 0.5


def test_a_second_input_with_the_same_stem_gets_its_own_rows(batch):
    first, second = (batch.folder / "mot" / name for name in ("[hall].txt", "[hall]-2.txt"))
    assert 0 < len(second.read_text()) < len(first.read_text())


def test_the_rendering_has_every_picture_drawn_on_and_the_input_is_untouched(batch, fall):
    plain, drawn = pictures(fall.path), pictures(batch.folder / "[hall].floorwatch.mp4")
    assert drawn.shape == plain.shape
    assert (np.abs(drawn[-1].astype(int) - plain[-1]).max(axis=2) > 80).sum() > 500
    assert (batch.folder / "[hall].mp4").read_bytes() == fall.path.read_bytes()


def test_the_rendering_has_white_bones_between_the_joints(batch, fall):
    [camera] = fall.scene.cameras
    on_body = fall.scene.mask(camera, 2.0) > 0
    plain, drawn = (
        (pictures(path)[2 * FPS][on_body].min(axis=1) > 190).sum()
        for path in (fall.path, batch.folder / "[hall].floorwatch.mp4")
    )
    assert drawn > plain + 50


def test_alone_on_several_threads_a_file_gives_the_same_result(batch):
    again = floorwatch("analyze", "./[hall].mp4", "--json", cwd=batch.folder)
    assert (again.returncode, again.stdout) == (0, batch.run.stdout)


def test_a_file_cut_short_keeps_the_incidents_before_the_break_in_the_table(fall, tmp_path):
    with (
        av.open(fall.path) as source,
        av.open(tmp_path / "[cut].mp4", "w", options={"movflags": "faststart"}) as copy,
    ):
        stream = copy.add_stream_from_template(source.streams.video[0])
        for packet in filter(lambda packet: packet.size, source.demux(video=0)):
            packet.stream = stream
            copy.mux(packet)
    (tmp_path / "[cut].mp4").write_bytes((tmp_path / "[cut].mp4").read_bytes()[:-20])
    run = floorwatch("analyze", "[cut].mp4", cwd=tmp_path)
    _, row, *_, total = run.stdout.splitlines()
    assert {"[cut].mp4", "warning", "fall", "open"} <= set(row.split())
    assert total.startswith("1 incident in 1 recording")
    assert "[cut].mp4: the file is cut short" in run.stderr
    assert run.returncode == 1


def started_with_workers(*files):
    command = [*FLOORWATCH, "analyze", "--json", "--jobs", "2", *files]
    process = psutil.Popen(command, stdout=PIPE, stderr=PIPE, text=True, start_new_session=True)
    workers = []
    while len(workers) < 2 and process.poll() is None:
        time.sleep(0.02)
        workers = [each for each in process.children() if "spawn_main" in " ".join(each.cmdline())]
    return process, workers


def test_workers_that_die_take_only_their_own_files_with_them(fall, walk):
    process, workers = started_with_workers(fall.path, fall.path, walk.path, fall.path)
    for worker in workers:
        worker.kill()
    stdout, stderr = process.communicate(timeout=PATIENCE_S)
    assert ["its process died" in line for line in stderr.splitlines()] == [True, True]
    assert [incident["type"] for incident in json_lines(stdout)] == ["fall"]
    assert process.returncode == 1


@pytest.mark.parametrize(("send", "how"), [(os.kill, signal.SIGTERM), (os.killpg, signal.SIGINT)])
def test_sigterm_or_ctrl_c_ends_the_workers_too_and_quietly(fall, send, how):
    process, workers = started_with_workers(fall.path, fall.path)
    time.sleep(0.3)  # They are importing.
    send(process.pid, how)
    assert process.communicate(timeout=PATIENCE_S) == ("", "")
    assert process.returncode == 130
    assert not any(worker.is_running() for worker in workers)


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        (["--detector", "own.onnx"], "--detector and --layout go together"),
        (["--detector", "own.onnx", "--layout", "ssd"], "'yolox'"),
        (["--detector", "own.onnx", "--layout", "yolox", "--jobs", 2], "own.onnx"),
        (["--site", "site.yaml"], "site.yaml: No such file"),
    ],
)
def test_a_wrong_option_is_one_line(walk, options, problem):
    run = floorwatch("analyze", walk.path, walk.path, *options)
    [line] = run.stderr.splitlines()
    assert problem in line
    assert (run.returncode, run.stdout) == (1, "")
