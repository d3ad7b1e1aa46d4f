"""A model is what its surviving teachings make it, in order: "What counts" in docs/curation.md."""
import base64
import copy
import json
import os
import random
import shutil
from dataclasses import dataclass, field

import numpy as np
import pytest

from harness import ROOT, frames
from harness.daemon import SANITIZE
from harness.fixtures import FOLDER
from harness.models import seal, settled, unchanged
from harness.pictures import as_inputs, b64, decode, encode, examples, random_bits, tar

SEEDS = int(os.environ.get("SEEDS", 1 if SANITIZE else 2))
ROAD = ROOT / "examples/road"

# Too small for a detector, whose fits would take all the time.
SHARED, PLAIN, WIDER = (2, 2, 8, 8), (16, 2, 21, 8), (16, 2, 22, 8)
INNER, APART = (17, 3, 21, 7), (26, 6, 32, 12)
BOXES = [SHARED, PLAIN, WIDER, INNER, APART]
LABELS = ["a", "b", "c"]


def scene(number):
    """Bright noise, unlike an erased region. Every scene has the same pixels in SHARED."""
    pixels = np.random.default_rng(number).integers(190, 256, (16, 32))
    pixels[:, :12] = np.random.default_rng(99).integers(190, 256, (16, 12))
    return b64(encode(pixels))


def frame(number, objects):
    return {"id": number, "image": scene(number),
            "objects": [{"box": box, "label": label} for box, label in objects.items()]}


def crop(number, box, label):
    return {"id": number, "image": scene(number), "boxes": [box], "label": label}


def example_at(number, box):
    return ("every scene" if box == SHARED else number, box)


def area(box):
    return {(x, y) for x in range(box[0], box[2]) for y in range(box[1], box[3])}


def erased_pixels(shown):
    ys, xs = np.nonzero(decode(base64.b64decode(shown["image"])) < 160)[:2]
    return set(zip(xs.tolist(), ys.tolist()))


def count_relabelled(before, after):
    return sum(after.get(example, label) != label for example, label in before.items())


@dataclass
class Mark:
    """An example with its label, or with no example a region to ignore."""
    example: tuple
    label: str
    box: tuple
    is_spared: bool = False  # forgotten, but not wholly erased


@dataclass
class Lesson:
    """A crop, or a frame with its objects."""
    marks: list
    frame: int = None
    erased: set = field(default_factory=set)
    is_background: bool = False


class Oracle:
    """The manual's rules. It keeps the batches, and replays them to learn anything."""

    def __init__(self):
        self.batches = {}

    def lessons(self):
        return [lesson for lessons in self.batches.values() for lesson in lessons]

    def marks(self):
        return [mark for lesson in self.lessons() for mark in lesson.marks if mark.example]

    def latest_labels(self):
        return {mark.example: mark.label for mark in self.marks()}

    def latest_frames(self):
        lessons = sorted(self.lessons(), key=lambda lesson: not lesson.is_background)
        return {lesson.frame: lesson for lesson in lessons if lesson.frame is not None}

    def examples(self):
        """{example: label}"""
        crops = [lesson for lesson in self.lessons() if lesson.frame is None]
        labels = self.latest_labels()
        return {mark.example: labels[mark.example]
                for lesson in [*crops, *self.latest_frames().values()]
                for mark in lesson.marks if mark.example}

    def frames(self):
        """{frame: ([(box, example)], erased pixels, whether it is background)}"""
        return {number: ([(mark.box, mark.example) for mark in lesson.marks], lesson.erased,
                         lesson.is_background)
                for number, lesson in self.latest_frames().items()}

    def earliest_batch(self, thing):
        return next(batch for batch, lessons in self.batches.items() for lesson in lessons
                    if thing == lesson.frame or thing in (mark.example for mark in lesson.marks))

    def teach(self, batch, lessons):
        def state():
            return self.examples(), {number: (set(objects), *rest)
                                     for number, (objects, *rest) in self.frames().items()}

        before = state()
        self.batches[batch] = lessons
        if state() == before:
            del self.batches[batch]

    def take_back(self, batch):
        for number in {lesson.frame for lesson in self.batches.pop(batch)} & self.frames().keys():
            self.erase(number, lambda mark: mark.is_spared)

    def relabel(self, example, label):
        if self.examples()[example] != label:
            for mark in self.marks():
                mark.label = label if mark.example == example else mark.label

    def rename(self, old, new):
        for mark in self.marks():
            mark.label = new if mark.label == old else mark.label

    def erase(self, number, picks):
        lessons = [lesson for lesson in self.lessons() if lesson.frame == number]
        marks = [mark for lesson in lessons for mark in lesson.marks]
        covers = [mark for mark in self.latest_frames()[number].marks
                  if mark.example and not picks(mark)]
        erased = set().union(*(area(mark.box) for mark in marks if picks(mark)))
        erased = erased.difference(*(area(mark.box) for mark in covers))
        for mark in marks:
            if picks(mark):
                mark.example, mark.is_spared = None, not area(mark.box) <= erased
            elif area(mark.box) & erased:
                mark.example = None
        for lesson in lessons:
            lesson.erased |= erased

    def forget(self, examples):
        for number in self.frames():
            self.erase(number, lambda mark: mark.example in examples)
        self.drop(lambda lesson: lesson.frame is None and lesson.marks[0].example in examples)

    def forget_label(self, label):
        self.forget({example for example, own in self.latest_labels().items() if own == label})
        labels = self.latest_labels()
        for mark in self.marks():
            mark.label = labels[mark.example] if mark.label == label else mark.label

    def drop(self, picks):
        kept = {batch: [lesson for lesson in lessons if not picks(lesson)]
                for batch, lessons in self.batches.items()}
        self.batches = {batch: lessons for batch, lessons in kept.items() if lessons}


