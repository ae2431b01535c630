"""A trial that did not run as described is not ok, and what was noticed is told."""
import os
import pathlib
import shutil
import tempfile

import pytest
import support
from support import cgbench, experiment, lines, needs_cgroups, rows

pytestmark = needs_cgroups
ONE_TRIAL = "sweep --mode share --cpus 1 --neighbor none --runs 1 --out out"


def beside(server, seconds=0.6, **how):
    return experiment(f"runs: 1\ntenants:\n  client: {{command: [sleep, '{seconds}']}}\n  server: {{background: true, demand: 0, {server}}}\n", **how)


@pytest.mark.parametrize("daemon", ["setsid sh -c 'sleep 0.2; echo broke; exit 3' &", "sh -c 'sleep 0.2; echo broke; kill -KILL $$' &"])
def test_a_daemon_that_crashes_is_not_started_again(daemon):
    beside(f'command: "{daemon}"', status=4)
    assert [row["status"] for row in rows()] == ["invalid", "failed"] and rows()[1]["note"].endswith(": broke")


def test_a_script_that_kills_its_own_helper_is_started_again():
    said = beside("command: 'sleep 9 & sleep 0.1; kill $!'").stdout
    assert "restarted" in rows(tenant="server")[0]["note"] and said.count("server ended and restarted") == 1


def test_the_note_quotes_the_server_and_not_its_probe():
    beside("command: 'echo port in use; sleep 0.3; exit 1', ready: 'echo refused; false'", status=4)
    assert rows(tenant="server")[0]["note"] == "exit status 1: port in use"


@pytest.mark.parametrize("line", ["sh server.sh; true", "setsid sh server.sh &"])
def test_grace_lasts_until_the_group_is_empty(line):
    pathlib.Path("server.sh").write_text("trap 'sleep 0.1; echo served=7 >$CGBENCH_METRICS; exit' TERM; touch up; sleep 9 & wait")
    beside(f"command: '{line}', ready: test -e up", 0.05)
    assert rows(tenant="server")[0]["served"] == "7"


def test_a_neighbor_that_ends_at_once_is_paused():
    said = beside("command: ['true']").stdout
    row = lines()[-1]["tenants"][1]
    assert row["pauses"] > 0 and row["restarts"] < 40 and "ended at once" in said


def test_rejected_lines_leftovers_and_errors_are_told_once():
    said = cgbench(f"{ONE_TRIAL} --runs 2 -- sh -c", "printf 'a=7,5\\nb=635us\\nerrors=2\\n' >$CGBENCH_METRICS; sleep 9 &").stdout
    for text in (" ".join(said.split()), pathlib.Path("out/report.html").read_text()):
        assert [text.count(words) for words in ("which was ignored", "processes running", "reported errors")] == [1, 1, 1]


def test_piped_input_gets_a_word_and_a_quoted_line_a_hint():
    assert cgbench(f"{ONE_TRIAL} -- cat", input="data").stderr.count("empty stdin") == 1
    assert "stdin" not in cgbench(f"{ONE_TRIAL}2 -- cat", input="").stderr
    assert "leave out the quotes" in " ".join(cgbench(f"{ONE_TRIAL}3 -- 'sleep 1'", status=4).stdout.split())


def test_a_comma_can_stand_in_a_value():
    cgbench(f"{ONE_TRIAL} -L x", r"a\,b,c", "--", "true", "{x}")
    assert {row["x"] for row in rows()} == {"a,b", "c"}


@pytest.mark.parametrize("line, status, code", [("exit 3", 0, "3"), ("exit 2", 4, "2"), ("kill -KILL $$", 4, "137")])
def test_accepted_statuses_pass_and_are_recorded(line, status, code):
    cgbench(f"{ONE_TRIAL} --accept-exit 1,3,137 -- sh -c", line, status=status)
    assert rows()[0]["exit_code"] == code
    assert "could not start" in cgbench(f"{ONE_TRIAL} --accept-exit 127 -- true", status=2).stderr


