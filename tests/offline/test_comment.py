"""The action's comment, against a stand-in that pages, limits and refuses as GitHub's REST API does."""
import http.server
import json
import os
import re
import subprocess
import threading
import urllib.parse

import pytest
import yaml
from support import ROOT

BOT, STRANGER = {"login": "github-actions[bot]", "type": "Bot"}, {"login": "stranger", "type": "User"}


class Api(http.server.BaseHTTPRequestHandler):
    def answer(self, status, body, links=""):
        self.send_response(status)
        self.send_header("Link", links)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def do_GET(self):
        path, query = urllib.parse.urlsplit(self.path)[2:4]
        if path == "/user":
            return self.answer(403, {"message": "Resource not accessible by integration"})
        asked = {name: int(value) for name, value in urllib.parse.parse_qsl(query)}
        size, page = min(asked.get("per_page", 30), 100), asked.get("page", 1)
        following = f'<{self.server.url}/repositories/1/issues/7/comments?per_page={size}&page={page + 1}>; rel="next"'
        self.answer(200, self.server.comments[(page - 1) * size:page * size], following * (page * size < len(self.server.comments)))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["body"]
        refusal = self.server.refusals.get(self.command) or 422 * (len(body) > 65536) or 401 * (self.headers["Authorization"] != "Bearer secret")
        if refusal:
            return self.answer(refusal, {"message": "refused"})
        if self.command == "PATCH":
            self.server.comments[int(re.fullmatch(r"/repos/o/r/issues/comments/(\d+)", self.path)[1])]["body"] = body
        else:
            assert self.path == "/repos/o/r/issues/7/comments"
            self.server.comments.append({"id": len(self.server.comments), "user": BOT, "body": body})
        self.answer(200 if self.command == "PATCH" else 201, {})

    do_PATCH = do_POST


@pytest.fixture
def api():
    with http.server.HTTPServer(("127.0.0.1", 0), Api) as server:
        server.url, server.refusals = f"http://127.0.0.1:{server.server_port}", {}
        server.comments = [{"id": number, "user": STRANGER, "body": "hello"} for number in range(250)]
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def comment(api, text, key="job"):
    return subprocess.run([ROOT / "scripts/race-comment", "7", key], input=text, text=True, capture_output=True, check=True, env=os.environ | {
        "GITHUB_API_URL": api.url, "GITHUB_REPOSITORY": "o/r", "GITHUB_TOKEN": "secret", "no_proxy": "*"}).stdout


def ours(api):
    return [one["body"].split("\n", 1)[1] for one in api.comments if one["user"] == BOT]


def test_each_job_keeps_one_comment_though_it_is_on_a_later_page(api):
    assert comment(api, "first") + comment(api, "other", key="matrix 2") + comment(api, "second") == ""
    assert ours(api) == ["second", "other"]


def test_a_strangers_copy_of_the_mark_is_not_taken_for_ours(api):
    comment(api, "first")
    api.comments[0]["body"] = api.comments[-1]["body"]
    comment(api, "second")
    assert ours(api) == ["second"] and api.comments[0]["body"].endswith("first")


def test_a_long_summary_is_cut_after_a_whole_row(api):
    assert comment(api, "| a row |\n" * 9000) == "" and ours(api)[0].endswith("| a row |\n\nThe rest is in the job's summary.")


def test_a_comment_that_was_deleted_meanwhile_is_written_anew(api):
    comment(api, "first")
    api.refusals["PATCH"] = 404
    assert comment(api, "second") == "" and ours(api)[-1] == "second"


@pytest.mark.parametrize("status", [403, 410, 422, 429, 502])
def test_a_refusal_is_a_warning(api, status):
    api.refusals["POST"] = status
    said = comment(api, "first")
    assert said.startswith("::warning::") and ("pull-requests: write" in said) == (status == 403) and "secret" not in said


def test_no_input_is_pasted_into_a_script_and_the_projects_code_gets_no_token():
    gate, commenting = yaml.safe_load((ROOT / ".github/actions/race/action.yml").read_text())["runs"]["steps"]
    assert "${{" not in gate["run"] + commenting["run"] and "token" not in str(gate).lower()
    assert set(gate["env"]) == set(re.findall(r"RACE_[A-Z_]+", (ROOT / ".github/actions/race/gate").read_text()))
