"""What a camera watches for, from the site file as people type it."""

from datetime import UTC, datetime

import pytest

from floorwatch.commands.options import site_of
from floorwatch_common.behaviours import PROFILES
from floorwatch_common.errors import UserError
from floorwatch_common.incident_types import HEALTH
from floorwatch_common.site import Site
from floorwatch_common.site_file import as_site_file, load_site
from floorwatch_common.watching import watched_types, watching

NOON_S, MIDNIGHT_S = (datetime(2027, 1, 4, hour, tzinfo=UTC).timestamp() for hour in (12, 0))
TRIANGLE = "polygon: [[0, 0], [1, 0], [1, 1]]"
CAMERAS = f"""
schedules: [{{name: night, periods: [{{start: "22:00", end: "06:00"}}]}}]
cameras:
  - id: platform
    source: rtsp://192.0.2.10/
    zones: [{{name: Tracks, kind: dangerous, {TRIANGLE}}}, {{name: Gate, kind: area, {TRIANGLE}}}]
  - id: hall
    source: rtsp://192.0.2.11/
"""


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "site.yaml").write_text(text)
        return load_site(tmp_path / "site.yaml")

    return read


def on(site, camera_id="hall", time_s=NOON_S):
    return set(watched_types(site, site.camera(camera_id), time_s)) - {"own_class"}


def test_with_no_profile_the_health_incidents_and_fights_are_on(read):
    assert on(read(CAMERAS), "platform") == {*HEALTH, "fight"}


@pytest.mark.parametrize("profile", PROFILES)
def test_no_profile_switches_a_health_incident_off(profile):
    assert on(Site(profile=profile)) >= set(HEALTH)


def test_a_cameras_word_beats_the_sites_and_the_sites_beats_the_profile(read):
    site = read(
        f"{CAMERAS}    profile: bus\n    behaviours: {{running: true}}\n"
        "profile: station\nbehaviours: {running: off, fight: No}\n"
    )
    assert on(site, "platform") == {*HEALTH, "restricted_zone", "phone_use", "crowding"}
    assert on(site, "hall") == {*HEALTH, "running", "no_mask", "oversized_object"}


def test_drawing_a_restricted_zone_watches_it_but_not_the_dangerous_stairs_beside_it(read):
    site = read(CAMERAS.replace("kind: area", "kind: restricted"))
    [zone] = watching(site, site.camera("platform"), NOON_S)["restricted_zone"].zones
    assert zone.name == "Gate"


def test_a_type_kept_to_a_zone_is_off_on_cameras_without_it_but_falls_are_not(read):
    site = read(CAMERAS + "behaviours: {running: {zones: [gate]}, fall: {zones: [Gate]}}")
    assert "running" in on(site, "platform")
    assert on(site, "hall") == {*HEALTH, "fight"}


def test_a_schedule_applies_live_but_not_to_a_recording(read):
    site = read(CAMERAS + "behaviours: {running: {schedule: night}}")
    times_s = NOON_S, MIDNIGHT_S, 12 * 3600
    assert ["running" in on(site, time_s=time_s) for time_s in times_s] == [False, True, True]


def test_switches_survive_an_export(read):
    site = read(CAMERAS + "behaviours: {running: true, fight: false, crowding: {max_people: 9}}")
    assert read(as_site_file(site)) == site


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("behaviours: {runing: true}", "line 9: unknown setting runing; did you mean running"),
        ("behaviours: {running: {zone: [Gate]}}", "did you mean zones"),
        ("behaviours: {running: {zones: [Gat]}}", "running in 'Gat'.*did you mean 'gate'"),
        ("behaviours: {running: {schedule: nigth}}", "did you mean 'night'"),
        ("behaviours: {fall: {grade: notice}}", "unknown setting grade"),
        ("behaviours:\n  running:\n", "running.*true or false"),
        ("profile: airport", "line 9: profile: .*'station'"),
    ],
)
def test_a_mistake_is_named(read, text, problem):
    with pytest.raises(UserError, match=problem):
        read(CAMERAS + text)


def test_the_command_lines_profile_takes_the_place_of_the_files(tmp_path):
    (tmp_path / "site.yaml").write_text("profile: care")
    assert site_of(tmp_path / "site.yaml", None, None, "Bus").profile == "bus"
    with pytest.raises(UserError, match="no profile 'buss'; use one of care, station"):
        site_of(None, None, None, "buss")
