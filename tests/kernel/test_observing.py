"""`observe` on live groups of our own."""
import json
import os
import pathlib
import signal
import subprocess
import tempfile
import time

import pytest
from live import HOMES, TOP, busy, group, limit, observe
from support import CGBENCH, CPUS, cgbench, lines, median, needs_cgroups, read, start, table, wait_for, words

pytestmark = needs_cgroups
HOG = ["taskset", "-c", str(CPUS[0]), "sh", "-c", "while :; do :; done"]
DUTY = words("workload duty --threads 1 --load 30% --slice 30ms --duration 60s")


@pytest.fixture(autouse=True)
def top(leaves_nothing):
    with group():
        yield


def watching(target, duration="3s"):
    observer = start(f"observe {target} --out seen --duration {duration}")
    wait_for(lambda: len(lines("seen")) > 3)
    return observer


def reported(options=""):
    return json.loads(cgbench(f"report seen --format json {options}").stdout)


def test_its_own_quota_is_named_by_any_kind_of_target_and_hides_the_demand():
    with busy("api.service", HOG, cpus=0.3) as hog:
        found = observe(hog.pid)
        for target in ("api", f"{TOP}/api.service", found["cgroup"]):
            assert json.loads(cgbench(f"limits {target} --format json").stdout)["quota_cpus"] == 0.3
        assert [row["cgroup"] for row in table(cgbench("top api --interval 10ms --format csv").stdout)] == [found["cgroup"]]
        for change, quota in (("apply", None), ("undo", 0.3)):
            subprocess.run(found["advice"][change].replace("sudo ", ""), shell=True, check=True)
            assert json.loads(cgbench("limits api --format json").stdout)["quota_cpus"] == quota
    assert (found["cause"], found["culprits"], found["saturated"]) == ("throttled", [found["cgroup"]], True)
    assert found["throttled_percent"] > 80 and found["cpus_used"] == pytest.approx(0.3, rel=0.25) and found["threads"][0]["name"] == "sh"
    assert (found["advice"]["cpus"], found["advice"]["settings"], found["what_if"]) == (None, None, [])
    assert found == reported() and "demand is unknown" in read("seen/report.html")


def test_a_limit_that_is_raised_is_not_blamed_for_the_backlog_of_the_one_before():
    with busy("api", words("workload service --rate 100 --work 4ms --arrivals fixed --duration 60s"), cpus=0.1):
        observer = watching("api", "8s")
        time.sleep(2)
        limit("api", 1.5)
        observer.wait()
    found = reported()
    assert (found["saturated"], found["limit_cpus"]) == (False, 1.5) and found["cause"] in ("none", "steal")
    assert found["cpus_used"] == pytest.approx(0.41, rel=0.15) and "saturated-before" in found["finding_codes"]


def test_a_parents_quota_is_named():
    with group("pod", cpus=0.3), busy("pod/api", HOG):
        found = observe("api")
    assert (found["cause"], found["throttled_percent"]) == ("parent", None) and found["culprits"][0].endswith("/pod")


def test_a_quota_that_the_parent_repeats_is_its_own_until_a_sibling_draws_on_it():
    with group("pod", cpus=0.3), busy("pod/api", HOG, cpus=0.3):
        alone = observe("api")
        with busy("pod/sidecar", HOG):
            beside = observe("api")
    assert (alone["cause"], beside["cause"]) == ("throttled", "parent")
    assert "/pod has a quota of 0.300 CPUs, which caps any higher limit" in " ".join(alone["warnings"])


def test_a_quota_below_the_target_is_found():
    with group("scope"), busy("scope/container", HOG, cpus=0.3):
        alone, limits = observe("scope"), json.loads(cgbench("limits scope --format json").stdout)
        with busy("scope/sidecar", ["sleep", "99"]):
            beside, listed = observe("scope"), json.loads(cgbench("limits scope --format json").stdout)
    assert (alone["cause"], limits["quota_cpus"]) == ("throttled", 0.3) and alone["cgroup"].endswith("/container")
    assert beside["cause"] == "throttled" and beside["culprits"][0].endswith("/container") and not beside["advice"]["settings"]
    assert "container" in json.dumps(listed["quotas_below"])


def test_the_neighbor_on_its_cpu_is_named_and_one_on_another_is_not():
    with busy("api", [*HOG[:3], *DUTY]), busy("near", HOG), busy("far", [HOG[0], "-c", str(CPUS[1]), *HOG[3:]]):
        found = observe("api", "--duration 2s")
        subprocess.run(found["advice"]["apply"].replace("sudo ", ""), shell=True, check=True)
        protected = observe("api", "--duration 2s")
    assert found["cause"] == "neighbor" and [path.split("/")[-1] for path in found["culprits"] if TOP in path] == ["near"]
    assert found["advice"]["weight"] >= 400 and found["advice"]["cpus"] is None and protected["cpus_used"] > found["cpus_used"]


