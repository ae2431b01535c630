"""What would pass for a success, and what would leak, on real runs."""
import json
import pathlib
import shutil
import subprocess
import xml.etree.ElementTree as xml

import pytest
from support import CPUS, ROOT, TWO, cgbench, experiment, lines, needs_cgroups, read, rows, save, table

pytestmark = needs_cgroups
ALONE = "sweep --mode cpuset --cpus 1 --neighbor none"


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_a_failure_before_a_pipe_fails_the_trial_and_nothing_else_changes(shell):
    cases = {
        "job | tee log": 3, "false | true": 1, "true | job | cat; echo done": 3, "(job; exit) | cat && echo on": 3, "set -e; { job; echo no; } | cat": 3,
        "for i in 1 2; do job; done |\n  cat": 3, "if true; then job 2>&1 | cat; fi": 3, "f() { job | cat; }; f": 3, "job <<E | cat\na | b (\nE": 3,
        "case a in a|b) job | cat;; (c) ;; esac": 3, "echo \"$(echo ')|')\" '|' \\| | job >/dev/null | cat # |": 3, "job | cat || exit 9": 3,
        "yes | head -1 && echo on": 0, "job | cat || true": 0, "if job | grep -q x; then echo no; fi": 0, "! job | grep x": 0,
        "i=0; until job | test $i = 1; do i=1; done": 0, "echo $((1 | 2)) | cat": 0, "job | cat & wait": 0}
    pathlib.Path("job").write_text("#!/bin/sh\nexit 3\n")
    pathlib.Path("job").chmod(0o755)
    cases = {line.replace("job", "./job"): code for line, code in cases.items()}
    experiment(json.dumps({"cases": [{"name": f"c{n}", "tenants": {"a": {"command": [shell, "-c", line]}}} for n, line in enumerate(cases)]}),
               "--runs 1", status=4)
    for n, (line, code) in enumerate(cases.items()):
        alone = subprocess.run([shell, "-c", line], capture_output=True, text=True).stdout
        assert [(row["exit_code"], row["status"]) for row in rows(variant=f"c{n}")] == [(str(code), "failed" if code else "ok")], line
        assert read(f"out/logs/case{n + 1}-a.log").partition("\n")[2] == alone, line


def test_a_pipeline_counts_in_prepare_and_can_have_an_accepted_status():
    cgbench(f"{ALONE} --runs 1 --out out --prepare 'false | cat' -- true", status=4)
    assert "prepare failed" in rows()[0]["note"]
    cgbench(f"{ALONE} --runs 1 --accept-exit 1 -- sh -c 'false | cat'")


def test_a_tool_that_runs_for_a_fixed_time_is_judged_by_its_rate():
    for folder, prime in (("old", 2000), ("new", 20000)):
        cgbench(f"{ALONE} --runs 3 --out {folder} --name tool --extract sysbench -- sysbench cpu --time=1 --cpu-max-prime={prime} run")
    assert [(row["metric"], row["verdict"]) for row in table(cgbench("compare old new --format csv", status=1).stdout)] == [("rps", "regressed")]


def test_modes_do_not_tie_for_a_program_that_ignores_its_cpus():
    found = json.loads(cgbench(f"sweep --within {TWO} --mode share,quota --cpus 0.5 --runs 2 --format json --accept-exit 124 "
                               "-- timeout 0.5 sh -c 'while :; do :; done'").stdout)
    assert [metric["name"] for metric in found["metrics"]] == ["cpus_used"]


def test_size_gives_no_answer_for_work_that_a_daemon_does():
    subprocess.run(["mkfifo", "ask", "answer"], check=True)
    with subprocess.Popen(["sh", "-c", "while read _ <ask; do timeout 0.3 sh -c 'while :; do :; done'; echo >answer; done"]) as daemon:
        try:
            found = json.loads(cgbench(f"size --within {TWO} --mode quota --cpus 0.5,1 --runs 2 --target 'real_s<9' --format json "
                                       "-- sh -c 'echo >ask; read _ <answer'", status=3).stdout)
        finally:
            daemon.kill()
    assert (found["winner"], found["settings"]) == (None, {}) and "outside the group" in found["modes"][0]["note"]


