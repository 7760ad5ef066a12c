"""An area as bytes, so that a replacement gives people the numbers that they had."""

import numpy as np

from floorwatch_common.v1.fusion_pb2 import KeptArea, KeptPerson
from floorwatch_fusion import motion
from floorwatch_fusion.area import Area
from floorwatch_fusion.figures import Figure, Identity, Witness

UNSURE = (0.25, 0, 0, 0.25)  # A covariance, in square metres.


def kept(area: Area, next_person_id: int) -> bytes:
    message = KeptArea(next_person_id=next_person_id, offsets_s=area.alignment.offsets_s)
    for figure in area.crowd.figures:
        person = message.people.add(id=figure.identity.id, time_s=figure.time_s, down=figure.down)
        person.motion.extend(figure.motion.tolist())
        person.looks = figure.identity.looks
        for camera_id, outfit in figure.identity.outfits.items():
            person.outfits[camera_id] = (255 * outfit).round().astype(np.uint8).tobytes()
        for view in figure.views.values():
            track = person.tracks.add(camera_id=view.camera_id, lead=view is figure.lead)
            (track.track_id, track.born_s), track.joined_s = view.name, view.joined_s
            track.outdated_s = view.outdated_s
    return message.SerializeToString()


def restore(area: Area, data: bytes) -> int:
    """Fills an empty area. Gives the number that the next new person would have had."""
    message = KeptArea.FromString(data)
    area.alignment.resume(message.offsets_s)
    for person in message.people:
        area.crowd.figures.put(_figure(area, person), *person.motion[:2])
    return message.next_person_id


def _figure(area: Area, person: KeptPerson) -> Figure:
    place = (*person.motion[:2], *UNSURE)
    spread = motion.started(place)[1]
    identity = Identity(person.id, looks=person.looks)
    for camera_id, row in person.outfits.items():
        identity.outfits[camera_id] = np.frombuffer(row, np.uint8) / np.float32(255)
    figure = Figure(identity, person.time_s, np.array(person.motion), spread, sightings=2)
    figure.down, figure.seen_down_s = person.down, person.time_s
    figure.fell = person.down
    for track in person.tracks:
        if track.camera_id in area.cameras:
            name = track.track_id, track.born_s
            witness = area.witnesses[track.camera_id][name] = Witness(track.camera_id, name)
            witness.time_s, witness.place = person.time_s, place
            witness.down, witness.outdated_s = person.down, track.outdated_s
            figure.admit(witness, track.joined_s)
            figure.lead = witness if track.lead else figure.lead
    return figure
