"""How well `observe` predicts, advises and explains, and what it costs."""
import contextlib
import itertools
import json
import math
import os
import pathlib
import shutil
import statistics
import subprocess
import time

from live import busy, counters, group, observe
from measuring import run, show, show_count
from servers import free_port, is_up, nginx
from support import CGBENCH, ROOT, burner, cgbench, lines, save, wait_for, words

SECONDS = 10
AIM = 5  # percent: 10 s hold too few periods to measure 1%


def loads():
    """A server or a job, and its load. The model was fixed before the last two were run."""
    port = free_port()

    def client(rate, arrivals="poisson"):
        return words(f"workload http http://127.0.0.1:{port}/ --rate {rate} --arrivals {arrivals} --warmup 0 --duration {SECONDS + 1}s --connections 200")
    build = f"for f in $(ls {ROOT}/src/*/*.c | head -99); do cc -D_GNU_SOURCE -I{ROOT}/include -w -c $f -o /dev/null 2>&1 & sleep 0.2; done"
    return port, {"`service`": (words("workload service --threads 4 --rate 70 --work 5ms --duration 1min"), None),
                  "a threaded HTTP server": (burner(port, 2000), client(150, "bursts")),
                  "nginx": (nginx(port), client(5000)),
                  "the Go service": (words("workload go-service --threads 2 --rate 200 --work 2ms --duration 1min"), None),
                  "a build": (["sh", "-c", build], None)}


def under(port, command, client, cpus):
    """The share of throttled periods, and what `observe` saw. The schedule is the same every time."""
    with busy("it", command, cpus), contextlib.ExitStack() as stack:
        if client:
            wait_for(lambda: is_up(port))
            stack.enter_context(subprocess.Popen(client, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
        time.sleep(0.3)
        before = counters("it")
        found = observe("it", f"--duration {SECONDS}s --throttled {AIM}%")
        after = counters("it")
    return 100 * (after["nr_throttled"] - before["nr_throttled"]) / max(after["nr_periods"] - before["nr_periods"], 1), found


def validate(name, port, command, client):
    """A recording shorter than their windows gives VPA 1.15 times its mean, and KRR the mean."""
    found = under(port, command, client, None)[1]
    shutil.rmtree("free", ignore_errors=True)
    os.rename("seen", "free")
    if keep := os.environ.get("CGBENCH_BENCH_KEEP"):
        shutil.copytree("free", f"{keep}/observed {name}", dirs_exist_ok=True)
    advised = found["advice"]["cpus"]
    limits = [round(max(cpus, 0.01), 3) for cpus in (found["cpus_used"], 1.15 * found["cpus_used"], advised / 1.25, advised, advised)]
    predicted = [row["throttled_percent"] for row in json.loads(cgbench(f"report free --format json --cpus {','.join(map(str, limits))}").stdout)["what_if"]]
    measured = [under(port, command, client, cpus)[0] for cpus in limits]
    replayed = [under(port, words("workload replay free --duration 1min"), None, cpus) for cpus in (None, limits[2])]
    print(f"| {name} | " + " | ".join(f"{cpus:.2f}: {real:.0f} ({guess:.0f})" for cpus, real, guess in zip(limits, measured, predicted)) + " |", flush=True)
    return {"errors": [abs(real - guess) for real, guess in zip(measured, predicted)], "meets": [real <= AIM + 3 for real in measured[3:]],
            "tight": [measured[2] > AIM], "use": [abs(replayed[0][1]["cpus_used"] / found["cpus_used"] - 1) * 100],
            "replay": [abs(replayed[1][0] - measured[2])]}


def validate_loads(what, part):
    port, every = loads()
    with group():
        results = [validate(name, port, *load) for name, load in list(every.items())[part]]
    errors, meets, tight, use, replay = (sum((result[key] for result in results), []) for key in results[0])
    show(f"Predicted against measured throttled periods, {what}: mean", statistics.mean(errors), None, "points", 3)
    show("The same, at worst", max(errors), None, "points", 10)
    show_count("The advised limit, really run, is within 3 points of the aim", sum(meets), len(meets), 0.9)
    show_count("A limit of the advised over 1.25 misses the aim", sum(tight), len(tight), 1)
    show("`replay` against its original: use, at worst", max(use), None, "%", 3)
    show("The same for throttled periods", max(replay), None, "points", 5)


def fitted():
    validate_loads("on the loads that shaped the model", slice(3))


def unseen():
    validate_loads("on the two others", slice(3, 5))


def causes():
    right = 0
    with group():
        for cause, rate in itertools.product(("none", "throttled", "parent", "neighbor"), (40, 60, 80, 100, 120)):
            service, tight = words(f"workload service --rate {rate} --work 5ms --duration 1min"), rate * 0.005
            with group("pod", tight if cause == "parent" else None), busy("pod/it", service, tight if cause == "throttled" else None):
                with busy("hog", words("workload spin --threads 4 --duration 1min") if cause == "neighbor" else ["sleep", "99"]):
                    found = observe("it", "--duration 2s")
            right += found["cause"] == cause and (cause != "neighbor" or found["culprits"][0].endswith("/hog"))
    show_count("Planted causes that `observe` names", right, 20, 0.95)


def watching():
    with group(), contextlib.ExitStack() as stack, busy("it", words("workload service --rate 70 --work 5ms --duration 2min")):
        for number in range(200):
            stack.enter_context(group(f"other{number}"))
        wall, cpu, _ = run(words("observe it --out out --quiet --duration 30s --format csv"))
        show("`observe` beside 200 other groups", 100 * cpu / wall, None, "% of a CPU", 1)
        with subprocess.Popen([CGBENCH, *"observe it --out long --quiet --duration 25s --sample 1ms".split()], stdout=subprocess.DEVNULL) as observer:
            sizes = [time.sleep(pause) or int(pathlib.Path(f"/proc/{observer.pid}/statm").read_text().split()[1]) * 4 for pause in (11, 12)]
        show("Its growth in memory over 12,000 samples", sizes[1] - sizes[0], None, "KB", None)
    record = lines()
    save("hour", record[:3] + record[3:] * math.ceil(3600 / len(record[3:])))
    show("An hour's recording, of 30 s repeated", os.path.getsize("hour/results.jsonl") / 1e6, None, "MB", 50)
    show("20 what-ifs on it", run(words("report hour --cpus 0.4,0.5,0.6,0.8,1 --period 10ms,100ms --burst 0,100%"))[0], None, "s", 2)
