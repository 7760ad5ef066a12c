"""The chart's containers, run as local processes with the command and environment it gives them."""

from base64 import b64decode

from ruamel.yaml import YAML

from tests.cluster import servers
from tests.deploy.containers import Containers
from tests.deploy.kubernetes import CHART
from tests.deploy.programs import output_of
from tests.rtsp import HOST
from tests.store.postgres import postgres

VALUES = "host=falls.example.org,site=name: Depot,kafka.partitions=3"


def rendered(values):
    text = output_of("helm", "template", "falls", CHART, f"--set={values}")
    objects = filter(None, YAML(typ="safe").load_all(text))
    return {(each["kind"], each["metadata"]["name"]): each for each in objects}


def pod_of(workload):
    return workload["spec"]["template"]["spec"]


def start(containers, container, secret):
    environment = {
        each["name"]: each.get("value") or secret[each["valueFrom"]["secretKeyRef"]["key"]]
        for each in container.get("env", [])
    }
    command = ["floorwatch", *container["args"]]
    containers.start(container["name"], container["image"], command, environment)


def test_the_migration_runs_and_then_every_service_passes_its_probes(tmp_path):
    chart = rendered(VALUES)
    site = b64decode(chart["Secret", "falls-site"]["data"]["site.yaml"])
    (tmp_path / "site.yaml").write_bytes(site)
    [migration] = pod_of(chart["Job", "falls-migrate"])["containers"]
    services = [pod_of(chart[key])["containers"][0] for key in chart if key[0] == "Deployment"]
    with (
        servers.kafka() as broker,
        servers.redis(password="s3cret") as redis_port,
        postgres() as database_url,
        Containers(tmp_path, {"/site": tmp_path}) as containers,
    ):
        containers.local["falls-alerts:8080"] = f"{containers.address('alerts')}:8080"
        secret = {
            "kafka-url": broker.url,
            "redis-url": f"redis://:s3cret@{HOST}:{redis_port}/0",
            "database-url": database_url,
            "key": "a key that is long enough",
            "token": "a-token-that-is-long-enough-as-well",
        }
        start(containers, migration, secret)
        containers.completes("migrate")
        for service in services:
            start(containers, service, secret)
        for service in services:
            ports = {port["name"]: port["containerPort"] for port in service["ports"]}
            for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
                asked = service[probe]["httpGet"]
                containers.get(service["name"], ports[asked["port"]], asked["path"])

        through_ingress = {"X-Forwarded-Proto": "https", "Host": "falls.example.org"}
        login = {"Authorization": f"Bearer {secret['token']}"}
        assert (
            "Depot" in containers.get("console", 8080, "/api/v1/site", through_ingress | login).text
        )
        containers.stop(*(service["name"] for service in services))


def test_tritons_pod_writes_its_repository_first(tmp_path):
    chart = rendered(f"{VALUES},triton.enabled=true,triton.backend=tensorrt")
    [export] = pod_of(chart["Deployment", "falls-triton"])["initContainers"]
    with Containers(tmp_path, {}) as containers:
        start(containers, export, {})
        containers.completes("export")
    settings = [path.read_text() for path in tmp_path.glob("repository/*/config.pbtxt")]
    assert len(settings) == 3 and all("FP16" in text for text in settings)
