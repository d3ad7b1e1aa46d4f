"""A full disk, I/O errors, failed allocations and a kill in mid-write: all of a change or none."""
import contextlib
import errno
import http.client
import io
import itertools
import shutil
import sqlite3
import tarfile

import numpy as np
import pytest

from harness import ROOT, frames, zoo
from harness.daemon import SANITIZE, DaemonExited
from harness.faults import (ALLOCATE, FOREVER, KILL, READ, SYNC, WRITE, Faults, SmallDisk,
                            call_numbers)
from harness.fixtures import FOLDER
from harness.models import settled
from harness.pictures import as_inputs, b64, encode, examples, random_bits, tar
from harness.watch import wait_until

CHANGES = {
    "train": ("POST", "/v1/models/hamming/train", zoo.teaching("hamming", 1)),
    "cluster": ("POST", "/v1/models/art1/cluster", zoo.teaching("art1", 1)),
    "forget": ("DELETE", "/v1/models/hopfield/patterns/2", None),
    "replace": ("POST", "/v1/models/art1/rename", {"to": "art2", "replace": True}),
    "relabel": ("PATCH", "/v1/models/hamming/patterns?label=stop", {"label": "halt"}),
    "take-back": ("DELETE", "/v1/models/hamming/patterns?batch=1", None),
    "copy": ("POST", "/v1/models/hamming/copy", {"to": "copy"}),
}
# Too small for a detector, whose fit would take most of the time.
SPECK = {"objects": [{"box": [20, 20, 26, 26], "label": "speck"}]}
FRAME_CHANGES = {
    "teach-frame": ("POST", "/v1/models/photo/train",
                    {"inputs": [frames.annotated(1, {}) | SPECK]}),
    "forget-frame": ("DELETE", "/v1/models/photo/frames/1", None),
    "forget-object": ("DELETE", "/v1/models/photo/patterns/1", None),
}
FAULTS = {
    "one-write": (WRITE, errno.EIO, 1, (500, "storage_error")),
    "no-space": (WRITE, errno.ENOSPC, FOREVER, (507, "disk_full")),
    "syncs": (SYNC, errno.EIO, FOREVER, (500, "storage_error")),
    "quota-at-sync": (SYNC, errno.EDQUOT, 1, (507, "disk_full")),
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


def prepare(daemon, change):
    """Makes the models that a change needs, leaves nothing to be written, and returns it."""
    if change in CHANGES:
        zoo.populate(daemon.api, ["hopfield", "hamming", "art1", "art2"])
    else:
        daemon.api.create("photo", kind="photo").train([frames.annotated(0, {}) | SPECK])
    daemon.restart()
    return {**CHANGES, **FRAME_CHANGES}[change]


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


def test_a_fit_that_a_full_disk_cannot_keep_serves_all_the_same(disk, cramped, tmp_path):
    def stored_detector():
        """From a copy, since SQLite would resolve the path outside the disk's namespace."""
        for name in ("engram.db-wal", "engram.db"):
            shutil.copy(disk.view / name, tmp_path / name)
        with contextlib.closing(sqlite3.connect(tmp_path / "engram.db")) as copy:
            return copy.execute("SELECT digest FROM derived WHERE state = 'detector'").fetchall()

    def detect():
        found = model.post("/detect", frames.unannotated(0), min_score=0).ok()["results"]
        return [(each["box"], each["score"]) for each in found[0]["detections"]]

    model = cramped.api.create("road", kind="photo")
    first, second, *_ = examples().values()
    model.train(first, label="first")
    before = detect()
    outdated = stored_detector()
    model.train(second, label="second")
    with disk.full():  # in the pause before the detector's fit
        after = detect()
        wait_until(lambda: "the refit of road will be tried again" in cramped.log)
    assert after != before
    model.post("/rename", {"to": "street"}).ok()  # which stores the model, but not that fit
    cramped.kill()
    assert outdated and stored_detector() != outdated
    model = cramped.start().api.model("street")
    assert detect() == after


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


def fill(model, inputs_of):
    """Teaches ever smaller batches, until the disk takes not even one more input."""
    seeds = itertools.count()
    for count in 64, 8, 1:
        while (reply := model.post("/train", {"inputs": inputs_of(next(seeds), count)},
                                   check=False)).status == 200:
            pass
        reply.fails(507, "disk_full", "free some space")


def noisy_frames(seed, count, side=200):
    rng = np.random.default_rng(seed)
    return [{"image": b64(encode(rng.integers(0, 256, (side, side, 3)), compress_level=0)),
             **SPECK}
            for _ in range(-(-count // 4))]


def long_bits(seed, count):
    return as_inputs(random_bits(seed, 8 * count, 8000), ["speck"] * 8 * count)


@pytest.mark.parametrize("kind, path, query, restarts", [
    ("hamming", "", {}, False), ("hamming", "/patterns", {"label": "speck"}, True),
    ("photo", "", {}, True), ("photo", "/patterns", {"label": "speck"}, False),
    ("photo", "/frames/1", {}, False), ("photo", "/patterns", {"batch": 1}, True),
])
def test_deleting_works_on_a_disk_that_engram_filled(disk, cramped, kind, path, query, restarts):
    is_photo = kind == "photo"
    model = cramped.api.create(kind=kind, **({} if is_photo else {"input": {"length": 8000}}))
    fill(model, noisy_frames if is_photo else long_bits)
    assert sum(file.stat().st_size for file in disk.view.glob("engram.db*")) > 2 << 20
    if restarts:
        cramped.restart(kill=True)
    assert model.delete(path, **query).status in (200, 204)
    if path:
        model.delete().ok(204)
    cramped.api.create(kind="hamming", input={"length": 8000}).train(long_bits(0, 64))


@pytest.fixture
def roomier(tmp_path, start_daemon):
    """Its disk holds more frames than a change keeps in memory."""
    with contextlib.closing(SmallDisk(tmp_path / "disk", mebibytes=40)) as disk:
        daemon = start_daemon("--model-memory", 110, prefix=disk.prefix,
                              database=disk.folder / "engram.db")
        yield daemon
        daemon.stop()


def test_forgetting_works_on_a_filled_disk_although_the_frames_outgrow_memory(roomier):
    model = roomier.api.create(kind="photo")
    for first in 0, 1000:  # a restart empties the log, which leaves room for a few more
        fill(model, lambda seed, count: noisy_frames(first + seed, count, side=600))
        roomier.restart()
    model.delete("/patterns", label="speck").ok()


def test_a_request_is_not_refused_for_its_own_temporary_files(roomier):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        clip, link = tarfile.TarInfo("a.mp4"), tarfile.TarInfo("b.mp4")
        clip.size, link.type, link.linkname = 12 << 20, tarfile.LNKTYPE, "a.mp4"
        video = (ROOT / "examples/drive/drive.mp4").read_bytes()
        archive.addfile(clip, io.BytesIO(video.ljust(clip.size, b"\0")))
        archive.addfile(link)
    model = roomier.api.create(kind="photo")
    model.post("/train", packed.getvalue(), background=True, dry_run=True).ok()


def test_an_upload_that_the_disk_cannot_hold_is_refused(disk, cramped):
    model = cramped.api.create(kind="hamming")
    archive = tar({"stop/a.png": examples()["stop"], "padding": bytes(40 << 20)})
    model.post("/train", archive, label="stop").fails(507, "disk_full", "TMPDIR")
    model.train(examples()["stop"], label="stop")


def test_a_video_whose_copy_the_disk_cannot_hold_is_refused(disk, cramped):
    model, free = cramped.api.create(kind="photo"), disk.free_bytes
    clip = (ROOT / "examples/drive/drive.mp4").read_bytes().ljust(20 << 20, b"\0")
    model.post("/train", tar({"a.mp4": clip}, "gz"), background=True).fails(507, "disk_full")
    assert model.listed("frames") == [] and disk.free_bytes > 0.9 * free


@pytest.mark.parametrize("cause", [KILL, errno.ENOSPC], ids=["kill", "no-space"])
def test_a_drawing_whose_teaching_is_cut_short_is_kept_whole_or_not_at_all(start_daemon, faults,
                                                                           cause):
    daemon = start_daemon(env=faults.env)
    model, drawing = daemon.api.create(kind="photo"), examples()["stop"]
    daemon.restart()
    for after in call_numbers():
        reply = None
        with faults.failing(WRITE, cause, 8 * after):  # each try takes a fit
            with contextlib.suppress(ConnectionError, http.client.HTTPException):
                reply = model.post("/train", drawing, label="stop", check=False)
            daemon.kill()
        daemon.start()
        if patterns := model.listed("patterns"):
            break
        assert faults.struck and model.listed("batches") == []
        assert cause == KILL or reply.fails(507, "disk_full")
    assert after > 0 and [each["drawing"] for each in patterns] == [True]
    assert model.recall(drawing)[0]["label"] == "stop" and model.show()["refit_pending"]


@pytest.mark.parametrize("change, fault", [*itertools.product(CHANGES, FAULTS),
                                           *zip(FRAME_CHANGES, ["one-write", "syncs", "no-space"])])
def test_each_write_and_sync_in_turn(start_daemon, faults, change, fault):
    daemon, (call, cause, times, error) = start_daemon(env=faults.env), FAULTS[fault]
    request, kind = prepare(daemon, change), "hamming" if change in CHANGES else "photo"
    before = everything(daemon.api)
    for after in itertools.count() if change in CHANGES else call_numbers():
        with faults.failing(call, cause, after, times):
            reply = daemon.api.request(*request)
            struck = faults.struck
            recalled = zoo.answers(daemon.api.model(kind), kind)
        if reply.status < 300:
            break
        assert struck
        reply.fails(*error)
        assert recalled == before[kind][1][:3]
        assert daemon.api.get("/v1/models", check=False).json["models"] == [
            shown for shown, _ in before.values()]
    assert after > 0
    assert everything(daemon.api) != before
    assert_disk_agrees(daemon)


@pytest.mark.parametrize("change", ["train", "replace", "relabel", "take-back", "copy",
                                    *FRAME_CHANGES])
def test_a_kill_at_each_write_leaves_all_of_a_change_or_none(start_daemon, faults, change):
    victim = start_daemon(env=faults.env)
    request = prepare(victim, change)
    twin = start_daemon(database=shutil.copy(victim.database, victim.folder / "twin.db"))
    before = everything(victim.api)
    assert twin.api.request(*request).status < 300
    for after in call_numbers():
        with faults.failing(WRITE, KILL, after):
            with contextlib.suppress(ConnectionError, http.client.HTTPException):
                victim.api.request(*request, check=False)
            victim.kill()
        found = everything(victim.start().api)
        if found != before:
            break
        assert faults.struck
    assert after > 0
    assert found == everything(twin.api)


@pytest.mark.parametrize("journal", ["wal", "delete"], ids=["database", "backup"])
@pytest.mark.parametrize("cause", [KILL, errno.ENOSPC], ids=["kill", "no-space"])
def test_a_migration_that_is_cut_short_is_done_whole_next_time(start_daemon, faults, tmp_path,
                                                               journal, cause):
    def old_database(name):
        path = shutil.copy(FOLDER / "v1" / "engram.db", tmp_path / name)
        with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as database:
            database.executescript(f"""PRAGMA journal_mode = {journal}; PRAGMA foreign_keys = ON;
                                       DELETE FROM models WHERE kind = 'photo'""")  # slow to fit
        return path

    expected = everything(start_daemon(database=old_database("whole.db")).api)
    daemon = start_daemon(env=faults.env)
    daemon.kill()
    for after in call_numbers():
        daemon.database = old_database(f"{after}.db")
        with faults.failing(WRITE, cause, after):
            try:
                daemon.start().kill()
            except DaemonExited as exited:
                assert cause == KILL or (exited.status == 1 and "disk is full" in exited.log)
        assert everything(daemon.start().api) == expected
        daemon.kill()
        if not faults.struck:
            break
    assert after > 10 and len(expected) == 4


@pytest.mark.parametrize("cause", [KILL, errno.ENOSPC], ids=["kill", "no-space"])
def test_a_migration_that_is_cut_short_leaves_the_frames_of_format_2(start_daemon, faults, tmp_path,
                                                                     cause):
    def version_and_rows(path):
        with contextlib.closing(sqlite3.connect(path)) as database:
            [(version,)] = database.execute("PRAGMA user_version")
            return version, sorted(line for line in database.iterdump()
                                   if version == 2 or line.startswith('INSERT INTO "teachings"'))

    def old_database(name):
        path = shutil.copy(FOLDER / "v2" / "engram.db", tmp_path / name)
        with contextlib.closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA journal_mode = WAL")
        return path

    before = version_and_rows(old_database("untouched.db"))
    daemon = start_daemon(env=faults.env, database=old_database("whole.db"))
    daemon.kill()
    expected = version_and_rows(daemon.database)
    for after in call_numbers():
        daemon.database = old_database(f"{after}.db")
        with faults.failing(WRITE, cause, after), contextlib.suppress(DaemonExited):
            daemon.start().kill()
        if (found := version_and_rows(daemon.database)) != before:
            break
    assert after > 10 and found == expected


def test_a_kill_at_each_write_of_the_erasing_that_follows_a_deletion(start_daemon, faults):
    daemon = start_daemon(env=faults.env)
    large = daemon.api.create(kind="art2", input={"length": 20_000})
    large.cluster(as_inputs(random_bits(0, 1, 20_000)))
    zoo.populate(daemon.api, ["hamming", "art1"])
    large.delete().ok(204)
    expected = everything(daemon.api)
    daemon.kill()
    log = daemon.database.with_name("engram.db-wal")
    untidy = {path: path.read_bytes() for path in (daemon.database, log)}
    for after in call_numbers():
        for path, content in untidy.items():
            path.write_bytes(content)
        with faults.failing(WRITE, KILL, after), contextlib.suppress(DaemonExited):
            daemon.start()
            wait_until(lambda: faults.struck or log.stat().st_size == 0)
            daemon.kill()
        assert everything(daemon.start().api) == expected
        daemon.kill()
        if not faults.struck:
            break
    assert after > 10


@pytest.mark.skipif(bool(SANITIZE), reason="four detectors would take a minute")
def test_a_detectors_refit_that_cannot_be_saved_is_done_after_a_restart(start_daemon, faults):
    daemon = start_daemon(env=faults.env)
    model = daemon.api.create(kind="photo")
    *first, last = (frames.annotated(seed, {0: "a", 1: "b", 2: "c"}) for seed in range(3))
    model.train(first)
    assert model.train([last])["refit_pending"]
    with faults.failing(WRITE, errno.ENOSPC):
        wait_until(lambda: "will be tried again" in daemon.log)
        assert model.post("/detect", frames.unannotated(0)).ok()["results"][0]["detections"]
        assert model.show()["refit_pending"]
        daemon.kill()
    daemon.start()
    settled(model)
    fresh = daemon.api.model("fresh")
    fresh.post("/import", model.export()).ok(201)
    found, expected = (each.post("/detect", frames.unannotated(3), min_score=0).ok()["results"]
                       for each in (model, fresh))
    assert found == expected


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
