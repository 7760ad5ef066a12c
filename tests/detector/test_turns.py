import math
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from floorwatch_detector.turns import Turns


def order_served(turns, **weights):
    """All these cameras ask while the one place is taken."""
    served, asking = [], threading.Barrier(len(weights) + 1)

    def ask(camera_id):
        asking.wait()
        return turns.run(camera_id, lambda: served.append(camera_id), weights[camera_id], math.inf)

    with ThreadPoolExecutor(len(weights)) as cameras:
        asked = cameras.map(ask, weights)
        turns.run("other", lambda: (asking.wait(), time.sleep(0.5)), 1, 0)
        assert all(asked)
    return served


def test_a_quiet_ward_goes_before_a_crowd_but_after_a_suspected_fall():
    turns = Turns(at_once=1)
    turns.run("crowd", lambda: time.sleep(0.2), 1, 0)
    assert order_served(turns, crowd=1, ward=1, fall=16) == ["fall", "ward", "crowd"]


def test_a_look_whose_turn_does_not_come_is_not_run_and_takes_no_place():
    turns, answers = Turns(at_once=1), []
    turns.run("a", lambda: answers.append(turns.run("b", pytest.fail, 1, 0.01)), 1, 0)
    assert answers == [False]
    assert turns.run("c", list, 1, 0)


def test_a_look_that_fails_gives_up_its_place():
    turns = Turns(at_once=1)
    with pytest.raises(ZeroDivisionError):
        turns.run("a", lambda: 1 / 0, 1, 0)
    assert turns.run("b", list, 1, 0)
