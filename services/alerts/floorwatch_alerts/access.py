"""The bearer token: where it comes from, and how a client shows it."""

import os
import secrets
from pathlib import Path

from starlette.requests import HTTPConnection

VARIABLE = "FLOORWATCH_TOKEN"
SUBPROTOCOL = "bearer"  # Browsers set no headers on a WebSocket: they offer this, then the token.


def load_token(data_dir: Path) -> tuple[str, Path | None]:
    """The token, and its file unless the environment gives it. The first start makes one."""
    if token := os.environ.get(VARIABLE, "").strip():
        return token, None
    path = data_dir / "token"
    path.touch(mode=0o600)
    path.chmod(0o600)
    if not (token := path.read_text(encoding="utf-8-sig", errors="replace").strip()):
        token = secrets.token_hex(32)
        path.write_text(token)
    return token, path


def shows_token(connection: HTTPConnection, token: str) -> bool:
    scheme, _, credentials = connection.headers.get("authorization", "").partition(" ")
    shown = [credentials.strip()] if scheme.lower() == "bearer" else []
    if connection.scope["type"] == "websocket":
        shown += connection.query_params.getlist("token")
        if SUBPROTOCOL in connection.scope["subprotocols"]:
            shown += connection.scope["subprotocols"]
    return any(secrets.compare_digest(each.encode(), token.encode()) for each in shown)
