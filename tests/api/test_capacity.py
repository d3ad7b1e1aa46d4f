"""The daemon keeps within the memory that it is given."""
import contextlib
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from harness import bombs
from harness.daemon import SANITIZE
from harness.pictures import examples, tar
from harness.videos import video
from harness.watch import children, mebibytes, metrics, repeating

MEBIBYTE = 1 << 20
CONVERTERS = {"ffmpeg", "ffprobe", "rsvg-convert"}
LIMIT = "engram_model_memory_limit_bytes"

pytestmark = pytest.mark.skipif(bool(SANITIZE), reason="a sanitizer takes memory of its own")


def in_container(limit):
    """A command prefix under which the cgroup files state a limit, as a container's do."""
    script = ("mount -t tmpfs tmpfs /sys/fs/cgroup && cd /sys/fs/cgroup && mkdir memory && "
              f'echo {limit} | tee memory.max >memory/memory.limit_in_bytes && cd - && exec "$@"')
    prefix = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"]
    if subprocess.run([*prefix, "true"], capture_output=True).returncode != 0:
        pytest.skip("cannot mount a tmpfs in a private namespace")
    return prefix


def test_models_get_half_of_a_limit_unless_told_otherwise(start_daemon):
    capped = ["prlimit", f"--data={600 * MEBIBYTE}"]
    assert metrics(start_daemon(prefix=capped).api)[LIMIT] == 300 * MEBIBYTE
    told = start_daemon("--model-memory", 1000, prefix=capped)
    assert metrics(told.api)[LIMIT] == 1000 * MEBIBYTE
    assert "--model-memory is more than the 600 MiB" in told.log


def test_many_large_requests_at_once_stay_within_a_containers_limit(start_daemon):
    daemon = start_daemon("--workers", 8, prefix=in_container(256 * MEBIBYTE))
    assert metrics(daemon.api)[LIMIT] == 128 * MEBIBYTE
    model = daemon.api.create(kind="hamming")
    model.train(examples()["stop"], label="stop")
    picture = bombs.blank_png(6000)
    bodies = [picture, tar({"a.png": picture, "padding": bytes(20 * MEBIBYTE)})] * 8
    with ThreadPoolExecutor(len(bodies)) as pool:
        assert all(len(results) == 1 for results in pool.map(model.recall, bodies))
    assert mebibytes(daemon, "VmHWM") < 128


def held_with_converters(daemon):
    """In MiB. The pages of libraries are left out, as a container drops them when it must."""
    total, programs = 0, set()
    for process in daemon.pid, *children(daemon):
        with contextlib.suppress(OSError, TypeError):  # it has ended
            status = Path(f"/proc/{process}/status").read_text()
            name = status.split()[1]
            if process == daemon.pid or name in CONVERTERS:  # until then it has the daemon's pages
                total += int(re.search(r"RssAnon:\s*(\d+)", status)[1]) / 1024
                programs.add(name)
    return total, programs


def test_converters_count_toward_a_containers_limit(start_daemon):
    daemon = start_daemon("--workers", 8, prefix=in_container(256 * MEBIBYTE))
    clip = video(np.zeros((10, 1080, 1920, 3), np.uint8), "a.mp4", "-preset", "ultrafast")
    drawing = (b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><filter id="f">'
               b'<feGaussianBlur stdDeviation=".2"/></filter>'
               b'<circle cx="4" cy="4" r="3" filter="url(#f)"/></svg>')
    bits = daemon.api.create(kind="hamming")
    bits.train(examples()["stop"], label="stop")
    samples = []

    def convert(_):
        bits.recall(drawing)
        daemon.api.create(kind="photo").train(clip, background=True, dry_run=True)

    with repeating(lambda: samples.append(held_with_converters(daemon)), pause=0.005):
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(convert, range(8)))
    assert {"ffmpeg", "rsvg-convert"} <= set().union(*(programs for _, programs in samples))
    assert max(total for total, _ in samples) < 128


def test_graphs_are_built_in_turn_or_refused_under_a_real_cap(start_daemon):
    daemon = start_daemon("--model-memory", 12, prefix=["prlimit", f"--data={128 * MEBIBYTE}"])

    def create(name, k=16):
        settings = {"input": {"length": 65_536}, "topology": {"type": "newman_watts", "k": k}}
        return daemon.api.model(name).put(body=settings)

    with ThreadPoolExecutor(16) as pool:
        replies = list(pool.map(create, range(16)))
    assert {reply.json.get("code") for reply in replies} == {None, "model_full"}
    assert mebibytes(daemon, "VmHWM") < 64
    daemon.flags = []
    daemon.restart()
    create("largest", k=256).fails(409, "model_full", "the limit on the process")
