"""POST /survey, on the made-up drive of examples/drive and others like it."""
import base64
import csv
import io
import os
import shutil
import signal
import statistics
import subprocess
import sys
import time
from datetime import timedelta

import pytest
from PIL import Image
from PIL.TiffImagePlugin import IFDRational

from harness import ROOT, contract
from harness.daemon import Daemon, environment
from harness.pictures import as_parts, encode, examples, tar
from harness.watch import stop_converter

EXAMPLES = ROOT / "examples"
sys.path.insert(0, str(EXAMPLES))

from draw_drive import (EXIF_CAMERA, FOV, START, Drive, Sign, example, film,  # noqa: E402
                        metres_between)

VIDEO, TRACK = ((EXAMPLES / f"drive/drive.{ending}").read_bytes() for ending in ("mp4", "gpx"))
DRIVE = tar({"drive.mp4": VIDEO, "drive.gpx": TRACK})
WRITE_KEY, READ_KEY = "a-long-enough-secret-for-a-test", "another-secret-that-only-reads"
JOB = {"Prefer": "respond-async"}


@pytest.fixture(scope="module")
def keyed(tmp_path_factory):
    keys = {"ENGRAM_API_KEY": WRITE_KEY, "ENGRAM_READ_KEY": READ_KEY}
    with Daemon(tmp_path_factory.mktemp("survey"), env=keys) as daemon:
        yield daemon


@pytest.fixture(scope="module")
def road(keyed):
    model = keyed.api.create("road", kind="photo")
    model.train(parts=as_parts(examples()))
    return model


@pytest.fixture(scope="module")
def surveyed(road):
    return road.post("/survey", DRIVE, fov=FOV, include="images").ok()


def sign(name, *where):
    return Sign(EXAMPLES / f"signs/{name}.png", *where)


def short_drive(origin=(-33.9, -70.7)):
    """Four seconds, towards one sign."""
    return Drive([sign("stop", 40)], origin, size=(640, 360))


@pytest.fixture(scope="module")
def short(tmp_path_factory):
    """A function that gives a file of that drive's frames from `first` to `end`."""
    frames, folder = list(short_drive().frames(5)), tmp_path_factory.mktemp("short")

    def part(first=0, end=None, start=START, ending="mp4"):
        film(iter(frames[first:end]), 5, folder / f"part.{ending}", start)
        return (folder / f"part.{ending}").read_bytes()

    return part


def place_of(listed):
    return listed["position"]["latitude"], listed["position"]["longitude"]


def assert_lists(reply, drive):
    """Each of the drive's signs once, under its name and within its stated error."""
    assert sorted(each["label"] or "" for each in reply["signs"]) == sorted(
        each.drawing.stem for each in drive.signs)
    misses = []
    for truth in drive.signs:
        place = drive.place(truth.metres, truth.right)
        miss, error = min((metres_between(place_of(each), place), each["position"]["error"])
                          for each in reply["signs"] if each["label"] == truth.drawing.stem)
        assert miss <= error < 10
        misses.append(miss)
    assert statistics.median(misses) < 3


def sources_of(listed):
    return {seen["source"] for seen in listed["sightings"]}


def reasons(reply, name):
    return {item["reason"]: (item["count"], item["first"]) for item in reply.get(name, [])}


