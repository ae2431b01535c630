"""Other tools' settings: pasted, in whole files, imported, and as today's deployment."""
import json
import pathlib

import pytest
from support import ROOT, cgbench, pick, table

MACHINE = {"HWLOC_SYNTHETIC": "core:4 pu:1"}
PASTED = [json.loads(line) for line in (ROOT / "tests/offline/pasted.jsonl").read_text().splitlines()]
PODS = """
apiVersion: v1
kind: ConfigMap
data: {note: "{{ $labels.cpu }}"}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop, labels: {a: 1, a: 2}}
spec:
  replicas: 2
  template:
    spec:
      initContainers:
        - {name: proxy, restartPolicy: Always, resources: {limits: {cpu: 100m}}}
        - {name: migrate, resources: {requests: {cpu: 900m}, limits: {cpu: 1}}}
      containers:
        - {name: web, resources: {requests: {cpu: 250m}, limits: {cpu: 500m}}}
---
apiVersion: v1
kind: List
items:
  - kind: CronJob
    metadata: {name: nightly}
    spec: {jobTemplate: {spec: {template: {spec: {containers: [{name: web}]}}}}}
  - kind: Pod
    metadata: {name: db}
    spec: {containers: [{name: db, resources: {limits: {cpu: 2, memory: 1Gi}, requests: {memory: 1024Mi}}}]}
"""
COMPOSE = """
x-small: &small {cpus: "${CPUS:-0.5}", cpu_shares: 512}
services:
  api: {<<: *small, image: a, scale: 2}
  job: {extends: api, scale: 1, cpus: 0.25}
"""


def files(**texts):
    for name, text in texts.items():
        path = pathlib.Path(name.replace("__", "/").replace("_", "."))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def plan(tenant, **how):
    files(x_json=json.dumps({"tenants": {"a": {"workload": "spin", **tenant}}}, ensure_ascii=False))
    return cgbench("run x.json --dry-run --format csv", env=MACHINE, **how)


def settings(row):
    return row["shares"] or row["weight"], row["quota_us"]


