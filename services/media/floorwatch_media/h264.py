"""Passes a camera's own H.264 on to browsers, where they can play it as it is."""

from collections.abc import Iterator

from floorwatch_common.v1.frame_pb2 import Frame

START_CODE = b"\0\0\1"
SLICE, IDR_SLICE, SPS, PPS = 1, 5, 7, 8
PLAYABLE_PROFILES = {b"\x42", b"\x4d", b"\x64"}  # Baseline, Main and High: 8 bits, 4:2:0.
B_SLICE = 1


class Passing:
    """Repacks one stream as Annex B, with the parameter sets in every key frame.

    Only slices and parameter sets are kept: cameras put data of their own in the other units.
    """

    def __init__(self) -> None:
        self._length_bytes = 0  # Of each unit's length, in streams from MP4 or Matroska.
        self._parameters: list[bytes] = []

    def repacked(self, frame: Frame) -> Frame | None:
        """None if the frame has to be transcoded."""
        if frame.codec != "h264" or frame.hidden or frame.rotation_deg % 360 or frame.mirrored:
            return None
        if frame.key:
            self._configure(frame.extradata)
        units = [unit for unit in self._units(frame.data) if unit]
        slices = [unit for unit in units if _kind(unit) in (SLICE, IDR_SLICE)]
        parameters = [unit for unit in units if _kind(unit) in (SPS, PPS)]
        if frame.key:
            if any(_kind(unit) == SPS for unit in parameters):
                self._parameters = parameters
            parameters = list(dict.fromkeys(self._parameters + parameters))
            if frame.pixel_aspect not in (0, 1) or not _starts_afresh(parameters, slices):
                return None
        if not slices or _is_b_slice(slices[0]):
            return None
        data = b"".join(b"\0" + START_CODE + unit for unit in parameters + slices)
        return Frame(time_s=frame.time_s, data=data, key=frame.key, codec="h264")

    def _configure(self, extradata: bytes) -> None:
        is_avcc = extradata.startswith(b"\1") and len(extradata) > 6
        self._length_bytes = (extradata[4] & 3) + 1 if is_avcc else 0
        units = _avcc_parameters(extradata) if is_avcc else _annex_b_units(extradata)
        self._parameters = [unit for unit in units if unit] or self._parameters

    def _units(self, data: bytes) -> Iterator[bytes]:
        return _sized(data, self._length_bytes) if self._length_bytes else _annex_b_units(data)


def sps_of(key: Frame) -> bytes:
    """The sequence parameter set of a repacked key frame. It fixes the size and the profile."""
    return next(unit for unit in _annex_b_units(key.data) if _kind(unit) == SPS)


def _kind(unit: bytes) -> int:
    return unit[0] & 31


def _annex_b_units(data: bytes) -> Iterator[bytes]:
    return (unit.rstrip(b"\0") for unit in data.split(START_CODE)[1:])


def _sized(data: bytes, length_bytes: int) -> Iterator[bytes]:
    end = 0
    while (start := end + length_bytes) < len(data):
        end = start + int.from_bytes(data[end:start])
        yield data[start:end]


def _avcc_parameters(record: bytes) -> Iterator[bytes]:
    """A count of sequence parameter sets and each with its length; then the same for pictures'."""
    rest = record[5:]
    for count_mask in (31, 255):
        count, rest = int.from_bytes(rest[:1]) & count_mask, rest[1:]
        for _ in range(count):
            end = 2 + int.from_bytes(rest[:2])
            yield rest[2:end]
            rest = rest[end:]


def _starts_afresh(parameters: list[bytes], slices: list[bytes]) -> bool:
    profiles = {unit[1:2] for unit in parameters if _kind(unit) == SPS}
    is_idr = bool(slices) and _kind(slices[0]) == IDR_SLICE
    return is_idr and bool(profiles) and profiles <= PLAYABLE_PROFILES


def _is_b_slice(unit: bytes) -> bool:
    """The header begins with two Exp-Golomb numbers: the first macroblock, then the type."""
    bits, number = f"{int.from_bytes(unit[1:9].ljust(8, bytes([255]))):064b}", 0
    for _ in range(2):
        length = 2 * (len(bits) - len(bits.lstrip("0"))) + 1
        number, bits = int(bits[:length] or "1", 2) - 1, bits[length:]
    return number % 5 == B_SLICE
