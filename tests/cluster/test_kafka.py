"""The bus across processes, on a real broker."""

import os
import time
from contextlib import ExitStack

import pytest
from prometheus_client import REGISTRY

from floorwatch.cluster import topics
from floorwatch.cluster.kafka import Kafka, config_of
from floorwatch.cluster.readers import Follow, Share
from floorwatch.cluster.replica import Replica
from floorwatch.cluster.settings import Settings
from floorwatch_common.errors import UserError
from floorwatch_common.site import Camera, Site
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_common.v1.observation_pb2 import Observation
from floorwatch_common.v1.track_pb2 import Tracks
from tests.cluster import servers
from tests.cluster.servers import Cable, until
from tests.rtsp import HOST

pytestmark = pytest.mark.cluster


@pytest.fixture
def kafka(kafka_url):
    with Kafka(kafka_url) as kafka:
        until(lambda: kafka.make_topics(partitions=4))
        yield kafka


@pytest.fixture
def started():
    with ExitStack() as opened:

        def start(reader):
            reader.start()
            opened.callback(reader.finish)
            return reader

        yield start


def malformed(topic):
    labels = {"topic": topic.name}
    return REGISTRY.get_sample_value("floorwatch_malformed_messages_total", labels) or 0


def test_a_4k_key_frame_fits_and_a_stale_backlog_is_skipped(kafka, started):
    heard = []
    kafka.publish(Frame(camera_id="hall", data=b"stale"))
    stale_s = time.time()
    until(lambda: time.time() > stale_s + 0.6)
    share = started(Share(kafka, "detector", topics.FRAMES, heard.append, only_s=0.5))
    until(lambda: share.partitions)
    frame = Frame(camera_id="hall", data=os.urandom(6_000_000), key=True)
    kafka.publish(frame)
    assert until(lambda: heard) == [frame]


def test_malformed_and_repeated_messages_are_skipped(kafka, started):
    heard, before = [], malformed(topics.TRACKS)
    header = {"type": Tracks.DESCRIPTOR.full_name}
    place = {"partition": kafka.partition_of("hall")}
    for value, headers in [
        (b"\xff\xff not Protobuf", header),
        (b"", None),
        (b"", {"type": b"\xff"}),
        (b"", {"type": None}),
        (b"", {"type": Frame.DESCRIPTOR.full_name}),
        (Tracks(camera_id="hall", time_s=1, ids=[1], xyxy=[0.5]).SerializeToString(), header),
        (Tracks(camera_id="hall", time_s=time.time() + 3600).SerializeToString(), header),
        (Tracks(camera_id="hall", time_s=float("nan")).SerializeToString(), header),
    ]:
        kafka.send(topics.TRACKS.name, "hall", value, print, headers=headers, **place)
    for time_s in 1, 2, 1, 2, 3:
        kafka.publish(Tracks(camera_id="hall", time_s=time_s))
    started(Share(kafka, "fusion", topics.TRACKS, heard.append))
    until(lambda: len(heard) >= 3)
    assert [each.time_s for each in heard] == [1, 2, 3]
    assert malformed(topics.TRACKS) - before == 8


def test_a_second_replica_takes_half_and_gives_it_back(kafka, started):
    heard, moves = [], []
    first = started(
        Share(kafka, "tracker", topics.OBSERVATIONS, heard.append, lambda *m: moves.append(m))
    )
    until(lambda: len(first.partitions) == 4)
    second = started(Share(kafka, "tracker", topics.OBSERVATIONS, heard.append))
    until(lambda: len(first.partitions) == len(second.partitions) == 2)
    assert set().union(*(lost for _, lost in moves)) == second.partitions
    second.finish()
    cameras = {f"camera-{number}" for number in range(12)}
    for camera_id in cameras:
        kafka.publish(Observation(camera_id=camera_id, time_s=1, aspect=1))
    until(lambda: {each.camera_id for each in heard} == cameras)


def test_a_late_starter_hears_only_the_newest_site(kafka, started):
    heard = []
    for version in 1, 2, 3:
        kafka.publish(Site(cameras=[Camera(id=f"v{version}", source="a.mp4")]).document(version))
    sent = []
    kafka.send(topics.LATEST.name, "other", b"", sent.append)
    until(lambda: sent)
    follower = started(Follow(kafka, heard.append, lambda: [(topics.LATEST, 0)]))
    assert follower.caught_up.wait(60)
    assert [each.version for each in heard] == [3]


def test_a_replica_carries_on_after_an_outage_that_outlasts_all_that_it_had_sent(monkeypatch):
    monkeypatch.setattr("floorwatch.cluster.replica.STATUS_S", 0.05)
    monkeypatch.setattr("floorwatch.cluster.kafka.AWAY_AFTER_S", 0.3)
    unsent = "floorwatch_unsent_messages_total", {"topic": topics.STATUS.name}
    with Cable(HOST, 0) as cable, servers.kafka(cable) as broker:
        settings = Settings(kafka_url=f"{broker.url}&message.timeout.ms=500", metrics_port=0)
        with Replica("console", settings) as replica:
            assert replica.connect()
            cable.cut()
            until(lambda: replica.kafka.trouble)
            before = REGISTRY.get_sample_value(*unsent) or 0
            until(lambda: (REGISTRY.get_sample_value(*unsent) or 0) > before + 8)
            cable.mend()
            until(lambda: not replica.kafka.trouble)


def test_an_address_gives_tls_a_login_and_any_other_setting():
    config = config_of("kafkas://watch:p%40ss@one:9093,two:9093?sasl.mechanism=PLAIN")
    assert config["bootstrap.servers"] == "one:9093,two:9093"
    assert config["security.protocol"] == "sasl_ssl"
    assert (config["sasl.password"], config["sasl.mechanism"]) == ("p@ss", "PLAIN")


@pytest.mark.parametrize(
    "url", ["watch:hunter2@one:9092", "http://watch:hunter2@one", "kafka://u:hunter2@one?no.such=1"]
)
def test_a_wrong_address_is_refused_without_its_password(url):
    with pytest.raises(UserError, match="Kafka address") as refusal:
        Kafka(url)
    assert "hunter2" not in str(refusal.value)
