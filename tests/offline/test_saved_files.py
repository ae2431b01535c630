"""Files and flags as people really write them."""
import json
import pathlib

import pytest
from support import ROOT, cgbench, lines, save


def plan(content):
    pathlib.Path("x.yaml").write_bytes(content)
    return cgbench("run x.yaml --dry-run --format csv").stdout


def test_json_may_escape_an_emoji():
    assert "a😀b" in plan(json.dumps({"parameters": {"p": ["a😀b"]}, "tenants": {"a": {"command": "true"}}}).encode())


def test_windows_1252_is_read_and_a_control_character_gets_its_line():
    assert "it’s" in plan("# “quoted”\nparameters: {p: [it’s]}\ntenants: {a: {command: 'true'}}".encode("cp1252"))
    pathlib.Path("x.yaml").write_bytes(b"name: a\n\n# \x07\n")
    said = cgbench("run x.yaml --dry-run", status=2).stderr
    assert "x.yaml:3" in said and "UTF-8" in said


def test_the_error_for_a_brace_tells_how_to_write_one():
    assert "{{time}}" in cgbench("sweep --dry-run --env 'LOG_FORMAT={time} {message}' -- true", status=2).stderr
    cgbench("sweep --dry-run --env 'LOG_FORMAT={{time}} {{message}}' -- true")


@pytest.mark.parametrize("text", ['ARGS=(--cpus 0.5)\ndocker run "${ARGS[@]}" nginx', 'A+=(-p CPUQuota=50%)\nsystemd-run "${A[@]}" job'])
def test_an_array_of_cpu_options_is_refused(text):
    pathlib.Path("start.sh").write_text(text)
    assert "array" in cgbench("import start.sh", status=2).stderr


def test_a_second_resources_block_of_helm_values_gets_a_note():
    pathlib.Path("values.yaml").write_text("resources: {limits: {cpu: 1}}\nmetrics:\n  resources: {limits: {cpu: 100m}}\n")
    assert "under metrics, on line 2" in cgbench("import values.yaml").stderr


@pytest.mark.parametrize("options", ["--extract pgbench", ""])
def test_a_target_that_the_tool_does_not_print_is_refused_before_any_trial(options):
    assert "prints no p99_ms" in cgbench(f"size --dry-run --target 'p99_ms<20' --load-command 'pgbench -T 1' {options} -- postgres", status=2).stderr


def test_a_size_by_percentiles_that_are_all_zero_is_none():
    record = lines(ROOT / "tests/released/1.2.0/size")
    for row in (row for line in record if line["type"] == "trial" for row in line["tenants"] if row["tenant"] == "load"):
        row["metrics"].update(p99_ms=0, mean_ms=300)
    record[-1]["modes"][0].update(value=0, low=0, high=0)
    save("r", record)
    assert json.loads(cgbench("report r --format json").stdout)["winner"] is None


def test_prometheus_names_a_burst_and_what_was_used_of_it_apart():
    text = cgbench("report --format prometheus", ROOT / "tests/released/1.2.0/burstable").stdout
    assert "\ncgbench_allowed_burst_seconds{" in text and "\ncgbench_burst_seconds{" in text and "_again" not in text
