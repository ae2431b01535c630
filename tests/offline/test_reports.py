"""Reports and the gate, from saved results."""
import json
import os
import pathlib
import re
import subprocess
import xml.etree.ElementTree as xml

import jsonschema
import pytest
from prometheus_client.parser import text_string_to_metric_families
from support import ROOT, SAMPLE, cgbench, lines, on_terminal, pick, rows, save, table, told, warned

HOSTILE = '=1+1,"a"|<script>alert(1)</script>&'
NUMBER = {"type": "number"}


def variant(folder, factor=1.0, change=lambda line: line):
    """The sample, on bare metal, with steady times scaled by `factor`."""
    record = lines(SAMPLE)
    del record[1]["host"]["virtual"]
    for line in record[2:]:
        line["tenants"][0]["real_s"] = factor * (1 + line["round"] / 1000)
        line["steal_cpus"] = 0
    save(folder, filter(None, map(change, record)))


def report(form, folder=SAMPLE):
    return cgbench(f"report --format {form}", folder).stdout


@pytest.mark.parametrize("sample", sorted(SAMPLE.parent.iterdir()), ids=lambda sample: sample.name)
def test_every_stored_sample_opens_whole(sample):
    stored, found = rows(sample / "summary.csv"), table(report("csv", sample))
    assert stored and [{key: row[key] for key in stored[0]} for row in found] == stored


def test_a_summary_reads_in_prometheus_own_parser():
    gauges = {family.name: family.samples for family in text_string_to_metric_families(report("prometheus"))}
    assert {(sample.labels["case"], sample.labels["tenant"]): sample.value for sample in gauges["cgbench_real_seconds"]} == {
        (row["case"], row["tenant"]): pytest.approx(float(row["real_s"])) for row in table(report("csv")) if row["real_s"]}
    assert "cgbench observe" in cgbench("report --format commands", SAMPLE, status=2).stderr


def test_findings_name_a_winner_only_when_the_intervals_do():
    def slow_quota(line):
        if line["type"] == "trial" and not line["case"].startswith("mode=cpuset"):
            line["tenants"][0]["real_s"] *= 2
        return line
    variant("even")
    variant("uneven", change=slow_quota)
    assert "did best" not in report("table", "even") and "cpuset, share and quota tie, within 5%" in report("table", "even")
    assert report("table", "uneven").startswith("Pin prime (cpuset) at 1 CPU.")


def test_a_mode_that_trails_the_best_is_not_said_to_trail_the_others():
    def spread(line):
        if line["type"] == "trial" and line["case"].startswith("mode=share"):
            line["tenants"][0]["real_s"] *= (0.5, 3)[line["round"] % 2]
        if line["type"] == "trial" and line["case"].startswith("mode=quota"):
            line["tenants"][0]["real_s"] *= 1.7
        return line
    variant("r", change=spread)
    assert report("table", "r").startswith("Avoid a limit at 1 CPU.")


def test_the_answer_of_size_comes_from_the_record():
    sample = ROOT / "tests/samples/format-1-size"
    assert "Use a limit of 0.5 CPUs" in report("table", sample) and "CPUQuota=50%" in report("html", sample)
    assert re.search(r"^cpus +median +CPUs got +jerry's CPUs\n(.*\n)* 0.5 +0.5\d+ ", cgbench("report --verbose", sample).stdout, re.M), "nothing ran alone"
    assert json.loads(report("json", sample))["modes"][0]["cpus"] == 0.5
    save("r", [line for line in lines(sample) if line["type"] != "trial"])
    assert "names no budget that was tried" in cgbench("report r", status=2).stderr


@pytest.mark.parametrize("form", sorted(set(cgbench("--complete report --format").stdout.split()) - {"commands"}))
def test_a_record_without_cases_opens(form):
    save("r", [{**lines(SAMPLE)[0], "cases": []}])
    assert cgbench(f"report r --format {form}").stderr == ""


@pytest.mark.parametrize("kind", ["race", "size", "study", "sweep", "try"])
def test_a_record_that_lacks_the_key_for_cases_opens(kind):
    header = lines(ROOT / "tests/released/1.3.0" / kind)[0]
    del header["cases"]
    save("r", [header])
    assert cgbench("report r").stderr == ""


