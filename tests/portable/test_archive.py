"""The portable archive, in roots that have nothing installed for it, and as the gate of a change."""
import os
import pathlib
import shutil
import subprocess
import sys

import pytest
import yaml
from servers import free_port, odd, serving
from support import ROOT

CACHE = pathlib.Path(os.environ.get("CGBENCH_TEST_CACHE", "/var/cache/cgbench-tests"))
PROGRAM = "int main(void) { volatile long sum = 0; for (long i = 0; i < %d; i++) sum += i; return 0; }\n"


def archive(machine=os.uname().machine):
    return max((ROOT / "build-package").glob(f"cgbench-*-linux-{machine}.tar.gz"))


def furnish(root, machine=os.uname().machine):
    (root / "opt/cgbench").mkdir(parents=True)
    subprocess.run(["tar", "-xf", archive(machine), "-C", root / "opt/cgbench", "--strip-components=1"], check=True)
    shutil.copy(ROOT / "tests/portable/inside", root / "opt")


def busybox_root(root, busybox):
    for name in ("bin", "etc", "proc", "sys", "dev", "tmp"):
        (root / name).mkdir(parents=True)
    (root / "tmp").chmod(0o1777)
    shutil.copy(busybox, root / "bin")
    (root / "etc/passwd").write_text("root:x:0:0::/:/bin/sh\nnobody:x:65534:65534::/:/bin/sh\n")


@pytest.mark.parametrize("system", ["busybox", *(pytest.param(name, marks=pytest.mark.long) for name in ("bookworm", "trixie", "jammy"))])
def test_every_job_runs(system):
    root, port = pathlib.Path("root").absolute(), free_port()
    if system == "busybox":
        busybox_root(root, shutil.which("busybox"))
        subprocess.run(["chroot", root, "/bin/busybox", "--install", "-s", "/bin"], check=True)
    else:
        subprocess.run([ROOT / "scripts/in-root", system, "true"], check=True)
        root.mkdir()
    own = pathlib.Path("own").absolute()
    furnish(own)
    shutil.copy(shutil.which("busybox"), own / "opt")
    subprocess.run(f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=here -addext subjectAltName=IP:127.0.0.1 "
                   f"-keyout key.pem -out cert.pem && cp cert.pem {own}/opt", shell=True, check=True, capture_output=True)
    mounts = f"mount --bind {CACHE / system} {root}; " * (system != "busybox") + "".join(
        f"mkdir -p {root}/{name}; mount --rbind {source}/{name} {root}/{name}; " for source, name in (("", "proc"), ("", "sys"), ("", "dev"), (own, "opt")))
    with serving(port, odd(port, "tls")):
        subprocess.run(["unshare", "--mount", "sh", "-ec", f"{mounts} mount -t tmpfs none {root}/tmp; exec env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin:/opt "
                        f"chroot {root} /opt/inside https://127.0.0.1:{port}/"], check=True)


@pytest.mark.long
def test_every_job_runs_on_arm64():
    fetch = ("cd /tmp && rm -rf arm64 && mkdir arm64 && cd arm64 && apt-get download -qq busybox-static:arm64 "
             "$(apt-cache depends linux-image-cloud-arm64:arm64 | sed -n 's/.*Depends: //p' | head -n 1) && for p in *.deb; do dpkg-deb -x $p .; done")
    subprocess.run([ROOT / "scripts/in-root", "bookworm", "sh", "-ec", fetch], check=True)
    fetched, root = CACHE / "bookworm/tmp/arm64", pathlib.Path("root")
    busybox_root(root, next(fetched.glob("**/bin/busybox")))
    furnish(root, "aarch64")
    (root / "init").write_text("#!/bin/busybox sh\n/bin/busybox --install -s /bin\nmount -t proc p /proc; mount -t sysfs s /sys; mount -t devtmpfs d /dev\n"
                               "mount -t cgroup2 c /sys/fs/cgroup; ip link set lo up\nPATH=/bin /opt/inside\npoweroff -f\n")
    (root / "init").chmod(0o755)
    root.chmod(0o755)
    subprocess.run("find . | cpio --quiet -o -H newc >../initrd", shell=True, cwd=root, check=True)
    said = subprocess.run(["qemu-system-aarch64", *"-M virt -cpu cortex-a72 -smp 2 -m 1024 -nic none -nographic -no-reboot -initrd initrd".split(),
                           "-append", "quiet panic=-1", "-kernel", next(fetched.glob("boot/vmlinuz*"))],
                          capture_output=True, text=True, errors="replace", stdin=subprocess.DEVNULL, timeout=900).stdout
    assert "all jobs ran" in said, said[-3000:]


