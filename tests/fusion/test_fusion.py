import pickle

from floorwatch_common.v1.track_pb2 import BEHAVIOUR_FALL, Evidence, Pose, Tracks
from floorwatch_fusion.service import Fusion


def tracks(camera, time_s, ids, born_s=0.0, **more):
    boxes = [edge for row in range(len(ids)) for edge in (row / 4, 0, row / 4 + 0.25, 1)]
    columns = {"born_s": [born_s] * len(ids), "xyxy": boxes, "scores": [0.5] * len(ids)}
    return Tracks(camera_id=camera, time_s=time_s, ids=ids, **columns, **more)


def numbers(fusion, message):
    (people,) = fusion.handle(message)
    return [person.id for person in people.people]


def test_each_person_gets_their_own_box_pose_and_evidence():
    fall = Evidence(behaviour=BEHAVIOUR_FALL, track_id=9, because="dropped")
    pose = Pose(track_id=9, xyv=[0.5] * 51)
    (people,) = Fusion().handle(tracks("hall", 3, [7, 9], evidence=[fall], poses=[pose]))
    walker, faller = people.people
    assert (list(walker.evidence), list(walker.views[0].xyv)) == ([], [])
    assert (list(faller.evidence), faller.views[0].xyv) == ([fall], pose.xyv)
    assert (faller.views[0].track_id, faller.views[0].xyxy) == (9, [0.25, 0, 0.5, 1])


def test_an_empty_room_still_says_how_far_the_camera_has_got():
    (people,) = Fusion().handle(tracks("hall", 3, []))
    assert (people.camera_id, people.time_s, len(people.people)) == ("hall", 3, 0)


def test_people_are_numbered_from_one_across_cameras():
    fusion = Fusion()
    assert numbers(fusion, tracks("hall", 0, [1, 2])) == [1, 2]
    assert numbers(fusion, tracks("yard", 0, [1])) == [3]
    assert numbers(fusion, tracks("hall", 1, [2])) == [2]


def test_someone_briefly_hidden_keeps_their_number():
    fusion = Fusion()
    seen = [numbers(fusion, tracks("hall", t, ids)) for t, ids in [(0, [5]), (9, []), (10, [5])]]
    assert seen == [[1], [], [1]]


def test_a_restarted_tracker_reusing_an_id_gives_a_new_person():
    fusion = Fusion()
    numbers(fusion, tracks("hall", 0, [1]))
    assert numbers(fusion, tracks("hall", 5, [1], born_s=5)) == [2]


def test_passers_by_do_not_pile_up():
    fusion, sizes = Fusion(), []
    for step in range(20_000):
        fusion.handle(tracks("hall", step, [1, step + 2]))
        if step in (1000, 19_999):
            sizes.append(len(pickle.dumps(fusion)))
    assert sizes[1] < 1.1 * sizes[0]
    assert numbers(fusion, tracks("hall", 20_000, [1])) == [1]
