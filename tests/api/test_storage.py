"""The database file: what opens, what is refused and left alone, and who may read it."""
import base64
import contextlib
import hashlib
import json
import re
import shutil
import sqlite3
import stat
import struct

import pytest

from harness import ROOT, zoo
from harness.daemon import Daemon, run
from harness.fixtures import FOLDER, lasting_answers
from harness.pictures import b64, encode

VERSIONS = sorted(FOLDER.glob("v*"))
LATEST = FOLDER / f"v{len(list((ROOT / 'migrations').glob('*.sql')))}"
PAGE = 4096


@pytest.fixture
def database(tmp_path):
    """A copy of the latest fixture, alone in its folder."""
    (tmp_path / "data").mkdir()
    return shutil.copy(LATEST / "engram.db", tmp_path / "data" / "engram.db")


def execute(database, script):
    with contextlib.closing(sqlite3.connect(database, isolation_level=None)) as connection:
        connection.executescript(script)


def contents(database):
    """SQLite's -shm is an index that any reader rebuilds, and an empty log holds nothing."""
    return {path.name: path.read_bytes() for path in database.parent.glob(f"{database.name}*")
            if not path.name.endswith("-shm") and path.stat().st_size > 0}


def assert_refused(database, *words, flags=()):
    before = contents(database)
    ended = run("--listen", "127.0.0.1:0", "--db", database, *flags)
    assert ended.returncode == 1, ended.stderr
    assert all(word in ended.stderr for word in (str(database), *words)), ended.stderr
    assert contents(database) == before


def recorded(version):
    return json.loads((version / "answers.json").read_text(encoding="utf-8"))


def assert_gives(model, kind, expected):
    found = lasting_answers(model, kind, expected["cues"])
    for part in ("entries", "results"):
        for now, then in zip(found[part], expected[part], strict=True):
            assert {key: now[key] for key in then} == then


def test_the_latest_fixture_has_every_kind_and_the_present_schema(daemon, database):
    def schema(path):
        with contextlib.closing(sqlite3.connect(path)) as connection:
            return sorted(connection.execute("SELECT name, sql FROM sqlite_schema"))

    assert list(recorded(LATEST)) == zoo.KINDS
    assert schema(database) == schema(daemon.database), "add a migration; never edit an old one"


@pytest.mark.parametrize("version", VERSIONS, ids=lambda path: path.name)
def test_a_database_of_each_version_gives_its_answers(start_daemon, tmp_path, version):
    api = start_daemon(database=shutil.copy(version / "engram.db", tmp_path)).api
    for kind, expected in recorded(version).items():
        assert_gives(api.model(kind), kind, expected)
        imported = api.model(f"{kind}-imported")
        imported.post("/import", (version / f"{kind}.engram").read_bytes()).ok(201)
        assert api.model(kind).export() == imported.export()
        if (kind, version.name) != ("photo", "v2"):  # its frames were kept in other tables
            taught = (version / f"{kind}.engram").read_bytes().splitlines()[1:-1]
            assert imported.export().splitlines()[1:-1] == taught


@pytest.mark.parametrize("version", VERSIONS, ids=lambda path: path.name)
def test_an_export_of_each_version_gives_its_answers(daemon, version):
    for kind, expected in recorded(version).items():
        model = daemon.api.model(kind)
        model.post("/import", (version / f"{kind}.engram").read_bytes()).ok(201)
        assert_gives(model, kind, expected)


@pytest.mark.parametrize("settings, item, data", [
    ({"kind": "hamming", "input": {"length": 10}}, {"bits": "1100000001", "label": "a"},
     bytes([0b11, 0b10, 0, 0, 0, 0, 0, 0])),
    ({"kind": "art2", "input": {"length": 2}}, {"vector": [0, 5]}, struct.pack("<2d", 0, 1)),
    ({"kind": "photo"}, {"image": b64(encode([[[1, 2, 3], [4, 5, 6]]])), "label": "a"},
     struct.pack("<3H6B", 2, 1, 3, 1, 2, 3, 4, 5, 6)),
], ids=["bits", "reals", "pixels"])
def test_an_export_is_laid_out_as_the_manual_says(api, settings, item, data):
    model = api.create(**settings)
    model.post(zoo.teaching_path(settings["kind"]), {"inputs": [item]}).ok()
    header, entry, *batches, ending = model.export().splitlines(keepends=True)
    assert list(json.loads(header)) == ["format", "version", "settings", "next_id"]
    assert base64.b64decode(json.loads(entry)["data"]) == data
    summed = b"".join([header, entry, *batches])
    assert json.loads(ending) == {"sha256": hashlib.sha256(summed).hexdigest()}


def test_the_manuals_example_is_a_real_export(daemon):
    manual = (ROOT / "docs" / "storage.md").read_text(encoding="utf-8")
    example = re.search(r"```json\n(.*?)```", manual, re.S)[1]
    model = daemon.api.model("example")
    model.post("/import", example).ok(201)
    assert model.export().decode() == example


