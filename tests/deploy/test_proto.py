import shutil

from tests.deploy.programs import ROOT, attempt, output_of

BREAKING = ("buf", "breaking", "--against", "released.binpb")


def test_the_messages_keep_bufs_rules_and_break_nothing_that_was_released():
    assert output_of("buf", "lint", cwd=ROOT / "proto") == ""
    assert output_of(*BREAKING, cwd=ROOT / "proto") == ""


def test_changing_a_released_field_is_caught(tmp_path):
    proto = shutil.copytree(ROOT / "proto", tmp_path / "proto")
    frame = proto / "floorwatch_common/v1/frame.proto"
    frame.write_text(frame.read_text().replace("double time_s", "float time_s"))
    run = attempt(*BREAKING, cwd=proto)
    assert run.returncode and "time_s" in run.stdout
