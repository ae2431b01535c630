"""--decide and --against, on real trials that report made-up costs."""
import json
import pathlib
import shutil
import signal
import statistics
import subprocess

import pytest

from support import (CGBENCH, CPUS, TWO, as_the_gate_says, as_the_search_says, cgbench, experiment, lines,
                     needs_cgroups, read, rows, save, start, wait_for, warned)

pytestmark = needs_cgroups
COSTS = """
    metric: cost
    parameters: {cpus: 1, neighbor: none}
    seed: 1
    tenants: {subject: {command: 'set -- $(echo $CGBENCH_SEED {mode} | md5sum | cksum); echo cost=$(( {base} + $1 % {noise} )) >$CGBENCH_METRICS'}}
    cases:
      - {parameters: {mode: cpuset, workload: clear}, values: {base: 1000, noise: 3}}
      - {parameters: {mode: share, workload: clear}, values: {base: 2000, noise: 3}}
      - {parameters: {mode: cpuset, workload: close}, values: {base: 1000, noise: 97}}
      - {parameters: {mode: share, workload: close}, values: {base: 1000, noise: 97}}
"""


def found():
    return json.loads(cgbench("report out --format json").stdout)


def test_what_is_settled_is_dropped_and_the_cases_of_a_contrast_run_together():
    experiment(COSTS, "--decide 1min")
    assert {row["workload"]: (row["verdict"], row["best"]) for row in found()["rankings"]} == {
        "clear": ("winner", ["cpuset"]), "close": ("tie", ["cpuset", "share"])}
    assert len(rows(workload="clear")) == 12 < len(rows(workload="close"))
    jobs = [row["workload"] for row in rows() if row["round"] != "1"]
    assert jobs[::2] == jobs[1::2]


def test_what_stays_open_says_why_and_a_resume_goes_on():
    experiment(COSTS, "--decide 150ms --margin 0.1%")
    before = len(rows())
    assert "undecided" in {row["verdict"] for row in found()["rankings"]} and "open" in found()["finding_codes"]
    experiment(COSTS, "--decide 150ms --margin 0.1% --resume")
    assert len(rows()) <= before + 4
    experiment(COSTS, "--decide 1min --resume")
    assert "undecided" not in {row["verdict"] for row in found()["rankings"]}


def test_a_resumed_search_counts_the_time_that_it_has_spent():
    def trials_after(options):
        cgbench(f"size --mode share --cpus 1 --neighbor none --target 'cost<100' --out out {options} -- sh -c",
                "echo >>turns; echo cost=$(( $(wc -l <turns) % 2 ? 10 : 99 )) >$CGBENCH_METRICS", status=as_the_search_says)
        return len(rows())

    before = trials_after("--decide 1ms")
    save("out", [{**line, "spent_s": 3600} if line["type"] == "trial" else line for line in lines()])
    assert before == trials_after("--decide 1h --resume") < trials_after("--decide 2h --resume")


def test_a_failing_case_does_not_use_up_the_time():
    said = cgbench("sweep --cpus 1 --neighbor none --decide 1h --out out -- false", status=4).stdout
    assert len(rows()) == 18 and "more rounds would not help" in " ".join(said.split())


def test_a_disturbed_trial_stays_in_the_record_and_is_run_again():
    with subprocess.Popen(["taskset", "-c", str(CPUS[0]), CGBENCH, "workload", "spin", "--threads", "1", "--duration", "30s"]) as hog:
        run = start(f"sweep --mode share --cpus 1 --neighbor none --within {TWO} --runs 2 --decide 1min --out out -- sleep 0.3")
        wait_for(lambda: len(lines()) > 3)
        hog.kill()
    assert run.wait() == 0
    assert [row["status"] for row in rows()][:2] == ["invalid"] * 2 and len(rows(status="ok")) == 2 and "disturbed by" in rows()[0]["note"]


def test_a_gate_runs_until_a_regression_is_shown_or_ruled_out():
    line = "sweep --mode share --cpus 1 --neighbor none --metric cost --seed 1"
    command = ["--", "sh", "-c", "echo cost=$(( $(cat cost) + $CGBENCH_SEED % 17 )) >$CGBENCH_METRICS"]
    pathlib.Path("cost").write_text("1000")
    cgbench(f"{line} --runs 20 --out old", *command)
    assert "needs --decide" in cgbench(f"{line} --against old", *command, status=2).stderr
    assert "has no case" in cgbench(f"{line} --cpus 0.5 --decide 1min --against old", *command, status=2).stderr
    for cost, outcome, status in (("950", "ruled out", 0), ("1150", "regressed", 1)):
        pathlib.Path("cost").write_text(cost)
        said = cgbench(f"{line} --decide 1min --against old --out {cost} --format json", *command, status=status).stdout
        assert json.loads(said)["regression"] == outcome and len(lines(cost)) < 20
        cgbench(f"compare old {cost} --metric cost --fail-on inconclusive", status=status)


