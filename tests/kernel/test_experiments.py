"""Experiment files on the real kernel."""
import json
import os
import pathlib
import re
import subprocess

import pytest
from support import (CGBENCH, CPUS, ROOT, SLOW, TWO, cgbench, experiment, lines, median, needs_cgroups, on_a_quiet_host, pick, read, rows, running,
                     start, table, wait_for)

pytestmark = needs_cgroups


def most_cpu_s(row):
    """What a row's quota allows: its periods, a first and a last part of one, the burst, and a tick's overrun on each CPU."""
    return ((int(row["periods"]) + 2) * int(row["quota_us"]) + int(row["burst_us"] or 0)) / 1e6 + 0.01 * len(CPUS) * SLOW


def test_contended_weights_nested_groups_copies_and_idle():
    experiment("""
        duration: 4s
        tenants:
          pool:
            cpuset_count: 1
            mems: 0
            tenants:
              a: {weight: 100, workload: spin}
              b: {shares: 2048, tenants: {tasks: {copies: 2, workload: spin}}}
              c: {idle: true, workload: spin --threads 1}
    """, "--runs 1 --sample 1s")
    # Without the first second: while the others wait for the disk to start them, even an idle group runs.
    used = {row["tenant"]: sum(float(step["cpus_used"]) for step in rows("out/timeline.csv", tenant=row["tenant"])[1:]) for row in rows()}
    share = {tenant: 100 * cpus / used["pool"] for tenant, cpus in used.items()}
    assert share == pytest.approx({"pool": 100, "a": 33.3, "b": 66.7, "tasks-1": 33.3, "tasks-2": 33.3, "c": 0}, abs=2 + (SLOW > 1)), str(share)
    assert median("cpus_expected", tenant="b") == pytest.approx(0.666, abs=0.002)


def test_every_quota_setting_is_read_back_and_a_child_cannot_exceed_its_parent():
    experiment("""
        duration: 1s
        tenants:
          parent: {quota_time: 10ms, period: 50ms, burst: 50%, tenants: {child: {quota: 1, workload: spin}}}
    """, "--runs 1 --sample 50ms")
    [parent] = rows(tenant="parent")
    assert (parent["quota_us"], parent["period_us"], parent["burst_us"]) == ("10000", "50000", "5000")
    assert median("cpu_s", tenant="child") < most_cpu_s(parent) and int(parent["throttled_periods"]) > int(parent["periods"]) / 4 > 0
    timeline = rows("out/timeline.csv", tenant="parent")
    assert sum(float(row["throttled_periods"]) for row in timeline) == pytest.approx(int(parent["throttled_periods"]), abs=2)
    assert any(row["idle"] for row in rows("out/timeline.csv", cpu=CPUS[0]))


def test_a_background_command_restarts_and_is_ready_first():
    experiment("""
        tenants:
          server: {background: true, command: sleep 0.2; touch up, ready: test -e up}
          client: {command: test -e up && sleep 1}
    """, "--runs 1")
    assert "restarted" in rows(tenant="server")[0]["note"]


@pytest.mark.parametrize("shared", ["{}", "{size: 1}"])
def test_a_case_that_sets_no_varying_parameter_has_a_name(shared):
    experiment(f"parameters: {shared}\ntenants: {{a: {{command: 'true'}}}}\ncases: [{{}}, {{parameters: {{x: 1}}}}]", "--runs 3")
    assert re.search(r"^default +a ", cgbench("run x.yaml --dry-run").stdout, re.M)
    assert re.search(r"^default +\d", cgbench("compare out out", status=3).stdout, re.M)
    assert ">default: inconclusive</text>" in cgbench("compare out out --format html", status=3).stdout


def test_threads_auto_follows_the_quota():
    experiment("tenants: {a: {quota: 0.5, workload: service --threads auto --duration 100ms}}", "--runs 1")
    assert median("os_threads") == 2


