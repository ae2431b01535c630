"""No verdict beyond the evidence, on records made from a real one of each release and of today's code."""
import json
import re

import pytest
from records import TIMED_OUT, make, nights, release  # noqa: F401
from support import ROOT, SAMPLE, cgbench, lines, pick, save, table, told, warned

pytestmark = pytest.mark.usefixtures("release")


def said(line, **how):
    return " ".join(cgbench(line, **how).stdout.split())


def verdicts(line, **how):
    return {row["verdict"] for row in table(cgbench(f"compare {line} --format csv", **how).stdout)}


@pytest.mark.parametrize("fault", [TIMED_OUT, {"status": "failed"}])
def test_a_mode_does_not_win_on_its_survivors(fault):
    make("r", lambda mode, beside, n: {} if mode != "share" or not beside else fault if n > 2 else {"real_s": 1 + n / 1000})
    assert "did best" not in said("report r") and "did better" not in said("report r")


def test_a_timeout_is_a_large_value():
    make("r", lambda mode, beside, n: TIMED_OUT if beside and mode != "cpuset" and n > 2 else {"real_s": 2.9} if beside and mode != "cpuset" else {})
    text = said("report r")
    assert text.startswith("Pin ") and "at least 1.4" in text and len(re.findall(r" timed out [\d. ]*at least 1.4", text)) == 2
    row = pick(table(cgbench("report r --format csv").stdout), mode="share", neighbor="prime", tenant="subject")[0]
    assert (row["real_s"], row["real_s_min"], row["real_s_max"], row["slowdown"], row["slowdown_high"]) == ("", "2.9", "", "", "")
    assert "mode=share/cpus=1/workload=prime" not in "".join(name for name in json.loads(said("report r --format bencher")) if "none" not in name)


def test_a_few_timeouts_move_the_median():
    make("r", lambda mode, beside, n: TIMED_OUT if n > 4 else {"real_s": n / 2})
    assert {row["real_s"] for row in pick(table(cgbench("report r --format csv").stdout), tenant="subject")} == {"1.75"}


def test_a_claim_does_not_hold_on_survivors():
    claims = [{"name": name, "measure": "real_s[subject mode=share neighbor=none]", "expected": "", **bound}
              for name, bound in (("fast", {"most": 2.9}), ("slow", {"least": 1}))]
    make("r", lambda mode, beside, n: TIMED_OUT if n == 1 else {}, header=lambda line: line["writeup"].update(claims=claims))
    assert [claim["verdict"] for claim in json.loads(said("report r --format json"))["claims"]] == ["inconclusive", "holds"]


def test_zero_can_win_and_errors_are_not_slow():
    make("r", lambda mode, beside, n: {"metrics": {"errors": 1 if mode == "quota" and not beside else 0 if mode == "cpuset" else 200 + n}})
    text = said("report r --metric errors")
    assert text.startswith("Pin ") and "reported errors, up to 206" in text
    assert "had errors 204 (201 to 206) higher" in text and "as slow" not in text and "The cause" not in text


@pytest.mark.parametrize("name, options, winner", [
    ("readThroughput", "", "quota"), ("failed_ops", "", "cpuset"), ("hits", "--better lower", "cpuset"), ("hits", "--better higher", "quota")])
def test_the_direction_decides_and_is_printed(name, options, winner):
    make("r", lambda mode, beside, n: {"metrics": {name: {"cpuset": 100, "share": 200, "quota": 400}[mode] + n}})
    found = json.loads(said(f"report r --metric {name} {options} --format json"))
    better = "higher" if winner == "quota" else "lower"
    assert found["recommendations"][0]["mode"] == winner and found["metrics"][0]["better"] == better
    assert f"For {name}, {better} is better" in said(f"compare r r --metric {name} {options}")


def test_a_verdict_stands_only_if_the_later_rounds_agree():
    make("r", lambda mode, beside, n: {"real_s": 2 * (1.1 if n > 8 else 4) ** beside + n / 1000}, rounds=20)
    assert "changed" not in warned("report r"), "every verdict stands"
    make("r", lambda mode, beside, n: {"real_s": 2 * (0.99 if n > 8 else 4) ** (mode != "cpuset") + n / 10000}, rounds=20)
    assert "did best" not in said("report r --verbose") and "changed" in warned("report r")


