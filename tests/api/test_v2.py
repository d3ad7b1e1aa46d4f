"""The Open Inference Protocol, spoken by hand. /v1's recall is the oracle."""
import gzip
import io
import json
import re
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from harness import ROOT
from harness.crops import archive, crops
from harness.pictures import as_parts, b64, encode, examples, tar

LENGTH = "Inference-Header-Content-Length"
STOP, PARKING = examples()["stop"], examples()["parking"]
BOXES = [[100, 50, 200, 150], [899.5, 600.25, 1000, 700], [400, 300, 460, 360]]
DATATYPES = {"image": "BYTES", "pixels": "UINT8", "boxes": "FP32"}


def rgba(png):
    return np.asarray(Image.open(io.BytesIO(png)))


def frame():
    """1280 by 720, with a sign in each of the first two BOXES."""
    canvas = Image.new("RGB", (1280, 720), "white")
    for png, corner in (STOP, (100, 50)), (PARKING, (900, 600)):
        canvas.paste(Image.fromarray(rgba(png)), corner, Image.fromarray(rgba(png)))
    return np.asarray(canvas)


def tensor(name, shape, data=None, **members):
    members = members if data is None else {"data": data, **members}
    return {"name": name, "datatype": DATATYPES.get(name), "shape": list(shape), **members}


def image(*pngs):
    return tensor("image", [len(pngs)], [b64(png) for png in pngs])


def flat(name, values):
    return tensor(name, np.shape(values), np.ravel(values).tolist())


def nested(name, values):
    return tensor(name, np.shape(values), np.asarray(values).tolist())


def binary(name, values):
    """The bytes wait under "raw" for `infer` to move them behind the JSON."""
    if name == "image":
        return raw(name, [len(values)], b"".join(struct.pack("<I", len(v)) + v for v in values))
    array = np.asarray(values, "<f4" if name == "boxes" else np.uint8)
    return raw(name, array.shape, array.tobytes())


def raw(name, shape, content, size=None):
    size = len(content) if size is None else size
    return tensor(name, shape, raw=content, parameters={"binary_data_size": size})


def infer(model, *inputs, version="", **members):
    tail = b"".join(each.get("raw", b"") for each in inputs)
    listed = [{key: value for key, value in each.items() if key != "raw"} for each in inputs]
    head = json.dumps({"inputs": listed, **members}).encode()
    return post(model, head + tail, {LENGTH: str(len(head))} if tail else {}, version)


def post(model, body, headers=None, version=""):
    return model.client.post(f"/v2/models/{model.name}{version}/infer", body, headers=headers)


def outputs(reply):
    listed = reply.ok()["outputs"]
    assert all(np.prod(each["shape"]) == len(each["data"]) for each in listed)
    return {each["name"]: each["data"] for each in listed}


def expected(results):
    return {"label": [result["label"] or "" for result in results],
            "score": pytest.approx([result["score"] for result in results], abs=1e-6)}


@pytest.fixture(scope="module")
def photo(api):
    model = api.create(kind="photo")
    model.train(archive([*crops(3, seed=1), *examples().items()]))
    return model


@pytest.fixture(scope="module")
def art(api):
    model = api.create(kind="art1", vigilance=0.9)
    model.cluster(parts=as_parts({"stop": STOP, "parking": PARKING}))
    model.patch("/clusters/1", {"label": "Straße"}).ok()
    return model


def test_only_the_probes_are_open(start_daemon):
    daemon = start_daemon(env={"ENGRAM_API_KEY": "a-long-enough-secret-for-a-test"})
    assert daemon.client().get("/v2/health/live").ok() == {"live": True}
    assert daemon.client().get("/v2/health/ready").ok() == {"ready": True}
    daemon.client().get("/v2").fails(401, "unauthorized")
    assert daemon.api.get("/v2").ok()["extensions"] == ["binary_tensor_data", "model_configuration"]


@pytest.mark.parametrize("version", ["", "/versions/1"])
def test_a_model_is_ready_once_taught(api, version):
    model = api.create()
    path = f"/v2/models/{model.name}{version}"
    shown = api.get(path).ok()
    assert (shown["name"], shown["versions"]) == (model.name, ["1"])
    assert {each["name"]: each["datatype"] for each in shown["inputs"]} == DATATYPES
    assert [each["name"] for each in shown["outputs"]] == ["label", "score", "error"]
    api.get(path + "/ready").fails(409, "empty_model")
    infer(model, image(STOP), version=version).fails(409, "empty_model")

    model.train(STOP, label="stop")
    assert api.get(path + "/ready").ok() == {"name": model.name, "ready": True}
    assert outputs(infer(model, image(STOP), version=version)) == {"label": ["stop"], "score": [1]}


