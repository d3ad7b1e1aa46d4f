"""Runs the binary that $ENGRAMD names."""
import os
import re
import signal
import subprocess
import time
from pathlib import Path

from harness import ROOT
from harness.client import Client

BINARY = (ROOT / os.environ.get("ENGRAMD", "build/engramd")).resolve()
SANITIZE = os.environ.get("SANITIZE", "")
PATIENCE_SECONDS = 120
ADDRESS = re.compile(r"listening on (https?://[^\s\"]+:\d+)[\"\n]")
SANITIZER_REPORT = re.compile(r"Sanitizer|runtime error:")


def environment(extra=None):
    """Our own environment without its Engram settings, and with `extra`."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("ENGRAM_")}
    return {**kept, **{name: str(value) for name, value in (extra or {}).items()}}


def run(*arguments, env=None, **options):
    """Runs a command that ends by itself, such as `backup` or a start that must fail."""
    return subprocess.run([BINARY, *map(str, arguments)], env=environment(env), text=True,
                          capture_output=True, timeout=PATIENCE_SECONDS, **options)


class DaemonExited(AssertionError):
    """The daemon ended before it listened."""

    def __init__(self, status, log):
        super().__init__(f"engramd exited with {status}:\n{log}")
        self.status = status
        self.log = log


class Daemon:
    """One engramd on a free port of 127.0.0.1, with its database and log in `folder`.

    `flags` follow the harness's own, `prefix` is a command that executes the daemon (such as
    prlimit), and `tls` is the ssl.SSLContext for its clients. All may be changed between starts.
    `api` is a client that has the write key, if `env` sets one, and that outlives restarts.
    """

    def __init__(self, folder, *flags, env=None, prefix=(), database=None, tls=None):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.database = Path(database or self.folder / "engram.db")
        self.log_path = self.folder / "engramd.log"
        self.flags = list(flags)
        self.env = dict(env or {})
        self.prefix = list(prefix)
        self.tls = tls
        self.process = None
        self.url = None
        self.api = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *failure):
        self.stop()

    @property
    def pid(self):
        return self.process.pid

    @property
    def port(self):
        return int(self.url.rpartition(":")[2])

    @property
    def log(self):
        """All that it has written since it last started."""
        return self.log_path.read_text(errors="replace")

    def client(self, key=None, check=True):
        """A new client, which sends no key unless it is given one."""
        return Client(self.url, key=key, tls=self.tls, check=check)

    def start(self):
        own = {"--listen": "127.0.0.1:0", "--db": self.database}
        flags = [part for pair in own.items() if pair[0] not in self.flags for part in pair]
        command = [*self.prefix, BINARY, *flags, *self.flags]
        with self.log_path.open("wb") as log:
            self.process = subprocess.Popen(list(map(str, command)), env=environment(self.env),
                                            cwd=self.folder, stdin=subprocess.DEVNULL, stdout=log,
                                            stderr=log)
        self.url = self._await_address()
        self.api = self.api or self.client(key=self.env.get("ENGRAM_API_KEY"))
        self.api.move_to(self.url)
        return self

    def stop(self):
        """Sends SIGTERM, and insists on a clean end. Does nothing if it was already stopped."""
        if self.process:
            status = self._end(signal.SIGTERM)
            assert status == 0, f"engramd exited with {status}:\n{self.log[-4000:]}"

    def kill(self):
        """kill -9."""
        status = self._end(signal.SIGKILL)
        assert status == -signal.SIGKILL, f"engramd had ended with {status}:\n{self.log[-4000:]}"

    def restart(self, kill=False):
        """The port changes, but `api` and the models made from it follow."""
        if kill:
            self.kill()
        else:
            self.stop()
        return self.start()

    def _await_address(self):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            status = self.process.poll()
            found = ADDRESS.search(self.log)
            if found:
                return found[1]
            if status is not None:
                self.process = None
                raise DaemonExited(status, self.log)
            time.sleep(0.003)
        self.kill()
        raise TimeoutError(f"engramd never listened:\n{self.log}")

    def _end(self, number):
        process, self.process = self.process, None
        if self.api and number != signal.SIGKILL:
            self.api.close()
        process.send_signal(number)
        try:
            status = process.wait(PATIENCE_SECONDS)
        finally:
            process.kill()
        log = self.log
        report = SANITIZER_REPORT.search(log)
        assert not report, log[max(0, report.start() - 200):][:8000]
        return status
