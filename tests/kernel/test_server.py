"""A server of one's own, under a load."""
import json
import os
import pathlib
import re
import shutil
import signal
import subprocess
import tempfile
import time

import pytest
from servers import nginx, odd, serving
from support import TWO, burner, cgbench, median, needs_cgroups, read, rows, running, start, table

pytestmark = needs_cgroups
ONCE = f"--out out --within {TWO} --mode quota --cpus 1 --neighbor none --runs 1"


def load(port, more=""):
    return f"--load 'http http://127.0.0.1:{port}/ --rate 100 --duration 500ms --warmup 100ms --timeout 500ms {more}'"


def test_nginx_is_swept_and_the_report_says_where_the_load_ran(port):
    shown = cgbench(f"sweep --out out --within {TWO} --mode share --cpus 1 --runs 1 --verbose {load(port)} --", *nginx(port)).stdout
    assert [(row["status"], row["errors"], row["shares"] or row["weight"]) for row in rows(tenant="load")] in (
        [("ok", "0", weight)] * 2 for weight in ("262144", "10000"))
    assert median("cpus_used", tenant="jerry") > 1 and "protected by the highest weight" in shown


def test_a_load_with_its_own_cpu_is_outside_the_budget_and_the_warm_up_is_not_counted(port):
    options = "--arrivals fixed --warmup 1s"
    shown = cgbench(f"sweep {ONCE} --verbose --load-cpus {TWO.split(',')[0]} {load(port, options)} --", *burner(port, 4000)).stdout
    assert median("cpu_s", tenant="subject") == pytest.approx(0.004 * median("requests", tenant="load"), rel=0.2)
    assert rows(tenant="load")[0]["cpuset"] == TWO.split(",")[0] and "1 CPU of its own" in shown


def test_a_daemon_is_measured_and_stopped(port):
    assert "daemonized" in cgbench(f"sweep {ONCE} {load(port)} --", *nginx(port, daemon="on")).stdout
    assert median("cpu_s", tenant="subject") > 0


def test_a_port_that_another_process_has_is_never_measured(port):
    with serving(port, odd(port, "plain")):
        assert "taken by another process" in cgbench(f"sweep {ONCE} {load(port)} --", *nginx(port), status=4).stderr
    assert read("requests.log") == ""


@pytest.mark.parametrize("how, cause", [("503", "status 503"), ("stalls", "stalls"), ("endless", "endless"), ("dies", "mid-trial (exit status 7)")])
def test_a_server_that_does_not_work_ends_the_run_at_once(port, how, cause):
    patience = "--timeout 2s" if how == "503" else ""  # a server may answer so while it starts
    assert cause in cgbench(f"sweep {ONCE} --runs 9 {patience} {load(port)} --", *odd(port, how), status=4).stderr
    assert [row["p99_ms"] for row in rows(tenant="load") if "p99_ms" in row] == [] and len(rows(tenant="load")) == 1


@pytest.mark.parametrize("command, cause", [("sleep 99", "never listened"), ("true", "the server ended before the trial")])
def test_a_server_that_never_listens_is_named(port, command, cause):
    assert cause in cgbench(f"sweep {ONCE} {load(port)} -- {command}", status=4).stderr


def test_trials_before_a_server_broke_are_kept(port):
    server = f"[ -e once ] && exit 9; touch once; exec {' '.join(burner(port, 10))}"
    cgbench(f"sweep {ONCE} --runs 9 {load(port)} -- sh -c", server, status=4)
    assert [row["status"] for row in rows(tenant="subject")] == ["ok", "failed", "failed", "failed"]


def test_credentials_reach_no_file_and_no_report(port):
    line = f"http http://me:hunter2@127.0.0.1:{port}/?token=hunter3 --duration 200ms --warmup 0 --header 'Authorization: Bearer hunter4_is_long'"
    server = ["env", "TOKEN=hunter4_is_long", "sh", "-c", 'echo "$TOKEN" >$CGBENCH_METRICS; exec "$@"', "sh", *odd(port, "plain")]
    done = cgbench(f"sweep {ONCE} --format json --load", line, "--", *server)
    assert "hunter3" in read("requests.log") and "hunter4" in read("requests.log")
    assert "hunter" not in done.stdout + done.stderr + "".join(read(path) for path in pathlib.Path("out").rglob("*"))