def shares(value, row):
    """As this host's cgroup version has them."""
    return str(value if row["shares"] else max((100 * value + 512) // 1024, 1))


@pytest.mark.parametrize("sample", PASTED, ids=lambda sample: f"{next(iter(sample['tenant']))}: {sample['about']}")
def test_what_people_paste(sample):
    if sample["right"] == "exit 2":
        assert "x.json:1" in plan(sample["tenant"], status=2).stderr
        return
    row, = table(plan(sample["tenant"]).stdout)
    for key, value in sample["right"].items():
        assert (row[key] == value) if key != "shares" or not value else settings(row)[0] == shares(int(value), row)


@pytest.mark.parametrize("tenant, said", [
    ({"systemd": "Nice=19\nCPUSchedulingPolicy=fifo"}, ["Nice=19 is not applied", "fifo", "no CPU limit"]), ({"systemd": "Slice=a.slice"}, ["a.slice"]),
    ({"systemd": "ExecStart=/usr/bin/docker run --cpus 1 i"}, ["runs docker"]), ({"docker": {"command": ["taskset", "1"]}}, ["runs taskset"]),
    ({"docker": "docker run img --cpus 1"}, ["follows the image"]), ({"docker": "--cpu-rt-runtime 5"}, ["real-time"]),
    ({"docker": {"image": "i", "cpus": None}}, ["cpus is empty"]),
    ({"docker": {"deploy": {"resources": {"reservations": {"cpus": 1}}}}}, ["reservation"])])
def test_what_cannot_be_applied_gets_a_note(tenant, said):
    assert [words for words in said if words not in plan(tenant).stderr] == []


def test_unrelated_keys_are_ignored_quietly():
    assert plan({"docker": "docker run -it --memory 1g -e CPU=1 --cpus 1 img"}).stderr == plan({"systemd": "MemoryMax=1G CPUQuota=5%"}).stderr == ""


@pytest.mark.parametrize("key, text, name, quota", [
    ("kubernetes", PODS, "shop/web", "50000"), ("kubernetes", PODS, "db", "200000"), ("docker", f"```yaml{COMPOSE}```", "job", "25000"),
    ("docker", '[{"Name": "/web", "Config": {"Labels": {"a": "\\ud83d\\ude00"}}, "HostConfig": {"NanoCpus": 1500000000.0}}]', None, "150000"),
    ("kubernetes", "kind: LimitRange\nspec: {limits: [{type: Container, max: {cpu: 300m}}]}\n---\nkind: Pod\nspec: {containers: [{name: a}]}", None, "30000"),
    ("systemd", "Id=a.service\nCPUQuotaPerSecUSec=1s\n\nCPUQuotaPerSecUSec=2s\nId=b.service\n", "b", "200000"),
    ("systemd", "# /lib/a.service\n[Service]\nCPUQuota=9%\n\n# /etc/a.service.d/b.conf\n[Service]\nCPUQuota=8%\n", "a.service", "8000")])
def test_one_of_a_whole_file(key, text, name, quota):
    pathlib.Path("file").write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    assert table(plan({key: {"file": "file", "name": name}}).stdout)[0]["quota_us"] == quota


def test_drop_ins_apply_by_name_and_the_higher_folder_wins():
    files(lib__systemd__system__a_service="[Service]\nCPUQuota=90%\nCPUAffinity=0", lib__systemd__system__a_service_d__2_conf="[Service]\nCPUQuota=80%",
          etc__systemd__system__a_service_d__2_conf="[Service]\nCPUQuota=20%", etc__systemd__system__service_d__1_conf="[Service]\nCPUQuota=1%\nCPUAffinity=1")
    row, = table(plan({"systemd": {"file": "lib/systemd/system/a.service"}}).stdout)
    assert (row["quota_us"], row["cpuset"]) == ("20000", "0-1")


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(50))


@pytest.mark.parametrize("text, name, said", [
    (PODS, "web", "shop/web, nightly/web"), (PODS, None, "4 candidates"), (PODS, "wbe", "nothing in it"), ("kind: Service", None, "no container"),
    ("kind: Pod\nmetadata:\n  name: {{ .Release.Name }}\n", None, "helm template"), ("limits:\n  cpus: 1\n", None, 'f:2: unknown resource "cpus"'),
    ("limits: {cpu: 1}\nlimits: {}", None, "repeated"), (BOMB, None, "aliases"), ("[" * 100000, None, "nested")], ids=lambda value: str(value)[:12])
def test_a_file_that_cannot_be_used_is_refused_with_the_fix(text, name, said):
    files(f=text)
    assert said in plan({"kubernetes": {"file": "f", "name": name}}, status=2).stderr


def test_an_update_of_several_containers_is_refused():
    files(up_sh="docker run --name a --cpus 2 x\ndocker run --name b --cpus 2 x\ndocker update --cpus 1 a b\n")
    assert "a line for each container" in cgbench("import up.sh", status=2).stderr


def imported(names):
    done = cgbench(f"import {names}", env=MACHINE)
    files(x_yaml=done.stdout)
    return {row["tenant"]: row for row in table(cgbench("run x.yaml --dry-run --format csv", env=MACHINE).stdout)}, done


def test_pods_nest_as_the_kubelet_nests_them():
    files(pods=PODS)
    found, done = imported("pods")
    assert list(found) == ["kubepods", "burstable", "pod-shop-1", "proxy-1", "shop-web-1", "pod-shop-2", "proxy-2", "shop-web-2", "besteffort", "pod-nightly",
                           "nightly-web", "pod-db", "db"]
    for name, weight, quota in (("kubepods", 4096, ""), ("burstable", 2048, ""), ("pod-shop-1", 1024, "110000"), ("besteffort", 2, ""), ("db", 2048, "200000")):
        assert settings(found[name]) == (shares(weight, found[name]), quota)
    assert done.stdout.count("# put its real load here") == 4 and "migrate is an init container" in done.stderr


def test_units_nest_in_their_slices_and_nothing_in_a_file_is_run():
    files(**{"a-b_slice": "[Slice]\nCPUQuota=40%"}, w_service="[Service]\nSlice=a-b.slice\nExecStart=/bin/touch ran\nCPUWeight=50", compose_yaml=COMPOSE,
          more_yaml="services: {job: {cpus: 1, command: $(touch ran)}}", run_sh="docker run --name 'x: {y}' -v $(touch ran):/a -c 4 i")
    found, done = imported("w.service compose.yaml more.yaml run.sh")
    assert {name: row["quota_us"] for name, row in found.items()} == {
        "a.slice": "", "a-b.slice": "40000", "w": "", "api-1": "50000", "api-2": "50000", "job": "100000", "x___y_": ""}
    assert float(found["w"]["cpus_expected"]) == 0.4 and "touch" not in done.stdout and not pathlib.Path("ran").exists()


def test_deployed_settings_are_a_case_beside_alternatives_of_their_tool_and_budget():
    files(pods=PODS)
    planned = table(cgbench("sweep --deployed pods:shop/web --dry-run --format csv", env=MACHINE).stdout)
    own, jerry = pick(planned, mode="deployed", neighbor="prime")
    assert (own["cpus"], settings(own), jerry["quota_us"]) == ("0.5", (shares(256, own), "50000"), "350000")
    assert settings(pick(planned, mode="quota", cpus=0.5)[0]) == (shares(512, own), "50000")
    files(more="services: {job: {cpus: 1}}", first=COMPOSE, a_service="[Service]\nSlice=b.slice")
    own, = pick(table(cgbench("sweep --deployed first:job --deployed more --neighbor none --dry-run --format csv", env=MACHINE).stdout), mode="deployed")
    assert settings(own) == (shares(512, own), "100000") and "b.slice are not applied" in cgbench("sweep --deployed a.service --dry-run").stderr
    assert "FILE:NAME" in cgbench("sweep --deployed pods --dry-run", status=2).stderr