class History:
    """Does the same to a model and to the oracle."""

    def __init__(self, daemon, seed):
        self.daemon = daemon
        self.random = random.Random(seed)
        self.model = daemon.api.create(kind="photo")
        self.oracle = Oracle()
        self.ids = {}  # of the examples, for as long as any batch has them
        self.frame_ids = {}

    def teach(self):
        choose = self.random
        inputs, lessons = [], []
        for number in choose.sample(range(3), choose.randint(1, 2)):
            if choose.random() < 0.35:
                box, label = choose.choice(BOXES), choose.choice(LABELS)
                inputs.append(crop(number, box, label))
                lessons.append(Lesson([Mark(example_at(number, box), label, box)]))
                continue
            objects = {box: choose.choice([*LABELS, *LABELS, None])
                       for box in choose.sample(BOXES, choose.randrange(5))}
            inputs.append(frame(number, objects))
            regions_last = sorted(objects.items(), key=lambda item: not item[1])
            lessons.append(Lesson([Mark(label and example_at(number, box), label, box)
                                   for box, label in regions_last], number))
        for _ in range(choose.choice([1, 1, 2])):  # the second is a retry
            before = self.oracle.examples()
            stored = self.oracle.frames()
            reply = self.model.train(inputs)
            assert [each["created"] for each in reply["frames"]] == [
                lesson.frame not in stored for lesson in lessons if lesson.frame is not None]
            self.oracle.teach(reply["batch"], copy.deepcopy(lessons))
            after = self.oracle.examples()
            assert reply["added"] == len(after.keys() - before.keys())
            assert reply["relabelled"] == count_relabelled(before, after)

    def teach_background(self):
        number = self.random.randrange(3)
        reply = self.model.train([{"id": number, "image": scene(number)}], background=True)
        self.oracle.teach(reply["batch"], [Lesson([], number, is_background=True)])

    def take_back(self):
        if self.oracle.batches:
            batch, before = self.random.choice(list(self.oracle.batches)), self.oracle.examples()
            self.oracle.take_back(batch)
            after = self.oracle.examples()
            for is_dry in (True, False):
                reply = self.model.delete("/patterns", batch=batch, dry_run=is_dry).ok()
                assert (reply["deleted"], reply["relabelled"], reply["deleted_frames"]) == (
                    len(before.keys() - after.keys()), count_relabelled(before, after),
                    len(self.frame_ids) - len(self.oracle.frames()))

    def relabel(self):
        if self.oracle.examples():
            example = self.random.choice(list(self.oracle.examples()))
            label = self.random.choice(LABELS)
            self.model.patch(f"/patterns/{self.ids[example]}", {"label": label}).ok()
            self.oracle.relabel(example, label)

    def rename(self):
        old, new = self.random.sample(LABELS, 2)
        self.model.patch("/patterns", {"label": new}, label=old).ok()
        self.oracle.rename(old, new)

    def forget(self):
        if self.oracle.examples():
            example = self.random.choice(list(self.oracle.examples()))
            self.model.delete(f"/patterns/{self.ids[example]}").ok(204)
            self.oracle.forget({example})

    def forget_label(self):
        label = self.random.choice(LABELS)
        self.model.delete("/patterns", label=label).ok()
        self.oracle.forget_label(label)

    def forget_frame(self):
        if self.frame_ids:
            number = self.random.choice(list(self.frame_ids))
            self.model.delete(f"/frames/{self.frame_ids[number]}").ok(204)
            self.oracle.drop(lambda lesson: lesson.frame == number)

    def move(self):
        source, way = self.model, self.random.choice(["copy", "export", "restart"])
        if way == "restart":
            self.daemon.restart(kill=True)
            return
        self.model = self.daemon.api.model(source.name + "x")
        if way == "copy":
            source.post("/copy", {"to": self.model.name}).ok(201)
        else:
            self.model.post("/import", source.export()).ok(201)
        assert self.model.export() == source.export()
        source.delete().ok(204)

    def check(self):
        oracle = self.oracle
        patterns = {example_at(each["source"], tuple(each["box"])): each
                    for each in self.model.listed("patterns")}
        assert {example: (each["label"], each["batch"]) for example, each in patterns.items()} == {
            example: (label, oracle.earliest_batch(example))
            for example, label in oracle.examples().items()}
        assert self.model.show()["pattern_count"] == len(patterns)
        self.ids = {example: id for example, id in self.ids.items()
                    if example in oracle.latest_labels()}
        for example, each in patterns.items():
            assert self.ids.setdefault(example, each["id"]) == each["id"]

        shown = {each["source"]: each for each in self.model.listed("frames", include="image")}
        self.frame_ids = {number: each["id"] for number, each in shown.items()}
        examples = {id: example for example, id in self.ids.items()}
        assert {number: ([(tuple(item["box"]), examples.get(item["pattern_id"]))
                          for item in each["objects"]], erased_pixels(each), each["background"])
                for number, each in shown.items()} == oracle.frames()
        assert all(each["batch"] == oracle.earliest_batch(number) for number, each in shown.items())
        assert [each["batch"] for each in self.model.listed("batches")] == list(oracle.batches)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_any_history_leaves_what_the_manual_says(daemon, seed):
    history = History(daemon, seed)
    weights = {history.teach: 10, history.take_back: 5, history.relabel: 2, history.rename: 1,
               history.forget: 2, history.forget_label: 1, history.forget_frame: 1, history.move: 2,
               history.teach_background: 2}
    for step in history.random.choices(list(weights), list(weights.values()), k=40):
        step()
        history.check()
    while history.oracle.batches:
        history.take_back()
        history.check()
    assert len(history.model.export().splitlines()) == 2, "nothing is left behind"


