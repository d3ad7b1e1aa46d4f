"""A writer, Litestream, two replicas and nginx. `TESTS=-rP` shows the delays that were measured."""
import collections
import contextlib
import itertools
import selectors
import socket
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from cluster import Cluster
from harness import pictures
from support import assert_taught, eventually, sh, teach

LENGTH = 2048


@pytest.fixture
def cluster(tmp_path):
    with Cluster(tmp_path) as processes:
        yield processes


def pattern(number):
    return {"bits": pictures.to_text(pictures.random_bits(number, LENGTH))}


def create(api, name="bits"):
    return api.create(name, kind="hamming", input={"length": LENGTH})


def learn(model, *numbers):
    model.train([{**pattern(number), "label": str(number)} for number in numbers])


def knows(pod, number):
    reply = pod.api.model("bits").post("/recall", {"inputs": [pattern(number)]})
    return reply.status == 200 and reply.json["results"][0]["label"] == str(number)


def await_replicas(cluster):
    models = cluster.writer.api.get("/v1/models").ok()["models"]
    revision = max(model["revision"] for model in models)
    for replica in cluster.replicas:
        eventually(lambda: readiness(replica)["revision"] >= revision)


def readiness(replica):
    return replica.api.get("/readyz").ok()


@contextlib.contextmanager
def meanwhile(step, threads=1):
    """Calls step(1), step(2), ... until the block ends. Yields the list of their results."""
    results, numbers, ended = [], itertools.count(1), []

    def repeat():
        while not ended:
            results.append(step(next(numbers)))

    with ThreadPoolExecutor(threads) as pool:
        futures = [pool.submit(repeat) for _ in range(threads)]
        try:
            yield results
        finally:
            ended.append(True)
            for future in futures:
                future.result()


def await_more(results, count):
    goal = len(results) + count
    eventually(lambda: len(results) >= goal)


def test_replicas_follow_and_load_only_what_changed(cluster):
    teach(cluster.start().api)
    model = create(cluster.api)
    await_replicas(cluster)
    for replica in cluster.replicas:
        assert_taught(replica.api)
    loads = [replica.daemon.log.count("loaded the model signs") for replica in cluster.replicas]

    delays = []
    for number in range(5):
        time.sleep(number * 0.3)  # to meet Litestream's timers at different points
        learn(model, number)
        start = time.monotonic()
        eventually(lambda: all(knows(replica, number) for replica in cluster.replicas))
        delays.append(time.monotonic() - start)
    print(f"both replicas: median {statistics.median(delays):.1f} s, most {max(delays):.1f} s")
    assert max(delays) < 10
    assert [replica.daemon.log.count("loaded the model signs")
            for replica in cluster.replicas] == loads

    model.delete().ok(204)
    eventually(lambda: cluster.replicas[0].api.model("bits").get().status == 404)
    refusal = cluster.replicas[0].api.model("signs").delete()
    refusal.fails(403, "read_only", f"http://{cluster.writer.address}")


def test_replicas_follow_a_database_that_shrinks(cluster):
    writer = cluster.start().writer
    model = create(cluster.api)
    learn(model, 1)
    large = create(cluster.api, "large")
    learn(large, *range(7000))
    await_replicas(cluster)

    def pages(pod):
        return int(sh("sqlite3", "-readonly", pod.daemon.database, ".timeout 10000",
                      "PRAGMA page_count"))

    before = pages(writer)
    large.delete().ok(204)
    eventually(lambda: pages(writer) < before / 4)
    learn(model, 2)
    for replica in cluster.replicas:
        eventually(lambda: knows(replica, 2))
        assert replica.api.model("large").get().status == 404
        assert pages(replica) < before / 4
        assert sh("sqlite3", "-readonly", replica.daemon.database, ".timeout 10000",
                  "PRAGMA integrity_check") == "ok\n"