@pytest.mark.parametrize("cpu, throttled, wait, cause", [
    (2, 0, 0, "contention"), (1, 10, 1, "throttled"), (1, 0, 1, "waiting"), (1, 0, 0, "blocked"), (1, 0, 0.1, "blocked"), (1, 0, None, "")])
def test_the_cause_of_a_slowdown(cpu, throttled, wait, cause):
    def slow(line):
        if line["type"] == "trial":
            row, beside = line["tenants"][0], len(line["tenants"]) > 1
            row.update(real_s=row["real_s"] * (1 + beside), cpu_s=row["real_s"] * (cpu if beside else 1), periods=10, throttled_periods=throttled,
                       wait_s=None if wait is None else 3 + wait * beside)
        return line
    variant("r", change=slow)
    assert {row["cause"] for row in pick(table(report("csv", "r")), tenant="subject", neighbor="prime")} == {cause}


def test_partial_periods_and_noise_are_not_blamed_on_jerry():
    codes = json.loads(report("json"))["finding_codes"]  # the sample's trials are only three periods long
    assert "cost" not in codes and "loan" in codes


def test_the_ending_of_the_output_file_picks_the_format():
    cgbench("report --output page.html", SAMPLE)
    assert pathlib.Path("page.html").read_text() == report("html")


def test_hostile_names_stay_text():
    save("r", json.loads(json.dumps(lines(SAMPLE)).replace('"workload": "prime', '"workload": ' + json.dumps(HOSTILE)[:-1])))
    assert table(report("csv", "r"))[0]["workload"].startswith("'" + HOSTILE)
    assert json.loads(report("json", "r"))["summary"][0]["workload"].startswith(HOSTILE)
    assert "<script" not in report("html", "r") + report("markdown", "r") and "\\|" in report("markdown", "r")
    assert HOSTILE in "".join(xml.fromstring(report("svg", "r")).itertext())


@pytest.mark.plain_build
@pytest.mark.parametrize("width, scheme", [(390, 0), (1200, 1)])
def test_the_page_fits_its_window_and_loads_nothing(width, scheme):
    page = report("html")
    assert not re.search(r"https?:|src=|<script|@import", page)
    pathlib.Path("page.html").write_text(page)
    pathlib.Path("frame.html").write_text(
        f"<iframe src=page.html width={width} onload=\"d = this.contentDocument; document.title = "
        "[d.documentElement.scrollWidth, d.querySelectorAll('svg').length, getComputedStyle(d.body).backgroundColor].join(' ')\"></iframe>")
    dom = subprocess.run(
        ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--allow-file-access-from-files", f"--user-data-dir={os.getcwd()}/profile",
         f"--blink-settings=preferredColorScheme={scheme}", "--dump-dom", f"file://{os.getcwd()}/frame.html"],
        capture_output=True, text=True, timeout=120).stdout
    used, charts, paper = re.search(r"<title>(\d+) (\d+) rgb\((\d+)", dom).groups()
    assert int(used) <= width and int(charts) >= 6 and (int(paper) > 128) == bool(scheme)


def test_exports_have_the_shapes_and_units_that_their_consumers_document():
    real = float(rows(SAMPLE / "summary.csv")[0]["real_s"])
    hyperfine, bencher, github = (json.loads(report(form)) for form in ("hyperfine", "bencher", "github-benchmark"))
    theirs = json.loads(subprocess.run("hyperfine -r2 --style none --export-json h.json true 2>/dev/null && cat h.json",
                                       shell=True, capture_output=True).stdout)["results"][0]
    assert all(type(hyperfine["results"][0][key]) in (type(value), int) for key, value in theirs.items() if "memory" not in key)
    measure = {"properties": dict.fromkeys(["value", "lower_value", "upper_value"], NUMBER), "required": ["value"], "additionalProperties": False}
    jsonschema.validate(bencher, {"type": "object", "additionalProperties": {"type": "object", "additionalProperties": measure}})
    jsonschema.validate(github, {"type": "array", "items": {"required": ["name", "unit", "value"], "properties": {"value": NUMBER}}})
    values = [hyperfine["results"][0]["median"], next(iter(bencher.values()))["latency"]["value"] / 1e9, github[0]["value"]]
    assert values == pytest.approx([real] * 3)
    suite = xml.fromstring(report("junit"))[0]
    assert int(suite.get("tests")) == len(suite.findall("testcase")) == len(lines(SAMPLE)[0]["cases"])


