"""Runs pycocotools or Ultralytics on the files of the current folder, and writes `result`."""
import json
import os
import sys
from pathlib import Path
from unittest import mock

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval


def coco():
    """The [label, box] of each picture's objects."""
    def read(each):
        x, y, width, height = each["bbox"]
        return [file.cats[each["category_id"]]["name"], [x, y, x + width, y + height]]

    file = COCO(*Path().glob("*.json"))
    assert all(Path(image["file_name"]).is_file() for image in file.imgs.values())
    return [sorted(map(read, file.imgToAnns[image])) for image in file.imgs]


def yolo():
    """The same. The reader uses neither PyTorch nor OpenCV, which would take minutes to install."""
    os.environ.update(YOLO_OFFLINE="true", YOLO_CONFIG_DIR=os.getcwd())
    for name in ("cv2", "torch", "torch.nn", "torch.nn.functional", "ultralytics.nn.autobackend",
                 "ultralytics.utils.torch_utils",
                 "ultralytics.data.base", "ultralytics.data.build", "ultralytics.data.dataset"):
        sys.modules[name] = mock.MagicMock(__version__="2.0.0")
    sys.modules["torch"].jit.TracerWarning = Warning
    with mock.patch("importlib.metadata.version", return_value="1.0.0"):
        from ultralytics.data import utils
    utils.check_font = mock.Mock()  # it would download one
    utils.check_class_names = dict
    data = utils.check_det_dataset("data.yaml", autodownload=False)
    pictures = [str(path) for path in Path(data["train"]).rglob("*")
                if path.suffix[1:] in utils.IMG_FORMATS]
    frames = []
    for picture, text in zip(pictures, utils.img2label_paths(pictures)):
        _, rows, (height, width), _, _, missing, _, _, _, message = utils.verify_image_label(
            (picture, text, "", False, data["nc"], 0, 0, False))
        assert not missing and not message
        frames.append(sorted(
            [data["names"][int(number)],
             [round(edge) for edge in np.multiply([x - w / 2, y - h / 2, x + w / 2, y + h / 2],
                                                  [width, height] * 2)]]
            for number, x, y, w, h in rows))
    return frames


def score():
    """What COCOeval makes of finds.json against truth.json, at an overlap of a half."""
    truth = COCO("truth.json")
    scorer = COCOeval(truth, truth.loadRes(COCO("finds.json").dataset["annotations"]), "bbox")
    scorer.params.iouThrs, scorer.params.areaRng = np.array([0.5]), [[0, 1e10]]
    scorer.evaluate()
    scorer.accumulate()
    precisions = scorer.eval["precision"][..., -1]
    matched, excused, ignored = (
        np.concatenate([np.ravel(each[name]) for each in scorer.evalImgs if each]) > 0
        for name in ("dtMatches", "dtIgnore", "gtIgnore"))
    right = (matched & ~excused).sum()
    return {"map50": precisions[precisions >= 0].mean(), "precision": right / (~excused).sum(),
            "recall": right / (~ignored).sum(), "excused": int(excused.sum())}


if __name__ == "__main__":
    task = {"coco": coco, "yolo": yolo, "score": score}[sys.argv[1]]
    Path("result").write_text(json.dumps(task()))
