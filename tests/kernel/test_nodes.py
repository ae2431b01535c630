"""`observe` on many groups of our own, through their parent."""
import contextlib
import json
import os
import resource
import signal
import subprocess
import tempfile

import pytest
from live import OWN, TOP, busy, group, observe, weigh
from prometheus_client.parser import text_string_to_metric_families
from support import CGBENCH, CPUS, cgbench, lines, needs_cgroups, read, start, table, wait_for

pytestmark = needs_cgroups
SLEEPER = ["sleep", "99"]


def hog(cpu=0):
    return ["taskset", "-c", str(CPUS[cpu]), "sh", "-c", "while :; do :; done"]


@pytest.fixture(autouse=True)
def top(leaves_nothing):
    with group():
        yield


def by_name(found):
    return {os.path.basename(one["path"]): one for one in found["groups"]}


def blame_of(found, victim):
    return {os.path.basename(row["culprit"]): row["wait_s"] for row in found["blame"] if row["victim"].endswith(victim)}


def test_each_group_gets_its_state_and_the_advice_can_be_applied():
    hostile = "a'b\" $(touch x) \\"
    with busy(hostile, hog(1), cpus=0.2), busy("weak", hog()), busy("loud", hog()), busy("large", SLEEPER), busy("asleep", SLEEPER):
        weigh("weak", 10), weigh("large", 400)
        found = observe(TOP, "--duration 2s")
        script = cgbench("report seen --format commands").stdout
        subprocess.run(["sh", "-ec", 'sudo() { "$@"; }\n' + script], check=True, stdout=subprocess.DEVNULL)
        after = by_name(observe(TOP))
    assert [(name, one["state"]) for name, one in by_name(found).items()] == [
        (hostile, "throttled"), ("weak", "starved"), ("loud", "noisy"), ("large", "oversized"), ("asleep", "idle")]
    assert found["findings"][0] == "Of 5 groups, 1 is throttled, 1 starved, 1 noisy, 1 oversized and 1 fine or idle."
    assert after[hostile]["limit_cpus"] is None and after["weak"]["cpus_used"] > 0.5 and not os.path.exists("x")
    assert "asleep" not in cgbench("report seen").stdout and len(table(read("seen/summary.csv"))) == 5
    gauges = {family.name: family.samples for family in text_string_to_metric_families(cgbench("report seen --format prometheus").stdout)}
    assert {os.path.basename(sample.labels["path"]): sample.value for sample in gauges["cgbench_cpus_used"]} == {
        name: one["cpus_used"] for name, one in after.items()}
    assert len(json.loads(cgbench("report seen seen --format json").stdout)["groups"]) == 10


def test_after_the_plan_no_group_is_in_trouble():
    service = [*hog()[:3], CGBENCH, *"workload service --threads 1 --rate 100 --work 1ms --duration 1min".split()]
    with busy("api", service), busy("search", service), busy("backup", hog()):
        weigh("api", 2), weigh("search", 2)
        before = by_name(observe(TOP, "--duration 2s"))
        subprocess.run(["sh", "-ec", 'sudo() { "$@"; }\n' + cgbench("report seen --format commands").stdout], check=True, stdout=subprocess.DEVNULL)
        after = by_name(observe(TOP, "--duration 2s --trace"))
    assert before["backup"]["advice"]["idle"] and before["api"]["wait_per_wakeup_ms"] > 2 > after["api"]["wait_per_wakeup_ms"]
    assert {one["cause"] for one in after.values()} <= {"none", "steal"} and "Who made whom wait" in cgbench("report seen").stdout


def test_brief_processes_are_not_judged_by_the_shell_that_starts_them():
    loop = [*hog()[:5], "head -c 5M /dev/zero >blob; while :; do md5sum blob; sleep .03; done"]
    with busy("loop", loop), busy("hog", hog()):
        weigh("loop", 1000)
        plain, traced = (observe("loop", f"--duration 2s {flag}")["cause"] for flag in ("", "--trace"))
    assert "neighbor" not in (plain, traced) and traced != "unknown"


def test_a_thread_has_its_name_from_after_an_exec():
    with busy("api", ["sh", "-c", "timeout 1.5 sh -c 'sleep 9'; exec md5sum /dev/zero"]):
        assert observe("api", "--duration 4s")["threads"][0]["name"] == "md5sum"


def test_a_task_of_nomad_is_found_by_its_name_or_its_allocation():
    with busy("5456bd7a-9fc0-c0dd-6131-cbee77f57577.redis-cache.scope", SLEEPER):
        assert len({cgbench(f"limits {name} --format json").stdout for name in ("redis-cache", "5456bd7a", "5456bd7a/redis-cache")}) == 1


@pytest.mark.plain_build
def test_a_trace_fits_into_little_locked_memory():
    with busy("api", hog()):
        assert "blame" in observe("api", "--duration 1s --trace", prefix=["prlimit", "--memlock=3276800", "setpriv", "--bounding-set=-ipc_lock"])