@pytest.mark.plain_build
def test_peak_memory_is_the_commands_or_empty():
    cgbench(f"{ONE_TRIAL} -L size 1,40M -- dd if=/dev/zero of=/dev/null count=1 bs={{size}}")
    assert rows(size="1")[0]["max_rss_kb"] == "" or int(rows(size="1")[0]["max_rss_kb"]) < 2600
    assert int(rows(size="40M")[0]["max_rss_kb"]) == pytest.approx(42000, rel=0.1)


def test_what_a_daemon_used_is_counted_or_unknown():
    line = "setsid -f sh -c 'dd if=/dev/zero of=/dev/null count=1 bs=40M; touch done'; until test -e done; do sleep 0.1; done; sleep 0.1; rm done"
    cgbench(f"{ONE_TRIAL} -- sh -c", line)
    assert int(rows()[0]["max_rss_kb"]) > 40000
    shutil.rmtree("out")
    experiment(f'runs: 1\ntenants: {{a: {{command: "{line}"}}, b: {{command: "true"}}}}')
    assert {row["context_switches"] for row in rows()} == {""}


def test_a_direction_is_saved_with_the_results():
    experiment("runs: 1\nmetric: hits\nmetrics: {hits: {better: higher, unit: pages}}\ntenants: {a: {command: 'echo hits=3 >$CGBENCH_METRICS'}}")
    assert "For hits, higher is better" in cgbench("report out").stdout
    assert "For hits, lower is better" in cgbench("report out --better lower").stdout


@pytest.fixture(name="as_sudo")
def a_folder_and_a_program_that_another_user_can_reach(monkeypatch):
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        os.chown(folder, 4000, 4000)
        monkeypatch.chdir(folder)
        monkeypatch.setattr(support, "CGBENCH", shutil.copy(support.CGBENCH, folder))
        yield {"env": {"SUDO_UID": "4000", "SUDO_GID": "4000", "ASAN_OPTIONS": "detect_leaks=0"}, "umask": 0o077}


def test_under_sudo_the_user_owns_what_is_written_and_can_open_stderr(as_sudo):
    cgbench(f"{ONE_TRIAL} -- sh -c 'echo hello >/dev/stderr'", **as_sudo)
    cgbench("report out --output page.html", **as_sudo)
    assert {file.stat().st_uid for file in [*pathlib.Path("out").rglob("*"), pathlib.Path("out"), pathlib.Path("page.html")]} == {4000}


def test_under_sudo_no_folder_is_made_where_the_user_could_not(as_sudo):
    os.mkdir("roots")
    assert "--user root" in cgbench(f"{ONE_TRIAL} --out roots/out -- true", status=2, **as_sudo).stderr
    assert not os.listdir("roots")


def test_under_sudo_a_built_in_runs_as_the_user(as_sudo, monkeypatch):
    monkeypatch.setenv("SUDO_UID", "4000")
    run = support.start(f"{ONE_TRIAL} --workload 'spin --duration 9s'")
    group = support.running("subject")
    support.wait_for(lambda: "workload\0spin" in support.read(f"/proc/{support.read(f'{group}/cgroup.procs').split()[0]}/cmdline"))
    assert "Uid:\t4000\t4000\t4000\t4000" in support.read(f"/proc/{support.read(f'{group}/cgroup.procs').split()[0]}/status")
    run.terminate()
    run.wait()


def test_each_of_many_tenants_keeps_its_own_log():
    experiment("runs: 1\ntenants: {a: {copies: 70, command: 'echo $CGBENCH_METRICS'}, b: {prepare: echo before, command: echo after}}")
    assert [pathlib.Path(f"out/logs/case1-a-{n + 1}.log").read_text().split("-")[-1] for n in range(70)] == [f"{n}\n" for n in range(70)]
    assert pathlib.Path("out/logs/case1-b.log").read_text().endswith("before\nafter\n")
