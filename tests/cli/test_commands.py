from importlib.metadata import version

from tests.cli.commands import floorwatch


def test_the_version():
    assert floorwatch("--version").stdout == f"floorwatch {version('floorwatch')}\n"


def test_help_names_the_commands_and_loads_nothing_heavy(monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    run = floorwatch("--help")
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "cv2", "av", "openvino", "pydantic"}
    assert all(name in run.stdout for name in ("demo", "run", "analyze", "track", "eval", "models"))


def test_track_follows_a_sequences_detections(tmp_path):
    (tmp_path / "det").mkdir()
    rows = [f"{frame},-1,{10 + frame},20,40,100,0.9\n" for frame in range(1, 11)]
    (tmp_path / "det" / "det.txt").write_text("".join(rows))
    assert floorwatch("track", tmp_path, "--out", tmp_path / "tracks.txt").returncode == 0
    assert (tmp_path / "tracks.txt").read_text().splitlines()[-1].startswith("10,1,")


def test_a_users_mistake_is_one_line_with_no_traceback(tmp_path):
    run = floorwatch("track", tmp_path / "[bold]", "--out", tmp_path / "tracks.txt")
    [line] = run.stderr.splitlines()
    assert "[bold]" in line
    assert (run.returncode, run.stdout) == (1, "")