def test_a_group_that_has_its_fair_share_is_no_victim():
    with busy("api", HOG), busy("near", HOG):
        found = observe("api", "--duration 2s")
    assert found["cause"] != "neighbor" and found["advice"]["weight"] is None


def test_what_ifs_need_no_root_and_a_replay_uses_as_much():
    with busy("api", DUTY), tempfile.TemporaryDirectory() as home:
        os.chown(home, 65534, 65534)
        found = observe("api", "--duration 2s", cwd=home, executable=f"/proc/self/fd/{(fd := os.open(CGBENCH, os.O_RDONLY))}", pass_fds=[fd], user=65534)
        os.close(fd)
        stolen_s = sum(line.get("steal_s") or 0 for line in lines(f"{home}/seen"))
        cgbench("observe api --duration 2s")
    assert found["cause"] == "none" or (found["cause"] == "steal" and stolen_s > 0.2), "nothing but a busy hypervisor holds it back"
    assert found["advice"]["at_least"] == (found["cause"] == "steal") and "--cpus" in found["advice"]["settings"]["docker"]
    tried = table(cgbench("report cgbench-results/latest --cpus 0.2,1 --period 100ms --burst 0,100% --format csv").stdout)
    assert [(row["cpus"], row["burst_us"], float(row["throttled_percent"]) > 50) for row in tried] == [
        ("0.2", "0", True), ("0.2", "20000", True), ("1", "0", False), ("1", "100000", False)]
    used = json.loads(cgbench("report cgbench-results/latest --format json").stdout)["cpus_used"]
    assert "observation" in cgbench("compare cgbench-results/latest cgbench-results/latest", status=2).stderr
    cgbench("sweep --mode quota --cpus 1 --neighbor none --runs 1 --workload 'replay cgbench-results/latest'")
    assert median("cpu_s", path="cgbench-results/latest/trials.csv") == pytest.approx(2 * used, rel=0.15)


@pytest.mark.parametrize("restarts", [False, True])
def test_a_target_that_ends_or_restarts_keeps_its_samples(restarts):
    with busy("api", HOG):
        observer = watching("api")
    if restarts:
        with busy("api", HOG):
            observer.wait()
    found = observer.wait() or reported()
    assert found["warning_codes"][0] == ("restarted" if restarts else "ended") and (found["duration_s"] > 2) == restarts


def test_a_changed_limit_a_delay_and_ctrl_c_are_told_apart():
    with busy("api", DUTY, cpus=0.9):
        observer = watching("api", "1h")
        limit("api", 0.8)
        observer.send_signal(signal.SIGSTOP)
        time.sleep(1)
        observer.send_signal(signal.SIGCONT)
        wait_for(lambda: len(lines("seen")) > 5)
        observer.send_signal(signal.SIGINT)
        assert observer.wait() == 130
    found = reported()
    assert found["warning_codes"][:2] == ["changed", "gaps"] and found["limit_cpus"] == 0.8
    assert found["advice"]["cpus"] == 0.8 and pathlib.Path("seen/report.html").exists()


def test_an_idle_target_and_a_short_recording_get_no_advice():
    with busy("api", ["sleep", "99"]):
        time.sleep(0.1)
        idle, short = observe("api"), observe("api", "--duration 200ms")
    assert (idle["cause"], short["cause"], idle["advice"]["cpus"], short["advice"]["cpus"]) == ("none", "unknown", None, None)
    assert (idle["finding_codes"][0], short["finding_codes"][0]) == ("idle", "short")


def test_a_target_that_is_not_one_group_of_its_own_is_refused():
    with group("a"), group("a/api"), group("b"), group("b/api"):
        assert "a/api, " in cgbench("observe api", status=2).stderr
    assert "cgbench top" in cgbench("observe no-such-name", status=2).stderr and "no process" in cgbench("observe 4194305", status=2).stderr
    assert "--burst" in cgbench(f"observe {TOP} --burst 200%", status=2).stderr and os.listdir() == []
    assert "root cgroup" in cgbench("observe 2", status=2).stderr  # kthreadd


def test_unreadable_files_are_an_error_with_the_fix():
    with group("api"):
        for home in HOMES:
            for file in (home / TOP / "api").glob("cpu*"):
                file.chmod(0o600)
        with open(CGBENCH) as program:
            error = cgbench("observe api", executable=f"/proc/self/fd/{program.fileno()}", pass_fds=[program.fileno()], user=65534, cwd="/", status=3).stderr
    assert "sudo" in error


def test_a_full_disk_keeps_the_seconds_before_it():
    with busy("api", HOG):
        done = cgbench("observe api --out seen --duration 1min", prefix=["prlimit", "--fsize=5000"], status=3)
    assert "samples before" in done.stderr and reported()["duration_s"] > 0.9
