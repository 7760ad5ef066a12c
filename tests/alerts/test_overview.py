import csv
import io
import random
from collections import Counter

import pytest
from PIL import Image

from floorwatch_common.v1.track_pb2 import People
from tests.alerts.scene import person
from tests.alerts.shift import NOON_S, Shift, fall, locked

CRITICAL = {"severity": "SEVERITY_CRITICAL"}


def picture(size, kind="PNG", **options):
    Image.new("RGB", size).save(saved := io.BytesIO(), kind, **options)
    return saved.getvalue()


def test_the_queue_has_those_still_down_first_then_goes_by_grade_and_age(shift, data_dir):
    shift.raises(fall(1, end_s=NOON_S + 9, **CRITICAL), fall(2), fall(3, **CRITICAL)).get("/audit")
    with locked(data_dir):
        shift.raises(fall(4), fall(5, severity="SEVERITY_NOTICE"), fall(6, end_s=NOON_S + 9))
        first = shift.get("/queue?limit=2")
        rest = shift.ids(f"/queue?cursor={first['next_cursor']}")
    assert [item["id"] for item in first["items"]] + rest == ["i3", "i2", "i4", "i1", "i6"]


def test_a_flood_is_grouped_by_place_and_hides_nobody(shift):
    shift.raises(*(fall(number, place="Stairs") for number in range(9)))
    assert shift.get("/queue")["flood"] is None
    queue = shift.raises(fall(9, place="Lift", **CRITICAL)).get("/queue")
    groups = [(group["place"], group["alarms"]) for group in queue["flood"]["groups"]]
    assert groups == [("Stairs", 9), ("Lift", 1)]
    assert [item["soundings"] for item in queue["items"]] == [1] * 10
    assert shift.passes(601).get("/queue")["flood"] is None