def test_a_video_and_its_track_give_each_sign_once_in_its_place(surveyed):
    drive = example(EXAMPLES)
    assert_lists(surveyed, drive)
    assert (surveyed["frame_count"], surveyed["unplaced_frame_count"]) == (98, 0)
    assert surveyed["sources"] == [{"name": "drive.mp4", "width": 960, "height": 540,
                                    "frame_count": 98, "duration": 19.5, "fov": FOV}]
    (way,) = surveyed["route"]
    assert metres_between(way[0][::-1], drive.place(0)) < 2
    assert metres_between(way[-1][::-1], drive.place(194)) < 3

    signs = surveyed["signs"]
    assert [each["id"] for each in signs] == list(range(1, 8))
    firsts = [each["sightings"][0]["frame"] for each in signs]
    assert firsts == sorted(firsts)
    for each in signs:
        heights = [seen["box"][3] - seen["box"][1] for seen in each["sightings"]]
        left, top, right, bottom = each["best"]["box"]
        assert each["best"] in each["sightings"] and each["candidates"][0]["label"] == each["label"]
        assert 0 < left < right < 960 and bottom - top >= statistics.median(heights)
        assert all(seen["time"] == pytest.approx(seen["frame"] / 12, abs=1e-3)
                   for seen in each["sightings"])


def test_its_images_are_crops_that_teach(surveyed, keyed):
    for each in surveyed["signs"]:
        left, top, right, bottom = each["best"]["box"]
        assert 2 <= len(set(each["images"])) == len(each["images"]) <= 5
        best = Image.open(io.BytesIO(base64.b64decode(each["images"][0])))
        assert (best.format, best.size) == ("PNG", (right - left, bottom - top))
    pupil = keyed.api.create(kind="photo")
    pupil.train([{"image": image, "label": each["label"]}
                 for each in surveyed["signs"] for image in each["images"][1:]])
    named = pupil.recall([{"image": each["images"][0]} for each in surveyed["signs"]])
    assert [result["candidates"][0]["label"] for result in named] == [
        each["label"] for each in surveyed["signs"]]


@pytest.mark.parametrize("origin", [(-16.8, 179.9995), (61.2, -149.9)])
def test_photographs_five_metres_apart_are_ordered_by_number_and_placed_by_exif(road, origin):
    drive = Drive([sign("no-entry", 45), sign("no-entry", 45, -7), sign("roundabout", 80)], origin)
    files = {f"img{number}.jpg": drive.photograph(5 * number, 0.7) for number in range(17)}
    reply = road.post("/survey", tar(dict(sorted(files.items())))).ok()
    assert_lists(reply, drive)
    assert [source["name"] for source in reply["sources"]] == list(files)
    assert reply["sources"][0]["fov"] == pytest.approx(FOV, abs=1) and "assumed" not in reply
    best = reply["signs"][0]["best"]
    assert best["source"] in files and best["frame"] is best["time"] is None

    stills = road.post("/survey", tar(files), stills=True).ok()["signs"]
    assert len(stills) > 10 and {(len(each["sightings"]), each["position"]) for each in stills} == {
        (1, None)}


def test_missing_photographs_move_no_sign(road):
    drive = Drive([sign("no-entry", 45), sign("no-entry", 90)], (48.1, 11.5))
    kept = [*range(8), *range(12, 18)]
    assert_lists(road.post("/survey", tar(
        {f"{number}.jpg": drive.photograph(5 * number, 0.5) for number in kept})).ok(), drive)


