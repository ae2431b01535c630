"""Nothing left, nothing lost. conftest.py checks for leftovers after each of these."""
import collections
import os
import pathlib
import random
import resource
import signal
import subprocess
import time

import live
import pytest
from support import (CGBENCH, CPUS, SLOW, TWO, cgbench, cpu_group, experiment, groups, leftovers, lines, needs_cgroups, own_groups, processes, read,
                     rows, running, save, start, wait_for, words)

pytestmark = needs_cgroups
ALONE = "sweep --out out --mode quota --cpus 1 --neighbor none"
USER = 4000
STUBBORN = "trap '' TERM; (setsid sleep 99 &); sh -c 'kill -STOP $$' & touch begun; while :; do (:) & wait $!; done"


def saved():
    return sum(line["type"] == "trial" for line in lines())


def guard():
    return next(pid for pid in processes() if read(f"/proc/{pid}/comm") == "cgbench-guard\n")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_keeps_the_finished_trials_and_writes_the_tables(number):
    run = start("sweep --out out --mode share --cpus 1 --runs 999 -- sleep 0.05")
    wait_for(lambda: saved() >= 2)
    run.send_signal(number)
    assert run.wait() == 128 + number and not leftovers()
    assert len(rows(tenant="subject", status="ok")) == saved()


@pytest.mark.parametrize("quota_us", ["1000", "100000"])
def test_killing_the_process_group_ends_stubborn_workloads(quota_us):
    run = start(ALONE, "--", "sh", "-c", STUBBORN)
    wait_for(lambda: os.path.exists("begun"))
    group = running("subject", "cpu.stat")  # set only now: under the smallest quota an emulated guest takes a minute to begin
    pathlib.Path(group, "cpu.max" if os.path.exists(f"{group}/cpu.max") else "cpu.cfs_quota_us").write_text(quota_us)
    time.sleep(0.2)
    os.killpg(run.pid, signal.SIGKILL)
    run.wait()
    wait_for(lambda: not leftovers(), 2, leftovers)


@pytest.mark.parametrize("finisher", ["clean", "sweep --out next --mode quota --cpus 1 --neighbor none --runs 1 -- true"])
def test_when_the_guard_is_killed_too_the_next_start_finishes_the_job(finisher):
    run = start(ALONE, "--", "sh", "-c", STUBBORN)
    wait_for(lambda: os.path.exists("begun"))
    os.kill(guard(), signal.SIGKILL)
    run.kill()
    run.wait()
    assert groups()
    cgbench(finisher)
    assert not groups()


def test_a_live_run_is_left_alone_named_and_waited_for():
    first = start(f"{ALONE} --runs 1 --within {CPUS[0]}", "--", "sh", "-c", "while [ ! -e go ]; do sleep 0.05; done")
    running("subject")
    cgbench("clean")
    other = "sweep --mode quota --cpus 1 --neighbor none --runs 1"
    assert f"pid {first.pid}" in cgbench(f"{other} -- true", status=3).stderr
    cgbench(f"{other} --within {CPUS[1]} -- true")
    second = start(f"{other} --wait -- test -e go")
    time.sleep(0.3)
    pathlib.Path("go").touch()
    assert (first.wait(), second.wait()) == (0, 0)


def test_what_a_command_leaves_running_is_noted_and_killed():
    cgbench(f"{ALONE} --runs 1", "--", "sh", "-c", "setsid sleep 99 &")
    assert "left 1 process running" in rows()[0]["note"] and not leftovers()


def test_ctrl_z_leaves_no_hog_running_and_the_trial_is_run_again():
    run = start(f"{ALONE} --runs 1", "--", "sh", "-c", "[ -e once ] || { touch once; sleep 99; }")
    wait_for(lambda: os.path.exists("once"))
    run.send_signal(signal.SIGTSTP)
    wait_for(lambda: "stopped" in read(f"/proc/{run.pid}/status"))
    assert not groups("cgbench.")
    run.send_signal(signal.SIGCONT)
    assert run.wait() == 0 and saved() == 1


