"""Linux 6.1 with 24 CPUs in 12 cores, like the machine of zorro-2015."""
from hosts import TOP, sh
from support import cgbench, pick, read, rows, table

sh(f"mount -t cgroup2 none {TOP}")
PUBLISHED = ["2", "4", "6", "8", "12", "16", "24"]


def test_a_sweep_has_the_published_rows_in_whole_cores():
    cgbench("sweep --out out --mode cpuset --runs 1 --jerry 'duty --threads 1' -- true")
    assert [row["cpus"] for row in rows("out/real.csv", neighbor="none")] == PUBLISHED
    assert rows(cpus=2, tenant="subject")[0]["cpuset"] == read("/sys/devices/system/cpu/cpu0/topology/thread_siblings_list").strip()


def test_zorro_has_every_published_row_with_the_published_settings():
    plan = table(cgbench("reproduce zorro-2015 --dry-run --format csv").stdout)
    for mode, column, unit in (("share", "weight", 100), ("quota", "quota_us", 100000)):
        found = pick(plan, variant="published", mode=mode, workload="prime-shared", neighbor="prime-private")
        assert [int(row[column]) for row in found] == [unit * n for cpus in map(int, PUBLISHED[:-1]) for n in (cpus, 24 - cpus)]
    shown = cgbench("reproduce zorro-2015 --out out --runs 1 --set row=12 --set plain=3:99 --set reading=3:99 --verbose").stdout
    assert "12000/12000(12)" in shown and "Skipped: needs" not in shown and rows(variant="spread")
