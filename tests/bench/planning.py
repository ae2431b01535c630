"""Whether a node is fine once the commands that `observe` prints have been run."""
import contextlib
import os
import random
import subprocess
import sys
import time

from live import TOP, busy, group, observe, weigh
from measuring import REPEATS, show_count
from servers import free_port, is_up, nginx
from support import CGBENCH, ROOT, cgbench, wait_for

HERE = ROOT / "tests/bench"
TROUBLE = ("throttled", "starved", "noisy")
BATCH = ("xz -1 -T2 </dev/urandom", "md5sum /dev/zero & md5sum /dev/zero", "while :; do head -c 50M /dev/zero | sha256sum & sha1sum /dev/zero; done")


def clients(ports, seconds):
    """Each prints its p99 in ms last. They stand for other hosts, so nothing makes them wait."""
    rates = {"nginx": 300, "redis": 300, "node": 60}
    return {name: subprocess.Popen(["chrt", "1", sys.executable, HERE / "poisson.py", str(port), str(rates[name]), str(seconds), name],
                                   stdout=subprocess.PIPE, text=True) for name, port in ports.items()}


def under_load(ports, options=None):
    running = clients(ports, 4)
    time.sleep(0.8)
    found = options and {os.path.basename(one["path"]): one for one in observe(TOP, f"--duration 3s {options}")["groups"]}
    return found, {name: float(client.communicate()[0]) for name, client in running.items()}


def one_node(seed, ports, idle):
    """Returns whether it ends fine, and how many healthy groups were accused before."""
    draw = random.Random(seed)
    with contextlib.ExitStack() as stack:
        for name in ports:
            weigh(name, draw.choice((2, 5, 20, 100)))
        stack.enter_context(busy("backup", ["sh", "-c", draw.choice(BATCH)]))
        weigh("backup", draw.choice((100, 300, 1000)))
        quiet = [f"quiet{number}" for number in range(draw.randrange(5))]
        for name in quiet:
            stack.enter_context(busy(name, [CGBENCH, *"workload service --threads 1 --rate 5 --work 0.2ms --duration 1min".split()]))
        before, suffered = under_load(ports, "--trace" if seed % 2 else "--quiet")
        script = cgbench("report seen --format commands").stdout
        subprocess.run(["sh", "-ec", 'sudo() { "$@"; }\n' + script], check=True, stdout=subprocess.DEVNULL)
        time.sleep(0.5)  # for the backlog
        after, p99 = under_load(ports, "--trace" if seed % 2 else "--quiet")

    def is_well(name, figures):
        return figures[name] <= max(2 * idle[name], idle[name] + 10)

    victims = [name for name in ports if before[name]["state"] == "starved" or not is_well(name, suffered)]  # found or not
    accused = [name for name in [*ports, *quiet] if before[name]["state"] in TROUBLE and (name in quiet or is_well(name, suffered))]
    left = {name: one["state"] for name, one in after.items() if one["state"] in TROUBLE}
    waits = {name: (before[name]["wait_per_wakeup_ms"], after[name]["wait_per_wakeup_ms"]) for name in ports}
    missed = [name for name in ports if not is_well(name, p99)]
    print(f"seed {seed}: victims {victims}, found {[name for name in ports if before[name]['state'] == 'starved']}, "
          f"accused {accused}, left {left}, slow {missed}; p99 {suffered} to {p99}; waits {waits}", file=sys.stderr, flush=True)
    return not left and not set(missed) & set(victims), len(accused)


def plans():
    ports = {name: free_port() for name in ("nginx", "redis", "node")}
    servers = {"nginx": nginx(ports["nginx"]), "redis": ["redis-server", "--bind", "127.0.0.1", "--port", str(ports["redis"]), "--save", ""],
               "node": ["node", f"{HERE}/servers/shop.js", str(ports["node"])]}
    with group(), contextlib.ExitStack() as stack:
        for name, command in servers.items():
            stack.enter_context(busy(name, command))
            wait_for(lambda: is_up(ports[name]))
        under_load(ports)
        idle = under_load(ports)[1]
        print(f"idle: {idle}", file=sys.stderr)
        fine, accused = zip(*(one_node(seed, ports, idle) for seed in range(2 * REPEATS)))
    show_count("Nodes that are fine after one plan", sum(fine), len(fine), 0.9)
    show_count("Nodes on which no healthy group was accused", accused.count(0), len(fine), 1)