@pytest.mark.parametrize("version", ["", "/versions/1"])
def test_the_config_has_the_same_tensors_in_tritons_words(api, art, version):
    path = f"/v2/models/{art.name}{version}"
    shown, config = api.get(path).ok(), api.get(path + "/config").ok()
    assert (config["name"], config["max_batch_size"]) == (art.name, 0)
    for side in "input", "output":
        assert [(each["name"], each["data_type"], each["dims"]) for each in config[side]] == [
            (each["name"], "TYPE_" + each["datatype"].replace("BYTES", "STRING"), each["shape"])
            for each in shown[side + "s"]]
    assert all(each["optional"] for each in config["input"])


def test_the_repository_index(daemon):
    def index(body=b""):
        return daemon.api.post("/v2/repository/index", body)

    assert index().ok() == []
    empty, taught = daemon.api.create(), daemon.api.create()
    taught.train(STOP, label="stop")
    listed = {each["name"]: each for each in index().ok()}
    ready = {"name": taught.name, "version": "1", "state": "READY", "reason": ""}
    assert listed[taught.name] == ready and index(b'{"ready": true}').ok() == [ready]
    assert listed[empty.name]["state"] == "UNAVAILABLE" and "/train" in listed[empty.name]["reason"]
    index(b'{"ready": 1}').fails(400, "invalid_input", "true or false")


def test_other_models_and_versions_are_not_found(api, photo):
    for tail in "", "/ready", "/config":
        api.get(f"/v2/models/nobody{tail}").fails(404, "model_not_found")
        api.get(f"/v2/models/{photo.name}/versions/2{tail}").fails(404, "not_found", "version 1")
    infer(photo, image(STOP), version="/versions/2").fails(404, "not_found", "version 1")


@pytest.mark.parametrize("kind", ["hopfield", "hamming", "photo"])
def test_picture_files_are_answered_as_by_recall(api, kind):
    model = api.create(kind=kind)
    model.train(parts=as_parts(examples()), label_from="name")
    pngs = [*examples().values(), encode(np.full((9, 9), 255))] * 21  # more than one window
    wanted = expected(model.recall([{"image": b64(png)} for png in pngs]))
    assert wanted["label"][:13] == [*examples(), ""]
    assert outputs(infer(model, image(*pngs))) == wanted
    assert outputs(infer(model, binary("image", pngs))) == wanted


@pytest.mark.parametrize("form", [flat, nested, binary])
@pytest.mark.parametrize("order, channels", [("rgb", [1]), ("bgr", [1]), ("rgb", [0, 1, 2]),
                                             ("bgr", [0, 1, 2]), ("rgb", [0, 1, 2, 3]),
                                             ("bgr", [0, 1, 2, 3])])
def test_pixels_are_answered_as_the_same_picture_file(photo, form, order, channels):
    pixels = np.stack([rgba(STOP), rgba(PARKING)])[:, 3:-4, :, channels]
    wanted = expected(photo.recall([{"image": b64(encode(each.squeeze()))} for each in pixels]))
    if order == "bgr" and len(channels) > 1:
        pixels = pixels[..., [2, 1, 0, *channels[3:]]]
    reply = infer(photo, form("pixels", pixels), parameters={"channel_order": order})
    assert outputs(reply) == wanted


@pytest.mark.parametrize("form", [flat, nested, binary])
def test_a_whole_frame_with_boxes(photo, form):
    wanted = expected(photo.recall([{"image": b64(encode(frame())), "boxes": BOXES}]))
    assert wanted["label"] == ["stop", "parking", ""]
    assert outputs(infer(photo, form("boxes", BOXES), form("pixels", [frame()]))) == wanted
    assert outputs(infer(photo, image(encode(frame())), form("boxes", BOXES))) == wanted


def test_json_as_people_write_it(photo):
    pixels = rgba(STOP)[np.newaxis, ::4, ::4]
    wanted = outputs(infer(photo, binary("pixels", pixels)))
    body = {"id": None, "outputs": None, "parameters": {"priority": 1, "timeout": 5},
            "inputs": [{**nested("pixels", pixels.astype(float)), "parameters": None}]}
    text = json.dumps(body, indent="\t", separators=(" ,", " : "), sort_keys=True)
    assert outputs(post(photo, text.replace("\n", "\r\n").encode("utf-8-sig"))) == wanted
    escaped = json.dumps({"inputs": [image(STOP)]}).replace("/", "\\/")
    assert outputs(post(photo, escaped))["label"] == ["stop"]


