"""No gate or history passes what it could not judge."""
import json
import os
import pathlib
import re
import subprocess

import pytest
from records import TIMED_OUT, VIRTUAL, make, nights, release  # noqa: F401
from support import CGBENCH, ROOT, cgbench, read, table, told

pytestmark = pytest.mark.usefixtures("release")


def answer(line, **how):
    return json.loads(cgbench(f"{line} --format json", **how).stdout)


def as_command(header):
    for case in header["cases"]:
        case["tenants"][0].update(runs="./tool", is_built_in=False)


def test_a_guest_allows_for_drift_in_cpu_time_and_not_in_sleep():
    for cpu_s, status in ((0.2, 3), (0.0001, 1)):
        for name, factor in (("old", 1), ("new", 1.1)):
            make(name, lambda *_: {"real_s": 0.2 * factor, "cpu_s": cpu_s}, facts=VIRTUAL, elapsed_s=0.2)
        found = answer("compare old new", status=status)
        assert found["passed"] is False and (found["baseline_needed_s"] or 0) > 60 or status == 1
    make("old", facts=VIRTUAL, elapsed_s=0.2)
    make("new", lambda mode, beside, n: {"cpus_used": 0.5 if mode == "quota" and beside else 1}, facts=VIRTUAL, elapsed_s=0.2)
    assert "got as many CPUs as before" in cgbench("compare old old", status=3).stdout
    assert "got 0.50" in " ".join(cgbench("compare old new", status=3).stdout.split())


@pytest.mark.parametrize("flaw", [{"status": "failed"}, TIMED_OUT, {"metrics": {"errors": 3}}])
def test_one_bad_trial_of_a_baseline_hides_no_regression(flaw):
    make("old", lambda mode, beside, n: flaw if n == 4 else {}, rounds=20)
    make("new", lambda mode, beside, n: {"real_s": 20 + n / 100})
    assert {row["verdict"] for row in answer("compare old new", status=1)["comparison"]} == {"regressed"}


@pytest.mark.parametrize("name, status", [("ops", 1), ("tpm", 1), ("rows_per_s", 1), ("widgets", 2)])
def test_a_fixed_time_is_judged_by_what_is_reported(name, status):
    for folder, value in (("old", 8000), ("new", 4000)):
        make(folder, lambda mode, beside, n: {"metrics": {name: value + n}}, header=as_command)
    done = cgbench("compare old new --format csv", status=status)
    assert "--better" in done.stderr if status == 2 else {row["metric"] for row in table(done.stdout)} == {name}
    cgbench(f"compare old new --metric {name} --better higher", status=1)


def test_fixed_work_is_judged_by_its_time_whatever_is_reported():
    for folder, seconds in (("old", 2), ("new", 3)):
        make(folder, lambda mode, beside, n: {"real_s": seconds + n / 1000, "metrics": {"ops": 500, "widgets": 7}}, header=as_command)
    assert {row["metric"] for row in answer("compare old new", status=1)["comparison"]} == {"real_s"}


def test_a_name_that_does_not_tell_ranks_nothing():
    make("r", lambda mode, beside, n: {"metrics": {"widgets": len(mode) * 100 + n}})
    found = answer("report r --metric widgets")
    assert {row["verdict"] for row in found["rankings"] + found["contrasts"]} == {"undecided"} and found["finding_codes"][0] == "no-direction"


def test_a_failed_first_folder_does_not_choose_the_metric():
    folders = nights(16, lambda n: {"status": "failed"} if n == 0 else {"metrics": {"p99_ms": (30 if n >= 11 else 10) + n % 3 / 10}})
    for option in ("", "--metric p99_ms"):
        changes = answer(f"report --history {option} {folders}")["changes"]
        assert {(change["kind"], change["metric"], change["folder"]) for change in changes} == {("failing", "p99_ms", "16"), ("step", "p99_ms", "5")}
        assert {row["metric"] for row in answer(f"report {option} 16 15 14")["fleet"]} == {"p99_ms"}


@pytest.mark.parametrize("late", [None, {"metrics": {}}])
def test_nights_without_a_trial_or_the_metric_are_failing(late):
    for n in range(16):
        make(str(n), lambda *_: late if n >= 11 else {"metrics": {"p99_ms": 10 + n % 3 / 10}}, rounds=1, start={"date": f"2026-01-{n + 1:02}T03:00:00Z"})
    assert {(change["kind"], change["folder"]) for change in answer("report --history " + " ".join(map(str, range(16))))["changes"]} == {("failing", "11")}


def test_a_case_with_too_few_nights_gets_no_all_clear():
    def without_quota(header):
        header["cases"] = [case for case in header["cases"] if case["parameters"]["mode"] != "quota"]
    for n in range(8):
        make(str(n), rounds=1, start={"date": f"2026-01-{n + 1:02}T03:00:00Z"}, header=without_quota if n < 3 else lambda line: None)
    codes = told("report --history 0 1 2 3 4 5 6 7")
    assert codes == ["few-nights-of-case"] * 2


def test_two_programs_are_pointed_to_race():
    assert "cgbench race" in cgbench("compare /bin/true /bin/false", status=2).stderr


def run_sample(script, sudo):
    """With a stand-in for sudo, and the kept results in the test's own folder."""
    os.makedirs("bin", exist_ok=True)
    for name, text in (("sudo", sudo), ("make", "true"), ("cgbench", f'exec {CGBENCH} "$@"')):
        pathlib.Path("bin", name).write_text(f"#!/bin/sh\n{text}\n")
        pathlib.Path("bin", name).chmod(0o755)
    return subprocess.run(["sh", "-ec", script.replace("/var/lib/cgbench", "kept")], capture_output=True,
                          env={**os.environ, "PATH": f"{os.getcwd()}/bin:{os.environ['PATH']}", "RUNNER": "one"}).returncode


def test_gitlabs_sample_keeps_a_failing_night():
    make("kept/baseline")
    make("fleet/one", lambda *_: {"real_s": 9})
    after = re.search(r"after_script:(.*?)  artifacts", read(ROOT / "docs/ci/gitlab.yml"), re.S)[1]
    run_sample("\n".join(re.findall(r"^ +- (.*)", after, re.M)), 'exec "$@"')
    assert len(os.listdir("kept/nights")) == 1 and "<failure" in read("compare.xml") and read("history.html")


def test_sudos_own_failure_stops_a_bisection():
    assert run_sample(re.search(r"^git bisect run (sh -c .*sudo.*)", read(ROOT / "docs/ci.md"), re.M)[1], "exit 1") == 128
