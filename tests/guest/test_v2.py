"""Linux 6.12 with cgroup v2 and no systemd."""
import json
import os
import shutil
import subprocess

import pytest
from hosts import SPIN, TOP, group, inside, races, running_in, sh, splits_by_budget, sweeps_twice, write
from support import cgbench, experiment, lines, median, own_groups, read, rows

sh(f"mount -t cgroup2 none {TOP}")  # the tests below look for it as they are imported
from kernel.test_cleanup import (  # noqa: E402, F401
    test_a_live_run_is_left_alone_named_and_waited_for, test_borrowed_processes_go_home_alive_after_kill_9,
    test_clean_up_follows_an_origin_only_as_far_as_its_author_could, test_killing_the_process_group_ends_stubborn_workloads, test_soak,
    test_when_the_guard_is_killed_too_the_next_start_finishes_the_job)
from kernel.test_experiments import (  # noqa: E402, F401
    test_contended_weights_nested_groups_copies_and_idle, test_every_quota_setting_is_read_back_and_a_child_cannot_exceed_its_parent,
    test_top_shows_a_throttled_group)
from kernel.test_race import test_clean_thaws_what_a_dead_guard_left, test_soak_of_turns  # noqa: E402, F401
from kernel.test_sweep import (  # noqa: E402, F401
    test_a_quota_that_cannot_be_read_is_unknown, test_groups_have_the_same_modes_under_any_umask_and_the_command_keeps_it)


@pytest.fixture(autouse=True)
def steady_kernel(request):
    """The first cpuset and the first quota make the kernel patch its own code, which QEMU may not survive. So keep one of each."""
    if "at_the_top" in request.node.name:
        sh(f"rmdir {TOP}/keeper 2>/dev/null; echo -cpu -cpuset > {TOP}/cgroup.subtree_control")
    elif not os.path.exists(f"{TOP}/keeper"):
        sh(f"cd {TOP} && echo +cpu +cpuset > cgroup.subtree_control && mkdir keeper && echo 100000 > keeper/cpu.max")


@pytest.fixture
def box():
    with group(f"{TOP}/box") as folder:
        yield folder
        assert read(f"{folder}/cgroup.subtree_control").strip() == ""


def test_at_the_top_the_controllers_are_switched_on_and_off_again():
    sweeps_twice()
    assert median("weight", mode="share") == 100 and read(f"{TOP}/cgroup.subtree_control").strip() == ""


def test_a_race_takes_no_turns_where_both_would_not_fit_into_memory(box):
    write(f"{TOP}/cgroup.subtree_control", "+memory")
    write(f"{box}/memory.max", "100M")
    assert "memory" in races("dd if=/dev/zero of=/dev/null bs=50M count=1; ", prefix=inside(box))


def test_budgets_hold():
    splits_by_budget(0.5, 2)


def test_under_a_parent_with_a_quota_and_a_narrow_cpuset(box):
    write(f"{box}/cpu.max", "30000 100000")
    write(f"{box}/cpuset.cpus", "1")
    assert "quota of 0.3" in sweeps_twice(["quota"], "--mode quota --cpus 0.5", prefix=inside(box))
    assert lines()[1]["host"]["arena"] == "1" and median("cpus_expected", neighbor="none") == 0.3


@pytest.mark.parametrize("setup", [f"unshare -Cm sh -ec 'umount {TOP}; mount -t cgroup2 none {TOP}; \"$@\"; exit' sh",
                                   f"unshare -m sh -ec 'mount --bind {TOP}/box {TOP}; \"$@\"; exit' sh"], ids=["namespace", "bind"])
def test_in_a_container(box, setup):
    sweeps_twice(prefix=inside(box, then=setup))


def test_a_partition_keeps_others_out_and_is_undone():
    experiment(f"""
        tenants:
          own: {{cpuset: 1, partition: root, command: "test $(cat {TOP}/cpuset.cpus.effective) = 0"}}
          rest: {{command: "true"}}
    """, "--runs 2 --sample 10ms")
    assert [row["cpuset"] for row in rows(round=2)] == ["1", "0"] and read(f"{TOP}/cpuset.cpus.effective") == "0-1\n"
    assert any(row["pressure_s"] for row in rows("out/timeline.csv", tenant="own")) and any(row["wait_s"] for row in rows("out/timeline.csv", cpu=0))
    shutil.rmtree("out")
    assert "every CPU" in experiment("tenants: {a: {cpuset: 0-1, partition: root, command: 'true'}}", status=3).stderr


