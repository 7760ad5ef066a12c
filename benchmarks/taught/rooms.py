"""A Le2i room, taught on every second clip and scored on the others; then with its view changed."""

import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from google.protobuf.message import Message

from benchmarks import CORPUS
from benchmarks.taught.pets import models
from floorwatch.analysis import analyze
from floorwatch.labels import Clip, read_labels
from floorwatch.scoring import Score, score
from floorwatch_alerts.json import as_json
from floorwatch_common.site import Site
from floorwatch_common.teaching_settings import Teaching
from floorwatch_common.v1.observation_pb2 import Observation

FALLS = CORPUS / "falls"
CHANGE_BEFORE_S = 1.5  # The view changes this long before the fall begins.
CHANGES = {
    "moved": "crop=iw*0.86:ih*0.86:iw*0.1:ih*0.1,scale=320:240",
    "night": "hue=s=0,lutyuv=y=val*0.4+10",
}


@dataclass(frozen=True)
class Outcome:
    score: Score
    cpu_s: float
    spotted_s: list[list[float]]  # For each clip, when the student watched.


def halves(room: str) -> tuple[list[Clip], list[Clip]]:
    clips = [each for each in read_labels(FALLS / "labels.csv") if each.file.startswith(f"{room}/")]
    return clips[::2], clips[1::2]


def watched(clips: list[Clip], student: Path | None, folder: Path = FALLS) -> Outcome:
    site, incidents, spotted_s = Site(teaching=Teaching(student=student)), {}, []

    def hear(message: Message) -> None:
        if isinstance(message, Observation) and message.HasField("spotted"):
            spotted_s[-1].append(message.time_s)

    loaded, start_s = models(), time.process_time()
    for clip in clips:
        spotted_s.append([])
        incidents[clip.file] = list(map(as_json, analyze(folder / clip.file, loaded, site, hear)))
    return Outcome(score(clips, incidents), time.process_time() - start_s, spotted_s)


def changed_s(clip: Clip) -> float:
    return clip.falls[0].start_s - CHANGE_BEFORE_S


def with_changed_view(clips: list[Clip], change: str, folder: Path) -> list[Clip]:
    """Those with time for it before their fall, written to `folder`."""
    chosen = [clip for clip in clips if clip.falls and changed_s(clip) > 1]
    for clip in (each for each in chosen if not (folder / each.file).exists()):
        (folder / clip.file).parent.mkdir(parents=True, exist_ok=True)
        graph = (
            f"split[a][b];[b]{CHANGES[change]}[c];[a][c]overlay=enable='gt(t,{changed_s(clip)})'"
        )
        command = ["ffmpeg", "-v", "error", "-i", FALLS / clip.file, "-filter_complex", graph]
        subprocess.run(
            [*command, "-preset", "veryfast", "-bf", "0", folder / clip.file], check=True
        )
    return chosen