def test_a_request_as_kserve_writes_it(photo):
    """Its client names the model again, and gives an empty binary tensor null data as well."""
    members = {"id": "5b1e", "model_name": "another", "parameters": {"binary_data_output": False}}
    assert outputs(infer(photo, binary("image", [STOP]), **members))["label"] == ["stop"]
    no_boxes = {**binary("boxes", np.zeros((0, 4))), "data": None}
    assert outputs(infer(photo, binary("image", [STOP]), no_boxes, **members))["label"] == []


@pytest.mark.parametrize("encoding, pack", [("gzip", gzip.compress), ("deflate", zlib.compress)])
def test_a_compressed_body(photo, encoding, pack):
    pixels = binary("pixels", [frame()])
    wanted = outputs(infer(photo, pixels, flat("boxes", BOXES)))
    content = pixels.pop("raw")
    head = json.dumps({"inputs": [pixels, flat("boxes", BOXES)]}).encode()
    headers = {"Content-Encoding": encoding, LENGTH: str(len(head))}
    body = pack(head + content)
    assert outputs(post(photo, body, headers)) == wanted
    post(photo, body[:-9], headers).fails(400, "bad_request", "truncated")
    post(photo, pack(b" " * (2**25 + 1), 1), headers).fails(413, "body_too_large", "32 MiB")
    post(photo, head, {"Content-Encoding": "br"}).fails(415, "unsupported_format", "uncompressed")


@pytest.mark.parametrize("form", [flat, binary])
def test_nothing_to_name_gives_empty_outputs(photo, form):
    no_boxes, no_pixels = form("boxes", np.zeros((0, 4))), form("pixels", np.zeros((0, 0, 0, 3)))
    for inputs in [image()], [no_pixels], [no_pixels, no_boxes], [image(STOP), no_boxes]:
        assert outputs(infer(photo, *inputs)) == {"label": [], "score": []}


def test_a_bad_box_or_picture_fails_alone(photo):
    boxes = [[0, 0, 100, 100], [9, 9, 3, 3], [500, 0, 600, 9], [np.nan, 0, 9, 9],
             [-np.inf, -5, np.inf, 1e30]]
    reply = infer(photo, image(STOP), binary("boxes", boxes))
    found = outputs(reply)
    assert reply.json["parameters"] == {"failure_count": 3}
    assert found["label"] == ["stop", "", "", "", "stop"] and found["score"][1:4] == [0, 0, 0]
    assert [re.findall(r"box (\d):", text) for text in found["error"]] == [
        [], ["1"], ["2"], ["3"], []]

    files = tensor("image", [4], [b64(STOP[:-200]), "not base64!", "", b64(STOP)])
    found = outputs(infer(photo, files))
    assert found["label"] == ["", "", "", "stop"]
    assert [bool(text) for text in found["error"]] == [True, True, True, False]
    infer(photo, image(b"text", b"")).fails(400, "invalid_picture", "input 0")


def test_id_min_score_and_a_choice_of_outputs(photo):
    text = 'a "data": [1] \\ ü'
    reply = infer(photo, image(STOP), id=text, outputs=[{"name": "error"}, {"name": "label"}])
    assert (reply.json["id"], reply.json["model_name"]) == (text, photo.name)
    assert list(outputs(reply).items()) == [("error", [""]), ("label", ["stop"])]
    unseen = image(crops(1, seed=9)[-1][1])
    for min_score, label in (0, "stop"), (1, ""), ("0.999", ""):
        reply = infer(photo, unseen, parameters={"min_score": min_score})
        assert outputs(reply)["label"] == [label]


def test_binary_outputs_follow_the_json(art):
    wanted = [{"name": "cluster"}, {"name": "score", "parameters": {"binary_data": False}},
              {"name": "label"}]
    reply = infer(art, image(PARKING, STOP), outputs=wanted,
                  parameters={"binary_data_output": True})
    length = int(reply.headers[LENGTH])
    cluster, score, label = json.loads(reply.ok()[:length])["outputs"]
    assert score["data"] == [1, 1] and "data" not in cluster
    assert [each["parameters"]["binary_data_size"] for each in (cluster, label)] == [16, 15]
    assert reply.body[length:] == struct.pack("<qqI7sI", 1, 0, 7, "Straße".encode(), 0)


