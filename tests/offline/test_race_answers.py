"""What a race makes of its record, and of its command line."""
import json

import pytest
from support import ROOT, cgbench, lines, save

SAMPLE = ROOT / "tests/samples/race"


def judged(by_turn, old_in_turns=1.0):
    """`by_turn` has the ratio for each length of turn, and under None for whole runs."""
    header, begun = lines(SAMPLE)[:2]
    record = [header, begun]
    for round_, turn in enumerate([None, 5, 20, 20, 5] * 4, 1):
        for name, ratio in (("old", 1), ("new", by_turn[turn] * (1 + (round_ % 3 - 1) / 1000))):
            row = {"tenant": "subject", "status": "ok", "real_s": ratio * (old_in_turns if turn else 1), **({"turn_ms": turn} if turn else {})}
            record.append({"type": "trial", "case": f"command={name}", "round": round_, "tenants": [row]})
    save("out", record)
    return json.loads(cgbench("report out --format json").stdout)


def test_turns_that_agree_give_a_narrow_interval():
    found = judged({None: 1.03, 5: 1.03, 20: 1.03})
    row, = found["comparison"]
    assert (row["regression"], row["rounds"], found["finding_codes"]) == ("regressed", 16, ["regressed"]) and row["smallest_change"] < 0.002


def test_the_interval_covers_what_the_cache_costs_in_each_turn():
    row, = judged({None: 1.08, 5: 1.30, 20: 1.17})["comparison"]
    assert row["ratio_low"] < 1.08 < row["ratio_high"]
    assert judged({None: 1.0, 5: 1.12, 20: 1.04})["regression"] == "too noisy"


@pytest.mark.parametrize("by_turn, old_in_turns", [({None: 1.2, 5: 1.0, 20: 1.0}, 1), ({None: 1.2, 5: 1.0, 20: 1.0}, 0.5)])
def test_turns_that_whole_runs_contradict_pass_nothing(by_turn, old_in_turns):
    found = judged(by_turn, old_in_turns)
    assert found["regression"] == "too noisy" and found["finding_codes"] == ["undecided", "turns-in-doubt"]


@pytest.mark.parametrize("line, said", [
    ("true", "from 2 to"), ("a b --names x", "one for each"), ("a b --names x,x", "twice"), ("a ' '", "is empty"), ("a b --cpus 0.5", "whole CPUs"),
    ("a b -L command x,y", "column of that name"), ("a b --extract 'zork=([0-9]+)'", "--better"), (f"{SAMPLE} {SAMPLE}", "cgbench compare"),
    ("a b --precision 1%", "--precision"), ("a b --cpus 4096", "CPUs")])
def test_bad_input_is_refused(line, said):
    assert said in cgbench(f"race {line} --dry-run", status=2).stderr


def test_its_experiment_file_plans_the_same_cases():
    line = "race -L f a,b --whole './old {f}' \"awk '{print}' {f}\""
    with open("x.yaml", "w") as file:
        file.write(cgbench(f"{line} --emit-experiment").stdout)
    assert cgbench("run x.yaml --dry-run --format csv").stdout == cgbench(f"{line} --dry-run --format csv").stdout
