"""A sweep says what to do, why, and what it costs; or that it cannot tell, with nothing to paste."""
import json
import re

import pytest
from records import make, release  # noqa: F401
from support import ROOT, cgbench, on_terminal, pick

XZ = ROOT / "tests/released/1.2.0/sweep"
HOST = [1, 1.3, 0.8, 1.1, 0.9, 1.25, 0.85]  # its speed, which differs for each trial


def job(cpus, cost={}, threads=2, **more):
    """Beside the neighbor it gets `cpus`, by mode. Alone, a weight gives it as many as it has threads."""
    def subject(mode, beside, n):
        used = (cpus.get(mode, 1) if beside else threads if mode == "share" else 1) * (1 - n % 3 / 200)
        cpu_s = 20 * cost.get(mode, 1) * HOST[(n * len(mode) + ord(mode[0])) % len(HOST)]
        return {"real_s": cpu_s / used, "cpu_s": cpu_s, "cpus_used": used, **(more if mode == "quota" and n == 2 else {})}
    return subject


@pytest.mark.parametrize("subject, mode, basis, first", [
    (job({"share": 0.9, "quota": 0.92}), "cpuset", "cpus", "Pin "),
    (job({"share": 0.9}, threads=1), "cpuset", "cpus", "Pin "),
    (job({"share": 0.98}), "share", "idle", "Give "),
    (job({"cpuset": 0.4, "share": 0.4}), "quota", "time", "Limit "),
    (job({}, threads=1), None, "none", "Take whichever is easiest"),
    (job({"share": 1.1}, cost={"share": 2}), None, "none", "Avoid a weight"),
    (job({"share": 1.9}, cost={"share": 1.9}), None, "none", "There is no recommendation"),  # it spins
    (job({"share": 0.5, "quota": 0.5}, status="failed"), None, "none", "Trials failed"),
], ids=["fewer CPUs", "two alike", "idle", "winner", "all alike", "costlier", "spinning", "failed"])
def test_what_is_recommended_and_on_what_basis(release, subject, mode, basis, first):  # noqa: F811
    make("r", subject, rounds=14)
    found, shown = json.loads(cgbench("report r --format json").stdout), cgbench("report r").stdout
    [advice] = found["recommendations"]
    assert (advice["cpus"], advice["neighbor"], advice["mode"], advice["basis"]) == (1, "prime", mode, basis) and "workload" in advice
    assert shown.startswith(first) and shown.startswith(found["findings"][0])
    assert all((tool in shown) == bool(mode) for tool in ("Docker:", "Kubernetes:", "systemd:"))
    assert (found["rankings"][0]["verdict"] == "winner") == (basis == "time") or first == "Trials failed"


def test_a_mode_is_never_recommended_for_its_cpus_while_another_got_more(release):  # noqa: F811
    for cost in (1.1, 1.15, 1.2, 1.25):  # from hidden in the noise to shown
        make(str(cost), job({"share": 0.85, "quota": 0.96}, cost={"cpuset": cost}), rounds=14)
        [advice] = json.loads(cgbench(f"report {cost} --format json").stdout)["recommendations"]
        assert advice["basis"] != "cpus" or advice["mode"] == "cpuset"


def test_the_two_factors_multiply_to_the_time():
    contrasts = json.loads(cgbench("report --format json", XZ).stdout)["contrasts"]
    for time in pick(contrasts, metric="real_s"):
        if "none" not in time["base"]:
            cpus, cpu = (pick(contrasts, case=time["case"], base=time["base"], metric=metric)[0] for metric in ("cpus_used", "cpu_s"))
            assert cpu["ratio"] / cpus["ratio"] == pytest.approx(time["ratio"], rel=1e-4)
            assert cpus["high"] / cpus["low"] < time["high"] / time["low"]


def test_a_real_run_that_the_time_leaves_undecided():
    found, shown = json.loads(cgbench("report --format json", XZ).stdout), " ".join(on_terminal(f"report {XZ}").split())
    assert found["rankings"][0]["verdict"] == "undecided" and found["recommendations"][0]["basis"] == "cpus"
    assert found["finding_codes"][:4] == ["recommended", "reason", "price", "final"] and "would settle" not in shown
    assert "0.92 under a weight" in shown and re.search(r"share \(weight\) 0.265 0.555 0.92 ", shown), "both times are of the first six rounds"
    assert "Warnings" not in shown and "is better" not in shown


def test_the_page_opens_with_the_answers_chart():
    page = cgbench("report --format html", XZ).stdout
    chart = page[page.index("<svg"):page.index("</svg>")]
    assert page.index("<svg") < page.index("<table") and "<title>Pin xz" in chart and chart.count("on an idle host") == 3


def test_a_figure_that_can_be_zero_shows_what_an_idle_host_would_give(release):  # noqa: F811
    stalls = {"cpuset": (50, 0), "share": (0, 90), "quota": (50, 90)}
    make("r", lambda mode, beside, n: {"metrics": {"stalls": stalls[mode][beside] + n % 2}})
    found = json.loads(cgbench("report r --metric stalls --better lower --format json").stdout)
    assert found["recommendations"][0]["mode"] == "cpuset" and "stalls 50" in found["findings"][2]


def test_weights_that_do_not_follow_the_budget_are_printed_as_they_ran(release):  # noqa: F811
    make("r", lambda mode, beside, n: {"real_s": 1 + n / 1000, "shares": 5000} if mode == "share" else {})
    shown = cgbench("report r").stdout
    assert "--cpu-shares 5000" in shown and "beside the other tenants of the file" in shown