def test_nginx_sends_each_request_where_it_belongs(cluster):
    model = create(cluster.start().api)
    learn(model, 1)
    await_replicas(cluster)

    def answerer(method, path, body=None, status=200, **headers):
        mark = f"request-{time.monotonic_ns()}"
        reply = cluster.api.request(method, path, body, headers={"X-Request-Id": mark, **headers})
        assert reply.status == status, reply
        pods = (cluster.writer, *cluster.replicas)
        found = eventually(lambda: [pod for pod in pods if mark in pod.daemon.log])
        return "writer" if found == [cluster.writer] else "replica"

    query = {"inputs": [pattern(1)]}
    picture = {"inputs": [{"name": "pixels", "datatype": "UINT8", "shape": [1, 1, 2, 1],
                           "data": [0, 255]}]}
    assert answerer("POST", "/v1/models/bits/recall", query) == "replica"
    assert answerer("POST", "/v1/models/bits/evaluate") == "replica"
    assert answerer("POST", "/v2/models/none/infer", picture, status=404) == "replica"
    for action in ("detect", "audit", "discover"):
        assert answerer("POST", f"/v1/models/none/{action}", status=404) == "replica"
    assert answerer("GET", "/v2") == "replica"
    assert answerer("GET", "/v1/models/bits") == "writer"
    assert answerer("PUT", "/v1/models/recall", status=201) == "writer"
    assert answerer("POST", "/v1/models/bits/recall", query,
                    **{"Cache-Control": "no-cache"}) == "writer"

    labelled = {"inputs": [{**pattern(2), "label": "2"}]}
    for action, body in (("/recall", query), ("/train", labelled)):
        accepted = model.post(action, body, headers={"Prefer": "respond-async"})
        accepted.ok(202)
        assert cluster.api.await_job(accepted.headers["Location"])["status"] == "done"
    assert len(model.recall([pattern(1)] * 1000)) == 1000  # too large for nginx's memory


def test_nginx_keeps_no_body_for_a_client_without_a_key(cluster):
    create(cluster.start().api)
    port = int(cluster.api.url.rpartition(":")[2])
    for path in (b"bits/recall", b"bits/survey", b"bits/train"):
        for framing in (b"Content-Length: 4000000000\r\n\r\n",
                        b"Transfer-Encoding: chunked\r\n\r\nfffffff\r\n"):
            with socket.create_connection(("127.0.0.1", port), 20) as client:
                client.sendall(b"POST /v1/models/%s HTTP/1.1\r\nHost: engram\r\n" % path
                               + framing + bytes(10_000))
                assert client.recv(100).startswith(b"HTTP/1.1 401")


def test_nginx_keeps_512_bodies_in_memory_and_streams_the_rest(cluster):
    """A daemon refuses a large body without a key at once, so an answer shows it was streamed."""
    model = create(cluster.start().api)
    learn(model, 1)
    await_replicas(cluster)
    port = int(cluster.api.url.rpartition(":")[2])
    with contextlib.ExitStack() as stack, selectors.DefaultSelector() as clients:
        for _ in range(512 + 8):
            client = stack.enter_context(socket.create_connection(("127.0.0.1", port), 20))
            client.sendall(b"POST /v1/models/bits/recall HTTP/1.1\r\nHost: engram\r\n"
                           b"Content-Length: 999999\r\n\r\n" + bytes(10_000))
            clients.register(client, selectors.EVENT_READ)
        eventually(lambda: len(clients.select(0)) >= 8, 20)
        assert model.recall([pattern(1)])[0]["label"] == "1"
        assert [key.fileobj.recv(12) for key, _ in clients.select(0)] == [b"HTTP/1.1 401"] * 8


def test_nginx_finds_a_job_in_whichever_daemon_has_it(cluster):
    learn(create(cluster.start().api), 1)
    await_replicas(cluster)
    for pod in (cluster.writer, *cluster.replicas):
        location = pod.api.model("bits").post(
            "/recall", {"inputs": [pattern(1)]}, headers={"Prefer": "respond-async"}
        ).headers["Location"]
        assert cluster.api.await_job(location)["result"]["results"][0]["label"] == "1"
        assert cluster.api.delete(location).ok()["status"] == "done"
    cluster.api.get("/v1/jobs/none").fails(404, "not_found")


def test_nginx_passes_as_many_boxes_as_the_daemon_takes(cluster):
    model = cluster.start().api.create("signs", kind="hamming")
    stop = pictures.examples()["stop"]
    model.train(stop, label="stop")
    await_replicas(cluster)
    assert len(model.recall(stop, box=["10,10,90,90"] * 1000)) == 1000


