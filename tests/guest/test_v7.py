"""Linux 7.3: its weight modes, and the knobs of a host."""
import json
import os
import signal

import pytest
from hosts import TOP, sh, write
from support import ROOT, cgbench, experiment, median, read, rows, running, start, wait_for

sh(f"mount -t cgroup2 none {TOP}; mount -t debugfs none /sys/kernel/debug")
MODE, SLICE, PAGES = "/sys/kernel/debug/sched/cgroup_mode", "/proc/sys/kernel/sched_cfs_bandwidth_slice_us", "/sys/kernel/mm/transparent_hugepage/enabled"
FEATURES = "/sys/kernel/debug/sched/features"
SHARES = "sweep --mode share --cpus 0.5 --workload 'spin --threads 1 --duration 1s' --neighbor 'spin --threads 8' --metric cpus_used"
QUICK = "sweep --out out --mode quota --cpus 1 --neighbor none --runs 1"


def knobs():
    return [read(path) for path in (MODE, SLICE, PAGES, FEATURES)]


@pytest.fixture(autouse=True)
def host_stays_as_it_was():
    before = knobs()
    yield
    wait_for(lambda: knobs() == before and not os.path.exists("/run/cgbench-tuned"), 10, knobs)


def test_one_command_shows_the_effect_of_the_weight_mode():
    done = cgbench(f"{SHARES} --out out --tune {MODE}=smp,concur --runs 4 --format json")
    assert "For cgroup_mode, concur is worse" in json.loads(done.stdout)["findings"][0] and "for the whole host" in done.stderr
    for mode, expected in (("smp", 0.5), ("concur", 2 / 7)):
        where = dict(tenant="subject", neighbor="spin --threads 8", cgroup_mode=mode)
        assert median("cpus_expected", **where) == pytest.approx(expected, rel=0.01) and median("cpus_used", **where) == pytest.approx(expected, rel=0.25)


def test_a_baseline_from_6_12_fails_the_gate_until_the_mode_is_smp():
    def gate(folder, status):
        notes = cgbench(f"{SHARES} --runs 4 --out {folder}").stderr
        line = f"compare {ROOT}/tests/guest/shares-6.12 {folder} --metric cpus_used --margin 10% --fail-on regressed"  # four rounds rule nothing out
        return notes + " ".join(cgbench(line, status=status).stdout.split())

    said = gate("stock", 1)
    assert "weight_mode was smp, and is now concur" in said and "too few threads" in said and "concur" in cgbench("doctor").stdout
    write(MODE, "smp")
    try:
        assert "weight_mode" not in gate("smp", 0)
    finally:
        write(MODE, "concur")


def test_knobs_of_every_form_and_files_of_the_group_are_set_for_their_trials():
    cgbench(f"{QUICK} --tune kernel.sched_cfs_bandwidth_slice_us=1000,2000 --tune {PAGES}=never --tune {FEATURES}=NO_RUN_TO_PARITY "
            "--cgroup cpu.uclamp.min=50,100 -- sh -c", f"cat {SLICE} {PAGES} {FEATURES} {TOP}$(cut -d: -f3 /proc/self/cgroup)/cpu.uclamp.min >> seen")
    assert {"1000", "2000", "[never]", "NO_RUN_TO_PARITY", "50.00", "max"} <= set(read("seen").split())
    assert {(row["sched_cfs_bandwidth_slice_us"], row["cpu.uclamp.min"]) for row in rows()} == {(a, b) for a in ("1000", "2000") for b in ("50", "100")}


@pytest.mark.parametrize("option, status, said", [
    ("--tune kernel.nothing=1,2", 3, "no knob"), (f"--tune {MODE}=smp,odd", 2, "refuses"), ("--tune vm.drop_caches=1", 2, "read back"),
    ("--tune kernel.unprivileged_bpf_disabled=1", 2, "undone"), (f"--tune {FEATURES}=RUN_TO_PARITY,PLACE_LAG", 2, "one feature"),
    ("--cgroup cpu.uclamp.min=50,500", 3, "cpu.uclamp.min")])
def test_what_cannot_be_set_or_restored_is_refused_before_any_trial(option, status, said):
    assert said in cgbench(f"{QUICK} {option} -- touch ran", status=status).stderr and not os.path.exists("ran")


@pytest.mark.parametrize("knob, twin, value", [("overcommit_kbytes", "overcommit_ratio", 900000), ("dirty_bytes", "dirty_ratio", 1 << 24)])
def test_a_knob_that_zeroes_its_twin_is_undone_through_it(knob, twin, value):
    before = read(f"/proc/sys/vm/{twin}")
    cgbench(f"{QUICK} --tune vm.{knob}={value} -- sh -c 'cat /proc/sys/vm/{knob} >> seen'")
    assert set(read("seen").split()) == {str(value)} and (read(f"/proc/sys/vm/{knob}"), read(f"/proc/sys/vm/{twin}")) == ("0\n", before)


def test_a_file_needs_leave_to_tune():
    text = "tune: {kernel.sched_cfs_bandwidth_slice_us: [1000]}\ntenants: {a: {command: 'true'}}"
    assert "--allow-tune" in experiment(text, status=2).stderr
    experiment(text, "--runs 1 --allow-tune")


@pytest.mark.parametrize("victims", ["harness", "both"])
def test_knobs_come_back_after_kill_9_and_no_other_run_starts_meanwhile(victims):
    run = start(f"{QUICK} --within 0 --tune {SLICE}=1234 -- sleep 99")
    running("subject")
    assert read(SLICE) == "1234\n" and "another cgbench" in cgbench("sweep --within 1 -- true", status=3).stderr
    assert "restored" not in cgbench("clean").stdout
    for child in read(f"/proc/{run.pid}/task/{run.pid}/children").split():
        if victims == "both" and read(f"/proc/{child}/comm") == "cgbench-guard\n":
            os.kill(int(child), signal.SIGKILL)
    run.kill()
    run.wait()
    assert victims == "harness" or f"restored {SLICE} to 5000" in cgbench("clean").stdout


def test_the_study_of_weight_modes_bears_the_formulas_out():
    claims = json.loads(cgbench("reproduce weight-modes --quick --allow-tune --format json").stdout)["claims"]
    assert len(claims) == 4 and all(claim["verdict"] in ("holds", "inconclusive") for claim in claims)
    assert [claim["measured"] for claim in claims] == pytest.approx([claim["expected"] for claim in claims], rel=0.25)
