"""The forms that inputs take, where their labels come from, and boxes."""
import io
import json
import subprocess
import tarfile
import unicodedata
import zipfile

import numpy as np
import pytest
import yaml

from harness import ROOT
from harness.client import multipart
from harness.models import timeless, unchanged
from harness.pictures import b64, examples, png, random_bits, tar, to_text, zipped

BITS = random_bits(1, 4, 16)
A, B, C, D = map(png, BITS)
PACKERS = {"tar": tar, "tar.gz": lambda files: tar(files, "gz"), "zip": zipped}


@pytest.fixture
def model(api):
    return api.create(kind="hamming", input={"width": 4, "height": 4})


def labels_of(training):
    return [pattern["label"] for pattern in training["patterns"]]


def curl(model, arguments, pipe_from=""):
    command = f"{pipe_from} curl -sS --fail-with-body {arguments}".replace(
        "URL", model.client.url + model.path)
    return json.loads(subprocess.check_output(command, shell=True, cwd=ROOT / "examples"))


def test_the_forms_as_real_curl_sends_them(api):
    model = api.create(kind="hamming")
    for arguments, labels in [
            ("--data-binary @signs/stop.png 'URL/train?label=stop'", ["stop"]),
            ("-F image=@signs/danger.png -F f=@signs/parking.png URL/train", ["danger", "parking"]),
            ("-F 'f=@signs/one-way.png;filename=x' -F label=one-way URL/train", ["one-way"])]:
        assert labels_of(curl(model, arguments)) == labels
    archive = curl(model, "--data-binary @- 'URL/train?label_from=name'", "tar c signs |")
    assert sorted(labels_of(archive)) == sorted(examples()) and archive["added"] == 8

    as_json = """printf '{"inputs": [{"image": "%s"}]}' "$(base64 noisy/stop.png)" |"""
    for arguments, pipe_from in [("--data-binary @noisy/stop.png", ""),
                                 ("-H Content-Type: --data-binary @noisy/stop.png", ""),
                                 ("-H Content-Type:application/json -F f=@noisy/stop.png", ""),
                                 ("-X POST -T -", "cat noisy/stop.png |"),
                                 ("--data-binary @-", "tar cz noisy/stop.png |"),
                                 ("-d @-", as_json)]:
        assert curl(model, f"{arguments} URL/recall", pipe_from)["results"][0]["label"] == "stop"


@pytest.mark.parametrize("content_type", ["image/jpeg", "application/json", "text/plain",
                                          "multipart/form-data"])
def test_the_bytes_decide_the_form(model, content_type):
    for body in A, tar({"a.png": A}), multipart([("f", "a.png", A)])[0], json.dumps(
            {"inputs": [{"image": b64(A)}]}):
        training = model.train(body, label="a", headers={"Content-Type": content_type})
        assert [(each["id"], each["label"]) for each in training["patterns"]] == [(1, "a")]


def test_bits_vectors_and_pictures_are_one_pattern(model):
    bits = BITS[0].astype(int)
    forms = [{"image": b64(A)}, {"bits": to_text(bits)}, {"vector": bits.tolist()},
             {"bits": "\n".join(map(to_text, bits.reshape(4, 4)))},
             {"vector": (2.0 * bits - 1).tolist(), "image": None}]
    assert model.train([{**form, "label": "a"} for form in forms])["added"] == 1


def test_results_keep_their_order_and_echo_their_ids(model):
    model.train(parts=[("image", f"{i}.png", png(bits)) for i, bits in enumerate(BITS)])
    ids = ["frame \"7\"", "", 0, -3, 2**63 - 1, 0.1, 1712345678.1234567]
    results = model.recall([{"bits": to_text(BITS[i % 4]), "id": id} for i, id in enumerate(ids)])
    assert [(r["input"], r["id"], r["label"]) for r in results] == [
        (i, id, str(i % 4)) for i, id in enumerate(ids)]
    assert model.recall(parts=[("image", "ü.png", A)])[0]["id"] == "ü.png"
    assert model.recall(tar({"x/y.png": A}))[0]["id"] == "x/y.png"

    results = model.recall([{"bits": to_text(BITS[i % 4])} for i in range(10000)], check=False)
    assert [(r["input"], r["label"]) for r in results] == [(i, str(i % 4)) for i in range(10000)]


