"""Fills a folder with what docker-compose.yml needs: secrets, a certificate, a site and videos.

Files that are there already are kept.
"""

import secrets
import sys
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from floorwatch_common.site_file import as_site_file
from floorwatch_simulator import Scene, demo_scene, site_of


def prepare(folder: Path, scene: Scene) -> None:
    def once(name: str, write: Callable[[Path], object]) -> Path:
        if not (folder / name).exists():
            write(folder / f"draft-{name}")
            (folder / f"draft-{name}").replace(folder / name)
        return folder / name

    def text(name: str, content: str) -> str:
        return once(name, lambda path: path.write_text(content)).read_text()

    postgres, redis, key, token = (
        text(name, secrets.token_hex(24))
        for name in ("postgres-password", "redis-password", "key", "token")
    )
    text("redis.conf", f"requirepass {redis}\n")
    text(
        "secrets.sh",
        f"export FLOORWATCH_KEY={key} FLOORWATCH_TOKEN={token} PGPASSWORD={postgres}\n"
        "export FLOORWATCH_DATABASE_URL='postgresql://floorwatch@postgres:5432/floorwatch?sslmode=disable'\n"
        f"export FLOORWATCH_REDIS_URL=redis://:{redis}@redis:6379/0\n",
    )
    text("console.pem", _certificate_and_key())
    text("site.yaml", _site_file(scene))
    for camera in scene.cameras:
        once(f"{camera.name}.mp4", partial(scene.write_video, camera))


def _site_file(scene: Scene) -> str:
    site = site_of(scene)
    cameras = [
        camera.model_copy(update={"source": f"rtsp://cameras:8554/{camera.id}"})
        for camera in site.cameras
    ]
    return as_site_file(site.model_copy(update={"name": "Demo", "cameras": cameras}))


def _certificate_and_key() -> str:
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=localhost")
    ends = now - timedelta(days=1), now + timedelta(days=820)  # Apple takes 825 days at most.
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), *ends)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    return (certificate.public_bytes(Encoding.PEM) + private).decode()


if __name__ == "__main__":
    prepare(Path(sys.argv[1]), demo_scene())
