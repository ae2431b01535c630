"""The HTTP generator beside vegeta, and `size` of a JVM."""
import json
import pathlib
import shutil
import signal
import statistics
import subprocess
import threading

from measuring import run, show
from servers import free_port, nginx, serving
from support import ROOT, burner, cgbench, metrics, words


def attack(port, rate, seconds):
    pathlib.Path("targets").write_text(f"GET http://127.0.0.1:{port}/\n")
    return [shutil.which("vegeta"), "attack", "-targets=targets", f"-rate={rate}", f"-duration={seconds}s", "-output=attack.bin"]


def ours(port, rate, seconds):
    return f"workload http http://127.0.0.1:{port}/ --rate {rate} --duration {seconds}s --arrivals fixed"


def generator():
    port, pairs = free_port(), []
    with serving(port, burner(port, 2000)) as server:
        for _ in range(3):
            run(attack(port, 200, 5))
            theirs = json.loads(subprocess.check_output("vegeta report -type=json attack.bin".split()))["latencies"]
            found = metrics(cgbench(ours(port, 200, 5)).stdout)
            pairs.append((found["p50_ms"], theirs["50th"] / 1e6, found["p99_ms"], theirs["99th"] / 1e6))
        medians = [statistics.median(column) for column in zip(*pairs)]
        for name, (own, peer) in (("p50", medians[:2]), ("p99", medians[2:])):
            show(f"`http`'s {name} of {own:.2f} ms, apart from vegeta's {peer:.2f} ms", abs(own - peer), None, "ms", round(max(0.5, peer / 10), 2))
        for delay, number in ((2, signal.SIGSTOP), (3, signal.SIGCONT)):
            threading.Timer(delay, server.send_signal, [number]).start()
        longest = metrics(cgbench(ours(port, 200, 4)).stdout)["max_ms"]  # it may be more: the server then has 200 requests to work off
        show(f"What `max_ms`, of {longest:.0f}, lacks of a stall of 1 s", max(1000 - longest, 0), None, "ms", 20)
    with serving(port, nginx(port)):
        show("CPU time a request at 2,000 a second, beside vegeta",
             *(100 * run(command)[1] for command in (words(ours(port, 2000, 5) + " --warmup 0"), attack(port, 2000, 5))), "µs", 0.5)


def jvm():
    port = free_port()
    subprocess.run(["javac", "-d", ".", f"{ROOT}/tests/bench/servers/Shop.java"], check=True)
    line, limits = "size --quiet --out out --target p99_ms<100 --as kubernetes --mode quota", []
    for warming, target_s in (("", 300), ("--warmup 30s", None)):
        seconds = run(words(f"{line} --load 'http http://127.0.0.1:{port}/ --rate 100 {warming}' -- java -cp . Shop {port}"), (0, 3))[0]
        show(f"`size` of a JVM {warming}", seconds, None, "s", target_s)
        limits.append(json.loads(cgbench("report out --format json").stdout)["limit_cpus"])
    show("Its answer, beside that of a search warmed by hand for 30 s", *limits, "CPUs", 1.25)