def test_clusters_are_found_and_never_learned(api, art):
    before = art.show(), art.listed("clusters")
    found = outputs(infer(art, image(STOP, PARKING, examples()["end-of-limits"])))
    assert (found["cluster"], found["label"]) == ([0, 1, -1], ["", "Straße", ""])
    assert (art.show(), art.listed("clusters")) == before
    assert "cluster" in [each["name"] for each in api.get(f"/v2/models/{art.name}").ok()["outputs"]]
    refused = infer(art, image(STOP), parameters={"min_score": 0})
    refused.fails(400, "invalid_parameter", "vigilance")


def asking(*names):
    return [{"name": name} for name in names]


def test_boxes_that_were_sent_come_back_clamped(photo):
    reply = infer(photo, image(STOP), flat("boxes", [[-5, 0, 60.5, 999], [9, 9, 3, 3]]),
                  outputs=asking("box", "frame"))
    assert outputs(reply) == {"box": [0, 0, 60.5, 100, 0, 0, 0, 0], "frame": [0, 0]}


def test_asking_for_boxes_detects(api):
    model = api.create(kind="photo")
    model.train(parts=as_parts(examples()), label_from="name", drawing="false")
    scene = np.asarray(Image.open(ROOT / "examples/frame.jpg").reduce(2))
    png, blank = encode(scene), encode(np.full((60, 80), 128))
    wanted = asking("box", "label", "score", "frame")

    def listed():
        return {each["name"]: each["shape"]
                for each in api.get(f"/v2/models/{model.name}").ok()["outputs"]}

    assert "box" not in listed()
    infer(model, image(png), outputs=wanted).fails(409, "no_detector", "teach")
    road = ROOT / "examples/road"
    model.train(tar({str(path.relative_to(road)): path.read_bytes()
                     for path in sorted(road.rglob("*.*"))}))
    assert listed()["box"] == [-1, 4]

    named = []
    for parameters in {}, {"min_score": 1}, {"min_size": 400, "max_size": "450"}:
        found = model.post("/detect", png, **parameters).ok()["results"][0]["detections"]
        reply = infer(model, image(blank, png), outputs=wanted, parameters=parameters)
        assert outputs(reply) == {
            **expected(found), "frame": [1] * len(found),
            "box": pytest.approx([edge for each in found for edge in each["box"]])}
        named.append(sum(bool(each["label"]) for each in found))
    assert named[0] > max(named[1:])

    boxes = outputs(infer(model, image(png), outputs=wanted))["box"]
    reply = infer(model, binary("pixels", [scene[..., ::-1]]), outputs=asking("box"),
                  parameters={"channel_order": "bgr", "binary_data_output": True})
    assert np.frombuffer(reply.body[int(reply.headers[LENGTH]):], "<f4") == pytest.approx(boxes)

    found = outputs(infer(model, image(blank, b"junk"), outputs=asking("box", "frame", "error")))
    assert (found["box"], found["frame"]) == ([0, 0, 0, 0], [1]) and "input 1" in found["error"][0]
    infer(model, image(b"junk"), outputs=wanted).fails(400, "invalid_picture")
    for size in 1, "wide":
        refused = infer(model, image(png), outputs=wanted, parameters={"min_size": size})
        refused.fails(400, "invalid_parameter", "min_size")


def test_inference_counts_as_recall(daemon):
    model = daemon.api.create()
    model.train(STOP, label="stop")
    infer(model, image(STOP, encode(np.zeros((9, 9))), b"no picture")).ok()
    lines = daemon.api.get("/metrics").text.splitlines()
    assert {"engram_inputs_recalled_total 2", "engram_unknowns_total 1"} <= set(lines)


DOT = [1, 1, 1, 1]
ONE_BOX = flat("boxes", [[0, 0, 9, 9]])