def test_resume_goes_on_after_a_torn_line_and_refuses_another_experiment():
    line = f"{ALONE} --runs 4 --resume"
    cgbench(f"{line} -- true")
    whole = lines()
    os.truncate("out/results.jsonl", os.path.getsize("out/results.jsonl") - 20)
    assert "different experiment" in cgbench(f"{line} -- false", status=2).stderr
    assert "arena" in cgbench(f"{line} --within {CPUS[0]} -- true", status=2).stderr
    cgbench(f"{line} -- true")
    assert lines()[:5] == whole[:5] and [row["round"] for row in rows()] == ["1", "2", "3", "4"]
    whole[1]["host"]["kernel"] = "2.6.32"
    save("out", whole)
    assert "kernel was 2.6.32" in cgbench(f"{line} -- true", status=2).stderr


@pytest.mark.plain_build
def test_a_large_resumed_record_does_not_count_as_the_workloads_memory():
    command = "-- dd if=/dev/zero of=/dev/null count=1 bs=8M"
    cgbench(f"{ALONE} --runs 1 {command}")
    header, begun, trial = lines()
    save("out", [header, begun, *({**trial, "round": number} for number in range(1, 40000))])
    cgbench(f"{ALONE} --runs 40000 --resume {command}")
    assert lines()[-1]["tenants"][0]["max_rss_kb"] < 2 * trial["tenants"][0]["max_rss_kb"]


def test_a_stopped_run_prints_the_command_that_goes_on():
    once = "test -e once || { touch once; kill -TERM $PPID; sleep 9; }"
    said = cgbench("sweep --mode quota --cpus 1 --neighbor none --runs 2 -- sh -c", once, status=143).stderr
    cgbench(said.split("to go on: cgbench ")[1])
    assert len(rows("cgbench-results/latest/trials.csv")) == 2


def test_a_full_disk_or_a_closed_stdout_is_an_error_that_keeps_what_was_saved():
    error = cgbench(f"{ALONE} --runs 99 -- true", status=3, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (6000, 6000))).stderr
    assert "--resume" in error and 0 < saved() < 99 and read("out/results.jsonl").endswith("\n")
    closed = subprocess.run(words(f"{ALONE} --runs 99 --resume -- true"), stderr=subprocess.PIPE, text=True, preexec_fn=lambda: os.close(1))
    assert closed.returncode == 3 and "stdout" in closed.stderr and len(rows()) == 99


def test_endless_output_fills_neither_disk_nor_memory():
    experiment("duration: 1s\ntenants: {loud: {command: [yes]}}", "--runs 1")
    assert os.path.getsize("out/logs/case1-loud.log") < 40000 and rows()[0]["status"] == "ok"


def test_links_in_the_result_folder_are_not_followed():
    pathlib.Path("precious").write_text("kept")
    cgbench(f"{ALONE} --runs 1", "--", "sh", "-c", "echo hi; cd out; ln -s ../precious trials.csv; ln -s ../../precious logs/case1-subject.log")
    assert read("precious") == "kept" and len(rows()) == 1


@pytest.mark.parametrize("both", [False, True])
def test_borrowed_processes_go_home_alive_after_kill_9(both):
    loan = subprocess.Popen(words("workload duty --threads 3 --load 5% --duration 5min"), stdout=subprocess.DEVNULL)
    try:
        threads = wait_for(lambda: len(found := os.listdir(f"/proc/{loan.pid}/task")) >= 4 and found)
        os.sched_setaffinity(int(threads[-1]), CPUS[1:2])

        def places():
            return [(read(f"/proc/{thread}/cgroup"), os.sched_getaffinity(int(thread))) for thread in threads]
        home = places()
        pathlib.Path("x.yaml").write_text(f"duration: 1min\ntenants: {{loan: {{pids: [{loan.pid}], cpuset: {CPUS[0]}, quota: 0.5}}}}")
        run = start(f"run x.yaml --within {CPUS[0]}")
        wait_for(lambda: all("borrowed" in listing and cpus == {CPUS[0]} for listing, cpus in places()))
        again = f"duration: 1s\ntenants: {{loan: {{pids: [{loan.pid}]}}}}"
        assert "belongs to another cgbench" in experiment(again, f"--within {CPUS[1]}", status=3).stderr
        if both:
            os.kill(guard(), signal.SIGKILL)
        run.kill()
        run.wait()
        if both:
            cgbench("clean")
        wait_for(lambda: not groups(), 2 * SLOW)
        assert loan.poll() is None and places() == home
    finally:
        loan.kill()
        loan.wait()


