"""The limits of docs/limits.md that are cheap to reach: each is accepted, and one more is not."""
import json
from hashlib import sha256
from types import SimpleNamespace

import pytest

from harness import ROOT
from harness.daemon import run
from harness.pictures import b64, png, random_bits, tar

MANUAL = " ".join((ROOT / "docs/limits.md").read_text().split())
MEBIBYTE = 1 << 20
PICTURE = png(random_bits(0, 8, 8))
GOOD = {"bits": "0110"}


@pytest.fixture(scope="module")
def on(api):
    bits = api.create(kind="hamming", input={"width": 2, "height": 2}, align="never")
    bits.train([{**GOOD, "label": "a"}])
    return SimpleNamespace(api=api, bits=bits, photo=api.create(kind="photo"),
                           art=api.create(kind="art1", input={"length": 4}))


def recall(on, body=None, **options):
    return on.bits.post("/recall", body, check=False, **options)


def rehearse(on, body, **query):
    return on.photo.post("/train", body, dry_run=True, check=False, **query)


def grey(width, height):
    return b"P5 %d %d 255\n" % (width, height) + bytes(width * height)


def form(on, boundary="x", header_bytes=0):
    head = 'Content-Disposition: form-data; name="image"; filename="a.png"\r\nX-Padding: '
    start = f"--{boundary}\r\n{head.ljust(header_bytes - 2, 'x')}\r\n\r\n"
    return recall(on, start.encode() + PICTURE + f"\r\n--{boundary}--\r\n".encode(),
                  headers={"Content-Type": f"multipart/form-data; boundary={boundary}"})


def imported(on, first_line=0, other_line=0, last_id=1):
    head = {"format": "engram-model", "version": 3, "next_id": last_id + 1,
            "settings": {"kind": "hamming", "input": {"length": 4}}}
    entry = {"id": last_id, "label": "a", "count": 1, "data": b64(bytes([6]) + bytes(7))}
    text = b"".join(json.dumps(line).encode()[:-1].ljust(size - 1) + b"}\n"
                    for line, size in [(head, first_line), (entry, other_line)])
    model = on.api.model(f"{on.bits.name}-{first_line}-{other_line}-{last_id}")
    return model.post("/import", text + b'{"sha256": "%s"}' % sha256(text).hexdigest().encode())


def yolo(on, rows="0 .5 .5 1 1\n", classes="a\n"):
    return on.bits.post("/evaluate", tar({"images/a.png": PICTURE, "labels/a.txt": rows.encode(),
                                          "classes.txt": classes.encode()}), check=False)


def voc(on, depth):
    box = "<bndbox><xmin>1</xmin><ymin>1</ymin><xmax>8</xmax><ymax>8</ymax></bndbox>"
    text = (f"<annotation><object><name>a</name>{box}</object>"
            f"{'<x>' * depth}{'</x>' * depth}</annotation>")
    return on.bits.post("/evaluate", tar({"a.png": PICTURE, "a.xml": text.encode()}))


def boxes(on, *given):
    return recall(on, {"inputs": [{"image": b64(PICTURE), "boxes": given}]})


def slow(*row):
    return pytest.param(*row, marks=pytest.mark.slow)


