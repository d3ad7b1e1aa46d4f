"""Videos as inputs, and the converter that reads them."""
import functools
import io
import socket
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from harness import frames
from harness.daemon import SANITIZE
from harness.pictures import decode, tar, zipped
from harness.videos import ffmpeg, video
from harness.watch import mebibytes, metrics, stat_of, stop_converter, wait_until

# Frame N is noise above, and below of the shade 40 + 3 N, with a bright bottom left corner.
FRAMES = np.random.default_rng(1).integers(0, 256, (60, 64, 96, 3))
FRAMES[:, 32:] = 40 + 3 * np.arange(60).reshape(-1, 1, 1, 1)
FRAMES[:, 48:, :16] = 255


@functools.cache
def clip(name="a.mp4", *options):
    return video(FRAMES, name, *options)


def with_detector(api):
    model = api.create(kind="photo")
    model.train([frames.annotated(seed, {0: "a", 1: "b", 2: "c"}) for seed in range(2)])
    return model


@pytest.fixture(scope="module")
def model(api):
    return with_detector(api)


def moments(reply):
    return [(each["frame"], round(each["time"], 3)) for each in reply["results"]]


def reasons(reply):
    return {each["reason"]: each["first"] for each in reply.get("left_out", [])}


def kept_frames(api, body, **query):
    model = api.create(kind="photo")
    model.train(body, background=True, **query)
    return [decode(frame["image"]) for frame in model.listed("frames", include="image")]


@pytest.mark.parametrize("name", ["a.mp4", "a.mov", "a.mkv", "a.avi", "a.ts", "a.m2ts"])
def test_every_format_gives_its_frames_at_their_times(model, name):
    reply = model.post("/detect", clip(name), fps=2).ok()
    assert moments(reply) == [(number, number / 10) for number in range(0, 60, 5)]
    assert {(each["input"], each["width"], each["height"]) for each in reply["results"]} == {
        (0, 96, 64)}
    assert not reasons(reply)


@pytest.mark.parametrize("query", [{}, {"fps": 10}, {"fps": 25}])
def test_no_frame_is_dropped_or_repeated(model, query):
    assert moments(model.post("/detect", clip(), **query).ok()) == [
        (number, number / 10) for number in range(60)]


def test_an_uneven_rate_keeps_its_true_times(model):
    uneven = video(FRAMES[:5], "a.mkv", "-vf", "setpts=N*N+7", "-vsync", "passthrough")
    assert moments(model.post("/detect", uneven).ok()) == [
        (0, 0), (1, 0.1), (2, 0.4), (3, 0.9), (4, 1.6)]
    assert moments(model.post("/detect", uneven, fps=2).ok()) == [(0, 0), (3, 0.9), (4, 1.6)]


def test_background_frames_are_sampled_once_a_second(api):
    shades = [picture[48, 60] for picture in kept_frames(api, clip())]
    assert np.allclose(shades, 40 + 3 * np.arange(0, 60, 10), atol=2)
    assert len(kept_frames(api, clip(), fps=0.5)) == 3


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_video_is_turned_upright(api, turns):
    lying = video(np.rot90(FRAMES[:1], -turns, (1, 2)))
    marked = ffmpeg("a.mp4", "-i", "given", "-c", "copy", "-metadata:s:v", f"rotate={90 * turns}",
                    given=lying)
    [picture] = kept_frames(api, marked)
    assert picture.shape == (64, 96) and picture[56, 8] > 245 and picture[56, 88] < 50


def test_frames_may_be_larger_than_what_the_probe_can_decode(model):
    large = ffmpeg("a.ts", "-f", "lavfi", "-i", "color=s=5312x2988", "-frames:v", 1, "-c:v",
                   "libx264", "-preset", "ultrafast", "-pix_fmt", "yuv444p10le")
    assert model.post("/detect", large, min_size=999).ok()["results"][0]["width"] == 5312


