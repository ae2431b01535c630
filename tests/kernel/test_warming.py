"""A server is measured warm, and a search runs on one that stays."""
import json
import shlex
import signal

import pytest
from servers import odd
from support import CGBENCH, TWO, as_the_search_says, burner, cgbench, lines, needs_cgroups, on_a_quiet_host, read, rows, start, wait_for

pytestmark = needs_cgroups
ALONE = f"--out out --within {TWO} --mode quota --neighbor none"


def load(port, more="--duration 1s"):
    return f"--load 'http http://127.0.0.1:{port}/ --rate 100 {more}'"


def trials():
    return [{row["tenant"]: row for row in line["tenants"]} for line in lines() if line["type"] == "trial"]


def test_a_server_is_measured_once_its_requests_have_stopped_getting_cheaper(port):
    def cost(options):
        done = cgbench(f"sweep {ALONE} --runs 1 {options} --", *odd(port, "warms"), CGBENCH)
        return done.stdout, [float(row["cpu_s"]) for row in rows(tenant="subject", path=f"{options.split()[1]}/trials.csv")][0]

    (said, warm), (_, cold) = cost(f"--out out --cpus 1 {load(port)}"), cost(f"--out cold --cpus 1 --cold {load(port)}")
    assert warm < cold / 2 and 1.5 < trials()[0]["subject"]["warm_after_s"] < 6 and "once it was warm" in said


def test_threads_that_follow_the_budget_are_named_and_a_warm_up_is_obeyed(port):
    said = cgbench(f"sweep {ALONE} --runs 1 --cpus 1,2 {load(port, '--duration 200ms --warmup 100ms')} --", *odd(port, "warms"), CGBENCH).stdout
    assert not any("warm_after_s" in trial["subject"] for trial in trials())
    assert "ActiveProcessorCount" in read("out/report.html") and "once it was warm" not in said


def test_under_a_command_the_servers_own_use_tells(port):
    cgbench(f"sweep {ALONE} --cpus 1 --runs 1 --ready true --load-command 'echo ran >> log; ab -k -t 1 http://127.0.0.1:{port}/' --extract ab --",
            *burner(port, 2000))
    assert trials()[0]["subject"]["warm_after_s"] < 3 and len(read("log").split()) >= 3


def search(port, more=""):
    server = f"echo started >> starts; exec {shlex.join(burner(port, 3000))}"
    return f"size {ALONE} --cpus 0.1,0.2,1.2,1.5,2 --target 'p99_ms<200' {load(port, '--duration 2s --warmup 100ms')} {more} --format json -- sh -c", server


@on_a_quiet_host
def test_a_search_keeps_one_server_and_fresh_ones_confirm(port):
    open("starts", "w").close()
    found = json.loads(cgbench(*search(port)).stdout)
    searched, confirmed = ([trial for trial in trials() if bool(trial["load"].get("search")) == wanted] for wanted in (True, False))
    assert found["modes"][0]["cpus"] == 1.2 and len(searched) >= 3 and len(read("starts").split()) == 1 + len(confirmed)
    for trial in searched + confirmed:
        assert trial["subject"]["cpus_used"] < trial["subject"]["quota_us"] / 1e5 * 1.5
        assert bool(trial["load"].get("ended_early")) == (trial["subject"]["quota_us"] < 30000)


def short_search(port):
    return f"size {ALONE} --cpus 1,1.5,2 --runs 2 --target 'p50_ms<500' {load(port, '--duration 300ms --warmup 100ms')} --"


def test_requests_that_fail_while_a_server_warms_are_counted_and_give_no_latency(port):
    done = cgbench(f"size {ALONE} --cpus 2 --runs 3 --target 'p50_ms<500' {load(port, '--duration 300ms')} --format json --", *odd(port, "stumbles"))
    [found] = json.loads(done.stdout)["modes"]
    assert (found["warming_errors"], found["warming_p99_ms"]) == (5, None) and "up to 5 requests failed" in " ".join(cgbench("report out").stdout.split())


def test_a_kept_server_that_dies_between_trials_is_started_again(port):
    cgbench(short_search(port), *odd(port, "quits"), status=as_the_search_says)
    assert len(trials()) >= 3 and {row["status"] for row in rows()} == {"ok"}


def test_what_a_kept_server_reports_when_it_is_stopped_is_in_no_later_trial(port):
    server = f"trap 'echo stopped_$$=1 >>$CGBENCH_METRICS; exit' TERM; {shlex.join(burner(port, 100))} & wait"
    cgbench(short_search(port), "sh", "-c", server, status=as_the_search_says)
    assert {len(trial["subject"]["metrics"]) for trial in trials() if not trial["load"].get("search")} == {1}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_search_that_is_stopped_leaves_no_server_and_goes_on(port, number):
    run = start(*search(port, "--runs 2"))
    wait_for(lambda: len(trials()) >= 2)
    run.send_signal(number)
    run.wait()
    if number == signal.SIGINT:
        before = trials()
        assert "stopped before its end" in cgbench("report out").stdout
        cgbench(*search(port, "--runs 2 --resume"), status=as_the_search_says)
        assert trials()[:len(before)] == before and lines()[-1]["type"] == "size"
