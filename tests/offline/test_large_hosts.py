"""Plans for hosts of 2 to 384 CPUs, and what is told of distances and clocks."""
import json
import pathlib
import subprocess

import pytest
from records import make, release  # noqa: F401
from support import ROOT, cgbench, lines, pick, save, table, warned

HOSTS = {2: "core:2 pu:1", 16: "l3:1 core:8 pu:2", 64: "pack:2 numa:1(memory=256GB) l3:4(size=32MB) core:4 pu:2",
         192: "pack:2 numa:1(memory=256GB) l3:6(size=32MB) core:8 pu:2(indexes=2*96:1*2)", 384: "pack:2 numa:2 l3:6 core:8 pu:2"}


def planned(line, cpus, **how):
    return json.loads(cgbench(f"{line} --dry-run --format json", env={"HWLOC_SYNTHETIC": HOSTS[cpus]}, **how).stdout)


def emitted(line, cpus):
    return cgbench(f"{line} --emit-experiment", env={"HWLOC_SYNTHETIC": HOSTS[cpus]}).stdout


def budgets(found, **wanted):
    return sorted({row["cpus"] for row in pick(found["plan"], **wanted)})


@pytest.mark.parametrize("cpus", HOSTS)
def test_the_usual_sweeps_are_short_on_any_host_and_have_the_budgets_of_containers(cpus):
    usual = planned("sweep", cpus)
    assert planned("sweep --cpus 0.5,1", cpus)["estimate_s"] < 300 and usual["estimate_s"] < 900
    assert set(budgets(usual)) >= {1, 2}


def test_every_case_has_the_same_work():
    text = emitted("sweep --cpus 0.5,1 --neighbor cache", 192)
    assert text.count("subject: {") == text.count("prime --work-cpus 2 --hand-over counter") and "cache --size 732M" in text
    assert "--work-cpus" not in emitted("sweep --workload 'prime --range 3:99'", 192)


def test_a_baseline_keeps_its_work_and_compare_names_the_flag(release):  # noqa: F811
    def sized(cpus):
        def change(header):
            header["work_cpus"] = cpus
            for case in header["cases"]:
                case["tenants"][0].update(runs=f"prime --work-cpus {cpus}", is_built_in=True)
        return change

    make("old")
    make("four", header=sized(4))
    make("eight", header=sized(8))
    assert "other-work" in warned("compare old four")
    assert "--work-cpus 4" in cgbench("compare four eight --verbose").stdout.replace("\n", " ")
    assert "--work-cpus 8" in emitted("sweep --cpus 1 --resume --out eight", 192)


@pytest.mark.parametrize("tool, cpus, runs", [("systemd", 64, True), ("systemd", 192, False), ("kubernetes", 192, True), ("kubernetes", 384, False)])
def test_a_share_is_skipped_where_a_tools_weights_cannot_keep_the_ratio(tool, cpus, runs):
    shown = cgbench(f"sweep --as {tool} --mode share,quota --cpus 8 --dry-run", env={"HWLOC_SYNTHETIC": HOSTS[cpus]}).stdout
    assert ("share, beside" in shown, "has no weight for over" in shown) == (runs, not runs)


def test_decide_says_at_once_that_its_time_is_too_short():
    said = [cgbench(f"sweep --decide {time} --dry-run", env={"HWLOC_SYNTHETIC": HOSTS[64]}).stderr for time in ("20s", "1h")]
    assert ["cannot hold the first" in text for text in said] == [True, False]


@pytest.mark.parametrize("cpus", HOSTS)
def test_a_search_goes_from_the_floor_in_steps_of_a_tenth(cpus):
    found = planned("size --target 'real_s<9'", cpus)
    for mode, least in (("quota", 0.05), ("cpuset", 1)):
        steps = budgets(found, mode=mode)
        assert (steps[0], steps[-1]) == (least, cpus) and all(b - a < max(least, a / 10) + 1e-9 for a, b in zip(steps, steps[1:]))
    assert budgets(planned("size --target 'real_s<9' --resolution 0.01 --mode quota", cpus))[:2] == [0.01, 0.02]
    assert budgets(planned("size --target 'real_s<9' --period 10ms --mode quota", cpus))[0] == 0.1


@pytest.mark.parametrize("cpus", [16, 64, 192, 384])
def test_every_row_of_zorro_runs_and_every_study_has_a_plan(cpus):
    found = planned("reproduce zorro-2015", cpus)
    assert found["skipped"] == [] and (cpus < 24 or budgets(found) == [2, 4, 6, 8, 12, 16, 24])
    assert all(planned(line, cpus)["skipped"] == [] for line in ("reproduce zorro-today", "reproduce openvz-2014", "reproduce gomaxprocs", "verify"))
    assert {row["cpuset"] for row in pick(planned("reproduce kernel-hacks", cpus)["plan"], variant="two-cpus")} == {"0-1" if cpus == 192 else "0,2"}


def test_zorro_gets_six_cores_of_each_node_unless_the_user_chooses():
    def widest(line):
        return next(row["cpuset"] for row in planned(line, 64)["plan"] if (row["mode"], row["row"]) == ("cpuset", 24))

    assert (widest("reproduce zorro-2015"), widest("reproduce zorro-2015 --within 0-63")) == ("0-11,32-43", "0-63")