@pytest.mark.parametrize("label", ["two  spaces", "a+b&c=d%20#?", '<img src=x> "\\\'', "止まれ 🛑",
                                   "007", "null", "e\u0301", "é" * 128])
def test_labels_come_back_as_sent(model, label):
    model.train(A, label=label)
    model.train(parts=[("label", label), ("image", "b.png", B)])
    model.train([{"image": b64(C), "label": label}])
    assert [p["label"] for p in model.listed("patterns", label=label)] == [label] * 3
    assert model.recall(B)[0]["label"] == label


@pytest.mark.parametrize("fields, query, labels", [
    ([], {}, ["speed.30", "b"]),
    ([], {"label": "q"}, ["q", "q"]),
    (["all"], {}, ["all", "all"]),
    (["one", "two", "three"], {}, ["one", "three"]),
])
def test_labels_in_a_form(model, fields, query, labels):
    files = [("image", "speed.30.PNG", A), ("notes", "notes.csv", b"a,b"), ("x", "C:\\pics\\b", B)]
    training = model.train(parts=files + [("label", field) for field in fields], **query)
    assert (labels_of(training), training["skipped"]) == (labels, ["notes.csv"])


@pytest.mark.parametrize("name", ["image", "blob"])
def test_a_file_name_that_the_client_made_up_is_no_label(model, name):
    parts = [("image", name, A), ("image", name, B)]
    with unchanged(model):
        for query in {}, {"label_from": "name"}:
            model.post("/train", parts=parts, **query).fails(400, "missing_label", "label field")
    assert labels_of(model.train(parts=[*parts, ("label", "a"), ("label", "b")])) == ["a", "b"]
    assert [result["id"] for result in model.recall(parts=parts)] == [name, name]
    assert labels_of(model.train(parts=[("c.png", "c.png", C), ("f", "blob.png", D)])) == [
        "c", "blob"]


def test_a_label_field_loses_its_byte_order_mark(model):
    assert labels_of(model.train(parts=[("label", "\ufeffstop"), ("f", "a.png", A)])) == ["stop"]


def test_labels_that_do_not_fit_a_form_are_refused(model):
    files = [("image", f"{i}.png", picture) for i, picture in enumerate((A, B, C))]
    with unchanged(model):
        model.post("/train", parts=[*files, ("label", "a"), ("label", "b")]).fails(
            400, "invalid_label", "2 label fields", "3")
        model.post("/train", parts=[*files, ("label", "a")], label="b").fails(400, "invalid_label")
        model.post("/train", parts=[("image", "stop.png")]).fails(400, "invalid_multipart", "=@")


def test_a_file_name_from_macos_gives_one_label_in_every_form(model):
    name = unicodedata.normalize("NFD", "Höhe.png")
    for form in {"body": tar({name: A})}, {"parts": [("image", name, A)]}:
        assert labels_of(model.train(label_from="name", **form)) == ["Höhe"]


@pytest.mark.parametrize("in_archive, in_query", [("NFC", "NFD"), ("NFD", "NFD"), ("NFD", "NFC")])
def test_a_negative_label_matches_in_either_normal_form(api, in_archive, in_query):
    archive = tar({"a/1.png": A, unicodedata.normalize(in_archive, "Bäume/1.png"): B})
    training = api.create(kind="photo").train(
        archive, negative_label=unicodedata.normalize(in_query, "Bäume"))
    assert labels_of(training) == ["a", None]


def test_a_negative_label_that_no_input_has_is_refused(api):
    model = api.create(kind="photo")
    model.train(A, label="a")
    archive = tar({"a/1.png": B, "background/1.png": C})
    with unchanged(model):
        for action in "/train", "/evaluate":
            model.post(action, archive, negative_label="backgruond").fails(
                400, "invalid_parameter", '"backgruond"')


