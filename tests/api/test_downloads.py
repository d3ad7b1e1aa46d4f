"""Exports that are taken slowly count against the budget, and still arrive whole."""
import contextlib
import os
import select
from pathlib import Path

import pytest

from harness.pictures import as_inputs, random_bits
from harness.watch import metrics, read_raw, send_raw, wait_until

WRITE_KEY, READ_KEY = "write-4f1c9a7e", "read-83b2d605"


@pytest.fixture
def large(start_daemon):
    """A daemon whose one model exports as 23 MB, which is more than a socket holds."""
    daemon = start_daemon(env={"ENGRAM_API_KEY": WRITE_KEY, "ENGRAM_READ_KEY": READ_KEY})
    model = daemon.api.create("large", kind="art2", input={"length": 60_000}, vigilance=0.99)
    model.cluster(as_inputs(random_bits(0, 36, 60_000)))
    return daemon


@contextlib.contextmanager
def stalled_exports(daemon, count):
    """Yields sockets on which the read key's exports have begun to arrive."""
    line, key = b"GET /v1/models/large/export", f"Authorization: Bearer {READ_KEY}\r\n".encode()
    with contextlib.ExitStack() as stack:
        sockets = [stack.enter_context(send_raw(daemon, line, headers=key)) for _ in range(count)]
        wait_until(lambda: len(select.select(sockets, [], [], 0)[0]) == count)
        yield sockets


def temporary_bytes(daemon):
    sizes = {}
    for link in Path(f"/proc/{daemon.pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            if "/.engram-" in os.readlink(link):
                sizes[link.stat().st_ino] = link.stat().st_size
    return sum(sizes.values())


def test_stalled_exports_are_counted_arrive_whole_and_leave_nothing(large):
    model = large.api.model("large")
    expected = model.export()
    wait_until(lambda: temporary_bytes(large) == 0)
    with stalled_exports(large, 3) as sockets:
        assert metrics(large.api)["engram_http_held_bytes"] == 3 * len(expected)
        model.patch("/clusters/0", {"label": "renamed"}).ok()
        assert b"renamed" in model.export()
        sockets.pop(0).close()
        assert all(read_raw(each).ok() == expected for each in sockets)
    wait_until(lambda: temporary_bytes(large) == metrics(large.api)["engram_http_held_bytes"] == 0)
