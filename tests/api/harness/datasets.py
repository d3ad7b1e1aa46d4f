"""One small set of annotated frames, written as each format and tool would write it."""
import json
from xml.sax.saxutils import escape

import numpy as np

from harness.pictures import png, random_bits, tar, to_text

WIDTH, HEIGHT, SIDE = 40, 20, 8
NAMES = ["stop", "no entry, “all”", "Höhe & <3m"]
SIGNS = random_bits(7, len(NAMES), SIDE, SIDE)

# The class and the top left corner of each sign in a frame.
FRAMES = {"a": [(0, 2, 3), (1, 30, 12)], "b": [(2, 0, 0)], "empty": []}


def pixels(objects, seed=0):
    """Signs on noise, so that a box that is one pixel off gives other bits."""
    frame = random_bits(seed, HEIGHT, WIDTH)
    for sign, x, y in objects:
        frame[y:y + SIDE, x:x + SIDE] = SIGNS[sign]
    return frame


def picture(name):
    return png(pixels(FRAMES[name]))


def sign(number):
    return png(SIGNS[number])


def new_model(api):
    return api.create(kind="hamming", input={"width": SIDE, "height": SIDE})


def stored(model):
    """The (label, bits) of every example."""
    return sorted((pattern["label"], model.get(f"/patterns/{pattern['id']}").ok()["bits"])
                  for pattern in model.listed("patterns"))


def placed(api, archive, **query):
    """The (source, label, box) of each object, as a model that fits no detector learns them."""
    model = api.create(kind="hamming")
    model.train(archive, **query)
    return [(each["source"], each["label"], each["box"]) for each in model.listed("patterns")]


def expected(*signs):
    return sorted((NAMES[number], to_text(SIGNS[number])) for number in signs or range(len(NAMES)))


def left_out(reply):
    return {item["reason"]: item["count"] for item in reply.get("left_out", [])}


def assumed(reply):
    return {item["reason"]: item["count"] for item in reply.get("assumed", [])}


def as_bytes(files):
    return {path: content.encode() if isinstance(content, str) else content
            for path, content in files.items()}


def pack(*groups):
    """A tar of several {path: content}, of which the later win."""
    return tar(as_bytes({path: content for files in groups for path, content in files.items()}))


def each(path, write, names=FRAMES):
    """{path: content} for each frame, whose name takes the place of the {} in `path`."""
    return {path.format(name): write(name) for name in names}


def yolo(name):
    return "".join(f"{sign} {(x + SIDE / 2) / WIDTH:.6f} {(y + SIDE / 2) / HEIGHT:.6f} "
                   f"{SIDE / WIDTH:.6f} {SIDE / HEIGHT:.6f}\n" for sign, x, y in FRAMES[name])


def yolo_polygons(name):
    diamond = np.array([[0.5, 0], [1, 0.5], [0.5, 1], [0, 0.5]]) * SIDE
    return "\n".join(
        " ".join(map(str, [sign, *((diamond + [x, y]) / [WIDTH, HEIGHT]).ravel().tolist()]))
        for sign, x, y in FRAMES[name])


CLASSES = "\n".join(NAMES) + "\n"
YAML_NAMES = "names:\n" + "".join(f"  {i}: {name}\n" for i, name in enumerate(NAMES))


def voc_object(label, box, extra=""):
    corners = "".join(f"<{tag}>{value}</{tag}>"
                      for tag, value in zip(("xmin", "ymin", "xmax", "ymax"), box))
    return f"<object>\n<name>{escape(label)}</name>{extra}\n<bndbox>{corners}</bndbox></object>\n"


def voc_file(objects, filename="stale.jpg", size=(WIDTH, HEIGHT)):
    return (f"<annotation>\n<filename>{filename}</filename>\n<size><width>{size[0]}</width>"
            f"<height>{size[1]}</height></size>\n{''.join(objects)}</annotation>\n")


def voc(name, **options):
    return voc_file([voc_object(NAMES[sign], (x + 1, y + 1, x + SIDE, y + SIDE))
                     for sign, x, y in FRAMES[name]], **options)


