"""`make install` from a clone that is then deleted."""
import json
import os
import re
import shutil

import pytest

from harness import ROOT
from support import Process, assert_taught, sh, teach

pytestmark = pytest.mark.xdist_group("install")


def make(folder, *arguments):
    """As a user runs it, with nothing inherited from the make that runs the tests."""
    sh("make", "-C", folder, *arguments, env={"PATH": os.environ["PATH"]})


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    sh("git", "clone", "--depth=1", ROOT.as_uri(), folder / "clone")
    make(folder / "clone", "install", f"PREFIX={folder}/prefix", "CFLAGS=-O0")
    shutil.rmtree(folder / "clone")
    return folder / "prefix"


def test_daemon_needs_no_checkout(prefix, tmp_path):
    with Process(tmp_path / "log", prefix / "bin/engramd", "--listen=127.0.0.1:0") as daemon:
        api = daemon.client()
        teach(api)
        assert_taught(api)
        assert api.get("/openapi.yaml").ok().startswith(b"openapi:")
        daemon.stop()


def pkg_config(prefix, *flags):
    path = {"PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}
    return sh("pkg-config", *flags, "engram", env={**os.environ, **path}).split()


def test_library_example_builds_and_runs(prefix, tmp_path):
    sh("cc", prefix / "share/doc/engram/examples/letters.c", "-o", tmp_path / "letters",
       *pkg_config(prefix, "--cflags", "--libs"))
    assert sh(tmp_path / "letters").startswith("T, 3 pixels off")


def test_each_header_stands_alone_and_all_of_the_library_links(prefix, tmp_path):
    for header in (prefix / "include/engram").iterdir():
        sh("cc", "-std=c11", "-fsyntax-only", header, *pkg_config(prefix, "--cflags"))
    sh("cc", "-shared", "-o", tmp_path / "whole.so", "-Wl,--no-undefined,--whole-archive",
       prefix / "lib/libengram.a", "-Wl,--no-whole-archive", *pkg_config(prefix, "--libs"))


def test_manuals_name_every_flag_and_variable(prefix):
    page = (prefix / "share/man/man1/engramd.1").read_text().replace("\\-", "-")
    operations = (ROOT / "docs/operations.md").read_text()
    names = set(re.findall(r"--[a-z-]+|ENGRAM_\w+", sh(prefix / "bin/engramd", "--help")))
    assert {name for name in names if name not in operations} == set()
    assert {name for name in names if name.startswith("--") and name not in page} == set()
    assert sh(prefix / "bin/engramd", "--version").split() == [
        "engramd", *pkg_config(prefix, "--modversion")]


def test_unit_is_valid_and_confined(prefix):
    unit = prefix / "lib/systemd/system/engramd.service"
    assert sh("sh", "-c", 'systemd-analyze verify --man=no "$0" 2>&1', unit) == ""
    checks = json.loads(sh("systemd-analyze", "security", "--offline=yes", "--threshold=15",
                           "--json=short", unit))
    assert {"User=/DynamicUser=", "ProtectSystem=", "NoNewPrivileges="} <= {
        check["name"] for check in checks if check["set"]}


def test_uninstall_takes_back_each_file(prefix, tmp_path):
    staged = tmp_path / "stage" / prefix.relative_to("/")
    shutil.copytree(prefix, staged)
    make(ROOT, "uninstall", f"DESTDIR={tmp_path}/stage", f"PREFIX={prefix}")
    assert [path for path in staged.rglob("*") if path.is_file()] == []
