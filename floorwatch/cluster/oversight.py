"""The services that need every camera of the site. They run on the alerts replica that leads."""

import threading

from google.protobuf.message import Message

from floorwatch import stages
from floorwatch.cluster import topics
from floorwatch.cluster.replica import Replica
from floorwatch.tasks import Task
from floorwatch_alerts.desk import Desk
from floorwatch_common.bus import Inbox
from floorwatch_common.runner import TICK_S, Runner
from floorwatch_common.v1.cluster_pb2 import Pulses
from floorwatch_common.v1.incident_pb2 import Resolution
from floorwatch_ingest.clock import now_s


class Oversight(Task):
    """Every replica that grades says twice a second which of its cameras have taken a step."""

    def __init__(self, replica: Replica, desk: Desk) -> None:
        super().__init__("oversight", self._work, threading.Event())
        self._desk = desk
        self._inbox: Inbox | None = None
        replica.follow(topics.HEALTH)
        replica.listen(self._hear)
        desk.subscribe(self._hear_desk)

    def _hear_desk(self, message: Message) -> None:
        if isinstance(message, Resolution):
            self._hear(message)

    def _hear(self, message: Message) -> None:
        if inbox := self._inbox:
            inbox.put(message)

    def _work(self) -> None:
        while not self.stop.wait(TICK_S):
            if self._desk.leads:
                self._inbox = Inbox("oversight", lossy=True)
                try:
                    self._lead(self._inbox)
                finally:
                    self._inbox = None

    def _lead(self, inbox: Inbox) -> None:
        desk = self._desk
        runner = Runner(stages.overseeing(desk.site, desk.open_incidents()), desk.publish)
        while desk.leads and not self.stop.is_set():
            runner.tick(now_s())
            if (message := inbox.get(TICK_S)) is not None:
                for each in message.steps if isinstance(message, Pulses) else [message]:
                    runner.deliver(each)
