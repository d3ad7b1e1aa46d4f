"""Annotations that could be misread: each is read as its own tool does, said, or refused."""
import json

import numpy as np
import pytest
from PIL import Image

from harness.datasets import (CLASSES, FRAMES, HEIGHT, NAMES, SIDE, WIDTH, assumed, coco_tree,
                              each, expected, left_out, new_model, pack, picture, pixels, placed,
                              sign, stored, voc, voc_file, voc_object, yolo, yolo_polygons)
from harness.pictures import encode, png

A = {"a.png": picture("a")}
YOLO = {"classes.txt": CLASSES, **A}
BOXES = [[x, y, x + SIDE, y + SIDE] for _, x, y in FRAMES["a"]]


@pytest.fixture
def model(api):
    return new_model(api)


@pytest.fixture
def photo(api):
    return api.create(kind="photo")


def preview(model, archive, **query):
    """A dry run, which fits no detector."""
    return model.train(archive, dry_run=True, **query)


def boxes_of(api, archive, **query):
    return [box for _, _, box in placed(api, archive, **query)]


def coco_with(change):
    """Frame a, with `change(annotation, x, y)` made to each of its annotations."""
    tree = coco_tree(names=["a"])
    for item in tree["annotations"]:
        item.update(change(*item["bbox"][:2]))
    return {**A, "boxes.json": json.dumps(tree)}


def with_keypoints(*flag):
    def line(text):
        x, y, width, height = map(float, text.split()[1:])
        points = [(x - width / 2, y), (x + width / 2, y + height / 2), (0, 0), (x, y)]
        return " ".join([text, *(str(value) for point in points for value in (*point, *flag))])
    return "\n".join(map(line, yolo("a").splitlines()))


@pytest.mark.parametrize("text", [
    yolo("a").replace("\n", " 0.91 1\n"), yolo("a").replace("\n", " 0.91 17\n"),
    yolo("a").replace("\n", " 1 0.91\n"), yolo("a").replace("\n", " -0.52\n"),
    with_keypoints(), with_keypoints(2), with_keypoints(1), with_keypoints(0.87),
], ids=range(8))
def test_what_follows_a_yolo_box_makes_no_polygon(model, text):
    archive = pack(YOLO, {"a.txt": text})
    model.post("/train", archive).fails(400, "invalid_annotation", "a.txt", "?assume=extra_numbers")
    assert assumed(model.train(archive, assume="extra_numbers")) == {}
    assert stored(model) == expected(0, 1)


def test_a_predicted_polygon_ends_in_a_confidence(model):
    archive = pack(YOLO, {"a.txt": (yolo_polygons("a") + "\n").replace("\n", " 0.93\n")})
    model.post("/train", archive).fails(400, "invalid_annotation", "a.txt", "?assume=polygons")
    model.train(archive, assume="polygons")
    assert stored(model) == expected(0, 1)


def test_a_polygon_and_a_confidence_are_said_unless_asked_for(api, photo):
    archive = pack(YOLO, {"a.txt": "0 0.05 0.15 0.25 0.15 0.25 0.55\n1 0.85 0.8 0.2 0.4 0.93"})
    reply = preview(photo, archive)
    assert reply["assumed"] == [{"reason": reason, "count": 1, "first": "a.txt"}
                                for reason in ("polygons", "extra_numbers")]
    assert boxes_of(api, archive) == BOXES
    triangle = pack(YOLO, {"a.txt": "0 0.75 0.6 0.95 0.6 0.9 1"})
    assert assumed(preview(photo, triangle, assume="polygons")) == {}
    assert boxes_of(api, triangle, assume="polygons") == BOXES[1:]


@pytest.mark.parametrize("assume", ["", "polygon", "crops,frames", ["crops", "frames"]])
def test_a_reading_must_be_one_of_a_pair(model, assume):
    model.post("/train", pack(YOLO), assume=assume).fails(400, "invalid_parameter", "assume")


