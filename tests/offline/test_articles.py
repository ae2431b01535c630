"""A study's article, from the record of a real run on two CPUs."""
import re

from support import ROOT, cgbench, lines, save

ZORRO = ROOT / "tests/released/1.3.0/zorro"


def article(folder=ZORRO):
    return cgbench("report --format markdown", folder).stdout


def test_it_opens_with_the_authors_main_finding_and_keeps_ours_apart():
    opening, authors, ours = re.split(r"^## (?:The author's claims|Our own questions)$", article().split("## The question")[0], flags=re.M)
    assert "main finding could not be tested" in opening.split("\n\n")[1] and "12 CPUs" in opening
    assert "slow each other" in ours and "slow each other" not in opening + authors


def test_its_tables_show_what_ran_in_seconds():
    shown, experiment = article().split("## How to repeat it")
    assert not re.search(r"\| skipped|\dm\d|\d/\d+\(|In published|up to \d+ rounds", shown) and shown.count("a whole number of CPUs") == 1
    assert re.sub(r"^    ", "", experiment, flags=re.M).endswith(lines(ZORRO)[0]["experiment"])


def test_a_page_tells_of_a_limit_once():
    header, begun, *trials = lines(ZORRO)
    save("r", [header, begun, *(trial | {"foreign_cpus": 1} for trial in trials)])
    page = cgbench("report r --format html").stdout
    assert "In published" not in page and len(re.findall(r"<li>[^<]*other (?:processes|load)[^<]* of \d+ trials", page, re.I)) == 1


def test_a_bound_is_not_rounded():
    header, *rest = lines(ZORRO)
    header["writeup"]["claims"][0] |= {"least": 1.025, "most": None}
    save("r", [header, *rest])
    assert "&gt;= 1.025" in article("r")
