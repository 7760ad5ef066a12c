"""Real servers on loopback, which keep what they are sent."""

import json
import socket
import subprocess
import time
from base64 import b64encode
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

from aiosmtpd.controller import Controller
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from standardwebhooks import Webhook

PATIENCE_S = 40
SECRET = "whsec_" + b64encode(b"a key that is for tests only....").decode()


def eventually(look):
    deadline_s = time.monotonic() + PATIENCE_S
    while not (found := look()):
        assert time.monotonic() < deadline_s, "it never happened"
        time.sleep(0.02)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Receiver:
    """An HTTP server. `answer` gives the status for each body."""

    def __init__(self, tls=None):
        self.requests, self.accepted = [], []
        self.answer = lambda body: 200
        self.headers = {}
        self.awake = Event()
        self.awake.set()
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                status = receiver.answer(self.body)
                receiver.requests.append(self)
                receiver.awake.wait()
                if status == 200:
                    receiver.accepted.append(self)
                self.send_response(status)
                for header in receiver.headers.items():
                    self.send_header(*header)
                self.end_headers()

            do_GET = do_POST

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.host = f"127.0.0.1:{self._server.server_port}"
        Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def webhook(self, name="Nurse call", **settings):
        address = f"http://{self.host}/hook"
        return {"name": name, "channel": "webhook", "address": address, "secret": SECRET} | settings

    def payloads(self):
        """Each verified by the official library."""
        return [Webhook(SECRET).verify(each.body, dict(each.headers)) for each in self.accepted]

    def types(self):
        return [payload["type"] for payload in self.payloads()]

    def close(self):
        self.awake.set()
        self._server.shutdown()
        self._server.server_close()


class MailServer:
    def __init__(self):
        self.port, self.mails, self.unknown = free_port(), [], set()
        self.max_bytes = 10**7
        self._controller = None

    def start(self):
        self._controller = Controller(self, "127.0.0.1", self.port, ready_timeout=PATIENCE_S)
        self._controller.start()

    def close(self):
        if self._controller:
            self._controller.stop()
        self._controller = None

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.unknown:
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if len(envelope.content) > self.max_bytes:
            return "552 Too large"
        mail = message_from_bytes(envelope.content, policy=policy.default)
        mail.envelope_to = envelope.rcpt_tos
        self.mails.append(mail)
        return "250 OK"

    def recipient(self, name="Nurse", to="nurse@example.org", options="", **settings):
        address = f"mailto://127.0.0.1:{self.port}?from=floorwatch@example.org&to={to}{options}"
        return {"name": name, "address": address} | settings

    def subjects(self, to="nurse@example.org"):
        return [mail["Subject"] for mail in self.mails if to in mail.envelope_to]


class Broker:
    """Mosquitto."""

    def __init__(self, program, folder):
        self.port, self._program, self.folder = free_port(), program, folder
        self._process, self._clients = None, []

    def start(self, settings="allow_anonymous true"):
        file = self.folder / "mosquitto.conf"
        # Started by root, it would become a user who cannot read the folder.
        file.write_text(f"user root\nlistener {self.port} 127.0.0.1\n{settings}\n")
        self._process = subprocess.Popen([self._program, "-c", file], stderr=subprocess.DEVNULL)
        eventually(self._is_listening)

    def _is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def close(self):
        while self._clients:
            client = self._clients.pop()
            client.disconnect()
            client.loop_stop()
        if self._process:
            self._process.terminate()
            self._process.wait()

    def recipient(self, login="", prefix="", **settings):
        address = f"mqtt://{login}127.0.0.1:{self.port}{prefix}"
        return {"name": "Home", "channel": "mqtt", "address": address} | settings

    def publish(self, topic, payload):
        """As the last listener."""
        self._clients[-1].publish(topic, payload, qos=1, retain=True)

    def listen(self):
        heard, subscribed = Heard(), Event()
        client = Client(CallbackAPIVersion.VERSION2)
        client.on_message = lambda _c, _u, message: heard.append(message)
        client.on_subscribe = lambda *_: subscribed.set()
        client.connect("127.0.0.1", self.port)
        client.subscribe("#", qos=1)
        client.loop_start()
        self._clients.append(client)
        assert subscribed.wait(PATIENCE_S)
        return heard


class Heard(list):
    def on(self, topic):
        return [message.payload for message in self if message.topic == topic]

    def now(self):
        return {message.topic: message.payload for message in self}

    def shows(self, topic, payload):
        return eventually(lambda: self.now().get(topic) == payload)

    def sensors(self):
        """What Home Assistant would have discovered, by name."""
        found = [each for topic, each in self.now().items() if topic.startswith("homeassistant/")]
        return {config["name"]: config for config in map(json.loads, filter(None, found))}
