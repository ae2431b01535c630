"""One plan for a node, and the lines that apply it, from made-up recordings."""
import json

import pytest
from support import ROOT, cgbench, lines, save

ID = "a" * 64
UID = "0b9f6c1e-1111-2222-3333-444455556666"
HOG = {"used": 1.0, "wait": 0.05, "turns": 100}
STARVED = {"used": 0.1, "wait": 0.4, "turns": 50}


def sides(one, other):
    """The two groups that the scheduler weighs against each other."""
    parts = one.split("/"), other.split("/")
    depth = next(n for n, pair in enumerate(zip(*parts)) if len(set(pair)) > 1) + 1
    return ["/".join(path[:depth]) for path in parts]


def node(groups, weights={}, version=2, **options):
    header, begun, *_ = lines(ROOT / "tests/released/1.2.0/node")
    record = [header, begun, {"type": "observe", "target": "this host", "group": "/", "has_members": True, "sample_us": 20000}]
    for path, own in groups.items():
        name = own.get("name", path)
        others = [{"group": other, "name": other, "cpu_s": its["used"], "side_can_idle": True} | dict(zip(("rival", "side"), sides(path, other)))
                  for other, its in groups.items() if other != path]
        others = [other | {f"{key}_weight": weights.get(other[key], 100) for key in ("rival", "side")} for other in others]
        record += [{"type": "member", "target": name, "name": name, "group": path, "cgroup_version": version, "weight": 100, "sample_us": 20000}]
        record += [{"type": "second", "of": path, "span_us": [20000] * 50, "used_us": [round(own["used"] * 20000)] * 50, "cpus": 2, "steal_s": 0,
                    "run_s": own.get("seen", own["used"]), "wait_s": own["wait"], "turns": own["turns"], "active_threads": 1, "others": others,
                    "busy_s": sum(its["used"] for its in groups.values()), **own.get("more", {})}] * 5
    save("seen", record)
    found = json.loads(cgbench("report seen --format json").stdout)
    return found, {one["path"]: one for one in found["groups"]}


def commands():
    return [line for line in cgbench("report seen --format commands").stdout.splitlines() if line and line[0] != "#"]


def test_one_culprit_gives_way_and_its_victims_stay_as_they_are():
    _, groups = node({"/a": STARVED, "/b": STARVED, "/light": {"used": 0.03, "wait": 0.3, "turns": 900}, "/backup": HOG}, {"/a": 10, "/b": 10})
    assert {path: one["state"] for path, one in groups.items()} == {"/a": "starved", "/b": "starved", "/backup": "noisy", "/light": "fine"}
    assert commands() == ["echo 1 | sudo tee /sys/fs/cgroup/backup/cpu.idle"] and groups["/backup"]["advice"]["idle"]
    assert groups["/a"]["wait_per_wakeup_ms"] == 8 and groups["/a"]["causes"] == [{"cause": "neighbor", "culprit": "/backup", "lost_s": 2}]


def test_one_victim_of_two_culprits_is_raised():
    node({"/a": STARVED, "/one": HOG, "/two": HOG | {"used": 0.9}})
    assert commands() == ["echo 2000 | sudo tee /sys/fs/cgroup/a/cpu.weight"]


def test_a_busy_service_is_never_made_idle():
    _, groups = node({"/a": STARVED, "/busy": {"used": 0.85, "wait": 0.01, "turns": 100}}, {"/a": 10})
    assert commands() == ["echo 1000 | sudo tee /sys/fs/cgroup/a/cpu.weight"] and not groups["/busy"]["advice"]["idle"]


@pytest.mark.parametrize("culprit", ["/system.slice/backup.service", f"/docker/{ID}"])
def test_a_parent_is_not_lowered_for_one_of_its_groups(culprit):
    node({"/a": STARVED, culprit: HOG})
    assert commands() == ["echo 1000 | sudo tee /sys/fs/cgroup/a/cpu.weight"]


def test_a_unit_gets_the_least_weight_where_systemd_does_not_know_idle():
    node({"/system.slice/a.service": STARVED, "/system.slice/backup.service": HOG})
    assert [part.split()[-1] for part in commands()[0].split(" || ")] == ["CPUWeight=idle", "CPUWeight=1"]


