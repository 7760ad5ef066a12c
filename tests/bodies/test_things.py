import numpy as np
import pytest

from floorwatch_common.errors import UserError
from floorwatch_simulator import Scene


def test_a_phone_stays_at_the_ear_of_someone_who_walks():
    scene = Scene()
    scene.person(has=["phone_at_ear"]).walks(2)
    camera = scene.camera()
    for time_s in (0.5, 1, 1.5):
        ear, wrist = scene.truth(camera, time_s)[0].joints_m[[4, 10]]
        assert np.linalg.norm(ear - wrist) < 0.25


def test_a_thing_that_nobody_has_is_refused_with_the_choices():
    with pytest.raises(UserError, match=r"piano.*mask.*pole"):
        Scene().person(has=["piano"])


@pytest.mark.parametrize("riding", [False, True])
def test_only_on_a_ride_does_an_empty_room_change(riding):
    scene = Scene()
    scene.riding = riding
    camera = scene.camera(at=(0, -3, 2), looks_at=(0, 0, 1.3))
    first, second = (scene.picture(camera, time_s).astype(int) for time_s in (0, 0.3))
    assert ((abs(first - second) > 30).mean() > 0.03) == riding
