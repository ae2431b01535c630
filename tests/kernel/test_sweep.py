"""Sweeps on the real kernel."""
import json
import os
import pathlib
import shutil
import subprocess
from contextlib import nullcontext

import pytest
from support import CGBENCH, CPUS, TWO, cgbench, cpu_group, lines, median, needs_cgroups, on_a_quiet_host, on_terminal, own_groups, read, rows, table, words

pytestmark = needs_cgroups
SWEEP = f"sweep --out out --within {TWO}"
ALONE = f"{SWEEP} --mode quota --cpus 1 --neighbor none --runs 1"


def available(row):
    """CPUs of the two that neither the hypervisor nor other processes took during the row's trial."""
    trial = next(line for line in lines() if line.get("case") == row["case"] and line["round"] == int(row["round"]))
    return 2 - trial["steal_cpus"] - trial["foreign_cpus"]


def weight_of(row):
    return float(row["shares"] or row["weight"])


@pytest.mark.plain_build
@on_a_quiet_host
def test_a_busy_subject_gets_its_budget_in_every_mode():
    cgbench(f"{SWEEP} --cpus 0.5,1 --runs 1 --workload 'spin --duration 2s'")
    for row in rows(tenant="subject", neighbor="spin"):
        budget, used, lost = float(row["cpus"]), float(row["cpus_used"]), 2 - available(row)
        [jerry] = rows(case=row["case"], tenant="jerry")
        if row["mode"] == "share":  # the next test has what a weight gets
            assert weight_of(row) / weight_of(jerry) == pytest.approx(budget / (2 - budget)) and used + float(jerry["cpus_used"]) > 0.97 * 2 - lost
        else:
            allowed = {"cpuset": 0.03, "quota": (0.2 * (1 - budget / 2) + 2 * 0.01 / budget) / 2}[row["mode"]]
            assert budget * (1 - allowed) - lost <= used <= budget * (1 + allowed) and float(jerry["cpus_used"]) > 0.9 * (2 - budget) - lost
        assert float(row["user_s"]) + float(row["sys_s"]) == pytest.approx(float(row["cpu_s"]))
        assert float(row["cpus_expected"]) == budget
    assert median("cpus_steady", mode="quota", cpus=0.5, neighbor="none") == pytest.approx(0.5, rel=0.03)
    [alone] = rows(mode="share", cpus=0.5, neighbor="none")
    assert float(alone["cpus_used"]) > max(0.6, 0.75 * available(alone))  # a share is no cap
    assert list(rows("out/real.csv")[0]) == ["workload", "neighbor", "cpus", "cpuset", "share", "quota"]


@pytest.mark.plain_build
def test_a_weight_gets_its_part_of_a_cpu():
    """Of one: across two, the kernel's balancer leaves three threads on one of them for tenths of a second at a time."""
    cgbench(f"sweep --out out --within {CPUS[0]} --mode share --cpus 0.25,0.5 --runs 1 --workload 'spin --duration 1s'")
    parts = {row["cpus"]: float(row["cpu_s"]) / (float(row["cpu_s"]) + median("cpu_s", case=row["case"], tenant="jerry"))
             for row in rows(tenant="subject", neighbor="spin")}
    assert parts == pytest.approx({"0.25": 0.25, "0.5": 0.5}, rel=0.05)


@pytest.mark.plain_build
def test_the_default_prime_has_work_for_48_threads_and_stays_out_of_the_kernel():
    cgbench(f"sweep --within {TWO} --mode share --cpus 2 --runs 1")
    [row] = rows("cgbench-results/latest/trials.csv")
    assert int(row["primes"]) >= 48 and float(row["sys_s"]) < 0.1 * float(row["cpu_s"])
    assert [row["shares"] or row["weight"] + "0", row["quota_us"]] == ["2000", ""]


@pytest.mark.plain_build
def test_cpu_time_counts_children_that_nobody_waited_for():
    cgbench(ALONE, "--", "sh", "-c", '("$0" workload spin --threads 1 --cpu-time 300ms; touch done) & while [ ! -e done ]; do sleep 0.1; done', words("")[0])
    assert 0.3 <= median("cpu_s") < 0.45


