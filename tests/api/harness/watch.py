"""Ways to watch a daemon from outside, and to hold it up."""
import contextlib
import http.client
import os
import re
import signal
import socket
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

from harness.client import Reply
from harness.daemon import PATIENCE_SECONDS


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


@contextlib.contextmanager
def repeating(*steps, pause=0):
    """Repeats each step in a thread of its own, at least once, and raises what any raised."""
    done = Event()

    def repeat(step):
        step()
        while not done.wait(pause):
            step()

    with ThreadPoolExecutor(len(steps)) as pool:
        futures = [pool.submit(repeat, step) for step in steps]
        try:
            yield
        finally:
            done.set()
            for future in futures:
                future.result()


def descriptors(daemon):
    return len(os.listdir(f"/proc/{daemon.pid}/fd"))


def children(daemon):
    """The process ids of its converters."""
    return [int(child) for task in Path(f"/proc/{daemon.pid}/task").iterdir()
            for child in (task / "children").read_text().split()]


def stat_of(process):
    """Its name and state, or None once it has gone."""
    try:
        return Path(f"/proc/{process}/stat").read_text().split()[1:3]
    except OSError:
        return None


def stop_converter(daemon):
    """Returns the process of its first ffmpeg, which then can end neither itself nor its job."""
    [child] = wait_until(lambda: [child for child in children(daemon)
                                  if (stat_of(child) or [""])[0] == "(ffmpeg)"])
    os.kill(child, signal.SIGSTOP)
    return child


def mebibytes(daemon, field="VmRSS"):
    status = Path(f"/proc/{daemon.pid}/status").read_text()
    return int(re.search(rf"{field}:\s*(\d+) kB", status)[1]) / 1024


def cpu_seconds(daemon):
    fields = Path(f"/proc/{daemon.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def metrics(api):
    """{sample with its labels: value}."""
    lines = api.get("/metrics").text.splitlines()
    return {line.rpartition(" ")[0]: float(line.rpartition(" ")[2])
            for line in lines if not line.startswith("#")}


@contextlib.contextmanager
def write_lock(daemon):
    """Holds the database's write lock, so that changes wait for up to ten seconds."""
    with contextlib.closing(sqlite3.connect(daemon.database, isolation_level=None)) as database:
        database.execute("BEGIN IMMEDIATE")
        yield


def send_raw(daemon, line, body=b"", length=None, headers=b""):
    """Returns a socket on which a request has been sent, or started if `length` says so."""
    connection = socket.create_connection(("127.0.0.1", daemon.port), PATIENCE_SECONDS)
    connection.sendall(b"%s HTTP/1.1\r\nHost: localhost\r\n%sContent-Length: %d\r\n\r\n%s"
                       % (line, headers, len(body) if length is None else length, body))
    return connection


def read_raw(connection):
    with connection:
        response = http.client.HTTPResponse(connection)
        response.begin()
        return Reply(response.status, response.headers, response.read())
