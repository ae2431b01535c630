"""Each value of an axis against its first, the host's knobs in a plan, and exit statuses for git."""
import json

import pytest
from records import make, release  # noqa: F401
from support import cgbench, lines, on_terminal, save


def with_axis(factors):
    """The sample's quota case alone, once for each value of `n`."""
    make("plain")
    header, start, *trials = lines("plain")
    case = next(case for case in header["cases"] if case["parameters"]["mode"] == "quota" and len(case["tenants"]) == 1)
    header["parameters"].append("n")
    header["cases"] = [{**case, "name": f"n={n}", "parameters": {**case["parameters"], "n": str(n)}} for n in range(len(factors))]
    save("out", [header, start] + [{**line, "case": f"n={n}", "tenants": [{**line["tenants"][0], "real_s": factor * (2 + (n + line["round"]) % 3 / 200)}]}
                                   for line in trials if line["case"] == case["name"] for n, factor in enumerate(factors)])
    return json.loads(cgbench("report out --format json").stdout)


@pytest.mark.parametrize("factor, verdict", [(160, "worse"), (0.2, "better")])
def test_the_largest_clear_effect_opens_the_answer_and_the_table(release, factor, verdict):  # noqa: F811
    found = with_axis([1] * 30 + [1.5, factor])
    largest = next(contrast for contrast in found["contrasts"] if contrast["case"] == "n=31")
    assert (largest["base"], largest["verdict"]) == ("n=0", verdict) and largest["ratio"] == pytest.approx(factor, rel=0.01)
    assert found["findings"][0].startswith(f"For n, 31 is {verdict} than 0: ")
    assert on_terminal("report out").split("verdict\n")[1].split()[0] == "31"


def test_values_that_are_alike_are_called_so(release):  # noqa: F811
    assert "no-effect" in with_axis([1, 1, 1])["finding_codes"]


@pytest.mark.parametrize("mode, said", [("concur", "weight mode gives less"), ("unknown", "a possible cause is the weight mode"), ("smp", None)])
def test_a_thread_that_gets_too_little_is_put_down_to_the_weight_mode(release, mode, said):  # noqa: F811
    make("out", lambda mode, beside, n: {"cpus_used": 0.66 if beside and mode == "share" else 1}, start={"host": {"cpus": "2", "weight_mode": mode}})
    warnings = " ".join(json.loads(cgbench("report out --format json").stdout)["warnings"])
    assert said in warnings if said else "weight mode" not in warnings


def test_compare_names_the_weight_mode_of_a_kernel_that_had_no_choice(release):  # noqa: F811
    make("old", start={"host": {"kernel": "6.12.1"}})
    make("new", start={"host": {"kernel": "7.3.8", "weight_mode": "concur", "scheduler": "eevdf"}})
    assert json.loads(cgbench("compare old new --format json").stdout)["host_differences"][1:] == ["weight_mode: smp, now concur"]


@pytest.mark.parametrize("subject, status", [({}, 0), ({"real_s": 3}, 1), ({"status": "failed"}, 125), ("noisy", 125)])
def test_compare_exits_as_a_bisection_needs(release, subject, status):  # noqa: F811
    make("old")
    make("new", lambda mode, beside, n: {"real_s": 1.5 + n % 2} if subject == "noisy" else subject)
    cgbench("compare old new --bisect", status=status)


@pytest.mark.parametrize("line", ["compare none none --bisect", "sweep --bisect", "sweep --bisect --nonsense", "sweep --against none --decide 1s --bisect"])
def test_bad_usage_stops_a_bisection(line):
    cgbench(line, status=128)


@pytest.mark.parametrize("option, said", [
    ("--tune /etc/passwd=a", "under /proc/sys or /sys"), ("--tune /sys/../etc/x=a", "under /proc/sys or /sys"), ("--tune kernel.x", "NAME=A,B"),
    ("--tune a.x=1 --tune b.x=1", "two axes"), ("--cgroup memory.max=1", "only the files"), ("--cgroup cpu.max=1000 --mode quota", "the same thing")])
def test_what_is_no_knob_is_refused(option, said):
    assert said in cgbench(f"sweep {option} --dry-run", status=2).stderr


def test_the_expected_share_follows_a_weight_mode_that_is_tuned():
    found = json.loads(cgbench("reproduce weight-modes --dry-run --format json", env={"HWLOC_SYNTHETIC": "core:8 pu:2"}).stdout)["plan"]
    assert [row["cpus_expected"] for row in found if row["tenant"] == "few"] == [0.5, pytest.approx(2 / 7, rel=1e-4), 0.5, 0.08, None]
    assert "--allow-tune" in cgbench("reproduce weight-modes", status=2).stderr