@pytest.mark.parametrize("names, line", [("\n" + CLASSES, 1), (CLASSES.replace("\n", "\n\n"), 2),
                                         (CLASSES.replace("\n", "\r\r\n"), 2)])
def test_a_blank_line_among_the_names_is_refused(model, names, line):
    model.post("/train", pack(A, {"a.txt": yolo("a"), "classes.txt": names})).fails(
        400, "invalid_annotation", f'"classes.txt", line {line}', "blank")


def test_classes_that_are_only_counted_are_numbered(model):
    files = {**A, "a.txt": yolo("a"), "data.yaml": "train: .\nval: .\nnc: 3"}
    reply = model.train(pack(files))
    assert [item["label"] for item in reply["labels"]] == ["class_0", "class_1"]
    assert assumed(reply) == {"class_numbers": 1}
    model.delete("/patterns", batch=reply["batch"]).ok()
    assert [item["label"] for item in model.train(pack(files, YOLO))["labels"]] == NAMES[:2]


def voc_with(box, extra=""):
    return {**A, "a.xml": voc_file([voc_object(NAMES[number], box(x, y), extra)
                                    for number, x, y in FRAMES["a"]])}


@pytest.mark.parametrize("files, notes", [
    (coco_with(lambda x, y: {"bbox": [x, y, x + 8, y + 8], "bbox_mode": 0}), {}),
    (coco_with(lambda x, y: {"bbox_mode": 1, "area": float("nan"), "ignore": 1}), {}),
    (coco_with(lambda x, y: {"bbox": [0] * 4, "segmentation": [[x, y, x + 8, y, x, y + 8]]}), {}),
    (coco_with(lambda x, y: {"bbox": [x + 8, y + 8, -8, -8]}), {"reversed_corners": 1}),
    (voc_with(lambda x, y: (x + 8, y + 8, x + 1, y + 1)), {"reversed_corners": 1}),
    ({**YOLO, "a.txt": yolo("a") * 2}, {}),
    ({**YOLO, "a.txt": yolo("a"), "a.xml": voc("empty")}, {}),
    ({**A, "a.xml": voc("a", size=(HEIGHT, WIDTH))}, {"unscaled_boxes": 1}),
], ids=["corners", "sizes", "zero bbox", "negative", "reversed", "repeated", "empty beside full",
        "sides swapped"])
def test_boxes_as_their_tools_mean_them(api, photo, files, notes):
    reply = preview(photo, pack(files))
    assert (len(reply["patterns"]), reply["frame_count"], assumed(reply)) == (2, 1, notes)
    assert boxes_of(api, pack(files)) == BOXES


@pytest.mark.parametrize("degrees, bounds", [(90, [17, 4, 23, 16]), (180, [14, 7, 26, 13]),
                                             (-45, [13.64, 3.64, 26.36, 16.36])])
def test_a_rotated_box_gives_its_bounds(api, degrees, bounds):
    rotation = ("<attributes><attribute><name>x</name><value>y</value></attribute><attribute>"
                f"<name>rotation</name><value>{degrees}</value></attribute></attributes>")
    for files in (voc_with(lambda x, y: (x + 13, y + 5, x + 24, y + 10), rotation),
                  coco_with(lambda x, y: {"bbox": [x + 12, y + 4, 12, 6],
                                          "attributes": {"rotation": degrees}})):
        assert boxes_of(api, pack(files))[0] == pytest.approx(bounds)