@pytest.mark.parametrize("mask", [0o077, 0o000])
def test_groups_have_the_same_modes_under_any_umask_and_the_command_keeps_it(mask):
    os.chmod(".", 0o777)
    shutil.copy(CGBENCH, "cgbench")  # where the user can reach it
    script = "umask > mask; ./cgbench limits --format json > limits; find /sys/fs/cgroup -type d -name 'cgbench*' -printf '%m\\n' > modes"
    cgbench(f"{SWEEP} --mode quota --cpus 0.5 --neighbor none --runs 1 --user 65534", "--", "sh", "-c", script, umask=mask)
    assert json.loads(read("limits"))["effective_cpus"] == 0.5 and set(read("modes").split()) == {"755"} and int(read("mask"), 8) == mask


def test_a_quota_that_cannot_be_read_is_unknown():
    os.chmod(".", 0o777)
    shutil.copy(CGBENCH, "cgbench")
    with own_groups(cpu_group(), "cgbench-test") as [box]:
        box.chmod(0o700)

        def as_nobody(line):
            script = f"echo $$ > {box}/cgroup.procs; exec setpriv --reuid 65534 --regid 65534 --clear-groups ./cgbench {line}"
            return subprocess.run(["sh", "-ec", script], capture_output=True, text=True)
        found = json.loads(as_nobody("limits --format json").stdout)
        assert [found[key] for key in ("limited_by", "effective_cpus", "quota_cpus", "quota_group")] == ["unknown", None, None, str(box)]
        advice = as_nobody("limits --threads")
        assert advice.stdout == cgbench("limits --threads").stdout and "unknown" in advice.stderr
        host = json.loads(as_nobody("doctor --format json").stdout)
        assert host["host"]["parent_quota"] == "unknown" and "unknown_parent" in [noise["name"] for noise in host["noise"]]
        with own_groups(cpu_group().replace("/cpu", "/cpuacct", 1), "cgbench-test") if os.path.ismount("/sys/fs/cgroup/cpuacct") else nullcontext():
            seen = {row["cgroup"].split("/")[-1]: row for row in table(as_nobody("top --count 1 --interval 10ms --format csv").stdout)}
            assert (seen["cgbench-test"]["limited"], seen["cgbench-test"]["limit_cpus"], seen[""]["limited"]) == ("unknown", "", "no")
            assert "unknown" in as_nobody("top --count 1 --interval 10ms").stdout


def test_commands_get_parameters_environment_prepare_and_report_metrics():
    script = 'cat prepared; printf "got=%s\\r\\nreal_s=7\\nnonsense\\n" "$N" > "$CGBENCH_METRICS"; echo "{n}{other}" >&2'
    cgbench(f"{ALONE} -L n 3,4 --env N={{n}} --prepare 'sleep 0.3; echo ready > prepared'", "--", "sh", "-c", script)
    assert sorted((row["n"], row["got"], row["user_real_s"]) for row in rows()) == [("3", "3", "7"), ("4", "4", "7")]
    assert median("real_s") < 0.3 and "nonsense" in rows()[0]["note"]
    assert "ready\n3{other}" in pathlib.Path("out/logs/case1-subject.log").read_text()


def test_failures_and_timeouts_are_rows_without_times_and_the_sweep_goes_on():
    cgbench(f"{ALONE} --timeout 500ms -L c 'exit 3,sleep 9,true,no-such-program'", "--", "sh", "-c", "{c}", status=4)
    assert {row["c"]: (row["status"], row["exit_code"], bool(row["real_s"])) for row in rows()} == {
        "exit 3": ("failed", "3", False), "sleep 9": ("timeout", "", False), "true": ("ok", "0", True), "no-such-program": ("failed", "127", False)}
    assert [row["c"] for row in rows("out/real.csv") if row["quota"]] == ["true"]


