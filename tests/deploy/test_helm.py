"""The chart, installed on a real kube-apiserver."""

import json

import pytest

from tests.cluster.servers import until
from tests.deploy.kubernetes import CHART, kubernetes
from tests.deploy.programs import attempt

HOST = {"host": "falls.example.org"}
SERVICES = {"ingest", "detector", "tracker", "fusion", "alerts", "media", "console", "teacher"}
EVERYTHING = HOST | {
    "site": "name: Depot\n",
    "images": {"registry": "mirror/", "pullSecrets": ["mirror"]},
    "secrets": {"certificates": "authorities", "siteVariables": "cameras"},
    "ingress": {"className": "nginx", "tlsSecret": "falls"},
    "services": {
        "detector": {"autoscaling": {"enabled": True}, "nodeSelector": {"pool": "vision"}},
        "ingest": {"env": {"TZ": "UTC"}, "tolerations": [{"operator": "Exists"}]},
        "media": {
            "replicas": 3,
            "storage": {"accessMode": "ReadWriteMany", "className": "nfs"},
            "kafkaUrl": {"name": "media", "key": "kafka"},
            "volumes": [{"name": "spare", "emptyDir": {}}],
            "volumeMounts": [{"name": "spare", "mountPath": "/spare"}],
        },
    },
    "triton": {"enabled": True, "backend": "tensorrt", "runtimeClassName": "nvidia"},
    "networkPolicy": {
        "egress": {
            "servers": [{"ports": [{"port": 9093}]}],
            "cameras": [{"ports": [{"port": 554}]}],
        }
    },
    "monitoring": {"operator": True, "dashboard": True, "labels": {"release": "prometheus"}},
}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with kubernetes(tmp_path_factory.mktemp("kubernetes")) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def installed(cluster):
    """What the server holds after an install with everything switched on."""
    for kind in ("PodMonitor", "PrometheusRule"):
        accept(cluster, kind)
    run = cluster.install(cluster.namespace("everything"), EVERYTHING)
    assert (run.returncode, run.stderr) == (0, "")
    return lambda group, kind: cluster.listed("everything", group, kind)


def accept(cluster, kind):
    """In place of the Prometheus operator's own definitions: any content passes."""
    group, plural = "monitoring.coreos.com", f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural}}
    spec["versions"] = [{"name": "v1", "served": True, "storage": True, "schema": schema}]
    definition = {"metadata": {"name": f"{plural}.{group}"}, "spec": spec}
    cluster.create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition)
    until(lambda: plural in cluster.api.get(f"/apis/{group}/v1").text)


def pod(deployment):
    return deployment["spec"]["template"]["spec"]


def variables(deployment):
    return {each["name"]: each for each in pod(deployment)["containers"][0]["env"]}


def test_a_host_is_all_that_an_install_needs(cluster):
    run = cluster.install(cluster.namespace("plain"), HOST)
    assert (run.returncode, run.stderr) == (0, "")
    assert set(cluster.listed("plain", "apis/apps/v1", "deployments")) == SERVICES
    assert set(cluster.listed("plain", "apis/policy/v1", "poddisruptionbudgets")) == SERVICES


def test_the_server_refuses_what_helm_alone_lets_through(cluster):
    values = HOST | {"networkPolicy": {"egress": {"servers": [{"ports": [{"port": 70000}]}]}}}
    run = cluster.install(cluster.namespace("wrong"), values)
    assert run.returncode and "65535" in run.stderr


def test_secrets_come_by_reference_and_only_to_those_who_use_them(installed):
    deployments = installed("apis/apps/v1", "deployments")
    holders = {name for name, each in deployments.items() if "FLOORWATCH_KEY" in variables(each)}
    assert holders == {"alerts", "ingest"}
    kafka = variables(deployments["media"])["FLOORWATCH_KAFKA_URL"]
    assert kafka["valueFrom"]["secretKeyRef"] == {"name": "media", "key": "kafka"}


def test_triton_gets_a_gpu_and_only_those_who_infer_may_call_it(installed):
    deployments = installed("apis/apps/v1", "deployments")
    assert pod(deployments["triton"])["containers"][0]["resources"]["limits"]["nvidia.com/gpu"]
    address = variables(deployments["detector"])["FLOORWATCH_INFERENCE_URL"]["value"]
    assert address == "grpc://falls-triton:8001"
    rules = installed("apis/networking.k8s.io/v1", "networkpolicies")["triton"]["spec"]["ingress"]
    callers = {
        peer["podSelector"]["matchLabels"]["app.kubernetes.io/component"]
        for rule in rules
        for peer in rule["from"]
        if rule["ports"][0]["port"] == "grpc"
    }
    assert callers == {"detector", "teacher"}


def test_only_ingest_may_reach_the_cameras(installed):
    policies = installed("apis/networking.k8s.io/v1", "networkpolicies")
    assert [name for name, each in policies.items() if "554" in str(each["spec"])] == ["ingest"]


def test_detectors_scale_on_their_lag(installed):
    [scaler] = installed("apis/autoscaling/v2", "horizontalpodautoscalers").values()
    assert scaler["spec"]["scaleTargetRef"]["name"] == "falls-detector"
    assert "floorwatch_consumer_lag_messages" in str(scaler["spec"]["metrics"])


def test_the_ingress_leads_to_the_consoles_pods(installed):
    [ingress] = installed("apis/networking.k8s.io/v1", "ingresses").values()
    backend = ingress["spec"]["rules"][0]["http"]["paths"][0]["backend"]["service"]
    service = installed("api/v1", "services")[backend["name"].removeprefix("falls-")]
    console = installed("apis/apps/v1", "deployments")["console"]
    assert service["spec"]["selector"] == console["spec"]["template"]["metadata"]["labels"]
    assert service["spec"]["ports"][0]["name"] == backend["port"]["name"]


def test_the_rules_and_the_dashboard_arrive_whole(installed):
    [rules] = installed("apis/monitoring.coreos.com/v1", "prometheusrules").values()
    assert "{{ $labels.camera }}" in str(rules["spec"]["groups"])
    assert rules["metadata"]["labels"]["release"] == "prometheus"
    dashboard = installed("api/v1", "configmaps")["monitoring"]["data"]["floorwatch.json"]
    assert dashboard == (CHART / "files/dashboard.json").read_text()


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"host": ""}, "set host"),
        ({"host": "https://falls.example.org"}, "host"),
        ({"services": {"detector": {"replica": 3}}}, "replica"),
        ({"services": {"alerts": {"replicas": 0}}}, "alerts/replicas"),
        ({"services": {"teacher": {"replicas": 2}}}, "teacher/replicas"),
        ({"services": {"detector": {"replicas": 20}}}, "kafka.partitions"),
        ({"services": {"media": {"replicas": 2}}}, "ReadWriteMany"),
    ],
)
def test_values_that_cannot_work_are_refused(values, cause):
    run = attempt("helm", "template", CHART, "-f", "-", input=json.dumps(HOST | values))
    assert run.returncode and cause in run.stderr