def test_the_dashboard_agrees_with_a_plain_count_over_any_period(shift):
    chance, hour = random.Random(1), 3600
    falls = [
        fall(
            number,
            start_s=NOON_S - chance.uniform(0, 1500) * hour,
            end_s=NOON_S,
            place=chance.choice(["Stairs", "Lift"]),
        )
        for number in range(150)
    ]
    shift.raises(*falls)
    for _ in range(20):
        since_s, until_s = sorted(NOON_S - h * hour for h in chance.sample(range(1600), 2))
        within = [each for each in falls if since_s <= each.start_s < until_s]
        board = shift.get(f"/dashboard?since={since_s}&until={until_s}")
        steps = Counter((each.start_s - since_s) // board["step_s"] for each in within)
        assert board["alarms"] == board["by_type"]["fall"] == len(within)
        assert Counter(dict(enumerate(step["warning"] for step in board["trend"]))) == steps
        spots = {spot["place"]: spot["alarms"] for spot in board["hot_spots"]}
        assert spots == Counter(each.place for each in within)


def test_the_dashboard_follows_grades_answers_and_outcomes(shift):
    shift.raises(fall(1), fall(2), fall(2, revision=2, **CRITICAL), fall(3, camera_id="yard"))
    shift.passes(4).post("/incidents/i1/acknowledge")
    shift.passes(20).post("/incidents/i3/resolve", outcome="false", confirm=True)
    board = shift.get("/dashboard")
    assert board["by_severity"] == {"notice": 0, "warning": 2, "critical": 1}
    assert board["false_alarms"][0] == {"camera_id": "yard", "alarms": 1, "false": 1}
    answers = board["acknowledgement"]
    assert (answers["count"], answers["mean_s"]) == (2, 14)
    assert [each["up_to_s"] for each in answers["histogram"] if each["count"]] == [5, 30]
    assert shift.ids("/incidents?outcome=false") == shift.ids("/incidents?state=resolved") == ["i3"]


def test_density_is_the_mean_number_of_people_in_view(shift):
    for count in [0, 4, 4, 0, 2]:
        shift.passes(1).raises(People(camera_id="hall", people=[person(1, {})] * count))
    shift.desk.tidy()
    density = shift.get("/dashboard")["density"]
    assert density == [{"camera_id": "hall", "people_now": 2, "mean_people": 2.5}]


def test_handover_names_each_camera_that_is_not_being_watched_and_why(shift):
    def unwatched():
        return [each["state"] for each in shift.get("/handover")["unwatched"]]

    assert unwatched() == ["connecting"]
    shift.raises(People(camera_id="hall"))
    assert (unwatched(), shift.get("/status")["cameras_up"]) == ([], 1)
    shift.passes(10)
    assert unwatched() == ["down"]
    nights = {"name": "nights", "periods": [{"start": "22:00", "end": "6:00"}]}
    shift.patch("/site", schedules=[nights])
    shift.patch("/site/cameras/hall", schedule="nights")
    assert unwatched() == ["off_schedule"]
    shift.patch("/site/cameras/hall", enabled=False)
    assert unwatched() == ["disabled"]


def test_the_map_puts_zones_people_and_incidents_in_front_of_their_camera(data_dir):
    with Shift(data_dir) as shift:
        shift.api.put("/plan", content=picture((400, 200))).raise_for_status()
        left = {"name": "Left", "kind": "area", "polygon": [[0, 0], [0.4, 0], [0.4, 1]]}
        pin = {"x": 0.1, "y": 0.5, "heading_deg": 90, "reach": 0.4}
        shift.patch("/site/cameras/hall", pin=pin, zones=[left])
    with Shift(data_dir) as shift:
        far, near = (0.4, 0, 0.6, 0), (0.4, 0.5, 0.6, 1)
        shift.raises(People(camera_id="hall", people=[person(7, {"down": 0}, far)]))
        view = shift.raises(fall(xyxy=near)).get("/map")
        plan = shift.api.get(shift.desk.url + view["plan"]["url"])
    assert Image.open(io.BytesIO(plan.content)).size == (400, 200)
    [someone], [incident], [zone] = view["people"], view["incidents"], view["zones"]
    assert (someone["down"], someone["plan_xy"]) == (True, pytest.approx([0.5, 0.5]))
    assert incident["plan_xy"] == pytest.approx([0.16, 0.5])
    assert all(x > 0.1 and y < 0.5 for x, y in zone["plan_polygon"])


def test_a_plan_is_a_picture_turned_upright_and_a_bad_one_changes_nothing(shift):
    exif = Image.Exif()
    exif[0x112] = 6  # A phone held upright.
    upright = shift.api.put("/plan", content=picture((40, 20), "JPEG", exif=exif)).json()
    assert (upright["width"], upright["height"]) == (20, 40)
    for content in (b"<svg onload='x()'/>", b"%PDF-1.7", picture((400, 400))[:200], b""):
        assert "PNG, JPEG" in shift.api.put("/plan", content=content).json()["detail"]
    assert shift.get("/map")["plan"] == upright
    shift.api.delete("/plan")
    assert shift.api.get("/plan").status_code == 404


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(1)", "a;=1", 'a",=1', "<b>é,\n=1"])
def test_names_and_notes_stay_text_in_json_and_in_a_spreadsheet(shift, text):
    shift.raises(fall(place=text)).does("notes", text=text)
    shift.does("assign", assignee=text.replace("\n", " "))
    reply = shift.api.get("/incidents/i1")
    assert (reply.json()["place"], reply.json()["notes"][0]["text"]) == (text, text)
    assert reply.headers["x-content-type-options"] == "nosniff"
    exported = shift.api.get("/incidents.csv").content.decode("utf-8-sig")
    [row] = csv.DictReader(io.StringIO(exported))
    assert row["place"].replace("'", "") == text
    for delimiter in ",;":
        rows = csv.reader(io.StringIO(exported), delimiter=delimiter)
        assert not [cell for row in rows for cell in row if cell.startswith(tuple("=+-@"))]


def test_the_export_has_every_incident_that_matches(shift, monkeypatch):
    monkeypatch.setattr("floorwatch_alerts.routes.history.CSV_BATCH", 2)
    shift.raises(*map(fall, range(5)), fall(5, camera_id="yard"))
    rows = list(csv.reader(io.StringIO(shift.api.get("/incidents.csv?camera_id=hall").text)))
    assert [row[0] for row in rows[1:]] == ["i4", "i3", "i2", "i1", "i0"]
    assert rows[-1][1] == "2027-01-15T12:00:00.000+00:00"
