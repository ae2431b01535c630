"""Linux 6.1, four CPUs of which the last is isolated, and cgroup v1 in each of its layouts."""
import contextlib
import json
import os

import pytest
from hosts import SPIN, TOP, group, inside, races, running_in, sh, sweeps_twice, write
from support import cgbench, experiment, lines, median, read, rows, start, wait_for


@contextlib.contextmanager
def mounted(*hierarchies):
    sh(f"mount -t tmpfs none {TOP}")
    try:
        for names in hierarchies:
            kind = "cgroup2" if names == "unified" else f"cgroup -o {names}"
            sh(f"mkdir {TOP}/{names} && mount -t {kind} none {TOP}/{names}")
        yield
    finally:
        for names in set(hierarchies) - {"unified"}:  # a hierarchy outlives its mount while a dying group is in it
            wait_for(lambda: f"\n{names.split(',')[0]}\t" in read("/proc/cgroups") and all(
                line.split()[2] == "1" for line in read("/proc/cgroups").splitlines() if line.split()[0] in names.split(",")))
        sh(f"umount -R {TOP}")
        wait_for(lambda: all(line.split()[1] == "0" for line in read("/proc/cgroups").splitlines()[1:]))


def test_without_cgroups_the_error_has_the_fix():
    assert "mount" in cgbench("sweep", status=3).stderr
    assert "mount" in cgbench("doctor", status=3).stdout


@pytest.mark.parametrize("layout", ["cpu cpuacct cpuset", "cpu,cpuacct cpuset", "cpu,cpuacct,cpuset", "cpu,cpuacct cpuset unified", "cpuset unified",
                                    "cpu,cpuacct unified"])
def test_layouts(layout):
    with mounted(*layout.split()):
        sweeps_twice()


def test_a_missing_mode_is_skipped_by_default_and_an_error_when_asked_for():
    with mounted("cpu,cpuacct"):
        assert "skipping the cases that need cpuset" in sweeps_twice(["share", "quota"])
        assert "cpuset" in cgbench("sweep --mode cpuset", status=3).stderr
        cgbench("doctor --require cpuset", status=3)


def test_a_group_is_found_through_the_usual_link_to_its_hierarchy():
    with mounted("cpu,cpuacct"), group(f"{TOP}/cpu,cpuacct/api", cpu_cfs_quota_us="30000"):
        os.symlink("cpu,cpuacct", f"{TOP}/cpu")
        assert json.loads(cgbench(f"limits {TOP}/cpu/api --format json").stdout)["quota_cpus"] == 0.3
        cgbench(f"sweep --dry-run --mode quota --parent {TOP}/cpu/api")


def test_a_race_takes_turns_where_a_freezer_is_mounted():
    with mounted("cpu,cpuacct", "freezer"):
        assert races() is None
    with mounted("cpu,cpuacct"):
        assert "freezer" in races()


def test_a_limited_parent_a_bind_mount_and_a_namespace():
    with mounted("cpu,cpuacct,cpuset"), group(f"{TOP}/cpu,cpuacct,cpuset/box", cpuset_cpus="1-2", cpuset_mems="0", cpu_cfs_quota_us="80000") as box:
        assert "quota of 0.8" in sweeps_twice(prefix=inside(box))
        assert lines()[1]["host"]["arena"] == "1-2" and median("quota_us", mode="quota") == 80000
        assert json.loads(cgbench("limits --format json", prefix=inside(box)).stdout)["effective_cpus"] == 0.8
        sweeps_twice(["quota"], "--mode quota --cpus 0.5", prefix=inside(box, then=f"unshare -m sh -ec 'mount --bind {box} {box}/..; \"$@\"' sh"))
        sweeps_twice(["quota"], "--mode quota --cpus 0.5", prefix=inside(box, then="unshare -C"))
        sweeps_twice(["cpuset"], "--mode cpuset --cpus 1 --parent /box")
        assert {row["cpuset"] for row in rows()} == {"1", "2"}


def test_taskset_offline_and_isolated_cpus():
    with mounted("cpu,cpuacct", "cpuset"):
        sweeps_twice(["cpuset"], "--mode cpuset --cpus 1", prefix=["taskset", "-c", "1-3"])
        assert lines()[1]["host"]["arena"] == "1-2"
        write("/sys/devices/system/cpu/cpu1/online", "0")
        try:
            sweeps_twice(["cpuset"], "--mode cpuset --cpus 1")
            assert {row["cpuset"] for row in rows()} == {"0", "2"}
        finally:
            write("/sys/devices/system/cpu/cpu1/online", "1")


def test_the_waiting_of_a_groups_entities_is_not_taken_for_that_of_its_threads():
    write("/proc/sys/kernel/sched_schedstats", "1")
    with mounted("cpu,cpuacct"):
        experiment("duration: 1s\ntenants: {a: {command: 'for i in 1 2 3 4; do yes >/dev/null & done; wait'}}", "--runs 1", prefix=["taskset", "-c", "1"])
    row, = rows()
    # Three of four threads wait at any time, while the group, alone on its CPU, hardly does.
    assert 2 < float(row["wait_s"]) / float(row["cpu_s"]) < 3.5


def test_what_v1_cannot_do_is_explained():
    with mounted("cpu,cpuacct", "cpuset"):
        assert "cgroup v2" in experiment("tenants: {a: {cpuset_count: 1, partition: root, command: 'true'}}", status=3).stderr
        assert "sudo" in cgbench("sweep", status=3, user=4000).stderr and not os.path.exists("cgbench-results")


@pytest.mark.parametrize("returns", [False, True])
def test_a_cpu_that_goes_offline_spoils_the_trial_and_stops_the_run(returns):
    switch = "/sys/devices/system/cpu/cpu1/online"
    try:
        with mounted("cpu,cpuacct"):
            done = cgbench("sweep --mode share --cpus 1 --neighbor none --runs 2 --out out -- sh -c",
                           f"echo 0 >{switch}; echo {int(returns)} >{switch}", status=3)
    finally:
        write(switch, "1")
    assert [(row["status"], row["note"]) for row in rows()] == [("invalid", "CPU 1 went offline")] and "--resume" in done.stderr


def test_a_cpu_that_goes_offline_does_not_spoil_an_observation():
    switch = "/sys/devices/system/cpu/cpu1/online"
    with mounted("cpu,cpuacct"), group(f"{TOP}/cpu,cpuacct/api", cpu_cfs_quota_us="30000") as api, group(f"{TOP}/cpu,cpuacct/other") as other, \
            running_in(api, SPIN), running_in(other, "exec sleep 999"):
        observer = start("observe --trace --out out --duration 6s --sample 20ms")
        wait_for(lambda: any(line["type"] == "second" for line in lines()))
        try:
            write(switch, "0")
            assert observer.wait() == 0
        finally:
            write(switch, "1")
    found = json.loads(cgbench("report out --format json").stdout)
    assert [(one["name"], one["state"]) for one in found["groups"]] == [("/api", "throttled"), ("/other", "idle")]
    assert found["blame"][0]["culprit"] == "quota" and found["blame"][0]["wait_s"] < found["groups"][0]["duration_s"]
