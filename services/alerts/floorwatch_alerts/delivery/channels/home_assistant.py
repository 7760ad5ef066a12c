"""The retained MQTT topics from which Home Assistant makes its sensors."""

import json
import re
from collections.abc import Iterable
from hashlib import sha256

from floorwatch_alerts.delivery.record import Form
from floorwatch_common.site import Site

MAX_SLUG_CHARACTERS = 40


def slug(name: str) -> str:
    """Fit for one level of a topic and for an id. Different names stay different."""
    plain = re.sub(r"[^A-Za-z0-9_-]+", "_", name)[:MAX_SLUG_CHARACTERS]
    return name if plain == name else f"{plain}-{sha256(name.encode()).hexdigest()[:8]}"


def discovery_topic(prefix: str, component: str, entity: str) -> str:
    return f"homeassistant/{component}/{slug(prefix)}/{entity}/config"


def retained(prefix: str, site: Site, down: Iterable[Form], with_picture: bool) -> dict[str, str]:
    """Each topic's payload. A drill has a sensor of its own, and turns no other on."""
    alarms = [each for each in down if each["state"] in ("unacknowledged", "acknowledged")]
    real = {alarm["camera_id"] for alarm in alarms if not alarm["drill"] and "fault" not in alarm}
    sensors = {
        "alarm": ("Alarm", bool(real)),
        "drill": ("Drill", any(alarm["drill"] for alarm in alarms)),
    }
    for camera in site.cameras:
        name = f"{camera.place} ({camera.id})" if camera.place else camera.id
        sensors[f"camera/{slug(camera.id)}"] = f"Alarm at {name}", camera.id in real

    def describe(component: str, path: str, **settings: str) -> dict[str, str]:
        entity = path.replace("/", "_")
        config = {
            "unique_id": f"{slug(prefix)}_{entity}",
            "availability_topic": f"{prefix}/status",
            "device": {"identifiers": [slug(prefix)], "name": site.name or "floorwatch"},
            "origin": {"name": "floorwatch"},
        }
        return {discovery_topic(prefix, component, entity): json.dumps(config | settings)}

    topics = {}
    for path, (name, is_on) in sensors.items():
        topic = f"{prefix}/{path}"
        topics[topic] = "ON" if is_on else "OFF"
        topics |= describe(
            "binary_sensor", path, name=name, state_topic=topic, device_class="safety"
        )
    if with_picture:
        topics |= describe("image", "snapshot", name="Snapshot", image_topic=f"{prefix}/snapshot")
    return topics