BOTH_ROLES = pytest.mark.parametrize("flags", [[], ["--read-only"]], ids=["writer", "replica"])


@BOTH_ROLES
@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_a_newer_database_is_refused(database, flags, journal):
    execute(database, f"PRAGMA journal_mode = {journal}; PRAGMA user_version = 999")
    assert_refused(database, "999", "newer", "upgrade", flags=flags)


def test_a_newer_database_keeps_the_log_that_a_crash_left(daemon):
    zoo.populate(daemon.api, ["hamming"])
    execute(daemon.database, "PRAGMA user_version = 999")
    daemon.kill()
    assert "engram.db-wal" in contents(daemon.database)
    assert_refused(daemon.database, "newer")


@BOTH_ROLES
def test_what_another_program_wrote_is_refused(tmp_path, flags):
    execute(tmp_path / "other.db", "CREATE TABLE models (name)")
    assert_refused(tmp_path / "other.db", "not an Engram database", flags=flags)
    (tmp_path / "notes").write_text("not a database\n" * 100)
    assert_refused(tmp_path / "notes", "not a", flags=flags)


def test_a_kind_from_a_newer_release_is_refused(database):
    execute(database, "UPDATE models SET kind = 'future' WHERE name = 'art1'")
    assert_refused(database, "art1", "future", "upgrade")


def change_byte(content, found, offset=0):
    at = content.index(found) + offset
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1:]


def stored_data(kind):
    return base64.b64decode(
        json.loads((LATEST / f"{kind}.engram").read_bytes().splitlines()[1])["data"])


DAMAGE = {
    "cut-short": lambda content: content[:len(content) // 2],
    "page-zeroed": lambda content: content[:3 * PAGE] + bytes(PAGE) + content[4 * PAGE:],
    "header": lambda content: change_byte(content, b"SQLite"),
    "label": lambda content: change_byte(content, b"renamed"),
    "setting": lambda content: change_byte(content, b"min_score" + struct.pack(">d", 0.25), 12),
    "bits": lambda content: change_byte(content, stored_data("hamming"), 3),
    "pixels": lambda content: change_byte(content, stored_data("photo")[:100], 50),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_database_is_neither_served_nor_backed_up(start_daemon, database, damage):
    start_daemon(database=database).stop()  # with weights cached, loading reads no pixels
    database.write_bytes(DAMAGE[damage](database.read_bytes()))
    assert_refused(database, "damaged", "backup")
    assert_refused(database, "damaged", flags=["--read-only"])
    ended = run("backup", database.with_name("copy"), "--db", database)
    assert ended.returncode == 1 and "damaged" in ended.stderr
    assert not list(database.parent.glob("copy*"))


@pytest.mark.parametrize("spoil", ["data = zeroblob(100)", "version = version + 1"])
def test_weights_that_do_not_fit_are_derived_again(daemon, spoil):
    zoo.populate(daemon.api, ["hopfield", "photo"])
    before = zoo.states(daemon.api)
    daemon.stop()
    execute(daemon.database, f"UPDATE derived SET {spoil}")
    assert zoo.states(daemon.start().api) == before


def test_a_database_that_another_daemon_writes_is_refused(daemon, tmp_path):
    zoo.populate(daemon.api, ["hamming"])
    assert_refused(daemon.database, "another engramd", "--read-only")
    (tmp_path / "alias.db").symlink_to(daemon.database)
    assert_refused(tmp_path / "alias.db", "another engramd")
    zoo.teach(daemon.api.model("hamming"), "hamming", 1).ok()


def test_no_change_is_acknowledged_while_the_file_is_away(daemon):
    model = daemon.api.create(**zoo.settings("art1"))
    away = daemon.database.rename(daemon.folder / "away")
    zoo.teach(model, "art1", 0).fails(500, "storage_error", "moved")
    away.rename(daemon.database)
    zoo.teach(model, "art1", 0).ok()


def test_after_a_clean_stop_the_one_file_holds_everything(daemon):
    zoo.populate(daemon.api, ["hamming"])
    before = zoo.states(daemon.api)
    daemon.restart(kill=True).stop()
    assert [path.name for path in daemon.folder.glob("engram.db*")] == ["engram.db"]
    assert zoo.states(daemon.start().api) == before


def test_files_are_private_whatever_the_umask(tmp_path):
    with Daemon(tmp_path, prefix=["sh", "-c", 'umask 0 && exec "$@"', "sh"]) as daemon:
        zoo.populate(daemon.api, ["hamming"])
        assert run("backup", tmp_path / "engram.db.copy", "--db", daemon.database,
                   umask=0).returncode == 0
        modes = [stat.S_IMODE(path.stat().st_mode) for path in tmp_path.glob("engram.db*")]
    assert modes == [0o600] * 4


def test_a_replica_says_that_its_database_is_missing(tmp_path):
    ended = run("--read-only", "--listen", "127.0.0.1:0", "--db", tmp_path / "none.db")
    assert ended.returncode == 1 and "none.db: there is no such file" in ended.stderr
    assert not list(tmp_path.iterdir())