@pytest.mark.parametrize("files, words", [
    (coco_with(lambda x, y: {"bbox_mode": 2}), "boxes.json|bbox_mode"),
    (coco_with(lambda x, y: {"bbox": [x, y, 8, 8, 30]}), "boxes.json|four numbers"),
    (coco_with(lambda x, y: {"bbox": [x, y, float("nan"), 8]}), "boxes.json|four numbers"),
    (coco_with(lambda x, y: {"bbox": [x / 40, y / 20, 0.2, 0.4]}), "boxes.json|pixels"),
    (coco_with(lambda x, y: {"image_id": "a"}), "boxes.json|image_id"),
    (voc_with(lambda x, y: (0.1, 0.2, 0.3, 0.6)), "a.xml|pixels"),
    ({**A, "a.xml": voc("a").replace("</bndbox>", "<angle>1</angle></bndbox>")}, "a.xml|<angle>"),
    ({**A, "a.xml": voc("a").replace("object>", "item>")}, "a.xml|<bndbox>"),
    ({**A, "t.csv": "file,label,x1,y1,x2,y2,rotation\na.png,a,1,1,9,9,30"}, "t.csv|rotation"),
    ({**A, "t.csv": "file,label,x1,y1,x2,y2,x3,y3\na.png,a,1,1,9,7,2,9"}, "t.csv|xmin, ymin"),
    (coco_with(lambda x, y: {"rotation": 3, "attributes": {"rotation": 5}}), "boxes.json|two"),
    ({"7.png": sign(0), "t.csv": "id,label\n7,stop"}, 't.csv|"file"'),
    ({"a/x.png": sign(0), "b/y.png": sign(1), "t.csv": "image,kind\nx,stop"}, "t.csv|label_column"),
], ids=range(13))
def test_what_is_not_understood_is_refused(photo, files, words):
    photo.post("/train", pack(files)).fails(400, "invalid_annotation", *words.split("|"))


@pytest.mark.parametrize("boxes, reason, frames", [
    ([(3, 4, 10, 11), (50, 1, 60, 9)], "box_outside", 0),
    ([(3, 4, 10, 11), (0, 0, 0, 0)], "box_outside", 0),
    ([(3, 4, 4, 5)], "small_box", 0),
    ([(3, 4, 10, 11), (31, 13, 32, 14)], "small_box", 1)])
def test_a_box_that_is_left_out_leaves_a_region_or_takes_its_frame(photo, boxes, reason, frames):
    reply = photo.train(pack(A, {"a.xml": voc_file([voc_object("x", box) for box in boxes])}))
    assert left_out(reply) == {reason: 1, **({} if frames else {"incomplete_frame": 1})}
    assert (len(reply["patterns"]), reply["frame_count"]) == (len(boxes) - 1, frames)
    for frame in photo.listed("frames"):
        objects = photo.get(f"/frames/{frame['id']}").ok()["objects"]
        assert [each["box"] for each in objects if each["label"] is None] == [[30, 12, 32, 14]]


@pytest.mark.parametrize("second", ["", yolo("a").splitlines()[0]])
def test_a_picture_that_comes_twice_must_have_the_same_objects(photo, second):
    files = {**YOLO, "a.txt": yolo("a"), "b.png": picture("a")}
    photo.post("/train", pack(files, {"b.txt": second})).fails(
        400, "invalid_annotation", "a.png", "b.png")
    assert preview(photo, pack(files, {"b.txt": yolo("a")}))["added"] == len(BOXES)


def test_a_box_around_a_whole_picture_makes_a_crop(photo):
    archive = pack({"classes.txt": CLASSES}, each("{}.png", sign, range(3)),
                   each("{}.txt", "{} 0.5 0.5 1 1".format, range(3)))
    reply = preview(photo, archive)
    assert (reply["added"], reply["frame_count"], assumed(reply)) == (3, 0, {"crops": 3})
    reply = preview(photo, archive, assume="frames")
    assert (reply["frame_count"], assumed(reply)) == (3, {})


DAYS = {"monday/my sign.png": sign(0), "tuesday/img_0002.png": sign(1)}


