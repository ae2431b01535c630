"""What each folder may include, directly or through other headers. docs/architecture.md gives the reasons."""
import functools
import graphlib
import pathlib
import re
import subprocess

import pytest
from support import CGBENCH, ROOT

HEADERS = {
    "base": "cpulist error expr file json options owner pattern pipeline pool secrets text units",
    "stats": "stats", "yaml": "yaml_tree", "document": "document findings", "cgroup": "cgroup", "host": "host knobs",
    "model": "cpu_limits experiment extract metric observation question trace warmth workload writeup",
    "tools": "recipe tools", "record": "folder record recording", "experiment": "input plan",
    "probe": "census cycles footprint probe profiler scheduler tasks", "trial": "trial", "judge": "analysis estimate regression series sides",
    "run": "run", "summary": "summary", "command": "call flags", "result": "result",
}
JOBS = [f"jobs/{folder.name}" for folder in sorted((ROOT / "src/jobs").iterdir())]
# A folder may use these, and all that they may.
USES = {
    "base": [], "stats": ["base"], "yaml": ["base"], "document": ["base"], "model": ["base"], "host": ["model"], "cgroup": ["model"],
    "tools": ["model", "yaml"], "record": ["model", "stats"], "experiment": ["tools", "host", "stats"], "probe": ["cgroup", "record"],
    "trial": ["experiment", "probe"], "judge": ["record"], "run": ["trial", "judge"], "summary": ["judge", "document", "tools"],
    "command": ["run", "summary"], **{job: ["command"] for job in JOBS}, "result": JOBS, "cli": ["result"], "../workloads": ["record"],
}
LIBRARIES = {"libcgroup": "cgroup", "hwloc": "host", "yaml": "yaml", "libsmartcols": "document", "pcre2": "base"}
HOMES = {header: folder for folder, headers in HEADERS.items() for header in headers.split()} | {job: job for job in JOBS}


def allowed(folder):
    return {folder}.union(*map(allowed, USES[folder]))


@functools.cache
def headers_of(file):
    """The shared headers that it includes, however indirectly."""
    found = set()
    for name in re.findall(r'#include "(.*)"', file.read_text()):
        if name.startswith("cgbench/"):
            found |= {name[len("cgbench/"):-len(".h")]} | headers_of(ROOT / "include" / name)
        else:
            found |= headers_of(file.parent / name)
    return found


@pytest.mark.parametrize("folder", USES)
def test_a_folder_includes_only_what_it_may(folder):
    top = (ROOT / "src" / folder).resolve()
    for file in top.rglob("*.[ch]"):
        text = file.read_text()
        assert {HOMES[header] for header in headers_of(file)} <= allowed(folder), file
        assert all((file.parent / name).resolve().is_relative_to(top) for name in re.findall(r'#include "(\.\..*)"', text)), file
        assert all(LIBRARIES.get(name, folder) == folder for name in re.findall(r"#include <(\w+)\.h>", text)), file
        if "command" not in allowed(folder) and folder not in ("base", "../workloads"):
            assert not re.search(r"\b(printf|puts|perror)\(|\bstd(out|err)\b[,)]", text), f"{file} prints, and is no command"


def test_the_summary_judges_nothing():
    text = "".join(file.read_text() for file in (ROOT / "src/summary").rglob("*.c"))
    assert re.findall(r"\b(?:estimate_(?:make|judge|test)|student_\w+|interval_(?!text|brief|is_vague)\w+)\(", text) == []


def test_every_folder_has_a_rule_and_a_line_in_the_manual():
    folders = {folder.name for folder in (ROOT / "src").iterdir()} - {"jobs"}
    assert folders == set(USES) - {*JOBS, "../workloads"}
    page = (ROOT / "docs/architecture.md").read_text()
    assert [name for name in [*folders, *JOBS] if f"`{name}`" not in page] == []


def test_every_name_in_a_sentence_of_observe_has_its_word():
    sentences, words = ((ROOT / "src/jobs/observe" / name).read_text() for name in ("sentences.c", "words.c"))
    names = set(re.findall(r"(?<=[ \"(])\{([a-z ]+)\}", sentences)) - {"name"}
    assert len(names) > 30 and [name for name in names if f'"{name}",' not in words] == []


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