def coco_tree(path="{}.png", names=FRAMES):
    return {
        "info": {"description": "frames"},
        "annotations": [{"id": 9, "image_id": i, "category_id": 5 * sign, "iscrowd": 0,
                         "bbox": [x, y, SIDE, SIDE], "segmentation": []}
                        for i, name in enumerate(names) for sign, x, y in FRAMES[name]],
        "images": [{"id": i, "file_name": path.format(name), "width": WIDTH, "height": HEIGHT}
                   for i, name in enumerate(names)],
        "categories": [{"id": 5 * i, "name": name} for i, name in enumerate(NAMES)],
    }


def coco(path="{}.png", names=FRAMES):
    return json.dumps(coco_tree(path, names), indent=1, ensure_ascii=False)


def csv_boxes(path="{}.png"):
    return "filename,width,height,class,xmin,ymin,xmax,ymax\n" + "".join(
        f'{path.format(name)},{WIDTH},{HEIGHT},"{NAMES[sign]}",{x},{y},{x + SIDE},{y + SIDE}\n'
        for name in FRAMES for sign, x, y in FRAMES[name]) + f"{path.format('empty')},,,,,,,\n"


def decoy(_name):
    """A picture with none of the signs, for where a wrong match would look."""
    return png(pixels([], seed=1))


def listed(path):
    return "".join(path.format(name) + "\n" for name in FRAMES)


