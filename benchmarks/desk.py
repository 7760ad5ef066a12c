"""How fast the desk warns, and how fast it answers with a million incidents stored.

    python -m benchmarks.desk [latency] [million] [--incidents N] [--folder DIR]

The evidence and the incidents are simulated. The server, the database and the sockets are real.
"""

import argparse
import gc
import json
import multiprocessing
import random
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path

import httpx
from sqlalchemy import Engine, insert
from websockets.sync.client import connect

from floorwatch import console
from floorwatch.pictures import Pictures
from floorwatch.pipeline import Pipeline
from floorwatch_alerts import data_folder, delivery, tallies
from floorwatch_alerts.database import writing
from floorwatch_alerts.desk import Desk
from floorwatch_alerts.search import Queue, row_of
from floorwatch_alerts.tables import incidents
from floorwatch_common.bus import Bus, Inbox
from floorwatch_common.site import Camera, Site
from floorwatch_common.v1.incident_pb2 import OUTCOME_FALSE, OUTCOME_REAL, Incident
from floorwatch_common.v1.track_pb2 import BEHAVIOUR_FALL, BEHAVIOUR_UP, Evidence, Tracks

CAMERAS = [f"camera-{number}" for number in range(100)]
SITE = Site(cameras=[Camera(id=each, source="rtsp://camera.example/") for each in CAMERAS])
YEAR_S = 365 * 86_400
BATCH = 20_000
REPEATS = 7


def latency(folder: Path, at_once: int, rounds: int) -> list[float]:
    """From the tracker's verdict to the WebSocket of a client in another process, in ms."""
    bus = Bus()
    pictures = Pictures(bus, Inbox("pictures", lossy=True))
    with Desk(folder, SITE, 0, parts=[delivery.attach, pictures.attach, console.attach]) as desk:
        alerts = Pipeline(bus, desk).alerts(pictures.sieve)
        alerts.start()
        ours, theirs = multiprocessing.Pipe()
        arguments = desk.url, desk.owner_token, theirs, at_once
        client = multiprocessing.get_context("spawn").Process(target=listen, args=arguments)
        client.start()
        ours.recv()
        gc.freeze()  # As `run` does.
        delays_ms = []
        for track in range(1, rounds + 1):
            for behaviour in BEHAVIOUR_FALL, BEHAVIOUR_UP:
                steps = [step(camera, track, behaviour) for camera in CAMERAS[:at_once]]
                decided_s = time.time()
                for each in steps:
                    bus.publish(each)
                heard_s = ours.recv()
                if behaviour == BEHAVIOUR_FALL:
                    delays_ms += [1000 * (each - decided_s) for each in heard_s]
                desk.writer.settle()
            resolve_all(desk)
        alerts.finish()
        client.terminate()
    return delays_ms


def resolve_all(desk: Desk) -> None:
    """As operators would, before the next round."""
    for incident in desk.ledger.find(Queue(), len(CAMERAS)):
        desk.act(incident.id, "operator", lambda act: act.resolve(OUTCOME_REAL, "", False))


def step(camera_id: str, track: int, behaviour: int) -> Tracks:
    now_s = time.time()
    evidence = Evidence(behaviour=behaviour, track_id=track, since_s=now_s, because="simulated")
    seen = {"ids": [track], "born_s": [0], "xyxy": [0.1, 0.6, 0.4, 0.8], "scores": [1]}
    return Tracks(camera_id=camera_id, time_s=now_s, evidence=[evidence], **seen)


def listen(url: str, token: str, pipe, at_once: int) -> None:
    address = f"{url.replace('http', 'ws')}/api/v1/ws?heartbeat=true"
    with connect(address, subprotocols=["bearer", token], proxy=None, max_queue=None) as websocket:
        pipe.send(websocket.recv())
        heard_s = []
        for frame in websocket:
            if json.loads(frame)["event"] in ("raised", "ended"):
                heard_s.append(time.time())
            if len(heard_s) == at_once:
                pipe.send(heard_s)
                heard_s = []


