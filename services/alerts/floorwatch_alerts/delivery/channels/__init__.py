"""Ways to send. A new one is a module here with a class `Sender`, and its name in ChannelName."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from importlib import import_module
from urllib.parse import urlsplit

from floorwatch_alerts.delivery.message import Message
from floorwatch_alerts.delivery.record import Form
from floorwatch_common.errors import UserError
from floorwatch_common.recipients import Recipient
from floorwatch_common.settings import resolved
from floorwatch_common.site import Site

TIMEOUT_S = 5.0


class Channel(ABC):
    """Making one checks the settings, raising UserError, and touches no network. It is used by one
    thread, its recipient's own, so its methods may block."""

    takes_pictures = False
    picture_wait_s = 0.0  # How long an alarm may wait for its picture.

    def __init__(self, recipient: Recipient) -> None:
        self.recipient = recipient
        self.address = resolved(recipient.address).strip()
        self.proxies = _proxies(resolved(recipient.proxy).strip()) if recipient.proxy else {}

    @abstractmethod
    def send(self, message: Message) -> None:
        """Returns only once the other end has taken it."""

    def tend(self, site: Site, down: Iterable[Form]) -> bool:
        """Called after each message and every few seconds, with the recipient's open incidents.
        True if the other end is known to be there."""
        return False

    def close(self) -> None:  # noqa: B027 (few have anything to close)
        pass


def open_channel(recipient: Recipient) -> Channel:
    channel: Channel = import_module(f"{__name__}.{recipient.channel}").Sender(recipient)
    return channel


def has_host(url: str, *schemes: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in schemes and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _proxies(url: str) -> dict[str, str]:
    if not has_host(url, "http", "https"):
        raise UserError("the proxy should look like http://host:port")
    return {"http": url, "https": url}