@pytest.fixture
def model(api):
    return api.create(kind="photo")


def take_back(model, *batches):
    for batch in batches:
        model.delete("/patterns", batch=batch).ok()


def labels_of(model):
    return {tuple(each["box"]): each["label"] for each in model.listed("patterns")}


def road_files():
    return {str(path.relative_to(ROAD)): path.read_bytes()
            for path in sorted(ROAD.rglob("*")) if path.is_file()}


@pytest.mark.skipif(bool(SANITIZE), reason="a detector would take half a minute")
def test_a_dataset_that_was_taught_again_outlives_its_first_batch(model):
    files = road_files()
    model.train(tar(files))
    files["labels/0.txt"] = files["labels/0.txt"].split(b"\n", 1)[1]
    model.train(tar(files))
    take_back(model, 1)
    assert (model.show()["pattern_count"], model.show()["frame_count"]) == (35, 9)


@pytest.mark.parametrize("kind", ["hamming", "hopfield", "photo"])
def test_crops_that_were_taught_again_outlive_their_first_batch(api, kind):
    if kind == "photo":
        model, inputs = api.create(kind=kind), [crop(1, box, "a") for box in BOXES[:4]]
    else:
        model = api.create(kind=kind, input={"length": 100})
        inputs = as_inputs(random_bits(1, 4, 100), "abcd")
    model.train(inputs[:3])
    model.train(inputs[1:])
    take_back(model, 1)
    assert [(each["id"], each["batch"]) for each in model.listed("patterns")] == [
        (2, 2), (3, 2), (4, 2)]


