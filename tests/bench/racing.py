"""How right `race` is, on real programs that run for about a second."""
import functools
import json
import pathlib
import random
import shutil
import statistics
import subprocess
import sys
import time

from measuring import REPEATS, show, show_count
from support import CGBENCH, words

FUNCTION = "int f{0}(int *a, int n) {{ int s = 0; for (int i = 0; i < n; i++) for (int j = 0; j < a[i] % {0}; j++) s += a[j] >> 3; return s; }}\n"
LOOP = "import sys\nd = {}\nfor i in range(int(sys.argv[1])):\n    d[i % 5000] = d.get(i * 7 % 5000, 0) + len(str(i))\n"


@functools.cache
def text():
    """Seeded, and the same throughout, so that more of it is as much more work."""
    chance = random.Random(1)
    return " ".join(chance.choices([f"{chance.getrandbits(24):x}" for _ in range(5000)], k=12_000_000))


def written(name, content):
    pathlib.Path(name).write_text(content)
    return name


def text_file(size):
    return written(f"text-{size}", text()[:size])


# A line for an amount of work, and an amount to start from.
PROGRAMS = {
    "xz": (lambda size: f"xz -1 -T1 -c {text_file(size)} > /dev/null", 5_000_000),
    "a C compile": (lambda count: "cc -O2 -S -o /dev/null " + written(f"{count}.c", "".join(FUNCTION.format(n + 3) for n in range(count))), 300),
    "sqlite3": (lambda rows: f"sqlite3 :memory: 'with recursive c(x) as (select 1 union all select x + 1 from c limit {rows}) "
                             "select sum(length(x * x)) from c'", 2_000_000),
    "Python": (lambda steps: f"{sys.executable} {written('loop.py', LOOP)} {steps}", 3_000_000),
    "zstd, two threads": (lambda size: f"zstd -q -12 -T2 -B512K -c {text_file(size)} > /dev/null", 20_000_000),
}


def for_a_second(name):
    """The program's line, and that with 4% more work."""
    line, amount = PROGRAMS[name]
    first, begun = line(amount), time.perf_counter()
    subprocess.run(first, shell=True, check=True, stdout=subprocess.DEVNULL)
    amount = round(amount / (time.perf_counter() - begun) / 25) * 25
    return line(amount), line(amount // 25 * 26)


def race(old, new, options=""):
    shutil.rmtree("out", ignore_errors=True)
    done = subprocess.run(words(f"race --quiet --out out --format json --names old,new {options}", old, new), capture_output=True, text=True)
    assert done.returncode in (0, 1, 3), done.stderr
    found = json.loads(done.stdout)
    return {**found["contrasts"][0], "regression": found["regression"]}


def races():
    wrong, seconds = 0, []
    for name in PROGRAMS:
        line, longer = for_a_second(name)
        for what, new, right in (("unchanged, passes", line, "ruled out"), ("4% more work, fails", longer, "regressed")):
            found = []
            for _ in range(REPEATS):
                begun = time.perf_counter()
                found.append(race(line, new, "--margin 2%"))
                seconds.append(time.perf_counter() - begun)
            verdicts = [one["regression"] for one in found]
            wrong += sum(verdict not in (right, "too noisy") for verdict in verdicts)
            ratios = " ".join(f"{one['ratio']:.3f}{'' if one['basis'] == 'turns' else ' (whole)'}" for one in found)
            show_count(f"{name}: {what}; ratios {ratios}", verdicts.count(right), REPEATS, 0.9)
    show_count("Verdicts that are not wrong", len(seconds) - wrong, len(seconds), 0.99)
    show("Median time to a verdict", statistics.median(seconds), None, "s", 60)


def steadiness():
    """xz against itself. Each tool gets the same 20 s, again and again in alternation."""
    line, _ = for_a_second("xz")
    ours, peer = [], []
    for _ in range(REPEATS):
        ours.append(race(line, line, "--margin 0.1% --decide 20s")["ratio"])
        subprocess.run(["hyperfine", "--runs", "10", "--export-json", "h.json", line, line], capture_output=True, check=True)
        old, new = json.loads(pathlib.Path("h.json").read_text())["results"]
        peer.append(new["mean"] / old["mean"])
    show(f"Deviation of the ratio in {REPEATS} repeats, beside hyperfine", 100 * statistics.stdev(ours), 100 * statistics.stdev(peer), "%", 0.2)


def caches():
    """Pairs that need different amounts of cache. The truth is that of whole runs, for 15 s a repeat."""
    chase = pathlib.Path(CGBENCH).parent / "tests/chase"
    file = text_file(2_000_000)
    for what, old, new in (("A chase in 16 KiB against one in 256 KiB", f"{chase} 16 300000000", f"{chase} 256 100000000"),
                           ("gzip against xz", f"gzip -c {file} > /dev/null", f"xz -1 -T1 -c {file} > /dev/null")):
        truth = race(old, new, f"--whole --runs 5000 --decide {15 * REPEATS}s")
        found = [race(old, new) for _ in range(REPEATS)]
        intervals = ", ".join(f"{one['low']:.3f} to {one['high']:.3f}" for one in found)
        show_count(f"{what}: {truth['ratio']:.3f} ({truth['low']:.3f} to {truth['high']:.3f}) in whole runs is held by {intervals}",
                   sum(one["low"] <= truth["ratio"] <= one["high"] for one in found), REPEATS, 0.9)
