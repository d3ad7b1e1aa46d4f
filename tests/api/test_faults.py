"""A full disk, I/O errors and failed allocations: a clear error, no change, and no restart."""
import contextlib
import errno
import http.client
import itertools

import pytest

from harness import zoo
from harness.daemon import SANITIZE
from harness.faults import ALLOCATE, FOREVER, READ, SYNC, WRITE, Faults, SmallDisk
from harness.pictures import as_inputs, encode, examples, random_bits, tar

CHANGES = {
    "train": ("POST", "/v1/models/hamming/train", zoo.lesson("hamming", 1)),
    "cluster": ("POST", "/v1/models/art1/cluster", zoo.lesson("art1", 1)),
    "forget": ("DELETE", "/v1/models/hopfield/patterns/2", None),
    "replace": ("POST", "/v1/models/art1/rename", {"to": "art2", "replace": True}),
}


@pytest.fixture(scope="module")
def faults(tmp_path_factory):
    return Faults(tmp_path_factory.mktemp("faults"))


@pytest.fixture
def disk(tmp_path):
    with contextlib.closing(SmallDisk(tmp_path / "disk", mebibytes=8)) as small:
        yield small


@pytest.fixture
def cramped(disk, start_daemon):
    return start_daemon(prefix=disk.prefix, database=disk.folder / "engram.db")


def everything(api):
    """Each model as memory has it, with its revision, and as the database has it."""
    models = {shown["name"]: shown for shown in api.get("/v1/models", check=False).ok()["models"]}
    return {name: (shown, zoo.state(api.model(name), shown["kind"]))
            for name, shown in models.items()}


def assert_disk_agrees(daemon):
    in_memory = everything(daemon.api)
    assert everything(daemon.restart(kill=True).api) == in_memory


def test_a_full_disk_refuses_changes_serves_reads_and_heals(disk, cramped):
    api = cramped.api
    zoo.populate(api)
    cramped.restart()  # so that the log has no room to spare
    before = everything(api)
    with disk.full():
        for kind in zoo.KINDS:
            zoo.teach(api.model(kind), kind, 1).fails(507, "disk_full", "free some space")
        for change in CHANGES.values():
            api.request(*change).fails(507, "disk_full")
        api.model("new").put().fails(507, "disk_full")
        assert everything(api) == before
        assert everything(cramped.restart(kill=True).api) == before
    for kind in zoo.KINDS:
        zoo.teach(api.model(kind), kind, 1).ok()
    assert_disk_agrees(cramped)


def test_a_batch_too_large_for_the_disk_does_not_leave_it_full(disk, cramped):
    model = cramped.api.create(kind="art2", input={"length": 60000}, vigilance=0.99)
    free = disk.free_bytes
    too_much = {"inputs": as_inputs(random_bits(0, 20, 60000))}
    model.post("/cluster", too_much).fails(507, "disk_full")
    assert model.show()["cluster_count"] == 0
    assert disk.free_bytes > 0.9 * free
    model.cluster(too_much["inputs"][:2])
    cramped.restart(kill=True)
    assert model.show()["cluster_count"] == 2


def test_an_upload_that_the_disk_cannot_hold_is_refused(disk, cramped):
    model = cramped.api.create(kind="hamming")
    archive = tar({"stop/a.png": examples()["stop"], "padding": bytes(40 << 20)})
    model.post("/train", archive, label="stop").fails(507, "disk_full", "TMPDIR")
    model.train(examples()["stop"], label="stop")


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("call, cause, times, error", [
    (WRITE, errno.EIO, 1, (500, "storage_error")),
    (WRITE, errno.ENOSPC, FOREVER, (507, "disk_full")),
    (SYNC, errno.EIO, FOREVER, (500, "storage_error")),
    (SYNC, errno.EDQUOT, 1, (507, "disk_full")),
], ids=["one-write", "no-space", "syncs", "quota-at-sync"])
def test_each_write_and_sync_in_turn(start_daemon, faults, change, call, cause, times, error):
    daemon = start_daemon(env=faults.env)
    zoo.populate(daemon.api, ["hopfield", "hamming", "art1", "art2"])
    before = everything(daemon.restart().api)
    for after in itertools.count():
        with faults.failing(call, cause, after, times):
            reply = daemon.api.request(*CHANGES[change])
            struck = faults.struck
            recalled = zoo.answers(daemon.api.model("hamming"), "hamming")
        if reply.status < 300:
            break
        assert struck
        reply.fails(*error)
        assert recalled == before["hamming"][1][:3]
        assert daemon.api.get("/v1/models", check=False).json["models"] == [
            shown for shown, _ in before.values()]
    assert after > 0
    assert everything(daemon.api) != before
    assert_disk_agrees(daemon)


@pytest.mark.parametrize("request_", [CHANGES["train"], ("GET", "/v1/models/hamming/export")])
def test_a_read_that_fails_is_not_taken_for_damage(start_daemon, faults, request_):
    daemon = start_daemon(env=faults.env)
    zoo.populate(daemon.api, ["hamming"])
    for after in itertools.count():
        with faults.failing(READ, after=after):
            reply = daemon.api.request(*request_)
        if reply.status == 200:
            break
        reply.fails(500, "storage_error", "Input/output error")
    assert after > 0
    assert_disk_agrees(daemon)


@pytest.mark.parametrize("times", [1, FOREVER])
def test_a_commit_whose_fsync_failed_does_not_come_back_after_a_kill(start_daemon, faults, times):
    daemon = start_daemon(env=faults.env)
    zoo.populate(daemon.api, ["hamming"])
    before = everything(daemon.api)
    with faults.failing(SYNC, times=times):
        daemon.api.request(*CHANGES["train"]).fails(500, "storage_error", "Input/output error")
        daemon.kill()
    assert everything(daemon.start().api) == before


def test_a_failed_checkpoint_loses_nothing(start_daemon, faults):
    daemon = start_daemon(env=faults.env)
    zoo.populate(daemon.api, ["hamming"])
    before = everything(daemon.api)
    with faults.failing(WRITE, after=3):
        daemon.stop()
    assert faults.struck
    assert everything(daemon.start().api) == before


@pytest.mark.skipif(bool(SANITIZE), reason="a sanitizer must keep the allocator to itself")
@pytest.mark.parametrize("times", [1, FOREVER])
@pytest.mark.parametrize("body", [
    examples()["stop"],
    encode(random_bits(0, 20, 20) * 255, "JPEG"),
], ids=["png", "jpeg"])
def test_each_allocation_in_turn_also_within_the_libraries(start_daemon, faults, body, times):
    """tests/unit/server/api/allocation_test.c does every route, but not the decoders' insides."""
    daemon = start_daemon(env=faults.env)
    model = daemon.api.create(kind="hamming")
    model.train(body, label="stop")
    expected = model.recall(body)
    for after in itertools.count():
        reply = None
        with faults.failing(ALLOCATE, errno.ENOMEM, after, times):
            with contextlib.suppress(ConnectionError, http.client.HTTPException):
                reply = model.post("/recall", body, check=False)
        if not faults.struck:
            break
        if reply and reply.status == 200:
            assert reply.json["results"] == expected
        else:
            assert not reply or reply.status == 503, (after, reply)
    assert after > 20
    assert model.recall(body) == expected
