"""Cameras with no calibration: each track is one person, and its evidence is passed on whole."""

from collections import OrderedDict, defaultdict
from collections.abc import Callable

from floorwatch_common.v1.fusion_pb2 import KeptArea
from floorwatch_common.v1.track_pb2 import People, Person, Tracks, View

REMEMBER_S = 60.0  # A track that is reported again within this long keeps its person's number.


class Alone:
    def __init__(self, number: Callable[[], int]) -> None:
        self._new_number = number
        # By camera, then track, longest unseen first: the person's number and when last seen.
        self._known: dict[str, OrderedDict[tuple[int, float], tuple[int, float]]]
        self._known = defaultdict(OrderedDict)

    def people(self, tracks: Tracks) -> People:
        people = [
            Person(
                id=self._number(view, tracks.time_s),
                views=[view],
                evidence=[item for item in tracks.evidence if item.track_id == view.track_id],
            )
            for view in _views(tracks)
        ]
        self._forget(tracks.camera_id, before_s=tracks.time_s - REMEMBER_S)
        return People(camera_id=tracks.camera_id, time_s=tracks.time_s, people=people)

    def kept(self, camera_id: str, next_person_id: int) -> bytes:
        message = KeptArea(next_person_id=next_person_id)
        for (track_id, born_s), (number, seen_s) in self._known[camera_id].items():
            person = message.people.add(id=number, time_s=seen_s)
            person.tracks.add(track_id=track_id, born_s=born_s)
        return message.SerializeToString()

    def restore(self, camera_id: str, data: bytes) -> int:
        """Gives the number that the next new person would have had."""
        message = KeptArea.FromString(data)
        for person in message.people:
            for track in person.tracks:
                self._known[camera_id][track.track_id, track.born_s] = person.id, person.time_s
        return message.next_person_id

    def _number(self, view: View, now_s: float) -> int:
        known, track = self._known[view.camera_id], (view.track_id, view.born_s)
        number = known.pop(track)[0] if track in known else self._new_number()
        known[track] = number, now_s
        return number

    def _forget(self, camera_id: str, before_s: float) -> None:
        known = self._known[camera_id]
        while known and next(iter(known.values()))[1] < before_s:
            known.popitem(last=False)


def _views(tracks: Tracks) -> list[View]:
    poses = {pose.track_id: pose.xyv for pose in tracks.poses}
    return [
        View(
            camera_id=tracks.camera_id,
            track_id=track_id,
            born_s=tracks.born_s[row],
            xyxy=tracks.xyxy[4 * row : 4 * row + 4],
            score=tracks.scores[row],
            xyv=poses.get(track_id),
        )
        for row, track_id in enumerate(tracks.ids)
    ]
