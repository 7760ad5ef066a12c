"""The last moments of every camera, and who was in them. Everything that is shown starts here."""

from collections import OrderedDict, deque
from collections.abc import Callable
from itertools import takewhile
from threading import Lock
from weakref import WeakSet

from floorwatch_common.geometry import Picture
from floorwatch_common.runner import Service
from floorwatch_common.site import Site
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_common.v1.site_pb2 import SiteDocument
from floorwatch_common.v1.track_pb2 import People
from floorwatch_media.masks import Masks, Privacy, discreet, painted
from floorwatch_media.reel import KEEP_S
from floorwatch_media.replay import Replay
from floorwatch_media.transcoding import MAX_SIDE, Transcoded, Transcoding

MAX_PEOPLE = 20_000  # Whose cameras are remembered.


class Recent:
    """One camera's share. Only `replay` is unmasked."""

    def __init__(self, camera_id: str, privacy: Privacy) -> None:
        self.camera_id = camera_id
        self.replay = Replay()
        self.is_given_up = False  # Another replica has the camera now.
        self._privacy = privacy
        self._steps: deque[People] = deque()
        self._transcodings: WeakSet[Transcoding] = WeakSet()
        self._lock = Lock()

    @property
    def masks(self) -> Masks:
        return self._privacy.masks(self.camera_id)

    def see(self, step: People) -> None:
        with self._lock:
            self._steps.append(step)
            while self._steps[0].time_s < step.time_s - KEEP_S:
                self._steps.popleft()

    def steps_after(self, time_s: float) -> list[People]:
        with self._lock:
            steps = list(takewhile(lambda step: step.time_s > time_s, reversed(self._steps)))
        return [discreet(step, self.masks) for step in reversed(steps)]

    def picture(self, time_s: float) -> Picture | None:
        decoded = self.replay.at(time_s)
        return painted(decoded.bgr(MAX_SIDE), self.masks) if decoded else None

    def transcoded(self, since_s: float, masks: Masks, live: bool) -> Transcoded:
        """Readers share the work, which stops when the last lets go. Only live ones skip frames."""
        source = self.replay.since(since_s, live)
        with self._lock:
            alike = (
                each for each in self._transcodings if (each.masks, each.live) == (masks, live)
            )
            shared = next((each for each in alike if each.has(since_s)), None)
            shared = shared or Transcoding(source, since_s, masks, live)
            self._transcodings.add(shared)
        return Transcoded(shared, since_s, live)


class Footage(Service):
    """Only keeps what it is given, so it never falls behind. Other threads do the decoding."""

    consumes = (Frame, People, SiteDocument)

    def __init__(self, site: Callable[[], Site]) -> None:
        self.privacy = Privacy(site)
        self._site = site
        self._cameras: dict[str, Recent] = {}
        self._seen_s: OrderedDict[int, dict[str, float]] = OrderedDict()  # By person and camera.

    def handle(self, message: Frame | People | SiteDocument) -> tuple[()]:
        if isinstance(message, SiteDocument):
            self._forget_removed_cameras()
        elif isinstance(message, People):
            self._see(message)
        elif not message.end:
            self.of(message.camera_id).replay.add(message)
        return ()

    def of(self, camera_id: str) -> Recent:
        known = self._cameras.get(camera_id)
        return known or self._cameras.setdefault(camera_id, Recent(camera_id, self.privacy))

    def give_up(self, is_lost: Callable[[str], bool]) -> None:
        for camera_id in filter(is_lost, self._cameras.copy()):
            self._cameras.pop(camera_id).is_given_up = True

    def cameras_that_saw(self, person_id: int, since_s: float) -> list[str]:
        seen_s = self._seen_s.get(person_id, {})
        return [camera_id for camera_id, time_s in seen_s.items() if time_s >= since_s]

    def _see(self, step: People) -> None:
        self.of(step.camera_id).see(step)
        for person in step.people:
            now = {view.camera_id: step.time_s for view in person.views}
            self._seen_s[person.id] = self._seen_s.get(person.id, {}) | now
            self._seen_s.move_to_end(person.id)
        while len(self._seen_s) > MAX_PEOPLE:
            self._seen_s.popitem(last=False)

    def _forget_removed_cameras(self) -> None:
        listed = {camera.id for camera in self._site().cameras}
        for camera_id in self._cameras.copy().keys() - listed:
            self.of(camera_id).replay.clear()
        self.privacy.masks("")  # So that a camera's last masks are known once it is removed.
