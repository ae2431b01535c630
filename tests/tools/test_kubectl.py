"""The lines of `--format commands`, on an API server of the test's own. No kubelet runs the pod."""
import contextlib
import json
import pathlib
import subprocess

import pytest
from servers import free_port
from support import ROOT, cgbench, lines, save, wait_for

POD = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "api-7d9f", "namespace": "shop"}, "spec": {"containers": [
    {"name": name, "image": "none", "resources": {"requests": {"cpu": "100m"}, "limits": {"cpu": "450m"}}} for name in ("sidecar", "web")]}}


def kubectl(line, **how):
    return subprocess.run(["kubectl", *line.split()], capture_output=True, text=True, **how)


@contextlib.contextmanager
def daemon(line):
    with subprocess.Popen(line.split(), stderr=subprocess.DEVNULL) as child:
        try:
            yield
        finally:
            child.kill()


@pytest.fixture
def cluster(monkeypatch):
    store, peers, api = (f"127.0.0.1:{free_port()}" for _ in range(3))
    subprocess.run("openssl genrsa -out accounts.key 2048".split(), check=True, capture_output=True)
    pathlib.Path("tokens").write_text("test,admin,1,system:masters\n")
    monkeypatch.setenv("HOME", str(pathlib.Path.cwd()))
    monkeypatch.setenv("KUBECONFIG", "config")
    for line in (f"set-cluster own --server=https://{api} --insecure-skip-tls-verify", "set-credentials admin --token=test",
                 "set-context own --cluster=own --user=admin", "use-context own"):
        kubectl(f"config {line}", check=True)
    with daemon(f"etcd --listen-client-urls=http://{store} --advertise-client-urls=http://{store} --listen-peer-urls=http://{peers}"), \
            daemon(f"kube-apiserver --etcd-servers=http://{store} --bind-address=127.0.0.1 --secure-port={api.split(':')[1]} --cert-dir=certs "
                   "--advertise-address=127.0.0.1 --endpoint-reconciler-type=none --token-auth-file=tokens --disable-admission-plugins=ServiceAccount "
                   "--service-account-issuer=own --service-account-key-file=accounts.key --service-account-signing-key-file=accounts.key"):
        wait_for(lambda: kubectl("create namespace shop").returncode == 0, 60)
        yield


def limits():
    return kubectl("get pod api-7d9f --namespace=shop -o jsonpath={.spec.containers[*].resources.limits.cpu}", check=True).stdout.split()


def test_the_advice_resizes_one_container_and_can_be_undone(cluster):
    kubectl("create -f -", input=json.dumps(POD), check=True)
    header, begun, target, *seconds = lines(ROOT / "tests/released/1.2.0/observe")
    group = f"/kubepods/burstable/pod1/{'a' * 64}"
    record = json.dumps([header, begun, {**target, "name": "shop/api-7d9f/web"}, *seconds]).replace(json.dumps(target["group"]), json.dumps(group))
    save("seen", json.loads(record))
    advice = json.loads(cgbench("report seen --format json").stdout)["advice"]
    subprocess.run(["sh", "-e"], input=cgbench("report seen --format commands").stdout, text=True, check=True)
    assert limits() == ["450m", f"{advice['cpus'] * 1000:.0f}m"] and advice["cpus"] > 0.45
    subprocess.run(["sh", "-ec", advice["undo"]], check=True)
    assert limits() == ["450m", "450m"]
