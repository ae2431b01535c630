"""Experiment files on the real kernel."""
import os
import pathlib

import pytest
from support import (CGBENCH, CPUS, ROOT, SLOW, TWO, cgbench, experiment, median, needs_cgroups, on_a_quiet_host, pick, read, rows, running,
                     start, table)

pytestmark = needs_cgroups


@on_a_quiet_host
def test_contended_weights_nested_groups_copies_and_idle():
    experiment("""
        duration: 2s
        tenants:
          pool:
            cpuset_count: 1
            mems: 0
            tenants:
              a: {weight: 100, workload: spin}
              b: {shares: 2048, tenants: {tasks: {copies: 2, workload: spin}}}
              c: {idle: true, workload: spin --threads 1}
    """, "--runs 1")
    share = {row["tenant"]: 100 * float(row["cpu_s"]) / median("cpu_s", tenant="pool") for row in rows()}
    assert share == pytest.approx({"pool": 100, "a": 33.3, "b": 66.7, "tasks-1": 33.3, "tasks-2": 33.3, "c": 0}, abs=2 + (SLOW > 1))
    assert median("cpus_expected", tenant="b") == pytest.approx(0.666, abs=0.002)


@on_a_quiet_host
def test_every_quota_setting_is_read_back_and_a_child_cannot_exceed_its_parent():
    experiment("""
        duration: 1s
        tenants:
          parent: {quota_time: 10ms, period: 50ms, burst: 50%, tenants: {child: {quota: 1, workload: spin}}}
    """, "--runs 1 --sample 50ms")
    [parent] = rows(tenant="parent")
    assert (parent["quota_us"], parent["period_us"], parent["burst_us"]) == ("10000", "50000", "5000")
    assert median("cpus_used", tenant="child") < 0.27 and int(parent["throttled_periods"]) > 10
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


def test_threads_auto_follows_the_quota():
    experiment("tenants: {a: {quota: 0.5, workload: service --threads auto --duration 100ms}}", "--runs 1")
    assert median("os_threads") == 2


def test_a_gap_between_expected_and_measured_is_flagged():
    shown = experiment("duration: 500ms\ntenants: {a: {command: [sleep, '9'], demand: 1}}", "--runs 4").stdout
    assert "gap: a used" in shown and rows("out/summary.csv")[0]["gap"] == "yes"


def test_a_process_that_leaves_its_group_makes_the_trial_invalid():
    pathlib.Path("x.yaml").write_text("duration: 1s\ntenants: {a: {weight: 50, command: [sleep, '9']}, b: {command: [sleep, '9']}}")
    run = start("run x.yaml --out out --runs 1")
    group = running("a", "cpu.stat")
    running("b", "cpu.stat")
    pathlib.Path(group.replace("cgbench.a", "cgbench.b"), "cgroup.procs").write_text(read(f"{group}/cgroup.procs"))
    assert run.wait() == 4 and "left its group" in rows(tenant="a", status="invalid")[0]["note"]


@pytest.mark.plain_build
def test_verify_fails_when_a_weight_is_changed_from_outside():
    run = start(f"verify --out out --runs 1 --seed 1 --within {TWO}")
    group = running("heavy", "cpu.stat")
    pathlib.Path(group, "cpu.shares" if os.path.exists(f"{group}/cpu.shares") else "cpu.weight").write_text("2")
    assert run.wait() == 4 and "a setting of heavy changed" in rows(tenant="heavy")[0]["note"]


@pytest.mark.plain_build
@on_a_quiet_host
def test_verify_finds_no_fault_in_this_kernel():
    verdicts = [row["verdict"] for row in table(cgbench(f"verify --out out --within {TWO} --format csv").stdout)]
    assert "fails" not in verdicts and verdicts.count("holds") >= 7


@pytest.mark.plain_build
@on_a_quiet_host
def test_duty_uses_the_cpu_time_that_stress_ng_does():
    experiment("""
        duration: 3s
        tenants:
          ours: {cpuset_count: 1, workload: duty --threads 1 --load 45%}
          theirs: {cpuset_count: 1, command: stress-ng --cpu 1 --cpu-method int64 --cpu-load 45 --cpu-load-slice 100}
    """, "--runs 1")
    assert median("cpus_used", tenant="ours") == pytest.approx(median("cpus_used", tenant="theirs"), abs=0.05)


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
@on_a_quiet_host
def test_the_examples_run(name, options):
    cgbench(f"run --out out --runs 2 --set {options}", ROOT / f"docs/examples/{name}.yaml")
    assert name != "redis" or median("rps", tenant="client") > 0


@pytest.mark.parametrize("name, options", [
    ("zorro-2015", "--set row=12,24"), ("openvz-2014", "--set window=200ms"), ("ubicloud-2025", "--set window=300ms"),
    ("gomaxprocs", "--set window=300ms --set rate=4000"), ("kernel-hacks", ""),
    ("kernel-hacks", f"--set 'command={CGBENCH} workload prime --range 3:99 | cut -d, -f1,2' --set prepare=true"),
])
def test_every_study_runs_and_writes_its_article(name, options):
    claims = table(cgbench(f"reproduce {name} --quick --runs 1 --within {TWO} --out out --format csv {options}").stdout)
    assert [row for row in pick(claims, verdict="inconclusive") if row["measured"]]
    assert "](chart-1.svg)" in read("out/article.md") and "Credit: " in read("out/article.md") and os.path.exists("out/chart-1.svg")
