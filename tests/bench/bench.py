"""Measures cgbench beside its peers. Run it with scripts/bench."""
import json
import os
import pathlib
import shlex
import statistics
import subprocess
import sys
import tempfile
import time

sys.path.insert(0, str(pathlib.Path(__file__).parent.parent))
from answers import estimates, gates, interval, lengths, studies, sweeps  # noqa: E402
from bisecting import bisection  # noqa: E402
from causes import panel, planted, profile  # noqa: E402
from limiting import dropping, size_nginx, size_node, size_plain, size_postgres  # noqa: E402
from measuring import in_turns, run, show  # noqa: E402
from nodes import crowd, culprits, states, tracing  # noqa: E402
from observing import causes, fitted, remedies, unseen, watching  # noqa: E402
from planning import plans  # noqa: E402
from racing import caches, races, steadiness  # noqa: E402
from recommending import building, compressing, mapping  # noqa: E402
from serving import generator, jvm  # noqa: E402
from support import CGBENCH, ROOT, lines, median, read, rows, running, save, words  # noqa: E402

PEERS = pathlib.Path(CGBENCH).parent / "tests"
TRUE = "sweep --mode quota --cpus 1 --neighbor none --quiet"
SCRIPT = """g=cpu,cpuacct,cpuset:cgbench-peer-$$
for i in $(seq 50); do
  cgcreate -g $g; cgset -r cpuset.cpus=0 -r cpuset.mems=0 -r cpu.cfs_quota_us=100000 ${g#*:}
  cgexec -g $g true; cgget -nvr cpuacct.usage ${g#*:} >> usage
  for c in cpu cpuacct cpuset; do cgdelete -g $c:${g#*:}; done
done"""


def experiment(text, options=""):
    pathlib.Path("x.yaml").write_text(text)
    return words(f"run x.yaml --out out --quiet {options}")


def trials():
    tenant = "cpuset: 0, quota: 1, command: [/bin/true]"
    ours, least, scripted = in_turns([experiment(f"tenants: {{a: {{{tenant}}}}}", "--runs 500"), [PEERS / "minimal", "500", "1", "usage"],
                                      ["sh", "-ec", SCRIPT]], repeats=15)
    show("A trial of `true`, beside minimal C", ours * 2, least * 2, "ms", 2)
    show("The same, beside cgroup-tools", ours * 2, scripted * 20, "ms", round(1 / 6, 3))
    many = experiment(f"tenants: {{a: {{copies: 1000, {tenant}}}}}", "--runs 1")
    show("1,000 tenants, beside minimal C", *in_turns([many, [PEERS / "minimal", "1", "1000", "usage"]], repeats=3), "s", 3)


def accuracy():
    pairs = []
    for _ in range(5):
        run(words(f"{TRUE} --out out --runs 200 -- /bin/true"))
        subprocess.run(shlex.split("hyperfine -N -r 200 --export-json h.json /bin/true"), capture_output=True, check=True)
        pairs.append((median("real_s") * 1000, json.loads(read("h.json"))["results"][0]["median"] * 1000))
    show("`real_s` of `true`, beside hyperfine -N", *map(statistics.median, zip(*pairs)), "ms", 1.1)
    run(words("sweep --mode share --cpus 1 --neighbor none --quiet --out out --runs 3 --workload 'spin --threads 1 --cpu-time 1s'"))
    show("Error in a 1 s spinner's CPU time", abs(median("cpu_s") - 1) * 100, None, "%", 0.5)


def overhead():
    for what, options, target in (("Own CPU in a long trial, bar on", "", 0.1), ("The same with `--sample 10ms`", "--sample 10ms", 1)):
        subprocess.run(["rm", "-rf", "out"])
        command = experiment("duration: 6s\ntenants: {a: {copies: 2, quota: 0.9, workload: spin --threads 1}}", f"--runs 1 {options}")
        child = subprocess.Popen([word for word in command if word != "--quiet"], stdout=subprocess.DEVNULL, stderr=os.openpty()[1])
        running("a-2")
        time.sleep(0.5)
        before = int(read(f"/proc/{child.pid}/schedstat").split()[0])
        time.sleep(5)
        show(what, (int(read(f"/proc/{child.pid}/schedstat").split()[0]) - before) / 5e7, None, "%", target)
        child.wait()
    run(experiment("tenants: {a: {copies: 100, command: [/bin/true]}}", "--runs 9"))
    show("Opening the gate for 100 tenants", statistics.median(line["gate_cpu_s"] for line in lines()[2:]) * 1000, None, "ms", 1)
    show("Peak memory in a default sweep", run(words("sweep --out out --quiet --runs 1 --mode cpuset"))[2], None, "MB", 10)
    show("Planning for 384 CPUs", run(["env", "HWLOC_SYNTHETIC=pack:2 l3:12 core:8 pu:2", *words("sweep --dry-run --quiet")])[0], None, "s", 0.2)