def test_oblong_pixels_become_square(model):
    squeezed = video(FRAMES[:1], "a.mp4", "-vf", "setsar=4/3")
    [result] = model.post("/detect", squeezed).ok()["results"]
    assert (result["width"], result["height"]) == (128, 64)


def test_videos_lie_among_pictures_in_archives_and_forms(model):
    files = {"a.png": frames.picture(0), "drive/B.MOV": clip("a.mov"), "notes.ts": b"let a = 1",
             "drive/._B.MOV": b"litter", "drive/B.LRV": clip(), "drive/B.LRF": clip(),
             "unnamed": clip("a.ts")}
    for body in {"body": tar(files)}, {"body": zipped(files)}, {
            "parts": [("file", name, content) for name, content in files.items()]}:
        reply = model.post("/detect", fps=0.25, **body).ok()
        assert [(each["input"], each["id"], each.get("frame")) for each in reply["results"]] == [
            (0, "a.png", None), (1, "drive/B.MOV", 0), (1, "drive/B.MOV", 40), (2, "unnamed", 0),
            (2, "unnamed", 40)]
        assert reply["skipped"] == ["notes.ts", "drive/._B.MOV", "drive/B.LRV", "drive/B.LRF"]


def test_a_video_may_be_as_large_as_an_archive(model):
    padding = 33 << 20
    large = clip() + padding.to_bytes(4, "big") + b"free" + bytes(padding - 8)
    for body in {"body": large}, {"body": tar({"a.mp4": large})}, {
            "parts": [("track", "a.gpx", b" " * 2000), ("file", "a.mp4", large)]}:
        assert len(model.post("/detect", fps=1, **body).ok()["results"]) == 6


@pytest.mark.parametrize("name, options", [
    ("a.mp4", ("-movflags", "faststart")), ("a.mp4", ("-g", "5", "-movflags", "frag_keyframe")),
    ("a.mkv", ()), ("a.avi", ()), ("a.ts", ())])
