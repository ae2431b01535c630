"""A real kubelet and containerd, on cgroup v1 and v2."""
import glob
import json
import os

import pytest
from containers import OUR_IMAGE, SPIN, SUDO, container_ids, limits, observed, start_kubelet
from hosts import TOP, sh, write
from support import ROOT, cgbench, read, wait_for


@pytest.fixture(scope="module", autouse=True)
def node():
    start_kubelet(("api", [{"name": "web", "command": SPIN, "resources": {"limits": {"cpu": "300m"}}}, {"name": "sidecar"}]))
    wait_for(lambda: read(os.path.join(web_group(), "cgroup.procs")) and "while" in sh("busybox ps"), 60)


def web_group():
    top = f"{TOP}/cpu" if os.environ["CGBENCH_GUEST"].endswith("v1") else TOP
    return next(iter(glob.glob(f"{top}/kubepods.slice/*/*/*{container_ids()['web']}*")), "")


def test_a_container_is_found_by_the_id_that_kubectl_gives():
    assert limits(f"containerd://{container_ids()['web']}")["quota_cpus"] == 0.3


def test_a_pod_without_a_quota_is_held_back_by_that_of_its_container():
    pod = os.path.dirname(web_group())
    found = observed(pod)
    assert found["cause"] == "throttled" and container_ids()["web"] in found["culprits"][0]
    assert container_ids()["web"] in str(limits(pod)["quotas_below"])


def test_the_whole_node_has_the_names_that_kubectl_gives():
    worst = observed("--trace")["groups"][0]
    assert (worst["name"], worst["state"], limits("web")["quota_cpus"]) == ("shop/api-node/web", "throttled", 0.3)
    for line, quota in (("apply", None), ("undo", 0.3)):  # of a static pod, which kubectl cannot resize
        sh(SUDO + worst["advice"][line])
        assert limits("web")["quota_cpus"] == quota


def test_the_manuals_pod_observes_its_node():
    sh(f"mkdir -p /var/tmp; ctr -n k8s.io images import --snapshotter native {OUR_IMAGE}")
    # This node has no network for pods.
    write("/run/pods/observer.yaml", read(ROOT / "docs/examples/observer.yaml").replace("1min", "4s").replace("hostPID:", "hostNetwork: true\n  hostPID:"))
    wait_for(lambda: os.path.exists("/var/tmp/cgbench-results/latest/report.html"), 150, lambda: sh("cat /var/log/containers/cgbench*; journalctl -n 20"))
    found = json.loads(cgbench("report /var/tmp/cgbench-results/latest --format json").stdout)
    assert found["groups"][0]["name"] == "shop/api-node/web" and {"victim": "shop/api-node/web", "culprit": "quota"}.items() <= found["blame"][0].items()
