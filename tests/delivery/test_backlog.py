from floorwatch_alerts.delivery.backlog import Backlog
from floorwatch_alerts.delivery.message import Message
from floorwatch_alerts.delivery.record import Delivery
from floorwatch_alerts.json import as_json
from floorwatch_common.site import Site
from tests.delivery.room import a_fall


def owed(backlog, event, incident_id, at_s, drill=False):
    incident = as_json(a_fall(id=incident_id, drill=drill))
    backlog.add(delivery := Delivery("Nurse", "apprise", event, at_s, incident))
    return delivery


def drain(backlog, now_s):
    while delivery := backlog.next(now_s):
        backlog.sent(delivery, now_s)
        yield delivery


def test_retries_are_dense_at_first_and_go_on_for_a_day():
    delivery, tried_s = owed(backlog := Backlog(), "raised", "a", at_s=0), []
    while delivery.state == "waiting":
        tried_s.append(now_s := backlog.next_due_s())
        backlog.failed(backlog.next(now_s), "down", now_s)
    assert tried_s[:12] == [0, 1, 3, 5, 10, 15, 20, 30, 40, 50, 60, 90]
    assert (delivery.state, round(tried_s[-1] / 3600)) == ("abandoned", 24)


def test_a_new_alarm_goes_before_what_an_outage_left_and_before_a_drill():
    backlog = Backlog()
    old = [owed(backlog, event, "old", at_s=0) for event in ("raised", "resolved")]
    drill = owed(backlog, "raised", "drill", at_s=998, drill=True)
    note = owed(backlog, "noted", "other", at_s=999)
    new = owed(backlog, "raised", "new", at_s=1000)
    assert list(drain(backlog, 1000)) == [new, note, drill, *old]


def test_an_outage_leaves_one_reminder():
    backlog = Backlog()
    alarm = owed(backlog, "raised", "a", at_s=0)
    *earlier, latest = [owed(backlog, "repeated", "a", at_s) for at_s in range(300, 3600, 300)]
    assert list(drain(backlog, 3600)) == [alarm, latest]
    assert {each.state for each in earlier} == {"superseded"}


def test_a_late_message_says_that_it_is_late():
    alarm = owed(Backlog(), "raised", "a", at_s=0)
    assert "60 minutes late" in Message(alarm, Site(), "", now_s=3600).body
    assert "late" not in Message(alarm, Site(), "", now_s=5).body
