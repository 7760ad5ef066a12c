import shutil
import subprocess
import time
from contextlib import ExitStack, contextmanager

import pytest
import redis

from floorwatch_common.errors import UserError
from floorwatch_common.redis_state import RedisState
from floorwatch_common.state import MemoryState
from tests.fusion.hall import Body, Hall, fallen
from tests.rtsp import free_port

PASSWORD = "s3cret"


def eventually(happened):
    return any(happened() or time.sleep(0.02) for _ in range(1500))


def address(port):
    return f"redis://:{PASSWORD}@127.0.0.1:{port}/0"


@contextmanager
def redis_server(port, folder):
    if not shutil.which("redis-server"):
        pytest.skip("redis-server must be on PATH")
    options = ["--bind", "127.0.0.1", "--port", str(port), "--requirepass", PASSWORD, "--save", ""]
    with subprocess.Popen(["redis-server", *options], cwd=folder, stdout=subprocess.PIPE) as server:
        try:
            assert any(b"Ready to accept" in line for line in server.stdout)
            with redis.Redis.from_url(address(port)) as client:
                yield client
        finally:
            server.kill()


@pytest.fixture(params=["memory", "redis"])
def opened(request, tmp_path):
    """Gives a state that holds all that was put in the one before."""
    with ExitStack() as servers, ExitStack() as clients:
        memory, port = MemoryState(), free_port()

        def connect():
            clients.close()
            return clients.enter_context(RedisState(address(port)))

        if request.param == "redis":
            servers.enter_context(redis_server(port, tmp_path))
        yield connect if request.param == "redis" else lambda: memory


def test_the_newest_value_is_kept_until_it_expires(opened):
    state = opened()
    state.put("kept", b"old", keep_s=60)
    state.put("kept", b"new", keep_s=60)
    state.put("brief", b"x", keep_s=0.05)
    state = opened()
    assert eventually(lambda: state.get("brief") is None)
    assert (state.get("kept"), state.get("never put")) == (b"new", None)


def test_a_replacement_keeps_the_numbers_and_the_incident(opened):
    other, casualty = Body((2, 2), track=2, coat=1), fallen(2)
    first = Hall(state=opened()).shows(2, a=[other, Body()], b=Body())
    first.shows(2, a=[other, casualty], b=casualty)
    second = Hall(state=opened(), open_incidents=first.incidents, now_s=first.now_s)
    second.shows(30, b=[casualty, Body((0, -3), track=7)], a=[casualty, other])
    casualty_id, newcomer_id, *in_a = second.ids("b", "a")
    assert (casualty_id, in_a, newcomer_id > 2) == (2, [2, 1], True)
    assert [each.id for each in second.incidents] == [first.incidents[0].id]


def test_without_redis_falls_are_still_reported_and_it_catches_up(tmp_path, caplog):
    port = free_port()
    with RedisState(address(port)) as state:
        assert Hall(state=state).shows(1, a=fallen(0)).incidents
        with redis_server(port, tmp_path) as client:
            assert eventually(client.keys)
            assert 0 < client.ttl(client.keys()[0]) <= 60
    assert "Redis cannot be used" in caplog.text
    assert PASSWORD not in caplog.text


def test_a_bad_address_is_refused_without_showing_it():
    with pytest.raises(UserError, match=r"^the Redis address must be like redis://HOST:PORT/0$"):
        RedisState(f"http://:{PASSWORD}@127.0.0.1")
