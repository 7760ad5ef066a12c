import pytest

from floorwatch_common.site import Zone
from floorwatch_common.v1 import observation_pb2 as seen
from floorwatch_simulator import acts, encounters
from tests.bodies.stage import Stage

DOOR_LINE = Zone(name="Door", kind="door", polygon=[(0.5, 0), (0.505, 0), (0.505, 1), (0.5, 1)])


def test_a_fight_that_goes_on_is_one_warning():
    stage = Stage()
    encounters.fight(stage.scene)
    stage.agitated = True
    stage.violence = lambda _: 0.9
    assert stage.grades() == [("fight", "warning")]


def test_two_shoves_some_seconds_apart_stay_a_notice():
    stage = Stage()
    encounters.fight(stage.scene)
    stage.agitated = True
    stage.violence = lambda time_s: 0.9 if 1.5 < time_s < 2.7 or 5.5 < time_s < 6.7 else 0.1
    assert stage.grades() == [("fight", "notice")]


def test_however_violently_one_person_moves_it_is_no_fight():
    stage = Stage()
    encounters.shadow_boxes(stage.scene)
    stage.agitated = True
    stage.violence = lambda _: 1
    assert stage.grades() == []


def test_what_is_switched_off_asks_for_no_look():
    stage = Stage(fight=False)
    stage.agitated = True
    encounters.fight(stage.scene)
    assert stage.grades() == []
    assert set(stage.asked) <= {seen.LOOK_KIND_POSTURE, seen.LOOK_KIND_DETECT}


def test_someone_who_walks_by_is_not_looked_at_for_a_fight():
    stage = Stage()
    stage.scene.person(at=(-1.5, 0)).walks(4)
    assert stage.grades() == []
    assert seen.LOOK_KIND_SCUFFLE not in stage.asked


def test_crossing_the_door_line_three_times_with_no_mask_is_told_once_with_the_head():
    stage = Stage([DOOR_LINE], no_mask=True)
    stage.scene.person(at=(-1.5, 0)).walks(3).turns(180).walks(2).turns(180).walks(2)
    stage.bare = lambda _: 0.95
    [incident] = stage.incidents()
    assert incident["reasons"] == ["came through the door with no mask"]
    assert incident["xyxy"][3] - incident["xyxy"][1] < 0.15


@pytest.mark.parametrize(
    ("bare", "told"),
    [
        pytest.param(lambda _: 0.95, 1, id="no mask"),
        pytest.param(lambda time_s: 0.95 if 4 < time_s < 7 else 0.05, 0, id="a sip of water"),
        pytest.param(lambda _: None, 0, id="facing away"),
    ],
)
def test_on_board_the_looks_vote(bare, told):
    stage = Stage(no_mask=True)
    stage.scene.person().waits(12)
    stage.bare = bare
    assert stage.grades() == [("no_mask", "notice")] * told


@pytest.mark.parametrize(("for_s", "told"), [(6, 1), (2, 0)])
def test_a_hand_at_the_ear_is_a_phone_only_if_it_stays(for_s, told):
    stage = Stage(phone_use=True)
    stage.scene.person(facing_deg=-90).waits(1).performs(acts.SCRATCHING, for_s).waits(3)
    assert stage.grades() == [("phone_use", "notice")] * told


def test_phones_count_only_on_the_stairs_where_stairs_are_drawn():
    stairs = Zone(name="Stairs", kind="stairs", polygon=[(0.8, 0), (1, 0), (1, 1), (0.8, 1)])
    stage = Stage([stairs], phone_use=True)
    stage.scene.person(facing_deg=-90).waits(1).performs(acts.SCRATCHING, 6)
    assert stage.grades() == []


@pytest.mark.parametrize(
    ("load", "reasons"),
    [
        (
            lambda xyxy: [xyxy[0] - 0.15, 0.4, xyxy[0] + 0.2, 0.45],
            ["carrying something as long as 35% of the picture's width"],
        ),
        (lambda xyxy: [xyxy[0] - 0.1, 0.4, xyxy[0] + 0.15, 0.45], []),
        (lambda xyxy: [0.4, 0.2, 0.55, 0.8] if 0.25 < xyxy[0] < 0.6 else None, []),
    ],
    ids=["a pole", "something shorter", "a door that stays behind"],
)
def test_an_oversized_object_is_long_and_goes_along(load, reasons):
    stage = Stage(oversized_object=True)
    stage.scene.person(at=(-1, 0)).walks(3)
    stage.load = load
    assert [reason for each in stage.incidents() for reason in each["reasons"]] == reasons
