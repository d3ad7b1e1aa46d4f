"""SIGTERM under load."""
import http.client
import itertools
import json
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

from harness import pictures
from harness.daemon import Daemon
from support import eventually

CLIENTS = 24


def test_every_accepted_request_is_answered(tmp_path):
    signalled = threading.Event()
    numbers = itertools.count()
    learnt, drained = [], []
    noisy = {"image": pictures.b64(pictures.examples("noisy")["stop"])}

    def next_request():
        number = next(numbers)
        if number % 2:
            return None, "signs/recall", [noisy] * 100
        label = str(number)
        return label, "bits/train", pictures.as_inputs(pictures.random_bits(number, 1, 64), [label])

    def call_until_refused(keeps_alive):
        connection = http.client.HTTPConnection("127.0.0.1", daemon.port, timeout=60)
        while True:
            label, path, inputs = next_request()
            sent_in_time = False
            try:
                connection.request("POST", f"/v1/models/{path}", json.dumps({"inputs": inputs}))
                sent_in_time = not signalled.is_set()
                response = connection.getresponse()
            except ConnectionError:
                assert signalled.is_set() and not sent_in_time
                return
            reply = json.load(response)
            if response.status != 200:
                assert reply["code"] == "stopping" and not sent_in_time
            elif label:
                learnt.append(label)
            if sent_in_time and signalled.is_set():
                drained.append(path)
            if not keeps_alive:
                connection.close()

    with Daemon(tmp_path, "--workers=1") as daemon, ThreadPoolExecutor(CLIENTS) as pool:
        daemon.api.create("signs").train(parts=pictures.as_parts(pictures.examples()))
        model = daemon.api.create("bits", kind="hamming", input={"length": 64})
        clients = [pool.submit(call_until_refused, number % 2) for number in range(CLIENTS)]
        eventually(lambda: len(learnt) > 50)
        signalled.set()
        daemon.process.send_signal(signal.SIGTERM)
        for client in clients:
            client.result()
        assert daemon.process.wait(60) == 0
        assert drained, "no request was in flight"

        daemon.start()
        assert sorted(item["label"] for item in model.listed("patterns")) == sorted(learnt)
