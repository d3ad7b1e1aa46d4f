"""YOLO11n on ONNX Runtime, on one thread. It has no weights, since only its time counts.

Runs under a Python that has ultralytics, onnx and onnxruntime. For each line of its input, it runs
the network once on a frame of the size that its arguments give, and prints the CPU seconds.
"""

import io
import math
import sys
import time

import numpy as np
import onnxruntime
import torch
from ultralytics.nn.tasks import DetectionModel

STRIDE = 32


def session(shape: tuple[int, ...], labels: int) -> onnxruntime.InferenceSession:
    network = DetectionModel("yolo11n.yaml", nc=labels, verbose=False).eval().fuse(verbose=False)
    network.model[-1].export, network.model[-1].format = True, "onnx"
    exported = io.BytesIO()
    torch.onnx.export(network, (torch.zeros(shape),), exported, opset_version=17, dynamo=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    # Untrained layers give ever smaller numbers, which would slow it unfairly.
    options.add_session_config_entry("session.set_denormal_as_zero", "1")
    return onnxruntime.InferenceSession(exported.getvalue(), options)


def main() -> None:
    width, height, labels = map(int, sys.argv[1:])
    shape = (1, 3, *(STRIDE * math.ceil(side / STRIDE) for side in (height, width)))
    network = session(shape, labels)
    frame = {network.get_inputs()[0].name: np.random.default_rng(1).random(shape, np.float32)}
    for _ in sys.stdin:
        start = time.process_time()
        network.run(None, frame)
        print(time.process_time() - start, flush=True)


if __name__ == "__main__":
    main()
