"""Writes the model repository of a Triton server."""

from pathlib import Path
from typing import Literal

from floorwatch_common.errors import UserError
from floorwatch_detector.networks.portable import portable
from floorwatch_detector.networks.served import ANY, INPUT, SERVED, Served

Backend = Literal["onnxruntime", "tensorrt", "python"]

PYTHON_MODEL = Path(__file__).with_name("triton_model.py")
QUEUE_DELAY_US = 2000  # How long a picture waits for others to share its batch.
SIDES_PX = (32, 1024)  # TensorRT builds one engine, for all the sizes between these.


def export(models: Path, repository: Path, backend: Backend) -> None:
    try:
        for served in SERVED.values():
            version = repository / served.name / "1"
            version.mkdir(parents=True, exist_ok=True)
            model = portable(models, served, "int8" if backend == "python" else "float")
            _write(version / "model.onnx", model.SerializeToString())
            if backend == "python":
                _write(version / "model.py", PYTHON_MODEL.read_bytes())
            _write(version.with_name("config.pbtxt"), config(served, backend).encode())
    except OSError as error:
        raise UserError(f"cannot write the repository to {repository}: {error.strerror}") from None


def config(served: Served, backend: Backend) -> str:
    on_cpu = backend == "python"
    lines = [
        f'name: "{served.name}"',
        f'backend: "{"python" if on_cpu else "onnxruntime"}"',
        f"max_batch_size: {served.max_batch}",
        f'input {{ name: "{INPUT}" data_type: TYPE_UINT8 dims: {[*served.size_hw, 3]} }}',
        *(
            f'output {{ name: "{name}" data_type: TYPE_FP32 dims: {list(shape)} }}'
            for name, shape in served.outputs.items()
        ),
        f"dynamic_batching {{ max_queue_delay_microseconds: {QUEUE_DELAY_US} }}",
        f"instance_group {{ kind: {'KIND_CPU' if on_cpu else 'KIND_GPU'} count: 1 }}",
        f'model_warmup {{ name: "blank" batch_size: 1 inputs {{ key: "{INPUT}" value {{',
        f"  data_type: TYPE_UINT8 dims: {list(served.blank().shape[1:])} zero_data: true",
        "} } }",
    ]
    if not on_cpu:  # The default tries every algorithm on each new size, which takes seconds.
        lines.append('parameters { key: "cudnn_conv_algo_search" value { string_value: "1" } }')
    return "\n".join([*lines, *(_tensorrt(served) if backend == "tensorrt" else ()), ""])


def _tensorrt(served: Served) -> list[str]:
    def shape(batch: int, any_px: int) -> str:
        height, width = (any_px if side == ANY else side for side in served.size_hw)
        return f"{INPUT}:{batch}x{height}x{width}x3"

    parameters = {
        "precision_mode": "FP16",
        "trt_layer_norm_fp32_fallback": "true",  # Squares overflow half precision.
        "trt_profile_min_shapes": shape(1, SIDES_PX[0]),
        "trt_profile_opt_shapes": shape(served.max_batch // 2, served.blank().shape[2]),
        "trt_profile_max_shapes": shape(served.max_batch, SIDES_PX[1]),
    }
    return [
        "optimization { execution_accelerators { gpu_execution_accelerator {",
        '  name: "tensorrt"',
        *(f'  parameters {{ key: "{key}" value: "{value}" }}' for key, value in parameters.items()),
        "} } }",
    ]


def _write(path: Path, content: bytes) -> None:
    """A server that is polling the folder never reads half a file."""
    draft = path.with_suffix(".part")
    draft.write_bytes(content)
    draft.replace(path)
