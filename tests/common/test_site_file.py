import re
from pathlib import Path

import pytest

from floorwatch_common.errors import UserError
from floorwatch_common.site import Site
from floorwatch_common.site_file import load_site

CAMERA = "cameras:\n  - id: hall\n    source: rtsp://cam.test/live\n"
ZONE = CAMERA + "    zones:\n      - name: bed\n        kind: bed\n        polygon: "


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "site.yaml").write_bytes(text.encode(encoding))
        return load_site(tmp_path / "site.yaml")

    return load


def test_the_example_in_the_manual_loads(load, monkeypatch):
    monkeypatch.setenv("PLATFORM_PASSWORD", "p@ss")
    manual = (Path(__file__).parents[2] / "docs" / "site-file.md").read_text()
    site = load(re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1])
    assert "p%40ss@" in site.camera("platform").address()
    assert site.camera("platform").zones[0].contains(0.5, 0.9)
    assert site.grades.down_critical_s == 20


@pytest.mark.parametrize("text", ["", "# Nothing yet.\n", "---\n", "cameras:\ngrades:\n"])
def test_an_empty_file_is_the_default_site(load, text):
    assert load(text) == Site()


@pytest.mark.parametrize(
    "typed", ["007", "1.10", "1e3", "0x1F", "1_000", "no", "2027-01-02", "null"]
)
def test_ids_and_passwords_are_the_text_typed(load, typed):
    (camera,) = load(f"cameras:\n- id: {typed}\n  source: a.mp4\n  password: {typed}\n").cameras
    assert (camera.id, camera.password) == (typed, typed)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_loads(load, encoding):
    assert load("name: Gare de l'Été\r\n", encoding).name == "Gare de l'Été"


def test_relative_paths_start_at_the_files_folder(load, tmp_path):
    site = load(
        "cameras:\n- {id: a, source: clips/12:30@hall.mp4}\n- {id: b, source: /dev/video0}\n"
        "- {id: c, source: 0}\ndetector: {path: own.onnx, layout: yolox}"
    )
    sources = [camera.address() for camera in site.cameras]
    assert sources == [str(tmp_path / "clips/12:30@hall.mp4"), "/dev/video0", "0"]
    assert site.detector.path == tmp_path / "own.onnx"


def test_cameras_can_share_settings(load):
    site = load("cameras:\n- &a {id: a, source: a.mp4, transport: udp}\n- {<<: *a, id: b}")
    assert [(camera.id, camera.transport) for camera in site.cameras] == [
        ("a", "udp"),
        ("b", "udp"),
    ]


@pytest.mark.parametrize(
    ("text", "line", "says"),
    [
        ("name: A\ncamera: []", 2, "unknown setting camera; did you mean cameras?"),
        ("cameras:\n  - id: a\n    sourse: a.mp4", 3, "did you mean source?"),
        ("grades:\n  down_critical: 3", 2, "did you mean down_critical_s?"),
        (CAMERA + "    url: x", 4, "use one of id, source"),
        (CAMERA + "    id: yard", 4, "id is already set on line 2"),
        (CAMERA + "  - source: b.mp4\n    id: hall", 5, "two cameras have the id 'hall'"),
        (CAMERA + "  - id: yard", 4, "source is missing"),
        (CAMERA + "    transport: http", 4, "'tcp' or 'udp'"),
        (CAMERA + "    password: ${NOT_SET}", 4, "NOT_SET is not set"),
        ("cameras:\n- id: a\n  source: rtsp://me:${NOT_SET}@cam.test", 3, "NOT_SET is not set"),
        (CAMERA + "    password: #hunter2", 4, "password is empty"),
        (CAMERA + "    password: @hunter2", 4, "put quotes"),
        (CAMERA + "    password: *hunter2", 4, "put quotes"),
        (CAMERA + "    password: !hunter2", 4, "needs quotes"),
        (CAMERA + "    password: &hunter2", 4, "needs quotes"),
        (CAMERA + "    password: [hunter2]", 4, "put quotes"),
        ("cameras:\n- {id: a, source: a.mp4, password:hunter2}", 2, "unknown setting"),
        ("cameras:\n- rtsp://me:hunter2@cam.test", 2, "expected settings"),
        ("cameras:\n  hall: {source: a.mp4}", 1, "expected a list"),
        ("cameras:\n\t- id: a", 2, "indent with spaces"),
        (ZONE + "[[0, 0], [640, 0], [640, 480]]", 7, "640 is not a fraction"),
        (ZONE + "[[0, 0], [1, 0]]", 7, "at least 3"),
        (ZONE + "[[0, 0], [1], [1, 1]]", 7, "as [x, y]"),
        (ZONE + "[[0,1, 0,5], [1, 0], [1, 1]]", 7, "as [x, y]"),
        (ZONE + "[[0, 0], [1, 0], [0, 1], [1, 1]]", 7, "in order round the zone"),
        ("grades:\n  down_critical_s: 30s", 2, "a plain number"),
        ("grades:\n  down_critical_s: -1", 2, "greater than or equal to 0"),
        ("- id: a", 1, "expected settings"),
    ],
)
def test_a_mistake_gets_one_line_with_its_place_and_fix(load, tmp_path, text, line, says):
    with pytest.raises(UserError) as raised:
        load(text)
    (message,) = str(raised.value).splitlines()
    assert message.startswith(f"{tmp_path / 'site.yaml'}, line {line}: ")
    assert says in message
    assert "hunter2" not in message.replace(str(tmp_path), "")


def test_a_missing_file_or_one_that_is_not_text_is_named(load, tmp_path):
    with pytest.raises(UserError, match=r"none\.yaml: No such file"):
        load_site(tmp_path / "none.yaml")
    with pytest.raises(UserError, match="save it as UTF-8"):
        load("name: Été", "cp1252")


def test_a_camera_can_be_turned_by_quarters(load):
    assert load(CAMERA + "    turn_deg: 270\n").camera("hall").turn_deg == 270
    with pytest.raises(UserError, match=r"line 4: turn_deg: .*multiple of 90"):
        load(CAMERA + "    turn_deg: 45\n")
