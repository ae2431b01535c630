"""Files that state their own goal, roles and contrasts."""
from support import experiment, lines, needs_cgroups, rows

pytestmark = needs_cgroups


def test_a_file_can_ask_for_a_search():
    said = experiment("""
        goal: size
        target: real_s<0.75
        runs: 3
        roles: {measured: job}
        axes: {how: mechanism, limit: budget}
        parameters: {how: [quota], limit: [1, 0.1, 2]}
        tenants: {job: {quota: '{limit}', workload: spin --threads 1 --cpu-time 150ms}}
    """).stdout
    assert "Use a limit of 1 CPU" in said
    assert lines()[0]["roles"]["limited"] == "job" and lines()[0]["axes"][1] == {"name": "limit", "varies": "budget", "values": ["1", "0.1", "2"]}


def test_any_axis_can_give_the_slowdown():
    experiment("""
        runs: 2
        metric: cost
        parameters: {n: [100, 300]}
        contrasts: [{axis: n, against: 100}]
        tenants: {job: {command: 'echo cost={n} >$CGBENCH_METRICS'}}
    """)
    assert [row["slowdown"] for row in rows("out/summary.csv")] == ["", "3"]