def test_photographs_with_only_a_time_are_ordered_and_placed_by_it(road):
    drive, files = short_drive(), {}
    for number in range(8):
        taken, exif = START + timedelta(seconds=number / 2, hours=-4), Image.Exif()
        exif[EXIF_CAMERA] = {
            0x9003: f"{taken:%Y:%m:%d %H:%M:%S}", 0x9011: "-04:00",
            0x9291: str(taken.microsecond // 100000),
            # A lens of 18 mm, before a sensor 25.2 mm wide.
            0x920A: IFDRational(18), 0xA002: 6400, 0xA003: 3600,
            0xA20E: IFDRational(2540), 0xA210: 3}
        files[f"{9 - number}.png"] = encode(drive.frame(5 * number), exif=exif)
    reply = road.post("/survey", tar({**files, "LOG.GPX": drive.gpx(0).encode()})).ok()
    assert_lists(reply, drive)
    assert reply["sources"][0]["fov"] == pytest.approx(FOV, abs=0.1)


@pytest.mark.parametrize("second_start", [None, START, START + timedelta(seconds=2)])
def test_a_drive_split_over_files_is_one_drive(road, short, second_start):
    parts = [("a", "part10.mp4", short(12, None, second_start)), ("b", "part9.mp4", short(0, 12)),
             ("c", "track.gpx", short_drive().gpx(0))]
    reply = road.post("/survey", parts=parts, fov=FOV).ok()
    assert_lists(reply, short_drive())
    assert sources_of(reply["signs"][0]) == {"part9.mp4", "part10.mp4"}
    assert ("consecutive_videos" in reasons(reply, "assumed")) == (second_start in (None, START))


def test_parts_whose_clocks_mark_their_ends_are_laid_by_their_starts(road, short):
    files = {"1.mp4": short(0, 2, START + timedelta(seconds=0.4)),
             "2.mp4": short(2, 20, START + timedelta(seconds=4)),
             "a.gpx": short_drive().gpx(0).encode()}
    assert_lists(road.post("/survey", tar(files), fov=FOV, start_time=START.isoformat()).ok(),
                 short_drive())


def test_an_android_video_is_dated_by_its_end(road, short, tmp_path):
    (tmp_path / "in.mp4").write_bytes(short())
    subprocess.run(["ffmpeg", "-v", "error", "-i", "in.mp4", "-c", "copy", "-metadata",
                    f"creation_time={(START + timedelta(seconds=4)).isoformat()}",
                    "-metadata", "com.android.version=14", "-movflags", "use_metadata_tags",
                    "a.mp4"], cwd=tmp_path, check=True)
    cut_off = short_drive().gpx(0).rpartition("</trkseg>")[0].encode() + bytes(100)
    body = tar({"a.mp4": (tmp_path / "a.mp4").read_bytes(), "a.gpx": cut_off})
    assert_lists(road.post("/survey", body, fov=FOV).ok(), short_drive())


def test_a_sign_that_is_passed_again_is_listed_once(road, short):
    later = START + timedelta(hours=1)
    files = {"1.mp4": short(), "1.gpx": short_drive().gpx(0.5).encode(),
             "2.mp4": short(start=later), "2.gpx": short_drive().gpx(1, later).encode()}
    reply = road.post("/survey", tar(files), fov=FOV).ok()
    assert_lists(reply, short_drive())
    assert sources_of(reply["signs"][0]) == {"1.mp4", "2.mp4"}


@pytest.mark.parametrize("start, words", [
    (None, "does not say when"), (START + timedelta(hours=2), "2024-05-17T11:30:00Z"),
    (START + timedelta(seconds=6), "its end")])
def test_a_clock_that_does_not_fit_the_track_is_never_guessed(road, short, start, words):
    body = tar({"a.mp4": short(start=start), "a.gpx": short_drive().gpx(0).encode()})
    road.post("/survey", body).fails(400, "invalid_input", "start_time", words, "09:30:00Z")
    assert_lists(road.post("/survey", body, fov=FOV, start_time="2024-05-17T11:30+02:00").ok(),
                 short_drive())


def test_nor_is_it_for_several_videos_or_a_gap_between_tracks(road, short):
    drive, hour = short_drive(), timedelta(hours=1)
    files = {"a.mp4": short(0, 3), "b.mp4": short(3, 6),
             "a.gpx": drive.gpx(0, START - hour).encode()}
    road.post("/survey", tar(files)).fails(400, "invalid_input", "start_time")
    files["b.gpx"] = drive.gpx(0, START + hour).encode()
    road.post("/survey", tar(files)).fails(400, "invalid_input", "start_time")
    files["b.mp4"] = short(3, 7, START + hour)
    assert road.post("/survey", tar(files)).ok()["unplaced_frame_count"] == 3


def test_what_is_unknown_is_told(road, short):
    alone = road.post("/survey", short()).ok()
    (listed,) = alone["signs"]
    assert listed["position"] is listed["bearing"] is listed["best"]["source"] is None
    assert (alone["unplaced_frame_count"], alone["route"]) == (20, [])

    track = short_drive().gpx(0)
    files = {"a.mp4": short(), "a.gpx": track.encode()}
    known, guessed = (road.post("/survey", tar(files), **lens).ok() for lens in ({"fov": FOV}, {}))
    assert reasons(guessed, "assumed") == {"guessed_fov": (1, "a.mp4")} and "assumed" not in known
    assert guessed["signs"][0]["position"]["error"] > known["signs"][0]["position"]["error"]

    files["a.gpx"] = track[:track.index("09:30:02")].encode()
    cut = road.post("/survey", tar(files)).ok()
    assert cut["unplaced_frame_count"] == 14
    assert reasons(cut, "left_out") == {"cut_off": (1, "a.gpx")}


def test_a_video_that_was_cut_off_is_surveyed_as_far_as_it_plays(road, short):
    whole = short(ending="mkv")
    reply = road.post("/survey", tar({"a.mkv": whole[:len(whole) * 9 // 10]})).ok()
    assert 10 < reply["frame_count"] < 20 and [each["label"] for each in reply["signs"]] == ["stop"]
    assert reasons(reply, "left_out") == {"cut_off": (1, "a.mkv")}


def test_each_format_has_the_same_signs_and_labels_stay_text(road, short, tmp_path):
    label = '=1+1,"szkoła"'
    road.post("/copy", {"to": "odd"}).ok(201)
    odd = road.client.model("odd")
    odd.patch("/patterns", {"label": label}, label="stop").ok()
    body = tar({"@a.mp4": short(), "a.gpx": short_drive().gpx(0).encode(),
                "z.jpg": (EXAMPLES / "frame.jpg").read_bytes()})
    signs = odd.post("/survey", body).ok()["signs"]
    latitude, longitude = place_of(signs[0])

    geojson = odd.post("/survey", body, format="geojson")
    content = contract.spec()["paths"]["/v1/models/{name}/survey"]["post"]["responses"]["200"]
    contract.validate(geojson.json, content["content"][geojson.type]["schema"])
    first, *others = geojson.json["features"]
    assert first["geometry"] == {"type": "Point", "coordinates": [longitude, latitude]}
    assert first["properties"]["label"] == label
    assert [each["geometry"] for each in others] == [None] * 4

    table = odd.post("/survey", body, headers={"Accept": "text/csv"})
    rows = list(csv.DictReader(io.StringIO(table.text)))
    assert (rows[0]["label"], rows[0]["source"]) == ("'" + label, "'@a.mp4")
    assert [(row["latitude"], row["longitude"]) for row in rows] == [
        (str(latitude), str(longitude)), *[("", "")] * 4]
    assert list(rows[0]) == [*first["properties"], "latitude", "longitude"]
    summary = table.headers["Survey-Summary"]
    assert summary == "frame_count=21, unplaced_frame_count=1, guessed_fov=2"

    if not shutil.which("ogrinfo"):
        pytest.skip("the rest needs gdal-bin")
    columns = ["-oo", "X_POSSIBLE_NAMES=longitude", "-oo", "Y_POSSIBLE_NAMES=latitude"]
    for name, reply, options in ("a.geojson", geojson, []), ("a.csv", table, columns):
        (tmp_path / name).write_bytes(reply.body)
        told = subprocess.run(["ogrinfo", "-al", *options, tmp_path / name], check=True,
                              capture_output=True, text=True)
        assert "Feature Count: 5" in told.stdout and not told.stderr
        assert f"POINT ({longitude} {latitude})" in told.stdout and label in told.stdout


def test_the_parameters_of_detect_apply(road, short):
    video = short()
    (listed,) = road.post("/survey", video, top_k=7, min_size=30).ok()["signs"]
    assert len(listed["candidates"]) == 7
    assert all(seen["box"][3] - seen["box"][1] >= 27 for seen in listed["sightings"])
    (doubted,) = road.post("/survey", video, min_score=1).ok()["signs"]
    assert doubted["label"] is None
    assert road.post("/survey", video, fps=1).ok()["frame_count"] == 4


def test_a_refusal_names_its_cause(road, keyed):
    for query in ({"format": "kml"}, {"fov": 180}, {"fov": "wide"}, {"start_time": "17.5.2024"},
                  {"stills": "yes"}, {"include": "bits"}, {"include": "images", "format": "csv"}):
        road.post("/survey", DRIVE, **query).fails(400, "invalid_parameter", next(iter(query)))
    frame = (EXAMPLES / "frame.jpg").read_bytes()
    road.post("/survey", tar({"a.gpx": TRACK.replace(b'lat="', b'lat="N'), "a.jpg": frame})).fails(
        400, "invalid_input", "a.gpx: line 4", "lat")
    road.post("/survey", tar({"a.gpx": TRACK, "a.jpg": frame})).fails(
        400, "invalid_input", "no time")
    road.post("/survey", tar({"a.gpx": TRACK})).fails(400, "no_inputs")
    keyed.api.create(kind="hamming").post("/survey", DRIVE).fails(409, "wrong_kind")
    keyed.api.create(kind="photo").post("/survey", DRIVE).fails(409, "no_detector")


def test_as_a_job_on_a_replica_with_the_read_key(road, keyed, short, start_daemon):
    body = tar({"a.mp4": short(), "a.gpx": short_drive().gpx(0).encode()})
    revision = road.show()["revision"]
    expected = road.post("/survey", body, format="csv").body
    replica = start_daemon("--read-only", database=keyed.database, env=keyed.env).client(READ_KEY)
    job = replica.model("road").post("/survey", body, format="csv", headers=JOB).headers["Location"]
    assert replica.await_job(job)["status"] == "done"
    result = replica.get(f"{job}/result")
    assert (result.type, result.body) == ("text/csv", expected)
    assert road.show()["revision"] == revision


def test_a_job_tells_its_progress_lets_a_small_request_pass_and_can_be_cancelled(road):
    long_drive = tar({f"{number}.mp4": VIDEO for number in range(40)})
    job = road.post("/survey", long_drive, headers=JOB).headers["Location"]
    while not (progress := road.client.get(job).ok()["progress"])["done"]:
        time.sleep(0.01)
    assert progress["done"] < progress["total"]
    assert road.recall(examples()["stop"])[0]["label"] == "stop"
    assert road.client.get(job).ok()["status"] == "running"
    road.client.delete(job)
    assert road.client.await_job(job)["status"] == "cancelled"


def test_a_converter_that_dies_on_the_way_gives_no_part_of_a_survey(road, keyed):
    job = road.post("/survey", DRIVE, fov=FOV, headers=JOB).headers["Location"]
    os.kill(stop_converter(keyed), signal.SIGKILL)
    assert keyed.api.await_job(job)["status"] == "failed"
    assert "converter" in keyed.api.get(f"{job}/result").json["error"]


def test_the_live_example_tells_what_changes(road, short, tmp_path):
    for module in "cv2", "requests":
        pytest.importorskip(module, reason="the example needs python3-opencv and python3-requests")
    (tmp_path / "camera.mp4").write_bytes(short())

    def watch(*arguments):
        command = [sys.executable, "-B", EXAMPLES / "pipeline/live.py", "--url", road.client.url]
        return subprocess.run([*command, *arguments], capture_output=True, text=True,
                              env=environment({"ENGRAM_API_KEY": READ_KEY}))

    told = [line.split(": ")[1] for line in watch(tmp_path / "camera.mp4").stdout.splitlines()]
    assert "stop" in told and told[-1] == "nothing"
    failed = watch(tmp_path / "camera.mp4", "--model", "absent")
    assert failed.returncode == 1 and failed.stderr.startswith("error: ")
    assert "absent" in failed.stderr
