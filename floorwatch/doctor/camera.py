"""Whether a camera's stream and picture will do, and how many like it this machine can watch."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from floorwatch.cores import usable_cores
from floorwatch.doctor import Finding, graded
from floorwatch.doctor.sample import SWEEP_S, Sample, analysed
from floorwatch.probe import first_frames, no_picture
from floorwatch_alerts.health.words import WORDS, blinding
from floorwatch_common.decoder import Decoder
from floorwatch_common.errors import UserError
from floorwatch_common.site import Camera, Site
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_detector.models import Models
from floorwatch_detector.service import MAX_SIDE_PX, STEP_S

MAX_KEY_INTERVAL_S = 2.0
MIN_FPS = 4.5  # Five, less a little for jitter.
GOOD_HEIGHT_PX, MIN_HEIGHT_PX = 80, 40
DIM_LEVEL = 40
USABLE_SHARE = 0.7  # Of the cores. The rest is for clips, live view and busy moments.


def examine(camera: Camera, site: Site, models: Models, for_s: float) -> Iterator[Finding]:
    frames, failure = _listen(camera, for_s)
    decoder = Decoder()
    picture = next((each for frame in frames for each in decoder.decode(frame)), None)
    if picture is None or frames[-1].time_s - frames[0].time_s < 2 * SWEEP_S:
        too_little = "under 2 s of video came" if picture else no_picture(for_s)
        yield Finding("connection", "fail", failure or too_little)
        return
    length_s = frames[-1].time_s - frames[0].time_s
    yield graded("connection", f"{length_s:.0f} s of video", failure, warn=bool(failure))
    yield from _stream(frames, picture.size_wh, length_s)
    sample = analysed(frames, camera.id, site, models)
    yield from _picture(sample, camera)
    yield _people(sample, picture.size_wh)
    yield _capacity(sample)


def _listen(camera: Camera, for_s: float) -> tuple[list[Frame], str]:
    """The frames, and why they stopped early."""
    frames: list[Frame] = []
    try:
        frames.extend(frame for frame in first_frames(camera, for_s) if not frame.end)
    except UserError as error:
        return frames, str(error)
    return frames, ""


def _stream(
    frames: Sequence[Frame], size_wh: tuple[int, int], length_s: float
) -> Iterator[Finding]:
    megabits = 8e-6 * sum(len(frame.data) for frame in frames) / length_s
    codec = frames[0].codec.replace("libdav1d", "av1")
    seen = f"{codec}, {size_wh[0]}x{size_wh[1]}, {megabits:.1f} Mbit/s"
    advice = f"pictures are shrunk to {MAX_SIDE_PX} pixels, so a smaller stream would cost less"
    yield graded("codec", seen, advice, warn=max(size_wh) > 1.5 * MAX_SIDE_PX)
    fps = (len(frames) - 1) / length_s
    advice = f"set it to {1 / STEP_S:g} or more"
    yield graded(
        "frame rate", f"{fps:.1f} a second", advice, warn=fps < 0.95 / STEP_S, fail=fps < MIN_FPS
    )
    keys_s = [frame.time_s for frame in frames if frame.key]
    gap_s = max(later - earlier for earlier, later in pairwise([*keys_s, frames[-1].time_s]))
    seen = f"{'up to' if len(keys_s) > 1 else 'over'} {gap_s:.1f} s apart"
    advice = f"set {MAX_KEY_INTERVAL_S:g} s, since nothing is seen after connecting until one comes"
    yield graded("key frames", seen, advice, warn=gap_s > 1.25 * MAX_KEY_INTERVAL_S)


def _picture(sample: Sample, camera: Camera) -> Iterator[Finding]:
    level = median(vitals.level for vitals in sample.vitals)
    advice = "add light, or switch on infrared"
    yield graded("light", f"{level:.0f} of 255", advice, warn=level < DIM_LEVEL)
    if fault := blinding(sample.vitals[-1], camera.ignore_faults):
        yield Finding("picture", "fail", WORDS[fault])
    else:
        yield Finding("picture", "ok", "no fault seen")


def _people(sample: Sample, size_wh: tuple[int, int]) -> Finding:
    if not sample.xyxy:
        advice = "run this again while somebody walks at the far end of the view"
        return Finding("people", "warn", f"nobody was seen; {advice}")
    width, height = (side * min(1, MAX_SIDE_PX / max(size_wh)) for side in size_wh)
    least_px = min(
        median(max((x1 - x0) * width, (y1 - y0) * height) for x0, y0, x1, y1 in boxes)
        for boxes in sample.xyxy.values()
    )
    seen = f"the smallest was {least_px:.0f} pixels tall"
    advice = f"bring the camera closer or zoom in, to make that {GOOD_HEIGHT_PX}"
    is_small, is_tiny = least_px < GOOD_HEIGHT_PX, least_px < MIN_HEIGHT_PX
    return graded("people", seen, advice, warn=is_small, fail=is_tiny)


def _capacity(sample: Sample) -> Finding:
    cores = usable_cores()
    cameras = int(USABLE_SHARE * cores / sample.cores)
    seen = f"it takes {sample.cores:.2f} of {cores} cores, so about {cameras} as busy would fit"
    return graded("capacity", seen, "use a faster machine", warn=False, fail=not cameras)
