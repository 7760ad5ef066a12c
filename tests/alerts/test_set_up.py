import pytest

from floorwatch_common.site import Camera, Site
from floorwatch_common.site_file import load_site
from tests.alerts.shift import HALL, Shift

SECRET = "p@ss#w%rd"
YARD = {"id": "yard", "source": "rtsp://cam.test/yard", "username": "me", "password": SECRET}
YARD_ADDRESS = "rtsp://me:p%40ss%23w%25rd@cam.test/yard"
MASK = {"name": "window", "polygon": [[0, 0], [0.5, 0], [0, 0.5]]}


def address(shift, camera_id="yard"):
    return shift.desk.site.camera(camera_id).address()


def refusal(reply):
    assert reply.status_code in (409, 422), reply.text
    return reply.json()["detail"]


def on_disk(data_dir):
    return "".join(path.read_text("latin-1") for path in data_dir.iterdir())


@pytest.mark.parametrize(
    ("settings", "connects_to"),
    [
        ({"source": "rtsp://c.test/a", "username": "me", "password": "hunter2"}, "me:hunter2@"),
        ({"source": " rtsp://me:hunter2@#@c.test/a "}, "me:hunter2%40%23@"),
        ({"source": "rtsp://me:hunter2%41@c.test/a"}, "me:hunter2%41@"),
        ({"source": "https://hunter2@c.test/a"}, "//hunter2:@"),
        ({"source": "http://c.test/a?user=me&pwd=hunter2"}, "pwd=hunter2"),
    ],
)
def test_a_typed_password_outlasts_edits_and_restarts_but_is_never_shown(
    data_dir, caplog, settings, connects_to
):
    with Shift(data_dir, site=None) as shift:
        added = shift.post("/site/cameras", **settings)
        shift.patch(f"/site/cameras/{added['id']}", **added | {"place": "Yard"})
        shift.patch("/site", **shift.get("/site")["site"] | {"name": "Depot"})
        exported = shift.api.get("/site/export").text.replace("Depot", "Works")
        shift.api.post("/site/import", content=exported).raise_for_status()
    with Shift(data_dir, site=None) as shift:
        assert connects_to in address(shift, added["id"])
        assert (shift.desk.site.name, shift.desk.site.cameras[0].place) == ("Works", "Yard")
        shown = [shift.api.get(path).text for path in ("/site", "/cameras", "/audit", "/map")]
    assert "hunter2" not in "".join([*shown, exported, str(added), caplog.text, on_disk(data_dir)])


def test_a_kept_password_goes_to_no_other_host_and_a_new_one_replaces_it(shift):
    shift.post("/site/cameras", **YARD)
    shift.desk.probe = lambda camera: {"ok": camera.address() == YARD_ADDRESS}
    assert shift.post("/site/camera-test", id="yard", password="***")["ok"]
    moved = {"id": "yard", "source": "rtsp://other.test/yard"}
    assert "enter it again" in refusal(shift.api.patch("/site/cameras/yard", json=moved))
    assert "enter it again" in refusal(shift.api.post("/site/camera-test", json=moved))
    shift.patch("/site/cameras/yard", source="rtsp://cam.test/sub")
    assert address(shift) == YARD_ADDRESS.replace("yard", "sub")
    shift.patch("/site/cameras/yard", source="rtsp://you:new@other.test/a", password="***")
    assert address(shift) == "rtsp://you:new@other.test/a"
    shift.patch("/site/cameras/yard", username=None, password=None)
    assert address(shift) == "rtsp://other.test/a"


def test_nothing_typed_reads_the_servers_files_or_variables(shift, tmp_path, monkeypatch):
    monkeypatch.setenv("PRIVATE", "private")
    tried, path = [], tmp_path / "private.mp4"
    shift.desk.probe = tried.append
    sources = [path, path.name, f"file://{path}", f"concat:{path}", f"/dev/v4l/../..{path}"]
    sources += ["${PRIVATE}", "rtsp://c.test/${PRIVATE}", "rtsp://me:${PRIVATE}@c.test/a"]
    cameras = [{"id": "hall", "source": str(source)} for source in sources]
    cameras += [{"id": "hall", "source": "rtsp://camera.test/hall", "username": "a${PRIVATE}"}]
    for camera in cameras:
        listed = f"{','.join(camera)}\n{','.join(camera.values()).replace('hall', 'new', 1)}"
        for reply in [
            shift.api.post("/site/cameras", json=camera | {"id": "new"}),
            shift.api.patch("/site/cameras/hall", json=camera),
            shift.api.post("/site/camera-test", json=camera),
            shift.api.post("/site/camera-import?test=true", content=listed),
            shift.api.patch("/site", json={"cameras": [camera]}),
            shift.api.post("/site/import", content=str({"cameras": [camera]})),
        ]:
            assert "rtsp://, rtsps://" in refusal(reply) or "no ${VARIABLE}" in refusal(reply)
    for settings in [
        {"detector": {"path": str(path), "layout": "yolox"}},
        {"storage": {"url": str(tmp_path)}},
    ]:
        assert "only a site file" in refusal(shift.api.patch("/site", json=settings))
    assert (tried, shift.desk.site) == ([], HALL)


def test_the_site_files_own_paths_and_variables_survive_edits_but_cannot_be_redirected(data_dir):
    cameras = [Camera(id="film", source="/film.mp4"), Camera(**YARD | {"password": "${PW}"})]
    with Shift(data_dir, Site(cameras=cameras)) as shift:
        shift.patch("/site/cameras/film", masks=[MASK])
        assert shift.patch("/site/cameras/yard", place="Yard")["password"] == "${PW}"
        assert refusal(shift.api.patch("/site/cameras/yard", json={"source": "rtsp://other.test"}))


