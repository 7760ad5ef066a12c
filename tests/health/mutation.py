"""Damages video files, as disks, networks and careless copies do, and reads them like `analyze`."""

import random
import struct

from floorwatch_common.decoder import Decoder
from floorwatch_common.errors import UserError
from floorwatch_detector.checkup import Checkup
from floorwatch_detector.motion import Motion
from floorwatch_detector.service import MAX_SIDE_PX
from floorwatch_ingest.recording import Recording

KINDS = {"bit": 6, "number": 6, "noise": 2, "zeros": 1, "lost": 1, "twice": 1, "cut": 0.5}
HEADER_BYTES = 1200  # At either end of a file.


def mutated(data, seed):
    chance, data = random.Random(seed), bytearray(data)
    for _ in range(chance.choice([1, 2, 5, 20])):
        anywhere, near_an_end = chance.randrange(len(data)), chance.randrange(HEADER_BYTES)
        at = chance.choice([anywhere, near_an_end, -near_an_end]) % len(data)
        length = chance.choice([1, 4, 64, 2000])
        match chance.choices(list(KINDS), KINDS.values())[0]:
            case "bit":
                data[at] ^= 1 << chance.randrange(8)
            case "number":
                number = chance.choice([0, 1, 0x7FFF, 0xFFFF, 0x7FFFFFFF, 0xFFFFFFFF])
                data[at : at + 4] = struct.pack(chance.choice("<>") + "I", number)
            case "noise":
                data[at : at + length] = chance.randbytes(length)
            case "zeros":
                data[at : at + length] = bytes(length)
            case "lost":
                del data[at + 1 : at + 1 + length]
            case "twice":
                data[at:at] = data[at : at + length]
            case "cut":
                del data[at + 1 :]
    return bytes(data)


def read(path):
    """Does all that comes before the networks. Says whether the file was read or refused."""
    decoder, checkup, motion, last_s = Decoder(), Checkup(), Motion(), 0.0
    try:
        with Recording(path, "hall") as recording:
            for frame in recording.frames():
                assert frame.time_s >= last_s
                last_s = frame.time_s
                for decoded in decoder.decode(frame):
                    checkup.see(decoded)
                    checkup.vitals(decoded)
                    motion.change(decoded.bgr(MAX_SIDE_PX)[..., 1].copy())
    except UserError as error:
        assert "\n" not in str(error)
        return "refused"
    return "read"
