"""Dry runs and bad input. Nothing here needs cgroups."""
import json
import pathlib

import pytest
from support import ROOT, cgbench, experiment, pick, table

XEON = {"HWLOC_SYNTHETIC": "pack:2 numa:1 core:6 pu:2(indexes=2*12:1*2)"}
SPIN = "tenants:\n  web:\n    workload: spin\n"


def plan(line, env=XEON):
    return table(cgbench(f"{line} --dry-run --format csv", env=env).stdout)


def test_the_published_machine_gets_the_published_rows():
    found = plan("sweep")
    pinned = {row["cpus"]: row["cpuset"] for row in pick(found, mode="cpuset", tenant="subject")}
    assert list(pinned) == ["1", "2", "4", "6", "8", "12", "16", "24"]
    assert (pinned["2"], pinned["12"]) == ("0,12", "0-5,12-17")
    assert pick(found, mode="cpuset", cpus=12, tenant="jerry")[0]["cpuset"] == "6-11,18-23"
    assert [row["shares"] or row["weight"] + "0" for row in pick(found, mode="share", cpus=2, neighbor="prime")] == ["2000", "22000"]
    assert [row["quota_us"] for row in pick(found, mode="quota", cpus=2, neighbor="prime")] == ["200000", "2200000"]
    assert [row["neighbor"] for row in pick(found, mode="quota", cpus=24)] == ["none"]


def test_spread_takes_one_thread_of_each_core_and_a_split_core_is_noted():
    assert plan("sweep --mode cpuset --cpus 12 --placement spread")[0]["cpuset"] == "0-11"
    assert "splits a core" in cgbench("sweep --mode cpuset --cpus 3 --dry-run", env=XEON).stderr


def test_ids_with_gaps_and_above_1024():
    found = plan("sweep --mode cpuset --cpus 2", {"HWLOC_SYNTHETIC": "core:2 pu:2(indexes=0,1500,7,2000)"})
    assert [row["cpuset"] for row in pick(found, neighbor="prime")] == ["0,1500", "7,2000"]


def test_weights_out_of_range_keep_their_ratio():
    found = pick(plan("sweep --mode share --cpus 32", {"HWLOC_SYNTHETIC": "pack:2 core:96 pu:2"}), neighbor="prime")
    subject, jerry = (int(row["shares"] or row["weight"]) for row in found)
    assert jerry == 11 * subject and jerry <= (262144 if found[0]["shares"] else 10000)


def test_the_emitted_experiment_plans_the_same_sweep():
    line = "sweep --mode all --cpus 0.5,2 --period 10ms,1s --burst 0,50% -L n 1,2 --env 'A={n}' --name 'a/b=c%' -- awk '{print}' '${X}'"
    pathlib.Path("x.yaml").write_text(cgbench(line.replace("sweep", "sweep --emit-experiment"), env=XEON).stdout)
    found = plan("run x.yaml")
    assert found == table(cgbench(line.replace("sweep", "sweep --dry-run --format csv"), env=XEON).stdout)
    assert "mode=quota/cpus=2/workload=a%2Fb%3Dc%25/neighbor=spin/burst=50%25/n=2/period=1s" in [row["case"] for row in found]


@pytest.mark.parametrize("line, said", [
    ("sweep --cpus 25", "more than the 24 that"), ("sweep --mode quota --cpus 0.005", "minimum of 1ms"),
    ("sweep --within 3-1", "write 1-3"), ("sweep --within 99", "choose among"), ("sweep --mdoe quota", 'did you mean "--mode"'),
    ("sweep --workload prmie", 'did you mean "prime"'), ("sweep --workload 'spin --thread 2'", '"--threads"'),
    ("swep", 'did you mean "sweep"'), ("sweep --timeout 5", "unit"), ("sweep --period 2s", "maximum of 1s"),
    ("sweep -L real_s 1,2", "column"), ("sweep -L mode a", "column"), ("sweep --env 'A={x}'", '"x"'), ("sweep --runs 0", "runs"),
    ("sweep --resume", "--out"), ("sweep make", "after --"), ("sweep", "--dry-run"), ("sweep --format svg", "cgbench report"),
    ("size --target p99", "p99_ms<20"), ("size --target 'p98_ms<2' --workload service", "did you mean"),
    ("reproduce zoro-2015", "zorro-2015"), ("reproduce zorro-2015 --set nope=1", "nope"), ("report nowhere", "nowhere"),
])
def test_bad_usage_is_exit_2_with_the_fix(line, said):
    assert said in cgbench(line, status=2, env=XEON).stderr
    assert not list(pathlib.Path().iterdir())


def test_a_bad_topology_does_not_become_this_machine():
    for name in ("HWLOC_SYNTHETIC", "HWLOC_XMLFILE"):
        assert name in cgbench("sweep --dry-run", status=2, env={name: "nonsense"}).stderr


