from concurrent.futures import ThreadPoolExecutor

from floorwatch_common.errors import UserError
from floorwatch_common.v1.incident_pb2 import Snapshot
from tests.alerts.scene import HERE
from tests.alerts.shift import NOON_S, Shift, fall


def sounding(shift):
    latest = shift.latest()
    return latest["state"], latest["soundings"]


def test_an_alarm_is_acknowledged_assigned_noted_and_resolved_all_on_record(shift):
    shift.sees("fall", for_s=4).does("acknowledge")
    shift.does("assign", assignee=" Porter 2 ")
    shift.does("notes", text="on the way")
    shift.sees("up")
    assert shift.ids("/queue") == [shift.latest()["id"]]
    done = shift.does("resolve", outcome="real", note="bruised")
    assert (done["state"], done["outcome"], done["assignee"]) == ("resolved", "real", "Porter 2")
    assert (done["answered_after_s"], done["acknowledged_by"]) == (4, "token:owner")
    assert [note["text"] for note in done["notes"]] == ["on the way", "bruised"]
    assert shift.ids("/queue") == []
    timeline = shift.get(f"/incidents/{done['id']}/timeline")["items"]
    assert [(entry["actor"], entry["action"], entry["detail"]) for entry in timeline] == [
        ("floorwatch", "raised", "warning fall"),
        ("token:owner", "acknowledged", ""),
        ("token:owner", "assigned", "Porter 2"),
        ("token:owner", "noted", "on the way"),
        ("floorwatch", "ended", ""),
        ("token:owner", "resolved", "real: bruised"),
    ]


def test_unanswered_it_sounds_every_30_s_and_goes_along_the_chain_every_60(shift):
    shift.patch("/site", alarms={"chain": ["Supervisor", "Manager"]})
    shift.raises(fall())
    story = []
    for _ in range(13):
        latest = shift.passes(15).latest()
        story.append((latest["soundings"], latest["escalated_to"]))
    assert [soundings for soundings, _ in story] == [1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7]
    assert [name for _, name in story] == [None] * 3 + ["Supervisor"] * 4 + ["Manager"] * 6


def test_a_rise_in_grade_does_not_put_off_the_escalation(shift):
    shift.raises(fall()).passes(45).raises(fall(revision=2, severity="SEVERITY_CRITICAL"))
    assert shift.passes(15).latest()["escalation"] == 1


def test_an_alarm_that_clears_unseen_sounds_for_an_hour_and_stays_in_the_queue(shift):
    shift.sees("fall").sees("up").passes(30)
    assert sounding(shift) == ("unacknowledged", 2)
    assert sounding(shift.passes(3600)) == ("unacknowledged", 2)
    assert len(shift.ids("/queue")) == 1


def test_a_notice_is_logged_and_silent_until_it_becomes_an_alarm(shift):
    shift.sees("staggering", for_s=70)
    assert (sounding(shift), shift.ids("/queue")) == (("logged", 0), [])
    shift.does("acknowledge")
    assert sounding(shift.sees("fall")) == ("unacknowledged", 1)


def test_a_rise_in_grade_sounds_again_even_off_the_shelf(shift):
    shift.sees("fall").does("shelve", for_s=3600, confirm=True)
    assert sounding(shift.sees("fall", for_s=20)) == ("shelved", 1)
    assert sounding(shift.sees("fall", for_s=11)) == ("unacknowledged", 2)


def test_falling_again_sounds_again(shift):
    shift.sees("fall").does("acknowledge")
    assert sounding(shift.sees("up", for_s=3)) == ("acknowledged", 1)
    assert sounding(shift.sees("fall")) == ("unacknowledged", 2)


def test_acknowledged_but_still_down_it_sounds_again_after_five_minutes(shift):
    shift.raises(fall()).does("acknowledge")
    assert sounding(shift.passes(299)) == ("acknowledged", 1)
    assert sounding(shift.passes(1)) == ("unacknowledged", 2)
    shift.does("acknowledge")
    shift.raises(fall(revision=2, end_s=NOON_S + 301))
    assert sounding(shift.passes(600)) == ("acknowledged", 2)


def test_shelving_expires_also_across_a_restart(data_dir):
    with Shift(data_dir) as shift:
        shift.raises(fall(end_s=NOON_S + 2)).does("shelve", for_s=7200)
    with Shift(data_dir, now_s=NOON_S + 7199) as shift:
        assert (shift.ids("/queue"), len(shift.get("/handover")["shelved"])) == ([], 1)
        assert sounding(shift.passes(1)) == ("unacknowledged", 2)
        shift.does("shelve", for_s=60)
        assert shift.does("unshelve")["state"] == "unacknowledged"


def test_closing_someone_who_is_still_down_needs_confirming(shift):
    shift.raises(fall())
    for action, body in [("resolve", {"outcome": "false"}), ("shelve", {"for_s": 60})]:
        refusal = shift.api.post(f"/incidents/i1/{action}", json=body).json()
        assert (refusal["status"], refusal["type"]) == (409, "urn:floorwatch:still-down")
    assert shift.latest()["revision"] == 1


def test_resolving_ends_the_incident_of_someone_who_left_unseen(data_dir):
    with Shift(data_dir) as shift:
        shift.sees("fall").sees_nobody(for_s=120)
        gone = shift.does("resolve", outcome="real", confirm=True)
        assert (gone["open"], gone["end_s"]) == (False, shift.scene.now_s)
        shift.sees("down", track=2, for_s=11)
        assert shift.latest()["id"] != gone["id"]
        assert shift.latest()["state"] == "unacknowledged"
    with Shift(data_dir) as shift:
        assert gone["id"] not in shift.ids("/incidents?open=true")
        assert shift.get(f"/incidents/{gone['id']}") == gone


