"""The tables that a run leaves to be pasted."""
import pathlib
import statistics

import pytest
from support import TWO, cgbench, needs_cgroups, read, rows

pytestmark = needs_cgroups
STUDY = """
runs: 3
labels: {variant=a: the first}
parameters: {mode: [quota], cpus: [0.5], neighbor: [none], size: [1, 2]}
cases: [{name: a, tenants: {subject: {quota: "{cpus}", workload: "spin --threads 1 --cpu-time {size}0ms"}}}]
figures: [{title: "Time | by size", rows: {size: [1, 2]}, chart: bars, columns: [{title: real, measure: "real_s[size={size}]", published: [1.234, 2]}]}]
"""


def test_a_sweep_has_real_user_and_sys_by_budget_and_mode():
    cgbench(f"sweep --out out --within {TWO} --cpus 1,2 --runs 2 --name job -- true")
    assert [(row["neighbor"], row["cpus"]) for row in rows("out/real.csv")] == [("none", "1"), ("none", "2"), ("spin", "1")]
    for time in ("real", "user", "sys"):
        alone, beside = (rows(f"out/tables/{time}-time-median-seconds-job-{where}.csv") for where in ("alone", "beside-spin"))
        assert ([row["CPUs"] for row in alone], len(beside), len(beside[0])) == (["1", "2"], 1, 4)
    tables = list(pathlib.Path("out/tables").glob("*.md"))
    assert all(file.read_text() in read("out/article.md") and file.with_suffix(".csv").exists() for file in tables)
    assert len(tables) == read("out/article.md").count("\n|--")


def test_a_studys_files_have_the_figures_of_its_article():
    pathlib.Path("x.yaml").write_text(STUDY)
    cgbench("run x.yaml --out out")
    shown, stacked = rows("out/tables/time-by-size.csv"), rows("out/real.csv")
    assert [(row["size"], row["published"]) for row in shown] == [("1", "1.234"), ("2", "2")] and ">2<" in read("out/chart-1.svg")
    assert [(row["variant"], row["quota"]) for row in stacked] == [("the first", row["real"]) for row in shown]
    assert float(shown[0]["real"]) == pytest.approx(statistics.geometric_mean(float(row["real_s"]) for row in rows(size="1")), rel=0.05)


def test_tables_are_not_written_through_a_link():
    line = "sweep --out out --mode quota --cpus 1 --neighbor none --resume"
    cgbench(f"{line} --runs 1 -- true")
    pathlib.Path("out/tables").rename("mine")
    pathlib.Path("out/tables").symlink_to("../mine")
    before = {file: file.read_text() for file in pathlib.Path("mine").iterdir()}
    assert "tables" in cgbench(f"{line} --runs 2 -- true", status=3).stderr and before == {file: file.read_text() for file in before}