# The manual's words, the limit, a request of a given size, and the error.
LIMITS = [
    ("settings 64 KiB", 64 * 1024, lambda on, n: on.bits.patch(body=b"{}".ljust(n)),
     "body_too_large"),
    ("250,000 numbers", 250_000,
     lambda on, n: recall(on, {"inputs": [GOOD, {"vector": [0] * n}]}), "body_too_large"),
    ("A URL | 32 KiB", 32 * 1024,
     lambda on, n: on.api.get(f"{on.bits.path}/patterns?source=".ljust(n, "a")), "url_too_long"),
    ("`Idempotency-Key` | 255 bytes", 255,
     lambda on, n: on.art.post("/cluster", {"inputs": [GOOD]},
                               headers={"Idempotency-Key": "k" * n}), "bad_request"),
    ("198 bytes", 198, lambda on, n: form(on, boundary="x" * n), "invalid_multipart"),
    ("; 16 KiB", 16 * 1024, lambda on, n: form(on, header_bytes=n), "invalid_multipart"),
    ("32 levels below the root", 32, voc, "invalid_annotation"),
    ("| 1 MiB;", MEBIBYTE, lambda on, n: imported(on, first_line=n), "invalid_export"),
    slow("; 256 MiB;", 256 * MEBIBYTE, lambda on, n: imported(on, other_line=n), "invalid_export"),
    ("2⁵³", 2**53, lambda on, n: imported(on, last_id=n - 1), "invalid_export"),
    ("A label | 256 bytes", 256,
     lambda on, n: on.bits.post("/evaluate", PICTURE, label="x" * n), "invalid_label"),
    ("At least 4 pixels", -4, lambda on, n: boxes(on, [0, 0, -n, 8]), "invalid_box"),
    ("A path in an archive | 4,096 bytes", 4096,
     lambda on, n: recall(on, tar({".png".rjust(n, "x"): PICTURE})), "invalid_archive"),
    ("`top_k` | 10,000", 10_000, lambda on, n: on.bits.get("/patterns", limit=n),
     "invalid_parameter"),
    ("10,000; 100 |", 100, lambda on, n: recall(on, PICTURE, top_k=n), "invalid_parameter"),
    ("files in a form", 10_000,
     lambda on, n: recall(on, parts=[("image", "a.pgm", b"P5 1 1 255\n\0")] * n),
     "too_many_inputs"),
    ("boxes, or", 10_000, lambda on, n: boxes(on, *[[0, 0, 8, 8]] * n), "too_many_inputs"),
    slow("Rows of a table | 1,000,000", 10**6,
         lambda on, n: on.bits.post("/evaluate", b"a,b,c,d,label\n" + b"0,1,1,0,a\n" * n),
         "too_many_inputs"),
    ("2²⁰ a side", 2**20, lambda on, n: recall(on, grey(n, 1)), "picture_too_large"),
    ("65,500 for a taught frame", 65_500, lambda on, n: rehearse(on, grey(n, 8), background=True),
     "picture_too_large"),
    ("32 MiB a picture", 32 * MEBIBYTE,
     lambda on, n: recall(on, tar({"a.png": PICTURE.ljust(n, b"\0")})), "archive_too_large"),
    ("a list of classes 1 MiB", MEBIBYTE, lambda on, n: yolo(on, classes="a".ljust(n)),
     "archive_too_large"),
    ("objects in a frame", 10_000,
     lambda on, n: yolo(on, "".join(f"0 .5 .5 {1 - i / 10**5} 1\n" for i in range(n))),
     "too_many_inputs"),
    ("2,000,000; 100,000", 100_000,
     lambda on, n: yolo(on, classes="".join(f"c{i}\n" for i in range(n))), "archive_too_large"),
    ("{0,63}", 64, lambda on, n: on.api.model(on.bits.name.ljust(n, "x")).put(), "invalid_name"),
]


@pytest.mark.parametrize("words, limit, send, code", LIMITS)
def test_the_limit_is_accepted_and_one_more_is_refused(on, words, limit, send, code):
    assert words in MANUAL
    accepted, refused = send(on, limit), send(on, limit + 1)
    assert accepted.status < 300, accepted
    assert refused.json.get("code") == code, refused


@pytest.mark.parametrize("words, limit, send, code", [
    ("Depth of JSON | 2,048", 2048,
     lambda on, n: on.bits.patch(body=b'{"a":' * n + b"1" + b"}" * n), "invalid_json"),
    ("100,000 cells", 100_000, lambda on, n: recall(on, (b",".join([b"0"] * n) + b"\n") * 2),
     "more than 100000 cells"),
], ids=["depth", "cells"])
def test_a_limit_that_no_valid_request_reaches_is_where_it_is_stated(on, words, limit, send, code):
    assert words in MANUAL
    assert [code in send(on, size).text for size in (limit, limit + 1)] == [False, True]


def test_what_is_cut_or_replaced_is_so_only_past_its_limit(on):
    for size in 128, 129:
        echoed = on.api.get("/healthz", headers={"X-Request-Id": "x" * size}).headers
        assert (echoed["X-Request-Id"] == "x" * size) == (size == 128)
    model = on.api.create(kind="hamming", input={"length": 4})
    model.train([{**GOOD, "label": "a", "id": "x" * 4097}])
    assert model.listed("patterns")[0]["source"] == "x" * 4096
    others = {f"{number}.bin": b"" for number in range(10_001)}
    assert len(recall(on, tar({"a.png": PICTURE, **others})).ok()["skipped"]) == 10_000
    wrong = [{**GOOD, "label": str(number)} for number in range(21)]
    assert len(on.bits.evaluate(wrong)["confusions"]) == 20


def test_the_longest_key(start_daemon, tmp_path):
    start_daemon(env={"ENGRAM_API_KEY": "k" * 4096}).api.create()
    refused = run("--listen", "127.0.0.1:0", "--db", tmp_path / "a.db",
                  env={"ENGRAM_API_KEY": "k" * 4097})
    assert refused.returncode != 0 and "4096 bytes" in refused.stderr
