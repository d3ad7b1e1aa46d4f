"""Annotations in YOLO, Pascal VOC, COCO and CSV form."""
import json
import os
import random
import subprocess
import unicodedata
import zipfile

import numpy as np
import pytest

from harness.daemon import SANITIZE
from harness.datasets import (CLASSES, FRAMES, LAYOUTS, NAMES, SIDE, YAML_NAMES, as_bytes, coco,
                              coco_tree, csv_boxes, decoy, each, expected, left_out, new_model,
                              pack, picture, pixels, sign, stored, voc, voc_file, voc_object, yolo)
from harness.pictures import png, tar, zipped
from harness.watch import mebibytes

PICTURES = each("set/{}.png", picture)
FORMATS = {
    "YOLO": {"set/classes.txt": CLASSES, **each("set/{}.txt", yolo)},
    "YAML": {"set/data.yaml": YAML_NAMES, **each("set/{}.txt", yolo)},
    "VOC": each("set/{}.xml", voc),
    "COCO": {"set/boxes.json": coco()},
    "CSV": {"set/boxes.csv": csv_boxes()},
}


@pytest.fixture
def model(api):
    return new_model(api)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_tool_s_layout_teaches_the_same_in_any_order_and_form(api, layout):
    files = list(LAYOUTS[layout].items())
    shuffled = dict(random.Random(layout).sample(files, len(files)))
    from_windows = {"Export\\" + path.replace("/", "\\"): content for path, content in files[::-1]}
    for form in ({"body": tar(dict(files))}, {"body": tar(shuffled, "gz")},
                 {"body": zipped(from_windows)},
                 {"parts": [("file", f"x/{path}", content) for path, content in shuffled.items()]}):
        model = new_model(api)
        assert len(model.train(**form)["patterns"]) == 3
        assert stored(model) == expected()


