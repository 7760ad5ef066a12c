import threading

from hypothesis import given
from hypothesis import strategies as st
from prometheus_client import REGISTRY

from floorwatch_common.bus import MAX_FRAMES, MAX_LAG_S, MAX_OTHERS, Bus, Inbox
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_common.v1.site_pb2 import SiteDocument
from floorwatch_common.v1.track_pb2 import Tracks


def frames(count, key_every, camera_id="hall", fps=10):
    return [
        Frame(camera_id=camera_id, time_s=n / fps, key=n % key_every == 0) for n in range(count)
    ]


def filled(messages, reader="reader", **options):
    inbox = Inbox(reader, **options)
    for message in messages:
        inbox.put(message)
    return inbox


def read_all(inbox):
    return list(iter(lambda: inbox.get(0), None))


def test_a_subscriber_gets_its_kinds_from_its_camera():
    bus, hall, everywhere = Bus(), Inbox("hall"), Inbox("everywhere")
    bus.subscribe(hall, [Tracks, SiteDocument], camera_id="hall")
    bus.subscribe(everywhere, [Tracks])
    in_hall, in_yard, site = Tracks(camera_id="hall"), Tracks(camera_id="yard"), SiteDocument()
    for message in (in_hall, in_yard, site, Frame(camera_id="hall")):
        bus.publish(message)
    assert read_all(hall) == [in_hall, site]
    assert read_all(everywhere) == [in_hall, in_yard]


def test_a_reader_a_little_behind_loses_nothing():
    sent = frames(40, key_every=10)
    assert read_all(filled(sent)) == sent


def test_a_reader_far_behind_resumes_at_a_recent_key_frame_and_it_is_counted(caplog):
    sent = frames(600, key_every=20)
    got = read_all(filled(sent, reader="slow"))
    assert got[0].key
    assert got == sent[-len(got) :]
    assert sent[-1].time_s - got[0].time_s <= MAX_LAG_S + 2
    labels = {"reader": "slow", "camera": "hall"}
    assert REGISTRY.get_sample_value("floorwatch_dropped_frames_total", labels) == 600 - len(got)
    assert "slow is overloaded" in caplog.text


def test_with_key_frames_minutes_apart_lag_is_better_than_blindness():
    sent = frames(300, key_every=3000)
    assert read_all(filled(sent)) == sent


def test_a_full_queue_with_no_key_frame_skips_to_the_next_one():
    sent = frames(2 * MAX_FRAMES + 5, key_every=2 * MAX_FRAMES)
    assert read_all(filled(sent)) == sent[-5:]


def test_one_cameras_backlog_takes_nothing_else_with_it():
    others = [*frames(3, 10, "yard"), Tracks(camera_id="hall"), Frame(camera_id="hall", end=True)]
    assert read_all(filled(others + frames(600, key_every=20)))[:5] == others


@given(st.lists(st.tuples(st.booleans(), st.booleans()), max_size=200))
def test_whatever_is_read_can_be_decoded(steps):
    inbox, got = Inbox("reader"), []
    for second, (key, reads) in enumerate(steps):
        inbox.put(Frame(time_s=second, key=key or second == 0))
        got += [inbox.get(0)] if reads else []
    got += read_all(inbox)
    times_s = {frame.time_s for frame in got}
    assert all(frame.key or frame.time_s - 1 in times_s for frame in got)


def test_evidence_waits_for_room_and_is_never_dropped():
    sent = [Tracks(time_s=n) for n in range(MAX_OTHERS + 1)]
    inbox = filled(sent[:-1])
    publisher = threading.Thread(target=inbox.put, args=[sent[-1]])
    publisher.start()
    publisher.join(0.1)
    assert publisher.is_alive()
    assert [inbox.get(10) for _ in sent] == sent


def test_a_lossy_reader_holds_nobody_up():
    sent = [Tracks(time_s=n) for n in range(MAX_OTHERS + 5)]
    assert read_all(filled(sent, lossy=True)) == sent[:MAX_OTHERS]


def test_stopping_in_a_hurry_keeps_the_evidence():
    inbox = filled([*frames(5, 5), Tracks(time_s=1)])
    inbox.close(keep_frames=False)
    inbox.put(Tracks(time_s=2))
    assert not inbox.finished
    assert read_all(inbox) == [Tracks(time_s=1)]
    assert inbox.finished
