"""Keeps one episode for a person whom several cameras see, filed under their lead view."""

from collections.abc import Iterator, Mapping
from math import dist

from floorwatch_alerts.condition import COLLAPSE, FALL, POSTURES
from floorwatch_alerts.episode import Episode
from floorwatch_common.v1.track_pb2 import Person, View

SAME_SPOT_M = 1.2  # Raise it and someone lying beside a hidden casualty is taken for them.
SAME_FALL_S = 5.0  # A fall that begins later than this after a track was lost is a new one.
SAME_PERSON_S = 600.0  # Someone found there later than this must raise an alarm of their own.
LOST_S = 2.0

TrackName = tuple[int, float]
Files = Mapping[str, dict[TrackName, Episode]]  # By camera, then track.


def name_of(view: View) -> TrackName:
    return view.track_id, view.born_s


def refile(files: Files, person: Person, now_s: float) -> None:
    """Bring the person's episode under their lead view, unless that has an incident already."""
    here, name = files[person.lead.camera_id], name_of(person.lead)
    if name in here and here[name].is_open:
        return
    for file, earlier in _candidates(files, person, now_s):
        here[name] = file.pop(earlier)
        return


def has_strayed(person: Person, episode: Episode) -> bool:
    """The track that led this episode has gone off with someone else, who is in no trouble."""
    is_led = episode.person.HasField("lead")
    return is_led and not person.HasField("lead") and not episode.follows(person)


def lies_on(person: Person, lost: Episode) -> bool:
    """Whether both are down, and the person was not seen to fall since the other was lost."""
    falls_s = [item.since_s for item in person.evidence if item.behaviour in (FALL, COLLAPSE)]
    return (
        any(item.behaviour in POSTURES for item in person.evidence)
        and lost.condition.has(*POSTURES)
        and min(view.born_s for view in person.views) - lost.missed_s <= SAME_PERSON_S
        and all(fell_s - lost.seen_s <= SAME_FALL_S for fell_s in falls_s)
    )


def _candidates(
    files: Files, person: Person, now_s: float
) -> Iterator[tuple[dict[TrackName, Episode], TrackName]]:
    """An open incident that was lost on this spot, as at a restart; then their own episode."""
    filed = [(file, name, each) for file in files.values() for name, each in file.items()]
    own = [entry for entry in filed if entry[2].follows(person)]
    if not any(episode.is_open for *_, episode in own):
        for file, name, episode in filed:
            is_lost = episode.is_open and now_s - episode.seen_s > LOST_S
            if is_lost and _at_one_spot(episode.person, person) and lies_on(person, episode):
                yield file, name
    for file, name, _ in sorted(own, key=lambda entry: not entry[2].is_open):
        yield file, name


def _at_one_spot(one: Person, other: Person) -> bool:
    a, b = one.position, other.position
    on_one_floor = bool(a.floor_id) and a.floor_id == b.floor_id
    return on_one_floor and dist((a.x_m, a.y_m), (b.x_m, b.y_m)) <= SAME_SPOT_M
