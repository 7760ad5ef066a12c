"""Serves the console's files. They hold nothing of the site, so they need no login."""

from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse

FILES = {path.name: path for path in Path(__file__).with_name("static").iterdir()}
MEDIA_TYPES = {  # The system's own table is often wrong on Windows.
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def routes(tile_url: Callable[[], str | None]) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.get("/")
    def page() -> FileResponse:
        return file("index.html")

    @router.get("/console/{name}")
    def file(name: str) -> FileResponse:
        if not (path := FILES.get(name)):
            raise HTTPException(404, "The console has no file of that name.")
        headers = {
            "Cache-Control": "no-cache",
            "Content-Security-Policy": _policy(tile_url()),
            "Referrer-Policy": "strict-origin",
            "X-Content-Type-Options": "nosniff",
        }
        return FileResponse(path, media_type=MEDIA_TYPES[path.suffix], headers=headers)

    return router


def _policy(tile_url: str | None) -> str:
    """The browser may load nothing from elsewhere but the site's tiles, nor parse text as HTML."""
    tiles = urlsplit(tile_url or "")
    return "; ".join(
        [
            "default-src 'self'",
            f"img-src 'self' {tiles.scheme}://{tiles.netloc}" if tile_url else "img-src 'self'",
            "media-src 'self' blob:",
            "base-uri 'none'",
            "form-action 'none'",
            "frame-ancestors 'none'",
            "require-trusted-types-for 'script'",
        ]
    )
