"""`serve console`: the one front door. It serves the pages, and passes the API on."""

import re
from collections.abc import Sequence
from itertools import count

from fastapi import FastAPI

from floorwatch.cluster.forwarding import Forwarder
from floorwatch.cluster.replica import Replica
from floorwatch.cluster.roster import FORGET_AFTER_S, Roster
from floorwatch.cluster.settings import listed
from floorwatch_alerts.guard import Guard
from floorwatch_alerts.problems import report_problems
from floorwatch_alerts.server import serving
from floorwatch_common.errors import UserError
from floorwatch_console.pages import routes

LIVE = re.compile(r"/api/v1/cameras/(.+)/(?:still|webrtc|live)")
CLIPS = re.compile(r"/api/v1/incidents/[^/]+/(?:clips|clip|summary|export|hold)")
SERVER = re.compile(r"http://(?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?/?", re.IGNORECASE)
MAX_TRIED = 3


def serve(replica: Replica) -> None:
    exposure = replica.settings.exposure
    exposure.check()
    app = FastAPI(openapi_url=None)
    app.add_middleware(Guard)
    report_problems(app)
    app.include_router(routes(lambda: replica.site.map.tile_url))
    app.router.default = Forwarder(Directory(replica).servers)
    app.router.redirect_slashes = False
    with exposure.listen_on(replica.settings.port) as listener, serving(app, listener, exposure):
        replica.ready_when(lambda: True)
        replica.stop.wait()


class Directory:
    """Media replicas that have fallen silent are still tried: it may be Kafka that is away."""

    def __init__(self, replica: Replica) -> None:
        self._alerts = listed(replica.settings.alerts_url)
        if not all(map(SERVER.fullmatch, self._alerts)):
            raise UserError("FLOORWATCH_ALERTS_URL must be like http://alerts:8080")
        self._kafka, self._roster = replica.kafka, Roster(replica)
        self._turns = count()

    def servers(self, path: str) -> tuple[str, Sequence[str]]:
        if not (live := LIVE.fullmatch(path)) and not CLIPS.fullmatch(path):
            first = next(self._turns) % len(self._alerts)
            return "alerts", self._alerts[first:] + self._alerts[:first]
        media = self._roster.present("media") or self._roster.present("media", FORGET_AFTER_S)
        if live:
            partition = self._kafka.partition_of(live[1])
            media = [status for status in media if partition in status.partitions]
        return "media", [each.url for each in media if SERVER.fullmatch(each.url)][:MAX_TRIED]
