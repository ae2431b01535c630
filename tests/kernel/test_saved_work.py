"""Trials that are saved stay saved, and are judged by what was last asked."""
import json
import os
import pathlib
import shutil

import pytest
from support import CGBENCH, ROOT, TWO, cgbench, experiment, lines, needs_cgroups, rows, save, start, wait_for

pytestmark = needs_cgroups
ONE_CASE = "sweep --mode share --cpus 1 --neighbor none"
CLAIMED = "runs: 3\ntenants: {a: {command: [sleep, '0.05']}}\nclaims: [{name: quick, measure: 'real_s[a]', at_most: %s}]\n"


def test_a_queued_resume_keeps_what_was_added_while_it_waited():
    first = start(f"{ONE_CASE} --runs 10 --wait --out out -- sleep 0.1")
    wait_for(lambda: len(lines()) > 2)
    cgbench(f"{ONE_CASE} --runs 3 --wait --resume --out out -- sleep 0.1")
    assert first.wait() == 0 and len(rows()) == 10


def test_a_resume_is_judged_by_the_claim_as_it_is_now():
    experiment(CLAIMED % 5)
    experiment(CLAIMED % 0.001, "--resume", status=1)
    assert json.loads(cgbench("report out --format json").stdout)["claims"][0]["verdict"] == "fails" and len(rows()) == 3


def test_a_resume_with_another_timeout_is_refused():
    cgbench(f"{ONE_CASE} --runs 1 --timeout 5s --out out -- true")
    assert "its timeout was 5s, and is now 1s" in cgbench(f"{ONE_CASE} --runs 2 --timeout 1s --resume --out out -- true", status=2).stderr


@pytest.mark.parametrize("disturb, place", [(lambda: os.rename("out", "moved"), "moved"), (lambda: shutil.rmtree("out"), "out")])
def test_a_folder_that_is_renamed_or_deleted_loses_no_trial(disturb, place):
    run = start(f"{ONE_CASE} --runs 8 --out out -- sleep 0.1")
    wait_for(lambda: len(lines()) > 3)
    disturb()
    assert run.wait() == 0 and len(rows(f"{place}/trials.csv")) == len(lines(place)) - 2 == 8


def test_a_real_folder_named_latest_is_left_alone():
    os.makedirs("cgbench-results/latest")
    pathlib.Path("cgbench-results/latest/mine").touch()
    assert "latest" in cgbench(f"{ONE_CASE} --runs 1 --quiet -- true").stderr
    assert os.listdir("cgbench-results/latest") == ["mine"]


def test_size_answers_for_the_hardest_value():
    said = cgbench("size --mode quota --cpus 1,2 --runs 3 --neighbor none --target 'load<100' -L rate 50,150 --out out -- sh -c",
                   f"echo load=$(({{rate}} / $({CGBENCH} limits --threads))) >$CGBENCH_METRICS").stdout
    assert "Use a limit of 2 CPUs" in said and "serves them all" in said


def test_size_names_the_budget_that_was_out_of_reach():
    said = cgbench("size --mode quota --cpus 1,2 --runs 3 --neighbor none --target 'load<100' -L rate 50,500 --out out -- sh -c",
                   "echo load={rate} >$CGBENCH_METRICS", status=1).stdout
    assert "even with the largest tried, 2." in said


def resume_first_release(name, more="", **how):
    stored = ROOT / "tests/released/1.0.0" / name
    cgbench(f"{ONE_CASE} --runs 1 --within {TWO} --out here -- true")
    header, begun, *rest = lines(stored)
    begun["host"].update({fact: lines("here")[1]["host"][fact] for fact in ("kernel", "arena", "cpu_model", "cgroup")})
    save("out", [header, begun, *rest])
    command, options = header["command"].split(maxsplit=2)[1:]
    return stored, lines(), cgbench(f"{command} --resume --within {TWO} --out out {more} {options}", **how)


@pytest.mark.parametrize("name", ["sweep", "service"])
def test_a_result_of_the_first_release_resumes_and_gives_the_same_files(name):
    stored, _, _ = resume_first_release(name)
    for old in set(stored.glob("*.csv")) - {stored / "report.csv"}:
        true = [row for row in rows(old) if "quota" not in row or row["cpus"] != "2" or row["neighbor"] == "none"]  # all CPUs leave no neighbor
        assert [{key: row[key] for key in true[0]} for row in rows(f"out/{old.name}")] == true, old.name


@pytest.mark.parametrize("name, more", [("sweep", "--timeout 1min"), ("size", "")])
def test_one_that_had_other_defaults_is_refused_and_left_alone(name, more):
    _, before, done = resume_first_release(name, more, status=2)
    assert "cgbench 1.0.0 made with other defaults" in done.stderr and lines() == before and os.listdir("out") == ["results.jsonl"]