def test_a_forgotten_label_does_not_come_back_to_a_crop(model):
    model.train([crop(1, PLAIN, "secret"), crop(1, APART, "secret")])
    model.train([crop(1, PLAIN, "b")])
    assert model.delete("/patterns", label="secret").ok()["deleted"] == 1
    assert b"secret" not in model.export()
    take_back(model, 2)
    assert [each["label"] for each in model.listed("patterns")] == ["b"]


def test_a_retry_is_no_teaching(model):
    inputs = [frame(1, {PLAIN: "a", INNER: "a"}), crop(2, APART, "b")]
    model.train(inputs)
    with unchanged(model):
        model.train(inputs)
        model.train([frame(1, {INNER: "a", PLAIN: "a"})])
        model.train([crop(2, APART, "c"), crop(2, APART, "b")])
    take_back(model, 1)
    assert model.listed("patterns") == model.listed("frames") == model.listed("batches") == []


def test_no_example_is_cut_from_an_erased_patch(model):
    model.train([frame(1, {PLAIN: "a", APART: "b"})])
    widened = model.train([frame(1, {WIDER: "a", APART: "b"})])
    model.delete(f"/patterns/{widened['patterns'][0]['id']}").ok(204)
    take_back(model, widened["batch"])
    assert labels_of(model) == {APART: "b"}


@pytest.mark.skipif(bool(SANITIZE), reason="two detectors would take a minute")
def test_forgetting_the_boxes_around_objects_spares_the_objects(model):
    files = road_files()
    classes = files["classes.txt"].decode().split()
    files["classes.txt"] = "\n".join([*classes, "sign"]).encode()
    for name in [name for name in files if name.startswith("labels/")]:
        height, width = decode(files[f"images/{name[7:-4]}.jpg"]).shape[:2]
        for _, x, y, w, h in map(str.split, files[name].decode().splitlines()):
            around = (len(classes), x, y, float(w) + 4 / width, float(h) + 4 / height)
            files[name] += (" ".join(map(str, around)) + "\n").encode()
    model.train(tar(files))
    assert model.delete("/patterns", label="sign").ok()["deleted"] == 36
    [result] = settled(model).post("/detect", (ROOT / "examples/frame.jpg").read_bytes()).ok()[
        "results"]
    assert sum(bool(found["label"]) for found in result["detections"]) == 4


@pytest.mark.parametrize("path, query", [("/frames/1", {}), ("/patterns", {"batch": 1})])
def test_a_correction_outlives_its_frame(model, path, query):
    model.train([frame(1, {PLAIN: "a", APART: "b"})])
    model.train(base64.b64decode(scene(1)), label="right", box=",".join(map(str, PLAIN)))
    assert model.delete(path, **query).status < 300
    assert labels_of(model) == {PLAIN: "right"}


@pytest.mark.parametrize("order", [(2, 3), (3, 2)])
def test_a_relabelled_and_dropped_box_gets_its_first_label_back(model, order):
    for objects in ({PLAIN: "first"}, {PLAIN: "wrong"}, {}):
        model.train([frame(1, objects)])
    take_back(model, *order)
    assert labels_of(model) == {PLAIN: "first"}


@pytest.mark.parametrize("others", [1, 120], ids=["fitted at once", "fitted later"])
def test_a_dropped_object_comes_back_as_the_same_example(model, others):
    model.train([frame(1, {PLAIN: "a"})])
    model.train([{"image": scene(2 + number)} for number in range(others)], negative=True)
    before = model.listed("patterns", include="image")
    take_back(model, model.train([frame(1, {})])["batch"])
    assert model.listed("patterns", include="image") == before
    assert model.recall([crop(1, PLAIN, "a")], min_score=0)[0]["pattern_id"] == 1
    assert model.train([crop(1, PLAIN, "d")])["patterns"] == [
        {"id": 1, "label": "d", "created": False, "drawing": False}]


def test_taking_back_a_frame_that_was_sent_whole_again_erases_it_again(model):
    model.train([frame(1, {PLAIN: "face"})])
    model.delete("/patterns/1").ok(204)
    take_back(model, model.train([frame(1, {})])["batch"])
    assert erased_pixels(model.get("/frames/1", include="image").ok()) == area(PLAIN)


