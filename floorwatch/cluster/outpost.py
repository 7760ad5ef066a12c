"""The control room as a media replica knows it: by what Kafka tells, and from the database."""

import secrets
import time
from contextlib import ExitStack, closing

from google.protobuf.message import Message

from floorwatch.cluster.replica import Replica
from floorwatch_alerts import postgresql
from floorwatch_alerts.audit import Audit
from floorwatch_alerts.replicas.desk import COOKIE
from floorwatch_alerts.replicas.logins import RememberedAccounts
from floorwatch_alerts.room import Room
from floorwatch_alerts.search import Search
from floorwatch_alerts.store import Store
from floorwatch_alerts.writer import Writer
from floorwatch_common.site import Site
from floorwatch_common.v1.incident_pb2 import Change, Incident, Silence, Silences, Snapshot
from floorwatch_common.v1.site_pb2 import SiteDocument

REMEMBER_INCIDENTS = 10_000  # Their clips can be played while the database is away.
RECORDED_FOR_S = 60.0  # After an incident has ended, at the most.


class Outpost(Room):
    """It checks logins and adds to the audit log itself. All else that it does goes to alerts."""

    accounts: RememberedAccounts

    def __init__(self, replica: Replica, opened: ExitStack) -> None:
        super().__init__(time.time)
        self._replica, settings = replica, replica.settings
        self.owner_token = settings.token or secrets.token_hex(32)
        self.cookie_name, self.public_url = COOKIE, settings.exposure.origin or ""
        self.engine = opened.enter_context(postgresql.migrated(settings.database_url))
        self.writer = opened.enter_context(closing(Writer(self.engine)))
        self.accounts = RememberedAccounts(self.engine, self.clock)
        self.audit, self._store = Audit(self.engine, self.writer), Store(self.engine)
        self._heard = {each.id: each for each in self._store.find(Search(open=True))}
        self._silences: list[Silence] = []

    @property
    def site(self) -> Site:
        return self._replica.site

    def hear(self, message: Message) -> None:
        if isinstance(message, Silences):
            self._silences = list(message.items)
        elif isinstance(message, SiteDocument) or (
            isinstance(message, Change) and self._remember(message.incident)
        ):
            self._tell(message)

    def recall(self, incident: Incident, event: str) -> None:
        """Tell of it again, since its pictures may have come here only now."""
        self._tell(Change(event=event, incident=incident, time_s=self.clock()))

    def publish(self, message: Message) -> None:
        self._replica.kafka.publish(message)

    def open_incidents(self) -> list[Incident]:
        return [each for each in self._heard.copy().values() if not each.HasField("end_s")]

    def incident(self, incident_id: str) -> Incident | None:
        return self._heard.get(incident_id) or self._store.incident(incident_id)

    def may_be_recorded(self, incident_id: str) -> bool:
        if not (incident := self._heard.get(incident_id)):
            return False
        return not incident.HasField("end_s") or self.clock() - incident.end_s < RECORDED_FOR_S

    def snapshot(self, incident_id: str) -> bytes | None:
        incident, jpeg = self.incident(incident_id), self._store.snapshot(incident_id)
        return self.snapshot_filter(incident.camera_id, jpeg) if incident and jpeg else None

    def erase_snapshot(self, incident_id: str) -> None:
        self.publish(Snapshot(incident_id=incident_id))

    def silences(self) -> list[Silence]:
        return self._silences

    def _remember(self, incident: Incident) -> bool:
        if (known := self._heard.get(incident.id)) and known.revision > incident.revision:
            return False
        self._heard[incident.id] = incident
        if len(self._heard) > REMEMBER_INCIDENTS:
            del self._heard[next(iter(self._heard))]
        return True
