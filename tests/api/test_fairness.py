"""Heavy requests hold up no others, and end when nobody wants them.

Each heavy request here would run a thousand times as long as a small one. So a test looks at the
order in which requests end, and never at the clock.
"""
import contextlib
import functools
import gzip
import json
import select
import signal
import sqlite3

import pytest

from harness import bombs, zoo
from harness.client import multipart
from harness.pictures import as_parts, examples, tar
from harness.watch import metrics, read_raw, send_raw, wait_until

KEYS = {"ENGRAM_API_KEY": "write-4f1c9a7e", "ENGRAM_READ_KEY": "read-83b2d605"}
ASYNC = {"Prefer": "respond-async"}
SIGNS = b"POST /v1/models/signs"
RECALLS_RUNNING = 'engram_requests_running{lane="recall"}'
RECALLS_WAITING = 'engram_queue_depth{lane="recall"}'
NOISE_TEST = "/evaluate?noise=0.5&trials=70000"


@functools.cache
def blank_archive():
    return tar(dict.fromkeys((f"blank/{number}.png" for number in range(1000)),
                             bombs.blank_png(2000)))


@functools.cache
def heavy(name):
    """The line, body and headers of a heavy request."""
    form, content_type = multipart([("image", "a.png", bombs.blank_png(4096))] * 50)
    return {
        "archive": (SIGNS + b"/recall", blank_archive(), b""),
        "form": (SIGNS + b"/recall", form, b"Content-Type: %s\r\n" % content_type.encode()),
        "small": (SIGNS + b"/recall", gzip.compress(blank_archive()), b""),
        "noise": (SIGNS + NOISE_TEST.encode(), b"", b""),
        "training": (SIGNS + b"/train?label=blank", blank_archive(), b""),
    }[name]


@pytest.fixture
def start(start_daemon):
    def start_with_signs(*flags):
        daemon = start_daemon("--workers", 1, *flags, env=KEYS)
        daemon.api.create("signs", topology={"k": 50}).train(parts=as_parts(examples()))
        return daemon

    return start_with_signs


def running(daemon, *other_gauges):
    return sum(value for name, value in metrics(daemon.api).items()
               if name.startswith(("engram_requests_running", *other_gauges))
               and "status" not in name)


@contextlib.contextmanager
def busy_with(daemon, *names):
    """Yields the sockets of heavy requests, which all run or wait by then."""
    with contextlib.ExitStack() as stack:
        sockets = []
        for name in names:
            line, body, headers = heavy(name)
            key = KEYS["ENGRAM_API_KEY" if name == "training" else "ENGRAM_READ_KEY"]
            headers += b"Authorization: Bearer %s\r\n" % key.encode()
            sockets.append(stack.enter_context(send_raw(daemon, line, body, headers=headers)))
        wait_until(lambda: running(daemon, "engram_queue_depth") == len(names))
        yield sockets


def answered(sockets):
    return select.select(sockets, [], [], 0)[0]


@pytest.mark.parametrize("name, count", [("archive", 3), ("form", 40), ("small", 60)])
def test_a_small_recall_and_the_metrics_pass_heavy_recalls(start, name, count):
    daemon = start()
    with busy_with(daemon, *[name] * count) as sockets:
        assert daemon.api.model("signs").recall(examples()["stop"])[0]["label"] == "stop"
        assert daemon.api.model("signs").show()["pattern_count"] == 12
        assert daemon.api.get("/v1/jobs").ok() == {"jobs": []}
        assert not answered(sockets)
        daemon.kill()


def test_requests_that_had_to_start_again_are_answered_whole(start):
    daemon = start()
    cue = examples("noisy")["stop"]
    body = gzip.compress(tar({**{f"{number}.png": bombs.blank_png(2000) for number in range(8)},
                              "cue.png": cue}))
    key = b"Authorization: Bearer %s\r\n" % KEYS["ENGRAM_READ_KEY"].encode()
    with busy_with(daemon, *["archive"] * 17):
        sent = [send_raw(daemon, SIGNS + b"/recall", body, headers=key) for _ in range(20)]
        wait_until(lambda: answered(sent) or metrics(daemon.api)[RECALLS_RUNNING] == 17
                   and metrics(daemon.api)[RECALLS_WAITING] > 0)
    for each in sent:
        results = read_raw(each).ok()["results"]
        assert [result["label"] for result in results] == [None] * 8 + ["stop"]


