"""A client that @hey-api/openapi-ts made of openapi.yaml can send files: `make test-client`."""
import json
import os
import subprocess

import pytest

from harness import ROOT

PROGRAM = os.environ.get("GENERATED_CLIENT")
SIGNS = ["give-way", "one-way", "speed-30", "stop"]


@pytest.mark.skipif(not PROGRAM, reason="make test-client generates the client")
def test_it_teaches_imports_and_detects(daemon, tmp_path):
    subprocess.run(["tar", "cf", tmp_path / "road.tar", "examples/road"], cwd=ROOT, check=True)
    got = json.loads(subprocess.check_output(
        ["node", PROGRAM, daemon.api.url, tmp_path / "road.tar", ROOT / "examples/frame.jpg"]))
    assert got["taught"]["frame_count"] == len(list((ROOT / "examples/road/images").iterdir()))
    for reply in got["found"], got["foundInJson"]:
        assert sorted(each["label"] for each in reply["results"][0]["detections"]) == SIGNS
