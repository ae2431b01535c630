"""Linux 6.1 with 24 CPUs in 12 cores and two memory nodes, like the machine of zorro-2015."""
import json

from hosts import TOP, sh
from support import cgbench, pick, read, rows, table

sh(f"mount -t cgroup2 none {TOP}")
PUBLISHED = ["2", "4", "6", "8", "12", "16", "24"]


def test_a_sweep_has_the_published_rows_in_whole_cores():
    cgbench("sweep --out out --mode cpuset --runs 1 --jerry 'duty --threads 1' -- true")
    assert [row["cpus"] for row in rows("out/real.csv", neighbor="none")] == ["1", *PUBLISHED]
    assert rows(cpus=2, tenant="subject")[0]["cpuset"] == read("/sys/devices/system/cpu/cpu0/topology/thread_siblings_list").strip()


def test_zorro_has_every_published_row_with_the_published_settings():
    plan = table(cgbench("reproduce zorro-2015 --dry-run --format csv").stdout)
    for mode, column, unit in (("share", "weight", 100), ("quota", "quota_us", 100000)):
        found = pick(plan, variant="published", mode=mode, workload="prime-shared", neighbor="prime-private")
        assert [int(row[column]) for row in found] == [unit * n for cpus in map(int, PUBLISHED[:-1]) for n in (cpus, 24 - cpus)]
    shown = cgbench("reproduce zorro-2015 --out out --runs 1 --set row=12 --set plain=3:99 --set reading=3:99 --verbose").stdout
    assert rows(variant="published", cpus="12") and "needs 12 CPUs" not in shown and "needs SMT" not in shown and rows(variant="spread")


def test_distances_and_nodes_are_real():
    done = cgbench("sweep --out out --cpus 2 --distance sibling,core,cache,node --runs 1 --jerry 'duty --threads 1' --neighbor-command "
                   "'grep Mems_allowed_list /proc/self/status >> mems; sleep 9' -- sleep 0.3")
    assert {row["distance"]: row["cpuset"] for row in rows(tenant="jerry")} == {"sibling": "1,3", "core": "4,6", "node": "12,14"}
    assert "skipping the distance cache" in done.stderr and set(read("mems").split()[1::2]) == {"0", "1"} and "2 memory nodes" in read("out/report.html")


def test_the_other_commands_run_on_a_node():
    assert json.loads(cgbench("doctor --within node:1 --format json").stdout)["host"]["arena"] == "12-23"
    found = json.loads(cgbench("size --out sized --within node:1 --mode cpuset --jerry 'duty --threads 1' --target 'real_s<60' --format json -- true").stdout)
    assert [(mode["cpus"], mode["at_floor"]) for mode in found["modes"]] == [(1, True)]
    cgbench("sweep --out memory --mode cpuset --cpus 12 --neighbor none --runs 1 --workload 'membw --size 24M --duration 100ms'")
    assert json.loads(cgbench("limits --format json").stdout)["effective_cpus"] == 24 and cgbench("top --interval 10ms").stdout
    assert "CPUs 0-15" in cgbench("verify --dry-run").stdout
