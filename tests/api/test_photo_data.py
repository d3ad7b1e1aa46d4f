"""The photo kind on a sample of GTSRB, at the default threshold."""
import tarfile
from pathlib import PurePath

import numpy as np
import pytest
from PIL import Image

from harness.crops import archive, images
from harness.pictures import encode

pytestmark = pytest.mark.data


def sample(data, part):
    with tarfile.open(data / "gtsrb-sample" / f"{part}.tar") as files:
        return [(PurePath(file.name).parent.name, files.extractfile(file).read())
                for file in files if file.name.endswith(".png")]


@pytest.fixture(scope="module")
def signs(api, data):
    model = api.create(kind="photo")
    assert model.train((data / "gtsrb-sample/train.tar").read_bytes())["pattern_count"] == 3921
    return model


def test_signs_are_named_rightly(signs, data):
    scores = signs.evaluate((data / "gtsrb-sample/test.tar").read_bytes())
    print(f"\nphoto: {scores['accuracy']:.1%} of the sample named rightly")
    assert scores["count"] == 2526 and scores["accuracy"] >= 0.95


def test_crops_with_no_sign_are_unknown(signs, data):
    landscape = Image.open(data / "exif/Landscape_1.jpg").convert("RGB")
    rng = np.random.default_rng(1)
    pngs = []
    for side in rng.integers(30, min(landscape.size) // 3, 1000).tolist():
        x, y = (int(rng.integers(size - side)) for size in landscape.size)
        pngs.append(encode(landscape.resize((50, 50), box=(x, y, x + side, y + side))))
    unknown = signs.evaluate(images(pngs), negative=True)["unknown_rate"]
    print(f"\nphoto: {unknown:.1%} of crops with no sign unknown")
    assert unknown >= 0.95


def test_untaught_classes_are_unknown_far_more_often_than_taught_ones(api, data):
    train, test = sample(data, "train"), sample(data, "test")
    untaught = sorted({label for label, _ in train})[::4]
    model = api.create(kind="photo")
    model.train(archive(pair for pair in train if pair[0] not in untaught))
    known = model.evaluate(archive(pair for pair in test if pair[0] not in untaught))
    strange = model.evaluate(archive(pair for pair in test if pair[0] in untaught))
    print(f"\nphoto: {strange['unknown_rate']:.1%} of signs of untaught classes unknown")
    assert strange["unknown_rate"] > 5 * known["unknown_rate"]
