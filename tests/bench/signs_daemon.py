"""A daemon of the signs benchmark's own, and what the benchmark asks of it."""

import os
import re
import socket
import subprocess
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import requests


class Daemon:
    def __init__(self, program: Path, folder: Path) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            address = f"127.0.0.1:{probe.getsockname()[1]}"
        self.url = f"http://{address}"
        self.command = [str(program), "--listen", address, "--db", str(folder / "engram.db")]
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
        return reply.json() if reply.content else None

    def send(self, path: str, file: Path, **options: Any) -> Any:
        return self.ask("POST", path, data=file.read_bytes(), **options)

    def peak_bytes(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", status)[0])

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


class Prober(threading.Thread):
    """Within a `with`, recalls one picture about twenty times a second."""

    def __init__(self, daemon: Daemon, path: str, picture: Path) -> None:
        super().__init__()
        self.recall: Callable[[], Any] = lambda: daemon.send(path, picture)
        self.finished = threading.Event()
        self.latencies: list[float] = []
        self.failures = 0

    def run(self) -> None:
        while not self.finished.wait(0.05):
            start = time.monotonic()
            try:
                self.recall()
            except (RuntimeError, requests.RequestException):
                self.failures += 1
            self.latencies.append(time.monotonic() - start)

    def __enter__(self) -> "Prober":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.finished.set()
        self.join()
