"""Debian 13, with libcgroup 3.1, under systemd."""
import os
import pathlib
import subprocess
import tempfile

import pytest
from hosts import TOP, sh, sweeps_twice
from support import CGBENCH, cgbench, experiment, median, read, rows, running, start


@pytest.fixture
def home(monkeypatch):
    folder = tempfile.mkdtemp()
    os.chown(folder, 4000, 4000)
    monkeypatch.chdir(folder)


def test_root_gets_a_scope_by_itself():
    assert "libcgroup.so.3" in sh(f"ldd {CGBENCH}")
    sweeps_twice()
    cgbench("run - --out piped --runs 1", input="tenants: {a: {command: 'grep run-.*scope /proc/self/cgroup'}}")


def test_a_daemon_reload_in_mid_run_changes_nothing():
    run = start("sweep --out out --mode quota --cpus 0.5 --neighbor none --runs 1", "--", "sh", "-c", "while [ ! -e go ]; do :; done")
    running("subject")
    sh("systemctl daemon-reload; sleep 1; touch go")
    assert run.wait() == 0 and median("cpus_used") < 0.56


def test_an_ordinary_user_has_share_and_quota_and_cpuset_is_explained(home):
    sh("systemctl start user@4000.service")
    how = dict(user=4000, group=4000, extra_groups=[])
    assert "not delegated" in sweeps_twice(["share", "quota"], **how)
    assert "--mode share,quota" in cgbench("sweep --mode cpuset", status=3, **how).stderr


def test_under_sudo_the_caller_runs_the_commands_and_owns_the_results(home):
    line, caller = "sweep --mode quota --cpus 1 --neighbor none --runs 1", {"SUDO_UID": "4000", "SUDO_GID": "4000"}
    cgbench(line, "--", "sh", "-c", 'id; echo "uid=$(id -u)" > "$CGBENCH_METRICS"', env=caller)
    assert median("uid", path="cgbench-results/latest/trials.csv") == 4000
    assert {path.lstat().st_uid for path in pathlib.Path().rglob("*")} == {4000}
    cgbench(f"{line} --user root --out out", "--", "sh", "-c", 'echo "uid=$(id -u)" > "$CGBENCH_METRICS"', env=caller)
    assert median("uid") == 0


def test_a_service_cannot_be_borrowed():
    with subprocess.Popen(["sleep", "99"]) as child:
        error = experiment(f"duration: 1s\ntenants: {{a: {{pids: {child.pid}}}}}", status=3).stderr
        child.kill()
    assert "job.service" in error


def test_root_can_make_a_partition():
    experiment("tenants: {own: {cpuset: 1, partition: root, command: 'true'}}", "--runs 1")
    assert rows()[0]["cpuset"] == "1" and read(f"{TOP}/cpuset.cpus.effective") == "0-1\n"
