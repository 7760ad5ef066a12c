from itertools import count

from floorwatch_common.bus import Inbox
from floorwatch_common.runner import Runner, Service
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_common.v1.track_pb2 import People, Tracks


class Follows(Service):
    consumes = (Frame,)
    now_s = 0

    def tick(self, now_s):
        self.now_s = now_s
        return []

    def handle(self, frame):
        return [Tracks(time_s=self.now_s)]


class Fuses(Service):
    consumes = (Tracks,)

    def handle(self, tracks):
        return [People(time_s=tracks.time_s)]


class Timer(Service):
    def tick(self, now_s):
        return [Tracks(time_s=now_s)] if now_s == 2 else []


def test_replies_reach_the_next_service_before_deliver_returns():
    published = []
    Runner([Fuses(), Follows()], published.append).deliver(Frame())
    assert published == [Tracks(), People()]


def test_live_each_message_comes_after_a_fresh_tick_and_none_is_left_behind():
    inbox, published = Inbox("reader"), []
    inbox.put(Frame(key=True))
    inbox.put(Frame())
    inbox.close()
    Runner([Follows()], published.append).serve(inbox, count(1).__next__)
    assert published == [Tracks(time_s=1), Tracks(time_s=2)]


def test_timers_fire_while_a_camera_sends_nothing():
    inbox, published = Inbox("reader"), []

    def publish(message):
        published.append(message)
        inbox.close()

    Runner([Timer(), Fuses()], publish).serve(inbox, count(1).__next__)
    assert published == [Tracks(time_s=2), People(time_s=2)]