@pytest.mark.parametrize("later, effect", [(30, "worse"), (10, "same")])
def test_a_gate_that_was_settled_early_is_judged_on_every_round(later, effect):
    make("old", lambda mode, beside, n: {"real_s": 10 + n % 3 / 10}, rounds=40)
    make("new", lambda mode, beside, n: {"real_s": (10 if n <= 8 else later) + n % 3 / 10}, rounds=40, start={"decide_s": 5, "against": True})
    found = json.loads(said("compare old new --format json", status=int(later > 10)))
    assert {(row["verdict"], row["rounds"]) for row in found["contrasts"]} == {(effect, 40)}
    assert found["confidence"] == found["contrasts"][0]["confidence"] == pytest.approx(1 - 0.05 / 6)


@pytest.mark.parametrize("real_s", [10, 13.5])
def test_a_run_within_one_streak_of_the_host_is_neither_better_nor_worse(real_s):
    make("old", lambda mode, beside, n: {"real_s": (13.5 if n // 40 % 2 else 10) + n % 3 / 100}, rounds=240)
    make("new", lambda mode, beside, n: {"real_s": real_s + n % 3 / 100}, rounds=12)
    assert verdicts("old new", status=3) == {"inconclusive"}
    assert "the baseline rose and fell in streaks of about" in said("compare old new", status=3)
    cgbench("compare old new --bisect", status=125)


@pytest.mark.parametrize("first, then, best", [(2, 0.5, ["share"]), (1, 2, ["cpuset", "quota"])])
def test_a_ranking_or_a_tie_does_not_freeze_after_a_resume(first, then, best):
    make("r", lambda mode, beside, n: {"real_s": 3 * (1 if mode != "share" else first if n <= 8 else then) + n / 1000}, rounds=60,
         start={"decide_s": 5}, resumed_at=9)
    assert [row["best"] for row in json.loads(said("report r --format json"))["rankings"]] == [best]


@pytest.mark.parametrize("flaw, reason", [
    ({"errors": 5000}, "reported errors"), ({"unfinished": 900}, "pile up"), ({"backlog_ms": 300}, "pile up")])
def test_requests_that_fail_or_pile_up_win_nothing(flaw, reason):
    def serve(spoiled):
        return lambda mode, beside, n: {"metrics": {"requests": 5000, "errors": 0, "p99_ms": 20 + n / 100,
                                                    **({**flaw, "p99_ms": 1 + n / 100} if mode in spoiled else {})}}
    claim = {"name": "fast", "measure": "p99_ms[subject mode=share neighbor=none] / p99_ms[subject mode=quota neighbor=none]", "expected": "", "most": 0.5}
    make("old", serve([]))
    make("new", serve(["share"]), header=lambda line: line["writeup"].update(claims=[claim]))
    found = json.loads(said("report new --format json"))
    assert [found["rankings"][0]["verdict"], found["claims"][0]["verdict"]] == ["undecided", "inconclusive"] and reason in found["claims"][0]["note"]
    assert any("ranking" in text and reason in text for text in found["findings"])
    gate = json.loads(said("compare old new --format json", status=1 if "errors" in flaw else 3))
    assert {row["verdict"] for row in gate["comparison"] if "share" in row["case"]} == {"regressed" if "errors" in flaw else "inconclusive"}


def test_errors_in_one_round_fail_a_gate_that_had_none():
    make("old", lambda *_: {"metrics": {"errors": 0}})
    make("new", lambda mode, beside, n: {"metrics": {"errors": 5000 * (n == 3)}})
    assert "1 of 6 trials reported errors, and none did before" in said("compare old new", status=1)


def test_a_mode_without_a_valid_trial_keeps_the_ranking_open():
    make("r", lambda mode, beside, n: {"status": "invalid"} if mode == "quota" else {"real_s": 2 + (mode == "share") + n / 1000})
    assert [(row["verdict"], row["best"]) for row in json.loads(said("report r --format json"))["rankings"]] == [("undecided", ["cpuset", "quota"])]


def test_what_is_undecided_bounds_the_loss():
    make("r", lambda mode, beside, n: {"real_s": 2 + (n + len(mode)) % 3 / 10})
    found = json.loads(said("report r --format json"))
    worst = max(row["high"] for row in found["contrasts"] if "none" not in row["base"] and row["metric"] == "real_s")
    assert f"any choice loses at most {int(100 * (worst - 1)) + 1}%" in found["findings"][found["finding_codes"].index("risk")]


def test_a_run_that_was_stopped_does_not_blame_noise():
    for limit, words in ((3600, "ended before its time was up"), (1, "at this noise")):
        make("r", lambda mode, beside, n: {"real_s": 2 + (n + len(mode)) % 3 / 10, "cpus_used": 1 - (n + len(mode)) % 3 / 20}, rounds=9,
             start={"decide_s": limit}, elapsed_s=2)
        assert words in said("report r --verbose") and ("noise" in said("report r --verbose")) == (limit == 1)


@pytest.mark.parametrize("rounds, was_stopped", [(4999, True), (5000, False)])
def test_a_run_that_had_all_its_rounds_was_not_stopped(rounds, was_stopped):
    make("r", lambda mode, beside, n: {"real_s": 2 * 9 ** ((n + len(mode)) % 3)} if beside else None, rounds=rounds, start={"decide_s": 3600}, elapsed_s=0.01)
    assert ("stopped" in told("report r")) == was_stopped


def test_an_interval_that_says_nothing_is_not_printed():
    claim = {"name": "even", "measure": "real_s[subject mode=share neighbor=none]", "expected": "", "most": 3}
    make("r", lambda mode, beside, n: {"real_s": 6 ** (n - 1)}, rounds=2, header=lambda line: line["writeup"].update(claims=[claim]))
    assert "2.45 (too few rounds)" in said("report r") and "e-0" not in said("report r --verbose")


def test_an_article_gives_a_measure_one_value():
    measure = "real_s[subject mode=share neighbor=none] / real_s[subject mode=quota neighbor=none]"
    writeup = {"claims": [{"name": "slower", "measure": measure, "expected": "", "least": 1}],
               "figures": [{"title": "ratio", "row_title": "", "unit": "", "rows": ["one"],
                            "columns": [{"title": "here", "measures": [measure], "published": [None]}]}]}
    make("r", lambda mode, beside, n: {"real_s": 2 * (1 if mode != "share" else 1.87 if n > 2 else 1.48)}, header=lambda line: line["writeup"].update(writeup))
    article = said("report r --format markdown")
    assert "| one | 1.73 |" in article and "measured 1.73" in article and "1.87" not in article


def test_a_small_slowdown_is_not_called_no_cost():
    make("r", lambda mode, beside, n: {"real_s": 1 + beside * (0.03 + n / 100), "cpu_s": 1})
    assert "costs at most" not in said("report r --verbose")
    assert "Under a limit at 1 CPU, beside a busy neighbor it took 1.06" in said("report r --verbose")


def test_a_quotas_head_start_neither_wins_nor_counts_against_jerry():
    make("r", lambda mode, beside, n: {"real_s": (1.9 if beside else 1.6) + n / 100} if mode == "quota" else {})
    found = json.loads(said("report r --format json"))
    assert [(row["cpus"], row["verdict"], row["best"]) for row in found["rankings"]] == [(1, "tie", ["cpuset", "share", "quota"])]
    assert "cost-partial" in found["finding_codes"] and pick(found["summary"], mode="quota")[0]["real_s"] == 1.635
    assert {row["basis"] for row in found["contrasts"] if "none" not in row["base"] and row["metric"] == "real_s"} == {"steady"}
    assert "quota (limit) 1.64 1.94 2 " in said("report r")


def test_a_command_is_judged_as_measured_and_told_what_a_longer_job_would_lose():
    def as_command(header):
        for case in header["cases"]:
            case["tenants"][0].update(runs="xz big.tar", **{key: False for key in case["tenants"][0] if key == "is_built_in"})
    make("r", lambda mode, beside, n: {"real_s": 1.6 + n / 1000} if mode == "quota" else {}, header=as_command)
    found = json.loads(said("report r --format json"))
    assert found["rankings"][0]["best"] == ["quota"] and {row["basis"] for row in found["contrasts"]} == {"measured"}
    assert "starts full" in found["findings"][1] and "short-job" in found["finding_codes"]
    assert found["warning_codes"][0] == "head-start" and "25%" in found["warnings"][0]


@pytest.mark.parametrize("middle, verdict", [(1, "tie"), (2 / 2.2, "winner")])
def test_a_slow_start_and_end_do_not_lose_a_ranking_but_a_slow_middle_does(middle, verdict):
    make("r", lambda mode, beside, n: {"real_s": 2.2, "cpus_used": 2 / 2.2, "middle_cpus": middle + n / 1000} if beside and mode != "cpuset" else {})
    found = json.loads(said("report r --format json"))
    assert [row["verdict"] for row in found["rankings"]] == [verdict]
    assert {row["real_s"] for row in pick(found["summary"], tenant="subject", neighbor="prime") if row["mode"] != "cpuset"} == {2.2}
    assert ("short-trials" in warned("report r")) == (verdict == "tie")


def test_a_claim_does_not_fail_under_foreign_load():
    claim = {"name": "fast", "measure": "real_s[subject mode=share neighbor=none]", "expected": "", "most": 1}
    for load, verdict in ((0, "fails"), (0.5, "inconclusive")):
        make("r", header=lambda line: line["writeup"].update(claims=[claim]), foreign_cpus=load)
        assert json.loads(said("report r --format json"))["claims"][0]["verdict"] == verdict


def test_a_regression_that_is_ruled_out_is_settled_and_noise_is_told_from_a_regression():
    make("old", lambda mode, beside, n: {"real_s": 2 + n / 100})
    for factor, noise, outcome, status in ((0.95, 100, "ruled out", 0), (0.95, 5, "too noisy", 1), (1.5, 100, "regressed", 1)):
        make("new", lambda mode, beside, n: {"real_s": factor * (2 + n / noise)})
        assert json.loads(said("compare old new --fail-on inconclusive --format json", status=status))["regression"] == outcome
        assert said("compare old new --fail-on inconclusive --format junit", status=status).count(f'status="{outcome}"') == 6


def test_a_gate_on_slowdown_is_not_moved_by_the_speed_of_the_host():
    for name, speed, cost in (("old", 2, 2), ("slower", 3, 2), ("worse", 2, 3)):
        make(name, lambda mode, beside, n: {"real_s": speed * cost ** beside + n / 1000})
    assert verdicts("old slower --metric slowdown") == {"same"} and verdicts("old worse --metric slowdown", status=1) == {"regressed"}


def test_several_baselines_judge_by_their_spread():
    for name, seconds in (("a", 2), ("b", 2.4), ("c", 2.2), ("d", 1.9), ("new", 2.5)):
        make(name, lambda mode, beside, n: {"real_s": seconds + n / 1000})
    assert verdicts("a new", status=1) == {"regressed"} and verdicts("a b c d new", status=3) == {"inconclusive"}


@pytest.mark.parametrize("night, changes, words", [
    (lambda n: 1.1 ** (n >= 12), [("step", 12, 1.1)], "A step on 2026-01-13 (18): real_s went to 1.10"),
    (lambda n: 1 + 0.28 * n / 29, [("drift", None, 1.28)], "A drift from 2026-01-01"),
    (lambda n: 2 ** (n // 10), [("step", 10, 2), ("step", 20, 2)], "A step on 2026-01-21"),
    (lambda n: 1.5 ** (n // 10 == 1), [("step", 10, 1.5), ("step", 20, 1 / 1.5)], "A step on 2026-01-21"),
    (lambda n: 3 ** (n == 29), [("spike", 29, 3)], "A spike on 2026-01-30"),
    (lambda n: 3 ** (n == 15), [("spike", 15, 3)], "A spike on 2026-01-16"),
    (lambda n: TIMED_OUT if n >= 27 else 1, [("failing", 27, None)], "failing from 2026-01-28 (3), for 3 nights"),
    (lambda n: {"status": "invalid"} if n == 29 else 1, [("failing", 29, None)], "were invalid"),
    (lambda n: {"metrics": {"errors": 7}} if n >= 20 else 1, [("failing", 20, None)], "reported errors"),
    (lambda n: 1, [], "No step or drift")])
def test_history_names_what_changed(night, changes, words):
    folders = nights(30, night)
    found = json.loads(said(f"report --history --format json {folders}"))
    assert [(change["kind"], change["folder"], change["ratio"]) for change in found["changes"]] == 6 * [
        (kind, at and str(30 - at), ratio and pytest.approx(ratio, rel=0.03)) for kind, at, ratio in changes]
    assert [row["ratio"] for row in found["contrasts"]] == [change["ratio"] for change in found["changes"] if change["ratio"]]
    assert words in found["findings"][0] and "<svg" in said(f"report --history --format html {folders}")


def test_history_names_the_facts_that_changed_with_a_step():
    assert "kernel went from 6.0 to 6.1" in said(f"report --history {nights(20, lambda n: 1.1 ** (n >= 12))}")


def test_the_odd_host_is_found_among_zeros():
    for name, errors in (("a", 0), ("b", 0), ("c", 100)):
        make(name, lambda *_: {"metrics": {"errors": errors}})
    assert {row["odd_one_out"] for row in table(cgbench("report a b c --metric errors --format csv").stdout)} == {"c"}


def test_equal_counts_in_a_few_rounds_settle_nothing():
    for rounds, verdict in ((2, "inconclusive"), (20, "regressed")):
        for name, count in (("old", 3), ("new", 4)):
            make(name, lambda *_: {"metrics": {"stalls": count}}, rounds)
        assert verdicts("old new --metric stalls", status=1 if rounds > 2 else 3) == {verdict}
    make("none", lambda *_: {"metrics": {"stalls": 0}}, 20)
    assert verdicts("none none --metric stalls") == {"same"}


def test_compare_tells_of_rounds_that_do_not_count():
    make("good")
    make("invalid", lambda mode, beside, n: {"status": "invalid", "note": "jerry died"} if n > 2 else {})
    make("slow", lambda mode, beside, n: TIMED_OUT if n > 2 else {})
    assert "invalid: cpuset, alone" in said("compare good invalid") and "4 of 6 trials do not count" in said("compare good invalid")
    assert "timed out after 3s" in said("compare slow good", status=3) and verdicts("slow good", status=3) == {"inconclusive"}


@pytest.mark.parametrize("change, words", [({"setup": "shares=2"}, "jerry's"), ({"runs": "spin"}, "jerry's"), ({"revision": 1}, "another revision")])
def test_compare_tells_of_another_neighbor(change, words):
    make("old")
    make("new", header=lambda line: [case["tenants"][1].update(change) for case in line["cases"] if len(case["tenants"]) > 1])
    assert words in said("compare old new")


def test_a_cost_within_the_margin_is_bounded_by_its_later_rounds():
    make("r", lambda mode, beside, n: {"real_s": 2 * (1.04 if beside and n > 20 else 1) + n % 3 / 1000}, rounds=30)
    assert re.search(r"a busy neighbor costs at most [45]%", said("report r --verbose"))


def test_a_fleet_counts_and_exports_its_warnings():
    for name in "abcd":
        make(name, steal_cpus=0.5)
    warnings = json.loads(said("report a b c d --format json"))["warnings"]
    assert any(warning.startswith("d: other load") for warning in warnings) and f"{len(warnings) - 3} more warning" in said("report a b c d")


def test_compare_keeps_the_warnings_of_load_and_gives_no_needless_advice():
    make("old", rounds=1, foreign_cpus=0.5)
    make("new", rounds=1, steal_cpus=0.5)
    text = said("compare old new --fail-on inconclusive", status=1)
    assert "old: other load" in text and "most was the hypervisor's" in text and "--fail-on" not in text


def test_one_bad_host_fails_the_gate():
    for name, seconds in (("a", 2), ("b", 2.02), ("c", 2.01), ("d", 2), ("e", 2.02), ("bad", 4)):
        make(name, lambda mode, beside, n: {"real_s": seconds + n / 1000})
    assert verdicts("--old a --old b --old c --new d --new e --new bad", status=1) == {"regressed"}
    assert "regressed" not in verdicts("--old a --old b --old c --new d --new e", status=3)


@pytest.mark.parametrize("note, words", [
    ('ignored "7,5" in $CGBENCH_METRICS, which takes up to 256 lines of name=number', '"7,5"'),
    ("restarted 3 times", "up to 3 times"), ("left 2 processes running, which cgbench killed", "up to 2 processes")])
def test_what_a_first_release_noted_is_told_once(note, words):
    make("r", lambda *_: {"note": note}, header=lambda line: line.update(version="1.0.0"))
    assert said("report r").count(words) == 1 and said("report r --format html").count(words.replace('"', "&quot;")) == 1


def test_output_never_takes_the_place_of_a_record():
    record = lines(ROOT / "tests/samples/format-1")
    save("r", record)
    assert "would be lost" in cgbench("report r --output r/results.jsonl", status=2).stderr
    assert lines("r") == record


def test_an_output_that_does_not_fit_leaves_the_old_one(tmp_path):
    (tmp_path / "page.html").write_text("old")
    cgbench("report --output page.html", SAMPLE, prefix=["prlimit", "--fsize=1000"], status=3)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("page.html", "old")]


@pytest.mark.parametrize("change", [
    lambda line: pick(line["tenants"], tenant="load")[0]["metrics"].update(unfinished=1) if line.get("round", 0) > 2 else None,
    lambda line: line["modes"][0].update(low=-1.35, high=51) if "modes" in line else None])
def test_a_stored_size_stands_only_if_its_record_bears_it_out(change):
    record = lines(ROOT / "tests/released/1.1.0/server")
    for line in record:
        change(line)
    save("r", record)
    found = json.loads(said("report r --format json"))
    assert (found["winner"], found["settings"], found["modes"][0]["verdict"]) == (None, {}, "inconclusive")