def test_a_replicas_recalls_that_wait_for_its_database_hold_up_no_plain_one(start_daemon):
    writer = start_daemon()
    zoo.populate(writer.api, ["photo"])
    writer.stop()
    replica = start_daemon("--read-only", "--workers", 1, database=writer.database)
    inputs = {"inputs": zoo.inputs("photo", 0, 1)}
    line, body = b"POST /v1/models/photo/recall?include=image", json.dumps(inputs).encode()
    with contextlib.closing(sqlite3.connect(writer.database, isolation_level=None)) as litestream:
        litestream.execute("PRAGMA locking_mode = EXCLUSIVE")
        litestream.execute("BEGIN EXCLUSIVE")
        waiting = [send_raw(replica, line, body) for _ in range(40)]
        wait_until(lambda: running(replica) > 1)
        assert replica.api.model("photo").recall(inputs)[0]["candidates"]
        assert not answered(waiting)
    assert all(read_raw(each).ok()["results"][0]["image"] for each in waiting)


def test_the_read_keys_noise_tests_block_nothing_and_the_operator_can_end_them(start):
    daemon = start("--log-format", "json")
    signs, reader = daemon.api.model("signs"), daemon.client(KEYS["ENGRAM_READ_KEY"])
    ids = [reader.model("signs").post(NOISE_TEST, headers=ASYNC).ok(202)["id"] for _ in range(12)]
    wait_until(lambda: '"message":"job started"' in daemon.log)
    assert f'"job":"{ids[0]}"' in daemon.log

    daemon.api.model("copy").post("/import", signs.export()).ok(201)
    correction = signs.post("/train", examples("noisy")["stop"], label="stop", headers=ASYNC)
    done = daemon.api.await_job(correction.headers["Location"])
    assert done.pop("result")["added"] == 1

    *listed, last = daemon.api.get("/v1/jobs").ok()["jobs"]
    assert [job["id"] for job in listed] == ids and last == done
    assert {job["status"] for job in listed} == {"running", "queued"}
    assert {(job["method"], job["path"]) for job in listed} == {("POST", signs.path + "/evaluate")}
    for job in reversed(listed):
        assert daemon.api.delete(f"/v1/jobs/{job['id']}").ok()["status"] == "cancelled"
    wait_until(lambda: running(daemon) == 0)


def test_the_read_key_cannot_cancel_what_the_write_key_started(start):
    daemon = start()
    location = daemon.api.model("signs").post(NOISE_TEST, headers=ASYNC).headers["Location"]
    daemon.client(KEYS["ENGRAM_READ_KEY"]).delete(location).fails(403, "forbidden")


def test_work_ends_when_its_client_has_gone(start):
    daemon = start()
    before = daemon.api.model("signs").show()
    with busy_with(daemon, "archive", "noise", "training"):
        wait_until(lambda: running(daemon) == 3)
    wait_until(lambda: daemon.log.count("code=cancelled") == 3)
    assert daemon.api.model("signs").show() == before


def test_a_stop_ends_long_work_and_says_so(start):
    daemon = start()
    signs = daemon.api.model("signs")
    with busy_with(daemon, "noise") as sockets:
        daemon.process.send_signal(signal.SIGTERM)
        read_raw(sockets[0]).fails(503, "stopping", "nothing was changed")
    assert daemon.process.wait(60) == 0
    daemon.restart()
    assert signs.show()["pattern_count"] == 12


def test_a_read_is_refused_once_it_has_used_up_its_time(start):
    signs = start("--work-limit", 1).api.model("signs")
    signs.post(NOISE_TEST).fails(413, "too_many_inputs", "1 s", "--work-limit")
