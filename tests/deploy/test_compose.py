"""docker-compose.yml as Compose renders it, with each container run as a local process."""

import json
import ssl
from urllib.parse import urlsplit

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from deploy.compose.prepare import prepare
from floorwatch_simulator import Scene, demo_scene
from tests.cluster import servers
from tests.deploy.containers import Containers
from tests.deploy.programs import ROOT, found, output_of
from tests.deploy.queries import metrics_asked_for
from tests.rtsp import HOST, free_port
from tests.store.postgres import postgres

SERVICES = ("ingest", "detector", "tracker", "fusion", "alerts", "media", "console", "teacher")
OTHERS = {"prepare", "cameras", "kafka", "redis", "postgres"}


def rendered(*profiles):
    options = [f"--profile={profile}" for profile in profiles]
    text = output_of("docker-compose", *options, "config", "--format=json")
    return json.loads(text.replace("$$", "$"))["services"]


def test_profiles_add_a_gpu_and_monitoring():
    assert set(rendered()) == {*SERVICES, *OTHERS}
    assert set(rendered("gpu")) - set(rendered()) == {"export-triton", "triton", "detector-gpu"}
    assert set(rendered("monitoring")) - set(rendered()) == {"prometheus", "grafana"}


def test_nothing_is_open_to_other_machines_and_every_mounted_file_exists():
    for service in rendered("gpu", "monitoring").values():
        assert {port["host_ip"] for port in service.get("ports", [])} <= {"127.0.0.1"}
        bound = [each["source"] for each in service.get("volumes", []) if each["type"] == "bind"]
        assert all((ROOT / source).is_file() for source in bound)


def short_demo():
    scene = Scene(seed=1)
    scene.cameras.extend(demo_scene().cameras)
    scene.person(at=(-1.5, -0.2)).walks(1).falls(15, lands="side").lies_still(8)
    return scene


def start(containers, name, service, *options, entrypoint="floorwatch", **environment):
    command = [*(service["entrypoint"] or [entrypoint]), *(service["command"] or []), *options]
    environment |= service.get("environment", {})
    containers.start(name, service["image"], command, environment, service.get("working_dir"))


@pytest.fixture(scope="module")
def up(tmp_path_factory, triton):
    """With the profile for GPUs, but a Triton on the processor, and the tests' own Kafka."""
    services, folder = rendered("gpu"), tmp_path_factory.mktemp("compose")
    setup, rtsp_port, redis_port = folder / "setup", free_port(), free_port()
    setup.mkdir()
    prepare(setup, short_demo())
    found("ffmpeg")
    with servers.kafka() as broker, postgres() as database_url:
        local = {
            "/setup": setup,
            **{
                f"/{name}": ROOT / "deploy/compose" / name
                for name in ("prepare.py", "mediamtx.yml")
            },
            "kafka://kafka:9092": broker.url,
            "postgresql://floorwatch@postgres:5432/floorwatch?sslmode=disable": database_url,
            "redis:6379": f"{HOST}:{redis_port}",
            "cameras:8554": f"{HOST}:{rtsp_port}",
            "grpc://triton:8001": triton.url,
        }
        with Containers(folder, local) as containers:
            containers.local["alerts:8080"] = f"{containers.address('alerts')}:8080"
            start(containers, "prepare", services["prepare"])
            containers.completes("prepare")
            for path in (setup / "secrets.sh", setup / "site.yaml"):
                path.write_text(containers.localised(path.read_text()))
            listen = "--bind", HOST, "--port", str(redis_port)
            found("redis-server")
            start(containers, "redis", services["redis"], *listen, entrypoint="env")
            rtsp = {"entrypoint": found("mediamtx"), "MTX_RTSPADDRESS": f"{HOST}:{rtsp_port}"}
            start(containers, "cameras", services["cameras"], **rtsp)
            for name in SERVICES:
                start(containers, name, services["detector-gpu" if name == "detector" else name])
            for name in SERVICES:
                probe = urlsplit(services[name]["healthcheck"]["test"][-1].split("'")[1])
                containers.get(name, probe.port, probe.path)
            yield containers


@pytest.fixture(scope="module")
def alarm(up):
    setup = up.local["/setup"]
    with httpx.Client(
        base_url=f"https://{up.address('console')}:8080",
        headers={"Authorization": f"Bearer {(setup / 'token').read_text()}"},
        verify=ssl.create_default_context(cafile=setup / "console.pem"),
        trust_env=False,
        timeout=60,
    ) as console:

        def alarms():
            reply = console.get("/api/v1/incidents", extensions={"sni_hostname": "localhost"})
            incidents = reply.raise_for_status().json()["items"]
            return [x for x in incidents if x["severity"] != "notice" and "fault" not in x]

        return servers.until(alarms, "an alarm")[0]


def test_a_fall_before_the_simulated_cameras_reaches_the_console(alarm):
    assert alarm["type"] in ("fall", "collapse", "person_down")


def test_the_dashboard_and_the_rules_ask_only_for_what_the_services_export(up, alarm):
    exported = set()
    for name in SERVICES:
        for family in text_string_to_metric_families(up.get(name, 9100, "/metrics").text):
            exported |= {sample.name for sample in family.samples}
            if family.type == "counter":  # One with labels has no sample until it first counts.
                exported.add(f"{family.name}_total")
    assert metrics_asked_for() - exported == set()


def test_every_line_that_the_services_log_is_json(up, alarm):
    lines = [line for name in SERVICES for line in up.log(name).splitlines()]
    assert lines and [line for line in lines if not line.startswith('{"time"')] == []
    assert {json.loads(line)["level"] for line in lines} <= {"info", "warning", "error"}
