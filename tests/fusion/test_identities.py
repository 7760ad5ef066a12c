import pickle

import pytest

from floorwatch_common.floors import Floor
from tests.fusion.hall import SITE, Body, Hall, changed, fallen


def place(person):
    return person.position.x_m, person.position.y_m


def test_three_views_of_someone_are_one_person_in_the_right_place():
    walker = Body((-1, 1), velocity=(1, 0))
    hall = Hall().shows(2, a=walker, b=walker, c=walker)
    assert hall.ids("a", "b", "c") == [1, 1, 1]
    assert place(hall.people("c")[0]) == pytest.approx((0.9, 1), abs=0.2)


def test_someone_lying_is_placed_by_their_middle():
    [person] = Hall().shows(1, b=fallen(0, at=(1, 0))).people("b")
    assert place(person) == pytest.approx((1, 0), abs=0.25)


def test_neighbours_are_matched_each_to_their_own():
    left, right = Body((-0.35, 0), 1), Body((0.35, 0), 2)
    hall = Hall().shows(1, a=[left, right], c=[right, left])
    assert hall.ids("a", "c") == [1, 2, 2, 1]


def test_two_tracks_of_one_camera_are_never_one_person():
    hall = Hall().shows(3, a=[Body(track=1), Body(track=2)], b=Body())
    assert len(set(hall.ids("a"))) == 2


def test_a_wrong_merge_is_undone_and_each_has_their_own_number_again():
    hall = Hall().shows(1, a=Body(), b=Body((0, 3)))
    hall.shows(3, a=Body(), b=Body((0, 3), velocity=(0, -1))).shows(2, a=Body(), b=Body())
    assert hall.ids("a") == hall.ids("b")
    hall.shows(3, a=Body(), b=Body(velocity=(0, 1)))
    assert hall.ids("a", "b") == [1, 2]


def test_clothes_keep_two_people_on_one_spot_apart():
    hall = Hall().shows(2, a=Body(coat=0), b=Body((0, 3), coat=1))
    hall.shows(2.5, a=Body(coat=0), b=Body((0, 3), coat=1, velocity=(0, -1)))
    assert hall.shows(2, a=Body(coat=0), b=Body((0, 0.5), coat=1)).ids("a", "b") == [1, 2]


def test_people_whose_tracks_were_swapped_get_their_numbers_back():
    hall = Hall().shows(15, a=[Body((-1, 0), 1, coat=0), Body((1, 0), 2, coat=1)])
    assert hall.shows(3, a=[Body((-1, 0), 1, coat=1), Body((1, 0), 2, coat=0)]).ids("a") == [2, 1]


@pytest.mark.parametrize(
    ("walk_s", "coat", "settings", "is_same"),
    [
        (12, 0, {}, True),
        (12, 1, {}, False),
        (3, 0, {}, False),
        (70, 0, {}, False),
        (12, 0, {"match_clothes": False}, False),
    ],
)
def test_between_cameras_it_takes_the_same_clothes_and_time_to_walk(
    walk_s, coat, settings, is_same
):
    hall = Hall(SITE.model_copy(update=settings)).shows(3, a=Body(coat=0), far=[])
    hall.shows(walk_s, a=[], far=[]).shows(1, a=[], far=Body((16, 0), coat=coat))
    assert (hall.ids("far") == [1]) == is_same


def test_another_area_or_floor_is_never_matched():
    upstairs = SITE.camera("c").calibration.model_copy(update={"floor": "upper"})
    site = SITE.model_copy(
        update={"floors": [*SITE.floors, Floor(id="upper", width_m=9, height_m=9)]}
    )
    hall = Hall(changed(site, b={"area": "Ward"}, c={"calibration": upstairs}))
    assert hall.shows(1, a=Body(), b=Body(), c=Body()).ids("a", "b", "c") == [1, 2, 3]


def test_a_new_calibration_applies_at_once_and_numbers_are_kept():
    hall = Hall(changed(b={"calibration": None})).shows(1, a=Body(), b=Body())
    assert hall.ids("a", "b") == [1, 2]
    hall.runner.deliver(SITE.document(version=1))
    assert hall.shows(1, a=Body(), b=Body()).ids("a", "b") == [1, 1]


def test_a_camera_that_runs_late_is_matched_with_where_people_were():
    now, then = Body((0, 0), velocity=(0.8, 0)), Body((-1.6, 0), velocity=(0.8, 0))
    hall = Hall().shows(2, a=Body((-1.6, 0), velocity=(0.8, 0)))
    assert hall.shows(3, a=now, c=then, late_s={"c": 2}).ids("a", "c") == [1, 1]


def test_a_box_above_the_horizon_is_a_person_with_no_place():
    [person] = Hall().shows(1, a=Body((0, 3000), shape=(200, 200, 60))).people("a")
    assert not person.HasField("position")


def test_passers_by_do_not_pile_up():
    hall, sizes = Hall(), []
    for track in range(60):
        hall.shows(0.25, a=Body(track=track, coat=0), b=Body(track=track))
        hall.now_s += 5
        sizes.append(len(pickle.dumps(hall.fusion)))
    assert sizes[-1] < 1.1 * sizes[20]