def test_a_gap_between_expected_and_measured_is_flagged():
    shown = experiment("duration: 500ms\ntenants: {a: {command: [sleep, '9'], demand: 1}}", "--runs 4").stdout
    assert "a used" in shown and "settings promise 1" in shown and rows("out/summary.csv")[0]["gap"] == "yes"


def test_a_process_that_leaves_its_group_makes_the_trial_invalid():
    pathlib.Path("x.yaml").write_text("duration: 1s\ntenants: {a: {weight: 50, command: [sleep, '9']}, b: {command: [sleep, '9']}}")
    run = start("run x.yaml --out out --runs 1")
    group = running("a", "cpu.stat")
    running("b", "cpu.stat")
    pathlib.Path(group.replace("cgbench.a", "cgbench.b"), "cgroup.procs").write_text(read(f"{group}/cgroup.procs"))
    assert run.wait() == 4 and "left its group" in rows(tenant="a", status="invalid")[0]["note"]


def test_a_child_from_before_the_trial_is_not_charged_to_its_command():
    burner = f"({CGBENCH} workload spin --threads 1 --cpu-time 1s; touch burnt; until [ -e begun ]; do sleep 0.1; done) >/dev/null"
    inheriting = ["sh", "-c", f'{burner} & until [ -e burnt ]; do sleep 0.1; done; exec "$@"', "sh"]
    cgbench("sweep --out out --mode quota --cpus 1 --neighbor none --runs 1 -- sh -c", "touch begun; sleep 1", prefix=inheriting)
    assert [row["status"] for row in rows()] == ["ok"]


@pytest.mark.plain_build
def test_verify_fails_when_a_weight_is_changed_from_outside():
    run = start(f"verify --out out --runs 1 --seed 1 --within {TWO}")
    group = running("heavy", "cpu.stat")
    wait_for(lambda: len(os.listdir(f"/proc/{int(read(f'{group}/cgroup.procs'))}/task")) > 1)  # its set-up has been checked by then
    pathlib.Path(group, "cpu.shares" if os.path.exists(f"{group}/cpu.shares") else "cpu.weight").write_text("2")
    assert run.wait() == 4 and "a setting of heavy changed" in rows(tenant="heavy")[0]["note"]


@pytest.mark.long
@pytest.mark.plain_build
@on_a_quiet_host
def test_verify_finds_no_fault_in_this_kernel():
    checks = table(cgbench(f"verify --out out --within {TWO} --format csv").stdout)
    verdicts = [row["verdict"] for row in checks]
    assert "fails" not in verdicts and verdicts.count("holds") >= 7
    [threads] = pick(checks, claim="weights, unequal threads")
    assert float(threads["measured"]) == pytest.approx(1, rel=0.15)
    assert median("wait_s", tenant="many") > 3 * median("wait_s", tenant="few")  # it did have the threads


@pytest.mark.plain_build
def test_duty_uses_the_cpu_time_that_stress_ng_does():
    """On one CPU, so that whatever else runs there takes from both alike."""
    version = re.search(r"(\d+)\.(\d+)\.(\d+)", subprocess.check_output(["stress-ng", "--version"], text=True)).groups()
    pause = "catch-up" if tuple(map(int, version)) >= (0, 15, 8) else "fixed"
    experiment(f"""
        duration: 4s
        tenants:
          ours: {{cpuset: {CPUS[0]}, workload: duty --threads 1 --load 20% --slice 20ms --pause {pause}}}
          theirs: {{cpuset: {CPUS[0]}, command: stress-ng --cpu 1 --cpu-method int64 --cpu-load 20 --cpu-load-slice 20}}
    """, "--runs 1")
    assert median("cpu_s", tenant="ours") / median("cpu_s", tenant="theirs") == pytest.approx(1, rel=0.15)


