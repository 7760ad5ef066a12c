"""`floorwatch serve` with an environment that is wrong, or servers that are not there."""

import os
import signal

import pytest

from tests.cli.commands import floorwatch
from tests.cluster.cluster import Replica
from tests.cluster.servers import until
from tests.rtsp import HOST, free_port


@pytest.mark.parametrize(
    ("service", "given", "cause"),
    [
        ("detector", {}, "FLOORWATCH_KAFKA_URL: it is not set"),
        ("tracker", {"KAFKA_URL": "kafka://a"}, "needs FLOORWATCH_REDIS_URL"),
        ("detector", {"KAFKA_URL": "kafka://a", "PORT": "http"}, "FLOORWATCH_PORT: input should"),
        ("fusion", {"KAFKA_URL": "u:hunter2@a:9092", "REDIS_URL": "x"}, "like kafka://HOST:9092"),
    ],
)
def test_a_wrong_environment_is_named_in_one_line(monkeypatch, service, given, cause):
    for name, value in given.items():
        monkeypatch.setenv(f"FLOORWATCH_{name}", value)
    result = floorwatch("serve", service)
    [line] = result.stderr.splitlines()
    assert result.returncode == 1
    assert cause in line
    assert "hunter2" not in line


def test_with_no_kafka_it_says_why_stays_alive_and_stops_when_told(tmp_path):
    given = {
        "FLOORWATCH_KAFKA_URL": f"kafka://user:hunter2@{HOST}:{free_port()}",
        "FLOORWATCH_REDIS_URL": f"redis://{HOST}:{free_port()}",
        "FLOORWATCH_METRICS_PORT": str(free_port()),
    }
    replica = Replica("fusion", os.environ | given, tmp_path / "log")
    try:
        until(lambda: replica.is_ready() or "waiting for Kafka" in replica.log)
        assert "Connection refused" in replica.log
        assert "hunter2" not in replica.log
        assert [replica.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 503]
        assert replica.metric("floorwatch_link_up", 'link="kafka"') == 0
        assert replica.stop() == 0
    finally:
        replica.stop(signal.SIGKILL)
