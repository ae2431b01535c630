"""Whether the settings that `size` prints hold under a client of another make, and how soon `--try` decides."""
import contextlib
import glob
import json
import os
import pathlib
import shutil
import subprocess
import sys

from live import busy, group, weigh
from measuring import REPEATS, run, show, show_count
from servers import free_port, is_up, nginx
from support import ROOT, burner, cgbench, wait_for, words

HERE = ROOT / "tests/bench"
PGBENCH = """until pg_isready -q -h 127.0.0.1 -p {port}; do sleep 0.1; done
pgbench -n -h 127.0.0.1 -p {port} -U nobody -c 8 -R 400 -T 5 -l --log-prefix=/tmp/latencies-{port} postgres >/dev/null &&
sort -n -k 3 /tmp/latencies-{port}.* | awk '{{us[NR] = $3}} END {{print "p99_ms=" us[int(NR * 0.99)] / 1000}}' >"${{CGBENCH_METRICS:-/dev/stdout}}"
rm -f /tmp/latencies-{port}.*
"""


def p99_of(command):
    """The client stands for another host, so nothing makes it wait."""
    return float(subprocess.check_output(["chrt", "1", *command], text=True).split("=")[-1])


def poisson(port, rate, seconds):
    return [sys.executable, HERE / "poisson.py", str(port), str(rate), str(seconds)]


@contextlib.contextmanager
def node_of(port, server, limit, neighbor):
    """The printed settings, set by hand as the kubelet would."""
    with group(), busy("it", server, limit), contextlib.ExitStack() as stack:
        weigh("it", 100 * limit)
        wait_for(lambda: is_up(port))
        if neighbor:
            stack.enter_context(busy("neighbor", ["sh", "-c", "for _ in $(seq $(nproc)); do while :; do :; done & done; wait"], neighbor))
            weigh("neighbor", 100 * neighbor)
        yield


def check(name, port, server, load, client, bound, target_s=None):
    seconds = run(words(f"size --quiet --out out --mode quota --as kubernetes --target p99_ms<{bound} {load} --", *server), (0, 1, 3))[0]
    [found] = json.loads(cgbench("report out --format json").stdout)["modes"]
    show(f"`size` of {name}: {found['cpus']} CPUs, {found['neighbor_limit_cpus']} for the neighbor; binds: {found['binds']}", seconds, None, "s", target_s)
    if not found["cpus"]:
        return
    for what, limit in (("The printed settings meet the target", found["cpus"]), ("A limit smaller by 1.35 misses", round(found["cpus"] / 1.35, 3))):
        with node_of(port, server, limit, found["neighbor_limit_cpus"]):
            p99_of(client)  # warms it
            p99s = [p99_of(client) for _ in range(REPEATS)]
        print(f"{name} under {limit}: p99 {p99s}", file=sys.stderr)
        met = [p99 < bound for p99 in p99s]
        if limit == found["cpus"]:
            show_count(f"{name}: {what}", sum(met), REPEATS, 0.9)
        else:  # a limit does when it meets the target 9 times of 10
            show_count(f"{name}: {what} ({limit:g} CPUs)", met.count(False), REPEATS, 0.2)


def served(name, port, server, rate, bound, target_s=None):
    check(name, port, server, f"--load 'http http://127.0.0.1:{port}/ --rate {rate}'", poisson(port, rate, max(500 / rate, 3)), bound, target_s)


def size_plain():
    port = free_port()
    served("a C server", port, burner(port, 3000), 100, 50, 90)


def size_node():
    port = free_port()
    served("Node", port, ["node", f"{HERE}/servers/shop.js", str(port)], 100, 50)


def size_nginx():
    port = free_port()
    served("nginx", port, nginx(port), 2000, 10)


def size_postgres():
    port, programs = free_port(), pathlib.Path(max(glob.glob("/usr/lib/postgresql/*/bin")))
    as_nobody = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]
    os.chmod(".", 0o755)
    os.mkdir("data")
    shutil.chown("data", "nobody")
    subprocess.run([*as_nobody, programs / "initdb", "-N", "data"], check=True, stdout=subprocess.DEVNULL)
    server = [*as_nobody, f"{programs}/postgres", "-D", "data", "-F", "-p", str(port), "-k", "", "-c", "log_min_messages=panic"]
    with group(), busy("it", server):
        wait_for(lambda: is_up(port))
        subprocess.run(f"sleep 1; pgbench -i -s 8 -q -h 127.0.0.1 -p {port} -U nobody postgres", shell=True, check=True, capture_output=True)
        subprocess.run([*as_nobody, programs / "pg_ctl", "-D", "data", "stop"], check=True, stdout=subprocess.DEVNULL)
    pathlib.Path("load.sh").write_text(PGBENCH.format(port=port))
    check("PostgreSQL", port, server, f"--ready 'pg_isready -h 127.0.0.1 -p {port}' --load-command 'sh load.sh'", ["sh", "load.sh"], 20)


def dropping():
    """A server that uses 0.3 CPUs, under a limit of 0.35."""
    port, decided = free_port(), []
    pathlib.Path("api.yaml").write_text("resources: {requests: {cpu: 250m}, limits: {cpu: 350m}}")
    for _ in range(REPEATS):
        run(words(f"sweep --quiet --out out --deployed api.yaml --try limit=none --load 'http http://127.0.0.1:{port}/' --", *burner(port, 3000)))
        decided.append(json.loads(cgbench("report out --format json").stdout)["tried"][1]["idle_verdict"] == "better")
    show_count("`--try limit=none` is decided on the idle node within 3 minutes", sum(decided), REPEATS, 0.9)
