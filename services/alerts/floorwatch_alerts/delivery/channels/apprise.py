"""Phones, chat and mail, through Apprise."""

import logging
import re
import sys
from contextvars import ContextVar, copy_context
from typing import Any
from weakref import WeakKeyDictionary

from apprise import Apprise, AppriseAsset, AppriseAttachment, NotifyFormat, NotifyType
from apprise.attachment.memory import AttachMemory
from apprise.plugins.base import _delivery_tracker

from floorwatch_alerts.delivery.causes import Undelivered, answered, cause_of
from floorwatch_alerts.delivery.channels import Channel
from floorwatch_alerts.delivery.channels.web import only_through
from floorwatch_alerts.delivery.message import Message
from floorwatch_alerts.delivery.record import ALARMS, Delivery
from floorwatch_common.errors import UserError
from floorwatch_common.recipients import Recipient

# Apprise's own icons are links to GitHub, which each phone would fetch at each alarm.
ASSET = AppriseAsset(
    app_id="floorwatch",
    app_desc="floorwatch",
    app_url="",
    image_url_mask="",
    image_url_logo="",
    image_path_mask=False,
    http_redirects=False,
    allow_templates=False,
)
KINDS = {"critical": NotifyType.FAILURE, "warning": NotifyType.WARNING}
# Mentions and links with hidden targets, which some chats act on even in plain text.
ACTIVE = re.compile(r"(?<!\w)@(?=\w)|@(?=everyone|here)|<(?=[@!#]|\w+:)|\](?=\()")
ZERO_WIDTH_SPACE = "\u200b"
HTTP_STATUS = re.compile(r"\berror[=: ]+([3-5]\d\d)\b")

_causes: ContextVar[list[str]] = ContextVar("causes")


class Sender(Channel):
    picture_wait_s = 1.0

    def __init__(self, recipient: Recipient) -> None:
        super().__init__(recipient)
        self._service: Any = Apprise.instantiate(self.address, ASSET)
        if self._service is None:
            fix = "for a plain URL set `channel: webhook`, or else see Apprise's list of services"
            raise UserError(f"Apprise cannot use the address; {fix}")
        _refuse_guesses(self._service, self.address)
        self.takes_pictures = self._service.attachment_support
        self._reached: WeakKeyDictionary[Delivery, set[Any]] = WeakKeyDictionary()

    def send(self, message: Message) -> None:
        copy_context().run(self._send, message)

    def _send(self, message: Message) -> None:
        delivery = message.delivery
        causes: list[str] = []
        _causes.set(causes)
        # Where one address lists several people, a retry leaves out those who have the message.
        _delivery_tracker.set(self._reached.setdefault(delivery, set()))
        is_alarm = delivery.event in ALARMS and not delivery.incident["drill"]
        kind = KINDS.get(delivery.incident["severity"]) if is_alarm else None
        with only_through(self.proxies):
            is_sent = self._service.notify(
                title=_inert(message.title),
                body=_inert(message.body),
                body_format=NotifyFormat.TEXT,
                notify_type=kind or NotifyType.INFO,
                attach=_attachment(message),
            )
        if not is_sent:
            raise Undelivered(causes[0] if causes else f"{self._service.service_name} refused it")


def _refuse_guesses(service: Any, address: str) -> None:
    """Some short addresses make Apprise choose a server, or a reader, by itself."""
    if service.service_name == "ntfy" and service.mode == "cloud":
        if not re.search(r"[/@]ntfy\.sh/|mode=cloud", address, re.IGNORECASE):
            fix = "write ntfys://HOST/TOPIC, with ntfy.sh as the host if you mean it"
            raise UserError(f"this address would post to the public server ntfy.sh; {fix}")
    elif service.service_name == "Telegram" and not service.targets:
        fix = "add a chat id: tgram://TOKEN/CHAT_ID"
        raise UserError(f"this address would reach anyone who has written to the bot; {fix}")


def _inert(text: str) -> str:
    return ACTIVE.sub(rf"\g<0>{ZERO_WIDTH_SPACE}", text)


def _attachment(message: Message) -> AppriseAttachment | None:
    if message.jpeg is None:
        return None
    name = "drill.jpg" if message.delivery.incident["drill"] else "snapshot.jpg"
    attachment = AppriseAttachment(asset=ASSET)
    attachment.add(AttachMemory(message.jpeg, name, "image/jpeg"))
    return attachment


def _take_cause(record: logging.LogRecord) -> bool:
    """Apprise tells why it failed only to its log. No line is kept: any may quote the address."""
    causes = _causes.get([])
    if record.levelno >= logging.WARNING and (status := HTTP_STATUS.search(record.getMessage())):
        causes.append(answered(int(status[1])))
    elif error := sys.exception():
        causes.append(cause_of(error))
    return False


_log = logging.getLogger("apprise")
_log.setLevel(logging.DEBUG)
_log.addFilter(_take_cause)
_log.propagate = False  # A filter does not see the lines of its children.
