"""A model remembers the headings of its first table, so later ones may have another order."""
import json
import unicodedata

import pytest
from hypothesis import given, settings, strategies as st

from harness.models import seal
from harness.watch import wait_until

COLUMNS = {"a": "1000", "b": "1100", "c": "0110", "d": "0011", "label": "wxyz"}
LABELS = list("wxyz")
KINDS = {"hamming": {}, "hopfield": {}, "art1": {"vigilance": 0.99}, "art2": {"vigilance": 0.999}}


def table(order="abcd", headings=None):
    """The columns in this order, under their own headings or those given, and then the label."""
    rows = zip(*(COLUMNS[name] for name in [*order, "label"]))
    return "\n".join(map(",".join, [[*(headings or order), "label"], *rows]))


def headless(order="abcd"):
    return table(order).partition("\n")[2]


def labels(model, body):
    return [item["label"] for item in model.recall(body, min_score=0.01)]


def stored(model):
    return [item["bits"] for item in model.listed("patterns", include="bits")]


def knows_headings(model):
    return model.recall(table("dcba")) != model.recall(headless("dcba"))


@pytest.fixture
def empty(api):
    return api.create(kind="hamming", input={"length": 4})


@pytest.fixture
def model(empty):
    empty.train(table())
    return empty


@pytest.mark.parametrize("kind", KINDS)
def test_another_order_gives_the_same_results(api, kind):
    model = api.create(kind=kind, input={"length": 4}, **KINDS[kind])
    (model.cluster if kind.startswith("art") else model.train)(table())
    expected = model.recall(headless())
    assert model.recall(table("cadb")) == expected != model.recall(headless("cadb"))
    assert model.evaluate(table("cadb")) == model.evaluate(headless())


def test_a_row_of_units_is_not_taken_for_the_headings(empty):
    def with_units(order):
        return table(order).replace("\n", "\ncm,cm,cm,cm,name\n", 1)

    empty.train(with_units("abcd"))
    assert labels(empty, with_units("dcba")) == LABELS


@pytest.mark.parametrize("respell", [
    lambda text: text.encode("cp1252"), lambda text: unicodedata.normalize("NFD", text).encode(),
    lambda text: text.upper().encode()], ids=["cp1252", "decomposed", "capitals"])
def test_headings_that_may_be_respelled_are_not_read_by_position(empty, respell):
    empty.train(table("abcd", ["Höhe", "Größe", "c", "d"]).encode())
    swapped = respell(table("bacd", ["Größe", "Höhe", "c", "d"]))
    empty.post("/recall", swapped).fails(400, "invalid_table", "?charset=")


def test_headings_that_merely_end_in_rising_numbers_are_not_made_up(empty):
    empty.train(table("abcd", ["x1", "y2", "z3", "w4"]))
    empty.post("/recall", table("bacd", ["y2", "q3", "r4", "s5"])).fails(400, "invalid_table", "y2")


def test_any_order_of_any_headings_teaches_the_same_vectors(api):
    words = st.text("tT+-_ .é名'<&\\%=", min_size=1, max_size=4).map(lambda word: f"h{word}h")

    @settings(max_examples=40, deadline=None, derandomize=True, database=None)
    @given(names=st.lists(words, min_size=4, max_size=4, unique=True),
           order=st.permutations("abcd"))
    def check(names, order):
        model = api.create(kind="hamming", input={"length": 4})
        model.train("\n".join(table(headings=names).split("\n")[:2]))
        model.train(table(order, [names["abcd".index(name)] for name in order]))
        assert stored(model) == ["1100", "0110", "0011", "0001"]
        model.delete().ok(204)
    check()


def test_the_first_table_of_a_request_orders_the_rest(empty):
    empty.train(parts=[("f", "1.csv", table()), ("f", "2.csv", table("bdca"))])
    assert stored(empty) == ["1100", "0110", "0011", "0001"]


