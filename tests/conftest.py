"""Every test runs in a folder of its own, and must leave no group and no process behind."""
import os
import pathlib
import sys

import pytest

sys.path.insert(0, str(pathlib.Path(__file__).parent))
import servers  # noqa: E402
import support  # noqa: E402


@pytest.fixture
def port():
    return servers.free_port()


@pytest.fixture(autouse=True)
def leaves_nothing(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("SUDO_UID", "SUDO_GID"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv(support.MARK, str(os.getpid()))
    yield
    # An offline test makes no group, so any that it sees is of another cgbench on this host.
    left = support.processes if request.path.parent.name == "offline" else support.leftovers
    support.wait_for(lambda: not left(), 2 * support.SLOW, left)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    report = (yield).get_result()
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"a skip fails in CI: {report.longrepr}"
