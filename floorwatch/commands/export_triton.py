"""`floorwatch models export-triton`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from floorwatch import terminal

app = Typer()


@app.command()
def export_triton(
    folder: Annotated[Path, Argument(metavar="DIR", help="Where the repository goes.")],
    backend: Annotated[
        Literal["onnxruntime", "tensorrt", "python"],
        Option(case_sensitive=False, help="The first two need a GPU; tensorrt is half precision."),
    ] = "onnxruntime",
) -> None:
    """Write every model as a repository for a Triton server."""
    from floorwatch_detector.cache import fetch
    from floorwatch_detector.inference.repository import export

    export(fetch(), folder, backend)
    terminal.say(str(folder))
