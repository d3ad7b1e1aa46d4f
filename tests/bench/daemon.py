"""A daemon for a benchmark: how to start it, ask it, and see what it has used."""

import ctypes
import os
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import requests


class Daemon:
    def __init__(self, program: Path, folder: Path, *flags: str) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            address = f"127.0.0.1:{probe.getsockname()[1]}"
        self.url = f"http://{address}"
        self.command = [str(program), "--listen", address, "--db", str(folder / "engram.db"),
                        *flags]
        self.log = folder / "engramd.log"
        self.start()

    def start(self) -> None:
        environment = {name: value for name, value in os.environ.items()
                       if not name.startswith("ENGRAM_") or name == "ENGRAM_SIMD"}
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self.command, stderr=log, env=environment)
        while self.process.poll() is None:
            try:
                self.ask("GET", "/readyz")
                return
            except requests.ConnectionError:
                time.sleep(0.005)
        raise RuntimeError(self.log.read_text())

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()

    def ask(self, method: str, path: str, **options: Any) -> Any:
        reply = requests.request(method, self.url + path, timeout=3600, **options)
        if not reply.ok:
            raise RuntimeError(f"{method} {path}: {reply.text}")
        return reply.json() if "/json" in reply.headers.get("Content-Type", "") else reply.content

    def send(self, path: str, file: Path, **options: Any) -> Any:
        return self.ask("POST", path, data=file.read_bytes(), **options)

    def await_fits(self, model: str) -> None:
        """So that none is counted in the next step."""
        while self.ask("GET", model)["refit_pending"]:
            time.sleep(0.1)

    def memory_bytes(self, field: str) -> int:
        """VmRSS is what it holds, and VmHWM the most that it has held."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return 1024 * int(re.findall(rf"{field}:\s*(\d+)", status)[0])

    def forget_peak(self) -> None:
        """VmHWM starts again from what it holds now."""
        Path(f"/proc/{self.process.pid}/clear_refs").write_text("5")

    def cpu_seconds(self) -> float:
        """Of all its threads, and to the nanosecond, where /proc gives hundredths of a second."""
        clock = ctypes.c_int()
        ctypes.CDLL(None).clock_getcpuclockid(self.process.pid, ctypes.byref(clock))
        return time.clock_gettime(clock.value)


@contextmanager
def running(program: Path, *flags: str) -> Iterator[tuple[Daemon, Path]]:
    """A daemon, and the folder of its database, which lies on a real disk."""
    with tempfile.TemporaryDirectory(dir=program.parent) as folder:
        daemon = Daemon(program, Path(folder), *flags)
        try:
            yield daemon, Path(folder)
        finally:
            daemon.stop()
