"""The cluster: how fast it warns, what each service costs, and how it bears outages.

    python -m benchmarks.cluster [latency] [costs] [kills] [cuts] [--cameras N] [--cut SECONDS]
    python -m benchmarks.cluster same --clips FILE...

Observations and footage, but for --clips, are simulated. The servers, the processes and the sockets
are real. It needs what the tests marked `cluster` need.
"""

import argparse
import gc
import json
import random
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import psutil

from floorwatch import stages
from floorwatch.cluster import topics
from floorwatch.cluster.kafka import Kafka
from floorwatch_common.runner import Runner
from floorwatch_common.site import Site
from floorwatch_common.v1.observation_pb2 import Observation
from floorwatch_common.v1.track_pb2 import BEHAVIOUR_FALL, Tracks
from floorwatch_simulator import Observer, Scene
from tests.cluster import servers
from tests.cluster.cluster import SERVICES, Cluster, Integrator, incident_in, reader_of
from tests.cluster.drill import Drill, film
from tests.cluster.parity import analysed, differences, replayed
from tests.deploy.triton import serving
from tests.rtsp import RtspServer

# Tansu takes over 0.5 ms of processor time a message, and more as its log grows.
BROKERS = {"mock": servers.mock_kafka, "real": partial(servers.kafka, None, 5, 6000)}
FALLS_EACH = 2
STAGGER_S = 20.0
COST_CAMERAS, COST_FPS, COST_SIZE = 8, 15, (1920, 1080)
COST_FOR_S = 20.0
UP = "floorwatch_camera_up"


def story() -> tuple[list[Observation], list[float]]:
    """One camera's observations of someone who keeps falling, and when each is decided."""
    scene, told = Scene(seed=1), []
    person = scene.person().walks(2)
    for _ in range(FALLS_EACH):
        person.falls().lies_still(2).stands_up().waits(13)
    services = [Observer(scene, scene.camera()), *stages.tracking("cam", Site())]
    Runner(services, told.append).tick(scene.duration_s)
    deciding_s: dict[float, float] = {}
    for tracks in (each for each in told if isinstance(each, Tracks)):
        for fall in (item for item in tracks.evidence if item.behaviour == BEHAVIOUR_FALL):
            deciding_s.setdefault(fall.since_s, tracks.time_s)
    return [each for each in told if isinstance(each, Observation)], list(deciding_s.values())


def play(kafka: Kafka, seen: list[Observation], camera_ids: list[str]) -> dict[str, list[float]]:
    """Gives the time at which each camera's each observation was sent."""
    began_s, chance = time.time() + 1, random.Random(0)
    starts_s = {camera_id: began_s + chance.uniform(0, STAGGER_S) for camera_id in camera_ids}
    times_s = [each.time_s for each in seen]
    plan = sorted((s + t, key, n) for key, s in starts_s.items() for n, t in enumerate(times_s))
    sent_s: dict[str, list[float]] = {camera_id: [] for camera_id in camera_ids}
    gc.freeze()
    for due_s, camera_id, number in plan:
        time.sleep(max(due_s - time.time(), 0))
        step = Observation()
        step.CopyFrom(seen[number])
        step.camera_id, step.time_s = camera_id, due_s
        sent_s[camera_id].append(time.time())
        kafka.publish(step)
    return sent_s