def test_on_v1_the_sentence_has_the_number_that_the_command_writes():
    _, groups = node({f"/docker/{'b' * 64}": STARVED, f"/docker/{ID}": HOG}, version=1)
    assert commands() == [f"sudo docker update --cpu-shares 102 {ID[:12]}"] and "from 1024 to 102" in groups[f"/docker/{ID}"]["findings"][1]


def test_in_kubernetes_the_advice_is_a_request_that_fits_the_node():
    victim, culprit = (f"/kubepods/burstable/pod{n}/{ID}" for n in (1, 2))
    _, groups = node({victim: STARVED, culprit: HOG}, {"/kubepods/burstable/pod1": 20})
    assert commands() == ["echo 2 | sudo tee /sys/fs/cgroup/kubepods/burstable/pod2/cpu.weight"] and groups[culprit]["advice"]["request_cpus"] == 0.051
    victim = f"/kubepods/besteffort/pod1/{ID}"
    _, groups = node({victim: STARVED, culprit: HOG}, {"/kubepods/besteffort": 1})
    assert commands() == [] and 0 < groups[victim]["advice"]["request_cpus"] <= 1


@pytest.mark.parametrize("culprit, weights", [("/system.slice/backup.service", {}), (f"/kubepods/pod2/{ID}", {"/kubepods/burstable": 59})])
def test_where_no_request_would_help_the_culprit_is_limited(culprit, weights):
    victim = f"/kubepods/burstable/pod1/{ID}"
    _, groups = node({victim: STARVED, culprit: HOG}, weights)
    assert groups[victim]["advice"]["request_cpus"] is None and "advice-limit" in groups[culprit]["finding_codes"] and len(commands()) == 1


def test_a_node_that_is_simply_full_is_said_to_be():
    found, _ = node({f"/{n}": {"used": 0.5, "wait": 0.5, "turns": 100} for n in range(4)})
    assert found["short_cpus"] == 2 and "full" in found["finding_codes"] and commands() == []


def test_without_a_trace_the_waiting_of_brief_processes_is_unknown():
    _, groups = node({"/loop": {"used": 0.3, "seen": 0.004, "wait": 0.9, "turns": 50}, "/hog": HOG})
    assert (groups["/loop"]["cause"], groups["/loop"]["wait_per_wakeup_ms"], groups["/hog"]["state"]) == ("unknown", None, "fine")


def with_quota(path, name=None, parent=None):
    quota = {"group": path, "quota_us": 30000, "period_us": 100000, "periods": 10, "throttled": 5, "throttled_s": 0.1}
    above = [quota | {"group": path.rsplit("/", 1)[0], "quota_us": parent, "throttled": 0, "throttled_s": 0}] if parent else []
    return {path: {"name": name or path, "used": 0.3, "wait": 0.1, "turns": 100, "more": {"own": quota, "parents": above}}}


def throttled(path, name=None, parent=None):
    return node(with_quota(path, name, parent), version=1)[1][path]


def test_a_shared_parent_gets_room_for_all_of_its_groups():
    node(with_quota("/slice/a", parent=30500) | with_quota("/slice/b", parent=30500), version=1)
    (parent, a), (again, b) = ([int(part.split()[1]) for part in line.split("; ")] for line in commands())
    assert parent == again == 30500 + (a - 30000) + (b - 30000)


def test_a_parent_that_would_cap_the_limit_is_raised_first_and_restored_last():
    group = throttled("/slice/api", parent=30500)
    assert group["finding_codes"][1] == "advice-capped"
    assert [[line.split("/")[-2] for line in group["advice"][key].split("; ")] for key in ("apply", "undo")] == [["slice", "api"], ["api", "slice"]]


@pytest.mark.parametrize("path, has, lacks", [
    (f"/kubepods/pod{UID}/{ID}", '"requests"', "tee"), (f"/kubepods/burstable/pod{UID}/{ID}", "initContainers", '"requests"'),
    (f"/kubepods/burstable/pod{'c' * 32}/{ID}", "tee", "kubectl"), (f"/docker/{ID}", "--cpu-quota", "tee"),
    (f"/machine.slice/libpod-{ID}.scope/container", "tee", "podman"), (f"/nomad.slice/share.slice/{UID}.web.scope", "tee", "systemctl")])
def test_each_owner_gets_a_line_that_it_takes(path, has, lacks):
    line = throttled(path, "shop/api/web")["advice"]["apply"]
    assert has in line and lacks not in line