@pytest.mark.parametrize("name, text", [
    ("training.xml", "<dataset><image file='monday/my sign.png'><box top='1'/></image></dataset>"),
    ("gt.txt", "img_0002.ppm;1;1;8;8;3"),
    ("gt", "7 my sign.png 1 1 8 8"),
    ("metadata.jsonl", '{"file_name": "tuesday\\/img_0002.png", "objects": {}}'),
    ("boxes.json", '{"img_0002": [[1, 1, 8, 8]]}'),
    ("boxes.json", json.dumps({"停止.png": "x"})),
    ("project-1.json", '[{"image": "/data/upload/1/9f3c-img_0002.png", "choice": "stop"}]'),
    ("finds.json", '[{"image_id": 2, "category_id": 0, "bbox": [1, 1, 8, 8]}]'),
    ("wider_train_bbx.txt", "tuesday/img_0002.png\n1\n1 1 8 8"),
    ("label_2/img_0002.txt", "Car 0.00 0 -1.58 587.01 173.33"),
    ("ann/img_0002.png.json", '{"exterior": [[1, 1], [8, 8]]}'),
    ("tuesday/img_0002.json", '{"shapes": [], "imagePath": "img_0002.png"}'),
    ("t.csv", 'image,label\nimg_0002.png,"[{""x"": 1}]"'),
    ("t.csv", "img_0002.png,1,1,8,8,stop"),
    ("annotations.xml", "<annotations><meta></meta></annotations>"),
    ("boxes.csv", "file,label\n"),
    ("t.json", '{"images": [], "annotations": []}'),
    ("tuesday/img_0002.json", '{"label": "stop"}'),
    ("annotations.json.gz", b"\x1f\x8b\0"),
    ("labels.xlsx", b"PK\3\4\0"),
    *((name, text) for name in ("labels.csv", "coco.json", "a.xml") for text in ("", "\r\n")),
], ids=lambda value: str(value)[:20])
def test_a_file_that_may_be_the_labels_keeps_folders_from_giving_them(model, name, text):
    archive = pack(DAYS, {name: text})
    model.post("/train", archive).fails(400, "invalid_annotation", name)
    assert model.train(archive, label_from="folder")["added"] == 2


@pytest.mark.parametrize("name, text", [
    ("sample_submission.csv", "file,label\nimg_0002.png,x"),
    ("README.md", "See img_0002.png for one."), ("tuesday/img_0002.txt", "A sign."),
    ("files.txt", "\n".join(DAYS)), ("SHA256SUMS", "0f  tuesday/img_0002.png")])
def test_a_file_that_is_known_to_hold_no_labels_is_listed(model, name, text):
    reply = model.train(pack(DAYS, {name: text}))
    assert [item["label"] for item in reply["labels"]] == ["monday", "tuesday"]
    assert reply["left_out"] == [{"reason": "unread_file", "count": 1, "first": name}]


@pytest.mark.parametrize("name, text", [("gt.txt", "1 stop\n2 go"), ("labels.json", '{"2": "go"}')])
def test_bare_numbers_speak_of_pictures_unless_each_folder_has_them(model, name, text):
    model.post("/train", pack({"a/1.png": sign(0), "b/2.png": sign(1), name: text})).fails(
        400, "invalid_annotation", name)
    twins = {f"{folder}/{stem}.png": sign(i) for i, folder in enumerate("ab") for stem in (1, 2)}
    assert model.train(pack(twins, {name: text}))["skipped"] == [name]


@pytest.mark.parametrize("name", ["out.json", "signs.txt", "signs.yaml"])
def test_an_empty_file_of_any_name_is_named_where_nothing_gives_labels(photo, name):
    archive = pack(each("{}.png", picture), {name: ""})
    photo.post("/train", archive).fails(400, "invalid_annotation", name, "empty")
    assert preview(photo, pack(DAYS, {name: ""}))["skipped"] == [name]


def test_a_table_is_not_passed_over_for_its_name(model):
    reply = model.train(pack(DAYS, {"submissions.csv": "file,label\nimg_0002.png,x"}))
    assert [item["label"] for item in reply["labels"]] == ["x"]


@pytest.mark.parametrize("name", ["classes.txt", "data.yaml"])
def test_an_empty_list_of_classes_is_named(model, name):
    model.post("/train", pack(A, {"a.txt": yolo("a"), name: ""})).fails(
        400, "invalid_annotation", name, "empty")


