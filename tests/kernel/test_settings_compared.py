"""Any setting against another: axes, files of a group, conclude, support and bisection."""
import json
import os
import signal

import pytest
from support import TWO, as_the_gate_says, cgbench, experiment, lines, needs_cgroups, on_a_quiet_host, read, rows, running, start, wait_for

pytestmark = needs_cgroups
ALONE = f"sweep --within {TWO} --mode quota --cpus 1 --neighbor none"


@on_a_quiet_host
def test_the_values_of_a_parameter_are_compared_until_decided():
    found = json.loads(cgbench(f"{ALONE} --out out -L t 0.05,0.1 --decide 20s --format json -- sleep {{t}}").stdout)
    contrast, = found["contrasts"]
    assert found["findings"][0].startswith("For t, 0.1 is worse than") and contrast["verdict"] == "worse" and len(rows()) < 40
    assert "For t, 0.1 is worse" in read("out/article.md") and "--resume" not in read("out/article.md")


def test_a_file_of_the_group_is_an_axis_and_the_plan_knows_of_it():
    cgbench(f"sweep --within {TWO} --out out --mode quota --cpus 1 --neighbor none --runs 1 --cgroup cpu.weight=50,200 --cgroup cpu.idle=0 -- true")
    assert {row["cpu.weight"]: row["shares"] or row["weight"] for row in rows()} in ({"50": "512", "200": "2048"}, {"50": "50", "200": "200"})
    assert "cpu.nothing" in cgbench(f"{ALONE} --cgroup cpu.nothing=1 -- touch ran", status=3).stderr and not os.path.exists("ran")


@pytest.mark.parametrize("command, status", [("true", 0), ("false", 4)])
def test_conclude_follows_every_trial(command, status):
    cgbench(f"{ALONE} --runs 2 --prepare 'echo p >> log' --conclude 'echo c >> log' -- {command}", status=status)
    assert read("log").split() == ["p", "c", "p", "c"]


def test_conclude_follows_an_interrupted_trial_and_a_second_signal_ends_it():
    run = start(f"{ALONE} --conclude 'touch begun; sleep 99' -- sleep 99")
    running("subject")
    run.send_signal(signal.SIGINT)
    wait_for(lambda: os.path.exists("begun"))
    run.send_signal(signal.SIGINT)
    assert run.wait(10) == 130


def test_a_conclude_that_fails_is_a_fault():
    cgbench(f"{ALONE} --out out --runs 1 --conclude 'echo stuck; false' -- true", status=4)
    assert "conclude failed: stuck" in rows()[0]["note"]


def test_a_tenant_in_support_is_never_judged():
    experiment("duration: 50ms\nroles: {support: [loader]}\nparameters: {n: [1, 2]}\ntenants: {a: {workload: 'spin --threads {n}'}, loader: {workload: duty}}",
               "--runs 2")
    assert {row["tenant"] for row in rows("out/contrasts.csv")} == {"a"}
    assert "loader" not in cgbench("compare out out --format csv", status=as_the_gate_says).stdout and lines()[0]["cases"][0]["tenants"][1]["is_support"]


@on_a_quiet_host
def test_bisect_exits_as_git_needs():
    line = f"{ALONE} --name job --margin 20%"
    cgbench(f"{line} --out out --decide 9s --runs 12 -- sleep 0.05")
    for command, time, status in (("sleep 0.05", "9s", 0), ("sleep 0.1", "9s", 1), ("false", "1s", 125), ("sleep 0.05", "1ms", 125)):
        cgbench(f"{line} --decide {time} --against out --bisect -- {command}", status=status)
