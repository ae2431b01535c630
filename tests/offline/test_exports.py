"""The exports, against the rules of the programs that read them."""
import json
import statistics
import xml.etree.ElementTree as xml

import jsonschema
import pytest
from support import SAMPLE, cgbench, lines, save

NUMBER, TEXT = {"type": "number"}, {"type": "string"}
TIMES = {"time_wall_clock": "real_s", "time_cpu": "cpu_s", "time_user": "user_s", "time_system": "sys_s"}


def having(optional={}, **required):
    return {"type": "object", "required": list(required), "properties": {**required, **optional}}


def list_of(item):
    return {"type": "array", "items": item}


def map_of(value):
    return {"type": "object", "additionalProperties": value}


CODE, SECOND = {"type": ["integer", "null"]}, {"const": "second"}
STATISTICS = dict(mean=NUMBER, stddev={"type": ["number", "null"]}, median=NUMBER, min=NUMBER, max=NUMBER)
RULES = {
    # What hyperfine 1.20 and 2.0 write.
    "hyperfine": having(results=list_of(having(
        command=TEXT, **STATISTICS, user=NUMBER, system=NUMBER, times=list_of(NUMBER), exit_codes=list_of(CODE), parameters=map_of(TEXT),
        measurements=list_of(having(exit_code=CODE, **dict.fromkeys(TIMES, having(value=NUMBER, unit=SECOND)))),
        summary=having(**dict.fromkeys(TIMES, having(unit=SECOND, count={"type": "integer"}, **STATISTICS)))))),
    # What Bencher 0.6 reads.
    "bencher": map_of({**map_of(having({"lower_value": NUMBER, "upper_value": NUMBER}, value=NUMBER)), "minProperties": 1}),
    # bencher.dev/v1/bmf.json
    "bencher-v1": map_of(list_of(having(measures=map_of({**map_of(NUMBER), "required": ["median"]})))),
    # What github-action-benchmark 1.22 reads. It would take a null value for 0, and it rescales a range only of this form.
    "github-benchmark": list_of(having({"range": {**TEXT, "pattern": r"^± \d[\d.e+-]*$"}, "extra": TEXT}, name=TEXT, unit=TEXT, value=NUMBER)),
}


def export(form, folder="r", options=""):
    found = json.loads(cgbench(f"report --format {form} {options}", folder).stdout, parse_constant=pytest.fail)
    jsonschema.validate(found, RULES[form])
    return found


def changed(change):
    """Saves the sample after change(the subject's row, round) in its first case, and gives that case's rows by round."""
    record = lines(SAMPLE)
    trials = [line for line in record if line.get("case") == record[0]["cases"][0]["name"]]
    for trial in trials:
        change(trial["tenants"][0], trial["round"])
    save("r", record)
    return [trial["tenants"][0] for trial in sorted(trials, key=lambda trial: trial["round"])]


@pytest.mark.parametrize("form", RULES)
@pytest.mark.parametrize("sample", sorted(SAMPLE.parent.iterdir()), ids=lambda sample: sample.name)
def test_every_sample_meets_the_rules(sample, form):
    found = export(form, sample)
    assert len(found["results"] if form == "hyperfine" else found) > 1


@pytest.mark.parametrize("form", RULES)
@pytest.mark.parametrize("change", [
    lambda row, _: row.pop("real_s"),
    lambda row, _: row.pop("user_s"),
    lambda row, number: number == 2 and row.pop("cpu_s"),
    lambda row, _: row.update(real_s=1.7e308),
    lambda row, number: number == 2 and row.update(real_s=1e300),
    lambda row, number: number > 1 and row.update(status="failed"),
    lambda row, number: number > 2 and row.update(status="timeout"),
    lambda row, number: number == 2 and row.update(status="timeout"),
], ids=["no time", "no user time", "a gap", "huge", "one huge", "one round", "mostly timeouts", "one timeout"])
def test_an_unknown_number_is_left_out_and_the_other_cases_stay(form, change):
    changed(change)
    found = json.dumps(export(form))
    assert all(case["name"] in found for case in lines(SAMPLE)[0]["cases"][1:])


def test_readers_of_both_hyperfines_get_the_numbers_of_the_rows():
    rows = changed(lambda row, number: row.update(exit_code=number % 3, status="failed" if number == 2 else "ok"))
    rows = [row for row in rows if row["status"] == "ok"]
    result = export("hyperfine")["results"][0]
    assert result["exit_codes"] == [run["exit_code"] for run in result["measurements"]] == [row["exit_code"] for row in rows]
    assert result["times"] == pytest.approx([row["real_s"] for row in rows])
    for name, column in TIMES.items():
        values = [row[column] for row in rows]
        assert [run[name]["value"] for run in result["measurements"]] == pytest.approx(values)
        assert result["summary"][name] == pytest.approx(dict(unit="second", count=len(values), mean=statistics.mean(values), min=min(values),
                                                             stddev=statistics.stdev(values), median=statistics.median(values), max=max(values)))
    assert all(result[key] == result["summary"]["time_wall_clock"][key] for key in STATISTICS)
    assert [result["user"], result["system"]] == [result["summary"][name]["mean"] for name in ("time_user", "time_system")]


def test_a_tenant_that_never_exited_has_no_exit_code():
    rows = changed(lambda row, _: row.pop("exit_code"))
    assert export("hyperfine")["results"][0]["exit_codes"] == [None] * len(rows)


@pytest.mark.parametrize("name", ["latency", "Latency"])
def test_a_metric_named_latency_does_not_pass_for_benchers_own(name):
    rows = changed(lambda row, _: row["metrics"].update({name: 7}))
    measures = next(iter(export("bencher", options=f"--metric {name}").values()))
    assert {key: measure["value"] for key, measure in measures.items()} == pytest.approx(
        {"latency": statistics.median(row["real_s"] for row in rows) * 1e9, "reported-latency": 7})


@pytest.mark.parametrize("padding", ["", "x"])
def test_long_names_fit_bencher_and_stay_apart(padding):
    metric = "m" * 100
    text = json.dumps(lines(SAMPLE)).replace("/workload=prime", "/workload=" + padding + "é" * 600).replace('"primes"', f'"{metric}"')
    save("r", json.loads(text))
    found = export("bencher", options=f"--metric {metric}")
    assert len(found) == len(lines(SAMPLE)[0]["cases"]) and all(1000 < len(name.encode()) <= 1024 for name in found)
    assert all(sorted(map(len, measures)) == [len("latency"), 64] for measures in found.values())


@pytest.mark.parametrize("least, expected", [(2, {"range": "± 0.125"}), (0, {}), (-2, {})])
def test_a_reciprocal_has_a_range_only_where_there_is_one(least, expected):
    changed(lambda row, number: row["metrics"].update(ops=least if number == 1 else 4))
    entry = export("github-benchmark", options="--metric ops")[0]
    assert {key: entry[key] for key in ("value", "range") if key in entry} == {"value": 0.25, **expected}


def test_junit_gives_a_reason_as_attribute_and_as_text():
    reason = '<b>"a" & ]]></failure>'
    changed(lambda row, _: row.update(status="failed", note=reason))
    record = lines("r")
    record[0]["cases"].append({**record[0]["cases"][0], "name": "other", "skipped": reason})
    save("r", record)
    suite = xml.fromstring(cgbench("report r --format junit").stdout)
    (failure,), (skip,) = suite.iter("failure"), suite.iter("skipped")
    assert failure.text and failure.text == failure.get("message") and len(failure) == 0
    assert skip.text == skip.get("message") == reason
