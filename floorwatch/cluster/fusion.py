"""`serve fusion`: tracks in, people out, with each area's identities in Redis."""

from collections import defaultdict
from collections.abc import Sequence
from zlib import crc32

from google.protobuf.message import Message

from floorwatch import stages
from floorwatch.cluster import keeping, topics
from floorwatch.cluster.benches import Benches
from floorwatch.cluster.readers import Share
from floorwatch.cluster.replica import Replica
from floorwatch_common.runner import Service
from floorwatch_common.site import Camera, Site
from floorwatch_common.state import State
from floorwatch_common.v1.site_pb2 import SiteDocument
from floorwatch_common.v1.track_pb2 import Tracks

NUMBERS_AN_AREA = 1_000_000  # Times a CRC, it is still exact in JavaScript.


def serve(replica: Replica) -> None:
    state = keeping.state_of(replica)
    stages.fusing(Site(), state)  # Its imports are slow, and a first camera would wait.
    if replica.await_site():
        Areas(replica, state).start()
        replica.stop.wait()


class Areas:
    """Each area's services see a site of its cameras alone. A new site makes them anew."""

    def __init__(self, replica: Replica, state: State) -> None:
        self._replica, self._state = replica, state
        self._benches = Benches(replica, self._services, replica.kafka.publish)
        self._site = Site()
        self._cameras: dict[str, list[Camera]] = {}

    def start(self) -> None:
        share = Share(self._replica.kafka, "fusion", topics.TRACKS, self._step, self._move)
        share.tick = self._benches.tick
        self._replica.listen(self._hear)
        self._replica.take(share)

    def _hear(self, message: Message) -> None:
        if not isinstance(message, SiteDocument):
            self._benches.hear(message)

    def _step(self, tracks: Tracks) -> None:
        if (site := self._replica.site) is not self._site:
            self._arrange(site)
        self._benches.deliver(self._replica.kafka.area_of(tracks.camera_id), tracks)

    def _arrange(self, site: Site) -> None:
        before = {area: self._narrowed(area) for area in self._benches.services}
        self._site, self._cameras = site, defaultdict(list)
        for camera in site.cameras:
            self._cameras[topics.area_of(camera)].append(camera)
        self._benches.close(lambda area: self._narrowed(area) != before[area])

    def _narrowed(self, area: str) -> Site:
        return self._site.model_copy(update={"cameras": self._cameras[area]})

    def _services(self, area: str) -> Sequence[Service]:
        first_number = crc32(area.encode()) * NUMBERS_AN_AREA + 1  # No two areas give the same.
        return stages.fusing(self._narrowed(area), self._state, first_number)

    def _move(self, gained: set[int], lost: set[int]) -> None:
        self._benches.close(lambda area: self._replica.kafka.partition_of(area) in lost)