@pytest.mark.plain_build
def test_duty_makes_up_for_throttling_only_when_asked():
    """A slice of 40 ms takes 200 ms under this quota. At 10% the pause is 360 ms, or 200; at 25% it is 120 ms, or none."""
    experiment("""
        duration: 4s
        x-slowed: &slowed {quota_time: 2ms, period: 10ms}
        tenants:
          default: {<<: *slowed, workload: duty --threads 1 --load 10% --slice 40ms}
          catching-up: {<<: *slowed, workload: duty --threads 1 --load 10% --slice 40ms --pause catch-up}
          pausing: {<<: *slowed, workload: duty --threads 1 --load 25% --slice 40ms --pause fixed}
          behind: {<<: *slowed, workload: duty --threads 1 --load 25% --slice 40ms --pause catch-up}
    """, "--runs 1")
    assert median("cpu_s", tenant="catching-up") == pytest.approx(0.4, rel=0.1)
    assert median("cpu_s", tenant="catching-up") / median("cpu_s", tenant="default") > 1.15
    assert median("cpu_s", tenant="behind") / median("cpu_s", tenant="pausing") > 1.2
    assert "catch-up" in cgbench("workload duty --pause catchup", status=2).stderr


def test_wait_s_is_the_threads_waiting():
    """On one CPU, three of four busy threads wait while one runs. The group's own entity never does."""
    experiment(f"""
        duration: 1s
        tenants:
          builtin: {{cpuset: {CPUS[0]}, workload: spin --threads 4}}
          command: {{cpuset: {CPUS[1]}, command: 'yes > /dev/null & yes > /dev/null'}}
    """, "--runs 1 --sample 100ms")
    assert median("wait_s", tenant="builtin") > 2.5 * median("cpu_s", tenant="builtin")
    assert median("wait_s", tenant="command") > 0.8 * median("cpu_s", tenant="command")
    assert {row["wait_s"] for row in rows("out/timeline.csv", tenant="builtin")} == {""}


@pytest.mark.parametrize("name", ["prime-private", "prime-shared"])
def test_the_reading_threads_share_one_descriptor_table(name):
    with start(f"workload {name} --threads 8 --range 1010001:1020000") as run:
        try:  # the main thread sees a file for each worker, and the one made before they started
            wait_for(lambda: subprocess.run(["ls", "-l", f"/proc/{run.pid}/fd"], capture_output=True).stdout.count(b"(deleted)") >= 9, 5)
        finally:
            run.kill()
    experiment(f"tenants: {{a: {{workload: '{name} --range 3:99'}}}}", "--runs 1")
    assert re.search(r'"revision": ?1\b', read("out/results.jsonl"))


def test_the_memory_neighbors_are_busy_and_hold_their_memory():
    experiment("duration: 500ms\ntenants: {c: {workload: cache --threads 1}, m: {workload: membw --threads 1 --size 64M}}", "--runs 1")
    assert median("max_rss_kb", tenant="c") > 32768 and median("max_rss_kb", tenant="m") > 65536 and all(int(row["ops"]) for row in rows())


def test_top_shows_a_throttled_group():
    pathlib.Path("x.yaml").write_text("duration: 1min\ntenants: {hog: {quota: 0.3, workload: spin}}")
    run = start("run x.yaml")
    running("hog")
    found = table(cgbench("top --count 2 --interval 500ms --format csv").stdout)
    run.terminate()
    run.wait()
    hog = [row for row in found if row["cgroup"].endswith("cgbench.hog")]
    assert len(hog) == 2 and hog[1]["limit_cpus"] == "0.3" and float(hog[1]["throttled_share"]) > 0.7
    assert float(hog[1]["cpus_used"]) == pytest.approx(0.3, abs=0.07)


@pytest.mark.parametrize("name, options", [("burstable", "window=300ms"), ("containers", "window=1s"), ("redis", "requests=5000"),
                                           ("redis-kubernetes", "requests=2000 --set most_ms=1000")])
def test_the_examples_run(name, options):
    cgbench(f"run --out out --runs 2 --set {options}", ROOT / f"docs/examples/{name}.yaml")
    assert name != "redis" or median("rps", tenant="client") > 0