@pytest.mark.skipif(bool(SANITIZE), reason="a sanitizer needs more address space")
def test_replaced_objects_take_no_memory_in_a_fit(start_daemon):
    model = start_daemon(prefix=["prlimit", f"--data={256 << 20}"]).api.create(kind="photo")
    model.train([frames.annotated(seed, {0: "a", 1: "b", 2: "c"}) for seed in range(1, 4)])
    for step in range(1, 46):
        taught = frames.annotated(1, {0: "a", 1: "b", 2: "c"})
        taught["objects"][0]["box"] = [8 + step / 50, 8, 40, 40]
        model.train([taught])
    settled(model).client.model("copy").post("/import", model.export()).ok(201)


def test_what_a_larger_object_spared_is_erased_when_that_is_taken_back(model):
    model.train([frame(1, {INNER: "face"})])
    model.train([frame(1, {INNER: "face", WIDER: "person"})])
    model.delete("/patterns/1").ok(204)
    assert erased_pixels(model.get("/frames/1", include="image").ok()) == set()
    take_back(model, 2)
    assert erased_pixels(model.get("/frames/1", include="image").ok()) == area(INNER)


def test_a_label_that_was_edited_in_an_export_is_imported(api, model):
    model.train([frame(1, {PLAIN: "old", APART: "b"})])
    lines = [json.loads(line) for line in model.export().splitlines()[:-1]]
    lines[1]["label"] = "new"
    edited = api.model(f"{model.name}-2")
    edited.post("/import", seal(lines)).ok(201)
    assert labels_of(edited) == {PLAIN: "new", APART: "b"}


def test_drawings_and_background_frames_reach_a_restart_a_replica_an_import_and_a_copy(
        daemon, start_daemon):
    def shown(model):
        return [model.listed("patterns", include="image"), model.listed("frames", include="image"),
                model.listed("labels")]

    model = daemon.api.create(kind="photo")
    model.train([crop(1, PLAIN, "stop"), {"image": b64(examples()["stop"]), "label": "stop"}])
    model.train([{"image": scene(2)}], background=True)
    patterns, [kept], [label] = expected = shown(model)
    assert [each["drawing"] for each in patterns] == [False, True] and kept["background"]
    assert (label["first_id"], label["pattern_id"]) == (1, 2)
    daemon.restart(kill=True).api.model("imported").post("/import", model.export()).ok(201)
    model.post("/copy", {"to": "copy"}).ok(201)
    for name in (model.name, "imported", "copy"):
        assert shown(daemon.api.model(name)) == expected
    replica = start_daemon("--read-only", database=daemon.database)
    assert shown(replica.api.model("copy")) == expected


def test_teaching_over_mended_labels_says_so(model):
    inputs = [frame(1, {PLAIN: "a", APART: "b"}), crop(2, PLAIN, "a")]
    assert model.train(inputs)["relabelled"] == 0
    model.patch("/patterns", {"label": "mended"}, label="a").ok()
    assert model.train(inputs, dry_run=True)["relabelled"] == 2
    reply = model.train(inputs)
    assert (reply["added"], reply["relabelled"]) == (0, 2)
    assert [each["relabelled"] for each in model.listed("batches")] == [0, 2]


def test_a_frame_that_comes_twice_must_have_the_same_objects(model):
    one, same = ({**frame(1, objects), "id": "one.png"}
                 for objects in ({PLAIN: "a", APART: "b"}, {APART: "b", PLAIN: "a"}))
    with unchanged(model):
        model.post("/train", {"inputs": [one, {**frame(1, {}), "id": "two.png"}]}).fails(
            400, "invalid_annotation", "one.png", "two.png")
    model.train([one, same])
    assert [len(each["objects"]) for each in model.listed("frames")] == [2]


@pytest.mark.parametrize("way", ["database", "export"])
def test_the_batches_of_format_2_can_be_taken_back(start_daemon, tmp_path, way):
    if way == "database":
        api = start_daemon(database=shutil.copy(FOLDER / "v2" / "engram.db", tmp_path)).api
    else:
        api = start_daemon().api
        api.model("photo").post("/import", (FOLDER / "v2" / "photo.engram").read_bytes()).ok(201)
    model = api.model("photo")
    assert [(each["count"], each["relabelled"]) for each in model.listed("batches")] == [
        (4, 0), (1, 0), (1, 0), (0, 1)]
    assert frames.stored(model) == {"1.png": {0: "c", 2: None}}
    take_back(model, 4)
    assert frames.stored(model) == {"1.png": {0: "a", 1: "b"}}
    take_back(model, 1, 3)
    assert [each["id"] for each in model.listed("patterns")] == [7]
