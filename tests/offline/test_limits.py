"""`limits` on the files of other machines."""
import json
import pathlib

import pytest
from support import CPUS, cgbench

V2 = "30 1 0:26 / /cg rw shared:4 master:1 - cgroup2 cgroup2 rw\n"
ODD = "garbage\n\n1 2 3\n9 1 0:9 / /mnt rw - tmpfs  rw\n8 1 0:8 /a\\0 /b\\ rw -\n7 1 0:7 / /x rw - cgroup none rw,name=systemd\n"
V1 = "31 1 0:27 /kubepods/x /cg rw - cgroup cgroup rw,cpu,cpuacct\n"
V1_QUOTA = {"cg/cpu.cfs_quota_us": "150000", "cg/cpu.cfs_period_us": "100000"}
UNKNOWN = dict(limited_by="unknown", effective_cpus=None, quota_cpus=None)


@pytest.mark.parametrize("mounts, groups, files, expected", [
    (V2, "0::/a/b", {"cg/a/cpu.max": "200000 100000", "cg/a/b/cpu.max": "max 100000"}, dict(effective_cpus=2, limited_by="quota")),
    (V2, "0::/a/b", {"cg/a/cpu.max": "200000 100000"}, dict(effective_cpus=2, cgroup_version=2)),
    (V2, "0::/a", {"cg/a/cpu.max": "max 100000", "cg/a/cpu.weight": "7"}, dict(effective_cpus=16, quota_cpus=None, weight=7)),
    (V2, "0::/", {"cg/cpu.max": "850000 100000"}, dict(effective_cpus=8.5, threads=9)),
    (V2, "0::/a:b", {"cg/a:b/cpu.max": "50000 100000\r\n"}, dict(effective_cpus=0.5, threads=1)),
    (V2, "0::/a", {"cg/a/cpuset.cpus.effective": "2-4"}, dict(effective_cpus=3, cpuset="2-4", limited_by="cpuset")),
    (V2, "0::/../other", {"cg/cpu.max": "100000 100000"}, dict(quota_cpus=None)),
    (ODD + V2 + ODD, "0::/", {"cg/cpu.max": "100000 100000"}, dict(effective_cpus=1)),
    (V2.replace("/cg", "/my\\040cg"), "0::/", {"my cg/cpu.max": "300000 100000"}, dict(effective_cpus=3)),
    (V1, "3:cpu,cpuacct:/kubepods/x", V1_QUOTA, dict(effective_cpus=1.5, cgroup_version=1)),
    (V1, "3:cpu,cpuacct:/kubepods/xy", V1_QUOTA, dict(quota_cpus=None)),
    (V1, "3:cpu,cpuacct:/kubepods/x", {"cg/cpu.shares": "2048", "cg/cpu.cfs_quota_us": "-1"}, dict(effective_cpus=16, weight=200)),
    (V2.replace("/cg", "/u") + V1, "3:cpu,cpuacct:/kubepods/x\n0::/", {**V1_QUOTA, "u/cgroup.controllers": ""}, dict(threads=2)),
    (V2, "0::/a", {"cg/a/cpu.max": "150000 100000 20000"}, dict(effective_cpus=1.5, limited_by="quota")),
    (V2, "0::/a", {"cg/a/cpu.max": "max 100000 0"}, dict(effective_cpus=16, limited_by="host")),
    (V2, "0::/a", {"cg/a/cpu.max": "lots 100000"}, dict(UNKNOWN, threads=16)),
    (V2, "0::/a", {"cg/a/cpu.max": "100000 0"}, UNKNOWN),
    (V2, "0::/a/b", {"cg/a/cpu.max": "300000 100000", "cg/a/b/cpu.max/unreadable": ""}, dict(UNKNOWN, threads=3, quota_group="./cg/a/b")),
    (V2, "0::/a/b", {"cg/a/cpu.max/unreadable": "", "cg/a/b/cpu.max": "300000 100000"}, dict(UNKNOWN, threads=3, quota_group="./cg/a")),
    (V1, "3:cpu,cpuacct:/kubepods/x", {"cg/cpu.cfs_quota_us": "150000"}, UNKNOWN),
    (V1, "3:cpu,cpuacct:/kubepods/x", {"cg/cpu.cfs_quota_us/unreadable": ""}, UNKNOWN),
    ("", "", {}, dict(effective_cpus=16, cgroup_version=None)),
])
def test_limits(mounts, groups, files, expected):
    own = {"proc/self/mountinfo": mounts, "proc/self/cgroup": groups, "proc/self/status": "Cpus_allowed_list:\t0-15\n"}
    for name, text in {**own, **files}.items():
        pathlib.Path(name).parent.mkdir(parents=True, exist_ok=True)
        pathlib.Path(name).write_text(text)
    found = json.loads(cgbench("limits --sysroot . --format json").stdout)
    assert {key: found[key] for key in expected} == expected
    advice = cgbench("limits --sysroot . --threads")
    assert int(advice.stdout) == found["threads"] and ("warning" in advice.stderr) == (found["limited_by"] == "unknown")


def test_the_affinity_mask_counts():
    assert cgbench("limits --threads", prefix=["taskset", "-c", str(CPUS[0])]).stdout == "1\n"
