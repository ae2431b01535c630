"""Whether the profile agrees with perf, what it costs, and whether planted causes are named."""
import json
import math
import pathlib
import re
import statistics
import subprocess

from measuring import count_until_missed, run, show
from support import cgbench, rows, words

WRITES = "contend --op write"


def profile():
    """Both sample the same trials, perf on its own period."""
    run(["perf", "record", "-q", "-e", "cpu-clock", "-F", "1999", "-o", "perf.data",
         *words(f"sweep --mode share --cpus 2 --runs 8 --profile --workload '{WRITES}' --quiet --out out")])
    listed = subprocess.check_output("perf report -i perf.data --stdio --sort sym".split(), text=True, stderr=subprocess.DEVNULL)
    theirs = {}
    for share, name in re.findall(r"([\d.]+)%\s+\[k\] (\w+)", listed):
        theirs[name] = theirs.get(name, 0) + float(share)
    ours = {row["function"]: float(row["cpu_s"]) for row in rows("out/profile.csv")}
    gap = max(abs(100 * ours.get(name, 0) / sum(ours.values()) - theirs[name]) for name in list(theirs)[:5])
    show("The five leading kernel functions, farthest from `perf record`", gap, None, "points", 3)
    ratios = []
    for turn in range(60):
        times = {}
        for option in ("", "--profile")[::1 if turn % 2 else -1]:
            run(words(f"sweep --mode cpuset --cpus 1 --neighbor none --runs 1 --workload 'spin --brief' {option} --quiet --out out"))
            times[option] = float(rows()[0]["real_s"])
        ratios.append(math.log(times["--profile"] / times[""]))
    show(f"What `--profile` adds to `real_s` (± {200 * statistics.stdev(ratios) / math.sqrt(len(ratios)):.1f})", 100 * math.expm1(statistics.mean(ratios)),
         None, "%", 2)


def finds(cause, tenants, values, function=""):
    pathlib.Path("x.yaml").write_text(f"parameters: {{x: {values}}}\ncontrasts: [{{axis: x, against: '{values[0]}'}}]\ntenants: {tenants}")
    run(words("run x.yaml --profile --runs 8 --quiet --out out"))
    found = json.loads(cgbench("report out --format json").stdout)
    row, = (row for row in found["summary"] if row["tenant"] == "a" and str(row["x"]) == values[1])
    return row["cause"] == cause and (not function or any(re.search(function, grown["function"]) for grown in found["growth"]))


def planted():
    work = "workload: spin --brief"
    plants = {"a shared lock": ("contention", f"{{a: {{workload: '{WRITES} --brief --threads 2 --object {{x}}'}}}}", ["private", "shared"], "rwsem|lock"),
              "a quota": ("throttled", f"{{a: {{quota: '{{x}}', {work}}}}}", ["none", "0.8"]),
              "a heavy neighbor": ("waiting", f"{{a: {{{work}}}, b: {{copies: '{{x}}', workload: spin, background: true}}}}", ["0", "1"]),
              "none": (None, f"{{a: {{{work}}}}}", ["one", "other"])}
    for name, plant in plants.items():
        count_until_missed(f"A planted cause is named: {name}", lambda: finds(*plant), 10, 0.9 if plant[0] else 1)


def panel():
    show("`--neighbor all --decide 280s`, for a subject of 0.3 s",
         run(words("sweep --cpus 1 --neighbor all --decide 280s --workload 'spin --cpu-time 150ms' --quiet --out out"))[0], None, "s", 300)
