"""The current site, and every earlier version.

The database owns it. What the site file or command line has changed since the last start is merged
in, so edits made in the console outlast a restart. The file's own secrets are never stored.
"""

import logging
from contextlib import suppress
from typing import Any

from sqlalchemy import Connection, Engine, func, insert, select, update

from floorwatch_alerts.database import writing
from floorwatch_alerts.problems import Conflict
from floorwatch_alerts.sites.secrets import Key, Secrets, digest, put_back, seal, secrets_of, unseal
from floorwatch_alerts.sites.trees import Json, merged
from floorwatch_alerts.tables import sites
from floorwatch_common.addresses import HIDDEN
from floorwatch_common.errors import UserError
from floorwatch_common.site import Site
from floorwatch_common.site_file import validated

OVERTAKEN = "Somebody has changed the site since; load it again."

log = logging.getLogger(__name__)


class Versions:
    site: Site
    version: int

    def __init__(self, engine: Engine, key: Key, seed: Site | None) -> None:
        """With no `seed`, the site is as it was left."""
        self._engine, self._key = engine, key
        self._seeded = _known(secrets_of(seed)) if seed else {}
        while True:
            with suppress(Conflict):  # Another replica has started at the same moment.
                return self._load(seed)

    def refresh(self) -> bool:
        """Take what another replica has saved. False if there is nothing new."""
        with self._engine.connect() as connection:
            if _newest_version(connection) <= self.version:
                return False
            row = newest(connection)
        self._typed, self._seed = self._unsealed(row.secrets), row.seed
        self.site = self._with_secrets(_settings(row.json))
        self.version = row.version
        return True

    def save(self, site: Site) -> None:
        typed = {
            path: held._replace(overrides=self._overridden(path))
            for path, held in _known(secrets_of(site)).items()
            if path in self._typed or digest(held) != digest(self._seeded.get(path))
        }
        row = {"version": self.version + 1, "json": site.model_dump_json(), "seed": self._seed}
        with writing(self._engine) as connection:
            if _newest_version(connection) > self.version:
                raise Conflict(OVERTAKEN)
            connection.execute(
                update(sites).where(sites.c.version == self.version), {"secrets": None}
            )
            connection.execute(insert(sites), row | {"secrets": seal(typed, self._key)})
        self.site, self.version, self._typed = site, self.version + 1, typed

    def _load(self, seed: Site | None) -> None:
        with self._engine.connect() as connection:
            row = newest(connection)
        stored, last_seed = (row.json, row.seed) if row else ("{}", "{}")
        self._seed = seed.model_dump_json() if seed else last_seed
        typed = self._unsealed(row.secrets if row else None)
        self._typed = {  # In the console, and not changed in the file since.
            path: held
            for path, held in typed.items()
            if digest(self._seeded.get(path)) in (None, held.overrides)
        }
        settings = merged(_settings(last_seed), _settings(self._seed), _settings(stored))
        try:
            self.site = self._with_secrets(settings)
        except UserError as error:
            raise UserError(f"the site file clashes with the console's settings: {error}") from None
        self.version = row.version if row else 0
        if (stored, last_seed, typed) != (self.site.model_dump_json(), self._seed, self._typed):
            self.save(self.site)

    def _with_secrets(self, settings: Json) -> Site:
        return validated(put_back(put_back(settings, self._typed), self._seeded))

    def _overridden(self, path: tuple[str, ...]) -> str | None:
        earlier = self._typed[path].overrides if path in self._typed else None
        return digest(self._seeded.get(path)) or earlier

    def _unsealed(self, sealed: bytes | None) -> Secrets:
        typed = unseal(sealed, self._key) if sealed else {}
        if typed is None:
            log.error("the key does not open the stored passwords; enter them again")
        return typed or {}


def newest(connection: Connection) -> Any:
    return connection.execute(select(sites).order_by(sites.c.version.desc()).limit(1)).first()


def _newest_version(connection: Connection) -> int:
    return connection.scalar(select(func.max(sites.c.version))) or 0


def _known(secrets: Secrets) -> Secrets:
    """Those that are hidden when shown, and whose values are at hand."""
    return {path: held for path, held in secrets.items() if held.shown != held.value != HIDDEN}


def _settings(stored: str) -> Json:
    """With today's defaults filled in, so that a new setting is not taken for a change."""
    return Site.model_validate_json(stored).model_dump(mode="json")
