"""What a pipeline asks of Engram: learn this folder, name these boxes, and never name those."""

import json
import os
import tarfile
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import requests
from tqdm import tqdm

from boxes import Box, Frame, Sighting

NEGATIVE_FOLDER = "no-sign"


class EngramError(Exception):
    pass


class Model:
    def __init__(self, url: str, name: str, key: str | None) -> None:
        self.url = url.rstrip("/")
        self.name = name
        self.session = requests.Session()
        if key:
            self.session.headers["Authorization"] = f"Bearer {key}"

    def ask(self, method: str, path: str, **options: Any) -> Any:
        reply = self.session.request(method, self.url + path, timeout=60, **options)
        if not reply.ok:
            raise EngramError(reply.json()["error"])
        return reply.json()

    def teach(self, folder: Path) -> int:
        """Sends the folder as one archive. Returns how many examples the model then has."""
        has_subfolders = any(path.is_dir() for path in folder.iterdir() if path.name[0] != ".")
        query = {"label_from": "folder" if has_subfolders else "name"}
        if any((folder / NEGATIVE_FOLDER).glob("*.*")):
            query["negative_label"] = NEGATIVE_FOLDER
        self.ask("PUT", f"/v1/models/{self.name}", json={"kind": "photo"})
        with tempfile.TemporaryFile() as archive:
            with tarfile.open(fileobj=archive, mode="w", dereference=True) as tar:
                for name in tqdm(sorted(os.listdir(folder)), "packing", leave=False):
                    tar.add(folder / name, name)
            archive.seek(0)
            job = self.ask("POST", f"/v1/models/{self.name}/train", params=query, data=archive,
                           headers={"Prefer": "respond-async"})
        return int(self.follow(job)["pattern_count"])

    def follow(self, job: Any) -> Any:
        """Shows a job's progress and returns its result. Ctrl-C cancels the job."""
        path = f"/v1/jobs/{job['id']}"
        try:
            with tqdm(total=1, bar_format="{l_bar}{bar}| {elapsed}") as bar:
                while job["status"] in ("queued", "running"):
                    progress = job["progress"]
                    bar.n = progress["done"] / max(progress["total"], 1)
                    bar.set_description(progress["stage"])
                    time.sleep(0.1)
                    job = self.ask("GET", path)
                if job["status"] != "done":
                    raise EngramError(job["error"])
                bar.n = 1
        except KeyboardInterrupt:
            self.ask("DELETE", path)
            raise
        return job["result"]

    def reject(self, frame: Frame, boxes: Sequence[Box]) -> None:
        """Teaches the boxes as negative examples."""
        query = {"negative": "true", "box": [",".join(map(str, box)) for box in boxes]}
        self.ask("POST", f"/v1/models/{self.name}/train", params=query,
                 data=cv2.imencode(".ppm", frame)[1].tobytes())

    def recall(self, frame: Frame, boxes: Sequence[Box]) -> list[Sighting]:
        """Sends the frame's pixels as they are, and returns the boxes that Engram can name."""
        corners = np.array(boxes, "<f4").reshape(-1, 4)
        tensors = [("pixels", "UINT8", frame[np.newaxis]), ("boxes", "FP32", corners)]
        inputs = [{"name": name, "datatype": datatype, "shape": array.shape,
                   "parameters": {"binary_data_size": array.nbytes}}
                  for name, datatype, array in tensors]
        head = json.dumps({"inputs": inputs, "parameters": {"channel_order": "bgr"}}).encode()
        reply = self.ask("POST", f"/v2/models/{self.name}/infer",
                         data=head + frame.tobytes() + corners.tobytes(),
                         headers={"Inference-Header-Content-Length": str(len(head))})
        outputs = {output["name"]: output["data"] for output in reply["outputs"]}
        answers = map(Sighting, boxes, outputs["label"], outputs["score"])
        return [sighting for sighting in answers if sighting.label]
