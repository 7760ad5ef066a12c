from operator import methodcaller

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from floorwatch_common.errors import UserError
from floorwatch_simulator import Scene

SHOULDERS, WRISTS, HIPS, ANKLES = [5, 6], [9, 10], [11, 12], [15, 16]
LIMBS = [(5, 7), (7, 9), (6, 8), (8, 10), (11, 13), (13, 15), (12, 14), (14, 16)]


def watched(seed=0):
    scene = Scene(seed)
    scene.camera(at=(0, -12, 8), looks_at=(0, 0, 0), fov_deg=100, size_wh=(64, 48))
    return scene


def seen(scene, time_s):
    (truth,) = scene.truth(scene.cameras[0], time_s)
    return truth


def joints(scene, start_s, end_s, step_s=0.05):
    return np.array([seen(scene, t).joints_m for t in np.arange(start_s, end_s, step_s)])


@pytest.mark.parametrize("towards_deg", range(0, 360, 45))
def test_a_fall_ends_on_the_floor_in_its_direction_within_about_a_second(towards_deg):
    scene = watched(seed=towards_deg)
    scene.person(facing_deg=30).falls(towards_deg)
    (fall,) = scene.events
    landed = seen(scene, fall.end_s)
    x, y, height_m = landed.joints_m[SHOULDERS].mean(0)
    assert 0.7 <= fall.end_s - fall.start_s <= 1.1
    assert (landed.posture, seen(scene, fall.end_s / 2).posture) == ("lying", None)
    assert height_m < 0.3
    assert np.cos(np.arctan2(y, x) - np.radians(30 + towards_deg)) > 0.95


@pytest.mark.parametrize("seed", range(6))
def test_a_faint_never_pauses_and_lying_down_does(seed):
    def drops_m(act):
        scene = watched(seed)
        act(scene.person())
        return -np.diff(joints(scene, 0.6, scene.duration_s - 0.1)[:, SHOULDERS, 2].mean(1))

    assert drops_m(lambda person: person.faints()).min() > 0
    assert np.count_nonzero(drops_m(lambda person: person.lies_down()) == 0) >= 4


def test_a_walker_arrives_and_the_foot_that_bears_them_hardly_slides():
    scene = watched()
    person = scene.person().walks(to=(3, 4))
    ankles = joints(scene, 1.5, 3.5)[:, ANKLES, :2]
    slower_mps = np.linalg.norm(np.diff(ankles, axis=0), axis=2).min(1) / 0.05
    assert person.position == pytest.approx((3, 4))
    assert np.median(slower_mps) < 0.3


def test_an_evening_on_the_sofa_has_its_postures_and_heights():
    scene = watched()
    sofa = scene.furniture("sofa", at=(2, 1), facing_deg=200)
    person = scene.person()
    for act, posture, on, hips_m in [
        (lambda: person.sits(on=sofa), "sitting", sofa, 0.53),
        (person.slumps, "slumped", sofa, 0.53),
        (lambda: person.lies_down(on=sofa), "lying", sofa, 0.53),
        (person.falls, "lying", None, 0.14),
        (person.stands_up, "standing", None, 0.9),
        (person.sits, "low", None, 0.1),
    ]:
        truth = seen(scene, act().time_s)
        assert (truth.posture, truth.on) == (posture, on)
        assert truth.joints_m[HIPS, 2].mean() == pytest.approx(hips_m, abs=0.08)


@pytest.mark.parametrize("seed", range(4))
def test_a_hand_is_higher_on_the_chest_when_clutching_than_with_folded_arms(seed):
    scene = watched(seed)
    scene.person().clutches_chest(2).folds_arms(2).waits(2)

    def from_collar_m(time_s):
        body = seen(scene, time_s).joints_m
        return np.linalg.norm(body[WRISTS] - body[SHOULDERS].mean(0), axis=1).min()

    assert from_collar_m(1.5) < 0.2 < from_collar_m(3.5) < 0.4 < from_collar_m(5.5)


def test_convulsions_are_fast_stirring_is_slow_and_stillness_is_exact():
    scene = watched()
    scene.person(posture="lying").convulses(4).stirs(4).lies_still(4)

    def strongest_hz(start_s):
        track = joints(scene, start_s, start_s + 4).reshape(80, -1)
        return (abs(np.fft.rfft(track - track.mean(0), axis=0)) ** 2).sum(1).argmax() / 4

    assert 3 <= strongest_hz(0) <= 5
    assert 0 < strongest_hz(4) < 1
    assert np.ptp(joints(scene, 8, 12, 1), axis=0).max() == 0


ACTIONS = [
    *(methodcaller(name, 1) for name in ("waits", "walks", "weaves", "staggers", "turns")),
    *(methodcaller(name, 1) for name in ("bends", "kneels", "crouches", "ties_shoe")),
    *(methodcaller(name, 1) for name in ("clutches_chest", "folds_arms", "uses_phone", "waves")),
    *(methodcaller(name) for name in ("sits", "lies_down", "stumbles", "stands_up")),
]


@given(
    seed=st.integers(0, 99),
    kind=st.sampled_from([None, "chair", "bench", "sofa", "bed"]),
    towards_deg=st.integers(-180, 180),
    down=st.sampled_from(["falls", "faints"]),
    actions=st.lists(st.sampled_from(ACTIONS), min_size=1, max_size=2),
)
def test_any_script_keeps_a_body_whole_above_the_floor_and_free_of_jumps(
    seed, kind, towards_deg, down, actions
):
    scene = watched(seed)
    person = scene.person(on=kind and scene.furniture(kind, at=(0, 0)))
    getattr(person, down)(towards_deg=towards_deg)
    for act in actions:
        act(person)
    changes_s = [time_s for event in scene.events for time_s in (event.start_s, event.end_s)]
    times_s = np.concatenate([np.linspace(0, scene.duration_s, 12), changes_s]).clip(0.001)
    before, after = (
        np.array([seen(scene, t + d).joints_m for t in times_s]) for d in (-1e-3, 1e-3)
    )
    lengths_m = np.linalg.norm(np.diff(after[:, LIMBS], axis=2), axis=3)
    assert np.ptp(lengths_m, axis=0).max() < 1e-6
    assert after[..., 2].min() > 0
    assert abs(after - before).max() < 0.04


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (lambda scene: scene.person().slumps(), "must be in a seat"),
        (lambda scene: scene.person().convulses(3), "must be lying"),
        (lambda scene: scene.person().falls().falls(), "already on the floor"),
        (lambda scene: scene.person().falls(lands="feet"), "choose from back"),
        (lambda scene: scene.person().waits(-1), "for -1 seconds"),
        (lambda scene: scene.person().walks(speed_mps=0), "speed above 0"),
        (lambda scene: scene.person(posture="flying"), "starts standing"),
        (lambda scene: scene.person().lies_down(scene.furniture("chair", (1, 0))), "on a chair"),
        (lambda scene: scene.furniture("piano", at=(0, 0)), "choose from chair"),
        (lambda scene: scene.camera(size_wh=(481, 360)), "even width"),
    ],
)
def test_an_impossible_script_is_told_why(script, cause):
    with pytest.raises(UserError, match=cause):
        script(Scene())