def test_each_distance_has_its_cpus_and_the_subject_stays():
    found = planned("sweep --cpus 4 --distance sibling,core,cache,node", 192)["plan"]
    assert {row["cpuset"] for row in pick(found, tenant="subject")} == {"0-3"}
    assert {row["distance"]: row["cpuset"] for row in pick(found, tenant="jerry")} == {"sibling": "96-99", "core": "4-7", "cache": "8-11", "node": "48-51"}
    assert ["another cache" in why or "another node" in why for why in planned("sweep --distance sibling,core,cache,node", 16)["skipped"]] == [True, True]


@pytest.mark.parametrize("within, cpus", [("node:1", "32-63"), ("cache:1", "8-15"), ("cache:0,cache:7,9", "0-7,9,56-63")])
def test_the_arena_can_be_a_node_or_a_cache(within, cpus):
    assert f"for CPUs {cpus}," in cgbench(f"sweep --cpus 1 --within {within} --dry-run", env={"HWLOC_SYNTHETIC": HOSTS[64]}).stdout


def test_the_arena_can_be_a_kind_of_core():
    subprocess.run("lstopo-no-graphics -i 'core:6 pu:1' kinds.xml && hwloc-annotate kinds.xml kinds.xml root cpukind 0x3c 0 0 &&"
                   "hwloc-annotate kinds.xml kinds.xml root cpukind 0x3 1 0", shell=True, check=True)
    for kind, cpus in (("performance", "0-1"), ("efficiency", "2-5")):
        assert f"for CPUs {cpus}," in cgbench(f"sweep --cpus 1 --within {kind} --dry-run", env={"HWLOC_XMLFILE": "kinds.xml"}).stdout


@pytest.mark.parametrize("line, said", [
    ("--within node:2", "nodes 0-1"), ("--within performance", "one kind"), ("--within socket:0", "node:0"), ("--distance near", "sibling"),
    ("--distance core --mode quota", "--mode cpuset"), ("--distance core --neighbor none", "needs a neighbor"), ("--defaults 1.1", "unknown option")])
def test_what_cannot_be_planned_is_refused(line, said):
    assert said in cgbench(f"sweep {line} --dry-run", env={"HWLOC_SYNTHETIC": HOSTS[64]}, status=2).stderr


def test_the_answer_names_the_distances_that_hurt_and_the_page_draws_the_host(release):  # noqa: F811
    make("plain", start={"layout": ";".join("|".join(" ".join(f"{n}-{n + 1}" for n in range(cache, cache + 16, 2))
                                                     for cache in range(node, node + 192, 16)) for node in (0, 192))})
    header, start, *trials = lines("plain")
    alone, beside = (next(case for case in header["cases"] if case["parameters"]["mode"] == "cpuset" and len(case["tenants"]) == count) for count in (1, 2))
    places = {"sibling": (2, "1"), "core": (1.3, "2"), "cache": (1, "16"), "node": (1, "192")}
    header["parameters"].append("distance")
    header["axes"] = [{"name": name, "varies": varies}
                      for name, varies in (("mode", "mechanism"), ("cpus", "budget"), ("neighbor", "neighbor"), ("distance", "distance"))]
    header["cases"] = [alone] + [{**beside, "name": name, "parameters": {**beside["parameters"], "distance": name}} for name in places]
    save("out", [header, start, *pick(trials, case=alone["name"])] + [
        {**line, "case": name, "tenants": [{**line["tenants"][0], "real_s": line["tenants"][0]["real_s"] * factor + line["round"] % 2 / 500, "cpuset": "0"},
                                           {**line["tenants"][1], "cpuset": cpus}]}
        for line in pick(trials, case=beside["name"]) for name, (factor, cpus) in places.items()])
    assert "hurts from the same core and the same cache, and not from farther away" in json.loads(cgbench("report out --format json").stdout)["findings"][0]
    page = cgbench("report out --format html").stdout
    pathlib.Path("page.html").write_text(page)
    assert page.count("<title>Who ran where") == 1 and "24 caches" in page and "Load per CPU" not in page


@pytest.mark.parametrize("cycles, cause, clock, said", [(1, "clock", 1.3, "a slower clock"), (1.3, "contention", 1, "1.30 times the cycles"),
                                                        (None, "contention", None, "only cycle counters tell")])
def test_a_slower_clock_is_not_contention(release, cycles, cause, clock, said):  # noqa: F811
    def subject(mode, beside, n):
        seconds = (2.6 if beside else 2) + n / 1000
        return {"real_s": seconds, "cpu_s": seconds, "cycles": cycles and 6e9 * (cycles if beside else 1)}

    make("out", subject)
    row = next(row for row in table(cgbench("report out --format csv").stdout) if row["slowdown"] and row["tenant"] == "subject")
    assert row["cause"] == cause and (float(row["slowdown_clock"]) == pytest.approx(clock, abs=0.01) if clock else "slowdown_clock" not in row)
    assert said in " ".join(json.loads(cgbench("report out --format json").stdout)["findings"])


def test_a_baseline_with_the_defaults_of_an_old_release_is_refused_as_such():
    said = cgbench("sweep --cpus 0.25 --decide 1s --dry-run --against", ROOT / "tests/released/1.1.0/brief", status=2).stderr
    assert "cgbench 1.1.0 made the baseline" in said and "--baseline" in said