def test_each_library_has_its_notice_and_its_source_named():
    furnish(pathlib.Path())
    licenses = pathlib.Path("opt/cgbench/licenses")
    assert {"libcgroup", "util-linux", "glibc", "curl"} <= {line.split("=")[0] for line in (licenses / "SOURCES.txt").read_text().splitlines()}
    assert list(licenses.glob("libcgroup*/copyright")) and (licenses / "common-licenses/LGPL-2.1").exists()


@pytest.fixture
def project():
    """The main branch has moved on since the change began, to a commit that does not build."""
    def commit(text):
        pathlib.Path("project/sum.c").write_text(text)
        git("add .")
        git("-c user.name=test -c user.email=test@example.invalid commit -qm change")

    def git(line):
        subprocess.run(["git", "-C", "project", *line.split()], check=True, capture_output=True)

    os.mkdir("project")
    git("init -b main")
    commit(PROGRAM % 200_000_000)
    git("checkout -b x$(touch${IFS}pwned)")
    commit(PROGRAM % 400_000_000)
    git("checkout main")
    commit("broken")


def action(prefix=(), **given):
    """Runs the first step as a runner does. Returns its status, and the job's summary."""
    inputs = {"build": "cc -O1 -o sum sum.c", "benchmarks": "./sum", "margin": "30%", "decide": "30s", "fail_on_undecided": "false", "archive": archive(),
              "base": "main", "head": "x$(touch${IFS}pwned)"} | given
    here = pathlib.Path.cwd()
    done = subprocess.run([*prefix, ROOT / ".github/actions/race/gate"], cwd="project", capture_output=True, text=True, env=os.environ | {
        "RUNNER_TEMP": here, "GITHUB_STEP_SUMMARY": here / "summary", "GITHUB_EVENT_NAME": given.get("event", "pull_request"),
        **{f"RACE_{name.upper()}": value for name, value in inputs.items()}})
    print(done.stderr, file=sys.stderr)
    return done.returncode, done.stdout


def test_a_planted_regression_fails_the_job(project):
    status, summary = action(benchmarks="sum: ./sum\n# a remark\nhead -c 40M /dev/zero | md5sum  # @everyone <b>")
    slow, same = (line.split(" | ") for line in summary.splitlines()[6:8])
    assert status == 1 and slow[2] == "**regressed**" and float(slow[1].split()[0]) == pytest.approx(2, rel=0.3) and len(same) == 4
    assert "regressed" not in same[2] and "@" not in summary and "<" not in summary and summary == pathlib.Path("summary").read_text()
    assert not list(pathlib.Path().glob("**/pwned")) and subprocess.check_output("git -C project worktree list".split()).count(b"\n") == 1


def test_a_submodule_comes_from_the_checkout_where_its_origin_is_out_of_reach(project):
    subprocess.run("""git clone -q -b main project private && cd project && git -c protocol.file.allow=always submodule -q add "file://$PWD/../private" lib &&
                   git -c user.name=test -c user.email=test@example.invalid commit -qm lib && rm -rf ../private""", shell=True, check=True)
    assert action(head="main", build="grep broken lib/sum.c", benchmarks="true", decide="1ms")[0] == 0


@pytest.mark.parametrize("fails, status", [("false", 0), ("true", 1)])
def test_an_input_says_whether_undecided_fails(project, fails, status):
    found, summary = action(decide="1ms", fail_on_undecided=fails)
    assert found == status and "**undecided**" in summary


@pytest.mark.parametrize("given, status, said", [
    ({"event": "pull_request_target"}, 2, "on: pull_request"), ({"base": "gone"}, 2, "fetch-depth"), ({"benchmarks": "false"}, 1, "**failed**"),
    ({"build": "! grep 400 sum.c || false"}, 1, "head does not build"), ({"margin": "much"}, 2, "margin"),
    ({"prefix": ["unshare", "--mount", "sh", "-ec", 'mount -t tmpfs none /sys/fs/cgroup; exec "$0"']}, 2, "--privileged")])
def test_what_cannot_be_raced_says_why(project, given, status, said):
    found, summary = action(**given)
    assert found == status and said in summary


def test_gitlabs_sample_runs(project):
    script = yaml.safe_load((ROOT / "docs/ci/merge-request.yml").read_text())["race"]["script"]
    lines = "\n".join(script).replace("--build make", "--build 'cc -O1 -o sum sum.c'").replace("./pack --stdout data.tar", "./sum")
    subprocess.run("git checkout -q -".split(), cwd="project", check=True)
    done = subprocess.run(["bash", "-eo", "pipefail", "-c", lines], cwd="project",
                          env=os.environ | {"CGBENCH_ARCHIVE": f"file://{archive()}", "CI_MERGE_REQUEST_DIFF_BASE_SHA": "main"})
    assert done.returncode == 1 and "**regressed**" in pathlib.Path("project/race.md").read_text()
