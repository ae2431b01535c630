"""A real `git bisect run` over a small program with a planted regression."""
import os
import pathlib
import random
import subprocess
import tempfile

from measuring import REPEATS, show_count
from support import CGBENCH

PROGRAM = "/* %d */ int main(void) { unsigned long x = 1; for (long i = 0; i < %d; i++) { x = x * 3 + 1; __asm__ volatile(\"\" : \"+r\"(x)); } }"
RACE = f"{CGBENCH} race --quiet --margin 2.5% --bisect ./good ./job"


def sh(line):
    return subprocess.run(line, shell=True, capture_output=True, text=True).stdout


def bisect_once(planted):
    """Gives the number of the commit that git names, or None."""
    sh("git init -q .")
    for number in range(16):
        pathlib.Path("job.c").write_text(PROGRAM % (number, 210_000_000 if number >= planted else 200_000_000))
        sh(f"git add job.c && git -c user.name=bench -c user.email=bench@localhost commit -qm {number}")
    sh("git checkout -q HEAD~15 && cc -O2 job.c -o good; git checkout -q -")
    said = sh(f"git bisect start HEAD HEAD~15 && git bisect run sh -c 'cc -O2 job.c -o job || exit 125; {RACE}'")
    return int(sh("git log -1 --format=%s refs/bisect/bad")) if "is the first bad commit" in said else None


def bisection():
    results = []
    for planted in random.Random(1).choices(range(1, 16), k=2 * REPEATS):
        os.chdir(tempfile.mkdtemp(dir="."))
        results.append((planted, bisect_once(planted)))
        os.chdir("..")
    show_count("Bisections of 16 commits that find a regression of 5%", sum(planted == named for planted, named in results), len(results), 0.95)
    show_count("Those that name no wrong commit", sum(named in (None, planted) for planted, named in results), len(results), 1)
