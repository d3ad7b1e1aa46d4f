"""Once the daemon is idle, its database is one whole file that holds nothing forgotten."""
import base64
import contextlib
import json
import shutil
import sqlite3

import numpy as np
import pytest

from harness import frames, zoo
from harness.fixtures import FOLDER
from harness.models import export_of_words, settled
from harness.pictures import as_inputs, b64, encode, random_bits
from harness.watch import wait_until

JPEG_TABLES = 800  # bytes, which are the same in any picture


def await_tidy(daemon):
    wait_until(lambda: daemon.database.with_name("engram.db-wal").stat().st_size == 0)


def on_disk(daemon):
    return b"".join(path.read_bytes() for path in daemon.database.parent.glob("engram.db*"))


def traces(content, secrets):
    """The secrets of which any aligned eight bytes are anywhere in `content`."""
    def words(data, offset=0):
        return np.frombuffer(data, "<u8", (len(data) - offset) // 8, offset)

    wanted = np.concatenate([words(secret) for secret in secrets])
    found = {word for offset in range(8)
             for word in np.intersect1d(wanted, words(content, offset)).tolist()}
    return [secret for secret in secrets if not found.isdisjoint(words(secret).tolist())]


def exported_data(model, label=...):
    lines = map(json.loads, model.export().splitlines())
    return [base64.b64decode(line["data"]) for line in lines
            if "data" in line and label in (..., line.get("label"))]


def noise_photos(seed, label, count):
    rng = np.random.default_rng(seed)
    return [{"image": b64(encode(rng.integers(0, 256, (*rng.integers(12, 50, 2), 3)))),
             "label": label, "id": f"{label}/{number}.png"} for number in range(count)]


def assert_intact(database):
    with contextlib.closing(sqlite3.connect(database)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_forgotten_pictures_and_their_names_leave_the_files(daemon):
    model = daemon.api.create(kind="photo")
    pairs = zip(noise_photos(1, "number-plate", 20), noise_photos(2, "kept", 20))
    model.train([item for pair in pairs for item in pair])
    pixels = [data[6:] for data in exported_data(model, "number-plate")]
    assert len(traces(on_disk(daemon), pixels)) == 20
    model.delete("/patterns", label="number-plate").ok()
    model.train(noise_photos(3, "later", 5))
    settled(model)
    await_tidy(daemon)
    assert traces(on_disk(daemon), pixels) == []
    assert b"number-plate" not in on_disk(daemon)


def test_a_small_models_stored_fit_goes_with_the_forgotten_pictures(daemon):
    def stored_fit():
        with contextlib.closing(sqlite3.connect(daemon.database)) as connection:
            return connection.execute(
                "SELECT digest FROM derived WHERE state != 'detector'").fetchall()

    model = daemon.api.create(kind="photo")
    model.train(noise_photos(1, "number-plate", 3) + noise_photos(2, "kept", 3))
    before = stored_fit()
    model.delete("/patterns", label="number-plate").ok()
    assert before and stored_fit() != before


def test_no_copy_stays_behind_as_rows_move_between_pages(daemon):
    """Without store/wiping.c, SQLite's secure_delete leaves about ten of these names."""
    rng = np.random.default_rng(1)
    model = daemon.api.create(kind="hamming", input={"length": 64})
    model.train([{**item, "id": f"{rng.integers(10**6)}-{item['label']}-{'x' * rng.integers(200)}"}
                 for item in as_inputs(random_bits(1, 4000, 64),
                                       rng.choice(["secret", "kept"], 4000))])
    model.delete("/patterns", label="secret").ok()
    daemon.stop()
    assert (on_disk(daemon).count(b"secret"), b"kept" in on_disk(daemon)) == (0, True)
    assert_intact(daemon.database)


@pytest.mark.parametrize("ending", ["idle", "stop", "kill"])
def test_a_deleted_model_gives_its_space_back(daemon, ending):
    empty_size = len(on_disk(daemon))
    words = np.random.default_rng(1).integers(0, 2 ** 63, 20000)
    daemon.api.model("doomed").post("/import", export_of_words("hamming", words)).ok(201)
    zoo.populate(daemon.api, ["hamming"])
    before = zoo.states(daemon.api, ["hamming"])
    daemon.api.model("doomed").delete().ok(204)
    if ending == "stop":
        daemon.stop()
    else:
        await_tidy(daemon.restart(kill=True) if ending == "kill" else daemon)
    assert traces(on_disk(daemon), [words.tobytes()]) == [] and b"doomed" not in on_disk(daemon)
    assert len(on_disk(daemon)) < empty_size + 100_000
    assert zoo.states(daemon.restart().api, ["hamming"]) == before


def test_a_model_taught_just_after_a_deletion_inherits_none_of_it(daemon):
    doomed = daemon.api.create(kind="photo")
    doomed.train(noise_photos(1, "a", 30))
    pixels = [data[6:] for data in exported_data(doomed)]
    heir = daemon.api.create(kind="photo")
    doomed.delete().ok(204)
    heir.train(noise_photos(2, "b", 40))
    daemon.stop()
    assert traces(on_disk(daemon), pixels) == []


def test_a_forgotten_object_leaves_its_frame_and_a_forgotten_frame_the_files(daemon):
    def jpeg():
        return base64.b64decode(model.get("/frames/1", include="image").ok()["image"])

    model = daemon.api.create(kind="photo")
    model.train([frames.annotated(1, {0: "face", 2: "stop"})])
    first = jpeg()
    model.delete("/patterns", label="face").ok()
    second = jpeg()
    model.delete("/frames/1").ok(204)
    daemon.stop()
    assert first != second and b"face" not in on_disk(daemon)
    assert traces(on_disk(daemon), [first[JPEG_TABLES:], second[JPEG_TABLES:]]) == []


def test_a_forgotten_cluster_leaves_the_receipts(daemon):
    model = daemon.api.create(kind="art1", input={"length": 64}, vigilance=0.95)
    inputs = [{**item, "id": f"{name}.png"}
              for item, name in zip(as_inputs(random_bits(1, 2, 64)), ["private", "kept"])]
    model.cluster(inputs)
    model.patch("/clusters/0", {"label": "number-plate"}).ok()
    first, other = model.cluster(inputs, include="bits", headers={"Idempotency-Key": "k"})
    model.delete("/clusters/0").ok(204)
    again = model.cluster(inputs, include="bits", headers={"Idempotency-Key": "k"})
    assert first.pop("id") == "private.png" and other["cluster"] == 1
    assert again == [{**first, "label": None, "bits": None}, other]
    daemon.stop()
    assert b"private" not in on_disk(daemon)
    assert b"number-plate" not in on_disk(daemon) and first["bits"].encode() not in on_disk(daemon)


def test_what_release_0_1_0_left_in_the_file_goes_at_the_first_start(start_daemon, tmp_path):
    database = shutil.copy(FOLDER / "v1" / "engram.db", tmp_path / "engram.db")
    with contextlib.closing(sqlite3.connect(database, isolation_level=None)) as connection:
        connection.executescript("PRAGMA secure_delete = OFF; CREATE TABLE gone AS SELECT"
                                 " replace(hex(zeroblob(50000)), '00', 'secret'); DROP TABLE gone")
    assert b"secret" in database.read_bytes()
    daemon = start_daemon(database=database)
    await_tidy(daemon)
    assert b"secret" not in on_disk(daemon)


@pytest.mark.parametrize("flags", [[], ["--heartbeat", "1"]], ids=["plain", "heartbeat"])
def test_a_copy_of_the_idle_file_is_whole_once_a_reader_has_left(start_daemon, tmp_path, flags):
    daemon = start_daemon(*flags)
    with contextlib.closing(sqlite3.connect(daemon.database, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM clock").fetchall()
        zoo.populate(daemon.api, ["hamming", "art1"])
    await_tidy(daemon)
    copy = start_daemon(database=shutil.copy(daemon.database, tmp_path / "copy.db"))
    assert zoo.states(copy.api) == zoo.states(daemon.api)
