"""The files that no engine here can run are at least held to the tools that would read them."""
import json
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from harness import pictures
from harness.daemon import Daemon, environment
from support import DEPLOY, KEY, Process, free_port, sh


@pytest.fixture
def kubectl(tmp_path):
    """Runs kubectl against a real API server on loopback, which has no nodes."""
    store, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    port = free_port()
    (tmp_path / "tokens").write_text(f"{KEY},admin,admin,system:masters\n")
    (tmp_path / "config").touch()
    certificates = tmp_path / "certificates"

    def run(*arguments, **options):
        return subprocess.run(["kubectl", f"--kubeconfig={tmp_path}/config", f"--token={KEY}",
                               f"--server=https://127.0.0.1:{port}", f"--cache-dir={tmp_path}",
                               f"--certificate-authority={certificates}/apiserver.crt", *arguments],
                              text=True, capture_output=True, **options)

    sh("openssl", "genrsa", "-out", tmp_path / "signer", "2048")
    with (
        Process(tmp_path / "etcd.log", "etcd", f"--listen-client-urls={store}",
                f"--advertise-client-urls={store}", f"--listen-peer-urls={peer}",
                f"--initial-advertise-peer-urls={peer}", f"--initial-cluster=default={peer}",
                "--unsafe-no-fsync"),
        Process(tmp_path / "api.log", "kube-apiserver", f"--etcd-servers={store}",
                "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none", f"--secure-port={port}",
                f"--cert-dir={certificates}", "--token-auth-file=tokens",
                "--service-account-issuer=tests", "--service-account-key-file=signer",
                "--service-account-signing-key-file=signer") as server,
    ):
        server.until(lambda: run("get", "--raw=/readyz").returncode == 0)
        yield run


def test_kubernetes_admits_the_manifests_as_restricted(kubectl):
    kubectl("create", "namespace", "engram", check=True)
    kubectl("label", "namespace", "engram", "pod-security.kubernetes.io/warn=restricted",
            check=True)

    def apply(manifests):
        return kubectl("apply", "--namespace=engram", "--validate=strict", "--warnings-as-errors",
                       "-f", "-", input=manifests)

    manifests = sh("kubectl", "kustomize", DEPLOY / "kubernetes")
    applied = apply(manifests)
    assert applied.returncode == 0, applied.stderr
    assert "unknown field" in apply(manifests.replace("livenessProbe", "lifeProbe")).stderr
    assert "PodSecurity" in apply(manifests.replace("NonRoot: true", "NonRoot: false")).stderr


def test_kubernetes_services_find_their_pods_and_nginx_its_services():
    objects = list(yaml.safe_load_all(sh("kubectl", "kustomize", DEPLOY / "kubernetes")))
    pods = [item["spec"]["template"]["metadata"]["labels"] for item in objects
            if item["kind"] in ("Deployment", "StatefulSet")]
    services = {f"{item['metadata']['name']}:{item['spec']['ports'][0]['port']}":
                item["spec"]["selector"] for item in objects if item["kind"] == "Service"}
    assert [pods.count(selector) for selector in services.values()] == [1, 1, 1, 1]
    upstreams = re.findall(r"^ +server ([\w-]+:\d+)",
                           (DEPLOY / "kubernetes/nginx.conf").read_text(), re.MULTILINE)
    assert set(upstreams) == set(services) - {"engram:8080", "engram-replica-pods:8080"}


def test_no_daemon_has_a_cpu_quota_and_the_router_has_a_bounded_volume():
    objects = yaml.safe_load_all(sh("kubectl", "kustomize", DEPLOY / "kubernetes"))
    pods = {item["metadata"]["name"]: item["spec"]["template"]["spec"] for item in objects
            if item["kind"] in ("Deployment", "StatefulSet")}
    assert [list(pod["containers"][0]["resources"]["limits"]) for pod in pods.values()] == [
        ["memory"]] * 3
    assert all(volume["emptyDir"]["sizeLimit"] for volume in pods["engram-router"]["volumes"]
               if "emptyDir" in volume)


def test_compose_file_is_valid_and_asks_for_keys():
    command = ["docker-compose", "--env-file=/dev/null", "-f", DEPLOY / "compose.yaml", "config",
               "--format=json"]
    keys = {"ENGRAM_API_KEY": "write", "ENGRAM_READ_KEY": "read"}
    service = json.loads(sh(*command, env=environment(keys)))["services"]["engram"]
    assert service["environment"] == keys
    assert service["read_only"]
    assert Path(service["build"]["context"], "Dockerfile").exists()

    refused = subprocess.run(command, env=environment(), text=True, capture_output=True)
    assert refused.returncode != 0 and "give a" in refused.stderr


def test_alerts_fire_when_they_should():
    sh("promtool", "check", "config", "--syntax-only", DEPLOY / "prometheus/prometheus.yml")
    sh("promtool", "check", "rules", DEPLOY / "prometheus/alerts.yml")
    sh("promtool", "test", "rules", Path(__file__).with_name("alerts_test.yml"))


def test_alerts_read_metrics_that_the_daemon_has(tmp_path):
    with Daemon(tmp_path / "writer") as writer:
        writer.api.create("signs").train(pictures.examples()["stop"], label="stop")
        with Daemon(tmp_path / "replica", "--read-only", database=writer.database) as replica:
            replica.api.model("signs").recall(pictures.examples()["stop"])
            metrics = replica.api.get("/metrics").text
    wanted = re.findall(r"engram_\w+", (DEPLOY / "prometheus/alerts.yml").read_text())
    assert set(wanted) <= set(re.findall(r"^engram_\w+", metrics, re.MULTILINE))