def test_a_video_that_was_cut_off_is_read_as_far_as_it_plays(model, name, options):
    whole = clip(name, *options)
    reply = model.post("/detect", tar({name: whole[:len(whole) * 3 // 5]})).ok()
    assert 20 < len(reply["results"]) < 50 and reasons(reply) == {"cut_off": name}


def test_a_video_that_does_not_play_is_refused_with_the_cause(api, model):
    model.post("/detect", clip()[:9000]).fails(400, "invalid_video", "cut off", "index")
    sound = ffmpeg("a.mp4", "-f", "lavfi", "-i", "sine=d=0.1")
    model.post("/detect", sound).fails(400, "invalid_video", "no frames")
    mixed = tar({"bad.mp4": clip()[:9000], "good.mp4": clip()})
    bad, good = model.post("/detect", mixed, fps=0.1).ok()["results"]
    assert (bad["id"], bad["code"], good["frame"]) == ("bad.mp4", "invalid_video", 0)
    empty = api.create(kind="photo")
    empty.post("/train", mixed, background=True).fails(400, "invalid_video", "bad.mp4")
    assert empty.train(mixed, background=True, skip_damaged=True)["frame_count"] == 6


def test_other_routes_say_where_a_video_goes(api, model):
    for route in "/train", "/recall":
        model.post(route, clip()).fails(415, "unsupported_format", "background=true")
    model.post("/train", tar({"a.mp4": clip()})).fails(400, "no_inputs", "background=true")
    model.post("/train", frames.picture(0), label="a", fps=1).fails(400, "invalid_parameter", "fps")
    model.post("/train", clip(), background=True, label="a").fails(400, "invalid_parameter")
    api.create().post("/train", clip(), background=True).fails(400, "invalid_parameter", "photo")
    for fps in 0, -1, "nan", "1,select", 1001:
        model.post("/detect", clip(), fps=fps).fails(400, "invalid_parameter", "fps")


def test_a_playlist_reaches_no_file_and_no_server(model, tmp_path):
    secret = tmp_path / "secret.ts"
    secret.write_bytes(clip("a.ts"))
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        for place in secret, f"http://127.0.0.1:{server.getsockname()[1]}/a.ts":
            for playlist in (f"#EXTM3U\n#EXT-X-TARGETDURATION:6\n#EXTINF:6,\n{place}\n"
                             "#EXT-X-ENDLIST\n", f"ffconcat version 1.0\nfile '{place}'\n"):
                for start in b"", b"RIFF\0\0\0\0AVI \n":
                    model.post("/detect", tar({"a.avi": start + playlist.encode()})).fails(
                        400, "invalid_video")
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_missing_converter_says_what_to_install(start_daemon, tmp_path):
    model = start_daemon(env={"PATH": tmp_path}).api.create(kind="photo")
    model.post("/train", clip(), background=True).fails(
        415, "unsupported_format", "apt install ffmpeg")
    model.post("/train", b"<svg/>", label="a").fails(415, "unsupported_format", "librsvg2-bin")
    assert model.train(frames.picture(0), label="a")["added"] == 1


@functools.cache
def long_video(seconds):
    second = video(np.zeros((10, 360, 640, 3)), "a.mp4", "-preset", "ultrafast")
    return ffmpeg("a.mkv", "-stream_loop", seconds - 1, "-i", "given", "-c", "copy", given=second)


def test_the_copy_of_an_archived_video_counts_as_held_on_disk(daemon):
    padded = long_video(3000).ljust(10 << 20, b"\0")
    daemon.api.create(kind="photo").post("/train", tar({"a.mkv": padded}, "gz"), background=True,
                                         headers={"Prefer": "respond-async"})
    stop_converter(daemon)
    assert metrics(daemon.api)["engram_http_held_bytes"] >= len(padded)
    daemon.kill()


@pytest.mark.parametrize("ending", ["cancel", "kill"])
def test_a_converter_dies_with_its_request_and_with_the_daemon(start_daemon, ending):
    daemon = start_daemon(env={"ENGRAM_API_KEY": "k" * 32})
    job = daemon.api.create(kind="photo").post("/train", long_video(3000), background=True,
                                               headers={"Prefer": "respond-async"})
    child = stop_converter(daemon)
    assert b"ENGRAM" not in Path(f"/proc/{child}/environ").read_bytes()
    if ending == "cancel":
        daemon.api.delete(job.headers["Location"])
        assert daemon.api.await_job(job.headers["Location"])["status"] == "cancelled"
    else:
        daemon.kill()
    wait_until(lambda: (stat_of(child) or ["", "Z"])[1] == "Z")


def forget_peak(daemon):
    Path(f"/proc/{daemon.pid}/clear_refs").write_text("5")
    return mebibytes(daemon, "VmHWM")


@pytest.mark.skipif(bool(SANITIZE), reason="sanitizers hold on to memory")
def test_memory_does_not_grow_with_a_video_s_length(daemon):
    model = with_detector(daemon.api)
    model.post("/detect", long_video(20), fps=1).ok()
    before = forget_peak(daemon)
    assert len(model.post("/detect", long_video(200), fps=1).ok()["results"]) == 200
    assert mebibytes(daemon, "VmHWM") - before < 30  # of the 132 that its frames come to


@pytest.mark.skipif(bool(SANITIZE), reason="sanitizers hold on to memory")
def test_large_pictures_and_their_scans_stay_within_the_budget(start_daemon):
    daemon = start_daemon("--workers", 8)
    model = with_detector(daemon.api)
    model.post("/detect", frames.picture(0)).ok()
    blank = io.BytesIO()
    Image.new("RGB", (5000, 5000)).save(blank, "PNG")
    before = forget_peak(daemon)
    body = tar({f"{number}.png": blank.getvalue() for number in range(8)})
    assert len(model.post("/detect", body, min_size=200).ok()["results"]) == 8
    assert 71 < mebibytes(daemon, "VmHWM") - before < 256  # one has 71.5 of pixels