def test_no_recall_is_lost_when_a_replica_or_the_writer_is_killed(cluster):
    model = create(cluster.start().api)
    learn(model, 1)
    await_replicas(cluster)
    first, second = cluster.replicas

    def recall(_):
        reply = model.post("/recall", {"inputs": [pattern(1)] * 20}, check=False)
        return reply.json["results"][0]["label"] if reply.status == 200 else repr(reply)

    with meanwhile(recall, threads=4) as labels:
        for event in (first.kill, first.start, cluster.writer.kill, second.kill, second.start,
                      first.daemon.stop):
            await_more(labels, 100)
            event()
        await_more(labels, 100)
    assert collections.Counter(labels) == {"1": len(labels)}

    assert model.show()["pattern_count"] == 1
    model.post("/train", {"inputs": []}).fails(503, "busy", "try again")
    eventually(lambda: readiness(second)["lag_seconds"] > 5)
    cluster.writer.start()
    eventually(lambda: readiness(second)["lag_seconds"] < 5)


def test_restored_writer_lacks_only_the_last_moments(cluster):
    writer = cluster.start().writer
    create(writer.api)

    def acknowledged_at(number):
        learn(writer.api.model("bits"), number)
        time.sleep(0.01)
        return time.monotonic()

    with meanwhile(acknowledged_at) as times:
        eventually(lambda: len(times) > 2 and times[-1] - times[0] > 4.5)
        writer.sidecar.kill()
        lost_at = time.monotonic()
    writer.kill()
    writer.lose_disk()
    writer.start()

    kept = [int(item["label"]) for item in writer.api.model("bits").listed("patterns")]
    assert kept and kept == list(range(1, len(kept) + 1))
    window = lost_at - times[len(kept) - 1]
    print(f"lost the last {window:.1f} s: {len(times) - len(kept)} of {len(times)} patterns")
    assert window < 4

    learn(cluster.api.model("bits"), 0)
    eventually(lambda: all(knows(replica, 0) for replica in cluster.replicas))

    learn(cluster.api.model("bits"), 10**6)
    writer.daemon.stop()
    writer.sidecar.stop()
    writer.lose_disk()
    writer.start()
    assert knows(writer, 10**6), "a clean stop loses nothing"


def test_following_never_replaces_a_database_of_ones_own(cluster):
    replica = cluster.replicas[0]
    replica.daemon.database.write_text("models")
    follower = replica.script("follow.sh")
    assert follower.wait() == 2 and "not a replica's copy" in follower.log
    assert replica.daemon.database.read_text() == "models"


def test_litestream_never_checkpoints(cluster):
    """That keeps SQLite's WAL-reset bug out of reach. Its default is to, at 1,000 pages."""
    writer = cluster.start().writer
    model = create(writer.api)
    generation = writer.log_generation()
    for numbers in (range(7000), range(7000, 14000), [14000], [14001]):
        learn(model, *numbers)
        await_replicas(cluster)
    assert writer.log.stat().st_size > 1200 * 4096
    assert writer.log_generation() == generation


def test_copies_stay_whole_while_the_log_is_emptied_and_litestream_is_killed(cluster):
    writer = cluster.writer
    writer.env["LOG_LIMIT_MIB"] = 2
    model = create(cluster.start().writer.api)

    def train(number):
        learn(model, *range(10 * number, 10 * number + 10))
        time.sleep(0.01)
        return writer.log_generation()

    with meanwhile(train) as generations:
        eventually(lambda: len(set(generations) - {b""}) > 2)
        writer.sidecar.kill()
        cluster.replicas[0].sidecar.kill()
        await_more(generations, 100)
        writer.start_sidecar()
        cluster.replicas[0].start_sidecar()
        seen = set(generations)
        eventually(lambda: len(set(generations) - seen - {b""}) > 2)

    await_replicas(cluster)
    exported = model.export()
    assert model.show()["pattern_count"] == 10 * len(generations)
    writer.kill()
    writer.lose_disk()
    writer.start()
    for pod in (writer, *cluster.replicas):
        assert pod.api.model("bits").export() == exported
        assert sh("sqlite3", "-readonly", pod.daemon.database, ".timeout 10000",
                  "PRAGMA integrity_check") == "ok\n"
