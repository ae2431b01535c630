"""Changes to a guest, and the sweep that must work after each. Never for a real machine."""
import contextlib
import os
import pathlib
import shutil
import signal
import subprocess

import pytest
from support import COUNTING, cgbench, groups, lines, median, processes, rows, start, wait_for

assert os.environ.get("CGBENCH_GUEST"), "these tests change the host: run them with scripts/guest"
TOP = "/sys/fs/cgroup"
UNLESS_PINNED = 'while read key cpus; do case $key$cpus in Cpus_allowed_list:?) exit; esac; done < /proc/self/status; echo free=1 > "$CGBENCH_METRICS"'
SPIN = "while :; do :; done"


def sh(line):
    return subprocess.run(line, shell=True, check=True, stdout=subprocess.PIPE, text=True).stdout


def write(path, text):
    pathlib.Path(path).write_text(text)


def inside(*folders, then=""):
    """A prefix that starts a command in these groups, beside the shell that started it."""
    joins = "".join(f"echo $$ > {folder}/cgroup.procs; " for folder in folders)
    return ["sh", "-ec", f'{joins}{then} "$@"; exit', "sh"]


@contextlib.contextmanager
def group(folder, **files):
    os.mkdir(folder)
    try:
        for name, text in files.items():
            write(f"{folder}/{name.replace('_', '.', 1)}", text)
        yield folder
    finally:
        os.rmdir(folder)


@contextlib.contextmanager
def running_in(folder, line):
    with subprocess.Popen(["sh", "-c", line]) as child:
        try:
            write(f"{folder}/cgroup.procs", str(child.pid))
            yield
        finally:
            child.kill()


def sweeps_twice(modes=("cpuset", "share", "quota"), options="--cpus 1", **how):
    for _ in range(2):
        sh("rm -rf out")
        done = cgbench(f"sweep --out out --runs 1 --workload 'spin --duration 300ms' {options}", **how)
        assert {row["mode"] for row in rows()} == set(modes) and {row["status"] for row in rows()} == {"ok"} and not groups()
        assert "cpuset" not in modes or median("cpus_used", mode="cpuset", tenant="subject") < 1.05
    return done.stderr


def splits_by_budget(budget, arena, options=""):
    cgbench(f"sweep --out split --runs 1 --mode share,quota --cpus {budget} --workload 'spin --duration 2s' {options}")
    subject, jerry = (median("cpus_used", path="split/trials.csv", mode="share", neighbor="spin", tenant=name) for name in ("subject", "jerry"))
    assert subject / (subject + jerry) == pytest.approx(budget / arena, rel=0.15)
    assert median("cpus_steady", path="split/trials.csv", mode="quota", neighbor="none") == pytest.approx(budget, rel=0.1)


def races(first="", **how):
    """Races until a round has run in turns, on one CPU, or until cgbench says why none will. Gives that reason."""
    shutil.rmtree("raced", ignore_errors=True)
    line = f"{first}{COUNTING}; {UNLESS_PINNED}"
    run = start("race --names old,new --cpus 1 --metric real_s --decide 5min --out raced", line, line, **how)
    wait_for(lambda: any("why_whole" in line or "turn_ms" in line["tenants"][0] for line in lines("raced")[2:]), explain=lambda: lines("raced"))
    os.killpg(run.pid, signal.SIGINT)
    run.wait()
    wait_for(lambda: not processes() and not groups())
    assert not rows("raced/trials.csv")[-1].get("free"), "it is pinned"
    return lines("raced")[-1].get("why_whole")
