"""Requests made up from openapi.yaml. $EXAMPLES says how many for each route that takes a body."""
import json
import os
import re
from urllib.parse import quote

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from harness import contract, zoo
from harness.daemon import Daemon
from harness.pictures import b64, encode, random_bits, tar, zipped
from harness.strategies import from_schema, now_and_then, spoiled

EXAMPLES = int(os.environ.get("EXAMPLES", 50))
OPERATIONS = [each for each in contract.operations() if each[2]["parameters"]]
PICTURES = {"image/png": encode(random_bits(0, 9, 9) * 255),
            "image/jpeg": encode(random_bits(1, 9, 9) * 255, "JPEG"),
            "image/x-portable-anymap": encode(random_bits(2, 9, 9) * 255, "PPM")}
FOLDERS = {f"{number}/a.png": picture for number, picture in enumerate(PICTURES.values())}
FILES = {**PICTURES, "application/x-tar": tar(FOLDERS), "application/gzip": tar(FOLDERS, "gz"),
         "application/zip": zipped(FOLDERS), "application/octet-stream": b'{"inputs": []}\1\2'}
KNOWN = {
    "image": spoiled(st.sampled_from(list(PICTURES.values()))).map(b64),
    "bits": st.sampled_from([zoo.inputs(kind, 5)[0]["bits"] for kind in ("hamming", "art1")]),
    "vector": st.lists(st.floats(0, 1e308), min_size=6, max_size=6),
    "label": st.sampled_from(zoo.LABELS),
    "to": st.sampled_from([*zoo.KINDS, "new"]),
    "box": st.sampled_from(["0,0,5,5", "-1e308,0.5,1e308,3", "4,4,4,4", "1,2,3"]),
    "datatype": st.sampled_from(["BYTES", "UINT8", "FP32"]),
    "cursor": st.integers(0, 3),
    "version": st.just(1),
    "If-Match": st.just("*"),
}


class Bench:
    """A daemon with a model of every kind, which `reset` puts back as they were."""

    def __init__(self, api):
        zoo.populate(api)
        self.api = api
        self.exports = {kind: api.model(kind).export() for kind in zoo.KINDS}
        self.listed = self.list()

    def list(self):
        models = self.api.get("/v1/models", check=False).ok()["models"]
        return {model["name"]: model for model in models}

    def reset(self):
        now = self.list()
        for name in now.keys() | self.listed.keys():
            if now.get(name) != self.listed.get(name):
                self.api.model(name).delete()
                if name in self.exports:
                    self.api.model(name).post("/import", self.exports[name]).ok(201)
        self.listed = self.list()


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("properties")) as daemon:
        yield Bench(daemon.api)


def escaped(value):
    text = value if isinstance(value, str) else json.dumps(value)
    return quote(text.encode(errors="surrogatepass"), safe=",*")


def addresses(template, operation, names):
    """Gives (target, headers)."""
    parameters = operation["parameters"]
    places = {each["name"]: each["in"] for each in parameters}
    schema = {"type": "object", "properties": {each["name"]: each["schema"] for each in parameters},
              "required": [each["name"] for each in parameters if each["in"] == "path"]}

    def assemble(values):
        def placed(place):
            return [(name, escaped(item)) for name, value in values.items()
                    if places[name] == place
                    for item in (value if isinstance(value, list) and value else [value])]

        query = "&".join(map("=".join, placed("query")))
        return f"{template.format(**dict(placed('path')))}?{query}", dict(placed("header"))

    known = {**KNOWN, "name": st.sampled_from(names), "id": st.integers(0, 3)}
    return from_schema(schema, known).filter(
        lambda values: isinstance(values, dict) and values and "" not in values).map(assemble)


def bodies(operation, exports):
    """Gives keywords for Client.request."""
    files = spoiled(st.sampled_from(list(FILES.values())))
    forms = st.lists(st.tuples(st.just("label"), KNOWN["label"])
                     | st.tuples(st.just("image"), st.sampled_from(["a.png", "", "é"]), files))

    def of_type(media, content):
        if media == "multipart/form-data":
            return forms.map(lambda parts: {"parts": parts})
        if media in ("application/json", "application/*"):
            return from_schema(content["schema"], KNOWN).map(lambda it: {"body": json.dumps(it)})
        samples = [FILES[media]] if media in FILES else exports
        return spoiled(st.sampled_from(samples)).map(lambda body: {"body": body})

    contents = operation.get("requestBody", {}).get("content", {})
    json_first = sorted(contents.items(), key=lambda each: each[0] != "application/*")
    choices = [of_type(*each) for each in json_first] or [st.just({})]
    return now_and_then(now_and_then(choices[0], st.one_of(choices), 2), st.just({}))


def suitable_models(method, template):
    if method == "PUT" or template.endswith("/import"):
        return ["new"]
    if re.search("cluster|train|patterns", template):
        return [kind for kind in zoo.KINDS if zoo.clusters(kind) == ("cluster" in template)]
    return zoo.KINDS


def send_many(bench, method, template, operation, count):
    """Returns the statuses."""
    statuses = []

    @settings(max_examples=count, derandomize=True, database=None, deadline=None,
              phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(now_and_then(addresses(template, operation, suitable_models(method, template)),
                        addresses(template, operation, zoo.KINDS)),
           bodies(operation, list(bench.exports.values())))
    def check(address, body):
        reply = bench.api.request(method, address[0], headers=address[1], **body)
        status = reply.status
        if status == 202:
            status = bench.api.await_job(reply.headers["Location"])["http_status"]
        statuses.append(status)
        assert status < 500, reply
        if status >= 400 or method == "GET" or template.endswith(("recall", "evaluate", "infer")):
            assert bench.list() == bench.listed
        else:
            bench.reset()

    check()
    return statuses


@pytest.mark.parametrize("method, template, operation", OPERATIONS,
                         ids=[f"{method} {template}" for method, template, _ in OPERATIONS])
def test_no_request_gets_a_5xx_and_no_refused_one_changes_a_model(bench, method, template,
                                                                  operation):
    send_many(bench, method, template, operation,
              EXAMPLES if "requestBody" in operation else EXAMPLES // 4)


def test_the_requests_are_neither_all_sound_nor_all_refused(bench):
    recall = next(each for each in OPERATIONS if each[1].endswith("/recall"))
    assert {200, 400, 404} <= set(send_many(bench, *recall, 200))