@pytest.mark.plain_build
def test_the_real_benchstat_sees_a_slowdown():
    for name, factor in (("old", 1), ("new", 1.5)):
        variant(name, factor)
        pathlib.Path(f"{name}.txt").write_text(report("benchstat", name))
    said = subprocess.run(["benchstat", "old.txt", "new.txt"], capture_output=True, text=True, check=True).stdout
    assert "Subject/mode=quota/cpus=1/" in said and "+50.00%" in said


def test_a_fleet_marks_the_odd_one_out():
    for name, factor in (("a", 1), ("b", 1.01), ("c", 1.4)):
        variant(name, factor)
    assert {row["odd_one_out"] for row in table(cgbench("report a b c --format csv").stdout)} == {"c"}
    assert {row["odd_one_out"] for row in table(cgbench("report a b a/ --format csv").stdout)} == {""}


def test_damage_gives_the_line_and_a_newer_format_says_to_upgrade():
    record = lines(SAMPLE)
    save("new", [{**record[0], "format": 2}])
    assert "upgrade" in cgbench("report new", status=2).stderr
    save("bad", record[:3] + [{**record[3], "case": "other"}] + record[4:])
    assert "results.jsonl:4: the case" in cgbench("report bad", status=2).stderr
    save("later", record + [{"type": "from the future"}])
    with open("later/results.jsonl", "a") as file:
        file.write('{"type": "trial", "ca')
    assert report("csv", "later") == report("csv")


@pytest.mark.parametrize("factor, options, verdict, status", [
    (1.01, "", "same", 0), (1.2, "", "regressed", 1), (0.8, "", "improved", 0), (1.2, "--margin 30%", "same", 0),
    (1.05, "", "inconclusive", 3), (1.05, "--fail-on regressed", "inconclusive", 0),
    (1.05, "--fail-on inconclusive", "inconclusive", 1), (0.8, "--better higher", "regressed", 1),
])
def test_the_gate(factor, options, verdict, status):
    variant("old")
    variant("new", factor)
    found = table(cgbench(f"compare old new --format csv {options}", status=status).stdout)
    assert {(row["tenant"], row["verdict"]) for row in found} == {("subject", verdict)}
    assert float(found[0]["ratio"]) == pytest.approx(factor)
    suite = xml.fromstring(cgbench(f"compare old new --format junit {options}", status=status).stdout)[0]
    assert (suite.get("failures") != "0", suite.get("errors") != "0") == (status == 1, status == 3)


def test_a_missing_or_failed_case_fails_the_gate_and_differences_are_told():
    def spoil(line):
        if line["type"] == "start":
            line["host"]["kernel"] = "9.9"
        if line["type"] == "trial":
            line["tenants"][0]["metrics"]["primes"] += 1
            if line["case"].startswith("mode=share") and line["round"] == 1:
                line["tenants"][0]["status"] = "failed"
        return None if line.get("case", "").startswith("mode=cpuset") else line
    variant("old")
    variant("new", change=spoil)
    found = json.loads(cgbench("compare old new --format json", status=1).stdout)
    assert all((row["verdict"] == "same") == row["case"].startswith("mode=quota") for row in found["comparison"])
    assert "9.9" in found["host_differences"][0] and found["warning_codes"][0] == "other-work"


def test_several_results_a_side_are_the_unit_of_repetition():
    for name, factor in (("a", 1), ("b", 1.3), ("c", 1.3), ("d", 1.6)):
        variant(name, factor)
    assert {row["verdict"] for row in table(cgbench("compare --old a --old b --new c --new d --format csv", status=3).stdout)} == {"inconclusive"}


