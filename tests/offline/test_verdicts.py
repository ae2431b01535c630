"""No verdict beyond the evidence, on records made from a real one."""
import copy
import json

import pytest
from support import ROOT, SAMPLE, cgbench, lines, pick, save, table

TIMED_OUT = {"status": "timeout", "note": "timed out after 3s"}


def make(folder, subject=lambda mode, beside, n: {}, rounds=6, header=lambda line: None, **trial):
    """The sample's cases at 1 CPU. `subject` gives what differs from a steady 2 s."""
    first, start, *trials = lines(SAMPLE)
    first["cases"] = [case for case in first["cases"] if case["parameters"]["cpus"] == "1"]
    header(first)
    record = [first, {**start, "runs": rounds}]
    for n in range(1, rounds + 1):
        for case in first["cases"]:
            line = copy.deepcopy(next(line for line in trials if line["case"] == case["name"]))
            row = line["tenants"][0]
            row.update({"real_s": 2 + n / 1000, "cpu_s": 2, "cpus_used": 1, **subject(case["parameters"]["mode"], len(line["tenants"]) > 1, n)})
            if row["status"] != "ok":
                del row["real_s"], row["metrics"]
            record.append({**line, "round": n, "foreign_cpus": 0, "steal_cpus": 0, **trial})
    save(folder, record)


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
    assert "cpuset (pinning) did best" in text and "at least 1.4" in text and "timed out timed out" in text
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
    assert "cpuset (pinning) did best" in text and "For errors, lower is better" in text and "reported errors, up to 206" in text
    assert "errors up to 203" in text and "as slow" not in text and "the cause" not in text


@pytest.mark.parametrize("name, options, winner", [
    ("readThroughput", "", "quota"), ("failed_ops", "", "cpuset"), ("hits", "", "cpuset"), ("hits", "--better higher", "quota")])
def test_the_direction_decides_and_is_printed(name, options, winner):
    make("r", lambda mode, beside, n: {"metrics": {name: {"cpuset": 100, "share": 200, "quota": 400}[mode] + n}})
    found = json.loads(said(f"report r --metric {name} {options} --format json"))
    better = "higher" if winner == "quota" else "lower"
    assert f": {winner} (" in found["findings"][0] and found["metrics"][0]["better"] == better
    assert f"For {name}, {better} is better" in said(f"compare r r --metric {name} {options}")


def test_a_ratio_that_the_medians_do_not_show_says_so():
    make("r", lambda mode, beside, n: {"real_s": 2 * (1.1 if n > 8 else 4) ** beside + n / 1000}, rounds=20)
    assert "or by the medians 1.10," in said("report r")
    make("r", lambda mode, beside, n: {"real_s": 2 * (0.99 if n > 8 else 4) ** (mode != "cpuset") + n / 10000}, rounds=20)
    assert "did best" not in said("report r")


def test_a_small_slowdown_is_not_called_no_cost():
    make("r", lambda mode, beside, n: {"real_s": 1 + beside * (0.03 + n / 100), "cpu_s": 1}, header=lambda line: line.update(version="1.1.0"))
    assert "quota, jerry had no measurable cost" not in said("report r --verbose")
    assert "Under quota, jerry made the subject up to 1.06" in said("report r --verbose")


def test_a_quotas_head_start_neither_wins_nor_counts_against_jerry():
    make("r", lambda mode, beside, n: {"real_s": (1.9 if beside else 1.6) + n / 100} if mode == "quota" else {},
         header=lambda line: line.update(version="1.1.0"))
    found = json.loads(said("report r --format json"))
    assert [(row["cpus"], row["verdict"], row["best"]) for row in found["rankings"]] == [(1, "tie", ["cpuset", "share", "quota"])]
    assert "Under quota, jerry had no measurable cost" in found["findings"][-1] and pick(found["summary"], mode="quota")[0]["real_s"] == 1.635


@pytest.mark.parametrize("middle, verdict", [(1, "tie"), (2 / 2.2, "winner")])
def test_a_slow_start_and_end_do_not_lose_a_ranking_but_a_slow_middle_does(middle, verdict):
    make("r", lambda mode, beside, n: {"real_s": 2.2, "cpus_used": 2 / 2.2, "middle_cpus": middle + n / 1000} if beside and mode != "cpuset" else {},
         header=lambda line: line.update(version="1.1.0"))
    found = json.loads(said("report r --format json"))
    assert [row["verdict"] for row in found["rankings"]] == [verdict]
    assert {row["real_s"] for row in pick(found["summary"], tenant="subject", neighbor="prime") if row["mode"] != "cpuset"} == {2.2}
    assert ("off the pace of long ones" in said("report r")) == (verdict == "tie")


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
    assert verdicts("a new", status=1) == {"regressed"} and verdicts("a b c d new") == {"inconclusive"}