def test_equal_groups_get_equal_verdicts():
    with contextlib.ExitStack() as stack:
        for number in range(20):
            stack.enter_context(busy(f"g{number}", hog(number % 2)))
        found = observe(TOP, "--duration 3s")
    assert len(found["groups"]) == 20 and len({one["cause"] for one in found["groups"]}) == 1
    assert "noisy" not in {one["state"] for one in found["groups"]}


def test_groups_that_come_and_go_are_followed_until_ctrl_c():
    def seconds_of(name):
        return sum((line.get("of") or "").endswith(name) for line in lines("seen"))

    with busy("stays", SLEEPER):
        with busy("goes", hog()):
            observer = start(f"observe {TOP} --out seen --duration 1min")
            wait_for(lambda: seconds_of("goes") > 0)
        with busy("comes", hog(), cpus=0.2):
            wait_for(lambda: seconds_of("comes") > 1)
            observer.send_signal(signal.SIGINT)
            assert observer.wait() == 130
    found = by_name(json.loads(cgbench("report seen --format json").stdout))
    assert found["comes"]["state"] == "throttled" and found["goes"]["warning_codes"][0] == "ended"
    assert found["stays"]["duration_s"] > found["comes"]["duration_s"]


def test_a_full_disk_keeps_the_seconds_before_it():
    with busy("api", hog(), cpus=0.3), busy("other", SLEEPER):
        error = cgbench(f"observe {TOP} --out seen --duration 1min", status=3,
                        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))).stderr
    assert "File too large" in error and by_name(json.loads(cgbench("report seen --format json").stdout))["api"]["state"] == "throttled"


def test_the_events_agree_with_schedstat_and_spare_the_busiest_group():
    with busy("weak", hog()), busy("loud", hog()), busy("elsewhere", hog(1)):
        weigh("weak", 20)
        found = observe(f"{TOP}/weak {TOP}/elsewhere", "--duration 3s --trace")
    waits = blame_of(found, "weak")
    assert max(waits, key=waits.get) == "loud" and "elsewhere" not in waits and by_name(found)["weak"]["culprits"][0].endswith("/loud")
    assert sum(waits.values()) == pytest.approx(sum(line["wait_s"] for line in lines("seen") if (line.get("of") or "").endswith("weak")), rel=0.05)
    assert "Who delays whom" in read("seen/report.html")


def test_a_neighbor_that_runs_during_a_throttling_is_not_blamed():
    with busy("api", hog(), cpus=0.3), busy("filler", hog()):
        weigh("filler", 1)
        found = observe("api", "--duration 2s --trace")
    waits = blame_of(found, "api")
    assert found["cause"] == "throttled" and waits["quota"] > 5 * waits.get("filler", 0)


def test_without_the_rights_to_trace_the_samples_answer():
    with busy("api", hog(), cpus=0.3), tempfile.TemporaryDirectory() as home, open(CGBENCH) as program:
        os.chown(home, 65534, 65534)
        found = observe("api", "--duration 1s --trace", cwd=home, executable=f"/proc/self/fd/{program.fileno()}", pass_fds=[program.fileno()], user=65534)
    assert found["cause"] == "throttled" and "use sudo" in found["warnings"][0] and "blame" not in found


@pytest.mark.plain_build
def test_too_many_groups_are_refused():
    with contextlib.ExitStack() as stack:
        for number in range(501):
            stack.enter_context(busy(f"g{number}", SLEEPER))
        assert "501 groups" in cgbench(f"observe {TOP} --out seen", status=2).stderr


@pytest.mark.plain_build
def test_a_container_that_comes_past_the_limit_is_told_of():
    container = f"docker-{'a' * 64}.scope"
    with contextlib.ExitStack() as stack:
        for number in range(500):
            stack.enter_context(busy(f"g{number}", SLEEPER))
        observer = start(f"observe {TOP} --out seen --duration 1min")
        wait_for(lambda: lines("seen"))
        with group(container), busy(f"{container}/init", SLEEPER):
            wait_for(lambda: container in read("seen/results.jsonl"))
            observer.send_signal(signal.SIGINT)
            assert observer.wait() == 130
    assert any("1 group could not be watched" in text and container in text
               for text in json.loads(cgbench("report seen --format json").stdout)["warnings"])


def test_top_sorts_and_leaves_out_parents():
    with group("pod"), busy("pod/b.service", hog(), cpus=0.2), busy("a.service", hog(1)):
        use, throttled = ([row["name"] for row in table(cgbench(f"top {OWN / TOP} --interval 300ms --no-parents --sort {key} --format csv").stdout)]
                          for key in ("use", "throttled"))
    assert use == ["a.service", "b.service"] == throttled[::-1]
    assert "throttled" in cgbench("top --sort throtled", status=2).stderr
