"""What each release wrote opens in this build, and gives the same keys, columns, contrasts and verdicts.

Beside each record, pinned.jsonl has those, a row on each line. To pin a new record, or a result that was wrong
and has been corrected, set CGBENCH_UPDATE_PINS and read the difference.
"""
import json
import math
import os
import subprocess
import xml.etree.ElementTree as xml

import pytest
from support import ROOT, cgbench, rows, table, words

RELEASES = ROOT / "tests/released"
RECORDS = sorted(str(record.parent.relative_to(RELEASES)) for record in RELEASES.glob("*/*/results.jsonl"))
GATES = {"1.0.0/sweep-again": "1.0.0/sweep", "1.2.0/after": "1.2.0/before"}
ANSWERS = ("contrasts", "rankings", "recommendations", "claims", "modes", "comparison", "groups", "winner", "settings", "cause", "advice",
           "passed", "regression")
PROSE = {"note", "text"}  # their words may improve

# Results in a release's own exports that were wrong, and have been corrected.
CORRECTED = {"1.1.0/panel": {"slowdown_low", "slowdown_high", "cause"},  # not the intervals of its own matrix
             "1.0.0/study": {"message"}}  # its bounds were rounded


def assert_kept(old, new, corrected=(), where=""):
    """New keys may stand beside the old, and new contrasts after them."""
    if isinstance(old, dict):
        for key in old:
            assert key in new, f"{where}.{key}"
            if key not in PROSE and key not in corrected:
                assert_kept(old[key], new[key], corrected, f"{where}.{key}")
    elif isinstance(old, list):
        assert len(old) == len(new) or (where == ".contrasts" and len(old) < len(new)), where
        for index, pair in enumerate(zip(old, new)):
            assert_kept(*pair, corrected, f"{where}[{index}]")
    else:
        assert old == new or (isinstance(old, float) and math.isclose(old, new, rel_tol=1e-9)), where


def keys_of(value, path=""):
    if isinstance(value, dict):
        return {found for key, inner in value.items() for found in {f"{path}.{key}"} | keys_of(inner, f"{path}.{key}")}
    return {found for inner in value for found in keys_of(inner, path)} if isinstance(value, list) else set()


def outcome(line):
    """A row for what the command gives as a whole, and one for each row of its answers."""
    done, csv = (subprocess.run(words(f"{line} --format {form}"), cwd=RELEASES, capture_output=True, text=True) for form in ("json", "csv"))
    found = json.loads(done.stdout)
    whole = {"line": line, "status": done.returncode, "columns": csv.stdout.splitlines()[0], "keys": sorted(keys_of(found))}
    return whole, [{key: row} for key in ANSWERS if key in found for row in (found[key] if isinstance(found[key], list) else [found[key]])]


@pytest.mark.parametrize("record, line", [(record, f"report {record}") for record in RECORDS] + [(new, f"compare {old} {new}") for new, old in GATES.items()])
def test_a_record_gives_what_is_pinned(record, line):
    file = RELEASES / record / ("pinned.jsonl" if line.startswith("report") else "pinned-gate.jsonl")
    whole, answers = outcome(line)
    if os.environ.get("CGBENCH_UPDATE_PINS"):
        file.write_text("".join(json.dumps(row, separators=",:") + "\n" for row in [whole, *answers]))
    pinned, *pinned_answers = map(json.loads, file.read_text().splitlines())
    assert whole["status"] == pinned["status"] and whole["columns"].startswith(pinned["columns"]) and set(pinned["keys"]) <= set(whole["keys"])
    assert_kept(pinned_answers, answers)


@pytest.mark.parametrize("record", [record for record in RECORDS if '"goal":"observe"' not in (RELEASES / record / "results.jsonl").read_text()])
def test_a_record_serves_as_a_baseline_and_as_a_night(record):
    assert {row["ratio"] for row in table(cgbench(f"compare {record} {record} --fail-on regressed --format csv", cwd=RELEASES).stdout)} == {"1"}
    assert json.loads(cgbench(f"report --history {record} --format json", cwd=RELEASES).stdout)["nights"]


@pytest.mark.parametrize("file", sorted(RELEASES.glob("*/*/report.*")), ids=lambda file: str(file.relative_to(RELEASES)))
def test_an_export_is_what_its_release_wrote(file):
    form, old = file.suffix[1:], file.read_text()
    # The limits that an observation tries by itself lie around its advice.
    tried = f"--cpus {','.join(row['cpus'] for row in rows(file))}" if file.parent.name == "observe" else ""
    new = cgbench(f"report {file.parent.name} --format {form} {tried}", cwd=file.parent.parent).stdout
    corrected = CORRECTED.get(str(file.parent.relative_to(RELEASES)), ())
    if form == "csv":
        assert new.splitlines()[0].startswith(old.splitlines()[0])
        assert_kept(table(old), table(new), corrected)
    elif form == "junit":
        assert_kept(*([{"tag": node.tag, **node.attrib} for node in xml.fromstring(text).iter()] for text in (old, new)), corrected)
    elif form == "benchstat":
        assert old == new
    else:
        assert_kept(json.loads(old), json.loads(new))


@pytest.mark.parametrize("file", sorted(RELEASES.glob("*/*/experiment.yaml")), ids=lambda file: file.parent.name)
def test_an_experiment_file_makes_the_same_cases(file):
    header = json.loads((file.parent / "results.jsonl").read_text().splitlines()[0])
    preset = "--preset quick" if "--quick" in header["command"] else ""
    plan = table(cgbench(f"run --dry-run --format csv {preset}", file, env={"HWLOC_SYNTHETIC": "core:2 pu:1"}).stdout)
    assert [(row["case"], row["tenant"]) for row in plan] == [
        (case["name"], tenant["name"]) for case in header["cases"] if not case["skipped"] for tenant in case["tenants"]]