NEST = "cgbench-0123456789ab"


@pytest.mark.parametrize("kind", ["root", "isolated"])
def test_both_kinds_of_partition_root_can_be_a_parent_and_are_undone(kind):
    with group(f"{TOP}/box", cpuset_cpus="1") as box:
        assert "partition root" in cgbench("doctor --require partition", status=3, prefix=inside(box)).stderr
        write(f"{box}/cpuset.cpus.partition", kind)
        cgbench("doctor --require partition", prefix=inside(box))
        write(f"{box}/cpuset.cpus.partition", "member")
    with own_groups(TOP, NEST, f"{NEST}.exclusive") as (_, exclusive):
        write(exclusive / "cpuset.cpus", "1")
        write(exclusive / "cpuset.cpus.partition", kind)
        assert read(f"{TOP}/cpuset.cpus.effective") == "0\n"
        cgbench("clean")
        assert read(f"{TOP}/cpuset.cpus.effective") == "0-1\n"


@pytest.mark.parametrize("parents_owner, owner, mode, left", [
    (0, 0, 0o755, "pids"), (4000, 0, 0o755, "pids"), (4000, 4000, 0o755, "pids"),
    (0, 4000, 0o755, "cpuset cpu pids"), (4001, 4000, 0o755, "cpuset cpu pids"), (0, 0, 0o777, "cpuset cpu pids")])
def test_only_cpu_and_cpuset_are_owed_and_only_on_the_word_of_root_or_the_parents_owner(parents_owner, owner, mode, left):
    write(f"{TOP}/cgroup.subtree_control", "+pids")
    with own_groups(TOP, "box", owner=parents_owner) as [box], own_groups(box, NEST, owner=owner) as [nest]:
        write(box / "cgroup.subtree_control", "+cpu +cpuset +pids")
        os.setxattr(nest, "user.cgbench.enabled", b"cpu cpuset pids")
        nest.chmod(mode)
        cgbench("clean")
        assert not nest.exists() and read(box / "cgroup.subtree_control").strip() == left
    write(f"{TOP}/cgroup.subtree_control", "-pids")


def test_a_users_lodge_does_not_switch_off_the_controllers_of_roots_group():
    with own_groups(TOP, "box") as [box], own_groups(box, "cgbench-lodge", owner=4000):
        write(box / "cgroup.subtree_control", "+cpu")
        cgbench("clean")
        assert read(box / "cgroup.subtree_control") == "cpu\n"


def test_a_borrowed_process_with_nowhere_to_go_stays_alive_and_is_reported():
    with own_groups(TOP, "box") as [box], own_groups(box, NEST, f"{NEST}/cgbench-borrowed.a", owner=4000) as (_, borrowing), \
            subprocess.Popen(["sleep", "99"], user=4000) as loan:
        try:
            write(borrowing / "cgroup.procs", str(loan.pid))
            assert "does not go" in cgbench("clean", status=3, prefix=["timeout", "20"]).stderr
            assert read(borrowing / "cgroup.procs") == f"{loan.pid}\n"
        finally:
            loan.kill()


def test_the_lodge_can_be_read_under_any_umask(box):
    experiment(f"tenants: {{a: {{command: 'test $(stat -c %a {box}/cgbench-lodge) = 755'}}}}", "--runs 1", prefix=inside(box), umask=0o077)


def test_a_full_disk():
    os.mkdir("small")
    sh("mount -t tmpfs -o size=16k none small")
    error = cgbench("sweep --out small/out --mode quota --cpus 1 --neighbor none --runs 99 -- true", status=3).stderr
    assert "No space left" in error and len(lines("small/out")) > 10


def test_a_container_with_its_own_namespace_observes_only_what_is_in_it(box):
    own_namespace = f"unshare -Cm sh -ec 'umount {TOP}; mount -t cgroup2 none {TOP}; \"$@\"; exit' sh"
    with group(f"{TOP}/outside") as outside, running_in(outside, SPIN):
        assert "--cgroupns host" in cgbench("observe --out out --duration 2s", status=3, prefix=inside(box, then=own_namespace)).stderr
        with group(f"{box}/inner") as inner, running_in(inner, "exec sleep 999"):
            found = json.loads(cgbench("observe --out out --duration 2s --format json", prefix=inside(box, then=own_namespace)).stdout)
    assert [one["path"] for one in found["groups"]] == ["/inner"]
