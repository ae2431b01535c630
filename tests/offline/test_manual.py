"""The help, the manual and the completions stay in step with the program."""
import os
import re
import shlex
import subprocess

import pytest
from support import CGBENCH, ROOT, SAMPLE, cgbench, lines, on_terminal

COMMANDS = [word for word in cgbench("--complete").stdout.split() if not word.startswith("-")]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RELEASES = ROOT / "tests/released"
# A comment that says where the output is from, the command, and its output.
EXAMPLE = re.compile(r"^<!-- (.*?) -->\n```text\n\$ (.*?)\n(.*?)^```", re.M | re.S)
MACHINE = {"HWLOC_SYNTHETIC": "pack:1 core:8 pu:1"}


def options_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]+", text))


def try_out(line):
    """Measuring commands are dry-run; the others must at least parse."""
    words = shlex.split(re.sub(r" --against /\S+", "", re.split(r" [>|] ", line)[0]), comments=True)  # no baseline is at hand
    if words[0] in ("sweep", "run", "reproduce", "size", "verify"):
        words = [str(ROOT / "docs/examples/burstable.yaml") if re.fullmatch(r"(mine|burstable)\.yaml", word) else word for word in words]
        cgbench(words[0] + " --dry-run", *words[1:], env=MACHINE, cwd=ROOT)
    elif words[0] == "report":
        sample = RELEASES / "1.1.0/observe" if {"--cpus", "commands"} & set(words) else SAMPLE
        cgbench("", *[str(sample) if re.search("latest|runner|results/|^new$", word) else word for word in words])
    else:
        cgbench("", *words, "--help")


@pytest.mark.parametrize("command", COMMANDS)
def test_help_opens_with_examples_that_work_and_agrees_with_the_rest(command):
    text = cgbench(f"{command} --help").stdout
    assert text.split("\n")[2] == "Examples:" and text.count("\n") <= 48
    for line in re.findall(r"^  cgbench (.*)", text, re.M):
        try_out(line)
    listed = options_in("\n".join(line[:28] for line in re.findall(r"^  -.*", cgbench(f"help {command}").stdout, re.M)))
    assert listed <= options_in(text)
    assert listed == options_in(cgbench(f"--complete {command}").stdout)
    manual = (ROOT / "docs/cgbench.1.scd").read_text()
    assert f"*{command}*" in manual and listed <= options_in(manual)


def test_the_man_page_has_no_option_that_the_program_lacks():
    known = options_in("--version " + " ".join(cgbench(f"--complete {command}").stdout for command in COMMANDS))
    assert set(re.findall(r"^\*(--[a-z-]+)", (ROOT / "docs/cgbench.1.scd").read_text(), re.M)) <= known


def test_the_manual_has_every_workload_option():
    for name in cgbench("--complete workload").stdout.split():
        manual = (ROOT / "docs/workloads.md").read_text()
        assert f"`{name}`" in manual and set() < options_in(cgbench(f"--complete workload {name}").stdout) <= options_in(manual), "set `variant`"


def test_the_manual_has_every_format():
    for name in cgbench("--complete report --format").stdout.split():
        assert f"`{name}`" in (ROOT / "docs/results.md").read_text() and name in (ROOT / "docs/cgbench.1.scd").read_text()


def anchors_of(page):
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in re.findall(r"^#+ (.*)", page.read_text(), re.M)}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_and_links_in_the_docs_work(page):
    text = page.read_text()
    for line in re.findall(r"^(?:sudo )?(?:cgbench|scripts/run) ([a-z].*)", "\n".join(re.findall(r"^```sh\n(.*?)^```", text, re.M | re.S)), re.M):
        try_out(line)
    for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", text):
        linked = page.parent / path if path else page
        assert linked.exists() and (not anchor or anchor in anchors_of(linked)), f"{path}#{anchor}"


def make_example(match):
    """The command runs as it is shown; or the comment has one that reads stored records."""
    source, command = match[1], match[2]
    if source == "as shown":
        variables, line = command.split("cgbench ", 1)
        output = on_terminal(line, env=dict(word.split("=", 1) for word in shlex.split(variables)), cwd=ROOT, stderr=subprocess.DEVNULL)
        if "on cgroup v2" in output:  # a plan names this host's files, and the manual shows those of v1
            return match[0]
    else:
        line = source.removesuffix(", its opening")
        output = re.sub(r"\nThe rest\b[^\n]*--verbose\.\n$", "", on_terminal(line, cwd=RELEASES, status=3 * source.startswith("compare")))
        output = output if line == source else output.split("\n\n")[0] + "\n"
        if command.startswith("sudo "):
            command = "sudo " + re.sub(r" --seed=\d+", "", lines(RELEASES / line.split()[1])[0]["command"])
    return f"<!-- {source} -->\n```text\n$ {command}\n{output}```"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_output_in_the_docs_is_what_cgbench_prints(page):
    text = page.read_text()
    assert len(EXAMPLE.findall(text)) == text.count("```text\n$ ")
    true_text = EXAMPLE.sub(make_example, text)
    if os.environ.get("CGBENCH_UPDATE_DOCS"):
        page.write_text(true_text)
    assert page.read_text() == true_text


@pytest.mark.parametrize("shell, script", [
    ("bash", 'source "$0/cgbench.bash"; COMP_WORDS=("$1" sweep --mode q); COMP_CWORD=3; _cgbench; echo "${COMPREPLY[@]}"'),
    ("zsh", 'compadd() { shift; print ${(M)@:#q*} }; words=("$1" sweep --mode q); CURRENT=4; source "$0/_cgbench"'),
])
def test_completions(shell, script):
    assert subprocess.run([shell, "-c", script, ROOT / "scripts/completions", CGBENCH], capture_output=True, text=True).stdout == "quota\n"
