"""Prints the requirements of one image: floorwatch's own, less those that it never imports."""

import re
import sys
import tomllib
from pathlib import Path

EXTRAS = ("cluster", "redis", "s3")
TRAINING = {"nncf", "torch"}
INFERENCE = {
    "huggingface-hub",
    "onnx",
    "openvino",
    "openvino-telemetry",
    "safetensors",
    "tritonclient",
}
LEFT_OUT = {"service": TRAINING | INFERENCE, "detector": TRAINING, "teacher": set()}


def requirements(image: str) -> list[str]:
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    extras = (line for extra in EXTRAS for line in project["optional-dependencies"][extra])
    left_out = {*LEFT_OUT[image], "floorwatch"}
    return [line for line in (*project["dependencies"], *extras) if name_of(line) not in left_out]


def name_of(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement)[0]


if __name__ == "__main__":
    print(*requirements(sys.argv[1]), sep="\n")
