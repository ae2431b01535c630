"""The lines of `--format commands`, on an API server of the test's own. No kubelet runs the pod."""
import contextlib
import json
import pathlib
import subprocess

import pytest
from servers import free_port
from support import ROOT, cgbench, lines, save, wait_for

UID = "0b9f6c1e-1111-2222-3333-444455556666"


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


def container(name, request, limit):
    return {"name": name, "image": "none", "resources": {"requests": {"cpu": request, "memory": "1Gi"}, "limits": {"cpu": limit, "memory": "1Gi"}}}


def limit_of(pod):
    spec = json.loads(kubectl(f"get pod {pod} --namespace=shop -o json", check=True).stdout)["spec"]
    return next(one["resources"]["limits"]["cpu"] for one in spec["containers"] + spec.get("initContainers", []) if one["name"] == "web")


def advice_for(pod, tier, quota_us):
    """A real recording of a service that needs about 0.8 CPUs. Under 1.5, it is made never to have been throttled."""
    header, begun, target, *seconds = lines(ROOT / "tests/released/1.2.0/observe")
    if quota_us != seconds[0]["own"]["quota_us"]:
        seconds = [{**line, "own": {**line["own"], "quota_us": quota_us, "throttled": 0, "throttled_s": 0}} for line in seconds] * 2
    record = json.dumps([header, begun, {**target, "name": f"shop/{pod}/web"}, *seconds])
    save("seen", json.loads(record.replace(json.dumps(target["group"]), json.dumps(f"/kubepods{tier}/pod{UID}/{'a' * 64}"))))
    return json.loads(cgbench("report seen --format json").stdout)["advice"]


def test_every_kind_of_pod_is_resized_and_can_be_put_back(cluster):
    other = container("other", "100m", "450m")
    pods = {"burstable": ("/burstable", "450m", {"containers": [other, container("web", "100m", "450m")]}),
            "guaranteed": ("", "450m", {"containers": [container("web", "450m", "450m")]}),
            "large-request": ("/burstable", "1500m", {"containers": [container("web", "1400m", "1500m")]}),
            "sidecar": ("/burstable", "450m", {"containers": [other], "initContainers": [container("web", "100m", "450m") | {"restartPolicy": "Always"}]})}
    for name, (tier, limit, spec) in pods.items():
        kubectl("create -f -", input=json.dumps({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "namespace": "shop"}, "spec": spec}), check=True)
        advice = advice_for(name, tier, 100 * int(limit[:-1]))
        subprocess.run(["sh", "-e"], input=cgbench("report seen --format commands").stdout, text=True, check=True)
        assert limit != limit_of(name) == f"{advice['cpus'] * 1000:.0f}m"
        subprocess.run(["sh", "-ec", advice["undo"]], check=True)
        assert limit_of(name) == limit
