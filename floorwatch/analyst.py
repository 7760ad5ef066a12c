"""Does jobs, one after another, with models that are loaded once."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from google.protobuf.message import Message

from floorwatch.analysis import analyze
from floorwatch.exports import Exports
from floorwatch.jobs import Job, Outcome, cause
from floorwatch_alerts.json import as_json
from floorwatch_common.site import Site
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_common.v1.incident_pb2 import Incident
from floorwatch_detector.models import Models


class Analyst:
    def __init__(self, models_dir: Path, site: Site, threads: int) -> None:
        self._models = Models(models_dir, site.detector, threads=threads)
        self._models.add_own(site)
        self._site = site

    def do(self, job: Job, reached: Callable[[float], None]) -> Outcome:
        """Whatever goes wrong is in the outcome. `reached` hears of each second of video."""
        outcome = Outcome(job.source)
        incidents: dict[str, Incident] = {}

        def watch(message: Message) -> None:
            exports.watch(message)
            if isinstance(message, Incident):
                incidents[message.id] = message
            elif isinstance(message, Frame):
                if int(message.time_s) > int(outcome.duration_s):
                    reached(message.time_s)
                outcome.duration_s = message.time_s

        try:
            with closing(Exports(job)) as exports:
                analyze(job.source, self._models, self._site, watch, poses=bool(job.render))
        except Exception as error:
            outcome.failure = cause(job, error)
        outcome.incidents = [
            recorded_json(incident, job.source, outcome.duration_s)
            for incident in sorted(incidents.values(), key=lambda incident: incident.raised_s)
        ]
        return outcome


def recorded_json(incident: Incident, source: str, duration_s: float) -> dict[str, Any]:
    """An incident that is still open lasts to the end of the recording."""
    form = {"source": source} | as_json(incident)
    return form | {"end_s": round(duration_s, 3)} if form["open"] else form
