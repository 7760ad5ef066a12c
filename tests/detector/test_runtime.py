import subprocess
import sys

import onnx
from onnx import TensorProto, helper

from tests.cli.commands import PATIENCE_S

# Only a process's first inference is at risk, so each trial is a fork of one that has made none.
TRIALS = """
import faulthandler, os, sys, threading
import numpy as np
from floorwatch_detector.runtime import Network

def trial():
    faulthandler.dump_traceback_later(60, exit=True)
    network, together = Network(sys.argv[1], streams=2), threading.Barrier(3)
    answers = []
    def camera():
        together.wait()
        answers.extend(network(np.ones((1, 64), np.uint8)))
    cameras = [threading.Thread(target=camera) for _ in range(3)]
    sys.setswitchinterval(1e-6)
    for each in cameras: each.start()
    for each in cameras: each.join()
    os._exit(int(np.sum(answers) != 3 * 64))

for _ in range(40):
    if not os.fork():
        trial()
    assert os.wait()[1] == 0
"""


def test_cameras_that_make_their_first_inference_together_do_not_freeze_the_process(tmp_path):
    graph = helper.make_graph(
        [helper.make_node("Cast", ["x"], ["y"], to=TensorProto.FLOAT)],
        "cast",
        [helper.make_tensor_value_info("x", TensorProto.UINT8, [1, "width"])],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
    )
    onnx.save(helper.make_model(graph), tmp_path / "cast.onnx")
    command = [sys.executable, "-c", TRIALS, tmp_path / "cast.onnx"]
    run = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)
    assert run.returncode == 0, run.stderr