@pytest.mark.parametrize("text, said", [
    (SPIN + "    qouta: 1\n", ['x.yaml:4: tenant "web"', 'did you mean "quota"']),
    (SPIN + "    quota: 1\n    quota: 2\n", ["x.yaml:5", "repeated"]),
    (SPIN + "    quota: 0.5\n    burst: 60ms\n", ["x.yaml:5", "above the quota"]),
    (SPIN + "    quota: '{q}'\n", ["x.yaml:4", '"q"', "parameters:"]),
    (SPIN + "    weight: 5\n    docker: -c 512\n", ["x.yaml:5", "same thing"]),
    (SPIN + "    background: true\n", ["never end"]),
    (SPIN + "    copies: 99999\n", ["4096"]),
    (SPIN + "claims: [{name: a, measure: 'cpu_s[wbe]', at_most: 1}]\n", ['"web"']),
    ("tenants:\n  p:\n    cpuset: 0\n    tenants:\n      c: {cpuset: 1, workload: spin}\n", ["x.yaml:5", "outside"]),
    ("tenants: {../up: {workload: spin}}", ["name"]),
    ("tenants:\n\tweb: 1\n", ["x.yaml:2", "spaces"]),
    ("", ["empty"]),
    pytest.param("a: " + "[" * 100000, ["nested"], id="depth"),
    pytest.param("#" * 2000000, ["1 MiB"], id="size"),
    pytest.param("x-0: &a0 [1, 1]\n" + "".join(f"x-{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40)), ["aliases"], id="aliases"),
    pytest.param(SPIN + "parameters:\n" + "".join(f"  p{i}: [1, 2, 3]\n" for i in range(40)), ["10000 cases"], id="cases"),
])
def test_a_bad_file_names_the_place_and_the_fix(text, said):
    error = experiment(text, "--dry-run", status=2, env=XEON).stderr
    assert all(part in error for part in said), error


@pytest.mark.parametrize("encode", [
    lambda text: text.encode("utf-8-sig"), lambda text: text.replace("\n", "\r\n").encode(), lambda text: text.encode("utf-16"),
    lambda text: text.encode("utf-16-be"), lambda text: text.encode("latin-1"), lambda text: f"---\n{text}...\n".encode(),
    lambda text: text.encode() + "# café\n".encode("latin-1"), lambda text: text.encode("utf-16") + b"\x1a",
    lambda _: json.dumps({"parameters": {"a": ["é"]}, "tenants": {"web": {"workload": "spin", "quota": 0.5}}}, indent="\t").encode(),
])
def test_a_file_reads_the_same_however_it_was_saved(encode):
    pathlib.Path("x.yaml").write_bytes(encode("parameters: {a: [é]}\n" + SPIN + "    quota: 500m\n"))
    assert [(row["case"], row["quota_us"]) for row in plan("run x.yaml")] == [("a=é", "50000")]


def test_borrowed_guests_are_held_back_while_the_build_is_alone():
    quotas = {row["variant"]: row["quota_us"] for row in pick(plan("reproduce kernel-hacks --set pids=4242"), tenant="guests")}
    assert quotas == {"two-cpus": "1000", "one-cpu": "1000", "neighbors-free": "", "neighbors-fenced": ""}


@pytest.mark.parametrize("base, own", [("{small}", "{big}"), ("{calc: 1 / 2}", "{big}"), ("{calc: 1 / 2}", "{if: 1, then: 2, else: 1}")])
def test_a_case_replaces_a_value_in_any_form(base, own):
    pathlib.Path("x.yaml").write_text("values: {small: 0.5, big: 2}\ntenants: {a: {workload: spin, quota: %s}}\n" % base +
                                      "cases: [{tenants: {a: {quota: %s}}}]" % own)
    assert [row["quota_us"] for row in plan("run x.yaml")] == ["200000"]


def test_a_case_can_remove_the_duration():
    text = "duration: 1s\ntenants: {a: {workload: spin, background: true}}\ncases: [{duration: null}]"
    assert "never end" in experiment(text, "--dry-run", status=2).stderr


def test_a_formula_can_choose_what_runs():
    assert '"nosuch"' in experiment("tenants: {a: {workload: {if: 0, then: spin, else: nosuch}}}", "--dry-run", status=2).stderr


def test_a_parameter_can_choose_the_weight_rule():
    text = "parameters: {rule: [kernel, odd]}\nweight_rule: {rule}\ntenants: {a: {workload: spin, shares: 512}}"
    assert 'weight_rule "odd"' in experiment(text, "--dry-run", status=2).stderr


@pytest.mark.parametrize("name", ["contrasts.csv", "chart-1.svg"])
def test_out_replaces_no_file_of_the_users(name):
    pathlib.Path("out").mkdir()
    pathlib.Path("out", name).write_text("mine")
    assert name in cgbench("sweep --out out -- true", status=2).stderr


def test_replay_needs_an_observation_of_one_group():
    assert "several groups" in cgbench("workload replay", ROOT / "tests/released/1.2.0/node", status=2).stderr


def test_set_splits_a_parameter_and_never_a_command():
    pathlib.Path("x.yaml").write_text("parameters: {q: [1], job: [x]}\ntenants: {a: {quota: '{q}', command: '{job}'}}")
    assert [(row["q"], row["job"]) for row in plan("run x.yaml --set q=1,2 --set 'job=cut -d, -f1,2'")] == [
        ("1", "cut -d, -f1,2"), ("2", "cut -d, -f1,2")]


@pytest.mark.parametrize("line, primes, reads", [
    ("prime --range 1010001:1020000", 719, 0), ("prime --range 1:100 --threads auto", 24, 0),
    ("prime-private --range 1010001:1010300", 16, 8089835), ("prime-shared --range 1010001:1010300", 16, 8089835),
])
def test_the_prime_workloads_give_the_published_counts(line, primes, reads):
    assert cgbench(f"workload {line}", env={"TMPDIR": str(pathlib.Path.cwd())}).stdout == f"primes={primes}\nreads={reads}\n"
    assert not list(pathlib.Path().iterdir())