def latency(folder: Path, cameras: int, broker_name: str) -> dict:
    """From sending the deciding observation until kafka-python has read the incident."""
    seen, deciding_s = story()
    deciding = [[each.time_s for each in seen].index(time_s) for time_s in deciding_s]
    camera_ids = [f"camera-{number}" for number in range(cameras)]
    with BROKERS[broker_name]() as broker, Cluster(folder, broker=broker) as cluster:
        cluster.open(["alerts", "console", "fusion", "tracker"])
        listed = [{"id": each, "source": "rtsp://camera.example/"} for each in camera_ids]
        cluster.settle()
        cluster.api.patch("/site", json={"cameras": listed}).raise_for_status()
        with Kafka(cluster.broker.url) as kafka, Integrator(cluster, 5) as integrator:
            kafka.make_topics(1)
            with processor_time(cluster) as cpu_s:
                sent_s = play(kafka, seen, camera_ids)
            time.sleep(2)
    first: dict[str, dict[str, float]] = {camera_id: {} for camera_id in camera_ids}
    for read_s, event in integrator.events:
        if (incident := incident_in(event)) and incident["type"] == "fall":
            first[incident["camera_id"]].setdefault(incident["id"], read_s)
    delays_ms = [
        1000 * (read_s - sent_s[camera_id][number])
        for camera_id, read in first.items()
        for number, read_s in zip(deciding, read.values(), strict=False)
    ]
    percentiles = statistics.quantiles(delays_ms, n=100, method="inclusive")
    return {
        "cameras": cameras,
        "falls": cameras * len(deciding),
        "told": sum(map(len, first.values())),
        "p50_ms": round(percentiles[49], 1),
        "p99_ms": round(percentiles[98], 1),
        "max_ms": round(max(delays_ms), 1),
        "cpu_ms_a_step": {k: round(1000 * s / cameras / len(seen), 3) for k, s in cpu_s.items()},
    }


def costs(folder: Path) -> dict:
    """What a 1080p camera, which somebody enters every 4 s, adds to each service and each topic.

    Ingest and media are measured over RTSP. The detector gets a recording, at the pace at which it
    puts off no look, so that a busy machine does not make it seem cheap. `latency` has the rest.
    """
    scene = Scene(seed=2)
    scene.person().walks(3).waits(1)
    clip = scene.write_video(scene.camera(size_wh=COST_SIZE), folder / "once.mp4", COST_FPS)
    looping = ["ffmpeg", "-v", "error", "-stream_loop", "-1", "-i", clip, "-t", str(COST_FOR_S)]
    subprocess.run([*looping, "-c", "copy", long := folder / "long.mp4"], check=True)
    with (
        serving() as triton,
        RtspServer() as rtsp,
        servers.kafka() as broker,
        Cluster(folder, triton, broker=broker) as cluster,
    ):
        cluster.open().settle()
        with processor_time(cluster) as idle_s:
            time.sleep(COST_FOR_S)

        def cores(work: Callable[[], object], cameras: int) -> dict[str, float]:
            began_s = time.monotonic()
            with processor_time(cluster) as used_s:
                work()
            idles = (time.monotonic() - began_s) / COST_FOR_S
            net_s = {key: each - idles * idle_s[key] for key, each in used_s.items()}
            return {key: round(each / COST_FOR_S / cameras, 4) for key, each in net_s.items()}

        before = looks(triton)
        analysing = cores(lambda: replayed(cluster, [long]), 1)
        looked = looks(triton) - before
        sent = {t.name: traffic(cluster, t) for t in (*topics.BY_CAMERA[1:], *topics.BY_AREA)}
        memory = {r.service: psutil.Process(r.process.pid).memory_info() for r in cluster.replicas}
        cluster.remove(cluster["detector"])
        listed = [
            {"id": f"{n}", "source": rtsp.publish(clip, f"c{n}")} for n in range(COST_CAMERAS)
        ]
        cluster.api.patch("/site", json={"cameras": listed}).raise_for_status()
        cluster.until(lambda: cluster["ingest"].metric(UP) == COST_CAMERAS, "the connections")
        carrying = cores(lambda: time.sleep(COST_FOR_S), COST_CAMERAS)
    return {
        "cores_idle": {key: round(each / COST_FOR_S, 3) for key, each in idle_s.items()},
        "cores_a_camera": {"detector": analysing["detector"]}
        | {key: carrying[key] for key in ("ingest", "media")},
        "looks_a_second": {key: round(each / COST_FOR_S, 2) for key, each in looked.items()},
        "messages_a_second": {k: round(len(sizes) / COST_FOR_S, 1) for k, sizes in sent.items()},
        "bytes_a_message": {key: round(statistics.fmean(sizes)) for key, sizes in sent.items()},
        "resident_mb": {key: round(each.rss / 1e6) for key, each in memory.items()},
    }


