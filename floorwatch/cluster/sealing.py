"""Cameras' passwords on their way from alerts to ingest, which alone share the key."""

import base64
import json
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256

from cryptography.fernet import Fernet, InvalidToken

from floorwatch_common.errors import UserError
from floorwatch_common.site import Camera
from floorwatch_common.v1.cluster_pb2 import SealedCameras

LOGIN = "source", "username", "password"


def sealed(cameras: Iterable[Camera], key: str) -> SealedCameras:
    """A camera whose variables are not set here is left for ingest to fill in, or complain of."""
    addresses = {}
    for camera in cameras:
        with suppress(UserError):
            addresses[camera.id] = camera.address()
    return SealedCameras(sealed=_cipher(key).encrypt(json.dumps(addresses).encode()))


def opened(cameras: Iterable[Camera], message: SealedCameras, key: str) -> list[Camera]:
    """The same cameras, with their passwords."""
    try:
        addresses = json.loads(_cipher(key).decrypt(message.sealed))
    except InvalidToken:
        fix = "give ingest and alerts the same FLOORWATCH_KEY"
        raise UserError(f"the cameras' passwords cannot be read; {fix}") from None
    return [_at(each, addresses[each.id]) if each.id in addresses else each for each in cameras]


def _at(camera: Camera, address: str) -> Camera:
    rest = {name: value for name, value in camera if name not in LOGIN}
    return Camera(id=camera.id, source=address).model_copy(update=rest)


def _cipher(key: str) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(sha256(f"cameras {key}".encode()).digest()))
