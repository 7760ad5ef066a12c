"""Makes a token from the command line, whether or not floorwatch is running."""

import time
from pathlib import Path

from floorwatch_alerts import data_folder
from floorwatch_alerts.accounts import Accounts, Role, token_id
from floorwatch_alerts.audit import SYSTEM, Entry
from floorwatch_alerts.database import writing
from floorwatch_common.errors import UserError


def create_token(folder: Path, name: str, role: Role) -> str:
    if not name.isprintable() or len(name) > 100:
        raise UserError("--name is up to 100 printable characters")
    with data_folder.using(folder), data_folder.database(folder) as engine:
        token = Accounts(engine).create_token(name.strip(), role)
        detail = ", ".join(filter(None, [token_id(token), name, role, "from the command line"]))
        with writing(engine) as connection:
            Entry(time.time(), SYSTEM, "created_token", detail=detail).save(connection)
    return token
