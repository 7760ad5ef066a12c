"""`floorwatch backup`, `restore` and `database`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from floorwatch import terminal
from floorwatch.folders import data_dir
from floorwatch_common.errors import UserError

app = Typer()
database = Typer(no_args_is_help=True, help="A cluster's PostgreSQL: FLOORWATCH_DATABASE_URL.")
app.add_typer(database, name="database")


@app.command()
def backup(
    file: Annotated[Path, Argument(help="The ZIP file to make.")],
    clips: Annotated[bool, Option(help="Whether the data folder's clips go in too.")] = True,
) -> None:
    """Save the data folder in one file, also while floorwatch runs."""
    from floorwatch.backup import back_up

    back_up(data_dir(), file, clips)
    terminal.say(f"Saved {file}. It holds pictures, passwords and the token: keep it private.")


@app.command()
def restore(
    file: Annotated[Path, Argument(help="What `floorwatch backup` made.")],
    replace: Annotated[bool, Option("--replace", help="Set the present database aside.")] = False,
) -> None:
    """Fill the data folder from a backup. No floorwatch may be using that folder."""
    from floorwatch.backup import restore

    aside = restore(file, data_dir(), replace)
    terminal.say(f"Restored {data_dir()}")
    if aside:
        terminal.say(f"The database that was there is in {aside}; delete it when you are sure.")


@database.command()
def migrate() -> None:
    """Bring its tables up to date. This is safe while replicas run or start."""
    with _needs_the_extra():
        from floorwatch_alerts.postgresql import migrated

    with migrated(_variable("FLOORWATCH_DATABASE_URL")):
        terminal.say("The database is up to date.")


@database.command()
def move() -> None:
    """Copy a stopped site's data into it, before the cluster first starts. Needs FLOORWATCH_KEY."""
    with _needs_the_extra():
        from floorwatch_alerts.moving import move
        from floorwatch_alerts.replicas.shared import Shared

    shared = Shared(_variable("FLOORWATCH_DATABASE_URL"), _variable("FLOORWATCH_KEY"))
    rows = move(data_dir(), shared.database_url, shared.key)
    what = (terminal.counted(rows[f"{noun}s"], noun) for noun in ("incident", "snapshot", "user"))
    terminal.say(f"Copied the site, with {', '.join(what)}.")
    terminal.say(f"Clips stay in {data_dir() / 'clips'}: copy that folder to media's data folder.")


def _variable(name: str) -> str:
    if not (value := os.environ.get(name, "").strip()):
        raise UserError(f"{name} is not set; export it first")
    return value


@contextmanager
def _needs_the_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as missing:
        fix = "install floorwatch with the extra [cluster]"
        raise UserError(f"PostgreSQL needs {missing.name}: {fix}") from None