@pytest.mark.parametrize("taught, order, later", [
    (["sepal length", "b (cm)", "c", "d"], "badc", ["B..cm.", "Sepal.Length", "D", " c "]),
    (["T", "t", "c", "d"], "bacd", ["t", "T", "C", "d"]),
    (["x1", "x2", "x3", "x4"], "dcba", ["x4", "x3", "x2", "x1"]),
    ("aacd", "abdc", "aadc"),
    ("abcd", "abcd", "pqrs"),
    ("abcd", "abcd", "abxd"),
    ("aacd", "abcd", ["a", "a.1", "c", "d"]),
    (["V2", "V3", "V4", "V5"], "abcd", ["V1", "V2", "V3", "V4"]),
    ("1234", "abcd", "0123"),
])
def test_headings_may_be_respelt_or_replaced(empty, taught, order, later):
    empty.train(table(headings=taught))
    assert labels(empty, table(order, later)) == LABELS


def test_headings_in_an_unnamed_code_page_stay_apart(empty):
    empty.train(table(headings="абвг").encode("cp1251"))
    assert labels(empty, table("dcba", "гвба").encode("cp1251")) == LABELS


@pytest.mark.parametrize("taught, later, words", [
    ("abcd", "bacx", ['"a" has moved to column 2', 'for "d"']),
    ("abcd", "bcde", ['"b" has moved to column 1', 'for "a"']),
    ("aacd", "caad", ['for "a"']),
    ("aabb", "bbaa", ["has moved"]),
])
def test_an_order_that_cannot_be_told_is_refused(empty, taught, later, words):
    empty.train(table(headings=taught))
    for route in ("/recall", "/train"):
        empty.post(route, table(headings=later)).fails(400, "invalid_table", *words)


def test_a_bad_cell_is_named_where_it_stands(model):
    model.post("/train", "d,c,b,a,label\n1,1,1,4,v").fails(400, "invalid_input", "column 4 is 4")


def test_only_what_is_learned_leaves_headings(empty):
    empty.train(headless())
    empty.train(table())
    empty.train("a,b,c,d,label\n1,1,1,1,v", dry_run=True)
    empty.post("/train", "a,b,c,d,label\n1,1,1,1,v\n1,1,0,0,v").fails(409, "label_conflict")
    assert not knows_headings(empty)
    batch = empty.train("a,b,c,d,label\n1,1,1,1,v")["batch"]
    assert knows_headings(empty)
    empty.delete("/patterns", batch=batch).ok()
    assert not knows_headings(empty)


def test_an_emptied_model_takes_new_headings(daemon):
    model = daemon.api.create(kind="art1", input={"length": 4}, vigilance=0.99)
    model.cluster(table(headings=["secret", "b", "c", "d"]))
    for cluster in model.listed("clusters"):
        assert b"secret" in model.export()
        model.delete(f"/clusters/{cluster['id']}").ok(204)
    daemon.stop()
    assert b"secret" not in daemon.database.read_bytes()
    model = daemon.start().api.model(model.name)
    model.cluster(table("dcba"))
    assert model.recall(table()) == model.recall(headless("dcba"))


def test_headings_go_wherever_the_model_does(start_daemon):
    writer = start_daemon()
    replica = start_daemon("--read-only", database=writer.database)
    model = writer.api.create("first", kind="hamming", input={"length": 4})
    odd = ["'); DROP--", "=1+\\n", '"x ""é""\ny"', "<b>"]
    model.train(table(headings=odd))
    model.patch("", {"min_score": 0.5}).ok()
    model.post("/copy", {"to": "copy"}).ok(201)
    writer.api.model("import").post("/import", model.export()).ok(201)
    assert writer.api.model("import").export() == model.export()
    model.post("/rename", {"to": "renamed"}).ok()
    wait_until(lambda: replica.api.model("renamed").get().status == 200)
    for api in (replica.api, writer.restart().api):
        for name in ("renamed", "copy", "import"):
            assert labels(api.model(name), table("dcba", odd[::-1])) == LABELS


@pytest.mark.parametrize("text", ["a\nb\nc\n", "a\nb\nc\nd", "a\nb\nc\n\x1b\n", 4])
def test_an_export_must_have_a_heading_for_each_column(api, model, text):
    *lines, headings, _ = map(json.loads, model.export().splitlines())
    assert headings == {"table": "headings", "first_entry": 1, "text": "a\nb\nc\nd\n"}
    api.model("never").post("/import", seal([*lines, {**headings, "text": text}])).fails(
        400, "invalid_export", f"line {len(lines) + 1}")