@pytest.mark.parametrize("level, kind, words", [
    (lambda night: 1.1 ** (night >= 12), "step", "A step on 2026-01-13 (18), in 6 cases"),
    (lambda night: 1 + 0.28 * night / 29, "drift", "A drift from 2026-01-01"),
    (lambda night: 1, None, "No step or drift")])
def test_history_names_steps_and_drifts(level, kind, words):
    for night in range(30):
        make(str(30 - night), lambda mode, beside, n: {"real_s": 2 * level(night) * (1 + night * 7 % 5 / 200)}, rounds=1)
        header, begun, *trials = lines(str(30 - night))
        begun.update(date=f"2026-01-{night + 1:02}T03:00:00Z", host={**begun["host"], "kernel": f"6.{night // 12}"})
        save(str(30 - night), [header, begun, *trials])
    folders = " ".join(map(str, range(1, 31)))
    found = json.loads(said(f"report --history --format json {folders}"))
    assert [(change["kind"], change["folder"]) for change in found["changes"]] == [(kind, "18" if kind == "step" else None)] * (6 if kind else 0)
    assert words in found["findings"][0] and ("kernel went from 6.0 to 6." in found["findings"][0]) == bool(kind)
    assert "<svg" in said(f"report --history --format html {folders}")


def test_the_odd_host_is_found_among_zeros():
    for name, errors in (("a", 0), ("b", 0), ("c", 100)):
        make(name, lambda *_: {"metrics": {"errors": errors}})
    assert {row["odd_one_out"] for row in table(cgbench("report a b c --metric errors --format csv").stdout)} == {"c"}


def test_equal_counts_in_a_few_rounds_settle_nothing():
    for rounds, verdict in ((2, "inconclusive"), (20, "regressed")):
        for name, count in (("old", 3), ("new", 4)):
            make(name, lambda *_: {"metrics": {"stalls": count}}, rounds)
        assert verdicts("old new --metric stalls", status=int(rounds > 2)) == {verdict}
    make("none", lambda *_: {"metrics": {"stalls": 0}}, 20)
    assert verdicts("none none --metric stalls") == {"same"}


def test_compare_tells_of_rounds_that_do_not_count():
    make("good")
    make("invalid", lambda mode, beside, n: {"status": "invalid", "note": "jerry died"} if n > 2 else {})
    make("slow", lambda mode, beside, n: TIMED_OUT if n > 2 else {})
    assert "invalid: cpuset, alone" in said("compare good invalid") and "4 of 6 trials do not count" in said("compare good invalid")
    assert "timed out after 3s" in said("compare slow good") and not verdicts("slow good") & {"same", "regressed"}


@pytest.mark.parametrize("change, words", [({"setup": "shares=2"}, "jerry's"), ({"runs": "spin"}, "jerry's"), ({"revision": 1}, "another revision")])
def test_compare_tells_of_another_neighbor(change, words):
    make("old")
    make("new", header=lambda line: [case["tenants"][1].update(change) for case in line["cases"] if len(case["tenants"]) > 1])
    assert words in said("compare old new")


def test_compare_keeps_the_warnings_of_load_and_gives_no_needless_advice():
    make("old", rounds=1, foreign_cpus=0.5)
    make("new", rounds=1, steal_cpus=0.5)
    text = said("compare old new --fail-on inconclusive", status=1)
    assert "old: other processes" in text and "new: the hypervisor" in text and "--fail-on" not in text


def test_one_bad_host_fails_the_gate():
    for name, seconds in (("a", 2), ("b", 2.02), ("c", 2.01), ("d", 2), ("e", 2.02), ("bad", 4)):
        make(name, lambda mode, beside, n: {"real_s": seconds + n / 1000})
    assert verdicts("--old a --old b --old c --new d --new e --new bad", status=1) == {"regressed"}
    assert "regressed" not in verdicts("--old a --old b --old c --new d --new e")


@pytest.mark.parametrize("note, words", [
    ('ignored "7,5" in $CGBENCH_METRICS, which takes up to 256 lines of name=number', '"7,5"'),
    ("restarted 3 times", "up to 3 times"), ("left 2 processes running, which cgbench killed", "up to 2 processes")])
def test_what_a_first_release_noted_is_told_once(note, words):
    make("r", lambda *_: {"note": note})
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
