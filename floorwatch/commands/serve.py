"""`floorwatch serve`."""

from importlib import import_module
from typing import Annotated, Literal

from typer import Argument, Typer

from floorwatch_common.errors import UserError

Name = Literal["ingest", "detector", "tracker", "fusion", "alerts", "media", "console", "teacher"]

NEEDS = {
    "ingest": ["key"],
    "tracker": ["redis_url"],
    "fusion": ["redis_url"],
    "alerts": ["database_url", "key"],
    "media": ["database_url"],
    "console": ["alerts_url"],
}

app = Typer()


@app.command()
def serve(service: Annotated[Name, Argument(help="The service.", case_sensitive=False)]) -> None:
    """Be one replica of one service of a cluster. The environment says where its servers are."""
    import gc
    import signal

    from floorwatch.cluster.settings import Settings

    settings = Settings.from_environment()
    settings.require(*NEEDS.get(service, []))
    try:
        from floorwatch.cluster.replica import Replica

        module = import_module(f"floorwatch.cluster.{service}")
    except ModuleNotFoundError as missing:
        fix = "install floorwatch with the extra [cluster]"
        raise UserError(f"the {service} service needs {missing.name}: {fix}") from None
    gc.freeze()  # Or each full collection stops every thread, to walk the libraries.
    with Replica(service, settings) as replica:
        for number in signal.SIGINT, signal.SIGTERM:
            signal.signal(number, lambda *_: replica.stop.set())
        if replica.connect():
            module.serve(replica)
