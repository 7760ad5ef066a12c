"""What each fault of a camera is called, and what operators are told of it."""

from collections.abc import Collection

from floorwatch_common.v1 import health_pb2
from floorwatch_common.v1.health_pb2 import CameraFault, Vitals

SIGNAL_LOST, OVERLOADED = health_pb2.CAMERA_FAULT_SIGNAL_LOST, health_pb2.CAMERA_FAULT_OVERLOADED
COVERED, FROZEN = health_pb2.CAMERA_FAULT_COVERED, health_pb2.CAMERA_FAULT_FROZEN
BLURRED, SIDEWAYS = health_pb2.CAMERA_FAULT_BLURRED, health_pb2.CAMERA_FAULT_SIDEWAYS
MOVED, DAMAGED = health_pb2.CAMERA_FAULT_MOVED, health_pb2.CAMERA_FAULT_DAMAGED

WORDS = {
    SIGNAL_LOST: "no picture is arriving",
    DAMAGED: "pictures arrive damaged; check the network, and use TCP",
    COVERED: "the camera is covered or dazzled, or it is too dark to see",
    FROZEN: "the picture is frozen",
    BLURRED: "the picture is blurred",
    SIDEWAYS: "the picture is on its side, so falls cannot be told; set the camera's turn_deg",
    MOVED: "the camera has been moved, so its zones, masks and calibration may not fit",
    OVERLOADED: "the server is overloaded, and may be late or miss a fall",
}
# Each is a field of Vitals, and hides those after it.
BLINDING = DAMAGED, COVERED, FROZEN, BLURRED, SIDEWAYS


def name_of(fault: CameraFault) -> str:
    return str(CameraFault.Name(fault)).removeprefix("CAMERA_FAULT_").lower()


def blinding(vitals: Vitals, ignored: Collection[str]) -> CameraFault | None:
    """What keeps falls from being seen in this picture."""
    names = ((fault, name_of(fault)) for fault in BLINDING)
    return next((f for f, name in names if getattr(vitals, name) and name not in ignored), None)
