"""Times a command, and prints a figure beside its target."""
import os
import statistics
import subprocess
import time

from support import read

REPEATS = int(os.environ.get("CGBENCH_BENCH_REPEATS", 10))  # of what a target counts; every line says how many it had


def run(command, statuses=(0,)):
    """Wall seconds, CPU seconds and peak MB. GNU time is small, so it does not add our own memory."""
    subprocess.run(["rm", "-rf", "out"])
    begun = time.perf_counter()
    child = subprocess.Popen(["/usr/bin/time", "-q", "-f", "%M", "-o", "peak", *command], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert os.waitstatus_to_exitcode(status) in statuses, command
    return time.perf_counter() - begun, usage.ru_utime + usage.ru_stime, int(read("peak")) / 1024


def in_turns(commands, repeats=9, which=0):
    return [statistics.median(column) for column in zip(*([run(command)[which] for command in commands] for _ in range(repeats)))]


def show(what, ours, peer, unit, target):
    value = ours / peer if peer else ours
    beside = f"{peer:.3g} {unit} | {value:.3g}" if peer else "| "
    verdict = f"{target:g} | {'met' if value <= target else 'missed'}" if target else "| "
    print(f"| {what} | {ours:.3g} {unit} | {beside} | {verdict} |", flush=True)


def show_count(what, count, total, least):
    """`least` is the share of `total` that is the target."""
    print(f"| {what} | {count} of {total} | | | at least {least:.0%} | {'met' if count >= least * total else 'missed'} |", flush=True)


def count_until_missed(what, attempt, total, least):
    """Stops once the target is out of reach, and then shows the count so far."""
    results = []
    while len(results) < total and total - results.count(False) >= least * total:
        results.append(bool(attempt()))
    show_count(what, sum(results), len(results), least)
