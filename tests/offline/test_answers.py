"""Every report opens with its answer, and a study's article can be posted as it is."""
import re

import pytest
from support import ROOT, cgbench, on_terminal

RELEASES = ROOT / "tests/released"
FOLDERS = sorted(record.parent for record in RELEASES.glob("*/*/results.jsonl"))
LINES = [f"report {folder}" for folder in FOLDERS] + [f"{command} {RELEASES}/1.0.0/sweep {RELEASES}/1.0.0/sweep-again"
                                                      for command in ("compare", "report", "report --history")]
every_report = pytest.mark.parametrize("line", LINES, ids=lambda line: line.replace(f"{RELEASES}/", ""))


@every_report
def test_a_terminal_gets_three_sentences_one_table_and_three_warnings(line):
    shown = on_terminal(line, status=(0, 1))
    parts = shown.split("\n\n")
    assert 1 <= len(re.findall(r"\.(?:\s|$)", parts[0])) <= 3 and parts[0].endswith(".")
    assert sum(bool(re.search(r"\S  +\S.*\S  +\S", part)) for part in parts) == 1
    assert "".join(part for part in parts if part.startswith("Warnings")).count("\n- ") <= 3
    assert shown.count("\n") <= 50 and max(map(len, shown.splitlines())) <= 80 and "--verbose" in parts[-1]


@every_report
def test_a_page_has_charts_and_labels_for_people(line):
    page = cgbench(f"{line} --format html", status=(0, 1)).stdout
    assert page.index('class="answer"') < page.index("<table") and re.search(r"<svg[^>]*><title>[^<]", page)
    assert not re.search(r"\bmode=\w+/", page)


def test_an_article_ends_with_how_to_repeat_it_and_gives_no_advice():
    article = cgbench(f"report {RELEASES}/1.1.0/study --format markdown").stdout
    headings = re.findall("^## (.*)", article, re.M)
    assert headings[:2] == ["The question", "The set-up"] and headings[-1] == "How to repeat it" and "Conclusions" in headings
    assert "published" in article and not re.search(r"--\w\w|cgbench top", article.split("## Conclusions")[1].split("## How")[0])
