"""Many clients on one model at once. Run under the sanitizers, these also look for races."""
import functools
import itertools
import os
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import ROOT, frames, zoo
from harness.daemon import SANITIZE
from harness.pictures import as_parts, examples
from harness.watch import descriptors, mebibytes, repeating, wait_until
from harness.writer import Writer

DATA = {"hopfield": "image", "hamming": "bits", "photo": "image", "art1": "bits", "art2": "vector"}


def is_slow(kind):
    """Under a sanitizer each change to a photo model takes about a second."""
    return SANITIZE and kind == "photo"


def assert_disk_agrees(daemon, names, kind):
    for model in map(daemon.api.model, names):
        wait_until(lambda: not model.get().json.get("refit_pending"))
    before = [zoo.state(daemon.api.model(name), kind) for name in names]
    daemon.restart()  # which also lets the sanitizers report leaks
    assert [zoo.state(daemon.api.model(name), kind) for name in names] == before


def read_somehow(api, name, kind, turn):
    """The model may be gone or empty at any moment, but nothing else may go wrong."""
    noun = zoo.entries_name(kind)
    reads = [("POST", f"/recall?include={DATA[kind]}", {"inputs": zoo.inputs(kind, 0)}),
             ("GET", ""),
             ("GET", f"/{noun}?include={DATA[kind]}&limit=3"), ("GET", "/export"),
             ("POST", "/recall", {"inputs": zoo.inputs(kind, 1, 40)})]
    if kind == "photo":
        frame = {"inputs": [frames.annotated(0, {0: "stop"})]}
        reads += [("POST", "/detect", frames.unannotated(0)), ("GET", "/frames?include=image"),
                  ("GET", "/batches"), ("POST", "/evaluate?include=mistakes", frame),
                  ("POST", "/audit"), ("POST", "/discover", {"inputs": zoo.inputs(kind, 2)})]
    method, path, *body = reads[next(turn) % len(reads)]
    reply = api.request(method, f"/v1/models/{name}{path}", *body, check=False)
    assert reply.status == 200 or reply.json["code"] in ("model_not_found", "empty_model",
                                                         "no_detector"), reply


@pytest.mark.parametrize("kind", zoo.KINDS)
def test_recall_training_deleting_and_renaming_at_once(daemon, kind):
    writers = [Writer(kind, seed) for seed in range(3)]
    names, steps = writers[0].names, 3 if is_slow(kind) else 6 if kind == "photo" else 15
    readers = [functools.partial(read_somehow, daemon.api, name, kind, itertools.count())
               for name in names]
    pause = 0.05 if kind == "photo" else 0.002  # reads would leave its fits little CPU
    with repeating(*readers, pause=pause), ThreadPoolExecutor() as pool:
        list(pool.map(lambda writer: [writer.step(daemon.api) for _ in range(steps)], writers))
    assert sum(status < 300 for writer in writers for _, status in writer.answered) >= steps
    assert_disk_agrees(daemon, names, kind)


@pytest.mark.parametrize("kind", zoo.KINDS)
def test_no_recall_fails_or_mixes_two_models_during_a_swap(daemon, kind):
    inputs, live = zoo.inputs(kind, 0, 4 if is_slow(kind) else 40), daemon.api.model("live")
    exports, expected = [], []
    for seed in range(2):
        model = daemon.api.create(**zoo.settings(kind))
        zoo.teach(model, kind, seed).ok()
        exports.append(model.export())
        expected.append(model.recall(inputs, include=DATA[kind], check=False))
    assert expected[0] != expected[1]
    live.post("/import", exports[0]).ok(201)

    def recall():
        return expected.index(live.recall(inputs, include=DATA[kind], check=False))

    with repeating(recall, recall, pause=0.001):
        for turn in [1, 0] * (1 if is_slow(kind) else 3):
            daemon.api.model("next").post("/import", exports[turn]).ok(201)
            daemon.api.model("next").post("/rename", {"to": "live", "replace": True}).ok()
            assert recall() == turn


def test_a_replica_shows_a_photo_although_the_database_is_ahead_of_it(start_daemon):
    writer = start_daemon()
    zoo.populate(writer.api, ["photo"])
    replica = start_daemon("--read-only", database=writer.database)
    writer.api.model("photo").delete("/patterns/1").ok(204)
    assert replica.api.model("photo").recall(zoo.inputs("photo", 0), include="image")[0]["image"]


