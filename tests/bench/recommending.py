"""How soon a sweep recommends a mode for real programs at one CPU, and whether a long run bears it out."""
import collections
import json
import shutil
import subprocess

from measuring import REPEATS, show_count
from racing import FUNCTION, text_file, written
from support import pick, words


def sweep(options):
    shutil.rmtree("out", ignore_errors=True)
    return json.loads(subprocess.check_output(words(f"sweep --cpus 1 --quiet --out out --format json {options}")))


def recommended(options):
    found = [sweep(options)["recommendations"][0] for _ in range(REPEATS)]
    counts = collections.Counter(f"{advice['mode']} by {advice['basis']}" for advice in found)
    return [advice["mode"] for advice in found], ", ".join(f"{count} {name}" for name, count in counts.items())


def held(name, command, limit):
    """The long run has two minutes for each repeat."""
    modes, counts = recommended(f"--decide {limit} {command}")
    show_count(f"{name} gets a recommendation in {limit}: {counts}", REPEATS - modes.count(None), REPEATS, 0.9)
    pairs = [row for row in pick(sweep(f"--runs 5000 --decide {2 * REPEATS}min {command}")["contrasts"], metric="real_s") if "=none" not in row["base"]]
    behind = {row["case"].split("/")[0].removeprefix("mode=") for row in pairs if row["ratio"] > 1.05}
    show_count(f"It is within the margin of the best of {2 * REPEATS} min, where {', '.join(behind) or 'no mode'} is not",
               sum(mode is not None and mode not in behind for mode in modes), REPEATS, 0.9)


def compressing():
    held("xz -T2", f"-- xz -1 -T2 --block-size=256KiB -kf {text_file(4_000_000)}", "30s")


def building():
    for number in range(8):
        written(f"part{number}.c", "".join(FUNCTION.format(n + 3) for n in range(100)))
    written("Makefile", "CFLAGS = -O2\nall: $(patsubst %.c,%.o,$(wildcard part*.c))\n")
    held("make -j2", "--prepare 'rm -f part*.o' -- make -j2", "3min")


def mapping():
    modes, counts = recommended("--decide 30s --workload 'contend --op mmap'")
    show_count(f"contend --op mmap is not given a weight: {counts}", REPEATS - modes.count("share"), REPEATS, 1)
