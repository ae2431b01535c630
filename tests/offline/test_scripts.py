"""What the scripts install: the real apt and dpkg, on a repository and a system of the test's own."""
import hashlib
import os
import pathlib
import shutil
import subprocess

import pytest
from support import ROOT

pytestmark = [pytest.mark.plain_build, pytest.mark.skipif(not shutil.which("apt-get"), reason="needs apt")]


class System:
    def __init__(self, top):
        self.top, self.index = top, ""
        for folder in ("repo", "tmp", "etc/apt/apt.conf.d", "etc/apt/preferences.d", "var/lib/dpkg", "var/log/apt", "var/cache/apt/archives/partial"):
            (top / folder).mkdir(parents=True)
        (top / "var/lib/dpkg/status").touch()
        (top / "etc/apt/sources.list").write_text(f"deb [trusted=yes] copy:{top}/repo ./\n")
        self.dpkg = [f"--root={top}", f"--log={top}/var/log/dpkg.log", "--force-not-root", "--force-bad-path"]
        options = "".join(f'"{option}"; ' for option in self.dpkg)
        (top / "apt.conf").write_text(f'Dir "{top}/"; Dir::State::status "{top}/var/lib/dpkg/status"; APT::Sandbox::User "root";\n'
                                      f'DPkg::Options {{ {options}}};\n')
        self.env = {**os.environ, "APT_CONFIG": f"{top}/apt.conf", "DPKG_ADMINDIR": f"{top}/var/lib/dpkg", "TMPDIR": f"{top}/tmp", "LC_ALL": "C"}

    def run(self, *words, status=0):
        done = subprocess.run(words, env=self.env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=120)
        assert done.returncode == status, done.stdout
        return done.stdout

    def add(self, name, version, installed=False, **fields):
        fields = {"Package": name, "Version": version, "Architecture": "all", "Maintainer": "Nobody <n@example.invalid>", "Description": name, **fields}
        control = "".join(f"{key}: {value}\n" for key, value in fields.items())
        tree, deb = pathlib.Path(f"{name}_{version}"), self.top / f"repo/{name}_{version}.deb"
        (tree / "DEBIAN").mkdir(parents=True)
        (tree / "DEBIAN").chmod(0o755)
        (tree / "DEBIAN/control").write_text(control)
        self.run("dpkg-deb", "--build", tree, deb)
        self.index += f"{control}Filename: ./{deb.name}\nSize: {deb.stat().st_size}\nSHA256: {hashlib.sha256(deb.read_bytes()).hexdigest()}\n\n"
        if installed:
            self.run("dpkg", *self.dpkg, "--install", deb)

    def install(self, *packages, status=0):
        """Without sudo, which would drop the variables that keep apt off the host."""
        (self.top / "repo/Packages").write_text(self.index)
        return self.run("bash", "-euo", "pipefail", "-c", 'source "$0"; as_root() { "${@:2}"; }; install_packages "$@"',
                        ROOT / "scripts/common.sh", *packages, status=status)

    def versions(self):
        found = map(str.split, self.run("dpkg-query", "-W", "-f", "${Package} ${Version} ${db:Status-Status}\n").splitlines())
        return {name: version for name, version, status in found if status == "installed"}


@pytest.fixture
def system(tmp_path):
    """Has version 1 of a library and of its utilities, and is offered version 2."""
    system = System(tmp_path / "system")
    for name in ("base", "base-utils"):
        system.add(name, "1", installed=True, Source="core")
        system.add(name, "2", Source="core")
    return system


def test_installed_packages_are_left_as_they_are(system):
    system.add("tool", "1", Depends="base")
    assert "no installed package will change" in system.install("tool", "base")
    assert system.versions() == {"base": "1", "base-utils": "1", "tool": "1"}


def test_changes_that_are_needed_are_named_first_and_no_others_are_made(system):
    system.add("rival", "1", installed=True)
    system.add("tool", "1", Depends="base (>= 2)", Conflicts="rival")
    before = system.install("tool").split("Removing rival")[0].split("Unpacking")[0]
    assert sorted(line.strip() for line in before.splitlines() if "->" in line) == ["base 1 -> 2", "rival 1 -> removed"]
    assert system.versions() == {"base": "2", "base-utils": "1", "tool": "1"}


def test_nothing_happens_when_nothing_is_missing(system):
    assert system.install("base") == "" and system.versions() == {"base": "1", "base-utils": "1"}


def test_a_package_that_cannot_be_had_stops_everything(system):
    system.add("tool", "1", Depends="base (>= 2)")
    assert "Unable to locate package absent" in system.install("tool", "absent", status=3)
    assert system.versions() == {"base": "1", "base-utils": "1"}
