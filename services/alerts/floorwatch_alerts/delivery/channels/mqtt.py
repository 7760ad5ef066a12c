"""MQTT 5: each event as JSON, and sensors that Home Assistant finds by itself."""

import re
from collections.abc import Iterable
from queue import Empty, SimpleQueue
from urllib.parse import unquote, urlsplit

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.reasoncodes import ReasonCode

from floorwatch_alerts.delivery.causes import NO_ANSWER, Undelivered
from floorwatch_alerts.delivery.channels import TIMEOUT_S, Channel, has_host
from floorwatch_alerts.delivery.channels.home_assistant import discovery_topic, retained
from floorwatch_alerts.delivery.message import Message
from floorwatch_alerts.delivery.record import PICTURED, TEST, Form
from floorwatch_common.addresses import split_credentials
from floorwatch_common.errors import UserError
from floorwatch_common.recipients import Recipient
from floorwatch_common.site import Site

PORTS = {"mqtt": 1883, "mqtts": 8883}
PREFIX = re.compile(r"[\w.-]+(/[\w.-]+)*")
KEEP_ALIVE_S = 10  # The broker publishes the last will after half as long again.
CONNECTING = 0  # No message has this id.


class Sender(Channel):
    takes_pictures = True

    def __init__(self, recipient: Recipient) -> None:
        super().__init__(recipient)
        url, *self._login = split_credentials(self.address)
        if not has_host(url, *PORTS):
            raise UserError("an MQTT address should look like mqtt://user:password@host:1883")
        self._url = urlsplit(url)
        self._prefix = unquote(self._url.path).strip("/") or "floorwatch"
        if not PREFIX.fullmatch(self._prefix) or "#" in url or "?" in url:
            raise UserError("an MQTT topic prefix may hold only letters, digits and . _ - /")
        self._link: _Link | None = None

    def send(self, message: Message) -> None:
        link, delivery = self._connected(), message.delivery
        is_drill = delivery.incident.get("drill")
        if delivery.event != PICTURED:
            topic = "test" if delivery.event == TEST else "drills" if is_drill else "incidents"
            link.deliver(f"{self._prefix}/{topic}", message.json)
        if message.jpeg:  # Never retained: the broker would keep it past its erasure here.
            link.deliver(f"{self._prefix}/{'drills/' if is_drill else ''}snapshot", message.jpeg)

    def tend(self, site: Site, down: Iterable[Form]) -> bool:
        self._connected().show(retained(self._prefix, site, down, self.recipient.snapshot))
        return True

    def close(self) -> None:
        if self._link:
            self._link.close()
        self._link = None

    def _connected(self) -> "_Link":
        if not (self._link and self._link.is_connected()):
            self.close()
            self._link = _Link(self._prefix)
            if any(self._login):
                self._link.username_pw_set(*self._login)
            if self._url.scheme == "mqtts":
                self._link.tls_set()
            self._link.open(self._url.hostname or "", self._url.port or PORTS[self._url.scheme])
        return self._link


class _Link(Client):
    """One connection. It is never resumed, so paho resends nothing behind the outbox's back."""

    def __init__(self, prefix: str) -> None:
        version = MQTTProtocolVersion.MQTTv5
        super().__init__(CallbackAPIVersion.VERSION2, protocol=version, reconnect_on_failure=False)
        self._prefix = prefix
        self._is_online = False
        self._shown: dict[str, str] = {}
        self._answers: SimpleQueue[tuple[int, ReasonCode]] = SimpleQueue()
        self._found: SimpleQueue[MQTTMessage] = SimpleQueue()
        self.on_connect = lambda _c, _u, _flags, code, _p: self._answers.put((CONNECTING, code))
        self.on_publish = lambda _c, _u, mid, code, _p: self._answers.put((mid, code))
        self.on_message = lambda _c, _u, message: self._found.put(message)

    def open(self, host: str, port: int) -> None:
        self.will_set(f"{self._prefix}/status", "offline", qos=1, retain=True)
        self.connect(host, port, KEEP_ALIVE_S)
        self.loop_start()
        self._await_answer(CONNECTING)
        self.subscribe(discovery_topic(self._prefix, "+", "+"))  # To find those of earlier runs.
        self.subscribe(f"{self._prefix}/status")

    def deliver(self, topic: str, payload: bytes, retain: bool = False) -> None:
        self._await_answer(self.publish(topic, payload, qos=1, retain=retain).mid)

    def show(self, topics: dict[str, str]) -> None:
        """Make these the retained topics, and erase those of cameras that have gone."""
        while not self._found.empty():
            if (found := self._found.get()).topic == f"{self._prefix}/status":
                if found.payload == b"offline" and not found.retain:
                    self._is_online = False  # The late will of the replica that led before.
            elif found.retain:
                self._shown.setdefault(found.topic, "?")
        for topic, payload in (dict.fromkeys(self._shown.keys() - topics, "") | topics).items():
            if self._shown.get(topic) != payload:
                self.publish(topic, payload, qos=1, retain=True)
        self._shown = topics
        if not self._is_online:  # Only now are the states true. A broker that forbids it says so.
            self.deliver(f"{self._prefix}/status", b"online", retain=True)
            self._is_online = True

    def close(self) -> None:
        self.disconnect(ReasonCode(PacketTypes.DISCONNECT, "Disconnect with will message"))
        self.loop_stop()

    def _await_answer(self, awaited: int) -> None:
        try:
            while (answer := self._answers.get(timeout=TIMEOUT_S))[0] != awaited:
                pass
        except Empty:
            self.close()
            raise Undelivered(NO_ANSWER) from None
        if answer[1].is_failure:
            raise Undelivered(f"the broker answered: {str(answer[1]).lower()}")

    def _get_proxy(self) -> None:
        """paho would take one from the environment."""