def measured(metric, wanted):
    """`steady_s` is that of the one round of a case without a quota."""
    if metric != "steady_s":
        return median(metric, **wanted)
    [row] = [line["tenants"][0] for line in lines() if line.get("case") == rows(**wanted)[0]["case"]]
    return row["cpu_s"] / row.get("middle_cpus", row["cpus_used"])


ROW_12 = dict(tenant="subject", variant="published", workload="prime", neighbor="prime", row=12)
BURSTABLE = dict(tenant="vm", variant="burstable-2", pool="idle")
BUILD = ("CPU time stays", "cpu_s", dict(tenant="build", variant="one-cpu"), dict(tenant="build", variant="two-cpus"))


@pytest.mark.parametrize("name, options, claim, metric, above, below", [
    ("zorro-2015", "--set row=12,24", "cpuset agrees with share", "steady_s", dict(ROW_12, mode="cpuset"), dict(ROW_12, mode="share")),
    ("openvz-2014", "--set window=200ms", "weights need contention", "cpu_s", dict(tenant="b", variant=14), dict(tenant="a", variant=14)),
    ("ubicloud-2025", "--set window=300ms", "burst gains, burstable-2", "ops", dict(BURSTABLE, burst="100%"), dict(BURSTABLE, burst=0)),
    # Two CPUs get four requests a second, so a shorter window may hold none.
    ("gomaxprocs", "--set window=3s --set rate=200", "no difference at low rates", "mean_ms", dict(variant="host"), dict(variant="fit")),
    ("kernel-hacks", "", *BUILD),
    ("kernel-hacks", f"--set 'command={CGBENCH} workload prime --range 3:99 | cut -d, -f1,2' --set prepare=true", *BUILD),
], ids=["zorro", "openvz", "ubicloud", "gomaxprocs", "hacks", "hacks-command"])
def test_every_study_keeps_its_limits_measures_its_claim_and_writes_its_article(name, options, claim, metric, above, below):
    claims = table(cgbench(f"reproduce {name} --quick --runs 1 --within {TWO} --out out --format csv {options}").stdout)
    [found] = pick(claims, claim=claim)
    assert float(found["measured"]) == pytest.approx(measured(metric, above) / measured(metric, below), rel=1e-4)
    capped, pinned = [row for row in rows() if row["quota_us"]], [row for row in rows() if row["cpuset"].isdigit()]
    assert capped + pinned and [row for row in capped if float(row["cpu_s"]) > most_cpu_s(row)] == []
    assert [row for row in pinned if float(row["cpu_s"]) > 1.02 * float(row["real_s"]) + 0.02] == []
    assert "](chart-1.svg)" in read("out/article.md") and "Credit: " in read("out/article.md") and os.path.exists("out/chart-1.svg")


def test_a_change_from_the_deployed_settings_is_judged_and_an_import_runs():
    pathlib.Path("a.service").write_text("[Service]\nCPUQuota=20%\nCPUQuotaPeriodSec=10ms")
    line = f"--within {TWO} --deployed a.service --mode share --cpus 1 --neighbor none --runs 4 --workload 'spin --threads 1 --cpu-time 50ms'"
    assert "Change to share with 1 CPU: alone, the deployed settings (0.2 CPUs) took" in cgbench(f"sweep --out swept {line}").stdout
    gain, = json.loads(cgbench("report swept --format json").stdout)["deployed"]
    assert gain["verdict"] == "change" and gain["ratio"] > 2
    assert "The deployed settings, of 0.2 CPUs, miss the target" in cgbench(f"size --out sized {line} --target 'cpus_used>0.3'").stdout
    experiment(cgbench("import a.service").stdout, "--runs 1")
    assert median("cpus_steady", tenant="a") == pytest.approx(0.2, rel=0.1)


def test_the_case_for_burst_is_throttled_only_without_it():
    claims = {row["claim"]: float(row["measured"]) for row in table(cgbench(f"reproduce burst-2021 --quick --within {TWO} --out out --format csv").stdout)}
    assert claims["throttled below the quota"] >= 1 and median("throttled_periods", tenant="test", burst="100ms") < claims["throttled below the quota"]
