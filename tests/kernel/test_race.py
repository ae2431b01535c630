"""`race` on this kernel. The work is CPU time, so the true ratio is known whatever the host's speed."""
import contextlib
import json
import os
import pathlib
import random
import shutil
import signal
import sys
import time
import xml.etree.ElementTree as xml

import pytest
from support import CGBENCH, COUNTING, SLOW, cgbench, groups, lines, needs_cgroups, processes, read, rows, start, wait_for

pytestmark = needs_cgroups
RACE = f"race --names old,new --margin 10% --runs 4 --decide {40 * SLOW}s --out out"


def work(ms=100):
    return f"{CGBENCH} workload spin --threads 1 --cpu-time {ms * SLOW}ms"


def python(code):
    pathlib.Path("job.py").write_text(f"import time\ndef work():\n    while time.process_time() < {0.12 * SLOW}: pass\n{code}\n")
    return f"{sys.executable} -S -B job.py"


def race(old, new, more="", status=0):
    return json.loads(cgbench(f"{RACE} --format json {more}", old, new, status=status).stdout)


def turns():
    return {row["turn_ms"] for row in rows() if row["status"] == "ok"} - {""}


def why_whole(old, new, more=""):
    """Stops the race once it has said why."""
    run = start(f"{RACE} {more}", old, new)
    why = wait_for(lambda: [line["why_whole"] for line in lines() if "why_whole" in line], explain=lines)[0]
    run.terminate()
    run.wait()
    assert turns() == set()
    return why


def test_more_work_is_a_regression_in_turns_and_every_format_says_so():
    found = race(work(), work(150), status=1)
    contrast, = found["contrasts"]
    assert (found["regression"], found["passed"], found["finding_codes"][0], contrast["basis"]) == ("regressed", False, "regressed", "turns")
    assert contrast["ratio"] == pytest.approx(1.5, rel=0.15) and f"new takes {contrast['ratio']:.3f} (" in found["findings"][0]
    assert turns() == {"5", "20"} and len(rows(turn_ms="")) >= 4 and {row["cause"] for row in found["summary"]} == {None}
    assert json.loads(cgbench("report out --format json").stdout) == found and "turns of 20 ms" in read("out/report.html")
    assert len(list(xml.fromstring(cgbench("report out --format junit").stdout).iter("failure"))) == 1
    assert {row["runs"] for row in found["summary"]} == {contrast["rounds"]}


def test_each_value_has_a_race_and_all_have_one_verdict():
    line = "sleep 0.0{n}"
    found = json.loads(cgbench("race --margin 30% -L n 1,2 --format json --out out", line, line, "sleep 0.02", status=1).stdout)
    assert [row["regression"] for row in found["comparison"]] == ["ruled out", "regressed", "ruled out", "ruled out"]
    assert found["finding_codes"][:2] == ["tally", "regressed"] and turns() == set() and "ends within a few turns" in found["findings"][-1]


def test_a_command_that_sleeps_gets_the_ratio_of_whole_runs():
    found = race(work(), f"{work()}; sleep {0.15 * SLOW}", status=1)
    assert found["contrasts"][0]["basis"] == "measured" and "new sleeps or waits" in found["findings"][-1] and turns() == set()


@pytest.mark.parametrize("old, new, shared", [
    ("echo >f", "echo >./f", "both use f;"), ("echo >f", "cat link", "both use f;"), ("mkdir d; rmdir d", "test -e d", "both use d;"),
    ("flock lock true", "flock lock true", "both use lock;"), ("cd sub; echo >../f", "mv f g; mv g f", "both use f;")])
def test_commands_that_share_a_file_take_no_turns(old, new, shared):
    pathlib.Path("f").touch()
    os.symlink("f", "link")
    os.mkdir("sub")
    why = why_whole(f"{old}; {work()}", f"{new}; {work()}")
    assert shared in why and "folder of its own" in why


def test_nor_do_those_that_listen_on_one_port(port):
    job = python(f"import socket\nwith socket.create_server(('127.0.0.1', {port})): work()")
    assert f"both use port {port}" in why_whole(job, job)


def test_nor_those_whose_prepare_leaves_another_file_for_each():
    assert "both use conf" in why_whole(f"cat conf; {work()}", f"cat conf; {work()}", "--prepare 'echo {command} >conf'")


def test_a_folder_for_each_lets_them_take_turns():
    job = f"cd {{command}} && cat ../shared >out && rm $(mktemp) && {work()}"
    pathlib.Path("shared").touch()
    run = start(f"{RACE} --prepare 'mkdir -p {{command}}'", job, job)
    wait_for(lambda: any("turn_ms" in line["tenants"][0] for line in lines()[2:]), explain=lines)
    run.terminate()
    run.wait()


