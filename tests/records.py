"""Records with made-up figures, in the shape that a release or today's code gave a real one."""
import copy

import pytest
from support import ROOT, lines, save

TIMED_OUT = {"status": "timeout", "note": "timed out after 3s", "timed_out_s": 3}
SAMPLES = {"1.0.0": "samples/format-1", "1.1.0": "released/1.1.0/brief", "today": "samples/format-1-typed"}
VIRTUAL = {"virtual": "yes"}
chosen = {}


@pytest.fixture(params=SAMPLES)
def release(request):
    chosen["lines"] = lines(ROOT / "tests" / SAMPLES[request.param])


def make(folder, subject=lambda mode, beside, n: {}, rounds=6, header=lambda line: None, start={}, resumed_at=None, facts={}, **trial):
    """The sample's cases at 1 CPU. `subject` gives what differs from a steady 2 s, or None where the case did not run.
    The host is bare metal, unless `facts` say otherwise."""
    first, begun, *trials = chosen["lines"]
    first = copy.deepcopy(first)
    first["cases"] = [case for case in first["cases"] if case["parameters"]["cpus"] == "1"]
    header(first)
    begun = {**begun, "runs": rounds, **start}
    begun["host"] = {**{name: fact for name, fact in begun["host"].items() if name != "virtual"}, **facts}
    record = [first, begun]
    for n in range(1, rounds + 1):
        record += [begun] * (n == resumed_at)
        for case in first["cases"]:
            line = next(line for line in trials if line["case"] == case["name"])
            own = subject(case["parameters"]["mode"], len(line["tenants"]) > 1, n)
            if own is None:
                continue
            row = {**line["tenants"][0], "real_s": 2 + n / 1000, "cpu_s": 2, "cpus_used": 1, "middle_cpus": 0, **own}
            if row["status"] != "ok":
                del row["real_s"], row["metrics"]
            record.append({**line, "tenants": [row, *line["tenants"][1:]], "round": n, "foreign_cpus": 0, "steal_cpus": 0, "spent_s": None, **trial})
    save(folder, record)


def nights(count, night):
    """Folders whose names run against their dates. `night` gives a factor, or what differs in every trial."""
    for n in range(count):
        own = night(n) if isinstance(night(n), dict) else {"real_s": 2 * night(n) * (1 + n * 7 % 5 / 200)}
        host = {**chosen["lines"][1]["host"], "kernel": f"6.{n // 12}"}
        make(str(count - n), lambda *_: own, rounds=1, start={"date": f"2026-01-{n + 1:02}T03:00:00Z", "host": host})
    return " ".join(map(str, range(1, count + 1)))
