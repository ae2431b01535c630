"""Debian 13, with libcgroup 3.1, under systemd."""
import os
import pathlib
import shlex
import subprocess
import tempfile

import pytest
from containers import IMAGE, PODMAN_RUN, SPIN, SUDO, limits, observed, start_podman
from hosts import TOP, races, sh, sweeps_twice, write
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
    assert races(**how) is None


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


@pytest.fixture(scope="module")
def podman():
    start_podman()


def test_podman_keeps_its_quota_below_the_containers_scope(podman):
    identity = sh(f"podman run -d {PODMAN_RUN} --name api --cpus 0.3 {IMAGE} {shlex.join(SPIN)}").strip()
    found, quota, inspected = observed("api"), limits(identity[:12])["quota_cpus"], sh("podman inspect api")
    worst = observed("--trace")["groups"][0]
    sh(SUDO + cgbench("report out --format commands").stdout)
    lifted = limits("api")["quota_cpus"]
    sh("podman rm -f -t 0 api")
    assert (worst["name"], worst["state"], lifted) == ("api", "throttled", None)
    assert (found["cause"], quota) == ("throttled", 0.3) and identity in found["culprits"][0]
    assert ",30000," in cgbench("sweep --deployed - --dry-run --format csv", input=inspected).stdout


def test_both_quotas_of_a_rootless_container_are_lifted(podman, home):
    def as_user(line):
        return subprocess.check_output(line, shell=True, text=True, user=4000, group=4000, extra_groups=[], env={
            "PATH": os.environ["PATH"], "HOME": os.getcwd(), "XDG_RUNTIME_DIR": "/run/user/4000", "DBUS_SESSION_BUS_ADDRESS": "unix:path=/run/user/4000/bus"})

    sh("systemctl start user@4000.service")
    identity = as_user(f"podman load -q -i /run/image.tar >&2 && podman run -d {PODMAN_RUN} --cpus 0.3 {IMAGE} {shlex.join(SPIN)}").strip()
    before = observed(identity)
    sh(SUDO + before["advice"]["apply"])
    after = observed(identity)
    as_user(f"podman rm -f -t 0 {identity}")
    assert before["cpus_used"] == pytest.approx(0.3, rel=0.2) and after["cause"] == "none" and after["cpus_used"] > 0.6


def test_a_quadlet_and_its_container_are_one_target(podman):
    write("/etc/containers/systemd/web.container", f"[Container]\nImage={IMAGE}\nContainerName=web\nPodmanArgs={PODMAN_RUN} --cpus 0.4\n")
    sh("systemctl daemon-reload; systemctl start web")
    found = limits("web")
    sh("podman rm -f -t 0 web")
    assert found["quota_cpus"] == 0.4
    assert ",40000," in cgbench("run - --dry-run --format csv", input=cgbench("import /etc/containers/systemd/web.container").stdout).stdout
