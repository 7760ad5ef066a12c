"""A real kube-apiserver and etcd on loopback. It has no nodes, so no pod runs."""

import json
import os
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx

from tests.cluster.servers import running, until
from tests.deploy.programs import ROOT, attempt, found, output_of
from tests.rtsp import HOST, free_port

CHART = ROOT / "deploy/helm/floorwatch"
TOKEN = "the-admin-of-this-test"
SINCE = "2027-01-01T00:00:00Z"
SUCCEEDED = {
    "succeeded": 1,
    "startTime": SINCE,
    "completionTime": SINCE,
    "conditions": [{"type": kind, "status": "True"} for kind in ("SuccessCriteriaMet", "Complete")],
}


class Kubernetes:
    def __init__(self, port, folder):
        self._folder, url, authority = folder, f"https://{HOST}:{port}", folder / "apiserver.crt"
        self.api = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {TOKEN}"},
            verify=ssl.create_default_context(cafile=authority),
            trust_env=False,
            timeout=60,
        )
        server = {"server": url, "certificate-authority": str(authority)}
        config = {
            "clusters": [{"name": "test", "cluster": server}],
            "users": [{"name": "test", "user": {"token": TOKEN}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        (folder / "config").write_text(json.dumps(config))
        (folder / "config").chmod(0o600)

    def create(self, path, body):
        self.api.post(path, json=body).raise_for_status()

    def namespace(self, name):
        """It warns of any pod that is not of the strictest standard."""
        labels = {"pod-security.kubernetes.io/warn": "restricted"}
        self.create("/api/v1/namespaces", {"metadata": {"name": name, "labels": labels}})
        return name

    def listed(self, namespace, group, kind):
        items = self.api.get(f"/{group}/namespaces/{namespace}/{kind}").json()["items"]
        return {item["metadata"]["name"].removeprefix("falls-"): item for item in items}

    def install(self, namespace, values):
        """`helm install`, with the test in the place of the node that runs the migration."""
        command = ["install", "falls", CHART, "-n", namespace, "-f", "-"]
        own = {"KUBECONFIG": str(self._folder / "config"), "HOME": str(self._folder)}
        job = f"/apis/batch/v1/namespaces/{namespace}/jobs/falls-migrate/status"
        merge = {"Content-Type": "application/merge-patch+json"}
        with ThreadPoolExecutor() as beside:
            how = {"input": json.dumps(values), "env": os.environ | own}
            helm = beside.submit(attempt, "helm", *command, **how)
            until(
                lambda: (
                    helm.done()
                    or self.api.patch(job, json={"status": SUCCEEDED}, headers=merge).is_success
                )
            )
        return helm.result()


@contextmanager
def kubernetes(folder):
    found("helm")
    store, peers, port = free_port(), free_port(), free_port()
    key, tokens = folder / "accounts.key", folder / "tokens.csv"
    output_of("openssl", "ecparam", "-name", "prime256v1", "-genkey", "-noout", "-out", key)
    tokens.write_text(f"{TOKEN},admin,1,system:masters\n")
    etcd = {
        **dict.fromkeys(["listen-client-urls", "advertise-client-urls"], f"http://{HOST}:{store}"),
        **dict.fromkeys(
            ["listen-peer-urls", "initial-advertise-peer-urls"], f"http://{HOST}:{peers}"
        ),
        "initial-cluster": f"default=http://{HOST}:{peers}",
        "unsafe-no-fsync": "true",
    }
    apiserver = {
        **dict.fromkeys(["bind-address", "advertise-address"], HOST),
        **dict.fromkeys(["service-account-key-file", "service-account-signing-key-file"], key),
        "secure-port": port,
        "etcd-servers": f"http://{HOST}:{store}",
        "cert-dir": folder,
        "token-auth-file": tokens,
        "service-account-issuer": "test",
        "service-cluster-ip-range": "10.0.0.0/24",
        "endpoint-reconciler-type": "none",
    }
    with (
        running(_command("etcd", etcd), store),
        running(_command("kube-apiserver", apiserver), port),
    ):
        cluster = Kubernetes(port, folder)
        with cluster.api:
            until(lambda: cluster.api.get("/readyz").is_success)
            yield cluster


def _command(program, options):
    return [found(program), *(f"--{name}={value}" for name, value in options.items())]