def test_a_gate_and_every_report_of_its_folder_agree():
    job = "--name job -- sh -c 'i=0; while [ $i -lt 9000 ]; do i=$((i+1)); done'"
    cgbench(f"{ALONE} --baseline 300ms --out base {job}")
    assert lines("base")[-1]["spent_s"] > 0.2
    record = lines("base")
    record[1]["host"]["virtual"] = "yes"
    save("base", record)
    for option, status, element in (("", 3, "error"), ("--fail-on inconclusive", 1, "failure"), ("--fail-on regressed", 0, "skipped")):
        shutil.copytree("base", "used")
        shutil.rmtree("out", ignore_errors=True)
        live = json.loads(cgbench(f"{ALONE} --decide 300ms --margin 1% --against used --out out --format json {option} {job}", status=status).stdout)
        shutil.rmtree("used")
        assert json.loads(cgbench("report out --format json").stdout) == live and (live["passed"], live["regression"]) == (status == 0, "too noisy")
        assert live["baseline_needed_s"] > 1 and live["comparison"][0]["cpus_used_ratio"] == pytest.approx(1, abs=0.3)
        assert len(list(xml.fromstring(cgbench("report out --format junit").stdout).iter(element))) == 1
        assert cgbench("report out --format csv").stdout == read("out/summary.csv") and rows("out/summary.csv")[0]["regression"] == "too noisy"
        headline = cgbench("report out").stdout.partition(" at a margin")[0]
        assert headline.startswith("The gate") and headline in read("out/report.html") and headline in read("out/article.md")
        for form in set(cgbench("--complete report --format").stdout.split()) - {"commands"}:
            done = cgbench(f"report out --format {form}")
            assert headline in done.stdout + done.stderr, form


def test_no_file_of_a_result_holds_a_password():
    line = (f"sweep --within {TWO} --mode quota --cpus 1 --runs 1 --out out --env PGPASSWORD=zq1 --prepare 'true postgres://app:zq2@host/db' "
            "--neighbor-command 'API_TOKEN=zq3-long sh -c \"echo \\$API_TOKEN; exec sleep 9\"' -L db 'pg://u:zq4@h,pg://u:zq5@h' "
            "--resume -- sh -c 'echo $0 $1' --pgsql-password=zq6 {db}")
    cgbench(line)
    cgbench(line.replace("--runs 1", "--runs 2"))
    assert len({row["case"] for row in rows(tenant="subject", round=2)}) == 4
    assert [str(file) for file in pathlib.Path("out").rglob("*") if "zq" in read(file)] == []
    assert "API_TOKEN=*** sh -c" in lines()[0]["command"]
    assert "another masked value" in cgbench(line.replace("zq1", "zq9"), status=2).stderr


def test_an_older_records_passwords_are_hidden_and_it_still_serves_as_a_baseline():
    line = f"sweep --within {CPUS[0]} --mode cpuset --cpus 1 --neighbor none --env PGPASSWORD=zq1"
    job = "-- sh -c 'sleep 0.05' --db-password=zq2"
    cgbench(f"{line} --out old {job}")
    text = read("old/results.jsonl").replace("PGPASSWORD=***", "PGPASSWORD=zq1").replace("***", "zq2")
    pathlib.Path("old/results.jsonl").write_text(text)
    for form in ("html", "markdown", "json", "csv", "junit", "bencher"):
        assert "zq" not in cgbench(f"report old --verbose --format {form}").stdout
    assert "differed" not in cgbench(f"{line} --out out --decide 9s --margin 50% --against old {job}").stderr
    assert [str(file) for file in pathlib.Path("out").rglob("*") if "zq" in read(file)] == []


def test_a_search_that_1_2_0_was_stopped_in_opens_and_goes_on():
    record = lines(ROOT / "tests/released/1.2.0/stopped-size")
    assert record[-1]["modes"][-1]["case"] not in {line.get("case") for line in record}
    assert json.loads(cgbench("report --format json", ROOT / "tests/released/1.2.0/stopped-size").stdout)["modes"][-1]["verdict"] == "inconclusive"


def test_errors_and_notes_name_what_sudo_and_the_shell_did():
    cgbench(f"{ALONE} --runs 1 --out out -- only-on-my-path", env={"SUDO_UID": "0"}, status=4)
    assert "sudo has changed PATH" in rows()[0]["note"]
    assert "<(...)" in cgbench(f"{ALONE} --runs 1 -- wc -l /dev/fd/63", status=4).stderr
