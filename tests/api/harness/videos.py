"""Videos for the tests, made by ffmpeg."""
import subprocess
import tempfile
from pathlib import Path

import numpy as np


def ffmpeg(name, *arguments, given=b""):
    """The file that ffmpeg makes, in the format of `name`. Its arguments may read "given"."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "given").write_bytes(given)
        subprocess.run(["ffmpeg", "-nostdin", "-v", "error", *map(str, arguments), name],
                       cwd=folder, check=True)
        return Path(folder, name).read_bytes()


def video(frames, name="a.mp4", *options, fps=10):
    """H.264 of RGB frames, unless `options` name another codec."""
    frames = np.uint8(frames)
    return ffmpeg(name, "-f", "rawvideo", "-pix_fmt", "rgb24", "-r", fps, "-s",
                  f"{frames.shape[2]}x{frames.shape[1]}", "-i", "given", "-c:v", "libx264",
                  "-pix_fmt", "yuv420p", *options, given=frames.tobytes())
