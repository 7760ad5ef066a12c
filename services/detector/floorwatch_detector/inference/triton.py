"""The gRPC client of a Triton server. The calls of all cameras share its connections."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import grpc
from tritonclient.grpc import (
    InferenceServerClient,
    InferenceServerException,
    InferInput,
    InferResult,
)

from floorwatch_common.addresses import split_credentials
from floorwatch_common.errors import UserError
from floorwatch_common.geometry import Picture
from floorwatch_detector.inference.failover import Outputs, Unavailable
from floorwatch_detector.networks.served import INPUT, SERVED, Served

DEFAULT_PORT = 8001
DEADLINE_S = 2.0  # A fall waits this long for a server that hangs, once.
RETRY_AFTER_S = (0.02, 0.1)  # For a replica that is being replaced. All within the one deadline.
RECONNECT_S = 60  # gRPC finds new replicas only when it connects.
TLS_FILES = ("ca", "key", "cert")
CHANNEL = [
    ("grpc.max_receive_message_length", -1),  # These arguments replace the client's own.
    ("grpc.lb_policy_name", "round_robin"),
    ("grpc.use_local_subchannel_pool", 1),  # Or a new client would take over a dead connection.
    ("grpc.enable_http_proxy", 0),  # Pictures go to the server that was named, and only there.
]


class Triton:
    kind = "triton"

    def __init__(self, url: str) -> None:
        bare, user, password = split_credentials(url)
        self._target, options = _target(bare), dict(parse_qsl(urlsplit(bare).query))
        self.name = f"Triton at {self._target}"
        self._deadline_s = _seconds(options.pop("deadline_s", str(DEADLINE_S)))
        self._headers = _headers(password or user)
        self._credentials = _tls(options) if url.lower().startswith("grpcs") else None
        if options:
            raise UserError(
                f"Triton's address has the option {next(iter(options))}: "
                "it takes deadline_s and, with grpcs://, ca, cert and key"
            )
        self._connect()

    def infer(self, served: Served, pictures: Picture) -> Outputs:
        tensor = InferInput(INPUT, list(pictures.shape), "UINT8").set_data_from_numpy(pictures)
        with self._explained():
            reply = self._with_retries(served.name, tensor)
        try:
            return [  # Copies, since the client's arrays are read-only.
                reply.as_numpy(name).reshape(len(pictures), *shape).copy()
                for name, shape in served.outputs.items()
            ]
        except (AttributeError, ValueError):  # An output is missing, or of another size.
            raise Unavailable(f"{served.name} gives other outputs: export it again") from None

    def check(self) -> None:
        if time.monotonic() > self._reconnect_s:
            self._connect()
        for served in SERVED.values():
            with self._explained():
                ready = self._client.is_model_ready(
                    served.name, headers=self._headers, client_timeout=self._deadline_s
                )
            if not ready:
                raise Unavailable(f"it has not loaded {served.name}")

    def _with_retries(self, model: str, tensor: InferInput) -> InferResult:
        deadline_s, pauses_s = time.monotonic() + self._deadline_s, list(RETRY_AFTER_S)
        while True:
            left_s = max(deadline_s - time.monotonic(), 1e-3)
            try:
                return self._client.infer(
                    model, [tensor], headers=self._headers, client_timeout=left_s
                )
            except InferenceServerException as error:
                if error.status() != str(grpc.StatusCode.UNAVAILABLE) or not pauses_s:
                    raise
            time.sleep(pauses_s.pop(0))

    def _connect(self) -> None:
        """The old client closes itself when its last call has ended."""
        self._client = InferenceServerClient(
            f"dns:///{self._target}", creds=self._credentials, channel_args=CHANNEL
        )
        self._reconnect_s = time.monotonic() + RECONNECT_S

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except InferenceServerException as error:
            self._reconnect_s = -math.inf  # gRPC's own pauses between tries grow to two minutes.
            raise Unavailable(" ".join(error.message().split())[:200]) from None


def _target(url: str) -> str:
    try:
        parts = urlsplit(url)
        port = parts.port or DEFAULT_PORT
    except ValueError:
        raise UserError("Triton's address has a host or port that cannot be read") from None
    if not parts.hostname:
        raise UserError("Triton's address has no host")
    return f"[{parts.hostname}]:{port}" if ":" in parts.hostname else f"{parts.hostname}:{port}"


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise UserError(f"Triton's deadline_s is {text}: give a number of seconds above 0")


def _headers(password: str) -> dict[str, str]:
    """What tritonserver's --grpc-restricted-protocol asks for."""
    if not (password.isascii() and password.isprintable()):
        raise UserError("Triton's password may hold only printable ASCII, as gRPC headers do")
    return {"triton-grpc-protocol-password": password} if password else {}


def _tls(options: dict[str, str]) -> grpc.ChannelCredentials:
    """Takes its options out of `options`."""
    if ("cert" in options) != ("key" in options):
        raise UserError("Triton's address needs cert and key together")
    try:
        pems = [Path(options.pop(x)).read_bytes() if x in options else None for x in TLS_FILES]
    except OSError as error:
        raise UserError(f"cannot read {error.filename}, for Triton: {error.strerror}") from None
    return grpc.ssl_channel_credentials(*pems)