def test_a_neighbor_that_dies_makes_the_trial_invalid():
    cgbench(f"{SWEEP} --mode share --cpus 1 --runs 1 --neighbor-command 'timeout 0.4 yes >/dev/null' -- sleep 1", status=4)
    [row] = [row for row in rows(tenant="subject") if row["neighbor"] != "none"]
    assert (row["status"], row["note"], row["real_s"]) == ("invalid", "jerry died", "")


def test_rounds_are_shuffled_by_the_seed_and_warm_ups_are_not_saved():
    orders = []
    for folder, seed in (("a", 1), ("b", 1), ("c", 2)):
        cgbench(f"sweep --out {folder} --seed {seed} --warmup 1 --runs 3 --neighbor none -- true")
        orders.append([line["case"] for line in lines(folder)[2:]])
    size = len(orders[0]) // 3
    assert orders[0] == orders[1] != orders[2] and orders[0][:size] != orders[0][size:2 * size] and len(set(orders[0])) == size


def test_other_results_are_never_overwritten():
    cgbench(f"{ALONE} -- true")
    before = lines()
    assert "--resume" in cgbench(f"{ALONE} -- true", status=2).stderr and lines() == before


def test_bytes_that_are_not_utf8_reach_the_command_and_are_repaired_in_results():
    shown = cgbench(f"{ALONE} --format csv", "--", "touch", "caf\udce9").stdout
    assert os.path.exists(b"caf\xe9") and table(shown)[0]["workload"] == "touch caf\ufffd"
    assert shown == pathlib.Path("out/summary.csv").read_text()


@pytest.mark.parametrize("no_colour", ["", "1"])
def test_a_terminal_gets_a_bar(no_colour):
    shown = on_terminal(f"{ALONE} -- true", env={"TERM": "xterm", "NO_COLOR": no_colour}, stderr=subprocess.STDOUT)
    assert "\r[" in shown and ("[0m" in shown) != bool(no_colour)


def test_precision_spends_rounds_where_the_noise_is():
    script = 'n=$(cat n{step} || echo 0); echo $((n + 1)) > n{step}; echo "v=$((100 + n % 2 * {step}))" > "$CGBENCH_METRICS"'
    cgbench(f"{ALONE} --runs 6 --precision 2% --metric v -L step 0,10", "--", "sh", "-c", script)
    assert len(rows(step=0)) == 6 and 30 < len(rows(step=10)) < 60


def test_doctor_tries_real_groups_and_results_carry_the_same_facts():
    found = json.loads(cgbench("doctor --require cpuset,share,quota --format json").stdout)
    cgbench("sweep --out out --mode quota --cpus 1 --neighbor none --runs 1 -- true")
    assert {"cpuset", "share", "quota"} <= set(found["works"]) and all(noise["fix"] for noise in found["noise"])
    assert {**lines()[1]["host"], "cpu_mhz": 0} == {**found["host"], "cpu_mhz": 0}


@pytest.mark.plain_build
def test_many_threads_are_started_before_the_window():
    cgbench(f"sweep --out out --within {TWO} --mode quota --cpus 1 --neighbor none --runs 3 -L n 2,64,2000 --workload 'spin --threads {{n}} --cpu-time 1ms'")
    few, many = (median("cpu_s", n=n) / median("ops", n=n) for n in (64, 2000))
    assert many < 1.2 * few and {row["status"] for row in rows()} == {"ok"}


def test_both_ways_of_handing_over_find_the_same_primes():
    assert len({cgbench(f"workload prime --range 2:30001 --threads 200 --hand-over {how}").stdout for how in ("slot", "counter")}) == 1


def test_a_search_that_ends_at_its_floor_says_so():
    found = json.loads(cgbench("size --out out --mode quota --neighbor none --target 'real_s<9' --format json -- true").stdout)
    assert [(mode["cpus"], mode["at_floor"]) for mode in found["modes"]] == [(0.05, True)] and "nothing smaller was tried" in cgbench("report out").stdout
