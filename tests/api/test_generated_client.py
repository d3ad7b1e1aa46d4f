"""A client that @hey-api/openapi-ts made of openapi.yaml can send files: `make test-client`."""
import json
import os
import subprocess

import pytest

from harness import ROOT

PROGRAM = os.environ.get("GENERATED_CLIENT")
SIGNS = ["give-way", "one-way", "speed-30", "stop"]


@pytest.mark.skipif(not PROGRAM, reason="make test-client generates the client")
def test_it_teaches_imports_detects_and_surveys(daemon, tmp_path):
    for name in "road", "drive":
        subprocess.run(["tar", "cf", tmp_path / name, f"examples/{name}"], cwd=ROOT, check=True)
    got = json.loads(subprocess.check_output([
        "node", PROGRAM, daemon.api.url, tmp_path / "road", ROOT / "examples/frame.jpg",
        tmp_path / "drive"]))
    assert any(sign["label"] == "stop" and sign["position"] for sign in got["survey"]["signs"])
    assert got["taught"]["frame_count"] == len(list((ROOT / "examples/road/images").iterdir()))
    for reply in got["found"], got["foundInJson"]:
        assert sorted(each["label"] for each in reply["results"][0]["detections"]) == SIGNS