STORED = {2: Image.FLIP_LEFT_RIGHT, 3: Image.ROTATE_180, 4: Image.FLIP_TOP_BOTTOM,
          5: Image.TRANSPOSE, 6: Image.ROTATE_90, 7: Image.TRANSVERSE, 8: Image.ROTATE_270}


@pytest.mark.parametrize("orientation", STORED)
def test_boxes_on_a_turned_picture_are_said_and_can_be_read_either_way(api, orientation):
    def as_stored(array):
        return Image.fromarray(array).transpose(STORED[orientation])

    exif = Image.Exif()
    exif[0x112] = orientation
    image = as_stored(255 - 255 * pixels(FRAMES["a"]))
    files = {"a.jpg": encode(image, "JPEG", quality=100, exif=exif.tobytes())}
    lines, objects = "", []
    for number, x, y in FRAMES["a"]:
        mask = np.zeros((HEIGHT, WIDTH), np.uint8)
        mask[y:y + SIDE, x:x + SIDE] = 1
        x1, y1, x2, y2 = as_stored(mask).getbbox()
        fractions = np.array([(x1 + x2) / 2, (y1 + y2) / 2, SIDE, SIDE]) / np.tile(image.size, 2)
        lines += f"{number} {' '.join(map(str, fractions))}\n"
        objects.append(voc_object(NAMES[number], (x1 + 1, y1 + 1, x2, y2)))
    stated = {"a.xml": voc_file(objects, size=image.size)}
    for annotation, query, notes in [
            ({"a.txt": yolo("a")}, {}, {"upright_boxes": 1}),
            ({"a.xml": voc("a", size=image.size)}, {}, {"upright_boxes": 1}),
            ({"a.txt": lines}, {"assume": "stored_boxes"}, {}),
            (stated, {}, {"stored_boxes": 1}) if orientation >= 5
            else (stated, {"assume": "stored_boxes"}, {})]:
        model = new_model(api)
        assert assumed(model.train(pack(files, {"classes.txt": CLASSES}, annotation),
                                   **query)) == notes
        assert stored(model) == expected(0, 1)


def test_boxes_of_another_stated_size_are_said_and_can_be_read_either_way(api):
    large = {"a.png": png(np.kron(pixels(FRAMES["a"]), np.ones((2, 2), np.uint8)))}
    stale = {**A, "a.xml": voc("a", size=(2 * WIDTH, 2 * HEIGHT))}
    for files, query, notes in [({**large, "a.xml": voc("a")}, {}, {"scaled_boxes": 1}),
                                (stale, {"assume": "unscaled_boxes"}, {})]:
        model = new_model(api)
        assert assumed(model.train(pack(files), **query)) == notes
        assert stored(model) == expected(0, 1)


def test_a_picture_with_no_text_is_taught_as_empty_only_if_asked(photo):
    archive = pack(YOLO, {"a.txt": yolo("a"), "empty.png": picture("empty")})
    assert left_out(preview(photo, archive)) == {"no_annotation": 1}
    assert preview(photo, archive, assume="empty_frames")["frame_count"] == 2


STOP = "停止"  # its bytes in GB2312 are valid UTF-8 too


@pytest.mark.parametrize("files, query", [
    ({"a.xml": '<?xml version="1.0" encoding="GB2312"?>' + voc_file(
        [voc_object(STOP, (1, 1, 8, 8))])}, {}),
    ({"a.xml": voc_file([voc_object(STOP, (1, 1, 8, 8))])}, {"charset": "cp936"}),
    ({"classes.txt": STOP, "a.txt": "0 0.5 0.5 0.5 0.5"}, {"charset": "cp936"}),
    ({"labels.csv": f"file,label\na.png,{STOP}"}, {"charset": "cp936"})], ids=range(4))
def test_a_stated_encoding_wins(model, files, query):
    archive = pack(A, {path: text.encode("gb2312") for path, text in files.items()})
    assert [item["label"] for item in model.train(archive, **query)["labels"]] == [STOP]
