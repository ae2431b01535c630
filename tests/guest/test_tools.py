"""Real Docker and systemd, on cgroup v1 and v2: records what they write, and observes what they run."""
import json
import os
import pathlib
import re
import subprocess
import sys

import pytest
from containers import OUR_IMAGE, SUDO, observed
from hosts import TOP, sh, write
from support import ROOT, cgbench, read, wait_for

sys.path.insert(0, str(ROOT / "tests/tools"))
from inputs import docker_lines, units  # noqa: E402

VERSION = int(os.environ["CGBENCH_GUEST"][-1])


def settings_of(pid):
    listed = {name: path for _, names, path in (line.split(":", 2) for line in read(f"/proc/{pid}/cgroup").splitlines()) for name in names.split(",")}
    if VERSION == 1:
        quota, period, shares = (read(f"{TOP}/cpu{listed['cpu']}/cpu.{name}").strip() for name in ("cfs_quota_us", "cfs_period_us", "shares"))
        found = {"shares": int(shares)}
    else:
        quota, period = (read(f"{TOP}{listed['']}/cpu.max") or "max 0").split()
        found = {"weight": int(read(f"{TOP}{listed['']}/cpu.weight") or 100)}
    found |= {"quota_us": 0} if quota in ("-1", "max") else {"quota_us": int(quota), "period_us": int(period)}
    return found | {"cpuset": re.search(r"Cpus_allowed_list:\s*(\S+)", read(f"/proc/{pid}/status"))[1]}


def keep(name, samples):
    assert 1 / 3 < sum(right is not None for _, right in samples) / len(samples) < 1, "both good and bad inputs"
    write(f"/out/{name}-v{VERSION}.jsonl", "".join(json.dumps({"tenant": tenant, "right": right}) + "\n" for tenant, right in samples))


@pytest.fixture(scope="module")
def docker():
    sh("systemd-run -q --unit dockerd -p Delegate=yes dockerd --iptables=false --ip6tables=false --bridge=none --storage-driver=vfs")
    wait_for(lambda: subprocess.run(["docker", "info"], capture_output=True).returncode == 0, 120)
    sh("tar -cC /usr/bin busybox | docker import --change 'ENTRYPOINT [\"/busybox\", \"sh\", \"-c\", \"exec /busybox sleep 9999\"]' - image")


def test_what_systemd_writes():
    texts = list(units(VERSION, 100))
    for number, text in enumerate(texts):
        write(f"/etc/systemd/system/seeded{number}.service", text.replace("[Service]", "[Unit]\nDefaultDependencies=no\n[Service]"))
    names = " ".join(f"seeded{number}.service" for number in range(len(texts)))
    complaints = subprocess.run(f"systemd-analyze verify --man=no {names}", shell=True, capture_output=True, text=True).stderr
    sh(f"systemctl daemon-reload; systemctl start {names}")
    pids = sh(f"systemctl show --value -p MainPID {names}").split()
    wait_for(lambda: all(read(f"/proc/{pid}/comm") == "sleep\n" for pid in pids), 200)
    keep("systemd", [({"systemd": text}, None if re.search(rf"seeded{number}\.service:\d+:", complaints) else settings_of(pid))
                     for number, (text, pid) in enumerate(zip(texts, pids))])
    sh(f"systemctl stop {names}")


def test_what_docker_writes(docker):
    samples = []
    for number, line in enumerate(docker_lines(VERSION, 55)):
        line = line.replace("NAME", f"c{number}").replace("IMAGE", "image")
        started = subprocess.run(line, shell=True, capture_output=True, text=True)
        pid = started.returncode == 0 and json.loads(read(f"/var/lib/docker/containers/{started.stdout.strip()}/config.v2.json"))["State"]["Pid"]
        samples.append(({"docker": line, "weight_rule": "runc-1.3.1"}, settings_of(pid) if pid else None))
        if pid:
            os.kill(pid, 9)
    keep("docker", samples)


def test_a_container_is_observed_by_its_name_or_id(docker):
    identity = sh("docker run -d --network none --name api --cpus 0.2 --entrypoint /busybox image sh -c 'while :; do :; done'").strip()
    found = observed("api")
    assert found["cause"] == "throttled" and identity in found["culprits"][0] and found["saturated"]
    assert json.loads(cgbench(f"limits {identity[:12]} --format json").stdout)["quota_cpus"] == 0.2
    sh("systemd-run -q --unit api sleep 99")
    assert "api.service" in cgbench("observe api", status=2).stderr
    sh("systemctl stop api; docker rm -f api")


def test_a_unit_is_observed_without_root_and_its_slice_is_named():
    pathlib.Path("/etc/systemd/system/tight.slice").write_text("[Slice]\nCPUQuota=20%\n")
    sh("systemctl daemon-reload; systemd-run -q --unit hog --slice tight -p CPUWeight=100 -p CPUAccounting=yes sh -c 'while :; do :; done'")
    os.chdir("/var/tmp")
    found = observed("hog", user=4000, group=4000, extra_groups=[])
    assert (found["cause"], found["culprits"]) == ("parent", ["/tight.slice"]) and found["cpus_used"] == pytest.approx(0.2, rel=0.15)
    assert "hog.service" in cgbench("top hog.service --interval 100ms").stdout
    sh("systemctl stop hog")


@pytest.mark.parametrize("limit, lifted", [("--cpus 0.2", 2), ("--cpu-quota 20000", None)])
def test_the_manuals_line_observes_the_host_from_the_image(docker, limit, lifted):
    line = re.search(r"^docker run .*?--trace$", read(ROOT / "docs/nodes.md"), re.S | re.M)[0]
    sh(f"docker run -d --network none --name shop {limit} --entrypoint /busybox image sh -c 'while :; do :; done'")
    sh(f"mkdir -p /var/tmp; docker load -i {OUR_IMAGE}; {line} --duration 4s")
    found = json.loads(cgbench("report /var/tmp/cgbench-results/latest --format json").stdout)
    assert {group["name"]: group["state"] for group in found["groups"]}["shop"] == "throttled" and "blame" in found, found["warnings"]
    sh(SUDO + cgbench("report /var/tmp/cgbench-results/latest --format commands").stdout)
    assert json.loads(cgbench("limits shop --format json").stdout)["quota_cpus"] == lifted
    sh("docker rm -f shop")