# Each teaches the three signs. What is not in the training split holds decoys.
LAYOUTS = {
    "Ultralytics": {
        "set/data.yaml": "path: ../datasets/set\ntrain: images/train\nval: images/val\ntest:\n"
                         + YAML_NAMES,
        **each("set/images/train/{}.png", picture), **each("set/labels/train/{}.txt", yolo),
        **each("set/images/val/{}.png", decoy), **each("set/labels/val/{}.txt", yolo)},
    "Ultralytics, splits by YAML alone": {
        "signs.yaml": "train: [C:\\work\\day\\images\\]\nvalidation: night/images\n" + YAML_NAMES,
        **each("day/images/{}.png", picture), **each("day/labels/{}.txt", yolo),
        **each("night/images/{}.png", decoy), **each("night/labels/{}.txt", yolo)},
    "Roboflow YOLO": {
        "data.yaml": f"train: ../train/images\nval: ../valid/images\nnc: 3\nnames: {NAMES}\n"
                     "roboflow:\n  version: 1\n  names: [other]\n",
        "README.roboflow.txt": "The dataset includes 6 images.",
        **each("train/images/{}_jpg.rf.0f.png", picture),
        **each("train/labels/{}_jpg.rf.0f.txt", yolo_polygons),
        **each("valid/images/{}_jpg.rf.0f.png", decoy),
        **each("valid/labels/{}_jpg.rf.0f.txt", yolo_polygons)},
    "Roboflow Darknet": {"train/_darknet.labels": CLASSES, **each("train/{}.png", picture),
                         **each("train/{}.txt", yolo)},
    "YOLO with keypoints": {
        "data.yaml": "kpt_shape: [1, 2]\n" + YAML_NAMES, **each("images/{}.png", picture),
        **each("labels/{}.txt", lambda name: yolo(name).replace("\n", " 0.9 0.9\n"))},
    "LabelImg YOLO": {"x/classes.txt": CLASSES, **each("x/{}.PNG", picture),
                      **each("x/{}.txt", yolo)},
    "CVAT YOLO": {
        "obj.names": CLASSES, "obj.data": "classes = 3",
        "train.txt": listed("data/obj_train_data/{}.png"),
        **each("obj_train_data/{}.png", picture), **each("obj_train_data/{}.txt", yolo),
        **each("obj_Validation_data/{}.png", decoy), **each("obj_Validation_data/{}.txt", yolo)},
    "Darknet lists": {
        "signs.names": CLASSES, "train.txt": listed("/home/me/ts/{}.png"),
        "demo/test.jpg": decoy("a"), "test.txt": "/home/me/ts/c.png",
        **each("ts/ts/{}.png", picture),
        **each("ts/ts/{}.txt", yolo), "ts/ts/c.png": decoy("a"), "ts/ts/c.txt": yolo("a")},
    "Darknet .data": {
        "cfg/ts.data": "classes= 3\ntrain = /me/fold1.txt\nvalid=fold2.txt\nnames = data/n.list\n",
        "data/n.list": CLASSES, "data/coco.names": "person\nbicycle\ncar\n",
        "fold1.txt": listed("/me/ts/{}.png"), "fold2.txt": "/me/ts/c.png",
        **each("ts/{}.png", picture), **each("ts/{}.txt", yolo),
        "ts/c.png": decoy("a"), "ts/c.txt": yolo("a")},
    "Label Studio YOLO": {
        "classes.txt": CLASSES, "notes.json": '{"categories": [], "info": {}}',
        **each("images/0f-{}.png", picture), **each("labels/0f-{}.txt", yolo)},
    "VOC devkit": {
        **each("VOC/SegmentationClass/{}.png", decoy), **each("VOC/JPEGImages/{}.jpg", picture),
        **each("VOC/Annotations/{}.xml", voc), "VOC/JPEGImages/c.jpg": decoy("a"),
        "VOC/Annotations/c.xml": voc("a"), "VOC/ImageSets/Main/trainval.txt": listed("{}"),
        "VOC/ImageSets/Main/test.txt": "c\n", "VOC/ImageSets/Main/stop_test.txt": "a -1\n",
        "VOC/ImageSets/Segmentation/train.txt": "c\n"},
    "VOC whose filename is another picture": {
        **each("{}.png", picture), **each("{}.XML", lambda name: voc(name, filename="b.png"))},
    "VOC with files that were renamed": {
        **each("images/{}.png", picture),
        **each("boxes/x{}.xml", lambda name: voc(name, filename=f"C:\\old\\{name}.png"))},
    "VOC with only the test split marked": {
        **each("roads/{}.png", picture), **each("roads/{}.xml", voc),
        **each("test/{}.png", decoy), **each("test/{}.xml", voc)},
    "VOC and YOLO both": {**each("images/{}.png", picture), **each("xmls/{}.xml", voc),
                          **each("labels/{}.txt", yolo)},
    "COCO": {
        "annotations/instances_train2017.json": coco(),
        "annotations/instances_val2017.json": coco(),
        "annotations/captions_train2017.json": '{"images": [], "annotations": [{"caption": ""}]}',
        "annotations/person_keypoints_train2017.json": json.dumps(
            {**coco_tree(), "annotations": []}),
        **each("train2017/{}.png", picture), **each("val2017/{}.png", decoy)},
    "COCO, splits by file name": {
        "train.json": coco("images/{}.png"), "val.json": coco("images/v{}.png"),
        **each("images/{}.png", picture), **each("images/v{}.png", decoy)},
    "Roboflow COCO": {"train/_annotations.coco.json": coco(), **each("train/{}.png", picture),
                      "test/_annotations.coco.json": coco(), **each("test/{}.png", decoy)},
    "Label Studio COCO": {"result.json": coco("..\\..\\media\\upload\\1\\{}.png"),
                          **each("images/{}.png", picture)},
    "FiftyOne COCO": {"labels.json": coco(), **each("data/{}.png", picture)},
    "Roboflow CSV": {"train/_annotations.csv": csv_boxes(), **each("train/{}.png", picture),
                     "valid/_annotations.csv": csv_boxes(), **each("valid/{}.png", decoy)},
    "Roboflow classes": {
        "train/_classes.csv": 'filename, Unlabeled, "' + '", "'.join(NAMES) + '"\n'
                              "0.png, 0, 1, 0, 0\n1.png, 0, 0, 1, 0\n2.png, 0, 0, 0, 1\n",
        **each("train/{}.png", sign, range(3))},
    "GTSRB": {
        "Train.csv": "Width,Height,Roi.X1,Roi.Y1,Roi.X2,Roi.Y2,ClassId,Path\n" + "".join(
            f'8,8,2,2,6,6,"{name}",Train/{i}/0.png\n' for i, name in enumerate(NAMES)),
        "Test.csv": "ClassId,Path\nstop,Test/0.png\n", "Meta.csv": "Path,ClassId\nMeta/0.png,x\n",
        "Test/GT.csv": "Filename;Width\n0.ppm;8\n", "Test/0.png": decoy(0), "Meta/0.png": decoy(0),
        **each("train/{}/0.png", decoy, range(3)), **each("Train/{}/0.png", sign, range(3))},
    "Kaggle": {
        "labels.csv": "id,label\n" + "".join(f'f00{i},"{name}"\n' for i, name in enumerate(NAMES)),
        "sample_submission.csv": "id,label\nf009,stop\n", "test/f009.png": decoy(0),
        **each("train/f00{}.png", sign, range(3))},
}
LAYOUTS = {name: as_bytes(files) for name, files in LAYOUTS.items()}