def test_a_load_that_falls_behind_is_noticed_when_a_duration_ends_it(port):
    with serving(port, nginx(port)):
        pathlib.Path("x.yaml").write_text(f"duration: 2s\ntenants: {{client: {{workload: 'http http://127.0.0.1:{port}/ --warmup 0'}}}}")
        run = start("run x.yaml --runs 1 --out out")
        client = int(read(f"{running('client')}/cgroup.procs"))
        for number in (signal.SIGSTOP, signal.SIGCONT):
            time.sleep(0.5)
            os.kill(client, number)
        assert run.wait() == 4
    assert rows()[0]["status"] == "invalid" and "fell behind" in rows()[0]["note"]


def size(port, options, status=0, seconds=1):
    return cgbench(f"size --out out --within {TWO} --mode quota --neighbor 'spin --threads 1' --runs 2 {options} "
                   f"{load(port, f'--arrivals fixed --duration {seconds}s --timeout 5s')} --", *burner(port, 4000), status=status).stdout


def test_size_runs_what_it_prints_and_a_backlog_fails_a_budget(port):
    """At 0.2 CPUs the work takes twice the trial, which must be more than the trial and the second that `http` then waits."""
    found = json.loads(size(port, "--cpus 0.2,1 --as kubernetes --target 'p50_ms<9000' --target 'requests>9' --format json", seconds=2))
    assert found["settings"] == {"kubernetes": "resources: {requests: {cpu: 1000m}, limits: {cpu: 1000m}}"}
    assert found["modes"][0]["requests_low"] > 9 and found["modes"][0]["cpus_reserved"] == 1
    assert median("unfinished", cpus=0.2, tenant="load") > 10
    assert {row["shares"] or row["weight"] for row in rows(cpus=0.2, tenant="subject")} <= {"204", "20"}
    assert "Use a limit of 1 CPU" in cgbench("report out").stdout and "<title>a limit of 1 CPU is enough" in read("out/report.html")


def test_size_says_when_no_budget_meets_the_target(port):
    assert "No budget is enough" in size(port, "--cpus 1 --target 'p50_ms<0.01'", status=1)


def test_size_searches_a_parameter_of_a_file():
    pathlib.Path("x.yaml").write_text("parameters: {limit: [100m, 300m, 900m]}\nduration: 400ms\n"
                                      "tenants: {web: {quota: '{limit}', period: 10ms, workload: spin}}")
    shown = cgbench("size x.yaml --out out --vary limit --target 'cpus_used[web]>0.16'").stdout
    assert "Use limit 300m" in shown and "CustomCPUCFSQuotaPeriod" in shown


def printed(pattern):
    return pytest.approx(float(re.findall(pattern, read("out/logs/case1-load.log") or read("out/logs/case1-subject.log"), re.M)[-1]))


@pytest.mark.parametrize("tool, line, rate", [("wrk", "wrk -t1 -c1 -d1 --latency", r"^Requests/sec: +(\S+)"), ("hey", "hey -n 120 -c 1", r"sec:\s+(\S+)"),
                                              ("ab", "ab -k -n 120", r"per second: +(\S+)")])
def test_the_output_of_http_tools_is_read_in_milliseconds(port, tool, line, rate):
    url = f"http://127.0.0.1:{port}/"
    shown = cgbench(f"sweep {ONCE} --verbose --extract {tool} --ready 'ab -k {url}' --load-command '{line} {url}' --", *burner(port, 3000)).stdout
    assert median("rps", tenant="load") == printed(rate) and 2.9 < median("p50_ms", tenant="load") <= median("p99_ms", tenant="load") < 500
    assert median("errors", tenant="load") == 0 and f"{tool} is closed-loop" in shown


