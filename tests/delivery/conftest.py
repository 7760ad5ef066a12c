import os
import shutil
from contextlib import closing

import pytest

from tests.delivery.room import Room
from tests.delivery.servers import Broker, MailServer, Receiver


@pytest.fixture
def room(data_dir):
    with closing(Room(data_dir)) as room:
        yield room


@pytest.fixture
def receiver():
    with closing(Receiver()) as receiver:
        yield receiver


@pytest.fixture
def another():
    with closing(Receiver()) as receiver:
        yield receiver


@pytest.fixture
def mail():
    with closing(MailServer()) as server:
        server.start()
        yield server


@pytest.fixture
def broker(tmp_path):
    program = shutil.which("mosquitto", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if not program:
        pytest.skip("mosquitto is not installed")
    with closing(Broker(program, tmp_path)) as broker:
        yield broker