def test_the_checks_fail_on_the_record_of_a_kernel_that_ignores_weights():
    record = lines(ROOT / "tests/samples/format-1-verify")
    for line in record:
        for row in line["tenants"] if line.get("case") == "variant=weights" else []:
            row["cpu_s"] = 1 + line["round"] / 100
    save("r", record)
    failing = [claim["claim"] for claim in json.loads(report("json", "r"))["claims"] if claim["verdict"] == "fails"]
    assert failing == ["weights, 2 to 1", "weights, 3 to 1"]


def test_the_gate_does_not_say_that_it_passes_when_it_decided_nothing():
    variant("old")
    variant("cut", 3, change=lambda line: line if line.get("round", 1) == 1 else None)
    said = cgbench("compare old cut", status=3).stdout
    assert "The gate is undecided" in said and "cut is unfinished" in said and "in the same boot" in said
    assert "unfinished" in warned("report cut") and told("report old cut")[0] == "few-good-trials"
    assert "The gate fails" in cgbench("compare old cut --fail-on inconclusive --output r.xml", status=1).stderr


def test_the_gate_refuses_a_baseline_that_crashed_and_a_result_given_twice():
    variant("good")
    variant("crashed", change=lambda line: {**line, "tenants": [{**row, "status": "failed"} for row in line["tenants"]]} if "round" in line else line)
    assert "nothing to compare with" in cgbench("compare crashed good", status=2).stderr
    assert "given twice" in cgbench("compare --old good --old ./good --new good", status=2).stderr


def test_a_bad_host_among_unlike_ones_is_named():
    for name, factor in (("a", 1), ("b", 1.3), ("c", 1), ("d", 1.2), ("bad", 2)):
        variant(name, factor)
    assert re.findall(r"(\w+) by itself regresses", cgbench("compare --old a --old b --new c --new d --new bad", status=3).stdout) == ["bad"]


def test_a_large_change_seen_in_two_rounds_needs_only_a_few_more():
    def two_noisy_rounds(line):
        if "round" in line:
            line["tenants"][0]["real_s"] *= 1 + line["round"] / 10
        return line if line.get("round", 1) <= 2 else None
    variant("old", change=two_noisy_rounds)
    variant("new", 2, change=two_noisy_rounds)
    assert set(re.findall(r"about (\d+) rounds", cgbench("compare old new", status=3).stdout)) == {"3"}


def test_a_count_that_varies_by_round_is_not_taken_for_the_work():
    for name, base in (("old", 1000), ("new", 1030)):
        variant(name, change=lambda line: line["tenants"][0].update(metrics={"ops": base + 9 * line["round"]}) or line if "round" in line else line)
    assert "work differed" not in cgbench("compare old new").stdout


def test_no_line_is_wider_than_a_narrow_terminal_and_no_column_is_lost():
    shown = on_terminal("report", ROOT / "tests/samples/format-1-size", columns=60)
    assert max(len(line) for line in shown.splitlines() if not line.startswith("  ")) <= 60
    assert len(re.findall(r"^mode ", shown, re.M)) == 2 and "trials" in shown.split("Means")[0]


def test_a_slowdown_that_partial_periods_could_explain_gets_no_cause():
    def near_the_bound(line):
        if "round" in line:
            beside = len(line["tenants"]) > 1
            line["tenants"][0]["real_s"] = 1.5 * (1 + beside * (0.06 + 0.04 * (line["round"] % 2)))
            line["tenants"][0].update(cpu_s=1.6, wait_s=int(beside))
        return line
    variant("r", change=near_the_bound)
    found = pick(table(report("csv", "r")), tenant="subject", neighbor="prime", cpus=1)
    assert {row["mode"]: bool(row["cause"]) for row in found} == {"cpuset": True, "share": True, "quota": False}


def test_a_table_of_marks_without_width_is_printed_in_any_locale():
    save("r", json.loads(json.dumps(lines(SAMPLE)).replace('"kernel": "', '"kernel": "e\\u0301\\ufeff')))
    assert "e\u0301\ufeff" in cgbench("report r r --verbose", env={"LC_ALL": "C"}).stdout