def test_a_labelled_input_is_never_taken_for_a_negative_one(api):
    model = api.create(kind="photo")
    body = {"inputs": [{"image": b64(A)}, {"image": b64(B), "label": "b"}]}
    model.post("/train", body, negative=True).fails(400, "invalid_label", "input 1", "negative")
    assert model.show()["pattern_count"] == 0


def test_photo_uses_file_names_only_when_told_to(api):
    model = api.create(kind="photo")
    parts = [("image", "IMG_001.png", A)]
    model.post("/train", parts=parts).fails(400, "missing_label", "label_from=name")
    assert labels_of(model.train(parts=parts, label_from="name")) == ["IMG_001"]


@pytest.mark.parametrize("packer", PACKERS)
@pytest.mark.parametrize("query, labels", [
    ({}, ["stop", "stop", "give way"]),
    ({"label_from": "folder"}, ["stop", "stop", "give way"]),
    ({"label_from": "name"}, ["a", "b", "c"]),
    ({"label": "q"}, ["q", "q", "q"]),
])
def test_labels_in_an_archive(model, packer, query, labels):
    archive = PACKERS[packer]({"set/stop/a.png": A, "set/stop/b.png": B, "set/GT.csv": b"a;b\n",
                               "set/give way/c.png": C, "set/.DS_Store": b"\0\0\0\1Bud1"})
    training = model.train(archive, **query)
    assert (labels_of(training), training["skipped"]) == (labels, ["set/GT.csv", "set/.DS_Store"])
    assert model.train(parts=[("file", "set.bin", archive)], **query)["added"] == 0


@pytest.mark.parametrize("folder", ["signs/", "./signs/", "./", ""])
def test_one_folder_is_ambiguous(model, folder):
    archive = tar({f"{folder}a.png": A, f"{folder}b.png": B})
    with unchanged(model):
        model.post("/train", archive).fails(400, "missing_label", "label_from=name", "=folder")
    assert labels_of(model.train(archive, label_from="name")) == ["a", "b"]
    model.post("/evaluate", archive).fails(400, "missing_label", "label_from=name", "=folder")
    assert len(model.recall(archive)) == 2


def test_folders_of_one_name_are_ambiguous(model):
    archive = tar({"stop/day/1.png": A, "danger/day/1.png": B})
    with unchanged(model):
        model.post("/train", archive).fails(400, "missing_label", "stop/day", "?label_level=2")
    assert labels_of(model.train(archive, label_from="folder")) == ["day", "day"]
    model.post("/evaluate", archive).fails(400, "missing_label", "?label_level=2")


