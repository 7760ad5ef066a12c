"""One replica of the alerts service."""

import logging
from contextlib import suppress

from floorwatch.cluster.link import Link
from floorwatch.cluster.replica import Replica
from floorwatch.cluster.wire import KafkaWire
from floorwatch_alerts.replicas.desk import ReplicaDesk, Stopped
from floorwatch_alerts.replicas.shared import Shared
from floorwatch_common.site_file import load_site
from floorwatch_ingest.clock import now_s

log = logging.getLogger(__name__)


def serve(replica: Replica) -> None:
    settings = replica.settings
    desk = ReplicaDesk(
        Shared(settings.database_url, settings.key, settings.token),
        KafkaWire(replica.kafka),
        replica.stop,
        load_site(settings.site) if settings.site else None,
        port=settings.port,
        parts=[Link(replica).attach],
        exposure=settings.exposure,
        clock=now_s,
    )
    is_serving = False
    replica.ready_when(lambda: is_serving)
    with suppress(Stopped), desk:
        is_serving = True
        if link := desk.setup_link:
            log.warning("To make the first admin, open %s", link)
        replica.stop.wait()
