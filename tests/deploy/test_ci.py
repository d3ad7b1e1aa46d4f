""".ci/run, with stand-ins for the programs that it calls."""
import os
import signal
import subprocess

import pytest

from harness import ROOT
from support import eventually

LINT = 'lint*) sleep 60 & touch "$STUBS/linting"; wait'
ONCE_LINTING = 'test) until [ -e "$STUBS/linting" ]; do sleep 0.02; done'


def start(folder, cases):
    """`cases` say what `make` does with its arguments. Otherwise it succeeds."""
    scripts = {"make": f'case "$*" in {cases};; esac', "apt-get": "", "micromamba": ""}
    for name, script in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    return subprocess.Popen(
        [ROOT / ".ci/run"], stdout=subprocess.PIPE, text=True,
        env={**os.environ, "PATH": f"{folder}:{os.environ['PATH']}", "STUBS": str(folder)})


@pytest.mark.parametrize("goal", ["all", "lint", "fuzz-programs", "unit-avx512", "test-deploy"])
def test_a_stage_that_fails_ends_the_run_and_says_so(tmp_path, goal):
    run = start(tmp_path, f"{goal}*) exit 3")
    assert "=== failed" in run.communicate(timeout=20)[0].splitlines()[-1]
    assert run.returncode == 3


def test_a_failure_leaves_no_stage_running(tmp_path):
    run = start(tmp_path, f"{LINT};; {ONCE_LINTING}; exit 3")
    run.communicate(timeout=20)  # until no process holds its output open
    assert run.returncode == 3


def test_a_signal_leaves_no_stage_running(tmp_path):
    run = start(tmp_path, f'{LINT};; {ONCE_LINTING}; sleep 60 & touch "$STUBS/testing"; wait')
    eventually((tmp_path / "testing").exists)
    run.terminate()
    run.communicate(timeout=20)
    assert run.returncode == -signal.SIGTERM
