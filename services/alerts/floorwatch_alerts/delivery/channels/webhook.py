"""Standard Webhooks: JSON by POST, signed with a shared key."""

import hmac
from base64 import b64decode, b64encode
from http import HTTPStatus

import requests

from floorwatch_alerts.delivery.causes import Gone, Undelivered, answered
from floorwatch_alerts.delivery.channels import TIMEOUT_S, Channel, has_host
from floorwatch_alerts.delivery.channels.web import only_through
from floorwatch_alerts.delivery.message import Message
from floorwatch_common.addresses import split_credentials, with_credentials
from floorwatch_common.errors import UserError
from floorwatch_common.recipients import Recipient
from floorwatch_common.settings import resolved

MIN_KEY_BYTES = 24  # As the standard asks.


class Sender(Channel):
    def __init__(self, recipient: Recipient) -> None:
        super().__init__(recipient)
        self._url = with_credentials(*split_credentials(self.address))
        if not has_host(self._url, "http", "https"):
            raise UserError("a webhook's address should look like https://host/path")
        self._key = _key(resolved(recipient.secret or "").strip())

    def send(self, message: Message) -> None:
        body, message_id, timestamp = message.json, message.delivery.id, str(int(message.now_s))
        signature = hmac.digest(self._key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
        headers = {
            "Content-Type": "application/json",
            "User-Agent": "floorwatch",
            "webhook-id": message_id,
            "webhook-timestamp": timestamp,
            "webhook-signature": f"v1,{b64encode(signature).decode()}",
        }
        with (
            only_through(self.proxies),
            requests.post(
                self._url, body, headers=headers, timeout=TIMEOUT_S, stream=True
            ) as reply,
        ):
            status = reply.status_code  # The rest of the answer is never read.
        if status == HTTPStatus.GONE:
            raise Gone(f"{answered(status)}, which ends delivery; a test message starts it again")
        if status // 100 != 2:
            raise Undelivered(answered(status))


def _key(secret: str) -> bytes:
    encoded = secret.removeprefix("whsec_").rstrip("=")
    try:
        key = b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    except ValueError:
        key = b""
    if len(key) < MIN_KEY_BYTES:
        wanted = f"whsec_ and then {MIN_KEY_BYTES} or more bytes in base64"
        raise UserError(f"the secret should be {wanted}, as from `openssl rand -base64 32`")
    return key
