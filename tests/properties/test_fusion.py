"""Wherever people are and whichever cameras see them, fusion loses and doubles nobody."""

from hypothesis import given, settings
from hypothesis import strategies as st

from floorwatch_common.v1.incident_pb2 import SEVERITY_WARNING
from tests.fusion.hall import Body, Hall, fallen

SPOTS = [(-2, -1), (0, 1.5), (1.8, -1.2)]
VIEWS = st.sets(st.sampled_from("abc"), min_size=1)
LAGS_S = st.fixed_dictionaries({name: st.sampled_from([0, 0.05, 0.3]) for name in "abc"})


@settings(max_examples=25)
@given(st.lists(st.tuples(VIEWS, st.booleans()), min_size=1, max_size=3), LAGS_S)
def test_each_person_has_one_identity_and_each_fall_one_alarm(people, late_s):
    def views(falls_s):
        return {
            name: [
                fallen(falls_s, at, track=track) if falls and falls_s else Body(at, track)
                for track, (at, (cameras, falls)) in enumerate(zip(SPOTS, people, strict=False), 1)
                if name in cameras
            ]
            for name in "abc"
        }

    hall = Hall().shows(3, late_s, **views(falls_s=None))
    assert len(set(hall.ids(*"abc"))) == len(people)
    hall.shows(2, late_s, **views(falls_s=hall.now_s))
    alarms = [each.severity for each in hall.incidents]
    assert alarms == [SEVERITY_WARNING for _, falls in people if falls]
