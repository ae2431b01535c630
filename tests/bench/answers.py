"""How soon, and how often, cgbench comes to a decided answer."""
import json
import math
import os
import pathlib
import random
import re
import shutil
import statistics
import subprocess
import time

from measuring import count_until_missed, run, show, show_count
from support import ROOT, as_the_gate_says, cgbench, rows, words

STUDIES = ("zorro-2015", "openvz-2014", "kernel-hacks", "ubicloud-2025", "gomaxprocs", "zorro-today", "burst-2021")


def found(folder="out"):
    return json.loads(cgbench(f"report {folder} --format json").stdout)


def studies():
    """Keeps the result folders in $CGBENCH_BENCH_KEEP, if it is set, for docs/studies.md."""
    seconds, verdicts = [], {}
    for name in STUDIES:
        seconds.append(run(words(f"reproduce {name} --quiet --out out"), statuses=(0, 4))[0])
        verdicts[name] = [claim["verdict"] != "inconclusive" for claim in found()["claims"] if claim["verdict"] != "skipped"]
        if keep := os.environ.get("CGBENCH_BENCH_KEEP"):
            shutil.copytree("out", f"{keep}/{name}")
    every = sum((verdicts[name] for name in STUDIES if name != "zorro-today"), [])
    show_count("Testable claims decided, in the published studies", sum(every), len(every), 0.85)
    show_count("The same in zorro-2015", sum(verdicts["zorro-2015"]), len(verdicts["zorro-2015"]), 0.8)
    show("The longest study", max(seconds), None, "s", 300)


def sweeps():
    seconds = []

    def decides():
        seconds.append(run(words("sweep --cpus 0.5,1 --decide 2min --quiet --out out"))[0])
        return all(ranking["verdict"] != "undecided" for ranking in found()["rankings"])
    count_until_missed("`sweep --cpus 0.5,1 --decide 2min` decides both budgets", decides, 10, 0.9)
    show("Its median time", statistics.median(seconds), None, "s", None)


def log_ratios(mode, against):
    """Round by round, beside jerry."""
    ours, theirs = ({row["round"]: float(row["real_s"]) for row in rows(mode=name, tenant="subject", status="ok") if row["neighbor"] != "none"}
                    for name in (mode, against))
    return [math.log(ours[at] / theirs[at]) for at in ours if at in theirs]


def interval():
    """The rounds that the measured spread of share against cpuset needs for 5%, at the pace of each version's run."""
    subprocess.run(f"mkdir old && git -C {ROOT} archive 20279af | tar -xC old && cmake -S old -B old/build && make -C old/build -j2 cgbench",
                   shell=True, check=True, capture_output=True)
    line = "sweep --cpus 1 --workload prime-private --quiet --out out"
    needed = []
    for command in (words(f"{line} --decide 1min --margin 0.1%"), ["old/build/cgbench", *words(f"{line} --runs 8")[1:]]):
        seconds, ratios = run(command)[0], log_ratios("share", "cpuset")
        needed.append(seconds / len(ratios) * (2 + (1.96 * statistics.stdev(ratios) / math.log(1.05)) ** 2))  # 2 more make it a t interval
    show("Time to a 5% interval on `prime-private`, beside 1.0.0", *needed, "s", round(1 / 3, 3))


def gates():
    """gzip on seeded text, and on 15% more of it, in all modes at one CPU."""
    generator = random.Random(1)
    text = " ".join(generator.choices([f"{generator.getrandbits(24):x}" for _ in range(5000)], k=400000))
    line, command = "sweep --cpus 1 --quiet", "-- gzip -kf input"

    def gate(size):
        pathlib.Path("input").write_text(text[:size])
        run(words(f"{line} --decide 5min --against base --out out {command}"), statuses=(0, 1, 3))
        return json.loads(cgbench("compare base out --format json", status=as_the_gate_says).stdout)["regression"]

    def passes():
        shutil.rmtree("base", ignore_errors=True)
        pathlib.Path("input").write_text(text[:2000000])
        run(words(f"{line} --baseline 5min --out base {command}"))
        return gate(2000000) == "ruled out"
    count_until_missed("gzip against its own baseline: a regression is ruled out in every case", passes, 10, 0.9)
    count_until_missed("The same with 15% more work: the gate fails", lambda: gate(2300000) == "regressed", 10, 1)


def steady_ratio(workload, runs, measure):
    """A formula over the cases of one CPU beside jerry, as a claim and a ranking have it."""
    sweep = cgbench(f"sweep --cpus 1 --mode cpuset,quota --workload '{workload}' --emit-experiment").stdout
    pathlib.Path("x.yaml").write_text(f"{sweep}claims: [{{name: ratio, measure: '{measure}', at_least: 1}}]\n")
    run(words(f"run x.yaml --runs {runs} --quiet --out out"))
    return found()["claims"][0]["measured"]


def lengths():
    """Quota against cpuset. The work is CPU time, so that the host's speed is no part of it."""
    short, long = (steady_ratio(f"spin --threads 2 --cpu-time {each}", runs, "steady_s[mode=quota neighbor=spin] / steady_s[mode=cpuset neighbor=spin]")
                   for each, runs in (("150ms", 20), ("2500ms", 3)))
    show("Trials of 0.3 s against trials of 5 s, difference in a ranking", abs(short / long - 1) * 100, None, "%", 3)
    # A search is a count of divisions, so each side's time is taken per second of CPU time.
    pace = "steady_s[mode=quota neighbor=prime] / cpu_s[mode=quota neighbor=prime] / steady_s[mode=cpuset neighbor=prime] * cpu_s[mode=cpuset neighbor=prime]"
    short, long = (steady_ratio(f"prime {size}", runs, pace) for size, runs in (("--brief", 20), ("--range 20000001:20003600", 3)))
    show("The same for `prime`, per second of CPU time", abs(short / long - 1) * 100, None, "%", 3)


def estimates():
    errors = []
    for line in ("--cpus 1 --runs 3", "--cpus 1 --mode share --workload prime-private --runs 4", "--cpus 0.5 --runs 8 -- sleep 0.5"):
        shutil.rmtree("out", ignore_errors=True)
        begun = time.perf_counter()
        said = re.search(r"takes about (.*) in all", cgbench(f"sweep --out out {line}").stderr)[1]
        seconds = sum(float(amount) * (60 if unit == "min" else 1) for amount, unit in re.findall(r"([\d.]+) ?(s|min)", said))
        errors.append(abs(seconds / (time.perf_counter() - begun) - 1))
    show("Worst error of the estimate after the first round", max(errors) * 100, None, "%", 20)
