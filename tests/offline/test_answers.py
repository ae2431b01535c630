"""Every report opens with its answer, and a study's article can be posted as it is."""
import re

import pytest
from support import ROOT, cgbench, lines, on_terminal, save

RELEASES = ROOT / "tests/released"
FOLDERS = sorted(record.parent for record in RELEASES.glob("*/*/results.jsonl"))
LINES = [f"report {folder}" for folder in FOLDERS] + [f"{command} {RELEASES}/1.0.0/sweep {RELEASES}/1.0.0/sweep-again"
                                                      for command in ("compare", "report", "report --history")]
every_report = pytest.mark.parametrize("line", LINES, ids=lambda line: line.replace(f"{RELEASES}/", ""))


@every_report
def test_a_terminal_gets_three_sentences_one_table_and_three_warnings(line):
    shown = on_terminal(line, status=3 * line.startswith("compare"))
    parts = shown.split("\n\n")
    assert 1 <= len(re.findall(r"\.(?:\s|$)", parts[0])) <= 3 and parts[0].endswith(".")
    assert len(re.findall(r"\d\s\([\d.]+\sto\s", parts[0])) <= 1, "an answer has one interval at most"
    assert not re.search(r"\b(arena|head\sstart|gap)\b", shown)
    headers = [found[0] for part in parts if (found := re.search(r"^.*\S  +\S.*\S  +\S", part, re.M))]
    assert len({header.split()[0] for header in headers}) == 1, "a table that is too wide goes on below, with the same first column"
    assert "".join(part for part in parts if part.startswith("Warnings")).count("\n- ") <= 3
    assert shown.count("\n") <= 50 and max(map(len, shown.splitlines())) <= 80 and "--verbose" in parts[-1]


@every_report
def test_a_page_has_charts_and_labels_for_people(line):
    page = cgbench(f"{line} --format html", status=3 * line.startswith("compare")).stdout
    assert page.index('class="answer"') < page.index("<table") and re.search(r"<svg[^>]*><title>[^<]", page)
    assert not re.search(r"\bmode=\w+/", page)


def test_a_page_has_no_chart_of_the_winner_when_alone():
    titles = re.findall(r"<svg[^>]*><title>([^<]*)", cgbench(f"report {RELEASES}/1.1.0/brief --format html").stdout)
    assert len([title for title in titles if re.search("did best|ahead|tie|recommendation", title)]) == 1


def test_an_article_opens_with_what_was_found():
    opening = cgbench(f"report {RELEASES}/1.1.0/study --format markdown").stdout.split("\n\n")[1:4]
    assert opening[0] == "Of the author's 6 claims, 5 are confirmed and 1 refuted on this host."
    assert opening[2].startswith("Confirmed on this host: Burst gains") and "burstable-1: measured 1.25, published 1.3)" in opening[2]
    assert opening[1].startswith("Not so on this host: ") and "burstable-2" in opening[1]


def test_an_article_tells_of_requests_that_timed_out():
    record = lines(RELEASES / "1.1.0/study")
    record[-1]["tenants"][-1]["metrics"]["timeouts"] = 3
    save("r", record)
    assert "latencies are lower bounds" in cgbench("report r --format markdown").stdout


def test_an_article_ends_with_how_to_repeat_it_and_gives_no_advice():
    article = cgbench(f"report {RELEASES}/1.1.0/study --format markdown").stdout
    headings = re.findall("^## (.*)", article, re.M)
    assert headings[:2] == ["The author's claims", "The question"] and headings[-1] == "How to repeat it"
    assert "published" in article and not re.search(r"--\w\w|cgbench top", article.split("## The question")[0])