@pytest.mark.parametrize("inputs, status, code, words", [
    ([], 400, "invalid_input", "either"),
    ([ONE_BOX], 400, "invalid_input", "either"),
    ([image(STOP), tensor("pixels", DOT, [0])], 400, "invalid_input", "either"),
    ([image(STOP), image(STOP)], 400, "invalid_input", "twice"),
    ([tensor("images", [1], [""])], 400, "invalid_input", '"images"'),
    ([image(STOP, STOP), ONE_BOX], 400, "invalid_box", "one frame"),
    ([image(), ONE_BOX], 400, "invalid_box", "one frame"),
    ([image(STOP), flat("boxes", [[0, 0, 9, 9, 1]])], 400, "invalid_input", "[m, 4]"),
    ([tensor("image", [2], [b64(STOP)])], 400, "wrong_length", "2 strings"),
    ([tensor("image", [1], [7])], 400, "invalid_input", "base64"),
    ([tensor("image", [2], ["", 7])], 400, "invalid_input", "element 1"),
    ([tensor("image", [10001], [""] * 10001)], 413, "too_many_inputs", "10000"),
    ([tensor("pixels", DOT, [0], datatype="FP32")], 400, "invalid_input", "UINT8"),
    ([tensor("pixels", DOT, [0], colour=1)], 400, "invalid_input", "colour"),
    ([tensor("pixels", DOT)], 400, "invalid_input", "binary_data_size"),
    ([tensor("pixels", DOT, 0)], 400, "invalid_input", "list"),
    ([tensor("pixels", [1, 1, 1], [0])], 400, "invalid_input", "height, width"),
    ([tensor("pixels", [-1, 1, 1, 1], [0])], 400, "invalid_input", "shape"),
    ([tensor("pixels", [1, 2**32, 2**32, 1], [])], 413, "body_too_large", "shape"),
    ([tensor("pixels", [2**13, 2**24, 2**25, 4], [])], 413, "body_too_large", "shape"),
    ([tensor("pixels", [1, 0, 5, 3], [])], 400, "invalid_picture", "no pixels"),
    ([flat("pixels", np.zeros((1, 3, 8, 8), int))], 400, "invalid_input", "8 channels"),
    *(([tensor("pixels", DOT, [value])], 400, "invalid_input", "0 to 255")
      for value in (256, -1, 0.5, 2**32, None, True)),
    *(([tensor("pixels", [1, 2, 2, 1], data)], 400, "wrong_length", "4 elements")
      for data in ([], [1, 2, 3], [1, 2, 3, 4, 5], [[1, 2], [3, 4]], [[[[1, 2], [3, 4]]]])),
    ([raw("pixels", DOT, b"ab")], 400, "wrong_length", "1 bytes"),
    ([raw("pixels", DOT, b"ab", size=1)], 400, "wrong_length", "1 bytes follow"),
    *(([raw("pixels", DOT, b"a", size)], 400, "wrong_length", LENGTH) for size in (2, -1, "1")),
    ([raw("image", [1], STOP)], 400, "wrong_length", "4-byte"),
    ([raw("image", [1], b"\xff\xff\xff\xff")], 400, "wrong_length", "4-byte"),
])
def test_bad_tensors_are_refused(photo, inputs, status, code, words):
    infer(photo, *inputs).fails(status, code, words)


@pytest.mark.parametrize("members, code, words", [
    ({"id": 7}, "invalid_input", "string"),
    ({"input": []}, "invalid_input", '"input"'),
    ({"outputs": "label"}, "invalid_input", "list"),
    ({"outputs": [{"name": "cluster"}]}, "invalid_input", '"cluster"'),
    ({"outputs": [{"name": "label"}] * 9}, "invalid_input", "twice"),
    ({"outputs": [{"name": "label", "parameters": {"classification": 3}}]}, "invalid_parameter",
     "classification"),
    ({"parameters": {"min_size": 20}}, "invalid_parameter", '"box"'),
    ({"parameters": []}, "invalid_parameter", "object"),
    ({"parameters": {"minscore": 0.5}}, "invalid_parameter", "min_score"),
    ({"parameters": {"min_score": 1.5}}, "invalid_parameter", "0 to 1"),
    ({"parameters": {"min_score": "high"}}, "invalid_parameter", "0 to 1"),
    ({"parameters": {"channel_order": "gbr"}}, "invalid_parameter", '"bgr"'),
    ({"parameters": {"channel_order": "bgr"}}, "invalid_parameter", '"pixels"'),
    ({"parameters": {"binary_data_output": 1}}, "invalid_parameter", "true or false"),
])
def test_bad_members_are_refused(photo, members, code, words):
    infer(photo, image(STOP), **members).fails(400, code, words)


def test_bad_bodies_are_refused(photo):
    body = json.dumps({"inputs": [flat("pixels", np.zeros((1, 1, 2, 1), int))]})
    post(photo, b"").fails(400, "no_inputs")
    post(photo, STOP).fails(400, "invalid_json")
    post(photo, body[:-1]).fails(400, "invalid_json")
    for numbers in "[0 0]", "[0,,0]", "[0,0,]", "[0,+2]", "[0,007]", "[0,4.]":
        post(photo, body.replace("[0, 0]", numbers)).fails(400, "invalid_json", "line 1")
    post(photo, body.replace('"data"', '"d\\u0061ta"')).ok()
    for length in "0", "-1", "x", str(len(body) + 1):
        post(photo, body, {LENGTH: length}).fails(400, "bad_request", LENGTH)
