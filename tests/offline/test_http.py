"""The HTTP client by itself, against servers on loopback."""
import pathlib
import signal
import subprocess
import time

import pytest
from servers import free_port, odd, serving
from support import burner, cgbench, metrics, read, unless_held_up, words

BRIEF = "--rate 100 --duration 300ms --warmup 0 --arrivals fixed"


def requests():
    return [line.split() for line in read("requests.log").splitlines()]


@pytest.mark.parametrize("how", ["plain", "chunked", "closes", "redirects"])
def test_every_request_is_answered_and_no_proxy_or_redirect_is_followed(port, how):
    proxy = f"http://127.0.0.1:{free_port()}"
    with serving(port, odd(port, how)):
        found = metrics(cgbench(f"workload http http://127.0.0.1:{port}/ {BRIEF}", env={"http_proxy": proxy, "ALL_PROXY": proxy, "no_proxy": ""},
                                status=unless_held_up).stdout)
    assert (found["requests"], found["errors"], found["unfinished"]) == (len(requests()) - 1, 0, 0) and found["requests"] >= 29
    assert {request[1] for request in requests()} == {"/"}
    assert (len({request[2] for request in requests()}) > 25) == (how == "closes"), "connections are kept"


def test_a_body_and_headers_are_sent(port):
    pathlib.Path("body").write_text("a=1")
    with serving(port, odd(port, "plain")):
        cgbench(f"workload http http://127.0.0.1:{port}/in {BRIEF} --body body --header 'Authorization: x'", status=unless_held_up)
    assert {(request[0], request[1], *request[3:]) for request in requests()} == {("POST", "/in", "x", "b'a=1'")}


def test_an_error_is_never_a_fast_answer(port):
    with serving(port, odd(port, "flaky")):
        found = metrics(cgbench(f"workload http http://127.0.0.1:{port}/ {BRIEF} --timeout 2s").stdout)
    assert found["errors"] == 7 and found["p90_ms"] > 1980


def test_a_request_is_sent_once(port):
    pathlib.Path("body").write_text("a=1")
    with serving(port, odd(port, "resets")):
        found = metrics(cgbench(f"workload http http://127.0.0.1:{port}/ {BRIEF} --body body", status=unless_held_up).stdout)
    assert (found["requests"], found["errors"]) == (len(requests()) - 1, len(requests()) // 5)


def test_https_needs_a_trusted_certificate(port):
    subprocess.run("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1 "
                   "-keyout key.pem -out cert.pem".split(), check=True, capture_output=True)
    line = f"workload http https://127.0.0.1:{port}/ {BRIEF}"
    with serving(port, odd(port, "tls")):
        assert "--cacert" in cgbench(line, status=3).stderr
        assert [metrics(cgbench(f"{line} {trust}", status=unless_held_up).stdout)["errors"] for trust in ("--cacert cert.pem", "--insecure")] == [0, 0]


def stalled(port, whom):
    with serving(port, burner(port, 100)) as server:
        client = subprocess.Popen(words(f"workload http http://127.0.0.1:{port}/ --rate 200 --duration 2s --warmup 0 --connections 4"),
                                  stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        for delay, number in ((0.6, signal.SIGSTOP), (1, signal.SIGCONT)):
            time.sleep(delay)
            (server if whom == "server" else client).send_signal(number)
        return client.communicate()[0], client.returncode


def test_a_stall_of_the_server_shows_in_full(port):
    text, status = stalled(port, "server")
    assert status == 0 and metrics(text)["max_ms"] > 950 and metrics(text)["p90_ms"] > 600


def test_a_generator_that_fell_behind_does_not_trust_itself(port):
    text, status = stalled(port, "client")
    assert status == 4 and "fell behind" in text


@pytest.mark.parametrize("arguments, cause", [
    (["ftp://127.0.0.1/"], "URL"), (["127.0.0.1:80"], "URL"), (["http://127.0.0.1:70000/"], "URL"), (["http://127.0.0.1/a b"], "URL"), ([], "needs a URL"),
    (["http://127.0.0.1/", "--header", "A: b\r\nC: d"], "line break"), (["http://127.0.0.1/", "--method", "GET /"], "--method"),
    (["http://127.0.0.1/", "--body", "absent"], "absent")])
def test_a_bad_request_is_refused_before_anything_runs(arguments, cause):
    assert cause in cgbench("sweep --dry-run --load", "http " + " ".join(f"'{word}'" for word in arguments), "--", "true", status=2).stderr


@pytest.mark.plain_build
def test_too_few_descriptors_are_named(port):
    assert "ulimit" in cgbench(f"workload http http://127.0.0.1:{port}/", prefix=["prlimit", "--nofile=40"], status=3).stderr
