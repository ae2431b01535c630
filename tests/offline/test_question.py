"""What an experiment asks is in its file and its record, and not in its names."""
import json
import pathlib
import re

import pytest
from support import ROOT, cgbench, lines, save, table, told

SWEEP = ROOT / "tests/released/1.0.0/sweep"
MACHINE = {"HWLOC_SYNTHETIC": "core:2 pu:1"}
QUESTION = {"goal": "rank", "roles": {"limited": "web", "measured": "web", "neighbor": "batch"},
            "axes": [{"name": name, "varies": varies} for name, varies in
                     (("how", "mechanism"), ("cores", "budget"), ("job", "workload"), ("beside", "neighbor"))],
            "contrasts": [{"axis": "how"}, {"axis": "beside", "against": "nobody"}]}


def renamed(**names):
    text = json.dumps(lines(SWEEP))
    for old, new in names.items():
        text = re.sub(rf'(?<=["/]){old}(?=["=])|(?<==){old}(?=")', new, text)
    return json.loads(text)


def test_an_old_sweep_with_renamed_tenants_gives_the_same_tables_and_findings():
    save("r", renamed(subject="web", jerry="batch"))
    assert cgbench("report r").stdout.replace("batch's", "jerry's").replace("batch", "a busy neighbor").replace("web", "subject").split() == cgbench(
        "report", SWEEP).stdout.split()


def test_a_stated_question_needs_none_of_the_usual_names():
    header, *rest = renamed(subject="web", jerry="batch", mode="how", workload="job", neighbor="beside", none="nobody")
    header["parameters"][1] = "cores"
    for case in header["cases"]:
        case["parameters"] = {key.replace("cpus", "cores"): value for key, value in case["parameters"].items()}
    save("r", [{**header, **QUESTION}, *rest])
    ours, theirs = (json.loads(cgbench("report --format json", folder).stdout) for folder in ("r", SWEEP))
    assert ours["findings"] == [text.replace("a busy neighbor", "batch") for text in theirs["findings"]] and len(ours["findings"]) > 3
    assert [row["slowdown"] for row in ours["summary"]] == [row["slowdown"] for row in theirs["summary"]]


def test_a_search_that_was_killed_is_not_ranked_as_a_sweep():
    save("r", [line for line in lines(SWEEP.parent / "size") if line["type"] != "size"])
    assert told("report r") == ["search-unfinished"]


@pytest.mark.parametrize("line", ["sweep --burst 0,50% -L n 1,2 --env 'A={n}' --metric cpu_s --better higher", "size --target 'real_s<1' --mode quota"])
def test_an_emitted_file_plans_what_its_flags_plan(line):
    pathlib.Path("x.yaml").write_text(cgbench(f"{line} --emit-experiment", env=MACHINE).stdout)
    assert cgbench("run x.yaml --dry-run", env=MACHINE).stdout == cgbench(f"{line} --dry-run", env=MACHINE).stdout


@pytest.mark.parametrize("word", ["null", "", " a: b #c", "'\"\\", "é\u2028\x01\n", "\udcff%41", "- [x]"])
def test_any_word_comes_through_the_emitted_file(word):
    pathlib.Path("x.yaml").write_text(cgbench("sweep --emit-experiment -- echo", word, env=MACHINE).stdout)
    plans = [cgbench(f"{command} --dry-run --format csv", *more, env=MACHINE).stdout for command, *more in (["run", "x.yaml"], ["sweep", "--", "echo", word])]
    assert table(plans[0]) == table(plans[1]) != []


@pytest.mark.parametrize("text, words", [
    ("roles: {measured: wbe}", 'x.yaml:3: roles: unknown tenant "wbe"'), ("roles: {boss: web}", "unknown role"),
    ("axes: {qq: budget}", 'unknown parameter "qq"'), ("axes: {q: size}", "unknown kind of axis"),
    ("goal: rank", "needs a mechanism, a budget"), ("goal: size", "go together"), ("goal: win", "unknown goal"),
    ("contrasts: [{axis: q}]", "only mechanisms are ranked"), ("contrasts: [{axis: q, against: 3}]", "value to contrast against"),
    ("metrics: {hits: {better: more}}", "unknown direction"),
])
def test_a_bad_question_names_its_fault(text, words):
    pathlib.Path("x.yaml").write_text(f"parameters: {{q: [1, 2]}}\ntenants: {{web: {{quota: '{{q}}', workload: spin}}}}\n{text}\n")
    assert words in cgbench("run x.yaml --dry-run", env=MACHINE, status=2).stderr
