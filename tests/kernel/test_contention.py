"""Contended kernel objects, the panel of neighbors, the causes of a slowdown, and the profile."""
import json
import os
import pathlib
import shutil

import pytest
from support import TWO, as_the_gate_says, cgbench, experiment, lines, median, needs_cgroups, read, rows, warned

pytestmark = needs_cgroups
OPERATIONS = ("read", "write", "stat", "open", "mmap", "futex")
SPIN = "spin --threads 2 --cpu-time 100ms"


def report(form="json"):
    return cgbench(f"report out --format {form}").stdout


@pytest.mark.parametrize("kind", ["shared", "private"])
@pytest.mark.parametrize("op", OPERATIONS)
def test_contend_does_the_calls_that_were_asked_for_and_leaves_no_file(op, kind):
    os.mkdir("scratch")
    done = cgbench(f"workload contend --op {op} --object {kind} --ops 1003 --threads 4", env={"TMPDIR": os.path.abspath("scratch")})
    assert done.stdout == "ops=1003\n" and os.listdir("scratch") == []


@pytest.mark.parametrize("op", OPERATIONS[:4])
def test_contend_removes_only_a_file_that_it_made(op):
    cgbench(f"workload contend --op {op} --ops 100 --file fresh")
    pathlib.Path("mine").write_text("my own text")
    done = cgbench(f"workload contend --op {op} --ops 100 --file mine", status=2 if op == "write" else 0)
    assert os.listdir() == ["mine"] and read("mine") == "my own text" and ("would overwrite" in done.stderr) == (op == "write")


def test_contend_names_a_folder_that_it_cannot_write_to():
    assert "a folder that you can write to" in cgbench("workload contend --op write --file /proc/x", status=3).stderr
    assert "$TMPDIR" in cgbench("workload contend --op write", env={"TMPDIR": "/proc"}, status=3).stderr


def test_the_two_factors_multiply_to_the_slowdown_and_a_weight_waits():
    cgbench(f"sweep --within {TWO} --mode share --cpus 0.5 --runs 4 --workload '{SPIN}' --out out")
    row, = rows("out/summary.csv", tenant="subject", neighbor="spin")
    assert list(row)[-2:] == ["slowdown_cpu", "slowdown_wait"] and row["cause"] == "waiting"
    assert float(row["slowdown_cpu"]) == pytest.approx(1, abs=0.1)
    assert float(row["slowdown_cpu"]) * float(row["slowdown_wait"]) == pytest.approx(float(row["slowdown"]), rel=1e-4)


def test_a_quota_is_named_against_a_case_that_has_none():
    experiment(f"parameters: {{q: [0.2, none]}}\ncontrasts: [{{axis: q, against: none}}]\ntenants: {{a: {{quota: '{{q}}', workload: {SPIN}}}}}", "--runs 3")
    assert rows("out/summary.csv", q=0.2)[0]["cause"] == "throttled"


def test_a_metric_named_like_a_factor_keeps_its_name():
    experiment("tenants: {a: {command: echo slowdown_cpu=7 > $CGBENCH_METRICS}}", "--runs 1")
    row, = rows("out/summary.csv")
    assert row["slowdown_cpu"] == "7" and "cgbench_slowdown_cpu" in row


def test_a_command_has_the_wait_of_all_its_processes():
    """Four on one CPU: three wait while one runs. Half of them end without ever being reaped by cgbench."""
    loop = "awk \"BEGIN {for (i = 0; i < 2e6; i++);}\""
    experiment(f"tenants: {{a: {{cpuset_count: 1, command: 'for i in 1 2 3 4; do {loop} & done; wait'}}}}", "--runs 2")
    assert 2 < median("wait_s") / median("real_s") < 4.1


def test_the_panel_is_a_matrix_and_a_heat_map():
    cgbench(f"sweep --within {TWO} --cpus 1 --neighbor all --runs 2 --workload 'spin --cpu-time 20ms' --out out")
    names = ["spin", "bursty", "cache", "membw", "syscalls"]
    assert [ranking["neighbor"] for ranking in json.loads(report())["rankings"]] == names
    text = report("table").split("by neighbor and mode\n")[1].splitlines()
    assert text[0].split() == ["neighbor", "cpuset", "share", "quota", "winner"] and [line.split()[0] for line in text[1:6]] == names
    assert read("out/report.html").count('fill-opacity="0.') >= 15


def test_named_commands_fit_the_matrix():
    cgbench(f"sweep --within {TWO} --mode share --cpus 1 --runs 2 --neighbor-command 'yes >/dev/null' --neighbor-name '<loud>' "
            "--neighbor-command 'while :; do :; done' --neighbor-name loop --out out -- true")
    assert "\n<loud> " in report("table") and "&lt;loud&gt;" in read("out/report.html") and "<loud>" not in read("out/report.html")


@pytest.mark.plain_build
def test_a_profile_divides_the_cpu_time_among_kernel_functions_and_binaries():
    experiment("tenants: {a: {command: 'awk \"BEGIN {for (i = 0; i < 5e6; i++);}\"'}, b: {workload: contend --op stat --brief}}", "--runs 2 --profile")
    own, calls = ({row["function"]: float(row["cpu_s"]) for row in rows("out/profile.csv", tenant=name)} for name in "ab")
    assert own["user:" + os.path.basename(os.path.realpath(shutil.which("awk")))] > 0.5 * sum(own.values())
    assert sum(calls.values()) == pytest.approx(median("cpu_s", tenant="b"), rel=0.01)
    assert sum(time for name, time in calls.items() if ":" not in name) > 0.3 * sum(calls.values()) and not any("awk" in name for name in calls)


def test_compare_and_resume_know_a_profiled_record():
    line = "sweep --mode quota --cpus 1 --neighbor none --runs 2"
    cgbench(f"{line} --out plain -- true")
    cgbench(f"{line} --profile --out out -- true")
    assert lines()[1]["profiled"] and "one-side-profiled" in warned("compare plain out", status=as_the_gate_says)
    assert "were profiled" in cgbench(f"{line} --resume --out out -- true", status=2).stderr