def past_incident(number: int, start_s: float, chance: random.Random) -> Incident:
    """Half are alarms, of which a tenth were never answered."""
    camera = chance.choice(CAMERAS)
    incident = Incident(
        id=f"{chance.getrandbits(80):020x}",
        revision=4,
        type=chance.choice([1, 1, 2, 3]),
        severity=chance.choice([1, 1, 2, 3]),
        camera_id=camera,
        place=f"{camera}, zone {chance.randrange(3)}",
        track_id=number,
        start_s=start_s,
        raised_s=start_s + 1,
        updated_s=start_s + 40,
        end_s=start_s + 40,
        reasons=["landed on the floor", "dropped 0.7 of their height in 0.6 s"],
        xyxy=[0.1, 0.6, 0.4, 0.8],
    )
    if incident.severity > 1 and chance.random() < 0.9:
        handling = incident.handling
        handling.answered_after_s, handling.resolved_s = chance.expovariate(0.05), start_s + 90
        handling.outcome = chance.choice([OUTCOME_REAL, OUTCOME_FALSE])
    return incident


def fill(engine: Engine, count: int) -> None:
    """A year of incidents, and of people in view of every camera."""
    chance, first_s = random.Random(0), time.time() - YEAR_S
    for start in range(0, count, BATCH):
        numbers = range(start, min(start + BATCH, count))
        batch = [past_incident(n, first_s + n * YEAR_S / count, chance) for n in numbers]
        hours = {int(each.start_s // tallies.HOUR_S) for each in batch}
        facets = [(facet, camera) for facet in ("watched_s", "person_s") for camera in CAMERAS]
        people = Counter(
            {(*key, h): 3600 for key in [*facets, ("site_person_s", "")] for h in hours}
        )
        with writing(engine) as connection:
            connection.execute(insert(incidents), [row_of(each) for each in batch])
            tallies.add(connection, people | Counter(tallies.amounts_of(batch)))


def million(folder: Path, count: int) -> None:
    year_ago_s = int(time.time() - YEAR_S)
    paths = [
        "/queue",
        "/handover",
        "/incidents",
        f"/incidents?until={year_ago_s + 86_400}",
        "/incidents?camera_id=camera-7&outcome=false",
        "/incidents?open=true",
        "/incidents?type=distress&severity=critical",  # None matches: the worst case.
        "/incidents?state=shelved&open=false",
        "/dashboard",
        f"/dashboard?since={year_ago_s}",
    ]
    if not folder.exists():
        with data_folder.using(folder), data_folder.database(folder) as engine:
            fill(engine, count)
    with Desk(folder, SITE, port=0) as desk:
        headers = {"Authorization": f"Bearer {desk.owner_token}"}
        with httpx.Client(base_url=f"{desk.url}/api/v1", headers=headers, trust_env=False) as api:
            print(f"With {count:,} incidents, in ms: median, slowest of {REPEATS}, median CPU")
            for path in paths:
                wall, cpu = zip(*(timed(api, path) for _ in range(REPEATS)), strict=True)
                middle, cpu_middle = statistics.median(wall), statistics.median(cpu)
                print(f"{middle:7.0f} {max(wall):7.0f} {cpu_middle:7.0f}  {path}")


def timed(api: httpx.Client, path: str) -> tuple[float, float]:
    wall_s, cpu_s = time.perf_counter(), time.process_time()
    api.get(path, timeout=None).raise_for_status()
    return 1000 * (time.perf_counter() - wall_s), 1000 * (time.process_time() - cpu_s)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["latency", "million"])
    parser.add_argument("--incidents", type=int, default=1_000_000)
    parser.add_argument("--folder", type=Path, help="keep the filled database here, for next time")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for at_once, rounds in [(1, 300), (50, 20)] if "latency" in given.parts else []:
            delays_ms = latency(Path(scratch, str(at_once)), at_once, rounds)
            p99 = statistics.quantiles(delays_ms, n=100)[-1]
            figures = f"median {statistics.median(delays_ms):.1f} ms, p99 {p99:.1f} ms"
            print(f"{at_once} at once, {len(delays_ms)} warnings: {figures}", flush=True)
        if "million" in given.parts:
            million(given.folder or Path(scratch, "million"), given.incidents)


if __name__ == "__main__":
    main()
