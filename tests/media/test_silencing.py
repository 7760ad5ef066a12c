"""A mannequin lies in a simulated room. Tracks come from the simulator's truth."""

from itertools import count

import av
import cv2
import numpy as np
import pytest

from floorwatch_alerts.service import Alerts
from floorwatch_common.errors import UserError
from floorwatch_common.runner import Runner
from floorwatch_common.site import Site
from floorwatch_common.v1.incident_pb2 import Incident, Silence
from floorwatch_common.v1.media_pb2 import Recognised
from floorwatch_common.v1.track_pb2 import BEHAVIOUR_DOWN, BEHAVIOUR_FALL, Evidence, Tracks
from floorwatch_fusion.service import Fusion
from floorwatch_ingest.encoder import Encoder
from floorwatch_media.footage import Footage
from floorwatch_media.recogniser import Recogniser
from floorwatch_media.sieve import Objects, Sieve
from floorwatch_simulator import Scene

STEP_S = 0.25
SPOT, MANNEQUIN = (1.5, 0), 1


class Shop:
    def __init__(self, seed=3):
        self.scene = Scene(seed=seed)
        self.camera = self.scene.camera(size_wh=(320, 240))
        self.silences, self.incidents, self.now_s = [], {}, 0.0
        self._footage, self._objects, self._encoder = Footage(Site), Objects(), Encoder()
        self._recogniser = Recogniser(self._footage, lambda: self.silences)
        self._down_s, self._steps = {}, count()
        self._start()

    def with_mannequin(self):
        self.scene.person(at=SPOT, posture="lying")
        return self

    def runs(self, until_s, light=lambda picture: picture, track_of=lambda id: id, falls=True):
        while self.now_s < until_s:
            self.now_s = next(self._steps) * STEP_S
            picture = light(self.scene.picture(self.camera, self.now_s))
            frame = self._encoder.encode(av.VideoFrame.from_ndarray(picture, "bgr24"))
            frame.camera_id, frame.time_s = "shop", self.now_s
            self._runner.deliver(frame)
            self._runner.deliver(self._tracks(track_of, falls))
        return self

    def silences_the_alarm(self):
        (incident,) = self.incidents.values()
        look, recognised = self._recogniser.learn(incident)
        self._objects.add(recognised)
        self.silences.append(Silence(id="1", camera_id="shop", xyxy=incident.xyxy, look=look))
        self.incidents.clear()
        self._start()
        return self

    def alarmed_tracks(self):
        return [incident.track_id for incident in self.incidents.values()]

    def _start(self):
        alerts = Sieve(Alerts(Site()), self._objects)
        self._runner = Runner([self._footage, self._recogniser, Fusion(), alerts], self._hear)

    def _hear(self, message):
        if isinstance(message, Recognised):
            self._objects.add(message)
        elif isinstance(message, Incident):
            self.incidents[message.id] = message

    def _tracks(self, track_of, falls):
        tracks = Tracks(camera_id="shop", time_s=self.now_s)
        for truth in self.scene.truth(self.camera, self.now_s):
            if (track := track_of(truth.person_id)) is None:
                continue
            tracks.MergeFrom(Tracks(ids=[track], born_s=[0], xyxy=truth.xyxy, scores=[1]))
            if truth.posture == "lying":
                since_s = self._down_s.setdefault(track, self.now_s)
                has_fallen = falls and any(
                    (e.person_id, e.action) == (truth.person_id, "falls") for e in self.scene.events
                )
                for each in [BEHAVIOUR_DOWN, BEHAVIOUR_FALL][: 1 + has_fallen]:
                    tracks.evidence.append(
                        Evidence(behaviour=each, track_id=track, since_s=since_s)
                    )
        return tracks


def dimmed(picture):
    return (picture * 0.55).astype(np.uint8)


def infrared(picture):
    return cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)


def test_it_stays_silent_through_changes_of_light_and_of_track_until_that_is_undone():
    shop = Shop().with_mannequin().runs(11).silences_the_alarm()
    shop.runs(20, dimmed).runs(30, infrared).runs(42, track_of=lambda id: 7)
    assert shop.alarmed_tracks() == []
    shop.silences.clear()
    assert shop.runs(49, track_of=lambda id: 7).alarmed_tracks() == [7]


def test_someone_who_stands_in_front_of_it_raises_nothing():
    shop = Shop().with_mannequin()
    shop.scene.person(at=(-1, -1), enters_s=12).walks(to=(1.5, -0.7)).waits(15)
    assert shop.runs(11).silences_the_alarm().runs(28).alarmed_tracks() == []


@pytest.mark.parametrize("falls", [True, False], ids=["fall seen", "fall missed"])
def test_someone_who_falls_on_that_spot_raises_an_alarm(falls):
    shop = Shop().with_mannequin()
    shop.scene.person(at=(-1, 0), enters_s=12).walks(to=(0.8, -0.1)).falls()
    shop.runs(11).silences_the_alarm().runs(16 if falls else 26, falls=falls)
    assert 2 in shop.alarmed_tracks()


@pytest.mark.parametrize("falls", [True, False], ids=["fall seen", "fall missed"])
def test_so_does_someone_whom_the_tracker_takes_for_the_object(falls):
    shop = Shop().with_mannequin()
    shop.scene.person(at=(-1, 0), enters_s=12).walks(to=(0.8, -0.1)).falls()
    shop.runs(11).silences_the_alarm().runs(14.5, track_of={1: MANNEQUIN}.get)
    shop.runs(16 if falls else 24, track_of={2: MANNEQUIN}.get, falls=falls)
    assert shop.alarmed_tracks() == [MANNEQUIN]


@pytest.mark.parametrize("seed", range(3))
def test_so_does_someone_who_is_found_lying_in_its_place(seed):
    shop = Shop(seed)
    shop.scene.person(at=SPOT, posture="lying").waits_until(12).leaves()
    shop.scene.person(at=SPOT, posture="lying", enters_s=12.5)
    assert shop.runs(11).silences_the_alarm().runs(23.5).alarmed_tracks() == [2]


def test_someone_who_walked_in_cannot_be_silenced_even_under_a_new_track():
    shop = Shop()
    shop.scene.person(at=(-1, 0)).walks(to=(0.8, 0)).falls()
    shop.runs(4, falls=False).runs(15, track_of=lambda id: 7, falls=False)
    with pytest.raises(UserError, match="seen to move"):
        shop.silences_the_alarm()


def test_someone_found_lying_who_stirs_cannot_be_silenced():
    shop = Shop()
    shop.scene.person(at=SPOT, posture="lying").stirs(20)
    with pytest.raises(UserError, match="just moved"):
        shop.runs(12).silences_the_alarm()