def test_edits_in_the_console_and_in_the_file_both_outlast_a_restart(data_dir):
    def filed(name, *others, **yard):
        return Site(name=name, cameras=[Camera(**YARD | yard), *others])

    with Shift(data_dir, filed("A", *HALL.cameras)) as shift:
        shift.patch("/site/cameras/yard", masks=[MASK])
        shift.post("/site/cameras", id="gate", source="rtsp://cam.test/gate")
    with Shift(data_dir, filed("B", place="Yard")) as shift:
        yard, gate = shift.desk.site.cameras
        assert (shift.desk.site.name, yard.place, len(yard.masks)) == ("B", "Yard", 1)
        assert (gate.id, address(shift)) == ("gate", YARD_ADDRESS)
        assert not (data_dir / "key").exists()  # The file's own password is not stored at all.
        shift.patch("/site/cameras/yard", password="typed")
    for in_file, used in [(SECRET, "typed"), ("newer", "newer"), (SECRET, SECRET)]:
        with Shift(data_dir, filed("B", password=in_file)) as shift:
            assert shift.desk.site.camera("yard").password == used


def test_an_export_is_a_site_file_for_here_or_elsewhere(data_dir, tmp_path):
    with Shift(data_dir) as shift:
        shift.post("/site/cameras", **YARD, masks=[MASK], place="007: null, 'é' #1")
        (tmp_path / "site.yaml").write_bytes(shift.api.get("/site/export").content)
        shown = shift.get("/site")["site"]
    with Shift(data_dir, load_site(tmp_path / "site.yaml")) as shift:
        assert (shift.get("/site")["site"], address(shift)) == (shown, YARD_ADDRESS)
    with Shift(tmp_path / "elsewhere", site=None) as shift:
        imported = shift.api.post("/site/import", content=(tmp_path / "site.yaml").read_bytes())
        assert imported.json()["site"] == shown


def test_without_its_key_the_site_still_starts_and_the_log_says_why(data_dir, caplog):
    with Shift(data_dir) as shift:
        shift.post("/site/cameras", **YARD)
    (data_dir / "key").unlink()
    with Shift(data_dir) as shift:
        assert "enter them again" in caplog.text
        shift.patch("/site/cameras/yard", password=SECRET)
        assert address(shift) == YARD_ADDRESS


def test_a_mistake_names_its_cause_and_changes_nothing(shift):
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
    for reply, cause in [
        (shift.api.patch("/site?version=0", json={"name": "late"}), "Somebody has changed"),
        (shift.api.patch("/site", json={"timezon": "UTC"}), "did you mean timezone"),
        (shift.api.patch("/site", json={"timezone": "CEST"}), "unknown time zone"),
        (shift.api.patch("/site/cameras/hall", json={"schedule": "nights"}), "'nights'"),
        (shift.api.patch("/site/cameras/hall", json={"id": "lobby"}), "cannot change"),
        (shift.api.post("/site/cameras", json=YARD | {"id": "hall"}), "already a camera"),
        (shift.api.post("/site/cameras", json=YARD | {"id": "a/b"}), "without /"),
        (shift.api.post("/site/cameras", json=YARD | {"password": "***"}), "the secret itself"),
        (shift.api.post("/site/import", content="name: A\ncamras: []"), "line 2: unknown"),
        (shift.api.post("/site/import", content=""), "no settings"),
        (shift.api.post("/site/import", content=bomb), "200,000 values"),
    ]:
        assert cause in refusal(reply)
    assert shift.get("/site")["version"] == 1


def test_a_list_of_cameras_is_read_as_a_spreadsheet_saves_it(shift):
    listed = (
        "\ufeffCameras, 2027;;;;\r\n Name ;Model;URL;User;Password;Location\r\n"
        f'yard;X1;rtsp://cam.test/yard;me;{SECRET};"Yard; north"\r\n;;;;;\r\n'
        ";X2;rtsp://cam.test/gate;;;Café\r\n"
    )
    shift.desk.probe = lambda camera: {"ok": camera.address() == YARD_ADDRESS}
    trials = shift.api.post("/site/camera-import?test=true", content=listed).json()["items"]
    assert trials == [{"id": "yard", "ok": True}, {"id": "cam.test-gate", "ok": False}]
    assert shift.ids("/cameras") == ["hall"]
    added = shift.api.post("/site/camera-import", content=listed).json()["items"]
    assert [camera["place"] for camera in added] == ["Yard; north", "Café"]
    assert address(shift) == YARD_ADDRESS


@pytest.mark.parametrize(
    ("listed", "cause"),
    [
        (b"id,source\na,rtsp://c.test/a\nb,c.test/b", "line 3: cameras, b, source: give an rtsp"),
        (b"id,source\na,rtsp://c.test/a\nb,", "line 3: no source"),
        (b"source,place\nrtsp://c.test/a,Hall, east", "line 2: more values than columns"),
        (b'source,place\nrtsp://c.test/a,"Hall\nrtsp://c.test/b,Yard', "double quote"),
        (b"id,source\na,rtsp://c.test/a\na,rtsp://c.test/b", "two cameras have the id 'a'"),
        (b"a,rtsp://c.test/a", "no header"),
        (b"source,place\nrtsp://c.test/a,Caf\xe9", "save it as CSV UTF-8"),
        (b"source\n" + b"rtsp://c.test/a\n" * 1001, "1000 at most"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_list_with_a_mistake_adds_nothing(shift, listed, cause):
    assert cause in refusal(shift.api.post("/site/camera-import", content=listed))
    assert shift.ids("/cameras") == ["hall"]
