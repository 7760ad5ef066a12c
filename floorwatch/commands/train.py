"""`floorwatch train`, `explain` and `verdicts`."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from floorwatch import terminal
from floorwatch.folders import data_dir

app = Typer()


@app.command()
def train(
    labelled: Annotated[
        Path, Argument(metavar="SET", help="A folder, a YOLO data.yaml or a COCO .json.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="Where the detector goes.")],
    network: Annotated[str, Option(metavar="NAME", help="The kind of network.")] = "small",
    steps: Annotated[
        int | None, Option(min=1, max=10**7, help="Steps of training.", show_default="by the set")
    ] = None,
    width: Annotated[
        float | None, Option(help="1 is the paper's width.", show_default="the network's")
    ] = None,
    size: Annotated[
        int | None,
        Option(min=64, max=2048, help="A picture's longer side.", show_default="by its boxes"),
    ] = None,
    classes: Annotated[
        str, Option(metavar="A,B", help="The names of a YOLO set's classes, if it has none.")
    ] = "",
    seed: Annotated[int, Option(min=0, max=2**32 - 1, help="One seed gives one result.")] = 0,
    device: Annotated[str, Option(metavar="NAME", help="cpu, cuda or cuda:N.")] = "cpu",
) -> None:
    """Train a detector on your own labelled pictures. Run it again to resume."""
    from floorwatch_training.sets import read_set

    found = read_set(labelled, tuple(map(str.strip, classes.split(","))) if classes else ())

    from floorwatch_training.designs import course_named  # torch is slow, so mistakes come first.
    from floorwatch_training.own_training import train_on

    train_on(found, out, network.lower(), size, course_named(network, width, steps, seed, device))


@app.command()
def explain(
    folder: Annotated[Path, Argument(metavar="DIR", help="What `train` or `teach` wrote.")],
    source: Annotated[Path, Argument(metavar="FILE", help="A picture or a video.")],
    out: Annotated[Path, Option(metavar="FILE", help="A .jpg or .png.")] = Path("explained.jpg"),
    at: Annotated[float, Option(min=0, metavar="SECONDS", help="The moment in a video.")] = 0,
    detection: Annotated[int, Option(min=1, help="Which one; 1 is the surest.")] = 1,
    layer: Annotated[
        int | None, Option(min=1, help="Which convolution.", show_default="what the head sees")
    ] = None,
) -> None:
    """Draw the parts of a picture that speak for a detection (Grad-CAM)."""
    from floorwatch_training.explanation import draw_explanation

    draw_explanation(folder, source, at, detection, layer, out)


@app.command()
def verdicts(out: Annotated[Path, Option(metavar="DIR", help="A new folder.")]) -> None:
    """Export the incidents marked real or false, as a labelled set for `train`."""
    from floorwatch.verdicts import export_verdicts

    counts = export_verdicts(data_dir(), out, os.environ.get("FLOORWATCH_DATABASE_URL", ""))
    told = ", ".join(f"{counts[name]} {name}" for name in ("real", "false", "without pictures"))
    terminal.say(f"Incidents: {told}. The set is in {out}")