@pytest.mark.parametrize("options, why", [("--whole", "--whole"), ("--mode quota", "period runs on"), ("--neighbor spin", "beside the neighbor"),
                                          ("--extract rps=([0-9]+)", "rps could count")])
def test_some_settings_rule_turns_out(options, why):
    assert why in why_whole(f"{work()}; echo 5", f"{work()}; echo 6", options)


def test_a_command_that_goes_by_the_clock_is_judged_by_whole_runs():
    job = python("import sys\nend = time.monotonic() + float(sys.argv[1])\nwhile time.monotonic() < end: pass")
    found = race(work(200), f"{job} {0.3 * SLOW}", status=1)
    assert found["contrasts"][0]["basis"] == "measured" and "whole-runs" in found["finding_codes"]


def test_a_failure_that_comes_only_in_turns_is_not_the_commands():
    """A thaw ends epoll_wait with EINTR. Another thread keeps it busy, so that it does not seem to sleep."""
    job = python("import ctypes, os, threading\nc = ctypes.CDLL(None)\n"
                 "def wait():\n    c.epoll_wait(c.epoll_create1(0), ctypes.create_string_buffer(64), 1, -1)\n    os._exit(9)\n"
                 "threading.Thread(target=wait, daemon=True).start()\nwork()\nos._exit(0)")
    found = race(f"{work(400)}", job)
    assert found["contrasts"][0]["basis"] == "measured" and "new failed only in turns" in found["findings"][-1]


@pytest.mark.parametrize("line, more, status", [("exit 3", "", 4), ("exit 3", "--bisect", 125), ("sleep 9", "--timeout 100ms", 4)])
def test_a_failure_in_a_whole_run_ends_the_race(line, more, status):
    assert race("true", line, more, status=status)["finding_codes"] == ["command-failed"] and len(rows()) == 2


@pytest.mark.parametrize("more, status", [("", 3), ("--fail-on regressed", 0), ("--fail-on inconclusive", 1), ("--bisect", 125)])
def test_an_undecided_race_ends_as_every_gate_does_and_shows_its_ratio(more, status):
    found = race("true", "true", f"--decide 1ms {more}", status=status)
    assert found["regression"] == "too noisy" and f"takes {found['contrasts'][0]['ratio']:.3f} times" in found["findings"][0]


def frozen():
    return [group for group in groups("cgbench.") if read(f"{group}/freezer.state") == "FROZEN\n" or read(f"{group}/cgroup.freeze") == "1\n"]


def in_turns():
    run = start(f"{RACE} --runs 1000", COUNTING, COUNTING)
    wait_for(lambda: frozen() or any("why_whole" in line for line in lines()))
    assert [line["why_whole"] for line in lines() if "why_whole" in line] == []
    return run


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_nothing_stays_frozen_after_a_signal_and_the_race_goes_on(number):
    run = in_turns()
    run.send_signal(number)
    run.wait()
    wait_for(lambda: not processes() and not groups())
    before = lines()
    assert race(COUNTING, COUNTING, "--resume --margin 50%")["contrasts"][0]["basis"] == "turns" and lines()[:len(before)] == before


def test_soak_of_turns():
    """Kills a race at random moments of its turns. scripts/soak sets the count."""
    chance = random.Random(int(os.environ.get("SOAK_SEED", 1)))
    for turn in range(max(int(os.environ.get("SOAK_KILLS", 0)) // 10, 2)):
        shutil.rmtree("out", ignore_errors=True)
        run = in_turns()
        time.sleep(chance.uniform(0, 0.3))
        before = lines()
        run.send_signal((signal.SIGKILL, signal.SIGTERM, signal.SIGHUP, signal.SIGINT)[turn % 4])
        run.wait()
        wait_for(lambda: not processes() and not groups())
        assert lines()[:len(before)] == before


def test_ctrl_z_thaws_and_ends_them_before_it_stops():
    run = in_turns()
    run.send_signal(signal.SIGTSTP)
    wait_for(lambda: "T (stopped)" in read(f"/proc/{run.pid}/status"))
    assert groups("cgbench.") == []
    run.kill()
    run.wait()


def test_clean_thaws_what_a_dead_guard_left():
    run = in_turns()
    run.send_signal(signal.SIGSTOP)
    for pid in processes():
        if read(f"/proc/{pid}/comm") == "cgbench-guard\n":
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
    run.kill()
    run.wait()
    wait_for(lambda: "removed" in cgbench("clean").stdout or not groups())
    assert not groups()
