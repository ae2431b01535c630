"""What each release wrote opens in this build, and gives the same columns, keys and figures."""
import json
import math
import re
import xml.etree.ElementTree as xml

import pytest
from support import ROOT, cgbench, rows, table

RELEASES = ROOT / "tests/released"
NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
SENTENCES = {"findings", "warnings", "note"}  # their words may improve; the tables beside them hold their figures


# Results that were wrong, and have been corrected.
CORRECTED = {
    "1.1.0/contend": r"rankings.*\.(verdict|best)",  # its looks had spent more than the 5% that it stated
    "1.1.0/study": r"claims.*\.(low|high)",  # the same
    "1.1.0/panel": r"\.(slowdown_low|slowdown_high|cause)$",  # not the intervals of its own matrix
    "1.1.0/observe": r"advice\.(cpus|settings)",  # from the middle of the prediction, and not its safe edge
    "1.1.0/server": r"cpus_reserved",  # 0 beside a request
}

# The ranking, whose ratios 1.0.0 gave with a quota's head start in them; and an article's list of the host's facts.
RANKING = r"Each mode's .*?explain\.|^## Host.*?^## Method"


def stored(pattern):
    return pytest.mark.parametrize("file", sorted(RELEASES.glob(pattern)), ids=lambda file: str(file.relative_to(RELEASES)))


def assert_kept(old, new, corrected=None, where=""):
    """New keys may stand beside the old."""
    if isinstance(old, dict):
        for key in old:
            assert key in new, f"{where}.{key}"
            if key not in SENTENCES and not (corrected and re.search(corrected, f"{where}.{key}")):
                assert_kept(old[key], new[key], corrected, f"{where}.{key}")
    elif isinstance(old, list):
        assert len(old) == len(new), where
        for index, pair in enumerate(zip(old, new)):
            assert_kept(*pair, corrected, f"{where}[{index}]")
    else:
        assert old == new or (isinstance(old, float) and math.isclose(old, new, rel_tol=1e-9)), where


def figures_in_tables(text):
    """What is for people may be laid out anew."""
    return set(re.findall(NUMBER, " ".join(re.findall(r"^(?:\| |.*\S  +\S.*\S  +\S).*", text, re.M))))


def assert_same(form, old, new, corrected=None):
    if form == "csv":
        assert new.splitlines()[0].startswith(old.splitlines()[0])
        assert_kept(table(old), table(new), corrected)
    elif form in ("json", "hyperfine", "bencher", "github-benchmark"):
        assert_kept(json.loads(old), json.loads(new), corrected)
    elif form == "junit":
        assert_kept(*([{"tag": node.tag, **node.attrib} for node in xml.fromstring(text).iter()] for text in (old, new)))
    elif form == "benchstat":
        assert old == new
    else:
        assert set() < figures_in_tables(re.sub(RANKING, "", old, flags=re.S | re.M)) <= set(re.findall(NUMBER, new))


@stored("*/*/report.*")
def test_a_report(file):
    form = file.suffix[1:]
    # The limits that an observation tries by itself lie around its advice.
    tried = f"--cpus {','.join(row['cpus'] for row in rows(file.with_suffix('.csv')))}" if file.parent.name == "observe" else ""
    shown = cgbench(f"report {file.parent.name} --verbose --format {form} {tried}", cwd=file.parent.parent).stdout
    assert_same(form, file.read_text(), shown, CORRECTED.get(str(file.parent.relative_to(RELEASES))))


@stored("*/compare.*")
def test_a_comparison(file):
    form = file.suffix[1:]
    assert_same(form, file.read_text(), cgbench(f"compare sweep sweep-again --verbose --format {form}", cwd=file.parent, status=(0, 1)).stdout)


@stored("*/*/experiment.yaml")
def test_an_experiment_file_makes_the_same_cases(file):
    header = json.loads((file.parent / "results.jsonl").read_text().splitlines()[0])
    preset = "--preset quick" if "--quick" in header["command"] else ""
    plan = table(cgbench(f"run --dry-run --format csv {preset}", file, env={"HWLOC_SYNTHETIC": "core:2 pu:1"}).stdout)
    assert [(row["case"], row["tenant"]) for row in plan] == [
        (case["name"], tenant["name"]) for case in header["cases"] if not case["skipped"] for tenant in case["tenants"]]
