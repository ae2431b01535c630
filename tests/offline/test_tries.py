"""`sweep --try`: what runs, and what is said of it."""
import json
import pathlib

import pytest
from support import ROOT, cgbench, lines, save, table

SAMPLE = ROOT / "tests/released/1.3.0/try"
POD = """kind: Pod
metadata: {name: api}
spec: {containers: [{name: api, resources: {requests: {cpu: 400m%s}, limits: {cpu: 400m%s}}}]}"""
MEMORY = ", memory: 1Gi"


def planned(settings, tried, name="today.yaml", status=0):
    pathlib.Path(name).write_text(settings)
    done = cgbench(f"sweep --deployed {name} --try {tried} --dry-run --format csv -- true", status=status, prefix=["env", "HWLOC_SYNTHETIC=core:2 pu:1"])
    return done.stderr if status else table(done.stdout)


def settings_of(rows, tenant):
    return {(row["setting"], row["neighbor"]): (int(row["shares"] or 0) or round(10.24 * int(row["weight"] or 0)), row["quota_us"])
            for row in rows if row["tenant"] == tenant}


@pytest.mark.parametrize("settings, name, rest", [
    (POD % ("", ""), "today.yaml", 1.6), ("docker run --cpus 0.4 -c 512 image", "today.sh", 1.5), ("[Service]\nCPUQuota=40%\n", "today.service", 1)])
def test_every_setting_meets_the_same_neighbor_which_has_no_limit(settings, name, rest):
    rows = planned(settings, "limit=none --try limit=1,request=750m", name)
    [(shares, quota)] = set(settings_of(rows, "jerry").values())
    own = settings_of(rows, "subject")
    assert shares == pytest.approx(1024 * rest, rel=0.01) and not quota and len(own) == 6
    assert own["limit=none", "none"] == (own["deployed", "spin"][0], "") and own["limit=1,request=750m", "spin"] == (768, "100000")


@pytest.mark.parametrize("memory, tried, tiers", [(MEMORY, "limit=none", [None, "burstable"]), ("", "limit=none,request=none", ["burstable", "besteffort"])])
def test_a_pod_runs_in_the_tier_of_its_class(memory, tried, tiers):
    rows = [row for row in planned(POD % (memory, memory), tried) if row["neighbor"] == "none"]
    assert [next((row["tenant"] for row in rows if row["setting"] == setting and row["tenant"].startswith("b")), None)
            for setting in ("deployed", tried)] == tiers


@pytest.mark.parametrize("tried, said", [("limit=200m", "above the limit"), ("limits=1", "did you mean"), ("none", "a key and a value"),
                                         ("limit=400m", "same as"), ("limit=1,limit=2", "twice"), ("limit=much", "much"),
                                         ("limit=none --mode quota", "leave out --mode")])
def test_a_bad_setting_is_refused(tried, said):
    assert said in planned(POD % ("", ""), tried, status=2)


def answer(p99_ms, overloaded=()):
    """`p99_ms` has four figures: today's and those of limit=none, on the idle node and then on the full one."""
    header, begun, *trials = lines(SAMPLE)
    places = [(setting, neighbor) for neighbor in ("none", "spin") for setting in ("deployed", "limit=none")]
    header["cases"] = [case for case in header["cases"] if (case["parameters"]["setting"], case["parameters"]["neighbor"]) in places]
    record = [header, begun]
    for number in range(1, 7):
        for case in header["cases"]:
            place = places.index((case["parameters"]["setting"], case["parameters"]["neighbor"]))
            trial = json.loads(json.dumps(next(trial for trial in trials if trial["case"] == case["name"] and trial["tenants"][0]["status"] == "ok")))
            trial["tenants"][0]["metrics"] |= {"p99_ms": p99_ms[place] * (1 + (number + place) % 3 / 200), "errors": 0, "unfinished": 0,
                                               "backlog_ms": 500 * (place in overloaded)}
            record.append(trial | {"round": number})
    save("made", record)
    return json.loads(cgbench("report made --format json").stdout)


@pytest.mark.parametrize("p99_ms, overloaded, code, setting", [
    ((260, 19, 300, 100), (), "change", "limit=none"), ((260, 19, 700, 2300), (), "trade-off", None), ((20, 20, 50, 90), (), "keep", "deployed"),
    ((260, 19, 700, 2300), (2, 3), "change", "limit=none"), ((260, 19, 700, 2300), (0, 1, 2, 3), "no-choice", None),
    ((260, 19, 700, 500), (3,), "no-choice", None)])
def test_a_change_is_advised_only_where_it_helps_and_is_not_shown_to_hurt(p99_ms, overloaded, code, setting):
    found = answer(p99_ms, overloaded)
    assert (found["finding_codes"][0], found["setting"], bool(found["settings"])) == (code, setting, bool(setting))
    assert ("overloaded" in found["findings"][0]) == (len(overloaded) > 1) and (setting != "limit=none" or "limits" not in found["settings"]["kubernetes"])


def test_two_overloaded_values_of_any_axis_are_called_that():
    answer((61, 1149, 61, 1149), (0, 1, 2, 3))
    header, *rest = lines("made")
    save("made", [header | {"goal": "describe", "contrasts": []}, *rest])
    assert "overloaded" in json.loads(cgbench("report made --format json").stdout)["finding_codes"]


@pytest.mark.parametrize("load, target", [("--load 'http http://127.0.0.1:1/'", "p98_ms"), ("--load-command 'pgbench -T 1' --extract pgbench", "hits")])
def test_size_refuses_a_target_that_its_load_cannot_report(load, target):
    assert f"no {target}" in cgbench(f"size --dry-run --target '{target}<5' {load} -- true", status=2).stderr


def test_the_plan_of_a_search_is_its_range():
    shown = cgbench("size --dry-run --target 'real_s<5' --workload spin").stdout
    assert len(shown.splitlines()) < 12 and "trials" in shown and "0.05" in shown
