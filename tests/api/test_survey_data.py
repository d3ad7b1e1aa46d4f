"""Real drives, surveyed by a model that was taught only drawings."""
import math
import subprocess

import pytest

pytestmark = pytest.mark.data


def archive(path):
    return subprocess.check_output(["tar", "ch", "-C", path.parent, path.name])


def test_each_sign_is_listed_once_and_kitti_s_is_in_its_place(api, data):
    model = api.create(kind="photo")
    model.train(archive(data / "pictograms"))

    def named(drive, **query):
        signs = model.post("/survey", archive(data / "drives" / drive), **query).ok()["signs"]
        return sorted((sign for sign in signs if sign["label"]), key=lambda sign: sign["label"])

    for drive, query, labels in [("sunset.mp4", {}, ["no-overtaking", "speed-60"]),
                                 ("motorway.mp4", {}, ["danger", "wild-animals"]),
                                 ("motorway.mp4", {"fps": 2.997}, ["danger", "wild-animals"]),
                                 ("us/stopB", {}, ["stop", "stop"])]:
        assert [sign["label"] for sign in named(drive, **query)] == labels

    (sign,) = named("kitti", fov=81.85)
    off = math.hypot(111200 * (sign["position"]["latitude"] - 49.0003172),
                     73200 * (sign["position"]["longitude"] - 8.4003282))
    assert sign["label"] == "priority-at-junction" and off < 1.26