def looks(triton) -> Counter[str]:
    return Counter({name: model.inference_count for name, model in triton.statistics().items()})


def traffic(cluster: Cluster, topic: topics.Topic) -> list[int]:
    """The size of each of its messages."""
    consumer, sizes = reader_of(cluster.broker.address, topic), []
    ends = consumer.end_offsets(consumer.assignment())
    while any(consumer.position(partition) < end for partition, end in ends.items()):
        sizes += [len(each.value) for batch in consumer.poll(1000).values() for each in batch]
    consumer.close()
    return sizes


@contextmanager
def processor_time(cluster: Cluster) -> Iterator[dict[str, float]]:
    """Filled, on leaving, with the seconds that each service has used."""
    processes = {each.service: psutil.Process(each.process.pid) for each in cluster.replicas}
    used_s = {key: -sum(process.cpu_times()[:2]) for key, process in processes.items()}
    yield used_s
    for key, process in processes.items():
        used_s[key] += sum(process.cpu_times()[:2])


def outages(folder: Path, services: Sequence[str] = (), cut_s: float = 0) -> dict:
    """A fall begins, on a camera of its own, at each kill and each cut."""
    with ExitStack() as opened:
        cluster = Cluster(folder, opened.enter_context(serving()), session_ms=6000)
        opened.enter_context(cluster).open().settle()
        integrator = opened.enter_context(Integrator(cluster))
        drill = Drill(cluster, integrator, opened.enter_context(RtspServer()), film(folder))
        drill.begin_a_fall("lying")
        lying = drill.alarm_on("lying")
        outcomes = {f"kill {service}": drill.kill(service) for service in services}
        for link in cluster.cables if cut_s else ():
            outcomes[f"cut {link}"] = drill.cut(link, for_s=cut_s)
        [now] = drill.stored("lying")
        return {
            "mistakes": drill.mistakes(),
            "same_clock": now["open"] and now["down_s"] == lying["down_s"],
            **{name: outcome.summary() for name, outcome in outcomes.items()},
        }


def same(folder: Path, clips: list[Path]) -> dict:
    """The incidents of real recordings, from `analyze` and from the cluster with Triton."""
    embedded = analysed(clips)
    with (
        serving() as triton,
        servers.kafka(fetch_wait_ms=5) as broker,
        Cluster(folder, triton, broker=broker) as cluster,
    ):
        cluster.open(["alerts", "console", "fusion", "tracker", "detector"]).settle()
        clustered = replayed(cluster, clips)
    return {
        "clips": len(clips),
        "incidents": {"embedded": len(embedded), "cluster": len(clustered)},
        "differences": differences(embedded, clustered),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "parts", nargs="*", help="latency, costs, kills, cuts or same; by default all"
    )
    parser.add_argument("--clips", nargs="+", type=Path, metavar="FILE", help="for `same`")
    parser.add_argument("--cameras", type=int, default=100)
    parser.add_argument("--broker", choices=BROKERS, default="mock", help="for `latency`")
    parser.add_argument("--cut", type=float, default=30, metavar="SECONDS")
    asked = parser.parse_args()
    parts = {
        "latency": lambda folder: latency(folder, asked.cameras, asked.broker),
        "costs": costs,
        "kills": lambda folder: outages(folder, SERVICES),
        "cuts": lambda folder: outages(folder, cut_s=asked.cut),
        **({"same": lambda folder: same(folder, asked.clips)} if asked.clips else {}),
    }
    if unknown := set(asked.parts) - parts.keys():
        parser.error(f"no such part, or no --clips for it: {', '.join(unknown)}")
    for name in asked.parts or parts:
        with tempfile.TemporaryDirectory() as folder:
            print(name, json.dumps(parts[name](Path(folder)), indent=2), flush=True)


if __name__ == "__main__":
    main()
