import json
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from floorwatch_common.addresses import readings
from floorwatch_common.site import Camera, Site, Zone

SCHEMA = Path(__file__).parents[2] / "docs" / "site.schema.json"


def test_an_unlisted_camera_has_the_default_settings():
    camera = Site().camera("hall")
    assert (camera.id, camera.place, camera.zones, camera.transport) == ("hall", "", [], "tcp")


def test_a_zone_may_be_l_shaped():
    corners = [(0, 0), (0.5, 0), (0.5, 0.5), (1, 0.5), (1, 1), (0, 1)]
    zone = Zone(name="stairs", kind="dangerous", polygon=corners)
    points = [(0.2, 0.2), (0.8, 0.8), (0.2, 0.5), (0.8, 0.2), (1.2, 0.8)]
    assert [zone.contains(x, y) for x, y in points] == [True, True, True, False, False]


@given(st.text(st.sampled_from("@#%/:?&$ 41aé"), min_size=1))
def test_any_password_reaches_the_camera_as_it_is(password):
    camera = Camera(id="a", source="rtsp://camera.test:554/live", username="me", password=password)
    address = urlsplit(camera.address())
    assert (address.hostname, address.path) == ("camera.test", "/live")
    assert (address.username, unquote(address.password)) == ("me", password)


@pytest.mark.parametrize(
    ("settings", "address"),
    [
        ({"source": "rtsp://me:${PW}@cam.test/a"}, "rtsp://me:a%40%23%2F@cam.test/a"),
        (
            {"source": "rtsp://cam.test/a", "username": "me", "password": "${PW}"},
            "rtsp://me:a%40%23%2F@cam.test/a",
        ),
        ({"source": "${URL}"}, "rtsp://me:a%40%23%2F@cam.test/a"),
        ({"source": "http://cam.test/a?pwd=${PW}"}, "http://cam.test/a?pwd=a%40%23%2F"),
    ],
)
def test_a_variable_stays_a_reference_until_the_address_is_wanted(settings, address, monkeypatch):
    monkeypatch.setenv("PW", "a@#/")
    monkeypatch.setenv("URL", "rtsp://me:a@#/@cam.test/a")
    site = Site(cameras=[Camera(id="hall", **settings)])
    assert "a@#/" not in site.document(1).json
    assert Site.from_document(site.document(1)) == site
    assert site.camera("hall").address() == address


@pytest.mark.parametrize(
    "settings",
    [
        {"source": "rtsp://me:hunter2@cam.test/a"},
        {"source": "rtsp://me:p@#hunter2/@cam.test/a"},
        {"source": "rtsp://me:hunter2%41@cam.test/a"},
        {"source": "https://hunter2@cam.test/a"},
        {"source": "http://cam.test/a?user=me&pwd=hunter2"},
        {"source": "rtsp://cam.test/user=me&password=hunter2&channel=1"},
        {"source": "rtsp://cam.test/a", "username": "me", "password": "hunter2"},
        {"source": "rtsp://cam.test/a", "username": "me", "password": "hunter2${X}"},
    ],
)
def test_a_literal_password_is_only_in_the_address(settings):
    site = Site(cameras=[Camera(id="hall", **settings)])
    assert "hunter2" in site.camera("hall").address()
    assert "hunter2" not in f"{site} {site!r} {site.model_dump()} {site.document(1)}"


def test_ingest_can_still_try_both_readings_of_a_percent_sign():
    address = Camera(id="hall", source="rtsp://me:a%41@cam.test/a").address()
    assert readings(address) == ["rtsp://me:aA@cam.test/a", "rtsp://me:a%2541@cam.test/a"]


def test_the_published_schema_is_current():
    how = "regenerate it with the command in docs/site-file.md"
    assert json.loads(SCHEMA.read_text()) == Site.model_json_schema(), how


def test_every_setting_is_described():
    schema = Site.model_json_schema()
    settings = [
        s for model in [schema, *schema["$defs"].values()] for s in model["properties"].items()
    ]
    assert [name for name, setting in settings if not setting.get("description")] == []