def test_resolved_while_down_it_stays_quiet_until_new_trouble(shift):
    first = shift.sees("fall", "down").does("resolve", outcome="real", confirm=True)
    assert shift.sees("fall", "down", "motionless", for_s=5).latest() == first
    assert shift.sees("fall", "down", "motionless", for_s=60).ids("/queue") == []
    assert sounding(shift.sees("fall", "down", "convulsing")) == ("unacknowledged", 1)


def test_a_fall_just_after_resolving_is_a_new_alarm(shift):
    first = shift.sees("fall").sees("up").does("resolve", outcome="false")
    assert shift.sees("fall").ids("/queue") == [shift.latest()["id"]] != [first["id"]]


def test_a_fall_that_crosses_with_the_resolution_is_not_lost(shift):
    shift.sees("staggering")
    shift.scene.shows("fall")  # On its way to the desk.
    shift.does("resolve", outcome="false")
    assert sounding(shift.passes(0)) == ("unacknowledged", 1)
    assert (shift.latest()["outcome"], shift.sees("up").latest()["open"]) == (None, False)


def test_resolving_a_notice_excuses_nothing_that_had_not_yet_been_reported(shift):
    shift.sees("staggering", "down", for_s=4).does("resolve", outcome="false")
    assert len(shift.sees("staggering", "down", for_s=4).ids("/incidents")) == 1
    assert sounding(shift.sees("down", for_s=3)) == ("unacknowledged", 1)


def test_operators_acting_at_once_get_one_result(shift):
    operators = [shift.holder("operator", f"desk {number}") for number in range(8)]
    shift.raises(fall(end_s=NOON_S + 5))

    def all_do(action, bodies):
        def one(api, body):
            return api.post(f"/incidents/i1/{action}", json=body)

        with ThreadPoolExecutor(8) as threads:
            return list(threads.map(one, operators, bodies))

    first = {reply.json()["acknowledged_by"] for reply in all_do("acknowledge", [None] * 8)}
    assert first == {shift.latest()["acknowledged_by"]}
    all_do("notes", [{"text": str(number)} for number in range(8)])
    replies = all_do("resolve", [{"outcome": "real"}, {"outcome": "false"}] * 4)
    done = shift.latest()
    assert [reply.json() for reply in replies if reply.is_success] == [done] * 4
    said = f"{done['resolved_by']} has already resolved this as {done['outcome']}."
    assert [reply.json()["detail"] for reply in replies if reply.status_code == 409] == [said] * 4
    assert (len(done["notes"]), len(shift.ids("/audit?incident_id=i1"))) == (8, 11)


def test_a_drill_sounds_and_escalates_and_can_only_be_a_drill(shift):
    drill = shift.post("/drills", severity="critical")
    assert (drill["drill"], drill["place"], drill["soundings"]) == (True, "Main hall", 1)
    assert shift.desk.open_incidents() == []
    assert shift.passes(60).latest()["escalation"] == 1
    assert shift.does("resolve", outcome="real")["outcome"] == "drill"
    dashboard = shift.get("/dashboard")
    assert (dashboard["alarms"], dashboard["by_outcome"]["drill"]) == (0, 1)


def test_a_silenced_object_is_kept_and_alarms_again_once_unsilenced(data_dir):
    with Shift(data_dir) as shift:
        shift.desk.look_of = lambda incident: (HERE, b"its look")
        silence = shift.sees("down", for_s=11).does("silence", note="a mop", confirm=True)
        assert (shift.latest()["outcome"], shift.latest()["open"]) == ("false", False)
        assert shift.get("/handover")["silenced"] == [silence]
        shift.sees("down")  # The evidence is no longer held back.
        assert len(shift.ids("/queue")) == 1
    with Shift(data_dir) as shift:
        assert [each.look for each in shift.desk.silences()] == [b"its look"]
        assert shift.api.delete(f"/silences/{silence['id']}").status_code == 204
    with Shift(data_dir) as shift:
        assert shift.ids("/silences") == []
        assert shift.get("/audit")["items"][0]["action"] == "unsilenced"


def test_a_person_cannot_be_silenced(shift):
    def refuse(incident):
        raise UserError("this was seen to move")

    shift.desk.look_of = refuse
    reply = shift.raises(fall()).api.post("/incidents/i1/silence", json={"confirm": True})
    assert (reply.status_code, shift.latest()["open"], shift.ids("/silences")) == (409, True, [])


def test_who_watched_what_is_logged_once_a_viewing(shift):
    shift.raises(fall(), Snapshot(incident_id="i1", jpeg=b"picture"))
    viewer = shift.holder("viewer")
    for wait_s in (0, 1, 300):
        shift.passes(wait_s)
        assert viewer.get("/incidents/i1/snapshot").content == b"picture"
    first = shift.get("/audit?action=watched&limit=1")
    rest = shift.get(f"/audit?action=watched&cursor={first['next_cursor']}")
    seen = [(e["actor"], e["detail"], e["time_s"] - NOON_S) for e in first["items"] + rest["items"]]
    assert seen == [("token:viewer", "snapshot", 301), ("token:viewer", "snapshot", 0)]
    shift.desk.erase_snapshot("i1")
    assert viewer.get("/incidents/i1/snapshot").status_code == 404
    assert not shift.latest()["has_snapshot"]
