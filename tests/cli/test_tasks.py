import queue

from floorwatch.tasks import Stage
from floorwatch_common.bus import Inbox
from floorwatch_common.runner import Service
from floorwatch_common.v1.track_pb2 import People, Tracks


class Brittle(Service):
    """Once it has been given a bad message, it never works again."""

    consumes = (Tracks,)
    broken = False

    def handle(self, tracks):
        self.broken |= tracks.camera_id == "bad"
        if self.broken:
            raise RuntimeError("lost its place")
        return [People(camera_id=tracks.camera_id)]


def test_a_service_that_raises_is_logged_replaced_and_shown_as_unhealthy(caplog):
    inbox, published = Inbox("fusion"), queue.Queue()
    stage = Stage(inbox, lambda: [Brittle()], published.put)
    stage.start()
    inbox.put(Tracks(camera_id="before"))
    assert published.get(timeout=30).camera_id == "before"
    assert stage.healthy

    inbox.put(Tracks(camera_id="bad"))
    inbox.put(Tracks(camera_id="after"))
    assert published.get(timeout=30).camera_id == "after"
    assert not stage.healthy
    assert "fusion failed" in caplog.text
    assert "lost its place" in caplog.text
    stage.finish()
    assert not stage.is_alive()
