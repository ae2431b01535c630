"""Runs cgbench, and reads what it leaves."""
import contextlib
import csv
import functools
import glob
import io
import json
import os
import pathlib
import re
import shlex
import shutil
import signal
import statistics
import subprocess
import termios
import time
import warnings

import pytest

ROOT = pathlib.Path(__file__).resolve().parent.parent
CGBENCH = os.environ.get("CGBENCH", str(ROOT / "build-test/cgbench"))
SAMPLE = ROOT / "tests/samples/format-1"
SLOW = 5 if os.environ.get("CGBENCH_GUEST") else 1
# Work that loads no file. In a guest it takes seconds, so that the start of its shell is no wait to speak of.
COUNTING = "i=0; while [ $i -lt 80000 ]; do i=$((i + 1)); done"
MARK = "CGBENCH_TEST_MARK"  # in the environment of everything that a test starts
CPUS = sorted(os.sched_getaffinity(0))
TWO = ",".join(map(str, CPUS[:2]))

needs_cgroups = pytest.mark.skipif(os.geteuid() != 0 or len(CPUS) < 2, reason="needs root and two CPUs")


def words(line, *more):
    return [CGBENCH, *shlex.split(line), *map(os.fspath, more)]


def cgbench(line, *more, status=0, prefix=(), env=None, **options):
    """Where the host has a say in the outcome, `status` is a function that gives the one for what was printed."""
    done = subprocess.run([*prefix, *words(line, *more)], capture_output=True, text=True, errors="surrogateescape",
                          env={**os.environ, **(env or {})}, timeout=300, **options)
    said = done.stdout + done.stderr
    assert done.returncode == (status(said) if callable(status) else status), said
    return done


def as_the_gate_says(said):
    return {"passes": 0, "fails": 1, "is": 3}[re.search(r"The gate (passes|fails|is) ", said)[1]]


def as_the_search_says(said):
    return 0 if said.startswith("Use ") or '"winner": "' in said else 1 if said.startswith("No budget is enough") else 3


def unless_held_up(said):
    return 4 if "fell behind its schedule" in said else 0


def warned(line, **options):
    """The codes of a command's warnings."""
    return json.loads(cgbench(f"{line} --format json", **options).stdout)["warning_codes"]


def told(line, **options):
    """The codes of its findings."""
    return json.loads(cgbench(f"{line} --format json", **options).stdout)["finding_codes"]


def start(line, *more, prefix=(), **options):
    """With the default signal handling, which a shell's & or nohup above us may have changed."""
    return subprocess.Popen([*prefix, *words(line, *more)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options,
                            start_new_session=True, preexec_fn=lambda: [signal.signal(number, signal.SIG_DFL) for number in (signal.SIGINT, signal.SIGHUP)])


def on_terminal(line, *more, columns=80, env=None, stderr=None, status=0, cwd=None):
    """All that a terminal is sent. One read may give only a part, so this reads until the other end has closed."""
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    shown = b""
    with open(ours, "rb", buffering=0) as terminal, \
            subprocess.Popen(words(line, *more), stdout=theirs, stderr=stderr, cwd=cwd, env={**os.environ, "NO_COLOR": "1", **(env or {})}) as run:
        os.close(theirs)
        with contextlib.suppress(OSError):  # the end is EIO
            while part := terminal.read(1 << 16):
                shown += part
    assert run.returncode == status, shown
    return shown.decode().replace("\r\n", "\n")


def table(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def rows(path="out/trials.csv", **wanted):
    return pick(table(pathlib.Path(path).read_text()), **wanted)


def pick(found, **wanted):
    return [row for row in found if all(row[key] == str(value) for key, value in wanted.items())]


def median(metric, **wanted):
    return statistics.median(float(row[metric]) for row in rows(**wanted))


def experiment(text, options="", **more):
    pathlib.Path("x.yaml").write_text(text)
    return cgbench(f"run x.yaml --out out {options}", **more)


def lines(folder="out"):
    """The whole lines of a record."""
    path = pathlib.Path(folder, "results.jsonl")
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []


def save(folder, record):
    os.makedirs(folder, exist_ok=True)
    pathlib.Path(folder, "results.jsonl").write_text("".join(json.dumps(line) + "\n" for line in record))


def read(path):
    with contextlib.suppress(OSError):
        return pathlib.Path(path).read_text(errors="replace")
    return ""


def groups(name="cgbench"):
    return [folder for folder, _, _ in os.walk("/sys/fs/cgroup") if os.path.basename(folder).startswith(name)]


def processes():
    """Ids of the live processes that the current test started."""
    mark = f"{MARK}={os.getpid()}\0"
    return [int(path.split("/")[2]) for path in glob.glob("/proc/[0-9]*/environ") if mark in read(path)]


def leftovers():
    return groups() + processes() + glob.glob("/tmp/cgbench-scratch-*")


def wait_for(condition, seconds=20 * SLOW, explain=lambda: "it did not happen"):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, explain()
        time.sleep(0.01)
    return found


@contextlib.contextmanager
def own_groups(folder, *paths, owner=0):
    """Makes groups under `folder`, in order, as `owner`'s. Removes those that are still there."""
    made = []
    try:
        for path in paths:
            os.mkdir(group := pathlib.Path(folder, path))
            made.append(group)
            group.chmod(0o755)
            for file in (group, *group.iterdir()):
                os.chown(file, owner, owner)
        yield made
    finally:
        for group in reversed(made):
            with contextlib.suppress(FileNotFoundError):
                group.rmdir()


def cpu_group():
    """The directory of our own group in the hierarchy that has the cpu controller."""
    mounts = [line.split() for line in read("/proc/mounts").splitlines()]
    listed = {name: path for _, names, path in (line.split(":", 2) for line in read("/proc/self/cgroup").splitlines()) for name in names.split(",")}
    if "cpu" in listed:
        return next(mount[1] for mount in mounts if mount[2] == "cgroup" and "cpu" in mount[3].split(",")) + listed["cpu"].rstrip("/")
    return next(mount[1] for mount in mounts if mount[2] == "cgroup2") + listed[""].rstrip("/")


def running(tenant, file="cgroup.procs"):
    """Waits until a tenant's group holds a process, and gives the directory that has `file`."""
    return wait_for(lambda: [group for group in groups(f"cgbench.{tenant}")
                             if read(f"{group}/cgroup.procs") and os.path.exists(f"{group}/{file}")])[0]


def disturbed():
    """Whether a trial lost as much as cgbench itself warns of, on two CPUs."""
    return any((line.get("foreign_cpus") or 0) > 0.1 or (line.get("steal_cpus") or 0) > 0.06 for line in lines())


def on_a_quiet_host(test):
    """For a test of wall time: a failed attempt whose record shows a disturbance is made again, twice at most, with a warning."""
    @functools.wraps(test)
    def attempts(*arguments, **named):
        for left in (2, 1, 0):
            try:
                return test(*arguments, **named)
            except AssertionError as failure:
                if not left or not disturbed():
                    raise
                warnings.warn(f"tried again, because the host was disturbed: {failure}")
                shutil.rmtree("out")
    return attempts


def metrics(text):
    return {name: float(value) for name, value in (line.split("=") for line in text.split())}


def burner(port, microseconds):
    return [os.path.join(os.path.dirname(CGBENCH), "tests/burner"), str(port), str(microseconds)]