@pytest.mark.parametrize("owner, mode, origin, lands", [
    (0, 0o755, "{other}", "other"), (USER, 0o755, "{box}/home", "box/home"),
    (USER, 0o755, "{other}", "box"), (0, 0o775, "{other}", "box"), (0, 0o757, "{other}", "box"),
    (0, 0o755, "{box}/../other", "box"), (0, 0o755, "", "box"),
], ids=["root's", "a user's", "beyond the user's rights", "group can write", "all can write", "dots", "empty"])
def test_clean_up_follows_an_origin_only_as_far_as_its_author_could(owner, mode, origin, lands):
    nest = "box/cgbench-0123456789ab"
    with own_groups(cpu_group(), "cgbench-test", "cgbench-test/other") as (top, other), \
            own_groups(top, "box", "box/home", nest, f"{nest}/cgbench-borrowed.a", owner=owner) as (box, _, _, borrowing), \
            subprocess.Popen(["sleep", "99"], user=USER) as loan:
        try:
            (borrowing / "cgroup.procs").write_text(str(loan.pid))
            os.setxattr(borrowing, "user.cgbench.origins", f"{loan.pid} {CPUS[0]} {origin.format(box=box, other=other)}".encode())
            borrowing.chmod(mode)
            cgbench("clean")
            assert read(top / lands / "cgroup.procs") == f"{loan.pid}\n" and not (top / nest).exists()
        finally:
            loan.kill()


SOAKED = (f"sweep --out out --within {TWO} --cpus 1 --runs 1 --jerry 'spin --threads 2' --prepare 'echo >> prepared' "
          "-- sh -c 'echo $$ >> begun; (setsid sleep 99 &); sleep 0.01'")
PHASES = ["start-up", "set-up", "timed window", "tear-down", "between trials", "closing", "report writing"]


def begun():
    return read("begun").split()


def phase_now(trials):
    """Of a stopped run, by what it has made so far. A subject that has been reaped is one whose end cgbench has seen."""
    done = saved()
    if groups("cgbench.") or groups("cgbench-own."):
        if len(subjects := begun()) <= done:
            return "set-up"
        return "timed window" if os.path.exists(f"/proc/{subjects[-1]}") else "tear-down"
    if done == trials:
        return "closing" if groups() else "ended" if os.path.exists("out/report.html") else "report writing"
    return "between trials" if done else "tear-down" if begun() else "start-up"


def aim(run, phase, trials, chance):
    """Returns at a random moment that is likely to be in the phase. Some last under a millisecond, so this spins."""
    def has_saved(count):
        return read("out/results.jsonl").count("\n") >= 2 + count
    trial = chance.randrange(1, trials)
    has_come, spread_ms = {
        "start-up": (lambda: True, 10),
        "set-up": (lambda: len(read("prepared")) >= trial, 5),
        "timed window": (lambda: len(begun()) >= trial, 10),
        "tear-down": (lambda: len(found := begun()) >= trial and not os.path.exists(f"/proc/{found[-1]}"), 1),
        "between trials": (lambda: has_saved(trial), 0),
        "closing": (lambda: has_saved(trials), 0.3),
        "report writing": (lambda: os.path.exists("out/trials.csv"), 0.3),
    }[phase]
    deadline = time.monotonic() + 20 * SLOW
    while not has_come() and run.poll() is None:
        assert time.monotonic() < deadline, f"the run never came to {phase}"
    moment = time.monotonic() + chance.uniform(0, spread_ms * SLOW / 1000)
    while time.monotonic() < moment:
        pass