def test_a_plain_sweep_offers_the_command_that_would_decide_it():
    said = cgbench("sweep --cpus 1 --neighbor none --runs 1 --out out -- true").stderr
    assert "to settle what is undecided: cgbench sweep --decide 2min --cpus 1 --neighbor none -- true" in said


@pytest.mark.parametrize("workload", ["spin --threads 2 --cpu-time 300ms", "contend --op mmap --object private"])
def test_a_built_in_gives_the_pace_of_its_middle(workload):
    """Threads or processes; a tenant that loops has no middle."""
    experiment(f"tenants: {{a: {{workload: {workload}, cpuset_count: 1}}, b: {{workload: spin, cpuset_count: 1, background: true}}}}", "--runs 3")
    tenants = [line["tenants"] for line in lines() if line["type"] == "trial"]
    assert statistics.median(a["middle_cpus"] / a["cpus_used"] for a, _ in tenants) == pytest.approx(1, rel=0.2)
    assert not any("middle_cpus" in b for _, b in tenants) and "middle_cpus" not in rows()[0]


@pytest.mark.parametrize("workload", ["prime", "prime-private"])
def test_a_brief_search_has_fewer_primes_of_the_same_size(workload):
    experiment(f"tenants: {{whole: {{workload: {workload}}}, brief: {{workload: {workload} --brief}}}}", "--runs 1")
    whole, brief = (rows(tenant=name)[0] for name in ("whole", "brief"))
    assert int(brief["primes"]) / int(whole["primes"]) == pytest.approx(0.25, abs=0.1)
    assert int(brief["reads"]) / int(brief["primes"]) == pytest.approx(int(whole["reads"]) / int(whole["primes"]), rel=0.05)


def test_a_gate_is_not_resumed_into_its_own_baseline():
    line = "sweep --mode share --cpus 1 --neighbor none --decide 5s"
    cgbench(f"{line} --out base -- true")
    shutil.copytree("base", "copy")
    for out in ("base", "./base/", "copy"):
        assert "gated against itself" in cgbench(f"{line} --against base --out {out} --resume -- true", status=2).stderr
    assert "shared-trials" in warned("compare base copy", status=as_the_gate_says)


def test_a_run_that_is_its_own_gate_tells_what_is_wrong_with_its_baseline():
    line = "sweep --mode share --cpus 1 --neighbor none --decide 1s"
    cgbench(f"{line} --out base -- true")
    header, begun, *trials = lines("base")
    save("base", [header, {**begun, "host": {**begun["host"], "bandwidth_slice_us": "1"}}, *trials])
    said = json.loads(cgbench(f"{line} --against base --out out --format json -- true", status=as_the_gate_says).stdout)
    assert "other-scheduling" in said["warning_codes"] and "bandwidth_slice_us was 1" in read("out/report.html")


def test_a_job_that_changes_after_its_gate_was_settled_fails_it():
    line = "sweep --mode share --cpus 1 --neighbor none --metric cost --decide 30s --runs 40"
    command = ["--", "sh", "-c", "echo >> rounds; n=$(wc -l < rounds); echo cost=$(( n > 48 ? 30 : 10 )).$(( n % 3 )) >$CGBENCH_METRICS"]
    cgbench(f"{line} --out base", *command)
    said = json.loads(cgbench(f"{line} --against base --out out --format json", *command, status=1).stdout)
    assert [(row["verdict"], row["rounds"]) for row in said["contrasts"]] == [("worse", 40)] and rows("out/contrasts.csv")[0]["base"] == "base"


def test_a_sweep_without_one_valid_trial_fails():
    with subprocess.Popen(["taskset", "-c", str(CPUS[0]), CGBENCH, "workload", "spin", "--threads", "1", "--duration", "30s"]) as hog:
        try:
            cgbench(f"sweep --mode share --cpus 1 --neighbor none --within {TWO} --decide 1s --out out -- sleep 0.3", status=4)
        finally:
            hog.kill()
    assert rows() and not rows(status="ok")


def test_ctrl_c_is_not_taken_for_noise():
    pathlib.Path("x.yaml").write_text(COSTS)
    run = start("run x.yaml --out out --decide 1h --margin 0.01%")
    wait_for(lambda: len(lines()) > 40)
    run.send_signal(signal.SIGINT)
    assert run.wait() == 130 and found()["finding_codes"][-1] == "stopped" and "open" not in found()["finding_codes"]


def test_sleep_is_not_waiting_for_a_cpu():
    experiment("parameters: {nap: [0.05, 0.1]}\ncontrasts: [{axis: nap, against: 0.05}]\n"
               "tenants: {workload: {prepare: 'echo {nap} > nap', command: 'read nap < nap; sleep $nap'}}")
    assert [row["cause"] for row in rows("out/summary.csv")] == ["", "blocked"]


def test_a_neighbor_goes_by_its_name():
    said = cgbench("sweep --mode share --cpus 1 --runs 2 --verbose --neighbor-command 'yes >/dev/null' --neighbor-name backup -- true").stdout
    assert "backup's" in said and "jerry" not in said.split("Warnings")[0].split("Host")[0]