def scale():
    line = f"{TRUE} -L n {','.join(map(str, range(50)))} --resume"
    run(words(f"{line} --out out --runs 10 -- true"))
    record = lines()
    for rounds in (200, 2000):
        os.mkdir(f"r{rounds}")
        with open(f"r{rounds}/results.jsonl", "w") as file:
            grown = ({**trial, "round": trial["round"] + more} for more in range(0, rounds, 10) for trial in record[2:])
            file.writelines(json.dumps(item, separators=(",", ":")) + "\n" for part in (record[:2], grown) for item in part)
    for name, command in (("report", "report r{0}"), ("compare", "compare r{0} r{0} --fail-on regressed"),
                          ("--resume", line + " --out r{0} --runs {0} -- true")):
        small, large = (min(run(words(command.format(rounds))) for _ in range(2)) for rounds in (200, 2000))
        show(f"`{name}`, 100,000 trials against 10,000", large[0], small[0], "s", 12)
        show("The same, memory", large[2], small[2], "MB", 12)
        if name == "report":
            show("The large report", large[0], None, "s", 3)
            show("The large report, memory", large[2], None, "MB", 200)


def grown(folder, cases, tenants):
    """A real sweep's record, with so many cases, or so many tenants in each of its cases."""
    header, begun, *trials = lines(ROOT / "tests/released/1.0.0/sweep")

    def copies(item):
        return [{**item, "case" if "case" in item else "name": f"{item.get('case', item.get('name'))}/n={n}",
                 **({"parameters": {**item["parameters"], "n": str(n)}} if "parameters" in item else {}),
                 "tenants": [{**row, "tenant" if "tenant" in row else "name": f"t{t}"} for t in range(tenants - 1) for row in item["tenants"][:1]]
                 + item["tenants"]} for n in range(round(cases / len(header["cases"])))]
    save(folder, [{**header, "parameters": [*header["parameters"], "n"], "cases": [case for item in header["cases"] for case in copies(item)]},
                  begun, *(trial for item in trials for trial in copies(item))])


def history(nights):
    header, begun, *trials = lines(ROOT / "tests/released/1.0.0/sweep")
    os.mkdir(str(nights))
    for night in range(nights):
        date = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(1_700_000_000 + 86400 * night))
        save(f"{nights}/{night:04}", [header, {**begun, "date": date}, *trials])
    return [f"{nights}/{night:04}" for night in range(nights)]


def growth():
    for what, command, sizes in (("`report`, 10,000 cases against 1,000", "report {0}", ((1000, 1), (10000, 1))),
                                 ("`compare`, 4,000 tenants against 400", "compare {0} {0} --fail-on regressed", ((9, 400), (9, 4000)))):
        for name, size in zip(("small", "large"), sizes):
            grown(name, *size)
        show(what, *in_turns([words(command.format(name)) for name in ("large", "small")], repeats=5, which=1), "s", 12)
    commands = [words("report --history") + history(nights) for nights in (3000, 300)]
    show("`--history`, 3,000 nights against 300", *in_turns(commands, repeats=3, which=1), "s", 12)
    for count in (3000, 300):
        pathlib.Path(f"{count}.yaml").write_text(f"tenants: {{a: {{copies: {count}, command: [/bin/true]}}}}")
    show("CPU time of a trial, 3,000 tenants against 300",
         *in_turns([words(f"run {count}.yaml --out out --quiet --runs 1") for count in (3000, 300)], repeats=5, which=1), "s", 12)


def primes():
    """Both sides have 48 threads with one descriptor table, on one CPU, and their files in one folder."""
    for name, start, end, folder in (("prime", "100010001", "100010200", []), ("prime-private", "1010001", "1010100", ["."])):
        pinned = ["env", f"TMPDIR={os.getcwd()}", "taskset", "-c", "0"]
        commands = [pinned + words(f"workload {name} --threads 48 --range {start}:{end}"), pinned + [PEERS / "plain_prime", start, end, *folder]]
        ours, plain = (subprocess.check_output(command).split()[0] for command in commands)
        assert ours == plain, "the two sides found different primes"
        show(f"CPU time of `{name}`, beside a plain threaded loop", *in_turns(commands, repeats=21, which=1), "s", 1.03)


def precision():
    """No target: the count follows the noise, which is large for fixed work and small for fixed CPU time."""
    for what, workload in (("a prime search", "prime --range 20000001:20000200"), ("0.3 s of CPU time", "spin --threads 1 --cpu-time 300ms")):
        run(words(f"sweep --out out --quiet --mode cpuset --cpus 1 --precision 2% --workload '{workload}'"))
        show(f"`--precision 2%` for {what}, beside 20 rounds", len(rows(tenant="subject")), 40, "trials", None)


def manifests():
    one = read(ROOT / "docs/examples/deployment.yaml")
    pathlib.Path("big.yaml").write_text("---\n".join(one.replace("shop", f"shop{i}") for i in range(10_000_000 // len(one))))
    pathlib.Path("x.yaml").write_text("tenants: {a: {workload: spin, kubernetes: {file: big.yaml, name: shop7/web}}}")
    show("Reading a manifest of 10 MB", in_turns([words("run x.yaml --dry-run")], repeats=5)[0], None, "s", 1)


PARTS = {part.__name__: part for part in (
    trials, accuracy, overhead, scale, growth, primes, precision, studies, sweeps, interval, gates, lengths, estimates,
    races, steadiness, caches, bisection, compressing, building, mapping,
    profile, planted, panel, generator, size_plain, size_node, size_nginx, size_postgres, jvm, dropping,
    manifests, fitted, unseen, remedies, causes, watching, states, culprits, crowd, tracing, plans)}

for name in sys.argv[1:]:
    if name not in PARTS:
        sys.exit(f"bench: unknown part {name}; choose from {' '.join(PARTS)}")
with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    print("| What | cgbench | Peer | Ratio | At most | |\n|---|--:|--:|--:|--:|---|")
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