@pytest.mark.parametrize("form, rate", [("", r"summary: (\S+)"), ("--csv", r'"GET","([\d.]+)'), ("-q", r"GET: ([\d.]+) requests")])
def test_redis_under_its_own_benchmark(port, form, rate):
    cgbench(f"sweep {ONCE} --extract redis-benchmark --ready 'redis-cli -p {port} ping' --load-command 'redis-benchmark -p {port} -t get -n 2000 {form}' "
            f"-- redis-server --bind 127.0.0.1 --port {port} --save ''")
    assert median("rps", tenant="load") == printed(rate) and 0 < median("p50_ms", tenant="load") < 50


def test_sysbench_reports_through_extract():
    cgbench(f"sweep {ONCE} --extract sysbench -- sysbench cpu --events=200 --percentile=99 run")
    assert (median("rps"), median("p99_ms"), median("requests")) == (printed(r"per second: +(\S+)"), printed(r"percentile: +(\S+)"), 200)


def test_postgres_under_pgbench(port, monkeypatch):
    tools = max(pathlib.Path("/usr/lib/postgresql").glob("*/bin"))
    with tempfile.TemporaryDirectory() as home:
        shutil.chown(home, "nobody")
        monkeypatch.chdir(home)
        subprocess.run([tools / "initdb", "-N", "-A", "trust", "data"], user="nobody", check=True, capture_output=True)
        pathlib.Path("one.sql").write_text("select pg_sleep(0.005);")
        cgbench(f"sweep {ONCE} --user nobody --extract pgbench --ready 'pg_isready -h 127.0.0.1 -p {port}' "
                f"--load-command 'pgbench -h 127.0.0.1 -p {port} -n -f one.sql -t 40 postgres' -- postgres -D data -h 127.0.0.1 -p {port} -k {home}",
                env={"PATH": f"{tools}:{os.environ['PATH']}"})
        assert median("rps", tenant="load") == printed(r"^tps = (\S+)") and 5 < median("mean_ms", tenant="load") < 500


def test_a_regular_expression_takes_a_number_and_no_match_shows_the_last_lines():
    found = table(cgbench(f"sweep {ONCE} --format csv --extract 'took_ms=took (\\d+)(s|ms)' -- echo took 1s, took 2s").stdout)
    assert found[0]["took_ms"] == "2000"
    shutil.rmtree("out")
    cgbench(f"sweep {ONCE} --extract wrk -- echo unable to connect", status=4)
    assert "no match" in rows()[0]["note"] and "unable to connect" in rows()[0]["note"]


def test_a_request_that_is_never_answered_fails_a_budget(port):
    """The server forgets its 20th request. With random arrivals that could be one of the warm-up, which does not count."""
    found = json.loads(cgbench(f"size --out out --within {TWO} --mode quota --cpus 1 --neighbor none --target 'errors<1' --format json "
                               f"{load(port, '--timeout 1500ms --arrivals fixed')} --", *odd(port, "forgets"), status=1).stdout)
    assert found["settings"] == {} and {(int(row["errors"]) > 0, row["unfinished"]) for row in rows(tenant="load", status="ok")} == {(True, "0")}


def test_without_a_neighbor_no_column_is_the_neighbors(port):
    shown = cgbench(f"sweep {ONCE} --verbose {load(port)} --", *burner(port, 100)).stdout
    assert "'s" not in "".join(re.findall(r"^cpus.*", shown, re.M))


def test_a_server_has_until_the_timeout_to_stop_answering_503(port):
    cgbench(f"sweep {ONCE} --timeout 20s {load(port)} --", *odd(port, "starts"))
    assert median("errors", tenant="load") == 0


def test_a_server_that_only_redirects_gets_a_warning(port):
    assert "redirect" in cgbench(f"sweep {ONCE} {load(port)} --", *odd(port, "redirects")).stderr


def test_a_header_is_masked_only_as_a_header_and_resume_tells_requests_apart(port):
    def sweep(token, more="", **how):
        headers = f'--header "X-Host: 127.0.0.1" --header "Authorization: Bearer {token}"'
        return cgbench(f"sweep {ONCE} {more} {load(port, headers)} --", *burner(port, 10), **how)

    sweep("first-secret")
    assert f"http://127.0.0.1:{port}" in read("out/results.jsonl") and "first-secret" not in read("out/results.jsonl")
    sweep("other-secret", "--resume --runs 2", status=2)
    sweep("first-secret", "--resume --runs 2")
