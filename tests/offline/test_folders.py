"""What each folder may include. docs/architecture.md gives the reasons."""
import graphlib
import pathlib
import re
import subprocess

import pytest
from support import CGBENCH, ROOT

EVERYWHERE = {"pool", "error", "text", "units", "file", "cpulist", "expr", "options", "owner", "pattern", "pipeline", "secrets"}
MODEL = "cpu_limits experiment extract metric observation question trace workload writeup "
MAY_USE = {
    "src/base": "", "src/stats": "stats", "src/model": MODEL, "src/host": "knobs cpu_limits host hwloc",
    "src/cgroup": "cgroup cpu_limits libcgroup jansson",
    "src/input": MODEL + "input yaml", "src/plan": MODEL + "plan stats host",
    "src/probe": "probe cycles profiler scheduler tasks cgroup results",
    "src/trial": "knobs trial plan probe cycles profiler tasks host results", "src/results": "cpu_limits results observation question writeup stats jansson",
    "src/analysis": "analysis compare cpu_limits diagnosis estimate findings series results",
    "src/run": "run scheduler input trial inspect analysis compare",
    "src/inspect": "inspect host probe",
    "src/report": "report analysis compare diagnosis cpu_limits jansson libsmartcols", "workloads": "workload stats results",
}
INCLUDE = r'#include (?:"cgbench/|<(?=hwloc|libcgroup|yaml|jansson|libsmartcols))(\w+)\.h'


@pytest.mark.parametrize("folder", MAY_USE)
def test_a_folder_includes_only_what_it_may(folder):
    files = [*(ROOT / folder).glob("*.[ch]" if folder == "workloads" else "**/*.[ch]"),
             ROOT / f"include/cgbench/{folder.split('/')[-1].replace('workloads', 'workload')}.h"]
    text = "".join(file.read_text() for file in files if file.exists())
    assert set(re.findall(INCLUDE, text)) <= EVERYWHERE | set(MAY_USE[folder].split())
    assert not re.search(r'#include "\.\./(?!internal\.h")', text)
    if folder not in ("src/base", "src/report", "workloads"):
        assert not re.search(r"\b(printf|puts|perror)\(|\bstd(out|err)\b[,)]", text), "only cli prints"


def test_a_report_computes_no_statistics():
    text = "".join(file.read_text() for file in (ROOT / "src/report").rglob("*.c"))
    assert re.findall(r"\b(?:series_spread|estimate_(?:make|judge|test)|student_\w+|interval_(?!text|brief|is_vague)\w+)\(", text) == []


def test_every_folder_has_a_rule():
    assert {f"src/{folder.name}" for folder in (ROOT / "src").iterdir()} == set(MAY_USE) - {"workloads"} | {"src/cli"}


@pytest.mark.plain_build
def test_no_files_call_each_other_in_a_circle():
    objects = [file for file in pathlib.Path(CGBENCH).parent.glob("CMakeFiles/cgbench*.dir/src/**/*.o")
               if (ROOT / str(file.with_suffix("")).split(".dir/")[-1]).exists()]
    symbols = [line.split() for line in subprocess.check_output(["nm", "-APg", *objects], text=True).splitlines()]
    homes = {name: file for file, name, kind, *_ in symbols if kind == "T"}
    calls = graphlib.TopologicalSorter()
    for file, name, kind, *_ in symbols:
        if kind == "U" and name in homes:
            calls.add(file.split("/src/")[-1], homes[name].split("/src/")[-1])
    assert len(list(calls.static_order())) > 100