def kill_once(wanted, trials, chance):
    """Gives the phase that was hit, and the seconds until nothing was left. The run is held still just long enough to tell its phase."""
    subprocess.run(["rm", "-rf", "out", "prepared", "begun"])
    run = start(SOAKED)
    try:
        aim(run, wanted, trials, chance)
    finally:
        run.send_signal(signal.SIGSTOP)
        phase, before = "ended", trials
        number = chance.choice([signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
        if run.returncode is None and os.waitid(os.P_PID, run.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT).si_code == os.CLD_STOPPED:
            phase, before = phase_now(trials), saved()
            chance.choice([os.kill, os.killpg])(run.pid, number)
            run.send_signal(signal.SIGCONT)
    killed = time.monotonic()
    assert run.wait(30) in (0, -number, 128 + number), phase
    wait_for(lambda: not leftovers(), 2 * SLOW, lambda: (phase, leftovers()))
    took = time.monotonic() - killed
    assert saved() >= max(before, len(read("prepared")) - 1), phase  # every trial but the last one begun had finished
    if os.path.exists("out/trials.csv") or (saved() and number != signal.SIGKILL):  # a file is whole, or not there
        assert len(rows(tenant="subject")) == saved(), phase
    if os.path.exists("out/report.html") or (saved() and number != signal.SIGKILL):
        assert read("out/report.html").rstrip().endswith("</html>"), phase
    return phase, took


def test_soak():
    """Kills runs at random moments of every phase. scripts/soak sets the count."""
    chance = random.Random(int(os.environ.get("SOAK_SEED", 1)))
    kills = int(os.environ.get("SOAK_KILLS", 35 // SLOW))
    cgbench(SOAKED)
    trials, hits, slowest = saved(), collections.Counter(), 0
    for turn in range(kills + 100):  # the aim can miss, so a phase that was not reached gets further turns
        wanted = PHASES if turn < kills else [phase for phase in PHASES if not hits[phase]]
        if not wanted:
            break
        phase, took = kill_once(wanted[turn % len(wanted)], trials, chance)
        hits[phase] += 1
        slowest = max(slowest, took)
    print(f"kills by phase: {dict(hits)}; the slowest clean-up took {slowest:.3f} s")
    assert [phase for phase in PHASES if not hits[phase]] == []


SPIN = f"{CGBENCH} workload spin --threads 1 --cpu-time 70ms"
WRITERS = {
    "sweep": f"sweep --within {TWO} --cpus 1 --decide 1min --margin 0% --workload 'spin --cpu-time 10ms'",
    "gate": f"sweep --within {TWO} --cpus 1 --decide 1min --margin 0% --against base --workload 'spin --cpu-time 10ms'",
    "size": f"size --within {TWO} --target 'real_s<0.05' --workload 'spin --threads 1 --cpu-time 30ms'",
    "run": "run x.yaml --runs 9999", "reproduce": "reproduce kernel-hacks --runs 999 --set range=3:999", "verify": "verify",
    "race": f"race --margin 0% {SPIN!r} {SPIN!r}",
    "observe": f"observe {live.OWN / live.TOP} --duration 1min"}


@pytest.fixture
def observed():
    with live.busy("", ["sleep", "999"]):
        yield


@pytest.mark.usefixtures("observed")
@pytest.mark.parametrize("writer", WRITERS)
def test_soak_of_records(writer):
    """Whenever a command is stopped, its record opens and can be resumed. scripts/soak sets the count."""
    chance = random.Random(int(os.environ.get("SOAK_SEED", 1)))
    pathlib.Path("x.yaml").write_text("tenants: {a: {command: sleep 0.01}}")
    if writer == "gate":
        cgbench(f"sweep --within {TWO} --cpus 1 --runs 2 --out base --workload 'spin --cpu-time 10ms'")
    for turn in range(max(int(os.environ.get("SOAK_KILLS", 0)) // 20, 2)):
        subprocess.run(["rm", "-rf", "out"])
        for resume in ([], ["--resume"])[:1 if writer == "observe" else 2]:
            number, before = (signal.SIGINT, signal.SIGTERM)[turn % 2], lines()
            run = start(f"{WRITERS[writer]} --out out", *resume)
            wait_for(lambda: len(lines()) > len(before) or run.poll() is not None)
            time.sleep(chance.uniform(0, 0.4))
            run.send_signal(number)
            assert run.wait(30) == 128 + number and lines()[:len(before)] == before
            cgbench("report out --verbose")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
def test_the_file_that_contend_made_goes_after_a_signal(number):
    run = start(f"sweep --out out --mode quota --cpus 1 --neighbor none --workload 'contend --op stat --file {os.getcwd()}/made --ops 100000000'")
    wait_for(lambda: os.path.exists("made"))
    run.send_signal(number)
    run.wait()
    wait_for(lambda: not os.path.exists("made"), 5)


def test_a_trial_that_is_stopped_before_its_tenant_has_reported_is_not_saved():
    pathlib.Path("x.yaml").write_text("duration: 100ms\ntenants: {a: {command: \"trap 'touch asked; sleep 9' TERM; while :; do sleep 0.01; done\"}}")
    run = start("run x.yaml --runs 1 --out out")
    wait_for(lambda: os.path.exists("asked"))
    run.send_signal(signal.SIGINT)
    assert run.wait() == 130 and "trial" not in {line["type"] for line in lines()}
