"""The topics, and which messages go on each."""

from dataclasses import dataclass

from google.protobuf.message import Message

from floorwatch_common.site import Camera
from floorwatch_common.v1.cluster_pb2 import Pulses, SealedCameras, Status
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_common.v1.health_pb2 import Signal
from floorwatch_common.v1.incident_pb2 import Silences, Snapshot
from floorwatch_common.v1.observation_pb2 import Attention, Observation
from floorwatch_common.v1.site_pb2 import SiteDocument
from floorwatch_common.v1.teaching_pb2 import Sample
from floorwatch_common.v1.track_pb2 import People, Tracks

MAX_MESSAGE_BYTES = 16 * 2**20  # A 4K key frame takes up to 4 MB, and so does a 4K JPEG.
MINUTE_S, HOUR_S, DAY_S = 60, 3600, 86_400


@dataclass(frozen=True)
class Topic:
    name: str
    keep_s: int | None  # None keeps the newest message of each key for good.
    kinds: tuple[type[Message], ...] = ()
    is_split: bool = True  # Into partitions, which replicas share.

    @property
    def config(self) -> dict[str, str]:
        """Kafka deletes whole segments, and only closed ones."""
        keeping = {"cleanup.policy": "compact", "segment.ms": 1000 * HOUR_S}
        if self.keep_s:
            keeping = {"retention.ms": 1000 * self.keep_s, "segment.ms": 200 * self.keep_s}
        config = keeping | {"max.message.bytes": MAX_MESSAGE_BYTES}
        return {name: str(value) for name, value in config.items()}


CAMERAS = Topic("floorwatch.cameras", HOUR_S)  # Empty: its partitions share cameras among ingest.
FRAMES = Topic("floorwatch.frames", 5 * MINUTE_S, (Frame,))
OBSERVATIONS = Topic("floorwatch.observations", HOUR_S, (Observation,))
ATTENTION = Topic("floorwatch.attention", 5 * MINUTE_S, (Attention,))
TRACKS = Topic("floorwatch.tracks", HOUR_S, (Tracks,))
PEOPLE = Topic("floorwatch.people", HOUR_S, (People,))
SNAPSHOTS = Topic("floorwatch.snapshots", 5 * MINUTE_S, (Snapshot,), is_split=False)
HEALTH = Topic("floorwatch.health", 5 * MINUTE_S, (Signal, Pulses), is_split=False)
SAMPLES = Topic("floorwatch.samples", 5 * MINUTE_S, (Sample,), is_split=False)
STATUS = Topic("floorwatch.status", 5 * MINUTE_S, (Status,), is_split=False)
LATEST = Topic("floorwatch.latest", None, (SiteDocument, SealedCameras, Silences), is_split=False)
EVENTS = Topic("floorwatch.events", HOUR_S, is_split=False)  # Every kind that no other topic takes.
DESK = Topic("floorwatch.desk", DAY_S, is_split=False)  # These two are among the alerts replicas.
PRESENCE = Topic("floorwatch.presence", 5 * MINUTE_S, is_split=False)
INCIDENTS = Topic("floorwatch.incidents.v1", 7 * DAY_S)

BY_CAMERA = CAMERAS, FRAMES, OBSERVATIONS, ATTENTION
BY_AREA = TRACKS, PEOPLE
UNSPLIT = SNAPSHOTS, SAMPLES, HEALTH, STATUS, LATEST, EVENTS, DESK, PRESENCE
ALL = *BY_CAMERA, *BY_AREA, *UNSPLIT, INCIDENTS

_BY_KIND = {kind: topic for topic in ALL for kind in topic.kinds}


def topic_of(kind: type[Message]) -> Topic:
    return _BY_KIND.get(kind, EVENTS)


def area_of(camera: Camera) -> str:
    """The key that brings all the views of a person to one fusion replica."""
    return f"{camera.calibration.floor}/{camera.area}" if camera.calibration else camera.id
