"""Counts the camera faults that sound footage raises, and times the checks. No network is run."""

import os
import sys
import time
from pathlib import Path

from floorwatch.cores import keep_libraries_to_one_thread

FOLDERS = "falls", "ordinary", "walkway", "tracking", "multiview"


def main() -> None:
    keep_libraries_to_one_thread()
    corpus = Path(os.environ["FLOORWATCH_CORPUS"])
    paths = sorted(path for folder in FOLDERS for path in (corpus / folder).rglob("*.mp4"))
    faults, video_s, cpu_s = map(sum, zip(*map(_examine, paths), strict=True))
    print(f"{faults} faults in {len(paths)} recordings, {video_s / 3600:.2f} hours")
    print(f"{1000 * cpu_s / video_s:.1f} ms of CPU for each second of video")
    sys.exit(bool(faults))


def _examine(path: Path) -> tuple[int, float, float]:
    """The faults, the length of the video and the CPU time of the checks."""
    from floorwatch_alerts.health.service import Health
    from floorwatch_common.decoder import Decoder
    from floorwatch_common.site import Site
    from floorwatch_common.v1.track_pb2 import People
    from floorwatch_detector.checkup import Checkup
    from floorwatch_ingest.recording import Recording

    decoder, checkup, health = Decoder(), Checkup(), Health(Site(), live=False)
    faults, cpu_s = set(), 0.0
    with Recording(path, "camera") as recording:
        for picture in (each for frame in recording.frames() for each in decoder.decode(frame)):
            began_s = time.process_time()
            checkup.see(picture)
            if vitals := checkup.vitals(picture):
                health.handle(People(camera_id="camera", time_s=picture.time_s, vitals=vitals))
            for incident in health.tick(picture.time_s):
                faults.add(incident.id)
                print(f"{path}, {picture.time_s:.0f} s: {incident.reasons[0]}")
            cpu_s += time.process_time() - began_s
    return len(faults), picture.time_s, cpu_s


if __name__ == "__main__":
    main()
