"""Which setting binds, and `--try`, on this machine's cgroups."""
import json
import pathlib

import pytest
from support import CPUS, cgbench, cpu_group, lines, needs_cgroups

pytestmark = needs_cgroups
ONE = f"--within {CPUS[0]}"


def sized(target, work):
    [mode] = json.loads(cgbench(f"size --out out {ONE} --mode quota --cpus 0.2,0.4,0.6,0.8 --period 20ms --runs 3 --target '{target}' "
                                f"--workload '{work}' --neighbor 'spin --threads 1' --format json").stdout)["modes"]
    return mode


def test_a_limit_that_throttles_binds_and_the_neighbor_keeps_the_rest():
    mode = sized("cpus_used>0.3", "spin --threads 1 --duration 300ms")
    assert (mode["cpus"], mode["binds"], mode["neighbor_limit_cpus"]) == (0.4, "limit", 0.6)


def test_a_limit_that_never_throttled_is_not_raised_to_make_the_neighbor_smaller():
    """The program needs next to no CPU, and misses wherever the neighbor's quota is above 0.3."""
    pathlib.Path("job").write_text(f"""quota=$(cat {cpu_group()}/cgbench-*/cgbench.jerry/cpu.cfs_quota_us {cpu_group()}/cgbench-*/cgbench.jerry/cpu.max)
        quota=${{quota%% *}}
        echo "delay=$((${{quota:-0}} > 30000 ? 9 : 1))" >"$CGBENCH_METRICS"
        """)
    [mode] = json.loads(cgbench(f"size --out out {ONE} --mode quota --cpus 0.5,0.6,0.8 --runs 3 --target 'delay<5' --format json -- sh job").stdout)["modes"]
    assert (mode["cpus"], mode["binds"], mode["neighbor_limit_cpus"]) == (0.5, "neighbor", 0.25)
    assert "Its limit is not the problem" in cgbench("report out").stdout
    assert pathlib.Path("out/trials.csv").read_text().splitlines()[0].endswith(",neighbor_limit_cpus")


@pytest.mark.parametrize("name, settings", [("api.yaml", "resources: {requests: {cpu: 250m}, limits: {cpu: 250m}}"),
                                            ("api.service", "[Service]\nCPUQuota=25%\nCPUWeight=25\n")])
def test_a_job_without_its_limit_gets_the_idle_cpu_and_no_more_of_a_full_one(name, settings):
    pathlib.Path(name).write_text(settings)
    found = json.loads(cgbench(f"sweep --out out {ONE} --deployed {name} --try limit=none --runs 3 --workload 'spin --threads 1 --cpu-time 120ms' "
                               "--neighbor 'spin --threads 1' --format json").stdout)
    today, dropped = found["tried"]
    assert dropped["idle_cpus_used"] > 2 * today["idle_cpus_used"] and dropped["full_cpus_used"] < 0.4
    assert today["idle_throttled_percent"] > 50 and dropped["idle_throttled_percent"] == 0


@pytest.mark.parametrize("load, is_called", [("ab -V", True), ("./load.sh", False), ("ab -V $RATE", False)])
def test_a_load_is_called_closed_loop_only_where_its_command_shows_that(load, is_called):
    pathlib.Path("load.sh").write_text("#!/bin/sh\n")
    pathlib.Path("load.sh").chmod(0o755)
    cgbench(f"sweep --out out --mode share --cpus 1 --neighbor none --runs 1 --cold --ready true --extract ab --load-command '{load}' -- sleep 9", status=4)
    assert any(tenant.get("closed_loop") for tenant in lines()[0]["cases"][0]["tenants"]) == is_called
