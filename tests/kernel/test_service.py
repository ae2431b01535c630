"""Latency, and the search for a budget."""
import signal
import subprocess
import time

import pytest
from support import TWO, cgbench, experiment, median, metrics, needs_cgroups, on_a_quiet_host, read, rows, table, words

pytestmark = needs_cgroups


@pytest.mark.plain_build
@pytest.mark.parametrize("name", ["service", "go-service"])
def test_a_stall_is_not_hidden(name):
    run = subprocess.Popen(words(f"workload {name} --rate 200 --work 500us --duration 4s"), stdout=subprocess.PIPE, text=True)
    time.sleep(1)
    run.send_signal(signal.SIGSTOP)
    time.sleep(1)
    run.send_signal(signal.SIGCONT)
    found = metrics(run.communicate()[0])
    assert 880 < found["p99_ms"] < 1300 and found["p50_ms"] < 100


@pytest.mark.plain_build
def test_both_services_have_one_schedule_and_end_on_time_when_overloaded():
    ours, go = (metrics(cgbench(f"workload {name} --threads 1 --rate 500 --work 20ms --duration 500ms").stdout) for name in ("service", "go-service"))
    assert ours["requests"] == go["requests"] and min(ours["unfinished"], go["unfinished"]) > 0.8 * ours["requests"]
    assert ours["max_ms"] < 1000 and go["gomaxprocs"] == 1 and go["peak_rss_kb"] > 0


@pytest.mark.plain_build
@on_a_quiet_host
def test_a_quota_lengthens_the_tail_and_burst_removes_most_of_it():
    shown = cgbench("sweep --out out --mode quota --cpus 0.5,2 --burst 0,100% --neighbor none --runs 1 --seed 1 --verbose "
                    f"--within {TWO} --workload 'service --threads 8 --rate 70 --work 5ms --duration 6s'").stdout
    free, limited, burst = (median("p99_ms", cpus=cpus, burst=burst) for cpus, burst in ((2, 0), (0.5, 0), (0.5, "100%")))
    assert limited > 1.5 * free and burst - free < (limited - free) / 2
    assert median("throttled_periods", cpus=0.5, burst="100%") < median("throttled_periods", cpus=0.5, burst=0) / 2
    assert all(word in shown for word in ("p50_ms", "p99_ms", "throttled periods", "CPUs used", "1,000"))


SIZE = f"size --out out --within {TWO} --mode quota --jerry 'spin --threads 1' --workload 'spin --duration 400ms' --period 10ms --runs 3"


@on_a_quiet_host
def test_size_finds_the_budget_and_spells_it_for_each_tool():
    shown = cgbench(f"{SIZE} --resolution 0.25 --target 'cpus_used>0.37'").stdout
    assert all(part in shown for part in ("Use a limit of 0.5 CPUs", "--cpu-quota 5000", "cpu: 500m", "CPUQuota=50%"))
    assert "Use a limit of 0.5 CPUs" in read("out/report.html")


def test_size_says_when_no_budget_is_enough():
    [row] = table(cgbench(f"{SIZE} --resolution 1 --target 'cpus_used>5' --format csv", status=1).stdout)
    assert (row["mode"], row["cpus"], row["verdict"]) == ("quota", "", "out of reach")


def test_size_gives_no_verdict_on_a_command_that_always_fails():
    [row] = table(cgbench("size --out out --target 'p99_ms<5' --mode quota --cpus 1 --format csv -- false", status=4).stdout)
    assert row["verdict"] == "inconclusive" and "not measured" in row["note"]


def test_size_promises_nothing_about_neighbors_that_it_did_not_run():
    shown = cgbench("size --out out --target 'real_s<5' --mode share --cpus 1 --neighbor none -- true").stdout
    assert "without a neighbor" in shown and "the neighbors together" not in shown


def test_repeated_claims_are_told_apart():
    claims = "claims: [{name: ends, for: {q: [1, 2]}, measure: 'real_s[q={q}]', at_most: 5}]"
    shown = experiment(f"parameters: {{q: [1, 2]}}\ntenants: {{a: {{command: 'true'}}}}\n{claims}").stdout
    assert "ends, q=1" in shown and "ends, q=2" in shown


def test_size_stops_after_one_trial_for_a_metric_that_nobody_reports():
    assert "nope" in cgbench("size --out out --target 'nope<1' -- true", status=2).stderr
    assert len(rows(tenant="subject")) == 1
