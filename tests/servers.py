"""Servers on loopback, for the tests and the benchmark. Run as a script, it is one that misbehaves: servers.py PORT HOW."""
import contextlib
import http.server
import itertools
import os
import pathlib
import socket
import ssl
import subprocess
import sys
import threading
import time

BEGAN = time.monotonic()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


def is_up(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def serving(port, command, **options):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options) as server:
        try:
            while not is_up(port):
                assert server.poll() is None, command
                time.sleep(0.01)
            yield server
        finally:
            server.terminate()


def odd(port, how):
    return [sys.executable, __file__, str(port), how]


def nginx(port, daemon="off"):
    paths = "".join(f"{kind}_temp_path .;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    pathlib.Path("nginx.conf").write_text(f"daemon {daemon}; user root; pid nginx.pid; events {{}} http {{access_log off; {paths}"
                                          f"server {{listen 127.0.0.1:{port} reuseport; return 200 ok;}}}}")
    return ["/usr/sbin/nginx", "-p", os.getcwd(), "-c", "nginx.conf", "-e", "stderr"]


class Odd(http.server.BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm, served = "HTTP/1.1", True, 0
    numbers = itertools.count(1)

    def do_GET(self):
        how, body = sys.argv[2], self.rfile.read(int(self.headers.get("Content-Length", 0)))
        Odd.served = number = next(Odd.numbers)  # its own, since other threads go on counting
        print(self.command, self.path, self.client_address[1], self.headers.get("Authorization"), body, file=log, flush=True)
        print(self.path, self.headers.get("Authorization"), flush=True)
        if how == "dies" and number > 30:
            os._exit(7)
        done = time.thread_time() + (0.001 + 0.005 * max(1 - number / 300, 0)) * (how == "warms")
        while time.thread_time() < done:
            pass
        if how == "resets" and number % 5 == 0:
            self.close_connection = True
            return
        time.sleep(99 if how == "stalls" or (how == "forgets" and number == 20) else 0)
        self.send_response({"503": 503, "starts": 503 if time.monotonic() < BEGAN + 6 else 200, "redirects": 302,
                            "flaky": 200 if number % 4 else 500, "stumbles": 500 if 10 < number <= 15 else 200}.get(how, 200))
        self.send_header(*{"chunked": ("Transfer-Encoding", "chunked"), "closes": ("Connection", "close"), "endless": ("Connection", "close")}.get(
            how, ("Content-Length", "2")))
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(b"1\r\no\r\n1\r\nk\r\n0\r\n\r\n" if how == "chunked" else b"ok")
        while how == "endless":
            self.wfile.write(b"more")
            time.sleep(0.01)

    do_POST = do_GET

    def finish(self):
        super().finish()
        if sys.argv[2] == "quits" and Odd.served > 30:  # busy for a while once its load has gone, and then dead
            done = time.monotonic() + 0.5
            while time.monotonic() < done:
                pass
            os._exit(0)


if __name__ == "__main__":
    log = open("requests.log", "a")
    if sys.argv[2] == "warms":  # as a runtime does, it sizes a pool by its limit
        for _ in range(4 * int(subprocess.check_output([sys.argv[3], "limits", "--threads"]))):
            threading.Thread(target=time.sleep, args=[999], daemon=True).start()
    with http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Odd) as odd_server:
        if sys.argv[2] == "tls":
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain("cert.pem", "key.pem")
            odd_server.socket = context.wrap_socket(odd_server.socket, server_side=True)
        odd_server.serve_forever()