def test_a_refit_takes_in_the_changes_made_meanwhile_and_survives_a_kill(daemon):
    model = daemon.api.create(kind="photo")
    zoo.teach(model, "photo", 0, 104).ok()  # too many for a refit within the request
    assert zoo.teach(model, "photo", 1, 1).ok()["refit_pending"]
    for turn in range(1, 3 if is_slow("photo") else 5):
        added = model.train(zoo.inputs("photo", 10 + turn, 1), label=f"new {turn}")["patterns"][0]
        model.patch(f"/patterns/{turn}", {"label": "relabelled"}).ok()
        model.delete(f"/patterns/{10 + turn}").ok(204)
        time.sleep(0.1)  # so that the changes straddle the start of a refit
        best = model.recall(zoo.inputs("photo", 10 + turn, 1))[0]["candidates"][0]
        assert (best["label"], best["pattern_id"]) == (added["label"], added["id"])
    model.delete("/patterns/20").ok(204)
    daemon.restart(kill=True)
    wait_until(lambda: not model.show()["refit_pending"])
    fresh = daemon.api.model("fresh")
    fresh.post("/import", model.export()).ok(201)
    assert zoo.answers(model, "photo") == zoo.answers(fresh, "photo")


def test_writers_of_one_model_lose_no_update(daemon):
    model = daemon.api.create(**zoo.settings("hamming"))
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda seed: zoo.teach(model, "hamming", seed).ok(), range(40)))
    ids = [pattern["id"] for reply in replies for pattern in reply["patterns"]]
    assert sorted(ids) == [pattern["id"] for pattern in model.listed("patterns")]
    assert len({reply["revision"] for reply in replies}) == 40
    assert_disk_agrees(daemon, [model.name], "hamming")


def test_renames_that_cross_do_not_deadlock(daemon):
    def move(names):
        daemon.api.model(names[0]).put(body=zoo.settings("hamming"))
        return daemon.api.model(names[0]).post("/rename", {"to": names[1], "replace": True}).status

    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(move, list(itertools.permutations("abc", 2)) * 10)) <= {200, 404}


@pytest.mark.slow
@pytest.mark.skipif(bool(SANITIZE), reason="a sanitizer holds on to freed memory")
def test_soak_leaves_memory_and_descriptors_flat(start_daemon):
    """`make soak` runs it. The first third warms up, and the second is held against the last."""
    seconds = float(os.environ.get("SOAK_SECONDS", 60))
    daemon = start_daemon("--log-level", "warning", "--heartbeat", 1)
    replica = start_daemon("--log-level", "warning", "--read-only", database=daemon.database)
    writers = [Writer(kind) for kind in zoo.KINDS]
    turns, reads, samples = itertools.count(), itertools.count(), []

    road = daemon.api.create("road", kind="photo")
    road.train(parts=as_parts({label: examples()[label] for label in ("danger", "speed-30")}))
    clip = subprocess.check_output(  # small, so that one in flight does not show in the samples
        ["ffmpeg", "-v", "error", "-ss", "3", "-t", "1", "-i", ROOT / "examples/drive/drive.mp4",
         "-vf", "fps=4,scale=480:-1", "-f", "matroska", "-"])
    track = (ROOT / "examples/drive/drive.gpx").read_bytes()
    drive = [("video", "a.mkv", clip), ("track", "a.gpx", track)]

    def write():
        writer = writers[next(turns) % len(writers)]
        writer.step(daemon.api)
        writer.answered.clear()

    def survey():
        start = "2024-05-17T09:30:03Z"
        assert road.post("/survey", parts=drive, start_time=start, include="images").ok()["signs"]
        road.post("/survey", parts=drive).fails(400, "invalid_input", "start_time")

    def read():
        for kind, each in itertools.product(zoo.KINDS, (daemon, replica)):
            client = each.client()
            read_somehow(client, kind, kind, itertools.count(next(reads) // 10))
            client.model(kind).post("/recall", b'{"inputs": [{"image": "AAAA"}]}', check=False)
            client.close()

    survey()  # which waits for the detector
    with repeating(write, read, survey, pause=float(os.environ.get("SOAK_PAUSE", 0.05))):
        for _ in range(300):
            time.sleep(seconds / 300)
            samples.append([measure(each) for each in (daemon, replica)
                            for measure in (mebibytes, descriptors)])
    print(f"{next(turns)} changes and {2 * next(reads)} reads")
    for column, name in enumerate(["MiB", "descriptors", "replica MiB", "replica descriptors"]):
        middle, last = (statistics.median(sample[column] for sample in samples[first:first + 100])
                        for first in (100, 200))
        print(f"{name}: {middle:.1f}, then {last:.1f}")
        assert last <= 1.1 * middle + 2, name
