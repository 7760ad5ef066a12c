"""Tells people and systems of incidents: phones, chat and mail, webhooks and MQTT."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from floorwatch_alerts.delivery.dispatch import Dispatch, check_addresses
from floorwatch_alerts.delivery.reach import Reach
from floorwatch_alerts.delivery.routes import routes

if TYPE_CHECKING:
    from floorwatch_alerts.desk import Desk


@contextmanager
def attach(desk: "Desk") -> Iterator[Dispatch]:
    with closing(Dispatch(desk)) as dispatch:
        desk.subscribe(dispatch.hear)
        desk.read_journal(dispatch.read)
        desk.when_leading_changes(dispatch.wake)
        desk.in_transaction(dispatch.store)
        desk.check_site(check_addresses)
        desk.report_faults(lambda: Reach.of(desk.site, dispatch.lanes.values()).faults())
        desk.app.include_router(routes(desk, dispatch))
        yield dispatch
