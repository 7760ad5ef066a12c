"""Serves the console beside the API."""

from collections.abc import Iterator
from contextlib import contextmanager

from floorwatch_alerts.desk import Desk
from floorwatch_console.pages import routes


@contextmanager
def attach(desk: Desk) -> Iterator[None]:
    desk.app.include_router(routes(lambda: desk.site.map.tile_url))
    yield
