"""Whatever people and operators do, what was announced is what is stored, after a restart too."""

import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.alerts.shift import Shift

SEEN = [("fall", "down"), ("down", "motionless"), ("up",), ("staggering",), ()]
DONE = {
    "acknowledge": {},
    "assign": {"assignee": "porter"},
    "shelve": {"for_s": 20, "confirm": True},
    "unshelve": {},
    "resolve": {"outcome": "real", "confirm": True},
}
ACTS = st.sampled_from([*SEEN, *DONE, 45, 400])
GRADES = ["notice", "warning", "critical"]


def play(shift, act):
    if isinstance(act, int):
        shift.passes(act)
    elif act in SEEN:
        shift.sees(*act, for_s=3)
    else:
        reply = shift.api.post(f"/incidents/{shift.latest()['id']}/{act}", json=DONE[act])
        assert reply.status_code in (200, 409), reply.text


@settings(max_examples=12)
@given(st.lists(ACTS, min_size=8, max_size=20))
def test_no_incident_vanishes_sinks_or_reopens_silently_and_a_restart_finds_them_all(acts):
    with tempfile.TemporaryDirectory() as folder:
        with Shift(Path(folder)) as shift:
            before = {}
            for act in [SEEN[0], *acts]:
                play(shift, act)
                now = {each["id"]: each for each in shift.get("/incidents")["items"]}
                assert sum(each["open"] for each in now.values()) <= 1
                for old, new in ((old, now[key]) for key, old in before.items()):
                    assert new == old or new["revision"] > old["revision"]
                    assert GRADES.index(new["severity"]) >= GRADES.index(old["severity"])
                    if new["open"] and not old["open"] and new["severity"] != "notice":
                        assert new["state"] == "unacknowledged"
                before = now
        with Shift(Path(folder), now_s=shift.scene.now_s) as again:
            assert again.ids("/incidents") == list(before)