def legacy_zip(files, encoding):
    """A zip whose names are in `encoding`, without the flag that says UTF-8."""
    class Member(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):
            return self.filename.encode(encoding), self.flag_bits

    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for path, content in files.items():
            archive.writestr(Member(path), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def legacy_tar(files, encoding, format=tarfile.GNU_FORMAT):
    file = io.BytesIO()
    with tarfile.open(None, "w", file, format=format, encoding=encoding) as archive:
        for path, content in files.items():
            member = tarfile.TarInfo(path)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return file.getvalue()


@pytest.mark.parametrize("pack", [legacy_zip, legacy_tar])
@pytest.mark.parametrize("charset, name", [
    ("cp850", "Straße"), ("cp852", "szkoła"), ("cp1252", "café"),
    ("cp850", "Høyre"), ("cp850", "não"), ("cp852", "ciąg"), ("cp866", "Стоп"), ("cp866", "да"),
    ("cp932", "標識表示"), ("cp932", "表A"), ("cp932", "ストップ"), ("cp932", "北"), ("cp936", "停车"),
    ("cp949", "정지"), ("cp1251", "Стоп")])
def test_a_name_in_a_code_page_needs_a_charset_to_be_a_label(model, pack, charset, name):
    in_folder = pack({f"{name}/1.png": A, "b/1.png": B}, charset)
    as_name = pack({f"{name}.png": A, "b.png": B}, charset)
    for archive, query in (in_folder, {}), (as_name, {"label_from": "name"}):
        with unchanged(model):
            model.post("/train", archive, **query).fails(400, "invalid_label", "?charset=")
        assert labels_of(model.train(archive, charset=charset, **query)) == [name, "b"]
    assert model.evaluate(parts=[("file", "a.bin", in_folder)], charset=charset)["accuracy"] == 1
    assert model.recall(in_folder, charset=charset)[0]["id"] == f"{name}/1.png"


def test_a_name_that_is_no_label_needs_no_charset(model):
    archive = legacy_zip({"Знаки/a/Стоп.png": A, "Знаки/b/1.png": B, "Прочее/Список.txt": b"a"},
                         "cp866")
    assert labels_of(model.train(archive)) == ["a", "b"]
    assert model.recall(archive)[1]["id"] == "?????/b/1.png"


def test_a_charset_decodes_all_names_but_those_marked_as_utf8(model):
    files = {"猫/1.png": A, "狗/1.png": B}  # the first is valid UTF-8 in cp936 too
    mixed = io.BytesIO(legacy_zip(files, "cp936"))
    with zipfile.ZipFile(mixed, "a") as archive:
        archive.writestr("Høyre/1.png", C)
    assert labels_of(model.train(mixed.getvalue(), charset="cp936")) == ["猫", "狗", "Høyre"]
    for archive in zipped(files), legacy_tar(files, "utf-8", tarfile.PAX_FORMAT):
        assert labels_of(model.train(archive, charset="CP936")) == ["猫", "狗"]
    for pack in legacy_zip, legacy_tar:  # no name shows that it is not UTF-8
        archive = pack(files := {"猫/1.png": A, "停止/1.png": B}, "cp936")
        assert [each["id"] for each in model.recall(archive, charset="cp936")] == list(files)


def test_every_charset_of_the_spec_is_read(model):
    spec = yaml.safe_load((ROOT / "openapi.yaml").read_text())
    model.train(A, label="a")
    for charset in spec["components"]["parameters"]["charset"]["schema"]["enum"]:
        path = b"\xe0\xe1/1.png".decode(charset)
        for pack in legacy_zip, legacy_tar:
            assert model.recall(pack({path: A}, charset), charset=charset)[0][
                "id"] == unicodedata.normalize("NFC", path)


@pytest.mark.parametrize("pack", [legacy_zip, legacy_tar])
def test_a_charset_that_does_not_fit_is_refused(model, pack):
    archive = pack({"café/1.png": A, "b/1.png": B}, "cp850")
    model.post("/train", archive, charset="cp932").fails(400, "invalid_archive", "as cp932")
    model.post("/train", archive, charset="dos").fails(400, "invalid_parameter", "cp850")
    model.post("/train", A, label="a", charset="cp850").fails(400, "invalid_parameter", "archives")


def decomposed(files):
    return {unicodedata.normalize("NFD", path): content for path, content in files.items()}


CLEAN = {"Schilder/Fußgänger/1.png": A, "Schilder/Fußgänger/2.png": B, "Schilder/Höhe/1.png": C}
APPLE_DOUBLE = b"\0\5\x16\7\0\2\0\0Mac OS X        " + bytes(60)
FROM_MACOS = {"Schilder/": b"", "Schilder/.DS_Store": b"\0\0\0\1Bud1", **CLEAN,
              "__MACOSX/Schilder/Höhe/._1.png": APPLE_DOUBLE}
FROM_WINDOWS = {"Schilder/desktop.ini": "[.ShellClassInfo]".encode("utf-16"), **CLEAN,
                "Schilder/Höhe/Thumbs.db": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(99)}


@pytest.mark.parametrize("archive, query", [
    (legacy_zip(decomposed(FROM_MACOS), "utf-8"), {}),
    (zipped(decomposed(FROM_MACOS)), {}),
    (tar(decomposed({"Schilder/Höhe/._1.png": APPLE_DOUBLE, **CLEAN})), {}),
    (legacy_zip(FROM_WINDOWS, "cp850"), {"charset": "cp850"}),
    (zipped({path.replace("/", "\\"): content for path, content in FROM_WINDOWS.items()}), {}),
], ids=["Finder", "macOS zip", "macOS tar", "Explorer", "PowerShell"])
def test_a_hand_made_archive_trains_as_a_clean_one(api, model, archive, query):
    training = model.train(archive, **query)
    assert labels_of(training) == ["Fußgänger", "Fußgänger", "Höhe"] and training["skipped"]
    clean = api.create(kind="hamming", input={"width": 4, "height": 4})
    clean.train(zipped(CLEAN))
    assert timeless(model.export()) == timeless(clean.export())


@pytest.mark.parametrize("packer", PACKERS)
@pytest.mark.parametrize("path, content, status, code", [
    ("b/cut.png", B[:-20], 400, "invalid_picture"),
    ("b/empty.jpg", b"", 400, "invalid_picture"),
    ("b/page.png", b"<html>404</html>", 400, "invalid_picture"),
    ("b/phone.heic", b"\0\0\0\30ftypheic", 415, "unsupported_format"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_corrupt_picture_is_named_and_nothing_stored(model, packer, path, content, status, code):
    before = {f"a/{i}.png": A for i in range(300)}
    archive = PACKERS[packer]({**before, path: content, "c/1.png": C})
    model.train(D, label="d")
    with unchanged(model):
        model.post("/train", archive).fails(status, code, path)
    assert [result["id"] for result in model.recall(archive, check=False) if "error" in result] == [
        path]


def test_a_file_that_fails_its_checksum_is_named(model):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("a/1.png", A)
        archive.writestr("b/2.png", B)
    with unchanged(model):
        model.post("/train", file.getvalue().replace(B, B[:-1] + b"?")).fails(
            400, "invalid_archive", "b/2.png")


def test_a_deflate64_zip_is_to_be_repacked(model):
    archive = bytearray(legacy_zip({"a/1.png": A}, "ascii"))
    archive[8] = archive[archive.rindex(b"PK\1\2") + 10] = 9  # the method, in both headers
    model.post("/train", bytes(archive)).fails(415, "unsupported_format", "Deflate64", "repack")


@pytest.mark.parametrize("folder", [".ipynb_checkpoints", "@eaDir/1.png", ".git/lfs/objects/ab"])
def test_the_copies_that_tools_keep_are_not_taught(model, folder):
    training = model.train(tar({"a/1.png": A, f"a/{folder}/1.png": B, "c/1.png": C}))
    assert (labels_of(training), training["skipped"]) == (["a", "c"], [f"a/{folder}/1.png"])


@pytest.mark.parametrize("options", ["-c", "-cz", "-c --format=pax"])
def test_hard_links_are_read_as_the_files_that_they_are(model, tmp_path, options):
    files = {"Höhe/1.png": A, "Höhe/2.png": A, "Höhe/3": A, "b/1.png": B, "b/2.png": B,
             "b/a.csv": b"a", "b/b.csv": b"a"}
    first_paths = {}
    for name, content in files.items():
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        if first_paths.setdefault(content, path) == path:
            path.write_bytes(content)
        else:
            path.hardlink_to(first_paths[content])
    archive = subprocess.check_output(["tar", *options.split(), *files], cwd=tmp_path)
    with tarfile.open(fileobj=io.BytesIO(archive)) as packed:
        assert sum(member.islnk() for member in packed) == 4
    training = model.train(archive)
    assert labels_of(training) == ["Höhe"] * 3 + ["b"] * 2
    assert training["skipped"] == ["b/a.csv", "b/b.csv"]
    assert model.recall(archive) == model.recall(tar(files))


def with_links(files, links, kind=tarfile.LNKTYPE):
    file = io.BytesIO(tar(files))
    with tarfile.open(fileobj=file, mode="a") as archive:
        for path, target in links.items():
            link = tarfile.TarInfo(path)
            link.type, link.linkname = kind, target
            archive.addfile(link)
    return file.getvalue()


@pytest.mark.parametrize("kind", [tarfile.LNKTYPE, tarfile.SYMTYPE])
def test_a_link_without_content_is_named(model, kind):
    archive = with_links({"a/1.png": A}, {"b/2.png": "elsewhere.png"}, kind)
    model.post("/train", archive).fails(400, "invalid_archive", "b/2.png", "--dereference")


def test_hard_links_count_toward_the_unpacked_size(model):
    archive = with_links({"a": bytes(2**22)}, {f"{i}.png": "a" for i in range(1024)})
    model.post("/train", archive, label="a").fails(413, "archive_too_large", "4096 MiB")


@pytest.mark.parametrize("packer", PACKERS)
def test_a_truncated_archive_stores_nothing(model, packer):
    archive = PACKERS[packer]({f"{i}/x.png": png(bits)
                               for i, bits in enumerate(random_bits(2, 40, 16))})
    with unchanged(model):
        for size in len(archive) // 2, len(archive) // 1024 * 512:
            model.post("/train", archive[:size]).fails(400, "invalid_archive")


def test_an_archive_without_pictures_says_so(model):
    model.post("/train", zipped({"a/notes.txt": b"hello"})).fails(400, "no_inputs", "a/notes.txt")


FRAME = png(np.block([[BITS[0].reshape(4, 4), BITS[1].reshape(4, 4)],
                      [BITS[2].reshape(4, 4), BITS[3].reshape(4, 4)]]))


@pytest.fixture
def quarters(model):
    model.train(parts=[("image", f"{name}.png", png(bits)) for name, bits in zip("abcd", BITS)])
    return model


def test_each_box_gives_one_result(quarters):
    boxes = [[4, 4, 8, 8], [0, 0, 4, 4], [4, -20, 99, 4], [0.2, 4.3, 3.7, 7.9]]
    results = quarters.recall([{"image": b64(A)}, {"image": b64(FRAME), "boxes": []},
                               {"image": b64(FRAME), "boxes": boxes, "id": "f"}])
    assert [(r["input"], r.get("box"), r.get("id"), r["label"], r["score"]) for r in results] == [
        (0, None, None, "a", 1), *((2, i, "f", label, 1) for i, label in enumerate("dabc"))]

    in_query = [",".join(map(str, box)) for box in boxes]
    for form in {"body": FRAME}, {"parts": [("image", "f.png", FRAME)]}:
        assert [r["label"] for r in quarters.recall(box=in_query, **form)] == list("dabc")


def test_no_boxes_gives_no_results(quarters):
    assert quarters.recall([{"image": b64(FRAME), "boxes": []}]) == []


@pytest.mark.parametrize("box, cause", [([4, 4, 4, 8], "empty"), ([6, 0, 2, 4], "x2 above x1"),
                                        ([8, 0, 12, 4], "outside"), ([0, 0, 4], "four numbers"),
                                        ([0, 0, 4, "x"], "four numbers")])
def test_a_bad_box_fails_alone(quarters, box, cause):
    frame = {"image": b64(FRAME), "boxes": [[0, 0, 4, 4], box], "label": "a"}
    for good, bad in (quarters.recall([frame]),
                      quarters.recall(FRAME, box=["0,0,4,4", ",".join(map(str, box))])):
        assert good["label"] == "a"
        assert (bad["box"], bad["code"]) == (1, "invalid_box") and cause in bad["error"]
    quarters.post("/train", {"inputs": [frame]}).fails(400, "invalid_box", "box 1", cause)


def test_boxes_teach_and_cluster_too(api, model):
    model.train(FRAME, label="b", box="4,0,8,4")
    assert model.get("/patterns/1").ok()["bits"] == to_text(BITS[1])
    art = api.create(kind="art1", input={"width": 4, "height": 4}, vigilance=0.99)
    assert [r["cluster"] for r in art.cluster(FRAME, box=["0,0,4,4", "4,0,8,4", "0,0,4,4"])] == [
        0, 1, 0]


def test_a_box_in_the_url_is_for_a_lone_picture(quarters):
    for form in ({"body": tar({"a.png": A})}, {"body": {"inputs": [{"image": b64(A)}]}},
                 {"parts": [("image", "a.png", A), ("image", "b.png", B)]}):
        quarters.post("/recall", box="0,0,4,4", **form).fails(400, "invalid_parameter", '"boxes"')
