"""Each command does its main job on the real kernel, briefly."""
import json
import pathlib

import pytest
from support import CGBENCH, ROOT, TWO, as_the_gate_says, burner, cgbench, needs_cgroups, read, rows

pytestmark = needs_cgroups
SWEEP = f"sweep --within {TWO} --cpus 1 --runs 2 --workload 'spin --cpu-time 20ms'"


def answer(line, *more, **how):
    command, _, rest = line.partition(" ")
    return json.loads(cgbench(f"{command} --format json {rest}", *more, **how).stdout)


def test_sweep_report_and_compare():
    found = answer(f"{SWEEP} --out out")
    assert len(found["rankings"]) == 1 and [row["case"] for row in found["contrasts"]] == [row["case"] for row in rows("out/contrasts.csv")]
    assert answer("report out") == found and "<svg" in read("out/report.html")
    answer(f"{SWEEP} --out again")
    assert len(answer("compare out again", status=as_the_gate_says)["comparison"]) == 6


def test_race():
    spin = f"{CGBENCH} workload spin --threads 1 --cpu-time"
    found = answer("race --margin 20% --runs 4 --out out", f"{spin} 80ms", f"{spin} 160ms", status=1)
    assert found["contrasts"][0]["basis"] == "turns" and answer("report out") == found


def test_import_and_run():
    pathlib.Path("x.yaml").write_text(cgbench("import", ROOT / "docs/examples/deployment.yaml").stdout.replace("\nduration:", "\n#"))
    pathlib.Path("x.yaml").write_text(read("x.yaml") + "duration: 100ms\n")
    assert answer("run x.yaml --runs 1 --out out")["summary"][0]["cpu_s"] > 0


def test_reproduce():
    assert answer("reproduce kernel-hacks --runs 1 --set range=3:999 --out out")["claims"] and "## The author's claims" in read("out/article.md")


def test_size(port):
    found = answer(f"size --within {TWO} --target 'p50_ms<2000' --mode quota --cpus 1 --runs 3 --out out "
                   f"--load 'http http://127.0.0.1:{port}/ --rate 100 --duration 300ms --warmup 0' --", *burner(port, 100))
    assert found["modes"][0]["cpus"] == 1 and "--cpus 1" in found["settings"]["docker"]


def test_verify():
    verdicts = [claim["verdict"] for claim in answer("verify --runs 3 --out out")["claims"]]
    assert "holds" in verdicts and "fails" not in verdicts


@pytest.mark.parametrize("line, key, value", [("observe $$ --duration 1s --out seen", "limit_cpus", 0.5), ("limits", "effective_cpus", 0.5)])
def test_observe_and_limits(line, key, value):
    cgbench("sweep --mode quota --cpus 0.5 --neighbor none --runs 1 --out out -- sh -c", f"{CGBENCH} {line} --format json > found")
    assert json.loads(read("found"))[key] == value


def test_doctor_top_clean_and_workload():
    assert {"cpuset", "share", "quota"} <= set(answer("doctor")["works"])
    assert "cgroup" in cgbench("top --count 1 --interval 10ms --format csv").stdout.splitlines()[0]
    assert cgbench("clean").returncode == 0 and "primes=" in cgbench("workload prime --range 3:99").stdout


def test_no_command_is_left_out():
    names = " ".join(name for name in globals() if name.startswith("test_")).replace("_", " ").split()
    assert [word for word in cgbench("--complete").stdout.split() if not word.startswith("-") and word not in names] == []