SAVED = {
    "Notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "old Mac": lambda text: text.replace("\n", "\r").encode(),
    "ANSI": lambda text: text.encode("cp1252"),
    "loose ends": lambda text: (text.replace("\n", " \n") + "\n\n").encode(),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("form", FORMATS)
def test_text_as_editors_save_it(model, form, saved):
    archive = pack(PICTURES, {path: SAVED[saved](text) for path, text in FORMATS[form].items()})
    if saved == "ANSI":
        model.post("/train", archive).fails(400, "invalid_annotation", ", line ", "?charset=")
    query = {} if saved in ("old Mac", "loose ends") else {"charset": "cp1252"}  # a mark wins
    assert model.train(archive, **query)["skipped"] == []
    assert stored(model) == expected()


@pytest.mark.parametrize("form", FORMATS)
def test_what_has_no_partner_is_counted(model, form):
    pictures = {"set/a.png": picture("a"), "set/empty.png": picture("empty"),
                "set/new.png": decoy(0), "other/b.png": decoy(0)}
    reply = model.train(pack(pictures, FORMATS[form]))
    assert stored(model) == expected(0, 1)
    assert left_out(reply) == {"no_annotation": 2, "missing_picture": 1}
    assert reply["left_out"][0]["first"] == "set/new.png"


@pytest.mark.parametrize("form", ["YOLO", "VOC", "COCO"])
def test_annotations_that_fit_no_picture_do_not_give_way_to_folders(model, form):
    archive = pack({"set/day/1.png": sign(0), "set/night/2.png": sign(1)}, FORMATS[form])
    model.post("/train", archive).fails(400, "missing_label", "is missing", "?label_from=folder")


@pytest.mark.parametrize("query, labels", [({"label": "q"}, {"q"}), ({"label_level": 1}, {"set"}),
                                           ({"label_from": "name"}, set(FRAMES))])
def test_the_url_overrides_annotations_even_broken_ones(model, query, labels):
    reply = model.train(pack(PICTURES, FORMATS["VOC"], {"set/a.xml": "<annotation>"}), **query)
    assert {pattern["label"] for pattern in reply["patterns"]} == labels
    assert reply["skipped"] == list(FORMATS["VOC"])


def test_recall_answers_for_each_object_and_for_a_picture_with_no_annotation(model):
    model.train(pack(PICTURES, FORMATS["YOLO"]))
    results = model.recall(pack(PICTURES, each("set/{}.txt", yolo), {"set/c.png": sign(2)}))
    assert [(r["id"], r.get("box"), r["label"]) for r in results] == [
        ("set/a.png", 0, NAMES[0]), ("set/a.png", 1, NAMES[1]), ("set/b.png", 0, NAMES[2]),
        ("set/c.png", None, NAMES[2])]


def changed_coco(change):
    tree = coco_tree()
    change(tree)
    return json.dumps(tree, indent=1)


BOX = "0 0.5 0.5 0.2 0.2\n"
LAUGHS = "a: &a [x, x]\nb: &b [*a, *a]\n"
ENTITIES = '<?xml version="1.0"?>\n<!DOCTYPE annotation [<!ENTITY a "aaaa">]>\n'


@pytest.mark.parametrize("form, name, text, line, cause", [
    ("YOLO", "a.txt", BOX + "\n0 0.5 0.5 0.2\n", 3, "4 numbers"),
    ("YOLO", "a.txt", "stop 0.5 0.5 0.2 0.2", 1, '"stop" is not a number'),
    ("YOLO", "a.txt", BOX + "0 0.5 nan 0.2 0.2", 2, '"nan"'),
    ("YOLO", "a.txt", "0 20 10 8 8", 1, "pixels"),
    ("YOLO", "a.txt", "3" + BOX[1:], 1, 'class 3 has no name in "set/classes.txt"'),
    ("YOLO", "a.txt", "-1" + BOX[1:], 1, "whole number"),
    ("YOLO", "classes.txt", "a\nb\x01\nc", 2, "control"),
    ("YAML", "data.yaml", "nc: 3\nnames: [a, b c]", 1, "nc is 3"),
    ("YAML", "data.yaml", "names:\n  0: a\n\t1: b", 3, "not valid YAML"),
    ("YAML", "data.yaml", "names:\n  0: a\n  0: b", 3, "already"),
    ("YAML", "data.yaml", "names:\n  stop: 0", 2, "class number"),
    ("YAML", "data.yaml", LAUGHS + "names: *b", 2, "aliases"),
    ("YAML", "data.yaml", "names: [a]\nx: " + "[" * 100_000, 2, "32 deep"),
    ("VOC", "a.xml", "", 1, "not valid XML"),
    ("VOC", "a.xml", "\n\n" + voc("a")[:-20], 11, "not valid XML"),
    ("VOC", "a.xml", voc("b").replace("&amp;", "&"), 5, "&amp;"),
    ("VOC", "a.xml", voc("a").replace("<xmin>3", "<xmin>x"), 6, "<xmin>"),
    ("VOC", "a.xml", voc("a").replace("<ymax>11</ymax>", ""), 6, "no <ymax>"),
    ("VOC", "a.xml", voc("a").replace("stop", " "), 5, "label"),
    ("VOC", "a.xml", ENTITIES + voc("a"), 2, "entities"),
    ("VOC", "a.xml", "<annotation>" + "<a>" * 100_000, 1, "32 deep"),
    ("COCO", "boxes.json", coco()[:-2], 79, "not valid JSON"),
    ("COCO", "boxes.json", changed_coco(lambda t: t["categories"].pop(0)), 6, "no category"),
    ("COCO", "boxes.json", changed_coco(lambda t: t["annotations"][0]["bbox"].pop()), 6, "bbox"),
    ("COCO", "boxes.json", changed_coco(lambda t: t["images"][1].update(id=0)), 53, "two images"),
    ("COCO", "boxes.json", '{"file_name":' + "[" * 100_000, 1, "32 deep"),
    ("CSV", "boxes.csv", csv_boxes().replace(",30,", ",x,"), 3, 'xmin is "x"'),
    ("CSV", "boxes.csv", csv_boxes().replace('"', ""), 3, "quotes"),
    ("CSV", "boxes.csv", csv_boxes() + 'b.png,"\n', 6, "never closed"),
    ("CSV", "boxes.csv", "file,label,x,y,w,h\na.png,stop,1,1,8,8", 1, "xmin, ymin"),
    ("CSV", "boxes.csv", "file,label,x1,y1,x2,2y\na.png,stop,1,1,8,8", 1, "xmin, ymin"),
    ("CSV", "boxes.csv", "file,label,From X,From Y,To X,To Y\na.png,stop,1,1,8,8", 1, '"From X"'),
    ("CSV", "boxes.csv", "file,a,b,note\na.png,1e0,0,x\nb.png,NA,1,y", 1, "0 and 1"),
    ("CSV", "boxes.csv", 'file,label\n"a.png,stop\nb.png,go', 2, "never closed"),
    ("CSV", "boxes.csv", "file,species\na.png,stop", 1, "?label_column="),
], ids=lambda value: str(value)[:20])
def test_an_unreadable_annotation_is_named_with_its_line(model, form, name, text, line, cause):
    archive = pack(PICTURES, FORMATS[form], {f"set/{name}": text})
    model.post("/train", archive).fails(400, "invalid_annotation", f'"set/{name}"', f"line {line}",
                                        cause)
    assert stored(model) == []


def test_class_numbers_need_names(model):
    model.post("/train", pack(PICTURES, each("set/{}.txt", yolo))).fails(
        400, "invalid_annotation", "set/a.txt", "data.yaml")


def test_two_files_that_disagree_are_named(model):
    other = {"set/old.json": changed_coco(lambda t: t["annotations"][0].update(category_id=5))}
    model.post("/train", pack(PICTURES, FORMATS["COCO"], other)).fails(
        400, "invalid_annotation", "set/boxes.json", "set/old.json", "set/a.png")
    model.post("/train", pack(PICTURES, FORMATS["YOLO"], {"set/obj.names": "a\nb\nc"})).fails(
        400, "invalid_annotation", "set/classes.txt", "set/obj.names")
    same = {"set/all.json": changed_coco(lambda t: t["annotations"].reverse())}
    assert len(model.train(pack(PICTURES, FORMATS["COCO"], same))["patterns"]) == 3


def test_each_folder_has_its_own_classes(model):
    model.train(pack({"x/classes.txt": CLASSES, "x/a.png": picture("a"), "x/a.txt": yolo("a"),
                      "y/classes.txt": NAMES[2], "y/a.png": picture("b"),
                      "y/a.txt": "0" + yolo("b")[1:]}))
    assert stored(model) == expected()


def test_pictures_and_annotations_may_come_as_separate_files_of_a_form(model):
    model.train(parts=[("a", "boxes.json", coco().encode()), ("b", "images.zip", zipped(PICTURES))])
    assert stored(model) == expected()


def test_a_name_matches_in_any_case_and_normal_form(model):
    model.train(pack(each(unicodedata.normalize("NFD", "Höhe {}.PNG"), picture),
                     {"x.json": coco(unicodedata.normalize("NFD", "HÖHE {}.jpg"))}))
    assert stored(model) == expected()


@pytest.mark.parametrize("path", ["set/{}.png.png", "set/{}.jfif", "set/{}.v2.JPE", "set/{}"])
def test_an_annotation_is_named_after_a_picture_of_any_extension(model, path):
    stem = os.path.splitext(path)[0]
    model.train(pack(each(path, picture), each(stem + ".xml", voc)))
    assert stored(model) == expected()


def test_a_name_that_fits_two_pictures_is_not_guessed(model):
    twins = {**each("x/{}.png", picture), **each("y/{}.png", decoy)}
    model.post("/train", pack(twins, {"boxes.json": coco()})).fails(
        400, "invalid_annotation", "x/a.png", "y/a.png")
    reply = model.train(pack(PICTURES, FORMATS["YOLO"], {"set/a.jpg": decoy(0)}))
    assert left_out(reply) == {"ambiguous_picture": 1, "no_annotation": 2}
    assert stored(model) == expected(2)


def test_regions_to_ignore_and_bad_boxes_are_counted(model):
    part = "<part><name>pole</name><bndbox><xmin>9</xmin></bndbox></part>"
    objects = [voc_object("x", (1, 1, 9, 9), "<difficult>1</difficult>"),
               voc_object("x", (5, 5, 6, 20)), voc_object("x", (50, 1, 60, 9)),
               voc_object(NAMES[2], (-3, 0, "8.0", "8,0"), part)]
    reply = model.train(pack({"b.png": picture("b"), "b.xml": voc_file(objects)}))
    assert left_out(reply) == {"difficult": 1, "small_box": 1, "box_outside": 1}
    crowd = changed_coco(lambda t: t["annotations"][0].update(
        iscrowd=1, segmentation={"counts": "x", "size": [1, 2]}))
    assert left_out(model.train(pack(PICTURES, {"boxes.json": crowd}))) == {"crowd": 1}
    assert stored(model) == expected(1, 2)


@pytest.mark.parametrize("form", FORMATS)
def test_photo_keeps_each_frame_with_its_boxes(api, form):
    model = api.create(kind="photo")
    archive = pack(PICTURES, FORMATS[form])
    preview = model.train(archive, dry_run=True)
    assert model.listed("patterns") == model.listed("frames") == []
    training = model.train(archive)
    assert preview["labels"] == training["labels"] == [{"label": n, "count": 1} for n in NAMES]
    assert preview["frame_count"] == training["frame_count"] == len(FRAMES)
    assert [frame["source"] for frame in model.listed("frames")] == list(PICTURES)
    assert [(item["source"], item["label"], item["box"]) for item in model.listed("patterns")] == [
        (f"set/{name}.png", NAMES[number], [x, y, x + SIDE, y + SIDE])
        for name, objects in FRAMES.items() for number, x, y in objects]


def test_frames_that_show_nothing_need_no_classes(api):
    model = api.create(kind="photo")
    reply = model.train(pack(PICTURES, each("set/{}.txt", lambda _: "\r\n")))
    assert (reply["patterns"], reply["frame_count"]) == ([], len(FRAMES))
    crops = {"a/0.png": sign(0), "a/0.txt": "", "b/1.png": sign(1), "b/1.txt": ""}
    reply = model.train(pack(crops))
    assert [pattern["label"] for pattern in reply["patterns"]] == ["a", "b"]


def test_coco_polygons_and_ids_in_quotes(model):
    def change(tree):
        for item in tree["annotations"]:
            x, y, w, h = item.pop("bbox")
            item.update(segmentation=[[x, y + 1, x + 1, y], [x + w, y + 2, x + 1, y + h]],
                        image_id=str(item["image_id"]), category_id=float(item["category_id"]))

    model.train(pack(PICTURES, {"boxes.json": changed_coco(change)}))
    assert stored(model) == expected()


@pytest.mark.parametrize("rewrite", [
    lambda text: text.replace(" ", "\t"), lambda text: text.replace(" ", ", "),
    lambda text: text.replace(".", ","), lambda text: text.replace("\n", " 0.93\n"),
    lambda text: "# boxes\n" + text.replace(" ", ".0 ", 1)])
def test_yolo_lines_as_scripts_write_them(model, rewrite):
    model.train(pack(PICTURES, FORMATS["YOLO"], each("set/{}.txt", lambda n: rewrite(yolo(n)))))
    assert stored(model) == expected()


def test_voc_in_the_encoding_that_it_declares(model):
    declared = '<?xml version="1.0" encoding="windows-1252"?>\n'
    model.train(pack(PICTURES, {"set/a.xml": (declared + voc("a")).encode("cp1252"),
                                "set/b.xml": (declared + voc("b")).encode("utf-8-sig")}))
    assert stored(model) == expected()


def test_a_picture_that_was_resized_keeps_its_boxes_and_one_that_was_cut_is_left_out(model):
    doubled = png(np.kron(pixels(FRAMES["a"]), np.ones((2, 2), np.uint8)))
    cut = png(pixels(FRAMES["b"])[:, :20])
    reply = model.train(pack(PICTURES, FORMATS["VOC"], {"set/a.png": doubled, "set/b.png": cut}))
    assert (stored(model), left_out(reply)) == (expected(0, 1), {"wrong_size": 1})
    model.train(pack({"b.png": picture("b"), "b.xml": voc("b", size=(0, ""))}))
    assert stored(model) == expected()


@pytest.mark.parametrize("table", [
    "image;label;left;top;width;height\nb.png;{};0,0;0;8,0;8",
    "Signs, 2026\n\nImageID,LabelName,XMin,XMax,YMin,YMax\nb,{},0,0.2,0,0.4\nTotal: 1",
    "label_name,bbox_x,bbox_y,bbox_width,bbox_height,image_name,image_width,image_height\n"
    "{},0,0,16,16,b.png,80,40",
], ids=["Excel", "Open Images", "makesense"])
def test_other_tables_of_boxes(model, table):
    model.train(pack(PICTURES, {"boxes.csv": table.format(NAMES[2])}))
    assert stored(model) == expected(2)


CROPS = each("crops/{}.png", sign, range(3))


@pytest.mark.parametrize("table, query", [
    ("photo,sign\n0.png,stop", {"label_column": "Sign"}),
    ("file,a,b\n0.png,7,stop", {"label_column": 3}),
    ("ClassId\tClassName\tPath\n7\t stop \tD:\\crops\\0.png", {}),
    ('"file"," Unlabeled"," stop"," go"\n"0.png"," 0"," 1"," 0"', {}),
    ("annotation_id,annotator,choice,id,image,lead_time\n7,2,stop,9,/data/upload/0.png,2.5", {}),
    ("file,label,split\n0.png,stop,train\n1.png,stop,test", {})])
def test_the_column_of_labels(model, table, query):
    model.train(pack(CROPS, {"labels.csv": table}), **query)
    assert stored(model) == expected(0)


@pytest.mark.parametrize("cells, labels", [(("7.0", "", "10.0"), ["7", "10"]),
                                           (("2.0", "2.5", "3"), ["2.0", "2.5", "3"])])
def test_class_numbers_as_pandas_writes_them(model, cells, labels):
    table = "file,class\n" + "".join(f"{i}.png,{cell}\n" for i, cell in enumerate(cells))
    reply = model.train(pack(CROPS, {"labels.csv": table}))
    assert [pattern["label"] for pattern in reply["patterns"]] == labels


def test_a_picture_needs_exactly_one_label(model):
    for table in ("file,stop,go\n0.png,1,0\n1.png,1,1\n2.png,0,0",
                  "file,label\n0.png,stop\n1.png,stop\n1.png,go\n2.png,"):
        reply = model.train(pack(CROPS, {"labels.csv": table}))
        assert left_out(reply) == {"several_labels": 1, "no_label": 1}
        assert stored(model) == expected(0)


def test_files_that_annotate_nothing_are_skipped(model):
    others = {"classes.csv": "id,label\n0,x\n1,y", "a/0.txt": "A stop sign.",
              "a/0.json": '{"taken": 1}', "b/1.xml": "<x:xmpmeta/>", "ci.yaml": LAUGHS + "\t[",
              "list.csv": "a/0.png\nb/1.png", "broken.json": "{", "odd.csv": b'\0"\xff'}
    reply = model.train(pack({"a/0.png": sign(0), "b/1.png": sign(1)}, others))
    assert [pattern["label"] for pattern in reply["patterns"]] == ["a", "b"]
    assert reply["skipped"] == list(others)


@pytest.mark.parametrize("form, name, mebibytes", [
    ("YAML", "data.yaml", 1), ("VOC", "a.xml", 32), ("COCO", "boxes.json", 256)])
def test_an_annotation_file_past_its_limit(model, tmp_path, form, name, mebibytes):
    (tmp_path / "set").mkdir()
    for path, content in as_bytes({**PICTURES, **FORMATS[form]}).items():
        (tmp_path / path).write_bytes(content)
    os.truncate(tmp_path / "set" / name, mebibytes * 2**20 + 1)
    archive = subprocess.check_output(["tar", "c", "--sparse", "set"], cwd=tmp_path)
    model.post("/train", archive).fails(413, "archive_too_large", name, f"{mebibytes} MiB")


@pytest.mark.skipif(bool(SANITIZE), reason="a sanitizer takes memory of its own")
@pytest.mark.parametrize("packer", [tar, lambda files: zipped(files, zipfile.ZIP_STORED)])
def test_memory_does_not_grow_with_an_archive_whose_annotations_come_last(daemon, packer):
    model = new_model(daemon.api)
    frames = each("images/{}.png", lambda _: picture("a") + bytes(2**20), range(96))
    archive = packer({**frames, **as_bytes({**each("labels/{}.txt", lambda _: yolo("a"), range(96)),
                                            "classes.txt": CLASSES})})
    model.train(pack(PICTURES, FORMATS["YOLO"]))
    before = mebibytes(daemon, "VmHWM")
    assert len(model.train(archive)["patterns"]) == 2 * 96
    assert mebibytes(daemon, "VmHWM") < before + 64


@pytest.mark.skipif(bool(SANITIZE), reason="a sanitizer takes memory of its own")
def test_memory_does_not_grow_with_the_frames_that_are_kept_or_given_out(start_daemon):
    daemon = start_daemon("--workers", "2")
    model = daemon.api.create(kind="photo")
    noise = random.Random(0).randbytes(2**20 + 64)  # which a JPEG hardly shrinks
    frames = each("{}.pgm", lambda i: b"P5 1024 1024 255\n" + noise[i:i + 2**20], range(64))
    archive = pack(frames, each("{}.txt", lambda _: "", range(64)), {"classes.txt": CLASSES})
    before = mebibytes(daemon, "VmHWM")
    assert model.train(archive)["frame_count"] == 64
    assert len(model.get("/dataset", format="coco").ok()) > 40 * 2**20
    assert mebibytes(daemon, "VmHWM") < before + 40
