"""Seeded records with steps, drift, failures, timeouts, errors and resumes: every form of the answer shows one estimate."""
import json
import math
import random
import re
import statistics

import pytest
from records import TIMED_OUT, make, release  # noqa: F401
from support import as_the_gate_says, cgbench, lines, table

pytestmark = pytest.mark.usefixtures("release")
NUMBER = r"-?\d+(?:\.\d+)?"
INTERVAL = rf"({NUMBER}) \(({NUMBER}) to ({NUMBER})\)"
MODES = ("cpuset", "share", "quota")
SEEDS = range(20)


def invent(folder, seed):
    chance = random.Random(seed)
    rounds, noise = chance.choice([3, 6, 20, 40]), chance.choice([0.003, 0.02, 0.1])
    cases = {(mode, beside): {"level": chance.choice([1, 1, 1.02, 1.3, 2]), "at": chance.randint(2, max(2, rounds - 2)), "by": chance.choice([0.4, 2.5]),
                              "event": chance.choice([None] * 8 + ["step", "step", "drift", "failed", "timeout", "errors", "dropped"])}
             for mode in MODES for beside in (False, True)}

    def subject(mode, beside, n):
        case = cases[mode, beside]
        event = case["event"] if n > case["at"] else None
        factor = {"step": case["by"], "drift": case["by"] ** ((n - case["at"]) / rounds)}.get(event, 1)
        row = {"real_s": case["level"] * factor * math.exp(chance.gauss(0, noise)), "cpu_s": 0.3, "metrics": {"errors": 9 * (event == "errors")}}
        return None if event == "dropped" else {"failed": {"status": "failed"}, "timeout": TIMED_OUT}.get(event, row) if n == case["at"] + 1 else row
    make(folder, subject, rounds, start={"decide_s": chance.choice([0, 1, 3600])}, resumed_at=chance.choice([None, rounds // 2 + 1]), elapsed_s=1)


def assert_numbers_are_contrasts(texts, contrasts):
    known = [[row["ratio"] if row["difference"] is None else row["difference"], row["low"], row["high"]] for row in contrasts]
    for text in texts:
        assert not re.search(r"[{}]|\bnan\b|\binf\b|\(null\)", text)
        for shown in re.findall(INTERVAL, text):
            assert [float(number) for number in shown] in [pytest.approx(row, rel=0.006, abs=0.0051) for row in known if None not in row], text
        for percent in re.findall(r"at most (\d+)%", text):
            assert int(percent) in [max(math.ceil(100 * (row["high"] - 1) - 1e-6), 0) for row in contrasts if row["high"]], text
        for percent in re.findall(r"lose up to (\d+)%", text):
            assert int(percent) in [math.ceil(100 * (end - 1) - 1e-6) for row in contrasts if row["high"] and row["low"]
                                    for end in (row["high"], 1 / row["low"])], text
        for bound in re.findall(rf"at least ({NUMBER})", text):
            assert float(bound) in [pytest.approx(row["low"], rel=0.006, abs=0.0051) for row in contrasts if row["low"]], text


def subject_rows(folder, case):
    return {line["round"]: line["tenants"][0] for line in lines(folder) if line.get("case") == case}


def assert_rounds_bear_out(verdict, own, other, is_paired):
    def is_flawed(rows):
        return any(row["status"] != "ok" or row["metrics"]["errors"] for row in rows.values())
    assert not (verdict in ("better", "same") and is_flawed(own)) and not (verdict in ("worse", "same") and is_flawed(other))
    if verdict == "undecided" or is_flawed(own) or is_flawed(other):
        return
    base = statistics.geometric_mean(row["real_s"] for row in other.values())
    latest = statistics.geometric_mean(own[n]["real_s"] / (other[n]["real_s"] if is_paired and n in other else base) for n in sorted(own)[-3:])
    assert {"worse": latest > 0.85, "better": latest < 1.15, "same": 0.8 < latest < 1.25}[verdict], latest


@pytest.mark.parametrize("seed", SEEDS)
def test_a_report_agrees_with_itself_and_with_its_rounds(seed):
    invent("r", seed)
    found = json.loads(cgbench("report r --format json").stdout)
    contrasts = {(row["case"], row["base"]): row for row in found["contrasts"] if row["metric"] == "real_s" and "none" not in row["case"]}
    assert len(contrasts) == 6 and len({(row["case"], row["base"], row["metric"]) for row in found["contrasts"]}) == len(found["contrasts"])
    pages = [cgbench(f"report r --verbose --format {form}").stdout for form in ("table", "markdown")]
    shown_lines = [line for page in pages for line in page.splitlines() if "resources:" not in line]
    assert_numbers_are_contrasts(found["findings"] + found["warnings"] + shown_lines, found["contrasts"])
    for shown in re.finditer(INTERVAL, " ".join(found["findings"])):
        assert any(shown[0] in line for line in pages[1].splitlines() if line.startswith("|"))
    for row in table(cgbench("report r --format csv").stdout):
        own = next((contrast for (case, base), contrast in contrasts.items() if case == row["case"] and "none" in base), {})
        if row["tenant"] == "subject":
            assert [float(row[key]) if row[key] else None for key in ("slowdown", "slowdown_low", "slowdown_high")] == [
                own.get(key) and pytest.approx(own[key]) for key in ("ratio", "low", "high")]
    for (case, base), row in contrasts.items():
        own, other = subject_rows("r", case), subject_rows("r", base)
        assert row["rounds"] == sum(n in other and "failed" not in (own[n]["status"], other[n]["status"]) for n in own)
        assert_rounds_bear_out(row["verdict"], own, other, True)
    pairs = [(case.split("/")[0][5:], base.split("/")[0][5:], row["verdict"]) for (case, base), row in contrasts.items() if "none" not in base]
    [ranking] = found["rankings"]
    assert set(ranking["best"]) == set(MODES) - {mode for mode, _, verdict in pairs if verdict == "worse"}
    among = {verdict for mode, other, verdict in pairs if {mode, other} <= set(ranking["best"])}
    assert ranking["verdict"] == ("winner" if not among else "tie" if among == {"same"} else "undecided")


@pytest.mark.parametrize("seed", SEEDS)
def test_a_gate_agrees_with_itself_and_with_its_rounds(seed):
    make("old", lambda mode, beside, n: {"real_s": 1.3 + n % 3 / 100, "metrics": {"errors": 0}}, rounds=20)
    invent("new", seed)
    done = cgbench("compare old new --fail-on inconclusive --format json", status=as_the_gate_says)
    found = json.loads(done.stdout)
    page = cgbench("compare old new --fail-on inconclusive --verbose", status=done.returncode).stdout
    assert_numbers_are_contrasts(page.splitlines(), found["contrasts"])
    assert done.returncode == int(not found["passed"]) == int(any(row["regression"] != "ruled out" for row in found["comparison"]))
    for cell in found["comparison"]:
        [row] = [row for row in found["contrasts"] if (row["case"], row["metric"]) == (cell["case"], "real_s")]
        assert (row["ratio"], row["low"], row["high"], row["confidence"]) == (cell["ratio"], cell["ratio_low"], cell["ratio_high"], found["confidence"])
        assert row["verdict"] == {"same": "same", "improved": "better", "regressed": "worse"}.get(cell["verdict"], "undecided") or "errors" in cell["note"]
        assert_rounds_bear_out(row["verdict"], subject_rows("new", cell["case"]), subject_rows("old", cell["case"]), False)
